"""One table, wide or long, as facts: an admission, what is said of it, the value and its time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from covid_risk.output import warn
from covid_risk.tables.cells import Cells
from covid_risk.tables.column_map import ColumnMap, Meaning, Names
from covid_risk.tables.sheets import Column, read_sheet
from fhir_mapping.terminology import Terminology
from modeling.catalogue import Feature
from modeling.errors import InputError
from modeling.units import Conversion, ImplausibleValue, UnknownUnit, checked

TIMES = ("admitted", "diagnosed", "discharged", "time")
OPEN = -1.0  # an outcome that is not known yet
# With more of a column implausible than this, the unit is wrong, and so are the other values.
IMPLAUSIBLE_SHARE = 0.2

_YES = dict.fromkeys(["1", "1.0", "yes", "y", "true", "present"], 1.0)
_NO = dict.fromkeys(["0", "0.0", "no", "n", "false", "absent"], 0.0)
# In a column called `outcome` or `sex`, 0 and 1 mean one thing here and the other there.
_OUTCOME = {
    **dict.fromkeys(["died", "dead", "death", "deceased", "expired"], 1.0),
    **dict.fromkeys(["survived", "alive", "discharged", "recovered"], 0.0),
    **dict.fromkeys(["open", "in hospital", "ongoing", "in progress"], OPEN),
}
_SEX = {"male": 1.0, "m": 1.0, "man": 1.0, "female": 0.0, "f": 0.0, "woman": 0.0, "other": None}
_WORDS: dict[str, tuple[str, dict[str, float | None], str]] = {
    "died": ("died", {**_OUTCOME, **_YES, **_NO}, "died, survived or open"),
    "outcome": ("died", {**_OUTCOME}, "died, survived or open"),
    "sex": ("male", _SEX, "male, female or unknown"),
}


@dataclass(frozen=True)
class Field:
    """A wide table's column, or the rows of a long table that share a test and a unit."""

    column: Column
    meaning: Meaning
    unit: str
    long: bool = False


@dataclass(frozen=True)
class Fact:
    name: str
    field: Field
    values: pd.Series  # by row, without blanks; numbers are in the catalogue's unit


@dataclass
class Table:
    path: Path
    rows: pd.Index
    facts: list[Fact] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)

    def column(self, name: str) -> Fact | None:
        return next((f for f in self.facts if f.name == name and not f.field.long), None)


