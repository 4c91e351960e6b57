"""A bundle's risks for a patient table, beside the scores that a clinician would use instead."""

import numpy as np
import pandas as pd
from scipy.special import expit

from modeling.assess import Models
from modeling.bedside.scores import four_c
from modeling.bundle import Bundle
from modeling.errors import InputError
from modeling.evaluation.evaluate import Predictions
from modeling.evaluation.metrics import Array
from modeling.presentation import Setting

ROWS_AT_ONCE = 2000


def bundle_for(setting: Setting, models: Models) -> Bundle:
    if setting not in models.bundles:
        raise InputError(f"There is no {setting} model. Name one under `models:` in the site file.")
    return models.bundles[setting]


def log_odds(patients: pd.DataFrame, bundle: Bundle) -> Array:
    matrix = patients.reindex(columns=list(bundle.features)).to_numpy(float)
    parts = np.array_split(matrix, -(-len(matrix) // ROWS_AT_ONCE))
    return np.concatenate([bundle.log_odds(part) for part in parts])


def predictions(patients: pd.DataFrame, bundle: Bundle, models: Models) -> Predictions:
    comparators = {"Age alone": patients["age"].to_numpy(float)}
    if bundle.facts.name == "hospital":
        rows = patients.filter(items=list(models.bedside.four_c.features)).to_dict("records")
        comparators["4C"] = np.array([four_c(row, models.bedside).low for row in rows], float)
    return Predictions(patients, expit(log_odds(patients, bundle)), comparators)
