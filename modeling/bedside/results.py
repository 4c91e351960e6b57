"""The bedside scores of one patient. What the chart does not tell makes a score a range."""

from datetime import datetime

from msgspec import Struct


class Points(Struct, frozen=True):
    """One line of a score's table."""

    label: str
    low: int  # certain, from what is recorded
    high: int  # at worst
    inputs: tuple[str, ...]  # the recorded features that earned the points; with none, those read


class Score(Struct, frozen=True):
    low: int  # the points from available inputs
    high: int
    band: str | None  # None where missing inputs could put the total in a higher one
    items: tuple[Points, ...]
    time: datetime | None = None  # of the newest input
    oldest: datetime | None = None

    @property
    def undecided(self) -> list[str]:
        return [item.label for item in self.items if item.low < item.high]


class BedsideScores(Struct, frozen=True):
    news2: Score  # on the latest values; the others are on those at the index time
    four_c: Score | None  # None outside hospital, where it does not apply
    curb65: Score
    symptom_class: str | None  # mild, severe or critical; None with no such symptom recorded
    grave_findings: tuple[str, ...]  # features, on the latest values
