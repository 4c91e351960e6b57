"""The ward list: patients by the worse of their two risks, below any who need a closer look."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from cds_hooks.cards import caveats, wording
from cds_hooks.cards.detail import unreadable
from cds_hooks.cards.policy import CardRules
from cds_hooks.cards.topics import topic_of
from covid_risk.exports.pieces import UNREADABLE
from covid_risk.output import plain, spreadsheet_safe
from modeling.assessment import Assessment
from modeling.catalogue import Catalogue

TOP_DRIVERS = 3
DECLINED_SHOWN = 20  # an export holds thousands of patients without COVID-19


class Row(Struct, frozen=True, kw_only=True):
    """The columns of the CSV file."""

    patient: str = ""
    warning: str = ""  # what the card's summary warns of, which the ranking does not show
    status: str
    band: str | None = None  # these three follow the worse estimate
    probability: float | None = None
    percentile: float | None = None
    based_on: str | None = None
    index_probability: float | None = None
    latest_probability: float | None = None
    drivers: str = ""
    notes: str = ""
    reason: str | None = None
    incomplete: bool = False  # some of this patient's data could not be read
    index_time: datetime | None = None
    latest_time: datetime | None = None
    model: str | None = None
    model_version: str | None = None
    population: str | None = None

    @property
    def needs_a_look(self) -> bool:
        return self.incomplete or self.status not in ("scored", "not-eligible")


def ward_row(assessment: Assessment, catalogue: Catalogue, rules: CardRules) -> Row:
    presentation, model, worse = assessment.presentation, assessment.model, assessment.worse
    # The mapping says "not eligible" only when no malformed resource could change that.
    losses = (UNREADABLE,) if assessment.status == "not-eligible" else (UNREADABLE, "malformed")
    lost = [each.source for each in presentation.ignored if each.code in losses]
    row = Row(
        patient=presentation.patient,
        status=assessment.status,
        reason=assessment.reason,
        incomplete=bool(lost),
        warning="; ".join(_warnings(assessment, catalogue, rules)),
        notes=" ".join(_notes(assessment, lost, catalogue)),
    )
    if not (model and worse and assessment.at_index):
        return row
    latest, values = assessment.latest, assessment.worse_values
    drivers = [
        f"{wording.finding(each.feature, values, catalogue)} {wording.odds(each.contribution)}"
        for each in worse.drivers[:TOP_DRIVERS]
        if abs(each.contribution) >= rules.least_contribution
    ]
    return msgspec.structs.replace(
        row,
        band=worse.band,
        probability=worse.probability,
        percentile=round(worse.percentile, 1),
        based_on="latest" if worse is latest else "index",
        index_probability=assessment.at_index.probability,
        latest_probability=latest.probability if latest else None,
        drivers=", ".join(drivers),
        index_time=presentation.index_time,
        latest_time=latest.time if latest else None,
        model=model.name,
        model_version=model.version,
        population=model.population,
    )


def _warnings(assessment: Assessment, catalogue: Catalogue, rules: CardRules) -> Iterator[str]:
    """What no band may hide, by the card's own rules."""
    topic, presentation = topic_of(assessment, rules), assessment.presentation
    if topic.vitals and assessment.bedside:
        news2, values = assessment.bedside.news2, presentation.latest or presentation.at_index
        abnormal = wording.scoring_vitals(news2, rules.outpatient_vital_points)
        headline = wording.news2_total(news2) if topic.news2_alert else "abnormal vitals"
        found = wording.findings(abnormal, values, catalogue)
        yield f"{headline} ({found})" if found else headline
    if topic.caveat:
        yield from caveats.grave_findings(assessment, catalogue)
        yield from caveats.data_gaps(assessment, rules)
    if topic.risk == "LowUnusual":
        yield "the chart is unusual, so risk may be higher"


