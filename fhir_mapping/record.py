"""One reading of a chart: its resources by type, and the list of what was set aside."""

from collections import defaultdict
from itertools import groupby

import msgspec

from fhir_mapping.chart import Chart, Resource
from fhir_mapping.elements import (
    MALFORMED,
    MALFORMED_REASON,
    Element,
    Unusable,
    identifier_reference,
    listed,
    referenced_id,
    server_message,
    source_of,
    subject_of,
)
from fhir_mapping.searches import is_garbled
from fhir_mapping.terminology import Terminology
from fhir_mapping.times import Calendar
from modeling.presentation import Ignored
from modeling.units import UnusableValue

# What a reader raises for one resource. `Record.refuse` takes any of them.
REFUSALS = (Unusable, UnusableValue, *MALFORMED)
# The refusals of a result that a clinician can see, and would expect to have been used.
FAULTS = {
    "unknown-unit", "implausible-value", "not-a-number", "ambiguous-code", "malformed", "undated",
    "no-status", "unknown-device", "only-a-bound",
}  # fmt: skip
_CERTAINTIES = {"present", "absent", "unconfirmed", "undetermined"}
_LISTED_PER_CODE = 25  # a lifetime's chart has thousands of results that are not ours


def explain(error: Exception) -> tuple[str, str]:
    """The stable code of a refusal, and its reason."""
    if isinstance(error, Unusable):
        return error.code, error.reason
    if isinstance(error, UnusableValue):
        return error.code, str(error)
    return "malformed", MALFORMED_REASON


class Record:
    def __init__(self, chart: Chart, terminology: Terminology) -> None:
        self.chart = chart
        self.terminology = terminology
        self.calendar = Calendar(terminology.zone)
        self.unreadable: list[Resource] = []  # any of these could be about COVID-19
        self.other_version = False  # some resource has the shape of DSTU2, STU3 or R5
        self._aside: list[tuple[str, str, str, str]] = []
        self.by_type: dict[str, list[Resource]] = defaultdict(list)
        by_type = self.by_type
        for resource in chart.resources:
            try:
                by_type[resource["resourceType"]].append(resource)
            except MALFORMED:
                by_type[""].append(resource if isinstance(resource, dict) else {})
        for outcome in by_type["OperationOutcome"]:
            if message := server_message(outcome):
                self.set_aside(outcome, "server-warning", f"The server said: {message}")
        self.patient = self._patient()
        identifiers = listed(self.patient.get("identifier")) if self.patient else ()
        self._subject = {"reference": f"Patient/{chart.patient}"}  # as nearly all resources say it
        self._references = {
            f"Patient/{chart.patient}",
            *chart.aliases,
            *(identifier_reference(each) for each in identifiers if isinstance(each, dict)),
        }
        for kind in filter(is_garbled, by_type):
            for resource in by_type[kind]:
                self.cannot_read(resource, ValueError("no resource type"))

    def is_ours(self, resource: Resource) -> bool:
        """A resource that names no subject came with this patient's, and counts as theirs."""
        reference = subject_of(resource)
        if reference is None or reference in self._references:
            return True
        if referenced_id(reference, "Patient") != self.chart.patient:
            return False
        self._references.add(reference)
        return True

    def require_ours(self, resource: Resource) -> None:
        if resource.get("subject") != self._subject and not self.is_ours(resource):
            raise Unusable("other-subject", "It is about someone else.")

    def certainty(self, element: Element) -> str | None:
        """What modifier extensions say: present, absent, unconfirmed or undetermined."""
        stated = set[str]()
        for extension in element.get("modifierExtension") or ():
            value = extension.get("valueCodeableConcept") or {
                "coding": listed(extension.get("valueCoding"))
            }
            names = self.terminology.codes.meaning(value).names & _CERTAINTIES
            known = (
                extension["url"].lower().endswith(self.terminology.vocabulary.certainty_extensions)
            )
            if not (known and names):
                raise Unusable("modifier-extension", "It has a modifier extension that is unknown.")
            stated |= names
        return stated.pop() if len(stated) == 1 else "undetermined" if stated else None

    def set_aside(self, resource: Resource, code: str, reason: str, feature: str = "") -> None:
        self._aside.append((code, source_of(resource), feature, reason))

    def refuse(self, resource: Resource, error: Exception, feature: str = "") -> None:
        self.set_aside(resource, *explain(error), feature)

    def cannot_read(self, resource: Resource, error: Exception) -> None:
        self.refuse(resource, error)
        if self.is_ours(resource):
            self.unreadable.append(resource)

    def ignored(self) -> tuple[Ignored, ...]:
        report = []
        for code, group in groupby(sorted(set(self._aside)), key=lambda entry: entry[0]):
            entries = list(group)
            report += [
                Ignored(source, code, reason, feature or None)
                for _, source, feature, reason in entries[:_LISTED_PER_CODE]
            ]
            if (more := len(entries) - _LISTED_PER_CODE) > 0:
                report.append(Ignored("(others)", code, f"{more} more for the same reason."))
        return tuple(report)

    def _patient(self) -> Resource | None:
        """Of several copies, the one updated last."""
        copies = [
            patient
            for patient in self.by_type["Patient"]
            if str(patient.get("id", self.chart.patient)) == self.chart.patient
        ]
        return max(copies, key=self._age_of_copy) if len(copies) > 1 else next(iter(copies), None)

    def _age_of_copy(self, patient: Resource) -> tuple[float, bytes]:
        try:
            updated = self.calendar[patient["meta"]["lastUpdated"]].start
        except MALFORMED:
            updated = 0
        return updated, msgspec.json.encode(patient, order="sorted")
