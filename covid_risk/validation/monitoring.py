"""The audit store's records, period by period, and what in the newest period needs a look.

An alarm needs a change that is both large and unlikely to be chance. A job that runs every week
over some forty inputs would otherwise cry wolf.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from scipy import stats

from cds_hooks.audit.records import Call, Feedback
from modeling.assess import Models
from modeling.evaluation.evaluate import Performance, performance, too_few_deaths
from modeling.evaluation.groups import SMALLEST_GROUP

CHANCE = 0.001
CHANGE_IN_SHARE = 0.15
CHANGE_IN_DISTRIBUTION = 0.25  # the Kolmogorov-Smirnov distance
ACCEPTABLE_RATIO = (0.8, 1.25)  # observed/expected
SAME_EPISODE = pd.Timedelta(days=14)  # between the index time and an outcome's admission date

_CALL = ["id", "period", "patient", "shown", "unscored", "high", "alert"]
_EPISODE = ["patient", "model", "period", "index_time", "version", "probability"]


class Use(Struct, frozen=True):
    start: datetime
    calls: int
    patients: int
    unscored: int  # calls about a patient who may have COVID-19, with no estimate
    high: int  # calls with a high or very high band, shown or not
    shown: int
    alerts: int  # cards shown as warning or critical
    overridden: int


class Input(Struct, frozen=True):
    """One input of one model. Each list has an entry a period: None for under ten episodes."""

    model: str
    feature: str
    missing: list[float | None]
    centre: list[float | None]  # a number's median, or the share of a flag that is yes


class Monitoring(Struct, frozen=True, kw_only=True):
    format_version: int = 1
    until: datetime
    alarms: list[str]
    notes: list[str]
    use: list[Use]
    override_reasons: dict[str, int]
    inputs: list[Input]
    calibration: dict[str, Performance]


@dataclass(frozen=True)
class Periods:
    until: datetime
    length: timedelta
    count: int

    def start(self, period: int = 0) -> datetime:
        return self.until - self.length * (self.count - period)

    def of(self, time: datetime) -> int:
        return min((time - self.start()) // self.length, self.count - 1)


def monitor(
    calls: Iterable[Call],
    feedback: Iterable[Feedback],
    outcomes: pd.DataFrame | None,
    periods: Periods,
    models: Models,
) -> Monitoring:
    called, episodes = _tables(calls, periods)
    overrides = {each.card: each.reason for each in feedback if each.outcome == "overridden"}
    called["overridden"] = called["id"].isin(overrides.keys()) & called["shown"]
    reasons = Counter(
        overrides[card] or "none given" for card in called["id"][called["overridden"]]
    )
    newest = periods.count - 1
    alarms, notes, inputs = list(_use_alarms(called, newest)), [], []
    for name, bundle in models.bundles.items():
        scored = episodes[episodes["model"] == name]
        if scored.empty:
            continue
        values, recent = scored.reindex(columns=bundle.features), scored["period"] == newest
        inputs += _inputs(name, values, scored["period"], periods.count, models)
        if min(recent.sum(), (~recent).sum()) < SMALLEST_GROUP:
            notes.append(f"Too few {name} episodes to test for drift. Try a larger --days.")
        else:
            alarms += [f"{name} model: {text}" for text in _drift(values, recent, models)]
    calibration = {} if outcomes is None else _calibration(episodes, outcomes)
    if outcomes is None:
        notes.append("Calibration was not checked: no outcomes were given.")
    elif not calibration:
        alarms.append("No outcome matches a scored episode. `patient` must be the FHIR id.")
    for version, result in calibration.items():
        if caution := too_few_deaths(result.patients, result.deaths):
            notes.append(f"{version}: {caution}")
        ratio, (least, most) = result.observed_over_expected, ACCEPTABLE_RATIO
        if ratio and not ratio.low <= 1 <= ratio.high and not least <= ratio.value <= most:
            alarms.append(f"{version}: observed/expected is {ratio.value:.2f}. Recalibrate.")
    return Monitoring(
        until=periods.until,
        alarms=alarms,
        notes=notes,
        use=[_use(called[called["period"] == i], periods.start(i)) for i in range(periods.count)],
        override_reasons=dict(reasons.most_common()),
        inputs=inputs,
        calibration=calibration,
    )


def _tables(calls: Iterable[Call], periods: Periods) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row a call, and a row an episode, so that an often-opened chart counts once.

    An episode keeps the inputs of its first call, so that new ones compare fairly with old ones,
    and the risk of its last, by which time the admission results have all come back.
    """
    rows, episodes = [], dict[tuple[str, ...], dict[str, Any]]()
    for call in calls:
        record: Mapping[str, Any] = call.assessment or {}
        period, shown = periods.of(call.time), call.outcome == "shown"
        worse = record["latest"] if record.get("worse") == "latest" else record
        unscored = call.outcome == "unavailable" or record.get("status") == "insufficient-data"
        high = worse.get("band") in ("high", "very-high")
        alert = shown and call.indicator in ("warning", "critical")
        rows.append((call.id, period, call.patient, shown, unscored, high, alert))
        if record.get("status") == "scored":
            key = (call.patient, record["model"], record["index_time"])
            if key not in episodes:
                episodes[key] = {name: each["value"] for name, each in record["features"].items()}
                episodes[key].update(patient=key[0], model=key[1], index_time=key[2], period=period)
            version = f"{record['model']} {record['model_version']} ({record['population']})"
            episodes[key].update(version=version, probability=record["probability"])
    called = pd.DataFrame(rows, columns=_CALL).astype(dict.fromkeys(_CALL[3:], bool))
    return called, pd.DataFrame(list(episodes.values()), columns=None if episodes else _EPISODE)


