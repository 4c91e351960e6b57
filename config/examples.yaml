# Synthetic patients for `covid-risk examples`, the demo and the try-it page. None is a real person.
# Values are in the catalogue's units. `later` is keyed by hours after presentation.

deteriorating:
  title: Inpatient, 78, deteriorating
  hours_ago: 14
  values: {
    age: 78, male: 1, diabetes: 1, hypertension: 1, heart_disease: 1, dyspnea: 1, fever: 1, cough: 1,
    spo2: 93, fio2: 21, respiratory_rate: 22, heart_rate: 92, systolic_bp: 134, diastolic_bp: 76,
    temperature: 38.2, gcs: 15, bmi: 28.4, wbc: 7.9, neutrophils: 6.2, lymphocytes: 0.9,
    platelets: 190, hemoglobin: 13.2, d_dimer: 920, sodium: 136, urea: 7.9, creatinine: 1.1,
    glucose: 164, ast: 41, alt: 33, crp: 74, ferritin: 610,
  }
  later:
    4: {spo2: 94, fio2: 28, respiratory_rate: 24, heart_rate: 98}
    8: {spo2: 92, fio2: 32, respiratory_rate: 26, heart_rate: 104}
    13: {
      spo2: 90, fio2: 40, respiratory_rate: 28, heart_rate: 112, systolic_bp: 116, diastolic_bp: 68,
      temperature: 38.6, gcs: 15, urea: 12.4, creatinine: 1.5, crp: 168,
    }

stable:
  title: Inpatient, 44, stable
  values: &stable {
    age: 44, male: 0, cough: 1, fever: 1,
    spo2: 97, fio2: 21, respiratory_rate: 17, heart_rate: 84, systolic_bp: 124, diastolic_bp: 78,
    temperature: 37.6, gcs: 15, bmi: 26.1, wbc: 5.8, neutrophils: 3.9, lymphocytes: 1.4,
    platelets: 236, hemoglobin: 13.4, d_dimer: 380, sodium: 139, urea: 4.2, creatinine: 0.74,
    glucose: 104, ast: 28, alt: 26, crp: 18, ferritin: 210,
  }

moderate:
  title: Inpatient, 74, with diabetes
  values: {<<: *stable, age: 74, male: 1, diabetes: 1, dyspnea: 1, spo2: 94, urea: 7.4, crp: 86}

improving:
  title: Inpatient, 81, improving
  hours_ago: 12
  values: {
    <<: *stable, age: 81, hypertension: 1, kidney_disease: 1, dyspnea: 1, spo2: 90,
    respiratory_rate: 24, urea: 11.2, creatinine: 1.4, crp: 112, lymphocytes: 0.8,
  }
  later:
    11: {spo2: 96, fio2: 21, respiratory_rate: 18, urea: 8.6, crp: 80}

news2-alert:
  title: Emergency patient, 29, low risk but unwell
  setting: emergency
  values: {<<: *stable, age: 29, spo2: 94, respiratory_rate: 23, heart_rate: 116, temperature: 39.2}

unusual:
  title: Inpatient, 24, with unusual blood results
  values: {<<: *stable, age: 24, alt: 1900, ast: 640, platelets: 1100, hemoglobin: 6.1, sodium: 118}

thin-chart:
  title: Inpatient, 72, before any tests
  values: {age: 72, male: 1, hypertension: 1}

pregnant:
  title: Inpatient, 33, pregnant
  values: {<<: *stable, age: 33, pregnancy: 1}

history-unknown:
  title: Inpatient, 66, whose problem list was cut short
  values: {<<: *stable, age: 66}
  searches: {conditions: partial}

outpatient:
  title: Outpatient, 35, vaccinated
  setting: outpatient
  values: {age: 35, male: 0, vaccine_doses: 3, cough: 1, sore_throat: 1}

outpatient-vitals:
  title: Outpatient, 52, with a low saturation
  setting: outpatient
  values: {age: 52, male: 0, vaccine_doses: 3, cough: 1, spo2: 93, fio2: 21, heart_rate: 98}

outpatient-frail:
  title: Outpatient, 86, breathless
  setting: outpatient
  values: {age: 86, male: 1, diabetes: 1, heart_disease: 1, kidney_disease: 1, dyspnea: 1, fever: 1}

no-birth-date:
  title: Emergency patient with no date of birth
  setting: emergency
  values: {male: 1, spo2: 89, fio2: 21, respiratory_rate: 27, heart_rate: 108}

child:
  title: Child, 9
  values: {age: 9, male: 0, fever: 1}
