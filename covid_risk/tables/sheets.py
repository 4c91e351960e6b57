"""A CSV, Excel or Parquet file as named columns of raw cells, each of which knows its place."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from covid_risk.tables.column_map import ColumnMap
from modeling.errors import InputError

MAX_BYTES = 500_000_000
HEADER_WITHIN = 50  # rows of titles and export details that may stand above the header
_TOTALS = re.compile(r"\s*(grand )?(totals?|sum|mean|average)\W*", re.IGNORECASE)

Row = Sequence[Any]
Recognise = Callable[[str], bool]


@dataclass(frozen=True)
class Column:
    sheet: str
    number: int  # from 0
    name: str
    cells: pd.Series  # indexed by the row number that the user sees

    def place(self, row: int) -> str:
        letters, number = "", self.number + 1
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{self.sheet}, cell {letters}{row} ({self.name})"

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.place(row)}: {str(self.cells[row])[:60]!r} {problem}")

    def only(self, rows: pd.Index, name: str) -> "Column":
        return replace(self, name=name, cells=self.cells.loc[rows])


def read_sheet(path: Path, layout: ColumnMap, recognise: Recognise) -> list[Column]:
    """The header is the row in which `recognise` knows the most names."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path} is over {MAX_BYTES // 10**6} MB. Split it into several files."
            )
        match path.suffix.lower():
            case ".parquet":
                return _parquet(path)
            case ".csv" | ".tsv" | ".txt":
                return _delimited(path, layout.encoding, recognise)
            case _:
                return _workbook(path, layout.sheet, recognise)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _parquet(path: Path) -> list[Column]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(path)
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a whole Parquet file. Export it again.") from error
    rows = range(1, table.num_rows + 1)
    flat = [n for n, field in enumerate(table.schema) if not pyarrow.types.is_nested(field.type)]
    table = table.select(flat)
    return [
        Column(str(path), number, name, pd.Series(table[number].to_pylist(), rows, dtype=object))
        for number, name in enumerate(table.column_names)
    ]


def _workbook(path: Path, chosen: str | None, recognise: Recognise) -> list[Column]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                for name in names
                if chosen in (None, name)
            }
    except CalamineError as error:
        raise InputError(
            f"{path} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx or .csv, with no password."
        ) from error
    tables = [name for name, rows in sheets.items() if _header(rows, recognise)[0] >= 2]
    if len(tables) > 1 or not sheets:
        raise InputError(
            f"{path} has the sheets {', '.join(tables or names)}. "
            "Name the one to read as `sheet:` in the column map."
        )
    name = (tables or list(sheets))[0]
    # A formula's error is read as the user sees it, and as the sheet saved as CSV has it: #REF!
    cells = [[c.value if isinstance(c, CellError) else c for c in row] for row in sheets[name]]
    return _columns(f"{path}, sheet {name}", cells, recognise)


def _delimited(path: Path, encoding: str, recognise: Recognise) -> list[Column]:
    try:
        text = path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}, is not {error.encoding} text. Save it as CSV UTF-8, or name "
            "its encoding in the column map, such as `encoding: cp1252` or `encoding: utf-16`."
        ) from error

    def rows(part: str, separator: str, strict: bool) -> Iterator[Row]:
        lines = io.StringIO(part, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        start = 1
        try:
            for row in reader:
                yield row
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {start}: a quotation mark is not closed, or is out of place. "
                "Correct it, or export the table again."
            ) from error

    top = text[: csv.field_size_limit()]
    separator = max(",;\t|", key=lambda mark: _header(rows(top, mark, False), recognise)[0])
    return _columns(str(path), list(rows(text, separator, True)), recognise)


def _header(rows: Iterable[Row], recognise: Recognise) -> tuple[int, int]:
    """The number of known names in the likeliest header, and its position."""
    known = [sum(recognise(str(cell)) for cell in row) for row in islice(rows, HEADER_WITHIN)]
    return (max(known), known.index(max(known))) if known else (0, 0)


def _columns(sheet: str, rows: Sequence[Row], recognise: Recognise) -> list[Column]:
    known, position = _header(rows, recognise)
    if known < 2:
        raise InputError(
            f"{sheet} is empty, or has no header with column names that are known, such as "
            "patient, age and died. Give your own names in a column map: --columns MAP.yaml."
        )
    header = rows[position]
    width = max(number for number, name in enumerate(header, 1) if str(name).strip())
    data = {}
    for number, row in enumerate(rows[position + 1 :], position + 2):
        first = next((text for cell in row if (text := str(cell).strip())), None)
        if first is None or row == header or _TOTALS.fullmatch(first):
            continue
        if len(row) < width or any(str(cell).strip() for cell in row[len(header) :]):
            raise InputError(
                f"{sheet}, row {number}, has {len(row)} cells where the header has {width}, so "
                "its values may be in the wrong columns. Correct or delete the row."
            )
        data[number] = row
    index = pd.Index(list(data))
    return [
        Column(sheet, number, str(name).strip(), pd.Series(cells, index, dtype=object))
        for number, (name, *cells) in enumerate(zip(header[:width], *data.values(), strict=False))
    ]
