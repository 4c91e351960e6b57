"""The evidence of COVID-19 in a chart: confirmed diagnoses and positive tests."""

import re
from math import inf

from msgspec import Struct

from fhir_mapping.chart import Resource
from fhir_mapping.conditions import Problems, read_problem
from fhir_mapping.elements import (
    MALFORMED,
    Element,
    Unusable,
    codings_of,
    listed,
    source_of,
    wording,
)
from fhir_mapping.encounters import read_visit
from fhir_mapping.observations import (
    NO_RESULT,
    Entry,
    Filing,
    answer_of,
    has_value,
    require_valid,
    time_of,
)
from fhir_mapping.record import REFUSALS, Record
from fhir_mapping.times import Span

_ICD9 = ("http://hl7.org/fhir/sid/icd-9-cm", "urn:oid:2.16.840.1.113883.6.103")
_MENTION = re.compile(r"covid|sars.?cov|2019.?n(cov|ovel)|coronavirus (2|disease)", re.IGNORECASE)
# Our lists are flat and age. These are the names that LOINC and SNOMED CT give to what they lack.
_DIRECT_TEST = re.compile(r"\b(RNA|NAA|PCR|gene|Ag|antigen)\b", re.IGNORECASE)
_OTHER_TEST = re.compile(r"influenza|\b(flu|RSV|Ab|Ig[AGM]|antibod\w+|variant)\b", re.IGNORECASE)
_CAUSED = re.compile(r"(caused by|due to) (covid|sars|2019|severe acute resp)", re.IGNORECASE)
_NOT_NOW = re.compile(r"history|post|sequela|chronic|suspect|exposure|risk|vaccin", re.IGNORECASE)


class Evidence(Struct, frozen=True):
    resource: Resource
    time: Span | None
    recorded: Span | None = None
    ended: float = inf
    encounter: str | None = None
    # Set when it may show COVID-19 but cannot be read: what is needed. Such evidence makes nobody
    # eligible; it only stops us from saying that there is no COVID-19.
    doubt: str | None = None

    @property
    def is_test(self) -> bool:
        return self.resource.get("resourceType") != "Condition"


def find_evidence(record: Record, problems: Problems, filing: Filing) -> list[Evidence]:
    found = []
    for problem in problems.known:
        if "covid" in problem.names and problem.state == "present":
            found.append(
                Evidence(
                    problem.resource,
                    problem.began,
                    problem.recorded,
                    problem.ended,
                    problem.encounter,
                )
            )
        elif "covid" in problem.names and problem.state == "unreadable":
            found.append(_doubt(problem.resource, None, "cannot be read. Correct the diagnosis."))
    vague = [each.resource for each in problems.known if "any-coronavirus" in each.names]
    unlisted = [each for each in problems.other if _is_caused_by_covid(each["code"])]
    found += _uncoded_diagnoses(record, [*problems.uncoded, *vague, *unlisted])
    found += _uncoded_tests(record, filing.unmapped)
    for name in ("covid-test", "organism-test"):
        for entry in filing.series.pop(name, ()):
            found += _test(record, name, entry)
    return found


def admitted_for_covid(record: Record) -> list[Evidence]:
    """A reason for admission is no confirmed diagnosis, but in that stay it rules none out."""
    found, meaning = [], record.terminology.codes.meaning
    for encounter in record.by_type["Encounter"]:
        try:
            if any("covid" in meaning(each).names for each in encounter.get("reasonCode", ())):
                visit = read_visit(record, encounter)
                if visit.kind != "outpatient":
                    advice = "gives it as its reason. Record the diagnosis or the test."
                    found.append(_doubt(encounter, visit.start, advice, visit.end))
        except REFUSALS as error:
            record.refuse(encounter, error)
    return found


