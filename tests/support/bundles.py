"""The shipped bundles, and synthetic rows of inputs for them."""

from functools import cache

import numpy as np

from covid_risk.shipped import CONFIG, MODELS
from modeling.bundle import Bundle
from modeling.catalogue import load_catalogue
from modeling.presentation import Value

CATALOGUE = load_catalogue(CONFIG)


@cache
def shipped(name):
    return Bundle(MODELS / name, CATALOGUE)


def values_of(bundle, row):
    pairs = zip(bundle.features, np.asarray(row).tolist(), strict=True)
    return {name: Value(value) for name, value in pairs if not np.isnan(value)}


def estimate(bundle, **values):
    return bundle.estimate({name: Value(float(value)) for name, value in values.items()})


def synthetic_rows(bundle, count, seed=0, most_missing=0.8):
    """Patients from well to very ill, with charts from full to thin. Age is always known."""
    random = np.random.default_rng(seed)
    illness = random.normal(size=count)
    columns = []
    for name, typical in zip(bundle.features, bundle.weights.members.inputs.typical, strict=True):
        feature, (low, high) = CATALOGUE[name], bundle.manifest.features[name].seen
        worse = (0.5 * illness + random.normal(size=count)).clip(-3, 3)
        z = -worse if feature.direction == "lower" else worse
        if feature.kind == "flag":
            values = (z > 0.8).astype(float)
        elif name == "age":
            values = random.uniform(18, 100, count)
        elif name == "vaccine_doses":
            values = random.integers(4, size=count)
        else:
            reach = np.where(z > 0, high, max(low, typical / 20)) / typical
            values = typical * reach ** ((z / 3) ** 2)
        columns.append(np.round(values, feature.precision))
    rows = np.column_stack(columns).astype(float)
    hidden = random.random(rows.shape) < random.uniform(0, most_missing, (count, 1))
    return np.where(hidden & (np.array(bundle.features) != "age"), np.nan, rows)
