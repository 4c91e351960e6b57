"""The points tables of `config/bedside.yaml`, and how one is read when inputs are missing."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from typing import Annotated, NamedTuple

from pydantic import PlainValidator

from modeling.bedside.results import Points, Score
from modeling.datafiles import Strict

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_REMEMBERED = 1024
_TERM = re.compile(r"(\w+)(?: ([<>]=?) ([\d.]+))?")


class Term(NamedTuple):
    feature: str
    compare: Callable[[float, float], bool]
    limit: float


def _term(text: str) -> Term:
    if not (match := _TERM.fullmatch(text)):
        raise ValueError(f"write '{text}' as a yes/no feature, or as in 'urea >= 7'")
    return Term(match[1], _COMPARISONS[match[2] or ">"], float(match[3] or 0))


def _condition(text: str) -> tuple[tuple[Term, ...], ...]:
    return tuple(tuple(map(_term, part.split(" and "))) for part in str(text).split(" or "))


# Alternatives, each of which holds when all of its terms do.
Condition = Annotated[tuple[tuple[Term, ...], ...], PlainValidator(_condition)]


def _holds(condition: Condition, values: Mapping[str, float]) -> tuple[Term, ...] | bool:
    """The terms that make a condition true; failing that, whether missing inputs still could."""
    undecided = False
    for terms in condition:
        recorded = True
        for feature, compare, limit in terms:
            if feature not in values:
                recorded = False
            elif not compare(values[feature], limit):
                break
        else:
            if recorded:
                return terms
            undecided = True
    return undecided


class Item(Strict):
    points: dict[Condition, int]
    possible: dict[Condition, int] = {}
    sum_up_to: int | None = None
    settled_by: tuple[str, ...] = ()

    @cached_property
    def features(self) -> tuple[str, ...]:
        conditions = [*self.points, *self.possible]
        named = (term.feature for either in conditions for terms in either for term in terms)
        return tuple(dict.fromkeys([*named, *self.settled_by]))

    def read(self, label: str, *given: float | None) -> Points:
        """`given` follows `features`, with None for what was not recorded."""
        values = {n: v for n, v in zip(self.features, given, strict=True) if v is not None}
        earned, undecided = [0], []
        inputs: dict[str, None] = {}
        for condition, points in self.points.items():
            verdict = _holds(condition, values)
            if verdict is True:
                undecided.append(points)
            elif verdict:
                earned.append(points)
                inputs.update({term.feature: None for term in verdict})
        if self.possible:
            undecided += [points for when, points in self.possible.items() if _holds(when, values)]
        if undecided and not values.keys().isdisjoint(self.settled_by):
            undecided = []
        if self.sum_up_to:
            low, high = (min(sum(some), self.sum_up_to) for some in (earned, earned + undecided))
        else:
            low, high = max(earned), max(earned + undecided)
        return Points(label, low, high, tuple(inputs or values))


class Table(Strict):
    items: dict[str, Item]
    bands: dict[int, str]
    superseded_by: dict[str, str] = {}

    @cached_property
    def features(self) -> frozenset[str]:
        return frozenset(name for item in self.items.values() for name in item.features)

    @cached_property
    def _readers(self) -> list[tuple[Callable[..., Points], tuple[str, ...]]]:
        """Values are rounded, so a line of a table meets the same few again and again."""
        return [
            (lru_cache(_REMEMBERED)(partial(item.read, label)), item.features)
            for label, item in self.items.items()
        ]

    def score(self, values: Mapping[str, float]) -> Score:
        """`values` has no entry for what was not recorded."""
        return self.total(tuple([read(*map(values.get, names)) for read, names in self._readers]))

    def total(self, items: tuple[Points, ...]) -> Score:
        low = high = 0
        for item in items:
            low += item.low
            high += item.high
        band = self.band(low)
        return Score(low, high, band if band == self.band(high) else None, items)

    def band(self, total: int) -> str:
        return self.bands[max([at for at in self.bands if at <= total])]


class BedsideTables(Strict):
    four_c: Table
    news2: Table
    curb65: Table
    symptom_class: Table
    grave_findings: Table
