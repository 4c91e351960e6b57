# Published bedside scores, transcribed by a model from the sources named and tested against them.
#
# An item scores the highest `points` whose condition holds, or with `sum_up_to` their capped sum.
# A condition joins comparisons and yes/no features with "and" and "or"; "and" binds tighter.
# One that cannot be decided from the chart widens the score into a range.
#   possible:    points that cannot be ruled out while the condition may hold
#   settled_by:  once one of these is recorded, the item's other inputs need not be
# `bands` gives the lowest total of each band.

# Knight et al., BMJ 2020;370:m3339. Adults admitted with COVID-19, on values at presentation.
four_c:
  bands: {0: low, 4: intermediate, 9: high, 15: very high}
  items:
    Age:
      points: {age >= 50: 2, age >= 60: 4, age >= 70: 6, age >= 80: 7}
    Sex:
      points: {male: 1}
    Comorbidities:  # hypertension and asthma are not on the list
      sum_up_to: 2
      points:
        heart_disease: 1
        lung_disease: 1
        severe_kidney_disease or kidney_disease and egfr <= 30: 1
        liver_disease: 1
        dementia: 1
        neurological_disease or stroke: 1
        connective_tissue_disease: 1
        diabetes: 1
        hiv: 1
        cancer: 1
        obesity: 1
    Respiratory rate:
      points: {respiratory_rate >= 20: 1, respiratory_rate >= 30: 2}
    SpO2 on room air:  # a good reading on oxygen, or on unknown support, does not tell
      points: {spo2 < 92: 2}
      possible: {on_oxygen and fio2 > 21: 2}
    Glasgow Coma Scale:
      points: {gcs < 15: 2}
    Urea:
      points: {urea >= 7: 1, urea > 14: 3}
    CRP:
      points: {crp >= 50: 1, crp >= 100: 2}

# Royal College of Physicians, 2017. SpO2 is on scale 1: scale 2 needs a prescribed target of
# 88-92%, which a diagnosis of COPD does not imply. The chart's limits are for rounded readings,
# so "21 to 24" starts at 20.5 here.
news2:
  bands: {0: low, 5: medium, 7: high}
  superseded_by: {confusion: gcs, gcs: confusion}  # of ACVPU and GCS, the later one counts
  items:
    Respiratory rate:
      points:
        respiratory_rate < 8.5: 3
        respiratory_rate < 11.5: 1
        respiratory_rate >= 20.5: 2
        respiratory_rate >= 24.5: 3
    SpO2:
      points: {spo2 < 91.5: 3, spo2 < 93.5: 2, spo2 < 95.5: 1}
    Air or oxygen:
      points: {on_oxygen or fio2 > 21: 2}
      settled_by: [on_oxygen, fio2]
    Systolic BP:
      points:
        systolic_bp < 90.5: 3
        systolic_bp < 100.5: 2
        systolic_bp < 110.5: 1
        systolic_bp >= 219.5: 3
    Pulse:
      points:
        heart_rate < 40.5: 3
        heart_rate < 50.5: 1
        heart_rate >= 90.5: 1
        heart_rate >= 110.5: 2
        heart_rate >= 130.5: 3
    Consciousness:
      points: {gcs < 15 or confusion: 3}
      settled_by: [gcs, confusion]
    Temperature:
      points:
        temperature < 35.05: 3
        temperature < 36.05: 1
        temperature >= 38.05: 1
        temperature >= 39.05: 2

# Lim et al., Thorax 2003;58:377. Made for community-acquired pneumonia, not COVID-19.
curb65:
  bands: {0: low, 2: intermediate, 3: high}
  items:
    Confusion:
      points: {confusion or gcs < 15: 1}
      settled_by: [confusion, gcs]
    Urea:
      points: {urea > 7: 1}
    Respiratory rate:
      points: {respiratory_rate >= 30: 1}
    Blood pressure:
      points: {systolic_bp < 90 or diastolic_bp <= 60: 1}
    Age:
      points: {age >= 65: 1}

# "Framework Development Using Data Mining Techniques to Predict Mortality Risk during Pandemic".
# Each of its classes adds symptoms to the one before, so the gravest one present decides.
symptom_class:
  bands: {0: none, 1: mild, 2: severe, 3: critical}
  items:
    Symptoms:
      points:
        fever or cough: 1
        diarrhea: 2
        pneumonia or dyspnea or respiratory_failure: 3

# No published score, and model-labelled: signs of critical illness that NEWS2 does not read. A model
# reads few of them, so any one goes in the summary of a low or intermediate band.
grave_findings:
  bands: {0: none, 1: present}
  items:
    Findings:
      points:
        ventilated: 1
        respiratory_failure: 1
        mean_arterial_pressure < 60: 1
        lactate >= 4: 1
        ph < 7.25: 1
        potassium >= 6.5: 1
        urea >= 20: 1
        crp >= 200: 1
