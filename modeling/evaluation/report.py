"""A report as data, and its three forms: one self-contained HTML page, Markdown and JSON."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import numpy as np
from msgspec import Struct

from modeling.evaluation.metrics import Measure


class Percent(Struct, frozen=True):
    """A share between 0 and 1, to be shown as a percentage."""

    share: Measure | float | None


Cell = str | int | float | Measure | Percent | None


class Table(Struct, frozen=True):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


class Figure(Struct, frozen=True):
    caption: str  # says how to read it, and is its text alternative
    svg: str
    wide: bool = False

    @property
    def source(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()


class Notice(Struct, frozen=True):
    text: str


class Bullets(Struct, frozen=True):
    items: Sequence[str]


Block = str | Notice | Bullets | Table | Figure


class Section(Struct, frozen=True):
    title: str
    blocks: Sequence[Block]


class Report(Struct, frozen=True):
    title: str
    subtitle: str
    sections: Sequence[Section]


def cell_text(cell: Cell) -> str:
    match cell:
        case None | Percent(None):
            return "–"
        case Percent(Measure(value, low, high)):
            return f"{_percentage(value)}% ({_percentage(low)} to {_percentage(high)})"
        case Percent(float() | int() as share):
            return f"{_percentage(share)}%"
        case Measure(value, low, high):
            return f"{value:z.3f} ({low:z.3f} to {high:z.3f})"
        case int() | np.integer():
            return f"{cell:,}"
        case float() | np.floating():
            return f"{cell:z.3f}"
    return str(cell)


def render_html(report: Report) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters.update(cell_text=cell_text, kind=lambda block: type(block).__name__)
    return pages.get_template("report.html").render(report=report)


def render_markdown(report: Report) -> str:
    """The text and the tables; figures are left to the HTML."""
    parts = [f"# {_plain(report.title)}", _plain(report.subtitle)]
    for section in report.sections:
        parts += [f"## {_plain(section.title)}", *map(_markdown, section.blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def render_json(data: Any) -> bytes:
    """With six significant digits, so that a rerun's last bits make no difference."""
    plain = msgspec.to_builtins(data, enc_hook=lambda scalar: scalar.item())
    return msgspec.json.format(msgspec.json.encode(_rounded(plain)), indent=1) + b"\n"


def _percentage(share: float) -> str:
    return f"{100 * share:.{2 if 0 < share < 0.01 else 1}f}"


def _rounded(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_rounded(value) for value in data]
    return float(f"{data:.6g}") if isinstance(data, float) else data


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|]", r"\\\g<0>", " ".join(text.split()))


def _markdown(block: Block) -> str:
    match block:
        case str():
            return _plain(block)
        case Notice(text):
            return f"> **{_plain(text)}**"
        case Bullets(items):
            return "\n".join(f"- {_plain(item)}" for item in items)
        case Table(title, columns, rows, note):
            lines = "\n".join(
                f"| {' | '.join(_plain(cell_text(cell)) for cell in line)} |"
                for line in [columns, ["---"] * len(columns), *rows]
            )
            return f"**{_plain(title)}**\n\n{lines}\n\n{_plain(note)}".rstrip()
    return ""
