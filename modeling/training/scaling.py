"""Fit the step from feature values to the members' columns."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.stats import skew

from modeling.arrays import Floats, Mask
from modeling.catalogue import Catalogue
from modeling.inputs import NEAR_ZERO, Inputs
from modeling.manifest import Ratio

SIGNS = {"higher": 1.0, "lower": -1.0, "either": 1.0, "none": 0.0}
TAIL = 0.005
NORMAL_RATIOS = 0.25  # this share of patients, at a ratio's better end, count as normal


def skewed(values: Floats) -> Mask:
    """Most laboratory values have a long upper tail, and are read on a log scale."""
    return np.array(
        [
            own.min() >= 0 and np.quantile(own, 0.1) > 0 and np.ptp(own) > 0 and skew(own) > 1
            for own in values.T
        ]
    )


def signs(features: Catalogue, ratios: Mapping[str, Ratio]) -> Floats:
    """By column: 1 where more is worse, -1 where less is, and 0 where that is not known."""
    directions = [f.direction for f in features.values()] + [r.direction for r in ratios.values()]
    return np.array([SIGNS[direction] for direction in directions])


def fit_inputs(
    features: Catalogue, ratios: Mapping[str, Ratio], filled: Floats, reference_weight: Floats
) -> Inputs:
    names, sign = list(features), signs(features, ratios)
    low, high = np.array([f.usual or (np.nan, np.nan) for f in features.values()]).T
    two_sided = np.array([f.direction == "either" for f in features.values()])
    middle = (low + high) / 2
    unset = np.zeros(len(sign))
    inputs = Inputs(
        typical=np.quantile(filled, 0.5, axis=0, weights=reference_weight, method="inverted_cdf"),
        normal=np.where(two_sided, middle, np.nan),
        numerators=np.array([names.index(r.numerator) for r in ratios.values()], dtype=int),
        denominators=np.array([names.index(r.denominator) for r in ratios.values()], dtype=int),
        largest_denominators=np.array([r.denominator_up_to or np.inf for r in ratios.values()]),
        floor=unset,
        ceiling=unset,
        logged=unset > 0,
        centre=unset,
        spread=unset,
    )
    values = inputs.unbounded(filled)
    floor, ceiling = np.quantile(values, [TAIL, 1 - TAIL], axis=0)
    # Better than normal is not better: a very low creatinine or a leukaemic lymphocyte count is
    # no sign of health.
    best_ratios = [
        np.quantile(values[:, column], 0.5 - sign[column] * (0.5 - NORMAL_RATIOS))
        for column in range(len(names), len(sign))
    ]
    best_inputs = np.where(two_sided, high - middle, middle)
    best = np.append(best_inputs, best_ratios).clip(floor, ceiling)
    floor = np.where(sign > 0, np.fmax(floor, best), floor)
    ceiling = np.where(sign < 0, np.fmin(ceiling, best), ceiling)
    floor[flags(features)], ceiling[flags(features)] = 0, 1

    logged = skewed(values)
    floor = np.where(logged, np.maximum(floor, NEAR_ZERO), floor)
    inputs = replace(inputs, floor=floor, ceiling=np.maximum(ceiling, floor), logged=logged)
    columns = inputs.unscaled(filled)
    return replace(inputs, centre=columns.mean(axis=0), spread=spread_of(columns, features))


def flags(features: Catalogue) -> list[int]:
    return [index for index, feature in enumerate(features.values()) if feature.kind == "flag"]


def spread_of(columns: Floats, features: Catalogue) -> Floats:
    """A rare diagnosis would be many standard deviations out, so every flag is scaled alike."""
    spread = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1)
    spread[flags(features)] = 0.5
    return spread
