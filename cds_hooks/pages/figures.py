"""The numbers behind the explanation page's charts. Positions are percentages of an axis."""

import math
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from cds_hooks.cards import wording
from modeling.assessment import Assessment, Estimate
from modeling.bundle import Bundle
from modeling.catalogue import Catalogue
from modeling.presentation import Value, Values

_NAMED_STEPS = 8


class RiskAxis:
    """Even in log-odds, on which the drivers add up; wide enough for all the given risks."""

    def __init__(self, risks: Iterable[float]) -> None:
        ends = [_log_odds(risk) for risk in risks]
        margin = max(0.08 * (max(ends) - min(ends)), 0.25)
        self._start, self._end = min(ends) - margin, max(ends) + margin

    def at(self, risk: float) -> float:
        return round(100 * (_log_odds(risk) - self._start) / (self._end - self._start), 2)


def _log_odds(risk: float) -> float:
    return math.log(max(risk, 1e-12) / max(1 - risk, 1e-12))


def _risk(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


class Step(NamedTuple):
    label: str
    typical: str
    contribution: float
    before: float  # as risks
    after: float


class Waterfall(NamedTuple):
    base: float
    steps: list[Step]
    axis: RiskAxis


def waterfall(estimate: Estimate, values: Values, catalogue: Catalogue, least: float) -> Waterfall:
    named = [each for each in estimate.drivers[:_NAMED_STEPS] if abs(each.contribution) >= least]
    rows = []
    for driver in named:
        feature = catalogue[driver.feature]
        typical = wording.number(feature, driver.typical) if feature.kind == "number" else ""
        label = wording.capital(wording.finding(driver.feature, values, catalogue))
        rows.append((label, typical, driver.contribution))
    if rest := estimate.drivers[len(named) :]:
        label = f"{len(rest)} other input{'s' if len(rest) > 1 else ''}"
        rows.append((label, "", sum(driver.contribution for driver in rest)))
    steps, total = [], estimate.log_odds - sum(driver.contribution for driver in estimate.drivers)
    base = _risk(total)
    for label, typical, contribution in rows:
        steps.append(Step(label, typical, contribution, _risk(total), _risk(total + contribution)))
        total += contribution
    return Waterfall(base, steps, RiskAxis([base, *(step.after for step in steps)]))


class Moment(NamedTuple):
    time: datetime
    position: float
    estimate: Estimate


def course(assessment: Assessment, bundle: Bundle) -> list[Moment]:
    """The risk at presentation, at the latest values and between; none if nothing has changed."""
    presentation, first, latest = assessment.presentation, assessment.at_index, assessment.latest
    if not first or not latest or not first.time or not latest.time or latest.time <= first.time:
        return []
    between, values = {}, presentation.at_index
    for time, changes in presentation.course:
        merged = values | {name: Value(number) for name, number in changes.items()}
        values = {name: each for name, each in merged.items() if not math.isnan(each.value)}
        if first.time < time < latest.time and not changes.keys().isdisjoint(bundle.features):
            between[time] = values
    estimates = zip(between, bundle.estimates(list(between.values())), strict=True)
    timed = [(first.time, first), *estimates, (latest.time, latest)]
    span = latest.time - first.time
    return [Moment(time, 100 * (time - first.time) / span, each) for time, each in timed]
