# The four studies: their methods as run here, their published figures, and why ours differ.
autoencoder:
  title: Individual-Level Fatality Prediction of COVID-19 Patients Using AI Methods
  data: These are the study's own two tables.
  cohorts: [li2020]
  splits: 20
  method:
    - The inputs are age in ten-year bands (a range counts as its middle), sex, and groups of
      symptoms and chronic diseases. The study's large table has only yes or no for those, with
      place and travel.
    - Each split keeps 30% for testing and divides the rest 70:30 into training and validation,
      with the same mortality in each part.
    - An autoencoder with one hidden layer learns the standardised survivors of the training part.
      The study does not give its width; here it is half the number of inputs.
    - A patient's score is the mean squared reconstruction error. The threshold is the one with the
      best F1 on the validation part. The study's own threshold of 2.5 is tried too.
    - Logistic regression, a random forest and an SVM learn from both outcomes. A one-class SVM, an
      isolation forest and the local outlier factor learn from survivors.
  published:
    Small table:
      Autoencoder: {Sensitivity: 0.973}
      Autoencoder at 2.5: {Sensitivity: 0.973}
    Large table:
      Autoencoder: {Sensitivity: 0.4 to 0.5, Specificity: above 0.9, Accuracy: above 0.9}
      Logistic regression: {Sensitivity: below 0.4, Specificity: above 0.9}
      Random forest: {Sensitivity: below 0.4, Specificity: above 0.9}
      SVM: {Sensitivity: below 0.4, Specificity: above 0.9}
  explanation:
    - The small table's sensitivity of 36 in 37 does not reproduce, at either threshold, in any of
      the default splits. A quarter of that table's deaths have no chronic disease on record, and
      the autoencoder finds little more than that one fact does. The published figure comes from
      one split, and the study does not give its network's size or its seed.
    - On the large table the threshold with the best F1 finds fewer deaths than published, at a
      higher specificity. A lower threshold passes the published sensitivity with specificity still
      at 0.9, so that figure is within the model's reach.
    - The claim that the autoencoder beats the other models does not reproduce. The random forest
      and logistic regression rank patients better on both tables. The study seems to compare a
      tuned threshold with the others' default of 50%, which hides deaths when they are rare.
  # For a site's own patients. The assignment of features to the study's groups is model-labelled.
  groups:
    symptoms:
      Respiratory symptom: [cough, sputum, dyspnea, wheeze, hemoptysis, sore_throat, runny_nose,
        pneumonia, respiratory_failure]
      Weakness or pain: [fatigue, myalgia, arthralgia, headache]
      Fever: [fever, chills]
      Gastrointestinal symptom: [diarrhea, abdominal_pain, loss_of_appetite]
      Nausea: [nausea, vomiting]
      Cardiac symptom: [chest_pain]
      Asymptomatic: [asymptomatic]
      Other symptom: [loss_of_smell, loss_of_taste, confusion, dizziness, seizure, conjunctivitis]
    diseases:
      Diabetes: [diabetes]
      Neurological disease: [dementia, stroke, neurological_disease]
      Hypertension: [hypertension]
      Cancer: [cancer]
      Orthopaedic disease: [orthopedic_disease]
      Respiratory disease: [lung_disease, asthma]
      Cardiac disease: [heart_disease]
      Gastrointestinal disease: [gastrointestinal_disease, liver_disease]
      Kidney disease: [kidney_disease, severe_kidney_disease, dialysis]
      Blood disease: [blood_disease]
      Prostate disease: [prostate_disease]
      Thyroid disease: [thyroid_disease]

decision-tree:
  title: Framework Development Using Data Mining Techniques to Predict Mortality Risk during Pandemic
  data: The data differs. The study's is not available, so its method runs on the two public
    cohorts with most symptoms, one in hospital and one in the community.
  cohorts: [divine, brazil-2022]
  method:
    - The candidate inputs are age, sex, vital signs, symptoms, duration of illness and two classes.
    - The symptom class is mild (fever or cough), severe (diarrhoea) or critical (pneumonia,
      breathlessness or respiratory failure). The chronic disease class is none, one or several.
    - The patients are split 60:40. A missing value takes the median of the training part.
    - Sequential forward selection adds inputs while cross-validated AUC in the training part
      rises. The tree splits on information gain, four questions deep, with 20 patients or more in a
      leaf. A second tree has only the two classes and the duration.
    - The hold-out is cut into seven parts. The study says that it drops the "largest and highest"
      result and averages five; this is read as the best and the worst.
  explanation:
    - The study gives no figures, so there is none to reproduce. The tree ranks patients better
      than age alone and worse than logistic regression.
    - The study's own rule, the majority in a leaf, flags few deaths in hospital and none in the
      community, where no leaf has a majority who die. Its accuracy is high only because deaths are
      rare. The order of the leaves is what serves triage.
    - The symptom classes do not rise with risk throughout. Only the critical class is at more risk
      than the mild. Brazil records no diarrhoea or duration of illness.

