"""The check's findings as text for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from covid_risk.checking.findings import Row
from covid_risk.output import plain

ROWS_SHOWN = 20
_TABLES = {
    "suspect_units": "Values that suggest a wrong unit",
    "unknown_units": "Units that are not known",
    "unmapped_codes": "Commonest unmapped codes (most are simply not features)",
    "set_aside": "Values set aside",
    "invalid": "Resources that are not valid FHIR R4B (the mapping reads what it can of them)",
}


def as_text(found: Mapping[str, Any]) -> str:
    lines = [
        f"Patients: {found['patients']:,}",
        f"COVID-19 episodes: {_counts(found['episodes'])}",
        f"Resources read: {_counts(found['resources'])}; validated: {found['validated']:,}",
        *found["losses"],
    ]
    if absent := found["absent_types"]:
        lines.append(f"No {', '.join(absent)} at all: what they would show is unknown.")
    coverage = [_covered(row, found) for row in found["coverage"]]
    never = [row["feature"] for row in found["coverage"] if not _is_listed(row)]
    lines += [
        "",
        "Coverage: patients with a value charted, and episodes with one at the index time",
    ]
    lines += _table([row for row in coverage if row["feature"] not in never])
    lines.append(f"  {len(never)} more features were not found, and no model uses them.")
    for key, title in _TABLES.items():
        rows = found[key]
        lines += ["", title, *_table(rows[:ROWS_SHOWN])]
        if rows[ROWS_SHOWN:]:
            lines.append(f"  and {len(rows) - ROWS_SHOWN:,} more, which --format json lists")
    return "".join(f"{plain(line).rstrip()}\n" for line in lines)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"


def _is_listed(row: Row) -> bool:
    return bool(row["used_by"] or row["patients"])


def _covered(row: Row, found: Mapping[str, Any]) -> Row:
    return {
        "feature": row["feature"],
        "used by": " ".join(row["used_by"]),
        "patients": "" if row["patients"] is None else row["patients"],
        **{
            setting: f"{row[f'{setting}_episodes'] / count:.0%}"
            for setting, count in found["episodes"].items()
        },
    }


def _table(rows: Sequence[Row]) -> Iterator[str]:
    if not rows:
        yield "  none"
        return
    cells = [list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        yield "  " + "  ".join(map(str.ljust, line, widths))