def _use(called: pd.DataFrame, start: datetime) -> Use:
    counts = called[["unscored", "high", "shown", "alert", "overridden"]].sum()
    return Use(start, len(called), called["patient"].nunique(), *map(int, counts))


def _use_alarms(called: pd.DataFrame, newest: int) -> Iterator[str]:
    if not (called["period"] == newest).any():
        yield "No call was recorded in the newest period. Check that the EHR still calls."
    for column, among, what in (
        ("unscored", called, "Patients who could not be scored"),
        ("high", called, "Patients in a high band"),
        ("overridden", called[called["shown"]], "Patients whose card was overridden"),
    ):
        # Calls about one patient are not independent, so the test counts patients.
        flags = among.groupby(["period", "patient"])[column].any()
        if change := _change(flags, flags.index.get_level_values("period") == newest):
            yield f"{what}: {change}."


def _change(flags: pd.Series, recent: Any) -> str | None:
    now, before = flags[recent], flags[~recent]
    if not min(len(now), len(before)) or abs(now.mean() - before.mean()) < CHANGE_IN_SHARE:
        return None
    counts = [[part.sum(), len(part) - part.sum()] for part in (now, before)]
    if stats.fisher_exact(counts).pvalue >= CHANCE:
        return None
    return f"{now.mean():.0%} in the newest period, against {before.mean():.0%} before"


def _drift(values: pd.DataFrame, recent: pd.Series, models: Models) -> Iterator[str]:
    for name, column in values.items():
        feature, known = models.catalogue[name], column.notna()
        if change := _change(~known, recent):
            yield f"{feature.label} is missing for {change}."
        now, before = column[known & recent], column[known & ~recent]
        if feature.kind == "flag":
            if change := _change(column[known] == 1, recent[known]):
                yield f"{feature.label} is present in {change}."
        elif min(len(now), len(before)) >= SMALLEST_GROUP:
            test = stats.ks_2samp(now, before, method="asymp")
            if test.statistic >= CHANGE_IN_DISTRIBUTION and test.pvalue < CHANCE:
                yield (
                    f"{feature.label} has shifted: its median is {now.median():g} {feature.unit} "
                    f"in the newest period, against {before.median():g} before."
                )


def _inputs(
    model: str, values: pd.DataFrame, period: pd.Series, count: int, models: Models
) -> list[Input]:
    groups, gaps = values.groupby(period), values.isna().groupby(period)
    missing = gaps.mean().where(gaps.count() >= SMALLEST_GROUP)
    flags = [name for name in values if models.catalogue[name].kind == "flag"]
    centre = groups.median().assign(**groups.mean()[flags]).where(groups.count() >= SMALLEST_GROUP)

    def listed(column: pd.Series) -> list[float | None]:
        return [None if np.isnan(each) else each for each in column.reindex(range(count))]

    return [Input(model, name, listed(missing[name]), listed(centre[name])) for name in values]


def _calibration(episodes: pd.DataFrame, outcomes: pd.DataFrame) -> dict[str, Performance]:
    """Of the risks as they were given, for each model version and calibration."""
    if episodes.empty:
        return {}
    known = outcomes.reindex(columns=["patient", "admitted", "died", "inpatient"])
    pairs = episodes[_EPISODE].reset_index(names="episode").merge(known.reset_index(), on="patient")
    pairs = pairs[
        pairs["inpatient"].isna() | (pairs["inpatient"] == (pairs["model"] == "hospital"))
    ]
    scored, admitted = (
        pd.to_datetime(pairs[name], utc=True, format="ISO8601")
        for name in ("index_time", "admitted")
    )
    pairs["apart"] = (scored - admitted).abs()
    # An outcome with no date belongs to the patient's last episode: nobody dies in an earlier one.
    pairs = pairs[~(pairs["apart"] > SAME_EPISODE)].sort_values(
        ["apart", "episode"], ascending=[True, False]
    )
    pairs = pairs.drop_duplicates("episode").drop_duplicates(["index", "model"])
    return {
        version: performance(part["died"].to_numpy(bool), part["probability"].to_numpy(float))
        for version, part in pairs.groupby("version")
    }
