# How `covid-risk train` builds the hospital bundle. docs/training.md explains each key.
name: hospital
outcome: death during this stay
population: inpatients of five Spanish hospitals in 2021 (fourth wave)
# Low ends where the 4C score's low band does, at about 2%.
bands: [0.02, 0.10, 0.30]

cohorts:
  divine: {}
  montefiore: {}
  stonybrook: {inpatient: 1}
external:
  Adult inpatients in Mexico, 2025-26: {cohort: mexico-2025, rows: {inpatient: 1}}
# The latest wave with bedside data.
reference: {cohort: divine, period: Wave 4}
strata: [cohort, period]
leave_out: cohort

# Routine admission data, recorded in at least one main cohort. Arterial pH and ESR are left out:
# they were measured mostly in the sickest. Race is never an input.
features: [
  age, male, bmi,
  spo2, fio2, respiratory_rate, heart_rate, systolic_bp, diastolic_bp, temperature,
  wbc, neutrophils, lymphocytes, platelets, hemoglobin, d_dimer, inr,
  sodium, bicarbonate, urea, creatinine, glucose, ast, alt, lactate,
  crp, procalcitonin, ferritin, il6, troponin_t, nt_probnp,
  dyspnea, confusion,
  hypertension, diabetes, heart_disease, lung_disease, kidney_disease, liver_disease,
  dementia, stroke, cancer,
]
ratios:
  # Lower is worse, since faster breathing must never lower the risk.
  pulse_to_respiratory_rate: {numerator: heart_rate, denominator: respiratory_rate, direction: lower}
  # ALT counts here only up to its upper normal limit, or hepatitis would look protective.
  ast_to_alt: {numerator: ast, denominator: alt, direction: higher, denominator_up_to: 55}
  neutrophils_to_lymphocytes: {numerator: neutrophils, denominator: lymphocytes, direction: higher}
  spo2_to_fio2: {numerator: spo2, denominator: fio2, direction: lower}

candidates:
  Tongji as further data: {further: {tongji: {}}}
  Mexican inpatients as further data: {further: {mexico-2020: {inpatient: 1}}}
  Stronger shrinkage: {penalty: 4}
  Shallower trees: {depth: 2}
  Weaker link with death when filling gaps: {outcome_ridge: 1000}
  Routine tests only: {without: [il6, nt_probnp, ferritin]}
ablations:
  No monotone constraints: {monotone: false}
  No intercept per cohort and wave: {intercepts: false}
  SpO2 without its oxygen: {without: [fio2]}
