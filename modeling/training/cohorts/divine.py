"""DIVINE: five hospitals in Spain over four waves, 2020-21."""

from pathlib import Path

import pandas as pd

from modeling.catalogue import Catalogue
from modeling.training.cohorts.columns import YES_NO, flags, locked, measurements

FILES = (
    "demographic", "end_followup", "vital_signs", "analytics",
    "comorbidities", "symptoms", "vaccine", "scores",
)  # fmt: skip

# Ceilings of care are decisions, and PSI and CURB-65 are comparators: none is read as an input.
MEASUREMENTS = {
    "age": ("age", "years"),
    "bmi": ("body_mass_index", "kg/m2"),
    "temperature": ("temperature", "Cel"),
    "systolic_bp": ("syst_blood_press", "mm[Hg]"),
    "diastolic_bp": ("diast_blood_press", "mm[Hg]"),
    "heart_rate": ("cardiac_freq", "/min"),
    "respiratory_rate": ("breaths", "/min"),
    "spo2": ("saturation", "%"),
    "fio2": ("fio2_contributed", "%"),
    "wbc": ("total_leukocytes", "10*3/uL"),
    "lymphocytes": ("total_lymphocytes", "10*3/uL"),
    "hemoglobin": ("hemoglobin", "g/dL"),
    "crp": ("c_reactive_protein", "mg/L"),
    # The basis is not stated. A constant factor is taken up by the cohort's own intercept.
    "d_dimer": ("d_dimer", "ng/mL{FEU}"),
    "illness_days": ("days_ill", "days"),
}
FLAGS = {
    "died": ("exitus",),
    "on_oxygen": ("supporto2",),
    "hypertension": ("hypertension",),
    "diabetes": ("dm",),
    "heart_disease": ("heart_disease", "coronary_disease", "myocardial_infarction"),
    "lung_disease": ("chronic_lung_disease",),
    "kidney_disease": ("chronic_kidney_disease", "mild_kidney_disease", "renal_therapy"),
    "severe_kidney_disease": ("chronic_kidney_disease", "renal_therapy"),
    "liver_disease": ("mild_liver_disease", "severe_liver_disease"),
    "dementia": ("dementia",),
    "stroke": ("stroke_tia",),
    "cancer": ("hematologic_neo", "non_metastatic_neo", "metastatic_neo"),
    "connective_tissue_disease": ("connective_tissue_disease",),
    "hiv": ("hiv",),
    "fever": ("fever",),
    "cough": ("cough",),
    "sputum": ("expectoration",),
    "dyspnea": ("dyspnea",),
    "fatigue": ("asthenia",),
    "myalgia": ("arthromyalgia",),
    "headache": ("cephal",),
    "sore_throat": ("odynophagia",),
    "runny_nose": ("rhinorrhea",),
    "loss_of_smell": ("anosmia",),
    "loss_of_taste": ("ageusia",),
    "loss_of_appetite": ("anorexia",),
    "nausea": ("nausea",),
    "vomiting": ("vomit",),
    "diarrhea": ("diarrhea",),
    "abdominal_pain": ("abdominal_pain",),
    "chest_pain": ("chest_pain",),
    "confusion": ("confusional_syndrome",),
}
DOSES = {"Not applicable": 0.0, "No": 0.0, "Partial": 1.0, "Complete": 2.0}


def read(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    keys = ["record_id", "covid_wave", "center"]
    parts = [pd.read_csv(folder / f"{name}.csv", index_col=keys) for name in FILES]
    source = pd.concat(parts, axis=1).reset_index().sort_values("record_id")
    source = source[~locked(source["record_id"])]
    source["breaths"] = source["saturation_fio2"] / source["rox_index"]
    source["days_ill"] = -source["symptoms_days"]  # stored as days before admission
    table = measurements(source, MEASUREMENTS, catalogue).join(flags(source, FLAGS, YES_NO))
    return table.assign(
        male=source["sex"].map({"Male": 1.0, "Female": 0.0}),
        obesity=(table["bmi"] >= 30).astype(float).where(table["bmi"].notna()),
        vaccine_doses=source["complete_vaccine"].map(DOSES),
        inpatient=1,
        site=source["center"],
        period=source["covid_wave"],
    )
