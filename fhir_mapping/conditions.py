"""Conditions: what each one asserts, how firmly, and for which time."""

from math import inf
from typing import Literal

from msgspec import Struct

from fhir_mapping.chart import Resource
from fhir_mapping.elements import (
    MALFORMED,
    Unusable,
    codings_of,
    listed,
    referenced_id,
    status_codes,
)
from fhir_mapping.record import REFUSALS, Record
from fhir_mapping.times import YEAR, Span

State = Literal["present", "absent", "unconfirmed", "undetermined", "unreadable"]
ENDED_UNDATED = -inf
_ENDED = {"inactive", "resolved", "remission", "73425007", "413322009", "277022003"}
_UNCONFIRMED = {"provisional", "differential", "unconfirmed", "415684004", "410590009"}
_REFUTED = {"refuted", "410594000"}
_ABATEMENTS = ("abatementAge", "abatementRange", "abatementString", "abatementBoolean")
_ASSERTED = "http://hl7.org/fhir/StructureDefinition/condition-assertedDate"
_GM_CERTAINTY = "http://fhir.de/StructureDefinition/icd-10-gm-diagnosesicherheit"


class Problem(Struct, frozen=True):
    resource: Resource
    names: frozenset[str]
    state: State
    onset: Span | None = None
    recorded: Span | None = None
    ended: float = inf
    encounter: str | None = None

    @property
    def began(self) -> Span | None:
        """The onset, unless it is only a month or year within which the record was made."""
        onset, recorded = self.onset, self.recorded
        if onset and recorded and onset.vague and onset.start <= recorded.start <= onset.end:
            return recorded
        return onset or recorded


class Problems(Struct):
    known: list[Problem] = []  # those whose code we read
    other: list[Resource] = []  # coded as something that is no feature
    uncoded: list[Resource] = []  # text alone, or a code system that we do not have
    unreadable: int = 0


def read_problems(record: Record) -> Problems:
    codes, problems = record.terminology.codes, Problems(unreadable=len(record.unreadable))
    for condition in record.by_type["Condition"]:
        names: frozenset[str] = frozenset()
        record.other_version |= "patient" in condition or isinstance(
            condition.get("clinicalStatus"), str
        )
        try:
            record.require_ours(condition)
            code = condition.get("code") or {}
            if names := codes.meaning(code).names:
                problems.known.append(read_problem(record, condition, names))
            else:
                (problems.other if codes.knows_system(code) else problems.uncoded).append(condition)
        except REFUSALS as error:
            if isinstance(error, Unusable) and error.code != "modifier-extension":
                record.refuse(condition, error)
            elif names:
                record.refuse(condition, error)
                problems.known.append(Problem(condition, names, "unreadable"))
            else:
                record.cannot_read(condition, error)
                problems.unreadable += 1
    return problems


def read_problem(record: Record, condition: Resource, names: frozenset[str]) -> Problem:
    codes = record.terminology.codes
    verification = status_codes(condition.get("verificationStatus"))
    clinical = status_codes(condition.get("clinicalStatus"))
    if "entered-in-error" in verification | clinical:
        raise Unusable("status", "It was entered in error.")
    context = names.union(
        *(codes.meaning(each).names for each in listed(condition.get("category")))
    )
    if "cause-of-death" in context:
        raise Unusable("cause-of-death", "It is a cause of death.")
    if "family-history" in context:
        raise Unusable("family-history", "It is a relative's illness.")

    letters = _german_certainty(condition)
    stated = record.certainty(condition)
    state: State = "present"
    if stated == "undetermined":
        state = "undetermined"
    elif stated == "absent" or verification & _REFUTED or "A" in letters:
        state = "absent"
    elif stated == "unconfirmed" or verification & _UNCONFIRMED or "V" in letters:
        state = "unconfirmed"

    abated = condition.get("abatementDateTime")
    if period := condition.get("abatementPeriod"):
        abated = period.get("end") or period["start"]
    ended = inf
    if "past-illness" in names:
        ended, names = ENDED_UNDATED, names - {"covid"}
    elif abated:
        ended = record.calendar[abated].end
    elif clinical & _ENDED or "Z" in letters or any(map(condition.get, _ABATEMENTS)):
        ended = ENDED_UNDATED

    reference = (condition.get("encounter") or condition.get("context") or {}).get("reference")
    encounter = referenced_id(reference, "Encounter") if reference else None
    onset, recorded = _onset(record, condition), _recorded(record, condition)
    return Problem(condition, names, state, onset, recorded, ended, encounter)


def _onset(record: Record, condition: Resource) -> Span | None:
    period = condition.get("onsetPeriod") or {}
    if text := condition.get("onsetDateTime") or period.get("start") or period.get("end"):
        return record.calendar[text]
    try:
        if (age := condition.get("onsetAge")) and age.get("code", "a") == "a" and record.patient:
            birthday = record.calendar[record.patient["birthDate"]].start + age["value"] * YEAR
            return Span(birthday, birthday + YEAR) if 0 <= age["value"] < 130 else None
        return record.calendar.optional(condition.get("onsetString"))
    except MALFORMED:
        return None  # "since childhood", or an age without a date of birth


def _recorded(record: Record, condition: Resource) -> Span | None:
    """The date has had another name in each FHIR version."""
    text = (
        condition.get("recordedDate")
        or condition.get("assertedDate")
        or condition.get("dateRecorded")
    )
    for extension in () if text else condition.get("extension") or ():
        if extension.get("url") == _ASSERTED:
            text = extension.get("valueDateTime")
    return record.calendar.optional(text)


def _german_certainty(condition: Resource) -> list[str]:
    """ICD-10-GM: G confirmed, V suspected, A excluded, Z past."""
    return [
        extension["valueCoding"]["code"]
        for coding in codings_of(condition.get("code") or {})
        for extension in coding.get("extension") or ()
        if extension.get("url") == _GM_CERTAINTY
    ]