def is_positive(record: Record, name: str, entry: Entry) -> bool:
    """The result of a test filed under `name`. Raises one of `record.REFUSALS`."""
    resource, element, _ = entry
    require_valid(record, resource)
    if record.certainty(resource) not in (None, "present"):
        return False
    answer = answer_of(record, element)
    if name == "organism-test":
        parts = (answer_of(record, part) for part in listed(element.get("component")))
        return "absent" not in answer_of(record, resource) and "sars-cov-2" in answer.union(*parts)
    if not answer and not has_value(element):
        codes = record.terminology.codes
        flags = answer.union(
            *(codes.meaning(f).names for f in listed(element.get("interpretation")))
        )
        return "present" in flags
    positive = bool(answer & {"present", "sars-cov-2", "covid"})
    if positive == bool(answer & {"absent", "undetermined"}):
        raise Unusable("unknown-result", "Its result is not a known code or word.")
    return positive


def _test(record: Record, name: str, entry: Entry) -> list[Evidence]:
    resource, time = entry[0], None
    try:
        time = time_of(record, resource)
        return [Evidence(resource, time)] if is_positive(record, name, entry) else []
    except REFUSALS as error:
        record.refuse(resource, error)
        if isinstance(error, Unusable) and error.code == "other-subject":
            return []
        if name == "organism-test" or str(resource.get("status")) in NO_RESULT:
            return []
        return [_doubt(resource, time, "cannot be read. Correct the test, or map its result code.")]


def _is_caused_by_covid(code: Element) -> bool:
    try:
        text = wording(code)
    except MALFORMED:
        return False
    return bool(_CAUSED.search(text)) and not _NOT_NOW.search(text)


def _why_it_may_be_covid(record: Record, condition: Resource) -> str | None:
    """By its text, by a code of COVID-19 whose system is wrong, or as nothing tells what it is."""
    code, codes = condition.get("code") or {}, record.terminology.codes
    text = wording(code)
    if _MENTION.search(text) or any(
        "covid" in codes.lookup(system, coding.get("code", "")).names
        for coding in codings_of(code)
        for system in ("icd10", "snomed")
    ):
        return "mentions COVID-19 but has no known code. Code it, or map its code."
    # ICD-9-CM was retired before COVID-19, and has no code for it.
    icd9 = any(each.get("system") in _ICD9 for each in codings_of(code))
    if not (text or icd9 or codes.knows_system(code)):
        return "has neither a known code nor a name. Code it, or map its code."
    return None


def _uncoded_diagnoses(record: Record, conditions: list[Resource]) -> list[Evidence]:
    """Text never makes a diagnosis, but it can show that we must not rule one out."""
    found = []
    for condition in conditions:
        try:
            if advice := _why_it_may_be_covid(record, condition):
                problem = read_problem(record, condition, frozenset())
                if problem.state == "present":
                    found.append(_doubt(condition, problem.began, advice, problem.ended))
        except Unusable as error:
            record.refuse(condition, error)
        except MALFORMED as error:
            record.cannot_read(condition, error)
    return found


def _uncoded_tests(record: Record, unmapped: list[Resource]) -> list[Evidence]:
    found = []
    for resource in unmapped:
        try:
            if "valueQuantity" in resource or not _names_covid(record, resource.get("code") or {}):
                continue
            require_valid(record, resource)
            if "present" in answer_of(record, resource):
                advice = "is positive and mentions COVID-19, but has no known code. Map its code."
                found.append(_doubt(resource, time_of(record, resource), advice))
        except REFUSALS as error:
            record.refuse(resource, error)
    return found


def _names_covid(record: Record, code: Element) -> bool:
    text = wording(code)
    if not _MENTION.search(text):
        return False
    direct = _DIRECT_TEST.search(text) and not _OTHER_TEST.search(text)
    return bool(direct) or not record.terminology.codes.knows_system(code)


def _doubt(resource: Resource, time: Span | None, advice: str, ended: float = inf) -> Evidence:
    doubt = f"COVID-19 cannot be confirmed or ruled out: {source_of(resource)} {advice}"
    return Evidence(resource, time, ended=ended, doubt=doubt)
