"""One model's predictions against outcomes, as aggregate figures that hold no patient's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from msgspec import Struct

from modeling.assessment import BANDS
from modeling.evaluation import groups, metrics
from modeling.evaluation.groups import SMALLEST_GROUP
from modeling.evaluation.metrics import Array, Measure, rate

FORMAT_VERSION = 1
# The least for a validation, by Collins and others (doi:10.1002/sim.6787); they prefer 200.
DEATHS_TO_CONCLUDE = 100

Curve = list[tuple[float, float]]


@dataclass(frozen=True)
class Predictions:
    """Risks for the rows of a patient table, in its order."""

    patients: pd.DataFrame
    probability: Array
    comparators: Mapping[str, Array] = field(default_factory=dict)  # any scale; NaN for no score
    # If `probability` has each cohort's own intercept: the same risks at the level served.
    served: Array | None = None

    @property
    def died(self) -> Array:
        return np.asarray(self.patients["died"], bool)

    def rows(self, positions: Array) -> "Predictions":
        return Predictions(
            self.patients.iloc[positions],
            np.asarray(self.probability)[positions],
            {name: np.asarray(score)[positions] for name, score in self.comparators.items()},
            None if self.served is None else np.asarray(self.served)[positions],
        )


class Performance(Struct, frozen=True):
    patients: int
    deaths: int
    expected: float | None = None
    auc: Measure | None = None
    observed_over_expected: Measure | None = None
    intercept: Measure | None = None  # with the slope held at 1
    slope: Measure | None = None
    brier: Measure | None = None


class Comparison(Struct, frozen=True):
    """A comparator and the model, on the patients whom both can score."""

    name: str
    patients: int
    auc: Measure | None
    model_auc: Measure | None
    gain: Measure | None


class RiskGroup(Struct, frozen=True):
    patients: int
    deaths: int
    predicted: float
    observed: Measure | None


class Workload(Struct, frozen=True):
    """One band, and what follows from acting on it and on every band above it."""

    band: str
    cutoff: float
    patients: int
    deaths: int
    mortality: Measure | None
    flag_rate: Measure | None
    sensitivity: Measure | None
    specificity: Measure | None
    ppv: Measure | None
    npv: Measure | None


class NetBenefit(Struct, frozen=True):
    threshold: float
    model: Measure
    everyone: float


class Subgroup(Struct, frozen=True):
    factor: str
    group: str
    performance: Performance
    comparators: dict[str, Measure | None]  # AUC


class Gap(Struct, frozen=True):
    feature: str
    missing: Measure | None  # None: so few have it, or lack it, that they are not counted
    mortality_if_missing: Measure | None = None
    mortality_if_recorded: Measure | None = None


class Evaluation(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    caution: str | None
    overall: Performance
    comparisons: list[Comparison] = []
    roc: dict[str, Curve] = {}
    calibration: list[RiskGroup] = []
    net_benefit: list[NetBenefit] = []
    bands: list[Workload] = []
    subgroups: list[Subgroup] = []
    missingness: list[Gap] = []


def evaluate(
    predictions: Predictions,
    bands: Sequence[float],
    features: Sequence[str],
    *,
    by_subgroup: bool = True,
) -> Evaluation:
    died, risk = predictions.died, np.asarray(predictions.probability, float)
    overall = performance(died, risk)
    caution = too_few_deaths(overall.patients, overall.deaths)
    if overall.patients < SMALLEST_GROUP:
        return Evaluation(caution=caution, overall=overall)
    scores = {"This model": risk, **predictions.comparators} if overall.auc else {}
    served = risk if predictions.served is None else np.asarray(predictions.served)
    return Evaluation(
        caution=caution,
        overall=overall,
        comparisons=comparisons(predictions),
        roc={name: curve for name, score in scores.items() if (curve := roc_curve(died, score))},
        calibration=_risk_groups(died, risk),
        net_benefit=_decision_curve(died, risk, bands),
        bands=_workload(died, served, bands),
        subgroups=_subgroups(predictions, list(features)) if by_subgroup else [],
        missingness=_gaps(predictions.patients.reindex(columns=list(features)), died),
    )


def performance(died: Array, probability: Array) -> Performance:
    patients, deaths = len(died), int(np.sum(died))
    if patients < SMALLEST_GROUP:
        return Performance(patients, deaths)
    log_odds = metrics.log_odds_of(probability)
    line = metrics.calibration_line(died, log_odds)
    return Performance(
        patients,
        deaths,
        expected=float(np.sum(probability)),
        auc=metrics.auc(died, probability),
        observed_over_expected=metrics.observed_over_expected(died, probability),
        intercept=metrics.calibration_intercept(died, log_odds),
        slope=line[1] if line else None,
        brier=metrics.brier(died, probability),
    )


def too_few_deaths(patients: int, deaths: int) -> str | None:
    count, kind = min((deaths, "deaths"), (patients - deaths, "survivors"))
    if count >= DEATHS_TO_CONCLUDE:
        return None
    remedy = "Gather more patients"
    if count >= metrics.FEWEST_EVENTS:
        needed = round(patients * DEATHS_TO_CONCLUDE / count, -1)
        remedy = f"At this mortality that takes about {needed:,.0f} patients"
    return (
        f"Too few {kind} to conclude: {count} among {patients:,} patients. "
        f"A validation needs at least {DEATHS_TO_CONCLUDE}, and ideally 200. {remedy}."
    )


def comparisons(predictions: Predictions) -> list[Comparison]:
    found = []
    for name, score in predictions.comparators.items():
        known = ~np.isnan(score)
        died, risk = predictions.died[known], np.asarray(predictions.probability)[known]
        theirs = np.asarray(score)[known]
        areas = metrics.auc(died, theirs), metrics.auc(died, risk)
        found.append(Comparison(name, len(died), *areas, metrics.auc_gain(died, risk, theirs)))
    return found


def roc_curve(died: Array, score: Array) -> Curve:
    """False and true positive rates, a group of patients at a step."""
    known = ~np.isnan(score)
    died, score = np.asarray(died, bool)[known], np.asarray(score)[known]
    steps = [(np.sum(~died[rows]), np.sum(died[rows])) for rows in groups.quantile_bins(score, 50)]
    counts = np.cumsum([(0, 0), *reversed(steps)], axis=0)
    return [(x, y) for x, y in (counts / counts[-1]).tolist()] if counts[-1].all() else []


def _risk_groups(died: Array, risk: Array) -> list[RiskGroup]:
    """Tenths of risk. Where death is rare the top tenth holds most deaths, and is cut finer."""
    finer = [0.95, 0.98, 0.995] if died.mean() < 0.05 else []
    return [
        RiskGroup(len(rows), int(died[rows].sum()), float(risk[rows].mean()), rate(died[rows]))
        for rows in groups.between(risk, np.quantile(risk, [*np.arange(1, 10) / 10, *finer]))
    ]


def _decision_curve(died: Array, risk: Array, cutoffs: Sequence[float]) -> list[NetBenefit]:
    """Over the thresholds worth weighing: up to four times the mortality, and the top band."""
    top = max(min(0.6, round(4 * float(died.mean()), 2)), *cutoffs)
    thresholds = np.linspace(0, top, 21)[1:].tolist()
    everyone = np.ones(len(died), bool)
    return [
        NetBenefit(
            threshold,
            metrics.net_benefit(died, risk >= threshold, threshold),
            metrics.net_benefit(died, everyone, threshold).value,
        )
        for threshold in thresholds
        if not 0 < min(np.sum(risk >= threshold), np.sum(risk < threshold)) < SMALLEST_GROUP
    ]


def _workload(died: Array, risk: Array, cutoffs: Sequence[float]) -> list[Workload]:
    band = np.searchsorted(cutoffs, risk, side="right")
    found = []
    for rows in groups.between(risk, np.asarray(cutoffs)):
        lowest, highest = band[rows].min(), band[rows].max()
        flagged = band >= lowest
        found.append(
            Workload(
                band=BANDS[lowest] + (f" to {BANDS[highest]}" if highest > lowest else ""),
                cutoff=float((0, *cutoffs)[lowest]),
                patients=len(rows),
                deaths=int(died[rows].sum()),
                mortality=rate(died[rows]),
                flag_rate=rate(flagged),
                sensitivity=rate(flagged[died]),
                specificity=rate(~flagged[~died]),
                ppv=rate(died[flagged]),
                npv=rate(~died[~flagged]),
            )
        )
    return found


def _subgroups(predictions: Predictions, features: list[str]) -> list[Subgroup]:
    died, risk = predictions.died, np.asarray(predictions.probability)
    scores = {name: np.asarray(score, float) for name, score in predictions.comparators.items()}
    found = []
    for factor, labels in groups.factors(predictions.patients, features).items():
        split = groups.by_label(labels)
        for group, rows in split.items() if len(split) > 1 else ():
            known = {name: rows[~np.isnan(score[rows])] for name, score in scores.items()}
            others = {name: metrics.auc(died[at], scores[name][at]) for name, at in known.items()}
            found.append(Subgroup(factor, group, performance(died[rows], risk[rows]), others))
    return found


def _gaps(inputs: pd.DataFrame, died: Array) -> list[Gap]:
    found = []
    for name in inputs:
        missing = inputs[name].isna().to_numpy()
        if 0 < min(missing.sum(), (~missing).sum()) < SMALLEST_GROUP:
            found.append(Gap(name, None))
        else:
            found.append(Gap(name, rate(missing), rate(died[missing]), rate(died[~missing])))
    return found
