# What a model card says beside its figures. A text is either one string, or has a variant for
# `hospital` and `community` models, or for `shipped` bundles and those that a `site` trains.
# Names in braces are filled in from the bundle and its evaluation.
use:
  - It estimates the risk of {outcome}, to inform a clinician who has the chart open.
  - hospital: It is for living adults with a current COVID-19 episode, in hospital or in an
      emergency department, from the first values around admission or diagnosis.
    community: It is for living adults with a current COVID-19 episode who are not in hospital.
  - "Its risks and ranks refer to this population: {population}."
  - It is not for triage, alarms, rationing, treatment or decisions to limit care, and it has no
    regulatory clearance.

limits:
  - Absolute risk varies several-fold with place and time, far more than ranking does. Run
    covid-risk evaluate and covid-risk calibrate on recent local patients before relying on a
    percentage.
  - hospital: It is validated on admission values only. A risk from values later in the stay is
      outside what was tested.
    community: A low band does not mean that a patient is well today. The card shows abnormal vital
      signs apart from this risk.
  - shipped: The cohorts barely cover pregnancy, immunosuppression, dialysis or ventilation.
    site: It knows only the kinds of patient in the site's training data.
  - A chart with few inputs is scored, less accurately.
  - Drivers are associations. Changing a value by treatment need not change the risk.
  - The code lists that turn a chart into inputs are model-labelled; no clinician has reviewed them.
  - No study has tested whether showing this risk helps patients.

# The source attributes of the US rule for predictive decision support, 45 CFR 170.315(b)(11),
# in that order. The titles are paraphrased from second-hand accounts of the rule.
attributes:
  Details and output:
    Developer and contact:
      shipped: The covid-risk project, whose code and text were written by AI models. It has no
        named contact; use the repository that you got it from.
      site: The site that ran covid-risk train. It should record its own contact.
    Funding:
      shipped: None is declared.
      site: Not recorded; for the site to state.
    Value produced: The probability of {outcome}, with a band, a percentile, an uncertainty range
      and the inputs that drive it.
    Kind of output: A prediction, with a classification into four bands. It recommends nothing.
  Purpose:
    Intended use: To show how high a patient's risk of death is, and why, beside the clinician's
      own assessment.
    Intended patients:
      hospital: Adults with current, confirmed COVID-19 in hospital or in an emergency department.
      community: Adults with current, confirmed COVID-19 who are not in hospital.
    Intended users: Clinicians who care for those patients. Patients and proxies get no card.
    Role in decisions: It informs. It neither augments nor replaces a clinician's management.
  Cautioned use:
    Tasks, situations and populations to avoid: Children; patients without current COVID-19;
      triage, alarms, rationing, choice of treatment and decisions to limit care.
    Known risks and limits: See Limits. The chief risks are false reassurance from a low band, and
      a level of risk that is wrong for the place and time.
  Development and inputs:
    Inclusion and exclusion: "Adults with COVID-19 and a known outcome, whatever inputs they
      lack. Cross-validation covers {patients} patients, of whom {deaths} died."
    Use of demographic, social and health variables: "{demographics} Race, ethnicity, language,
      sexual orientation, gender identity and social determinants are not inputs. Health status is an
      input; see Inputs."
    Representativeness: "{representation} Language, sexual orientation, gender identity and social
      determinants were not examined."
    Relevance to the deployment setting:
      shipped: Not established for any site. The data comes from the places and periods under Data;
        variants, immunity and treatment differ elsewhere.
      site: Trained on the site's own patients. Relevance fades as variants, immunity and treatment
        change.
  Fairness process:
    How fairness was sought: Race is never an input. Gaps are filled before the model sees a chart, so
      it does not learn from who was tested. Accuracy is measured by subgroup.
    How bias is managed: By reporting. No reweighting or threshold per group is applied. Review with
      patients or affected communities is not done.
  External validation:
    Data source and setting: "{external_sources}"
    Who tested: "Whoever trained the bundle, by covid-risk train. Testing by an independent party:
      not done."
    Representativeness of the external data: "{external_representation}"
    Process: "{external_process}"
  Performance:
    Internal validity: "{internal_validity}"
    Internal fairness: "{internal_fairness}"
    External validity: "{external_validity}"
    External fairness: "{external_fairness}"
    Effect on outcomes: Not done.
  Maintenance:
    Monitoring of validity: Not done by the developer, who receives no data. A site runs covid-risk
      monitor on its audit store, on a schedule of its own.
    Local validity:
      shipped: Not done. A site measures it with covid-risk evaluate.
      site: The internal validity above is local. A test on later patients is not done; run
        covid-risk evaluate.
    Monitoring of fairness: Not done by the developer. A site repeats covid-risk evaluate, which
      reports by age, sex and race.
    Local fairness:
      shipped: Not done. A site measures it with covid-risk evaluate.
      site: The internal fairness above is local.
  Updates:
    Update process and frequency: The model never changes in use. A new version comes only from
      covid-risk train, with a new model card. There is no schedule.
    Correction when risks appear: There is no schedule. A site can recalibrate with covid-risk
      calibrate, retrain, or switch to silent mode.
