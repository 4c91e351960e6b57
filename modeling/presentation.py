"""What is known about one patient at one time, in the catalogue's names and units."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Setting = Literal["hospital", "community"]
Eligibility = Literal[
    "eligible",
    "not-eligible",  # shown not to concern us: no card
    "insufficient-data",  # may concern us but cannot be scored: a card says what is needed
    "unknown",  # the searches that would decide it are missing or failed
]


class Value(Struct, frozen=True, omit_defaults=True):
    """One feature's value, converted and rounded. Yes is 1 and no is 0."""

    value: float
    time: datetime | None = None
    source: str | None = None  # the resource it came from, as Type/id
    comparator: str | None = None  # <, <=, >= or >: the value is a bound
    charted: str | None = None  # as the chart has it, when that differs: "BUN 42 mg/dL"
    note: str | None = None  # how it was derived: "estimated from 4 L/min"


# By feature name. A feature that was not recorded has no entry.
Values = dict[str, Value]


class Ignored(Struct, frozen=True, omit_defaults=True):
    """A resource or value that was set aside."""

    source: str
    code: str  # stable, for counting: "unknown-unit"
    reason: str
    feature: str | None = None


class Presentation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    patient: str
    as_of: datetime
    eligibility: Eligibility
    reason: str | None = None  # for all but "eligible": the cause, and what is needed
    setting: Setting | None = None
    index_time: datetime | None = None  # the later of admission and diagnosis
    at_index: Values = {}  # the first values around the index time
    index_complete: bool = True  # False: a truncated search, so "earliest available"
    latest: Values | None = None  # every feature's newest value, when any differs from at_index
    # Moments between the two, each with the numbers that changed since the last (NaN: unknown).
    course: tuple[tuple[datetime, dict[str, float]], ...] = ()
    assumptions: tuple[str, ...] = ()  # one line each, for the card
    cautions: tuple[str, ...] = ()  # groups that the cohorts barely cover, one line each
    ignored: tuple[Ignored, ...] = ()


def numbers(values: Values) -> dict[str, float]:
    return {name: value.value for name, value in values.items()}
