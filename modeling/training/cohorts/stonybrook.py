"""Stony Brook: New York, 2020. Inpatients and emergency visits."""

from pathlib import Path

import pandas as pd

from modeling.catalogue import Catalogue
from modeling.training.cohorts.columns import YES_NO, flags, locked, measurements, only_file

# Age comes in bands. Each takes the mean age of DIVINE's patients in that band.
AGES = {"[18,59]": 46.0, "(59,74]": 67.0, "(74,90]": 83.0}

# By the LOINC code that begins each column's name. Intensive care, ventilation, dialysis,
# anticoagulation and injuries come after admission and are not read.
MEASUREMENTS = {
    "temperature": ("8331-1", "Cel"),
    "spo2": ("59408-5", "%"),
    "respiratory_rate": ("9279-1", "/min"),
    "heart_rate": ("76282-3", "/min"),
    "systolic_bp": ("8480-6", "mm[Hg]"),
    "mean_arterial_pressure": ("76536-2", "mm[Hg]"),
    "bmi": ("39156-5", "kg/m2"),
    "wbc": ("33256-9", "10*3/uL"),
    "neutrophils": ("751-8", "10*3/uL"),
    "lymphocytes": ("731-0", "10*3/uL"),
    "esr": ("30341-2", "mm/h"),
    "d_dimer": ("48058-2", "ng/mL{DDU}"),
    "sodium": ("2951-2", "mmol/L"),
    "potassium": ("2823-3", "mmol/L"),
    "chloride": ("2075-0", "mmol/L"),
    "bicarbonate": ("1963-8", "mmol/L"),
    "urea": ("3094-0", "mg/dL{BUN}"),
    "creatinine": ("2160-0", "mg/dL"),
    "egfr": ("62238-1", "mL/min/{1.73_m2}"),
    "glucose": ("2345-7", "mg/dL"),
    "ast": ("1920-8", "U/L"),
    "alt": ("1744-2", "U/L"),
    "ck": ("2157-6", "U/L"),
    "lactate": ("2524-7", "mmol/L"),
    "troponin_t": ("6598-7", "ng/mL"),
    "nt_probnp": ("33762-6", "pg/mL"),
    "procalcitonin": ("75241-0", "ng/mL"),
    "ferritin": ("2276-4", "ng/mL"),
    "crp": ("1988-5", "mg/dL"),
    "ph": ("33254-4", "[pH]"),
    "illness_days": ("days_prior_sx", "days"),
}
FLAGS = {
    "hypertension": ("htn_v",),
    "diabetes": ("dm_v",),
    "heart_disease": ("cad_v", "hf_ef_v"),
    "lung_disease": ("copd_v",),
    "kidney_disease": ("ckd_v",),
    "cancer": ("malignancies_v",),
    "fever": ("fever_v",),
    "cough": ("cough_v",),
    "dyspnea": ("dyspnea_admission_v",),
    "nausea": ("nausea_v",),
    "vomiting": ("vomiting_v",),
    "diarrhea": ("diarrhea_v",),
    "abdominal_pain": ("abdominal_pain_v",),
}


def read(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    source = pd.read_csv(only_file(folder, "*.csv"))
    source.columns = source.columns.str.replace(r"^(\d+-\d)_.*", r"\1", regex=True)
    source = source.loc[~locked(source.index), ~source.columns.duplicated()]
    table = measurements(source, MEASUREMENTS, catalogue)
    return table.join(flags(source, FLAGS, {**YES_NO, "HFpEF": 1.0, "HFrEF": 1.0})).assign(
        died=source["last.status"].map({"deceased": 1.0, "discharged": 0.0}),
        age=source["age.splits"].map(AGES),
        # Blank almost only for those who died. Like any gap, it is filled before a member sees it.
        male=source["gender_concept_name"].map({"MALE": 1.0, "FEMALE": 0.0}),
        obesity=(table["bmi"] >= 30).astype(float).where(table["bmi"].notna()),
        inpatient=(source["visit_concept_name"] == "Inpatient Visit").astype(int),
    )
