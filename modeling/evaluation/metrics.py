"""Measures of a risk model, with 95% intervals.

The intervals have closed forms, so a measure costs one sort at most and needs no resampling.
A measure that the data cannot support is None.
"""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.special import expit, logit
from scipy.stats import rankdata

Array = NDArray[Any]

Z = 1.959964
# Below this many deaths, or survivors, the intervals of an AUC or a slope mean nothing.
FEWEST_EVENTS = 5


class Measure(Struct, frozen=True):
    value: float
    low: float
    high: float


class Classification(Struct, frozen=True):
    """A yes-or-no prediction of death. `macro_` figures average over deaths and survivors."""

    accuracy: float
    sensitivity: float
    specificity: float
    precision: float
    f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float


def log_odds_of(probability: Array) -> Array:
    return np.asarray(logit(np.clip(probability, 1e-9, 1 - 1e-9)))


def proportion(count: float, total: float) -> Measure | None:
    """With Wilson's interval, which holds at 0 and at 100%."""
    if not total:
        return None
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * (count * (total - count) / total + Z**2 / 4) ** 0.5 / (total + Z**2)
    return Measure(float(count / total), float(max(centre - half, 0)), float(min(centre + half, 1)))


def rate(flags: Array) -> Measure | None:
    return proportion(int(np.count_nonzero(flags)), len(flags))


def auc(died: Array, score: Array) -> Measure | None:
    """With DeLong's interval, taken on log-odds so that it stays between 0 and 1."""
    if not _enough(died):
        return None
    area, error = _delong(*_placements(died, score))
    if area in (0, 1):
        return Measure(area, area, area)
    half = Z * error / (area * (1 - area))
    return Measure(area, float(expit(logit(area) - half)), float(expit(logit(area) + half)))


def auc_gain(died: Array, score: Array, other: Array) -> Measure | None:
    """The AUC of `score` less that of `other`, paired on the same patients."""
    if not _enough(died):
        return None
    ours, theirs = _placements(died, score), _placements(died, other)
    return _normal(*_delong(ours[0] - theirs[0], ours[1] - theirs[1]))


def observed_over_expected(died: Array, probability: Array) -> Measure | None:
    """Above 1, the model predicts too few deaths."""
    observed = rate(died)
    if observed is None or not np.any(probability):
        return None
    expected = float(np.mean(probability))
    return Measure(observed.value / expected, observed.low / expected, observed.high / expected)


def brier(died: Array, probability: Array) -> Measure | None:
    if len(died) < 2:
        return None
    errors = (np.asarray(probability) - np.asarray(died)) ** 2
    mean, half = float(errors.mean()), Z * float(errors.std(ddof=1)) / len(errors) ** 0.5
    return Measure(mean, max(mean - half, 0), min(mean + half, 1))


def calibration_intercept(died: Array, log_odds: Array) -> Measure | None:
    """The shift of log-odds that makes expected deaths equal observed; 0 is ideal."""
    fit = _logistic(died, np.ones((len(died), 1)), np.asarray(log_odds))
    return fit[0] if fit else None


def calibration_line(died: Array, log_odds: Array) -> tuple[Measure, Measure] | None:
    """Intercept and slope, fitted together. A slope under 1 means risks that are too extreme."""
    fit = _logistic(died, np.column_stack([np.ones(len(died)), log_odds]), np.zeros(len(died)))
    return (fit[0], fit[1]) if fit else None


def net_benefit(died: Array, flagged: Array, threshold: float) -> Measure:
    """Deaths found per patient, less false alarms weighed at the threshold's odds."""
    benefit = np.where(died, 1, -threshold / (1 - threshold)) * flagged
    return _normal(float(benefit.mean()), float(benefit.std()) / len(benefit) ** 0.5)


def classification(died: Array, flagged: Array) -> Classification:
    cells = 2 * np.asarray(died, int) + np.asarray(flagged, int)
    confusion = np.bincount(cells, minlength=4).reshape(2, 2)
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    recall, precision = right / np.maximum(actual, 1), right / np.maximum(predicted, 1)
    f1 = 2 * right / np.maximum(actual + predicted, 1)
    return Classification(
        accuracy=float(right.sum() / len(cells)),
        sensitivity=float(recall[1]),
        specificity=float(recall[0]),
        precision=float(precision[1]),
        f1=float(f1[1]),
        macro_precision=float(precision.mean()),
        macro_recall=float(recall.mean()),
        macro_f1=float(f1.mean()),
    )


def _enough(died: Array) -> bool:
    return FEWEST_EVENTS <= int(np.count_nonzero(died)) <= len(died) - FEWEST_EVENTS


def _normal(value: float, error: float) -> Measure:
    return Measure(value, value - Z * error, value + Z * error)


def _placements(died: Array, score: Array) -> tuple[Array, Array]:
    """For each death, the share of survivors ranked below it; for each survivor, the reverse."""
    dead, score = np.asarray(died, bool), np.asarray(score, float)
    ranks = rankdata(score)
    return (
        (ranks[dead] - rankdata(score[dead])) / np.sum(~dead),
        1 - (ranks[~dead] - rankdata(score[~dead])) / np.sum(dead),
    )


def _delong(deaths: Array, survivors: Array) -> tuple[float, float]:
    variance = deaths.var(ddof=1) / len(deaths) + survivors.var(ddof=1) / len(survivors)
    return float(deaths.mean()), float(variance**0.5)


def _logistic(died: Array, design: Array, offset: Array) -> list[Measure] | None:
    """Newton's method, since scikit-learn has neither offsets nor standard errors."""
    if not _enough(died) or np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    died, coefficients = np.asarray(died, float), np.zeros(design.shape[1])
    for _ in range(50):
        fitted = expit(design @ coefficients + offset)
        information = design.T @ (design * (fitted * (1 - fitted))[:, None])
        if np.linalg.matrix_rank(information) < len(coefficients):
            break
        covariance = np.linalg.inv(information)
        step = covariance @ design.T @ (died - fitted)
        size = np.abs(step).max()
        if size < 1e-8:
            errors = np.sqrt(covariance.diagonal())
            return [_normal(float(c), float(e)) for c, e in zip(coefficients, errors, strict=True)]
        coefficients += step / max(size, 1)  # a full step overshoots from a level far off
    return None  # the score separates deaths from survivors, so no finite fit exists
