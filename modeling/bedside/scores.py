"""ISARIC 4C, NEWS2, CURB-65 and the symptom class, for a presentation or a row of a table."""

import math
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from modeling.bedside.results import BedsideScores, Score
from modeling.bedside.tables import BedsideTables as BedsideTables
from modeling.bedside.tables import Table
from modeling.catalogue import Catalogue
from modeling.datafiles import load_yaml
from modeling.errors import InputError
from modeling.presentation import Presentation, Values

# A result of "<50" lies under a limit of 50, not on it.
_INSIDE_BOUND = {"<": -1e-6, ">": 1e-6}
_FAR_END = {"<": -math.inf, ">": math.inf}  # it could lie anywhere up to here, which makes a range


def load_bedside(config: Path, catalogue: Catalogue) -> BedsideTables:
    path = config / "bedside.yaml"
    tables = load_yaml(path, BedsideTables)
    for name, table in tables:
        if unknown := sorted(table.features - catalogue.keys()):
            raise InputError(f"Correct {path}. {name} names unknown features: {', '.join(unknown)}")
    return tables


def bedside_scores(presentation: Presentation, tables: BedsideTables) -> BedsideScores:
    first, latest = presentation.at_index, presentation.latest or presentation.at_index
    grave = _score(tables.grave_findings, latest)
    symptoms = _score(tables.symptom_class, first)
    return BedsideScores(
        news2=_score(tables.news2, latest),
        four_c=None if presentation.setting == "community" else _score(tables.four_c, first),
        curb65=_score(tables.curb65, first),
        symptom_class=tables.symptom_class.band(symptoms.low) if symptoms.low else None,
        grave_findings=tuple([name for item in grave.items if item.low for name in item.inputs]),
    )


def four_c(row: Mapping[str, float], tables: BedsideTables) -> Score:
    """4C for a table's row, where NaN is unknown. `low` is the points from available inputs."""
    known = tables.four_c.features & row.keys()
    return tables.four_c.score({name: row[name] for name in known if not math.isnan(row[name])})


def _score(table: Table, values: Values) -> Score:
    read = {name: values[name] for name in table.features if name in values}
    for old, new in table.superseded_by.items():
        if old in read and new in read:
            before, after = read[old].time, read[new].time
            if before and after and before < after:
                del read[old]
    near, far, times = {}, {}, []
    for name, each in read.items():
        near[name] = each.value
        if each.comparator:
            near[name] += _INSIDE_BOUND.get(each.comparator, 0)
            far[name] = _FAR_END[each.comparator[0]]
        if each.time:
            times.append(each.time)
    score = table.score(near)
    if far:
        pairs = zip(score.items, table.score(near | far).items, strict=True)
        score = table.total(
            tuple(replace(a, low=min(a.low, b.low), high=max(a.high, b.high)) for a, b in pairs)
        )
    return replace(score, time=max(times), oldest=min(times)) if times else score