class TableReader:
    def __init__(self, layout: ColumnMap, terminology: Terminology) -> None:
        self._layout, self._terminology = layout, terminology
        self._catalogue = terminology.catalogue
        self._names = Names(layout, self._catalogue)

    def read(self, path: Path) -> Table:
        columns = read_sheet(path, self._layout, lambda name: bool(self._names.find(name)))
        table = Table(path, columns[0].cells.index)
        fields = []
        for column in columns:
            if found := self._names.find(column.name):
                fields.append(Field(column, *found))
            elif column.name:
                table.unused.append(column.name)
        fields = [each for each in fields if each.meaning.means != "ignore"]
        roles = self._roles(fields)
        if "test" in roles or "value" in roles:
            fields += self._tests(roles, table)
        numeric = [each for each in fields if self._is_number(each.meaning.means)]
        times = [each.column for each in fields if each.meaning.means in TIMES]
        cells = Cells(
            self._layout, self._terminology.zone, [each.column for each in numeric], times
        )
        for each in fields:
            if each.meaning.means not in ("test", "value", "unit", "ignore"):
                table.facts.append(self._fact(each, cells, table))
        return table

    def _is_number(self, name: str) -> bool:
        return name in self._catalogue and self._catalogue[name].kind == "number"

    def _roles(self, fields: Sequence[Field]) -> dict[str, Column]:
        roles: dict[str, Column] = {}
        for each in fields:
            if (name := each.meaning.means) in roles and name not in self._catalogue:
                raise InputError(
                    f"{each.column.sheet}: both {roles[name].name!r} and {each.column.name!r} mean "
                    f"`{name}`. Rename one, or map it to `ignore`."
                )
            roles[name] = each.column
        return roles

    def _tests(self, roles: dict[str, Column], table: Table) -> Iterator[Field]:
        if "test" not in roles or "value" not in roles:
            raise InputError(
                f"{table.path} has only one of the columns `test` and `value`. A long table needs "
                "both; in a wide table, map the one to `ignore`."
            )
        rows = pd.DataFrame({name: roles[name].cells for name in ("test", "unit") if name in roles})
        rows = rows.reindex(columns=["test", "unit"], fill_value="").fillna("").astype(str)
        for (test, unit), part in rows.groupby(["test", "unit"], sort=False):
            name = test.strip().removesuffix(".0")
            if found := self._names.find(name):
                column = roles["value"].only(part.index, name)
                yield Field(column, found[0], unit.strip() or found[1], long=True)
            else:
                table.unused.append(name or "(no test name)")

    def _fact(self, each: Field, cells: Cells, table: Table) -> Fact:
        name, column = each.meaning.means, each.column
        if name in TIMES:
            return Fact(name, each, cells.times(column))
        if name in ("patient", "admission"):
            return Fact(name, each, cells.identifiers(column))
        if name in ("race", "site", "period"):
            return Fact(name, each, cells.labels(column))
        if self._is_number(name):
            numbers = cells.numbers(column, percentages=self._catalogue[name].unit == "%")
            return Fact(name, each, self._converted(each, numbers, table))
        name, words, choices = _WORDS.get(name, (name, {**_YES, **_NO}, "yes, no or unknown"))
        known = words | {"unknown": None}
        if wrong := set(each.meaning.values.values()) - known.keys():
            raise InputError(
                f"In the column map, the values of {column.name!r} must be {choices}, "
                f"not {min(wrong)!r}."
            )
        # The site's codes replace ours, so that its 2 for "no" cannot sit beside our 0.
        own = {
            spelling: known[word]
            for code, word in each.meaning.values.items()
            for spelling in (code, f"{code}.0")
        }
        remedy = f"Under the column's `values:` in the column map, say whether it is {choices}."
        ours = {word: value for word, value in words.items() if not (own and word[0].isdigit())}
        return Fact(name, each, cells.words(column, ours | own, remedy).astype(float))

    def _converted(self, each: Field, numbers: pd.Series, table: Table) -> pd.Series:
        if numbers.empty:
            return numbers
        feature = self._catalogue[each.meaning.means]
        try:
            factor, zero, _ = self._conversion(each, feature)
        except UnknownUnit as error:
            raise InputError(
                f"{each.column.place(numbers.index[0])}: {error} State it in brackets after the "
                "name, in a `unit` column, or as the column's `unit:` in the column map."
            ) from error
        converted, refusals = {}, {}
        for number in numbers.unique().tolist():
            try:
                converted[number] = checked(feature, (number - zero) * factor)
            except ImplausibleValue as error:
                refusals[number] = error
        if refused := list(numbers.index[numbers.isin(refusals.keys())]):
            first = f"{each.column.place(refused[0])}: {refusals[numbers[refused[0]]]}"
            counted = f"{len(refused):,} of its {len(numbers):,} values"
            if len(refused) > max(IMPLAUSIBLE_SHARE * len(numbers), 1):
                raise InputError(
                    f"{first} That goes for {counted}. If they stand for a missing value, list "
                    "them under `missing:` in the column map."
                )
            table.set_aside.append(f"{each.column.name}: {counted}")
            warn(f"{first} Set aside: {counted}.")
        return numbers.map(converted).dropna()

    def _conversion(self, each: Field, feature: Feature) -> Conversion:
        mapped, conversion = each.meaning.unit, self._terminology.conversion
        name = each.meaning.means
        if mapped is None:
            # An adult's age is in years everywhere. No other unit is ever taken for granted.
            implied = self._layout.units == "catalogue" or name == "age"
            return conversion(name, each.unit or (feature.unit if implied else ""), None)
        ours = conversion(name, mapped, None)
        try:
            theirs = conversion(name, each.unit, ours.basis) if each.unit else ours
        except UnknownUnit:
            return ours  # the map explains a spelling of the site's own
        if not each.long and not math.isclose(theirs.factor, ours.factor):
            raise UnknownUnit(f"The name says {each.unit}, but the column map says {mapped}.")
        return theirs
