"""Simulated patient tables whose true risk is known."""

import numpy as np
import pandas as pd
from scipy.special import expit


def simulated_patients(count, seed=0):
    """Risk rises with age, CRP, AST and dyspnea. Sodium is noise; ESR is mostly missing."""
    random = np.random.default_rng(seed)
    patients = pd.DataFrame(
        {
            "age": random.integers(18, 96, count),
            "male": random.random(count) < 0.5,
            "crp": random.integers(1, 300, count),
            "ast": random.integers(10, 150, count),
            "alt": random.integers(10, 100, count),
            "esr": random.integers(1, 120, count),
            "sodium": random.integers(130, 150, count),
            "fever": random.random(count) < 0.6,
            "dyspnea": random.random(count) < 0.3,
            "diabetes": random.random(count) < 0.2,
            "hypertension": random.random(count) < 0.3,
        }
    ).astype(float)
    weights = pd.Series({"age": 0.06, "crp": 0.01, "ast": 0.02, "esr": 0.02, "dyspnea": 1.0})
    risk = expit(patients[weights.index] @ weights - 10).to_numpy()
    patients["died"] = (random.random(count) < risk).astype(int)
    patients.loc[random.random(count) < 0.6, "esr"] = np.nan
    return patients, risk
