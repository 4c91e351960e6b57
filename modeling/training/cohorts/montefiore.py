"""Montefiore: New York, spring 2020. It has no sex, symptoms, pulse or respiratory rate."""

from pathlib import Path

import pandas as pd

from modeling.catalogue import Catalogue
from modeling.training.cohorts.columns import locked, measurements, only_file

# Below this row, each patient's vitals and labs sit on the row of the patient above.
ALIGNED_ROWS = 3840

# MAP is left out: nearly all at 60 or below died, so it looks like the worst of the stay. Stroke
# and seizure are events of the stay. The chronic diseases are left out because they do not belong
# to their rows: median creatinine is 1.1 mg/dL with `Renal Disease` and without it.
MEASUREMENTS = {
    "age": ("Age.1", "years"),
    "spo2": ("OsSats", "%"),
    "temperature": ("Temp", "Cel"),
    "wbc": ("WBC", "10*3/uL"),
    "lymphocytes": ("Lympho", "10*3/uL"),
    "platelets": ("Plts", "10*3/uL"),
    "inr": ("INR", "1"),
    "d_dimer": ("Ddimer", "ug/mL{FEU}"),
    "urea": ("BUN", "mg/dL{BUN}"),
    "creatinine": ("Creatinine", "mg/dL"),
    "sodium": ("Sodium", "mmol/L"),
    "glucose": ("Glucose", "mg/dL"),
    "ast": ("AST", "U/L"),
    "alt": ("ALT", "U/L"),
    "crp": ("CrctProtein", "mg/dL"),
    "ferritin": ("Ferritin", "ng/mL"),
    "procalcitonin": ("Procalcitonin", "ng/mL"),
    "il6": ("IL6", "pg/mL"),
    # The kind is not stated. Its floor of 0.01 and its spread match Stony Brook's troponin T.
    "troponin_t": ("Troponin", "ng/mL"),
}
RACES = ["Black", "Latino", "White", "Asian"]


def read(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    source = pd.read_excel(only_file(folder, "*.xlsx"), engine="calamine", nrows=ALIGNED_ROWS)
    source = source[~locked(source.index)]
    # A gap is stored as 0, and a missing temperature as 0 °F.
    measured = source[[column for column, _ in MEASUREMENTS.values()]]
    table = measurements(measured.where(measured > 0), MEASUREMENTS, catalogue)
    race = source[RACES].idxmax(axis=1).where(source[RACES].sum(axis=1) == 1, "Other or several")
    return table.assign(died=source["Death"], inpatient=1, race=race)
