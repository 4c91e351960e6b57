"""The COVID-19 episodes in FHIR files, as a patient table with outcomes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from covid_risk.exports.charts import Losses, each_batch
from covid_risk.exports.pieces import Filed
from covid_risk.exports.workers import Recipe, engine_of
from fhir_mapping.outcomes import episodes
from fhir_mapping.patient import race
from modeling.presentation import numbers
from modeling.units import ImplausibleValue, UnknownUnit

_FAULTS = (UnknownUnit.code, ImplausibleValue.code)
_DIED = {"died": 1, "survived": 0, "open": None}

Batch = tuple[list[dict[str, Any]], Counter[str]]


def read_episodes(
    paths: Sequence[Path], recipe: Recipe, as_of: datetime, scheduler: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """`died` is NaN for an open episode."""
    rows, counts, losses = [], Counter[str](), Losses()
    job = partial(_episodes, recipe, as_of)
    for found, counted in each_batch(paths, job, losses, scheduler):
        rows += found
        counts += counted
    counts["Files that could not be read"] = len(losses.files)
    counts["Lines that could not be read and name no patient"] = losses.lines
    table = pd.DataFrame(rows, columns=None if rows else ["admitted", "ended", "died"])
    table = table.astype({"died": float}).assign(
        **{name: pd.to_datetime(table[name], utc=True) for name in ("admitted", "ended")}
    )
    if "race" in table and table["race"].isna().all():
        del table["race"]
    return table, [f"{what}: {count:,}." for what, count in sorted(counts.items()) if count]


def _episodes(recipe: Recipe, as_of: datetime, charts: Iterable[Filed]) -> Batch:
    terminology = engine_of(recipe).terminology
    rows, counts = [], Counter[str]()
    for filed in charts:
        if filed.unreadable or filed.conflict:  # the line that was lost may be the death
            counts["Patients left out for unreadable lines or a shared id"] += 1
            continue
        found = episodes(filed.chart, as_of, terminology)
        counts["Patients with no COVID-19 episode to score"] += not found
        for episode in found:
            presentation = episode.presentation
            for ignored in presentation.ignored:
                counts[f"Values set aside as {ignored.code}"] += ignored.code in _FAULTS
            rows.append(
                {
                    "patient": presentation.patient,
                    "admitted": presentation.index_time,
                    "ended": episode.end,
                    "died": _DIED[episode.outcome],
                    "inpatient": float(presentation.setting == "hospital"),
                    "race": race(filed.chart),
                    **numbers(presentation.at_index),
                }
            )
    return rows, counts
