# How `covid-risk train` builds the community bundle. docs/training.md explains each key.
name: community
outcome: death from this episode
population: adults notified with COVID-19 in ten Brazilian states in 2022
bands: [0.005, 0.02, 0.08]

cohorts:
  brazil-2022: {}
external:
  Adult outpatients in Mexico, 2025-26: {cohort: mexico-2025, rows: {inpatient: 0}}
  All confirmed adults in Mexico, 2025-26: {cohort: mexico-2025}
reference: {cohort: brazil-2022}
strata: [cohort, site]
leave_out: site

features: [
  age, male, vaccine_doses,
  dyspnea, fever, cough, sore_throat, runny_nose, headache,
  hypertension, diabetes, obesity, heart_disease, lung_disease, kidney_disease, immunosuppression,
]
method:
  # Brazil gives age in bands and has no hypertension; Mexico has both.
  further: {mexico-2020: {inpatient: 0}}
candidates:
  Stronger shrinkage: {penalty: 4}
  Deeper trees: {depth: 4}
readable_tree: true
draws: 2