def _notes(assessment: Assessment, lost: Sequence[str], catalogue: Catalogue) -> Iterator[str]:
    if lost:
        yield f"Could not read {lost[0]}{f' and {len(lost) - 1} more' if lost[1:] else ''}."
    if unused := unreadable(assessment, catalogue):
        yield f"Charted but not usable: {wording.names(list(unused), catalogue)}."
    if assessment.worse and assessment.worse.anomaly.flagged:
        yield "Unlike the survivors' charts."
    if assessment.worse and assessment.worse.thin:
        yield "Thin chart."
    if assessment.status == "scored":
        yield from assessment.presentation.assumptions + assessment.presentation.cautions


def ranked(rows: Sequence[Row], losses: Sequence[str]) -> list[Row]:
    """An unknown risk is not a low one, so whatever could not be read or scored comes first."""
    return [Row(status="unreadable", reason=loss) for loss in losses] + sorted(
        rows,
        key=lambda row: (
            not row.needs_a_look,
            row.status == "not-eligible",
            -1 if row.probability is None else -row.probability,
            row.patient,
        ),
    )


def as_csv(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(Row.__struct_fields__)
    writer.writerows(map(_cell, msgspec.structs.astuple(row)) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_safe(value)
    return value.isoformat() if isinstance(value, datetime) else value


def as_table(rows: Sequence[Row], as_of: datetime) -> bytes:
    unsure = [row for row in rows if row.needs_a_look]
    scored = [row for row in rows if row.status == "scored" and not row.incomplete]
    declined = [row for row in rows if row.status == "not-eligible" and not row.incomplete]
    width = max(len("Patient"), *(min(len(row.patient), 64) for row in rows))
    header = "  " + _line(width, "Patient", "Band", "Per 100", "Rank", "Values", "Model")
    lines = [f"COVID-19 mortality risk as of {as_of:%Y-%m-%d %H:%M %Z}"]
    if warned := [row for row in scored if row.warning and row.band in ("low", "intermediate")]:
        lines += ["", f"Ranked low or intermediate below, but with a warning ({len(warned):,})"]
        lines += [f"! {row.patient:<{width}}  {row.warning}" for row in warned]
    for title, group in (
        (f"Look at these first: the risk is unknown or may be too low ({len(unsure):,})", unsure),
        (f"Highest risk first ({len(scored):,})", scored),
        (f"Not eligible ({len(declined):,})", declined[:DECLINED_SHOWN]),
    ):
        if group:
            lines += ["", title, *[header] * any(row.band for row in group)]
            lines += [line for row in group for line in _entry(row, width)]
    if declined[DECLINED_SHOWN:]:
        lines.append(f"  and {len(declined) - DECLINED_SHOWN:,} more, whom --format csv lists")
    models = Counter((row.model, row.model_version, row.population) for row in rows if row.model)
    if models:
        lines += ["", "Drivers are associations: the odds of death against a typical patient's."]
    for model, version, population in models:
        lines.append(f"{model} {version}: deaths per 100 similar patients among {population}.")
    if any(row.based_on == "latest" for row in rows):
        lines.append("Risk on the latest values is outside what was validated.")
    return "".join(f"{plain(line).rstrip()}\n" for line in lines).encode()


def _entry(row: Row, width: int) -> Iterator[str]:
    if row.probability is None or row.percentile is None:
        line = f"{row.patient or 'Input':<{width}}  {row.status}: {row.reason}"
    else:
        figures = wording.per_hundred(row.probability), wording.rank(row.percentile)
        line = _line(width, row.patient, row.band, *figures, row.based_on, row.model)
    yield from (f"! {line}", f"!     WARNING: {row.warning}") if row.warning else (f"  {line}",)
    yield from (f"      {text}" for text in (row.drivers, row.notes) if text)


def _line(width: int, *cells: str | None) -> str:
    return "{:<{width}}  {:<12}  {:>7}  {:<15}  {:<6}  {}".format(*cells, width=width)
