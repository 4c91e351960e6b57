"""FHIR's small data types, read from plain JSON.

Readers take elements to have the shape that FHIR gives them. Each resource is read under one
`except MALFORMED`, so that a wrong shape sets that resource aside and nothing else.
"""

from typing import Any

from fhir_mapping.chart import Resource

Element = dict[str, Any]
MALFORMED = (TypeError, AttributeError, LookupError, ValueError, OverflowError)
MALFORMED_REASON = "It is not valid FHIR: an element has the wrong type or form."


class Unusable(Exception):
    """Why a well-formed resource or value is set aside."""

    def __init__(self, code: str, reason: str) -> None:
        self.code = code
        self.reason = reason


def source_of(resource: Resource) -> str:
    return f"{resource.get('resourceType', 'Resource')}/{resource.get('id', '(no id)')}"[:240]


def listed(element: Any) -> list[Any]:
    """An element that repeats in one FHIR version and not in another."""
    return element if isinstance(element, list) else [] if element is None else [element]


def codings_of(codeable: Element) -> list[Element]:
    codings: list[Element] = codeable.get("coding") or []
    return codings


def status_codes(status: Any) -> set[str]:
    """A Condition's status: a string before R4, and since then any number of codings."""
    if not status:
        return set()
    if isinstance(status, str):
        return {status.lower()}
    return {coding.get("code", "").lower() for coding in codings_of(status)} - {""} or {
        status.get("text", "").lower()
    } - {""}


def wording(codeable: Element) -> str:
    """What a person would read as the concept's name."""
    names = [codeable.get("text"), *(coding.get("display") for coding in codings_of(codeable))]
    return " ".join(filter(None, names))


def subject_of(resource: Resource) -> str | None:
    """The reference to whom the resource is about. A logical one is given as a search."""
    subject = resource.get("subject") or resource.get("patient")
    if not isinstance(subject, dict):
        return None if subject is None else str(subject)
    if reference := subject.get("reference"):
        return str(reference)
    identifier = subject.get("identifier")
    return identifier_reference(identifier) if isinstance(identifier, dict) else None


def identifier_reference(identifier: Element) -> str:
    return f"Patient?identifier={identifier.get('system', '')}|{identifier.get('value')}"


def referenced_id(reference: str, resource_type: str) -> str | None:
    """The id in a relative, absolute or versioned reference. Servers keep a urn:uuid as the id."""
    if reference.startswith("urn:uuid:"):
        return reference.removeprefix("urn:uuid:")
    *path, last = reference.partition("/_history/")[0].split("/")
    return last if not path or path[-1] == resource_type else None


def server_message(outcome: Resource) -> str:
    """The warnings and errors of an OperationOutcome, without Epic's note of an empty search."""
    try:
        return " ".join(
            issue.get("diagnostics") or details.get("text") or issue["code"]
            for issue in outcome["issue"]
            for details in [issue.get("details", {})]
            if issue["severity"] != "information"
            and all(coding.get("code") != "4101" for coding in codings_of(details))
        )[:300]
    except MALFORMED:
        return ""
