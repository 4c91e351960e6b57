# Symptoms and findings of this illness. ICD-10 codes are prefixes. The lists are model-labelled and
# have had no clinical review.
fever:
  label: Fever
  group: symptom
  kind: flag
  chart:
    icd10: R50
    snomed: 386661006 103001002 426000000
    loinc: 45701-0

chills:
  label: Chills
  group: symptom
  kind: flag
  chart:
    icd10: R68.83
    snomed: 43724002 38880002 274640006

cough:
  label: Cough
  group: symptom
  kind: flag
  chart:
    icd10: R05
    snomed: 49727002 11833005 28743005 284523002

sputum:
  label: Sputum
  group: symptom
  kind: flag
  chart:
    icd10: R09.3
    snomed: 248595008 28743005

dyspnea:
  label: Shortness of breath
  group: symptom
  kind: flag
  direction: higher
  chart:
    icd10: R06.0
    snomed: 267036007 60845006 271825005 230145002 161941007

wheeze:
  label: Wheeze
  group: symptom
  kind: flag
  chart:
    icd10: R06.2
    snomed: 56018004

hemoptysis:
  label: Coughing up blood
  group: symptom
  kind: flag
  chart:
    icd10: R04.2
    snomed: 66857006

fatigue:
  label: Fatigue or malaise
  group: symptom
  kind: flag
  chart:
    icd10: R53
    snomed: 84229001 367391008 13791008

myalgia:
  label: Muscle pain
  group: symptom
  kind: flag
  chart:
    icd10: M79.1
    snomed: 68962001

arthralgia:
  label: Joint pain
  group: symptom
  kind: flag
  chart:
    icd10: M25.5
    snomed: 57676002

headache:
  label: Headache
  group: symptom
  kind: flag
  chart:
    icd10: R51
    snomed: 25064002

sore_throat:
  label: Sore throat
  group: symptom
  kind: flag
  chart:
    icd10: R07.0 J02.9
    snomed: 162397003 267102003

runny_nose:
  label: Blocked or runny nose
  group: symptom
  kind: flag
  chart:
    icd10: R09.81
    snomed: 68235000 64531003 267101005

loss_of_smell:  # R43.8 could be smell or taste, so it counts as neither
  label: Loss of smell
  group: symptom
  kind: flag
  chart:
    icd10: R43.0
    snomed: 44169009

loss_of_taste:
  label: Loss of taste
  group: symptom
  kind: flag
  chart:
    icd10: R43.2
    snomed: 36955009

nausea:
  label: Nausea
  group: symptom
  kind: flag
  chart:
    icd10: R11
    snomed: 422587007 16932000
    not_icd10: R11.1

vomiting:
  label: Vomiting
  group: symptom
  kind: flag
  chart:
    icd10: R11
    snomed: 422400008 249497008 16932000
    not_icd10: R11.0
    loinc: 45708-5

diarrhea:
  label: Diarrhoea
  group: symptom
  kind: flag
  chart:
    icd10: R19.7
    snomed: 62315008 267060006

abdominal_pain:
  label: Abdominal pain
  group: symptom
  kind: flag
  chart:
    icd10: R10
    snomed: 21522001

chest_pain:
  label: Chest pain
  group: symptom
  kind: flag
  chart:
    icd10: R07.1 R07.2 R07.3 R07.4 R07.8 R07.9
    snomed: 29857009

confusion:  # also read from an ACVPU assessment
  label: Confusion or reduced consciousness
  group: symptom
  kind: flag
  direction: higher
  chart:
    icd10: R41.0 R41.82 R40
    snomed:
      286933003 40917007 3006004 130987000 419284004 300202002 450847001 422768004 1104441000000107
    not_icd10: R40.21 R40.22 R40.23 R40.241
    loinc: 67775-7 80288-4 LA17108-4 LA17107-6 LA9343-0 LA6560-2
    absent:
      snomed: 248234008
      loinc: LA9340-6

loss_of_appetite:
  label: Loss of appetite
  group: symptom
  kind: flag
  chart:
    icd10: R63.0
    snomed: 79890006

dizziness:
  label: Dizziness
  group: symptom
  kind: flag
  chart:
    icd10: R42
    snomed: 404640003

seizure:
  label: Seizure
  group: symptom
  kind: flag
  chart:
    icd10: R56
    snomed: 91175000

conjunctivitis:
  label: Conjunctivitis
  group: symptom
  kind: flag
  chart:
    icd10: H10
    snomed: 9826008 246677007

pneumonia:
  label: Pneumonia
  group: symptom
  kind: flag
  direction: higher
  chart:
    icd10: J12 J13 J14 J15 J16 J18
    snomed: 233604007 75570004 882784691000119100

respiratory_failure:
  label: Respiratory failure
  group: symptom
  kind: flag
  direction: higher
  chart:
    icd10: J96.0 J96.2 J96.9 J80
    snomed: 65710008 409622000 67782005 674814021000119106

asymptomatic:
  label: No symptoms
  group: symptom
  kind: flag
  direction: lower
  chart:
    snomed: 84387000
    opposite:
      loinc: 95419-8
