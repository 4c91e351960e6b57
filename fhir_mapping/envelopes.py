"""Charts out of what resources arrive in: prefetch, search pages, Bundles and lists."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from fhir_mapping.chart import Chart, Completeness, Resource
from fhir_mapping.elements import (
    MALFORMED,
    identifier_reference,
    listed,
    referenced_id,
    server_message,
    subject_of,
)
from fhir_mapping.searches import RESOURCE_TYPES, TYPE_OF, is_garbled
from modeling.errors import InputError

# Warnings by which a server says that it held matches back; the numbers are Epic's. Its 4101,
# "no results", is harmless, and it adds "suppressed" routinely: such a warning is only reported.
_WITHHELD = {
    "incomplete", "too-costly", "timeout", "throttled", "forbidden",
    "4113", "4118", "4119", "4130", "4131", "4134",
}  # fmt: skip
_SPECIAL = frozenset(["Patient", "Bundle", "OperationOutcome"])
_CLINICAL = {"Condition", "Observation"}
_NO_BODY = {"request", "response"}
_NO_SUBJECT = "(no subject)"  # the chart of what names nobody, among several patients
_DEEPEST = 8  # Bundles within Bundles


class Result(Struct):
    """One prefetch value, or one page of a search."""

    resources: list[Resource]
    completeness: Completeness
    next: str | None = None
    full_urls: list[tuple[Resource, str]] = []  # of its Patients


def read_result(value: Any, depth: int = 0) -> Result:
    if value is None:
        return Result([], "complete")
    if isinstance(value, dict) and "resourceType" not in value and "resource" in value:
        value = value["resource"]  # the wrapper of CDS Hooks before 1.0
    if not isinstance(value, dict) or not isinstance(value.get("resourceType"), str):
        return Result([], "unknown")  # such as a server's error page
    if value["resourceType"] == "OperationOutcome" or depth > _DEEPEST:
        return Result([value], "unknown")
    if value["resourceType"] != "Bundle":
        return Result([value], "complete")
    try:
        return _read_bundle(value, depth)
    except MALFORMED:
        return Result([], "unknown")


def chart_from_prefetch(patient: str, encounter: str | None, prefetch: Mapping[str, Any]) -> Chart:
    """Resources under keys that are not ours are read too, but complete no search."""
    resources: list[Resource] = []
    searches: dict[str, Completeness] = {}
    aliases = set()
    for key, value in prefetch.items():
        result = read_result(value)
        resources += result.resources
        aliases |= {url for resource, url in result.full_urls if resource.get("id") == patient}
        if key in TYPE_OF:
            searches[key] = result.completeness if _answers(key, result) else "unknown"
    blank = frozenset(key for key in searches if prefetch[key] is None)
    return Chart(
        patient=patient,
        resources=resources,
        searches=searches,
        aliases=frozenset(aliases),
        encounter=encounter,
        blank=blank,
    )


def searches_for(resource_types: Iterable[str]) -> dict[str, Completeness]:
    """For a bulk export, which holds either all resources of a type or none."""
    exported = set(resource_types)
    return {key: "complete" for key, kind in TYPE_OF.items() if kind in exported}


def charts_in(document: Any, *, everyone: bool = False) -> list[Chart]:
    """A chart for each patient in a hook request, a Bundle, a resource or a list of resources.

    A Bundle with one Patient is that patient's chart, and anything about others is a stray.
    A list of patients must lose nobody, so `everyone` gives those others a chart too.
    """
    if isinstance(document, dict) and "resourceType" not in document and "hook" in document:
        return [_chart_of_request(document)]
    if isinstance(document, list):
        document = {"resourceType": "Bundle", "entry": [{"resource": each} for each in document]}
    result = read_result(document)
    if document is None or (result.completeness == "unknown" and not result.resources):
        raise InputError(
            "This is not FHIR in JSON. Give a Bundle, a CDS Hooks request or a list of resources."
        )
    charts = _by_patient(result, everyone)
    if not charts:
        notes = " ".join(server_message(each) for each in result.resources).strip()
        raise InputError(
            "No patient is in this file, and nothing in it refers to one. Give a Patient with "
            "their Conditions and Observations." + (f" The server said: {notes}" if notes else "")
        )
    return charts


def _read_bundle(bundle: Resource, depth: int) -> Result:
    result = Result([], "complete")
    resources, failed, withheld = result.resources, False, False
    entries = bundle.get("entry") or []
    if not isinstance(entries, list):
        return Result([], "unknown")
    for entry in entries:
        try:
            resource = entry["resource"]
            kind = resource["resourceType"]
            if kind not in _SPECIAL:
                resources.append(resource)
                continue
        except MALFORMED:
            if isinstance(entry, dict) and "resource" not in entry and entry.keys() & _NO_BODY:
                withheld |= "response" in entry  # a batch's failed search; else a deletion
            else:
                resources.append({})  # for the mapping to report as unreadable
            continue
        if kind == "Bundle":
            inner = read_result(resource, depth + 1)
            resources += inner.resources
            result.full_urls += inner.full_urls
            withheld |= inner.completeness != "complete"
            continue
        resources.append(resource)
        if kind == "OperationOutcome":
            for issue in listed(resource.get("issue")):
                failed |= issue.get("severity") in ("error", "fatal")
                details = (issue.get("details") or {}).get("coding") or ()
                withheld |= any(each.get("code") in _WITHHELD for each in (issue, *details))
        elif isinstance(url := entry.get("fullUrl"), str):
            result.full_urls.append((resource, url))
    links = [link for link in bundle.get("link") or () if link.get("relation") == "next"]
    result.next = str(links[0].get("url")) if links else None
    # Epic's total is the size of the page, so the link decides. A larger total tells only on a
    # first page: the last of several is short of it too.
    total = bundle.get("total")
    later = any(link.get("relation") in ("previous", "prev") for link in bundle.get("link") or ())
    short = isinstance(total, int) and total > len(resources) and not later
    if failed and all(each.get("resourceType") == "OperationOutcome" for each in resources):
        result.completeness = "unknown"
    elif links or failed or withheld or short:
        result.completeness = "partial"
    return result


def _answers(key: str, result: Result) -> bool:
    """A value that holds only other kinds of resource answers some other question.

    A misspelt kind is an answer that cannot be read, which the mapping reports.
    """
    kinds = (each.get("resourceType") for each in result.resources)
    return any(kind == TYPE_OF[key] or (kind and is_garbled(kind)) for kind in kinds) or all(
        each.get("resourceType") == "OperationOutcome" for each in result.resources
    )


def _chart_of_request(request: dict[str, Any]) -> Chart:
    context, prefetch = request.get("context"), request.get("prefetch") or {}
    patient = context.get("patientId") if isinstance(context, dict) else None
    if not isinstance(context, dict) or not isinstance(patient, str) or not patient:
        raise InputError("This hook request has no context.patientId. Add the patient's id.")
    if not isinstance(prefetch, dict):
        raise InputError("This hook request's prefetch must be an object, by prefetch key.")
    encounter = context.get("encounterId")
    return chart_from_prefetch(patient, encounter if isinstance(encounter, str) else None, prefetch)


def _patient_named(reference: str) -> str | None:
    """Someone known only by an identifier, such as a record number, is listed under that."""
    return reference if reference.startswith("Patient?") else referenced_id(reference, "Patient")


def _by_patient(result: Result, everyone: bool) -> list[Chart]:
    urls = {id(patient): url for patient, url in result.full_urls}
    owner: dict[str | None, str | None] = {None: None}  # by reference
    own: dict[str, list[Resource]] = defaultdict(list)
    others: list[Resource] = []
    for resource in result.resources:
        kind = resource.get("resourceType")
        if kind == "Patient":
            url = urls.get(id(resource), "")
            name = str(resource.get("id") or referenced_id(url, "Patient") or "(no id)")
            own[name].append(resource)
            identifiers = [
                each for each in listed(resource.get("identifier")) if type(each) is dict
            ]
            owner |= dict.fromkeys([url, *map(identifier_reference, identifiers)], name)
        elif kind in RESOURCE_TYPES or kind == "OperationOutcome" or is_garbled(kind):
            others.append(resource)

    # A lone Patient gets everything, so that the mapping reports what is about someone else.
    lone = next(iter(own)) if len(own) == 1 else None
    if lone:
        own[lone] += others
    unowned = []
    for resource in others if everyone or not lone else ():
        reference = subject_of(resource)
        if reference not in owner:
            owner[reference] = _patient_named(reference or "")
        if not (patient := owner[reference]):
            unowned.append(resource)
        elif patient != lone:  # even with no Patient, so that nobody vanishes
            own[patient].append(resource)
    if not lone:
        garbled = [each for each in unowned if is_garbled(each.get("resourceType"))]
        for resources in own.values():  # unreadable, so it could be anyone's
            resources += garbled[:1]
        nameless = [
            each
            for each in unowned
            if each.get("resourceType") in _CLINICAL and subject_of(each) is None
        ]
        if everyone and own and nameless:
            own[_NO_SUBJECT] = nameless
    aliases = defaultdict(set)
    for reference, name_of in owner.items():
        aliases[name_of].add(reference or "")

    # A Bundle is a record as its sender has it: nothing more can be asked for.
    kinds = {each.get("resourceType") for each in others} | {"Patient"}
    clinical = bool(kinds & _CLINICAL)
    state: Completeness = "complete" if result.completeness == "complete" else "partial"
    searches = {key: state for key, kind in TYPE_OF.items() if clinical or kind in kinds}
    blank = frozenset(key for key in searches if TYPE_OF[key] not in kinds)
    return [
        Chart(
            patient=name,
            resources=resources,
            searches=searches,
            aliases=frozenset(aliases[name] - {""}),
            blank=blank,
        )
        for name, resources in sorted(own.items())
    ]
