"""What the mapping makes of every resource in a chart, at any time: the basis of a data check."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from fhir_mapping.chart import Chart, Resource
from fhir_mapping.codes import NOTHING
from fhir_mapping.conditions import read_problem
from fhir_mapping.elements import MALFORMED, Element, Unusable, codings_of, listed, source_of
from fhir_mapping.evidence import is_positive
from fhir_mapping.history import is_covid_dose
from fhir_mapping.observations import (
    Entry,
    answers_of,
    file_observations,
    has_value,
    read_entry,
    refile_by_value,
    time_of,
)
from fhir_mapping.quantities import charted_quantity
from fhir_mapping.record import REFUSALS, Record, explain
from fhir_mapping.terminology import Terminology

_UNMAPPED = Unusable("unmapped-code", "Its code is not that of a feature.")


class Finding(Struct, frozen=True, kw_only=True):
    source: str
    resource_type: str
    feature: str | None = None
    value: float | None = None  # in the catalogue's unit
    unit: str | None = None  # as charted
    problem: str | None = None  # the code under which it is set aside
    reason: str | None = None
    codings: tuple[tuple[str, str, str], ...] = ()  # system, code and display; text alone has ""


def survey(chart: Chart, terminology: Terminology) -> Iterator[Finding]:
    """A finding for each value, diagnosis, dose, and encounter of an unknown class."""
    record = Record(chart, terminology)
    filing = file_observations(record)
    refile_by_value(record, filing)
    for resource in record.unreadable:
        yield _finding(resource, {}, None, ValueError())
    for name, entries in filing.series.items():
        for entry in entries:
            feature = name if name in terminology.catalogue else None
            yield _attempt(entry[0], entry[1], feature, partial(_value, record, name, entry))
    for resource in filing.unmapped:
        for element in _valued_parts(resource):
            yield _finding(resource, element, None, _UNMAPPED)
    for condition in record.by_type["Condition"]:
        yield from _condition(record, condition)
    for dose in record.by_type["Immunization"]:
        element = {"code": dose.get("vaccineCode")}
        finding = _attempt(dose, element, None, partial(is_covid_dose, record, dose))
        if finding.value or finding.problem:
            yield finding
    for encounter in record.by_type["Encounter"]:
        element = {"code": {"coding": [encounter.get("class")]}}
        codings = _codings(element)
        if (
            codings
            and terminology.codes.lookup(codings[0][0] or "encounter_class", codings[0][1])
            is NOTHING
        ):
            yield _finding(encounter, element, None, _UNMAPPED)


def _value(record: Record, name: str, entry: Entry) -> float:
    if name in ("covid-test", "organism-test"):
        value = float(is_positive(record, name, entry))
    else:
        value = read_entry(record, name, entry).value
    if time_of(record, entry[0]) is None:
        raise Unusable("undated", "It has no time.")
    return value


def _condition(record: Record, condition: Resource) -> Iterator[Finding]:
    try:
        record.require_ours(condition)
        names = record.terminology.codes.meaning(condition.get("code") or {}).names
        if not names:
            raise Unusable(_UNMAPPED.code, _UNMAPPED.reason)
        state = read_problem(record, condition, names).state
        if state not in ("present", "absent"):
            raise Unusable("unconfirmed", "It is not an established diagnosis.")
    except REFUSALS as error:
        yield _finding(condition, condition, None, error)
    else:
        for name in sorted(names & record.terminology.catalogue.keys()):
            yield _finding(condition, condition, name, float(state == "present"))


def _valued_parts(resource: Resource) -> list[Element]:
    if resource["resourceType"] == "QuestionnaireResponse":
        return list(answers_of(resource))
    components = listed(resource.get("component"))
    return components if components and not has_value(resource) else [resource]


def _attempt(
    resource: Resource, element: Element, feature: str | None, read: Callable[[], float]
) -> Finding:
    try:
        return _finding(resource, element, feature, float(read()))
    except REFUSALS as error:
        return _finding(resource, element, feature, error)


def _finding(
    resource: Resource, element: Element, feature: str | None, outcome: float | Exception
) -> Finding:
    problem, reason = explain(outcome) if isinstance(outcome, Exception) else (None, None)
    try:
        unit = charted_quantity(element, NOTHING)[2]
    except REFUSALS:
        unit = None
    return Finding(
        source=source_of(resource),
        resource_type=str(resource.get("resourceType", "Resource")),
        feature=feature,
        value=None if isinstance(outcome, Exception) else outcome,
        unit=unit,
        problem=problem,
        reason=reason,
        codings=_codings(element),
    )


def _codings(element: Element) -> tuple[tuple[str, str, str], ...]:
    try:
        text = str(element["code"].get("text", ""))
        return tuple(
            (str(each.get("system", "")), str(each.get("code", "")), str(each.get("display", text)))
            for each in codings_of(element["code"]) or [{}]
        )
    except MALFORMED:
        return ()
