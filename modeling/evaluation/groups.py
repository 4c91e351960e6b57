"""Grouping of patients, so that no figure in a report describes fewer than ten people."""

import numpy as np
import pandas as pd

from modeling.evaluation.metrics import Array

SMALLEST_GROUP = 10
NOT_RECORDED = "not recorded"
POOLED = "smaller groups, pooled"

AGE_BANDS = {"under 50": 0, "50 to 64": 50, "65 to 79": 65, "80 and over": 80}
COMPLETENESS = {"under half": 0, "half to 80%": 0.5, "80% or more": 0.8}


def between(values: Array, edges: Array) -> list[Array]:
    """Row positions in each range that `edges` cut. A range too small joins the next one."""
    order = np.argsort(values, kind="stable")
    cuts = [0]
    for cut in np.searchsorted(values[order], edges):
        if min(cut - cuts[-1], len(values) - cut) >= SMALLEST_GROUP:
            cuts.append(int(cut))
    return np.split(order, cuts[1:]) if len(values) >= SMALLEST_GROUP else []


def quantile_bins(values: Array, count: int) -> list[Array]:
    """Row positions in about `count` bins of rising value. Equal values share a bin."""
    if len(values) < SMALLEST_GROUP:
        return []
    distinct = np.unique(values)
    few = len(distinct) <= count  # a rare flag would fall between quantiles
    return between(values, distinct if few else np.quantile(values, np.arange(1, count) / count))


def by_label(labels: pd.Series) -> dict[str, Array]:
    """Row positions for each label, with small groups pooled.

    Leaving a small group out would not hide it, since the totals give it back by subtraction.
    So the pool takes in the next smallest group until it is large enough itself.
    """
    found = labels.groupby(labels, observed=True, sort=True).indices
    groups = {str(label): rows for label, rows in found.items()}
    if labels.isna().any():
        groups[NOT_RECORDED] = np.flatnonzero(labels.isna())
    pool: list[int] = []
    for label in sorted(groups, key=lambda label: len(groups[label])):
        if len(groups[label]) < SMALLEST_GROUP or 0 < len(pool) < SMALLEST_GROUP:
            pool.extend(groups.pop(label))
    return groups | ({POOLED: np.array(pool)} if len(pool) >= SMALLEST_GROUP else {})


def factors(patients: pd.DataFrame, features: list[str]) -> dict[str, pd.Series]:
    """Each way to split these patients that their table supports."""
    found = {}
    if "age" in patients:
        found["Age"] = _banded(patients["age"], AGE_BANDS)
    if "male" in patients:
        found["Sex"] = patients["male"].map({0: "female", 1: "male"})
    for column in ("race", "cohort", "site", "period"):
        if column in patients:
            found[column.capitalize()] = patients[column].astype("string")
    if "admitted" in patients and "period" not in patients:
        admitted = pd.to_datetime(patients["admitted"], utc=True).dt.tz_localize(None)
        found["Period"] = admitted.dt.to_period("Q")
    if features:
        recorded = patients.reindex(columns=features).notna().mean(axis="columns")
        found["Inputs recorded"] = _banded(recorded, COMPLETENESS)
    return found


def _banded(values: pd.Series, floors: dict[str, int] | dict[str, float]) -> pd.Series:
    return pd.cut(values, [*floors.values(), np.inf], right=False, labels=list(floors))
