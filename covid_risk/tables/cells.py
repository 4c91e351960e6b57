"""The meaning of a table's cells. Whatever could mean two things stops, and names the cell."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, tzinfo
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser as dates

from covid_risk.tables.column_map import ColumnMap, tidy
from covid_risk.tables.sheets import Column
from fhir_mapping.times import in_zone
from modeling.errors import InputError

BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", ".", "?", "unknown"}
_FORMULA_ERROR = r"#(?:[A-Z/0_]+[!?]|N/A)"

_NUMBER = {
    mark: re.compile(
        r"(?:[<>≤≥]=? ?)?"  # the service, too, scores a bound as its number
        rf"([+-]?(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|(?=[{point}]\d))"
        rf"(?:[{point}]\d+)?(?:e[+-]?\d+)?)"
    )
    for mark, point, thousands in (("point", ".", ","), ("comma", ",", "."))
}
_PLAIN = {"point": str.maketrans("", "", ", '"), "comma": str.maketrans(",", ".", ". '")}
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)\b")
_WHOLE_DATE = re.compile(r"\d{4}[/.-]\d\d?[/.-]\d|\d{8}\b|.*[a-z]{3}")


class Cells:
    """Reads one file's columns. Its decimal mark and date order hold for the whole file."""

    def __init__(
        self, layout: ColumnMap, zone: tzinfo, numbers: Sequence[Column], times: Sequence[Column]
    ) -> None:
        self._zone = zone
        self._blanks = BLANKS | {tidy(word) for word in layout.missing}
        self._decimal = layout.decimal or self._shown(numbers, _decimal_shown, "decimal")
        self._order = layout.dates or self._shown(times, _order_shown, "dates")

    def labels(self, column: Column) -> pd.Series:
        """Identifiers and group names, as written. A workbook holds the identifier 7 as 7.0."""
        return self._each(column, lambda cell, _: str(cell).strip().removesuffix(".0"))

    def identifiers(self, column: Column) -> pd.Series:
        """Unlike a label, one may equal the site's code for a missing value."""
        names = column.cells.map(lambda cell: "" if pd.isna(cell) else str(cell).strip())
        if (names == "").any():
            raise column.fault(
                (names == "").idxmax(),
                "is empty. Every row needs its identifier; units belong in the header.",
            )
        if (failed := names.astype(str).str.fullmatch(_FORMULA_ERROR)).any():
            raise column.fault(failed.idxmax(), "is a formula's error. Correct the formula.")
        return names.str.removesuffix(".0")

    def words(self, column: Column, meanings: Mapping[str, Any], remedy: str) -> pd.Series:
        def meaning(_: Any, text: str) -> Any:
            if text.rstrip(".") not in meanings:
                raise ValueError(f"has no certain meaning here. {remedy}")
            return meanings[text.rstrip(".")]

        return self._each(column, meaning, keep=meanings)

    def numbers(self, column: Column, *, percentages: bool) -> pd.Series:
        """A spreadsheet saves a cell formatted as a percentage with its sign."""

        def number(cell: Any, text: str) -> float:
            return self._number(cell, _without_percent(text) if percentages else text)

        return self._each(column, number).astype(float)

    def times(self, column: Column) -> pd.Series:
        """A `datetime` in UTC, or a `date` where the cell has no time of day."""
        return self._each(column, self._time)

    def _each(
        self, column: Column, read: Callable[[Any, str], Any], keep: Mapping[str, Any] = {}
    ) -> pd.Series:
        """The cells that are not blank. Each distinct one is read once."""
        codes, distinct = pd.factorize(column.cells.to_numpy())
        meanings = np.full(len(distinct) + 1, None, dtype=object)  # code -1 is a null
        for code, cell in enumerate(distinct):
            text = tidy(cell)
            if text in keep or text not in self._blanks:
                try:
                    meanings[code] = read(cell, text)
                except ValueError as error:
                    row = column.cells.index[(codes == code).argmax()]
                    raise column.fault(row, str(error)) from error
        return pd.Series(meanings[codes], column.cells.index, dtype=object).dropna()

    def _shown(
        self, columns: Sequence[Column], shows: Callable[[str], str | None], setting: str
    ) -> str | None:
        """The one convention that the file's unambiguous cells show, if they show any."""
        seen: dict[str, str] = {}
        for column, row, text in self._texts(columns):
            if (convention := shows(text)) and convention not in seen:
                seen[convention] = f"{column.place(row)}: {text!r} is `{setting}: {convention}`"
        if len(seen) > 1:
            raise InputError(f"{', but '.join(seen.values())}. Write them all in one way.")
        return next(iter(seen), None)

    def _texts(self, columns: Sequence[Column]) -> Iterator[tuple[Column, int, str]]:
        for column in columns:
            for row, cell in column.cells.drop_duplicates().items():
                if isinstance(cell, str):
                    yield column, row, tidy(cell)

    def _number(self, cell: Any, text: str) -> float:
        if not isinstance(cell, str) and _NUMBER["point"].fullmatch(text):
            return float(text)
        readings = {
            float(match[1].translate(_PLAIN[mark]))
            for mark in ([self._decimal] if self._decimal else _NUMBER)
            if (match := _NUMBER[mark].fullmatch(text))
        }
        if len(readings) > 1:
            raise ValueError(
                f"could be {min(readings):g} or {max(readings):g}. "
                "Put `decimal: point` or `decimal: comma` in the column map."
            )
        if not readings:
            raise ValueError(
                "is not a number. Correct it, or list it under `missing:` in the column map."
            )
        return readings.pop()

    def _time(self, cell: Any, text: str) -> date:
        moment = cell if isinstance(cell, date) else self._written_time(text)
        if not 2019 <= moment.year < 2100:
            raise ValueError("is not a date since COVID-19 began. Correct it.")
        if not isinstance(moment, datetime):
            return moment
        return in_zone(moment, self._zone).astimezone(UTC)

    def _written_time(self, text: str) -> date:
        numeric = _DAY_AND_MONTH.match(text)
        order = self._order or _order_shown(text)
        if numeric and not order and int(numeric[1]) != int(numeric[3]):
            raise ValueError(
                "could have its day or its month first. "
                "Put `dates: day-first` or `dates: month-first` in the column map."
            )
        if numeric and _order_shown(text) not in (None, order):
            raise ValueError(f"does not fit `dates: {order}`. Correct one of them.")
        try:
            if not numeric and not _WHOLE_DATE.match(text):
                raise ValueError
            moment = _parsed(text.upper(), day_first=bool(numeric) and order == "day-first")
        except (ValueError, OverflowError):
            raise ValueError(
                "is not a whole date. Write it like 2024-03-31 or 2024-03-31 14:30; if it is a "
                "spreadsheet's day number, format the column as dates and save it again."
            ) from None
        return moment if ":" in text else moment.date()


def _parsed(text: str, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # dateutil fills what a date lacks from a default, so two defaults expose a partial date.
        one, other = (
            dates.parse(text, default=datetime(year, day, day), dayfirst=day_first, tzinfos=_zone)  # noqa: DTZ001
            for year, day in ((2000, 1), (2004, 3))
        )
        if one != other:
            raise
        return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError  # CST and IST each name several zones
    return offset


def _without_percent(text: str) -> str:
    return text.removesuffix("%").rstrip()


def _decimal_shown(text: str) -> str | None:
    fits = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(_without_percent(text))]
    return fits[0] if len(fits) == 1 else None


def _order_shown(text: str) -> str | None:
    if not (match := _DAY_AND_MONTH.match(text)):
        return None
    if int(match[3]) > 12:
        return "month-first"
    return "day-first" if int(match[1]) > 12 or match[2] == "." else None
