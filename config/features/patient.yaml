# Who the patient is, and what came before this illness.
age:
  label: Age
  group: demographic
  unit: years
  plausible: [0, 120]
  direction: higher
  units: {a: 1}

male:
  label: Male sex
  group: demographic
  kind: flag
  direction: higher

vaccine_doses:  # given before the episode began
  label: COVID-19 vaccine doses
  group: history
  plausible: [0, 20]
  direction: lower
  units: {"{number}": 1}

illness_days:  # from the first symptom to the index time
  label: Duration of illness
  group: history
  unit: days
  plausible: [0, 120]
  units: {d: 1}

pregnancy:
  label: Pregnancy
  group: history
  kind: flag
  chart:
    icd10: Z33.1 Z34 Z3A O09 O24.41 O30 O98.5 O99.51
    snomed: 77386006 72892002 47200007
    loinc: 82810-3
    absent:
      snomed: 60001007
    look_back_days: 294
