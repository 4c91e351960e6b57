"""A bundle's risks for a patient table, and the scores that a clinician would use instead."""

import numpy as np
import pandas as pd

from modeling.arrays import Floats
from modeling.bedside.scores import BedsideTables, four_c
from modeling.bundle import Bundle
from modeling.presentation import Setting


def table_log_odds(patients: pd.DataFrame, bundle: Bundle) -> Floats:
    return bundle.log_odds(patients.reindex(columns=list(bundle.features)).to_numpy(float))


def bedside_comparators(
    patients: pd.DataFrame, bedside: BedsideTables, setting: Setting
) -> dict[str, Floats]:
    comparators = {"Age alone": patients["age"].to_numpy(float)}
    if setting == "hospital":
        rows = patients.filter(items=list(bedside.four_c.features)).to_dict("records")
        comparators["4C"] = np.array([four_c(row, bedside).low for row in rows], float)
    return comparators
