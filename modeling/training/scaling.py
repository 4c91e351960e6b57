"""Fit the step from feature values to the members' columns."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.stats import skew

from modeling.arrays import Floats, Mask
from modeling.catalogue import Catalogue, Feature
from modeling.inputs import Inputs
from modeling.manifest import Ratio

SIGNS = {"higher": 1.0, "lower": -1.0}
TAIL = 0.005


def middle_of_usual(feature: Feature) -> float:
    return sum(feature.usual) / 2 if feature.usual else np.nan


def smallest_step(features: Catalogue) -> Floats:
    return np.array([10.0**-feature.precision for feature in features.values()])


def skewed(features: Catalogue, matrix: Floats) -> Mask:
    """Most laboratory values have a long upper tail, and are read on a log scale."""
    return np.array(
        [
            feature.kind == "number"
            and feature.plausible[0] >= 0
            and np.quantile(values, 0.1) > 0
            and np.ptp(values) > 0
            and skew(values) > 1
            for feature, values in zip(features.values(), matrix.T, strict=True)
        ]
    )


def signs(features: Catalogue, ratios: Mapping[str, Ratio]) -> Floats:
    """By column: 1 where more is worse, -1 where less is, and 0 where either may be."""
    directions = [f.direction for f in features.values()] + [r.direction for r in ratios.values()]
    return np.array([SIGNS.get(direction, 0.0) for direction in directions])


def fit_inputs(
    features: Catalogue, ratios: Mapping[str, Ratio], filled: Floats, reference_weight: Floats
) -> Inputs:
    names = list(features)
    numerators = np.array([names.index(r.numerator) for r in ratios.values()], dtype=int)
    denominators = np.array([names.index(r.denominator) for r in ratios.values()], dtype=int)
    floor, ceiling = np.quantile(filled, [TAIL, 1 - TAIL], axis=0)
    for index, feature in enumerate(features.values()):
        # Better than normal is not better: a very low creatinine or high lymphocyte count is
        # no sign of health.
        normal = np.clip(middle_of_usual(feature), floor[index], ceiling[index])
        if feature.kind == "flag":
            floor[index], ceiling[index] = 0, 1
        elif feature.usual and feature.direction == "higher":
            floor[index] = normal
        elif feature.usual and feature.direction == "lower":
            ceiling[index] = normal

    logged = skewed(features, filled)
    positive = logged | np.isin(np.arange(len(names)), [*numerators, *denominators])
    floor = np.where(positive, np.maximum(floor, smallest_step(features)), floor)
    unit = np.ones(len(names) + len(ratios))
    inputs = Inputs(
        typical=np.quantile(filled, 0.5, axis=0, weights=reference_weight, method="inverted_cdf"),
        floor=floor,
        ceiling=np.maximum(ceiling, floor),
        numerators=numerators,
        denominators=denominators,
        logged=np.append(logged, np.ones(len(ratios), dtype=bool)),
        centre=unit * 0,
        spread=unit,
    )
    columns = inputs.unscaled(filled)
    return replace(inputs, centre=columns.mean(axis=0), spread=spread_of(columns, features))


def spread_of(columns: Floats, features: Catalogue) -> Floats:
    """A rare diagnosis would be many standard deviations out, so every flag is scaled alike."""
    spread = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1)
    spread[np.flatnonzero([feature.kind == "flag" for feature in features.values()])] = 0.5
    return spread