lab-tests:
  title: "Prognosis of COVID-19 patients using lab tests: A data mining approach"
  data: The data differs. The study's is not public, so its method runs on Tongji, which has all
    four of its tests, and on Montefiore, which is large enough for its bar of 1,000 records.
  cohorts: [tongji, montefiore]
  splits: 10
  method:
    - A long table of results becomes one row a patient, with the first result of each test.
      Repeat records of a patient are removed.
    - Tests are kept when a t-test separates deaths from survivors at p < 0.05. Of all their
      subsets, the largest with more than a set number of complete records is chosen. That number is
      1,000, or half the patients if there are fewer than 2,000.
    - Age, sex and chronic diseases are added. Only patients with every chosen test are used.
    - Seven models are cross-validated. The choice of tests, each model's tuning between two
      settings, and SMOTE all happen inside the training folds.
    - XGBoost is the gradient boosting, and the generalised linear model is a binomial elastic net.
  published:
    Cross-validation:
      XGBoost: {AUC: 0.894, Accuracy: 0.848, Sensitivity: 0.739, Specificity: 0.890}
      Random forest: {AUC: 0.893, Accuracy: 0.865, Sensitivity: 0.607, Specificity: 0.962}
      SVM: {AUC: 0.891, Accuracy: 0.847, Sensitivity: 0.512, Specificity: 0.975}
      Naive Bayes: {AUC: 0.880, Accuracy: 0.852, Sensitivity: 0.557, Specificity: 0.964}
      Logistic regression: {AUC: 0.877, Accuracy: 0.856, Sensitivity: 0.652, Specificity: 0.933}
      Generalised linear model: {AUC: 0.865, Accuracy: 0.831, Sensitivity: 0.433, Specificity: 0.982}
      Decision tree: {AUC: 0.608, Accuracy: 0.754, Sensitivity: 0.282, Specificity: 0.934}
  explanation:
    - With the study's own four tests, Tongji comes close to the published AUCs.
    - The selection does not choose those four. These cohorts are far less sparse than the study's,
      so many more tests keep enough complete records. Tongji's AUCs are then far higher, as LDH
      alone nearly separates its deaths; Montefiore's are lower, and nearer what a hospital sees.
    - The decision tree's published AUC of 0.608 does not reproduce; one with 20 patients or more in a leaf
      does much better.
      The published sensitivities are low and specificities high for models said to be trained on
      balanced data. With SMOTE here the two are closer to each other.
  groups:
    labs:
      published: [lymphocytes, esr, platelets, ast]

ensemble:
  title: "Development of Machine-Learning Model to Predict COVID-19 Mortality: Application of
    Ensemble Model and Regarding Feature Impacts"
  data: The data differs. The study's 203 patients are not public, so its method runs on Stony
    Brook's inpatients, who have the parts of all three ratios.
  cohorts: [stonybrook]
  splits: 5
  method:
    - The inputs are all admission labs, vital signs and history, with three ratios. They are
      standardised; the MLP, SVM and KNN get the median for a gap, and the trees get the gap.
    - The members are an MLP (one hidden layer of 512, dropout, Adam), XGBoost, LightGBM, a random
      forest, an SVM and KNN. Inside each training fold, each is tuned between two settings, once
      for AUC and once for F1.
    - The blend weighs the MLP, XGBoost, forest and SVM 4:3:2:1, since the study gives only that
      order. Weights fitted inside the training folds are tried too.
    - For F1, each member has its own cut-off, and a patient is flagged by two of the MLP, XGBoost
      and forest.
  published:
    Tuned for AUC:
      Blend: {AUC: 0.8811, Accuracy: 0.85, Macro F1: 0.77, Macro precision: 0.81, Macro recall: 0.75}
      MLP: {AUC: 0.8721, Accuracy: 0.84, Macro F1: 0.76, Macro precision: 0.79, Macro recall: 0.74}
      XGBoost: {AUC: 0.8616, Accuracy: 0.82, Macro F1: 0.75, Macro precision: 0.80, Macro recall: 0.73}
      Random forest: {AUC: 0.8560, Accuracy: 0.83, Macro F1: 0.74, Macro precision: 0.80, Macro recall: 0.71}
      LightGBM: {AUC: 0.8318, Accuracy: 0.83, Macro F1: 0.71, Macro precision: 0.83, Macro recall: 0.68}
      SVM: {AUC: 0.8158, Accuracy: 0.81, Macro F1: 0.72, Macro precision: 0.74, Macro recall: 0.71}
      KNN: {AUC: 0.7631, Accuracy: 0.79, Macro F1: 0.59, Macro precision: 0.77, Macro recall: 0.58}
    Tuned for F1:
      Vote: {AUC: 0.8631, Accuracy: 0.85, Macro F1: 0.80, Macro precision: 0.80, Macro recall: 0.80}
      MLP: {AUC: 0.8614, Accuracy: 0.83, Macro F1: 0.78, Macro precision: 0.77, Macro recall: 0.79}
      XGBoost: {AUC: 0.8331, Accuracy: 0.83, Macro F1: 0.77, Macro precision: 0.76, Macro recall: 0.77}
      Random forest: {AUC: 0.8560, Accuracy: 0.84, Macro F1: 0.78, Macro precision: 0.78, Macro recall: 0.77}
      LightGBM: {AUC: 0.8318, Accuracy: 0.85, Macro F1: 0.75, Macro precision: 0.84, Macro recall: 0.72}
      SVM: {AUC: 0.8158, Accuracy: 0.82, Macro F1: 0.76, Macro precision: 0.76, Macro recall: 0.76}
      KNN: {AUC: 0.7631, Accuracy: 0.79, Macro F1: 0.72, Macro precision: 0.72, Macro recall: 0.74}
  explanation:
    - The blend is the best model here too, but below the published AUC, and its lead over the best
      member is well inside the interval. The MLP does not lead the members. The study had only 49
      deaths, so its own interval would be wider than this one, and it chose its settings and
      weights by the cross-validation that it reports.
    - The published F1, precision and recall look like averages over both outcomes, and are set
      beside such averages here. The vote's F1 falls short of the published one, and its F1 for
      death alone is much lower still.
    - Stony Brook has age in three bands only, no pCO2, and a pH for a quarter of its patients. The
      trees rank pH highly in part because it was ordered for the sickest.
  groups:
    ratios:
      Pulse / respiratory rate: [heart_rate, respiratory_rate]
      AST / ALT: [ast, alt]
      Neutrophils / lymphocytes: [neutrophils, lymphocytes]
