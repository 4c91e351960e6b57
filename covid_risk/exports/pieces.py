"""A patient's chart, put together from NDJSON lines and from pieces of Bundles and requests."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct, structs

from covid_risk.exports.grouping import PIECE, Line
from fhir_mapping.chart import Chart, Completeness, Resource
from fhir_mapping.elements import MALFORMED
from fhir_mapping.envelopes import charts_in
from fhir_mapping.searches import RESOURCE_TYPES
from modeling.errors import InputError
from modeling.presentation import Ignored

UNREADABLE = "unreadable"
PER_PIECE = 5000  # resources; the sort holds each line whole in its memory
FROM_DOCUMENT = -1  # in place of a file's number, for a piece

_decode = msgspec.json.Decoder().decode


class Filed(Struct, frozen=True):
    chart: Chart
    unreadable: tuple[Ignored, ...]  # lines about this patient that the chart lacks
    conflict: str | None  # why the chart may mix two people


class _Piece(Struct, tag_field="resourceType", tag=PIECE):
    id: str
    chart: Chart


def pieces_of(text: str, line: bool = False) -> list[str]:
    """A JSON document as lines, each about one patient, that sort in among those of NDJSON."""
    document = _parsed(text)
    if isinstance(document, dict) and {"transactionTime", "output"} <= document.keys():
        return []  # a Bulk FHIR export's manifest
    if line and not (isinstance(document, dict) and document.keys() & {"entry", "hook"}):
        raise InputError("It names no patient by id. Give it a subject such as Patient/123.")
    pieces = [
        _Piece(
            chart.patient, structs.replace(chart, resources=chart.resources[at : at + PER_PIECE])
        )
        for chart in charts_in(document, everyone=True)
        for at in range(0, len(chart.resources) or 1, PER_PIECE)
    ]
    try:
        return [msgspec.json.encode(piece).decode() for piece in pieces]
    except RecursionError:
        raise InputError("It is nested too deeply to be FHIR.") from None


def assemble(
    lines: Sequence[Line], names: Sequence[str], exported: Mapping[str, Completeness]
) -> Filed:
    """`exported` has the searches that the NDJSON files answer, for all of their patients."""
    patient = str(lines[0][0])
    parts, resources, unreadable = [], [], []
    for _, file, number, text in sorted(lines):  # so that no result depends on the sort's whim
        try:
            parsed = _parsed(text)
            if file != FROM_DOCUMENT and str(parsed.get("resourceType")) not in RESOURCE_TYPES:
                raise InputError("Its resourceType is missing or misspelt. Export it again.")
        except InputError as error:
            unreadable.append(Ignored(f"{names[file]}, line {number}", UNREADABLE, str(error)))
            continue
        if file == FROM_DOCUMENT:
            fields = {**parsed["chart"], "resources": []}
            part = msgspec.convert(fields, Chart)
            parts.append(structs.replace(part, resources=parsed["chart"]["resources"]))
        else:
            resources.append(parsed)
    if resources or not parts:
        parts.append(Chart(patient=patient, resources=resources, searches=dict(exported)))
    chart = parts[0] if len(parts) == 1 else _merged(parts)
    if resources or parts[1:]:
        chart = structs.replace(chart, resources=_newest_versions(chart.resources))
    if unreadable:
        # The line may have been a disease, so the rest must not pass for the whole history.
        chart = structs.replace(chart, blank=frozenset(chart.searches))
    return Filed(chart, tuple(unreadable), _conflict(chart))


def _parsed(text: str) -> Any:
    try:
        return _decode(text)
    except msgspec.DecodeError as error:
        raise InputError(f"It is not valid JSON in UTF-8 ({error}). Export it again.") from None
    except RecursionError:
        raise InputError("It is nested too deeply to be FHIR.") from None


def _merged(parts: Sequence[Chart]) -> Chart:
    searches: dict[str, Completeness] = {}
    for state in ("complete", "partial"):  # a sign of missing pages outweighs the rest
        searches |= {key: s for part in parts for key, s in part.searches.items() if s == state}
    return Chart(
        patient=parts[0].patient,
        resources=[resource for part in parts for resource in part.resources],
        searches=searches,
        aliases=frozenset().union(*(part.aliases for part in parts)),
        encounter=next((part.encounter for part in parts if part.encounter), None),
        blank=frozenset(key for key in searches if not any(p.proves_absence(key) for p in parts)),
    )


def _newest_versions(resources: list[Resource]) -> list[Resource]:
    """Overlapping exports repeat resources, and the later may have been marked as an error."""
    if len({str(each.get("id")) for each in resources}) == len(resources):
        return resources
    copies: dict[str, list[Resource]] = {}
    for resource in resources:
        name = f"{resource.get('resourceType')}/{resource.get('id') or id(resource)}"
        copies.setdefault(name, []).append(resource)
    kept: list[Resource] = []
    for versions in copies.values():
        newest = max(map(_updated, versions))
        current = [each for each in versions if _updated(each) in (newest, 0)]
        kept += {msgspec.json.encode(each, order="sorted"): each for each in current}.values()
    return kept


def _updated(resource: Resource) -> float:
    try:
        return datetime.fromisoformat(resource["meta"]["lastUpdated"]).timestamp()
    except MALFORMED:
        return 0


def _conflict(chart: Chart) -> str | None:
    people = {
        (str(each.get("birthDate")), str(each.get("gender")))
        for each in chart.resources
        if each.get("resourceType") == "Patient"
        and each.get("id", chart.patient) == chart.patient
        and "birthDate" in each
    }
    if len(people) < 2:
        return None
    return "Patients of different birth date or sex share this id. Score their files separately."
