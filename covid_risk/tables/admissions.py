"""Joins the facts of one or more tables into a patient table, with a row for each admission."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from covid_risk.output import warn
from covid_risk.tables.column_map import load_column_map
from covid_risk.tables.facts import OPEN, Fact, Table, TableReader
from covid_risk.tables.index_values import ANY_TIME, IndexValues, Reading
from fhir_mapping.terminology import Terminology
from modeling.errors import InputError

NAMES_SHOWN = 40
_MEASURED = ("vital", "lab")

Key = tuple[Any, ...]


def read_tables(
    paths: Sequence[Path], column_map: Path | None, terminology: Terminology, as_of: datetime
) -> tuple[pd.DataFrame, list[str]]:
    """`died` is NaN where the stay is open or its outcome is not given."""
    catalogue = terminology.catalogue
    reader = TableReader(load_column_map(column_map, catalogue), terminology)
    tables = [reader.read(path) for path in paths]
    named = {fact.name for table in tables for fact in table.facts}
    if "died" not in named:
        raise InputError(
            f"No column gives the outcome in {', '.join(map(str, paths))}. Call it `died` or "
            "`outcome`, or say which it is in a column map: --columns MAP.yaml."
        )
    admissions = _Admissions(terminology)
    for table, keys in zip(tables, _keys(tables), strict=True):
        admissions.add(table, keys)
    if unused := sorted({name for table in tables for name in table.unused}):
        # These stay out of reports: in a table with slipped columns they could be patients' data.
        more = f" and {len(unused) - NAMES_SHOWN} more" if unused[NAMES_SHOWN:] else ""
        warn(f"Not used, as their names are not known: {', '.join(unused[:NAMES_SHOWN])}{more}.")
    rows = admissions.rows(as_of.timestamp(), has_discharges="discharged" in named)
    patients = pd.DataFrame(rows, columns=None if rows else ["died"]).astype({"died": float})
    for name in {"admitted", "ended"} & set(patients):
        patients[name] = pd.to_datetime(patients[name], unit="s", utc=True)
    notes = [f"Implausible, and set aside. {each}." for t in tables for each in t.set_aside]
    return patients, notes + [f"{what}: {n:,}." for what, n in admissions.counts.items() if n]


def _keys(tables: Sequence[Table]) -> list[dict[int, Key]]:
    """For each table, the admission that each row is about."""
    for names in (["admission"], ["patient", "admitted"], ["patient"]):
        columns = [[table.column(name) for name in names] for table in tables]
        if all(
            fact and len(fact.values) == len(table.rows)
            for table, facts in zip(tables, columns, strict=True)
            for fact in facts
        ):
            return [
                dict(
                    zip(table.rows, zip(*(f.values for f in facts if f), strict=True), strict=True)
                )
                for table, facts in zip(tables, columns, strict=True)
            ]
    first, *others = tables
    if others or first.column("time") or any(fact.field.long for fact in first.facts):
        raise InputError(
            "Rows cannot be joined into admissions. Give every table an `admission` column, or "
            "every table a `patient` column."
        )
    return [{row: (row,) for row in first.rows}]


class _Admissions:
    def __init__(self, terminology: Terminology) -> None:
        self.counts = Counter[str]()
        self._catalogue = terminology.catalogue
        self._index = IndexValues(terminology)
        self._stated: dict[Key, dict[str, Any]] = defaultdict(dict)  # one value an admission
        self._timed: dict[Key, list[Reading]] = defaultdict(list)
        self._read: list[tuple[Fact, dict[int, Key]]] = []

    def add(self, table: Table, keys: dict[int, Key]) -> None:
        clock = table.column("time")
        times = clock.values.to_dict() if clock else {}
        for key in keys.values():
            self._stated.setdefault(key, {})
        for fact in table.facts:
            feature = self._catalogue.get(fact.name)
            measured = feature is not None and feature.group in _MEASURED
            # A wide table repeats the history on every timed row; a long one dates each entry.
            dated = feature is not None and feature.group != "demographic" and fact.field.long
            if fact.name in ("time", "admission"):
                continue
            self._read.append((fact, keys))
            for row, value in zip(fact.values.index.tolist(), fact.values.tolist(), strict=True):
                if (measured or dated) and row in times:
                    self._timed[keys[row]].append((fact.name, value, times[row]))
                elif measured and clock:
                    self.counts["Results set aside for having no time"] += 1
                elif self._stated[keys[row]].setdefault(fact.name, value) != value:
                    raise self._conflict(fact, row, keys[row])

    def rows(self, as_of: float, has_discharges: bool) -> list[dict[str, Any]]:
        rows = []
        for key, stated in self._stated.items():
            row = self._at_index(stated, self._timed.get(key, []))
            if discharged := row.pop("discharged", None):
                row["ended"] = self._index.span(discharged).start
            # A `died` column says 0 for those who are still in hospital, too.
            inside = has_discharges and not discharged and row.get("inpatient", 1)
            outcome = row.get("died", OPEN)
            if outcome == OPEN or (inside and not outcome) or row.get("ended", 0) > as_of:
                row["died"] = None
            if row.get("admitted", 0) <= as_of:
                rows.append(row)
            else:
                self.counts["Left out, admitted after the as-of time"] += 1
        return rows

    def _at_index(self, stated: dict[str, Any], timed: list[Reading]) -> dict[str, Any]:
        row = dict(stated)
        diagnosed: date | None = row.pop("diagnosed", None)
        admitted: date | None = row.pop("admitted", diagnosed)
        if timed and not admitted:
            self.counts["With no `admitted` time, and so timed from their first result"] += 1
            admitted = min(filter(None, (time for *_, time in timed)), key=self._index.span)
        window = self._index.window(admitted or ANY_TIME, diagnosed or admitted or ANY_TIME)
        if admitted:
            row["admitted"] = window.index.start
        readings: list[Reading] = [
            (name, row.pop(name), None) for name in stated if self._group(name) in _MEASURED
        ]
        for name, value, time in timed:
            if self._group(name) in (*_MEASURED, "symptom"):
                readings.append((name, value, time))
            elif time and self._index.span(time).start <= window.closes:  # later: a complication
                row[name] = max(value, row.get(name, value))
        return row | self._index.pick(readings, window) if readings else row

    def _group(self, name: str) -> str | None:
        return self._catalogue[name].group if name in self._catalogue else None

    def _conflict(self, fact: Fact, row: int, key: Key) -> InputError:
        first = next(
            other.field.column.place(number)
            for other, keys in self._read
            if other.name == fact.name
            for number in other.values.index
            if keys[number] == key
        )
        return fact.field.column.fault(
            row,
            f"disagrees with {first}, which is about the same admission. Correct one; or tell "
            "stays apart by an `admission` column, and repeated results by a `time` column.",
        )
