"""Tongji: Wuhan, early 2020. Laboratory results over time, with no vitals or history."""

from pathlib import Path

import pandas as pd

from modeling.catalogue import Catalogue
from modeling.training.cohorts.columns import measurements, only_file

# `PH value` mixes urine and blood, and is not read.
MEASUREMENTS = {
    "age": ("age", "years"),
    "wbc": ("White blood cell count", "10*9/L"),
    "neutrophils": ("neutrophils count", "10*9/L"),
    "lymphocytes": ("lymphocyte count", "10*9/L"),
    "platelets": ("Platelet count", "10*9/L"),
    "hemoglobin": ("hemoglobin", "g/L"),
    "esr": ("ESR", "mm/h"),
    "inr": ("International standard ratio", "1"),
    "d_dimer": ("D-D dimer", "ug/mL{FEU}"),
    "sodium": ("serum sodium", "mmol/L"),
    "potassium": ("Serum potassium", "mmol/L"),
    "chloride": ("Serum chloride", "mmol/L"),
    "bicarbonate": ("HCO3-", "mmol/L"),
    "urea": ("Urea", "mmol/L"),
    "creatinine": ("creatinine", "umol/L"),
    "egfr": ("eGFR", "mL/min/{1.73_m2}"),
    "glucose": ("glucose", "mmol/L"),
    "ast": ("aspartate aminotransferase", "U/L"),
    "alt": ("glutamic-pyruvic transaminase", "U/L"),
    "ldh": ("Lactate dehydrogenase", "U/L"),
    "albumin": ("albumin", "g/L"),
    "bilirubin": ("Total bilirubin", "umol/L"),
    "crp": ("High sensitivity C-reactive protein", "mg/L"),
    "procalcitonin": ("procalcitonin", "ng/mL"),
    "ferritin": ("ferritin", "ng/mL"),
    "il6": ("Interleukin 6", "pg/mL"),
    "nt_probnp": ("Amino-terminal brain natriuretic peptide precursor(NT-proBNP)", "pg/mL"),
}


def read_results(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    """One row for each time that results came back, in order, with `hours` since admission."""
    source = pd.read_excel(only_file(folder, "*375*.xlsx"), engine="calamine")
    measured = source[[column for column, _ in MEASUREMENTS.values()]]
    results = measurements(measured.where(measured != -1), MEASUREMENTS, catalogue).assign(
        patient=source["PATIENT_ID"].ffill(),  # written on each patient's first row only
        hours=(source["RE_DATE"] - source["Admission time"]) / pd.Timedelta(hours=1),
        male=source["gender"].map({1: 1.0, 2: 0.0}),
        died=source["outcome"],
    )
    return results.sort_values(["patient", "hours"])


def read(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    """The first result of each test in the first 24 hours. Later ones foretell the outcome."""
    results = read_results(folder, catalogue)
    first = results[results["hours"] <= 24].groupby("patient").first()
    return first.drop(columns="hours").assign(inpatient=1)
