"""FHIR dates as spans of time, in seconds since 1970: a bare day, month or year is an interval."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
YEAR = 365.25 * DAY
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")


def typed_time(text: object) -> datetime:
    """A time that a user asks for, in an option or a request. The error says how to write one."""
    with suppress(ValueError):
        if isinstance(text, str) and 1900 <= (time := datetime.fromisoformat(text)).year < 3000:
            return time
    raise ValueError("write it like 2024-03-31, 2024-03-31T14:30 or 2024-03-31T14:30+01:00.")


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    """A time with no offset is in the site's zone, wherever it is written."""
    return time if time.tzinfo else time.replace(tzinfo=zone)


class Span(NamedTuple):
    start: float
    end: float

    @property
    def vague(self) -> bool:
        """A month or a year, which cannot place anything within an illness."""
        return self.end - self.start > 2 * DAY


class Calendar(dict[str, Span]):
    """The span of each date in one chart, parsed once: a set of vital signs shares its time."""

    def __init__(self, zone: tzinfo) -> None:
        self.zone = zone  # of dates, and of times that state none
        self._moments: dict[float, datetime] = {}

    def __missing__(self, text: str) -> Span:
        if not "1800" <= text < "2200":
            raise ValueError("not a date")
        if len(text) > len("2020-03-07"):
            instant = in_zone(datetime.fromisoformat(text), self.zone).timestamp()
            span = Span(instant, instant)
        else:
            span = self._interval(text)
        self[text] = span
        return span

    def _interval(self, text: str) -> Span:
        match = _DATE.fullmatch(text)
        if not match:
            raise ValueError("not a date")
        year, month, day = match.groups()
        start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=self.zone)
        if day:
            following = start + timedelta(days=1)
        else:
            following = (start + timedelta(days=31 if month else 366)).replace(day=1)
        return Span(start.timestamp(), following.timestamp() - 1)

    def optional(self, text: str | None) -> Span | None:
        return self[text] if text else None

    def moment(self, seconds: float) -> datetime:
        """With a fixed offset: Python compares times of one zone by the clock, which goes back."""
        if seconds not in self._moments:
            local = datetime.fromtimestamp(seconds, self.zone)
            self._moments[seconds] = local.astimezone(timezone(local.utcoffset() or timedelta()))
        return self._moments[seconds]

    def day(self, seconds: float) -> str:
        return self.moment(seconds).date().isoformat()
