"""Encounters, joined into hospital stays."""

from math import inf
from typing import Literal

from msgspec import Struct, structs

from fhir_mapping.chart import Resource
from fhir_mapping.elements import Unusable, listed, referenced_id
from fhir_mapping.record import REFUSALS, Record
from fhir_mapping.times import DAY, HOUR, Span

Kind = Literal["inpatient", "emergency", "outpatient"]
_KINDS: tuple[Kind, ...] = ("inpatient", "emergency", "outpatient")
_VOID = {"cancelled", "entered-in-error"}
_OVER = {"finished", "completed", "discharged", "discontinued"}


class Visit(Struct, frozen=True):
    id: str
    kind: Kind | None  # None: a local class, which says nothing to us
    start: Span | None
    end: float  # for an encounter that was never closed, when it stops counting
    closed: bool  # `end` is the chart's own
    over: bool  # by its status now
    died: bool | None  # by its discharge disposition
    part_of: str | None = None

    def covers(self, time: float) -> bool:
        return self.start.start <= time <= self.end if self.start else not self.over


class Stay(Struct, frozen=True):
    """An emergency visit, the admission that follows it and any transfers are one stay."""

    start: Span | None  # None: a running encounter without a period
    visits: tuple[Visit, ...]

    @property
    def last(self) -> Visit:
        return max(self.visits, key=lambda visit: (visit.end, visit.id))


def read_visits(record: Record) -> list[Visit]:
    visits = []
    for encounter in record.by_type["Encounter"]:
        try:
            visits.append(read_visit(record, encounter))
        except REFUSALS as error:
            record.refuse(encounter, error)
            if not isinstance(error, Unusable) or error.code == "modifier-extension":
                # It might be the present stay, so the setting is no longer known.
                visits.append(Visit("", None, None, inf, False, False, None))
    return visits


def hospital_stays(record: Record, visits: list[Visit], as_of: float) -> list[Stay]:
    """The dated stays that had begun by the as-of time, oldest first."""
    rules = record.terminology.rules
    dated = [
        (visit.start, visit)
        for visit in visits
        if visit.kind in ("inpatient", "emergency") and visit.start and visit.start.start <= as_of
    ]
    dated.sort(key=lambda pair: (pair[0], pair[1].id))
    groups: list[list[Visit]] = []
    reach = -inf
    for start, visit in dated:
        within = groups and any(each.id == visit.part_of for each in groups[-1])
        if start.start > reach + rules.transfer_hours * HOUR and not within:
            groups.append([])
            reach = -inf
        groups[-1] = [*(_superseded(each, start.start) for each in groups[-1]), visit]
        # An old encounter that nobody closed must not swallow a much later admission.
        longest = inf if visit.closed else start.end + rules.unclosed_days["finished"] * DAY
        reach = max(reach, min(visit.end, longest))
    return [Stay(group[0].start, tuple(group)) for group in groups]


def present_stay(record: Record, visits: list[Visit], as_of: float) -> Stay | None:
    """By its period at the as-of time, whatever its status says now."""
    for stay in reversed(hospital_stays(record, visits, as_of)):
        if any(visit.covers(as_of) for visit in stay.visits):
            return stay
    undated = [
        visit
        for visit in visits
        if visit.kind in ("inpatient", "emergency") and not visit.start and visit.covers(as_of)
    ]
    return Stay(None, tuple(undated)) if undated else None


def known_to_be_outside(record: Record, visits: list[Visit], as_of: float) -> bool:
    """With no present stay: whether the encounters show that there is none."""
    current = [visit for visit in visits if visit.covers(as_of)]
    if any(visit.kind is None for visit in current):
        return False
    if any(not visit.start and visit.kind != "outpatient" for visit in visits):
        return False
    named = record.chart.encounter
    if any(visit.id == named for visit in current):
        return True
    return bool(current) or (
        record.chart.proves_absence("encounters")
        and any(visit.start and visit.start.start <= as_of for visit in visits)
        and (named is None or any(visit.id == named for visit in visits))
    )


def _superseded(visit: Visit, time: float) -> Visit:
    """A visit that was evidently over, but given no end, ends when the next one begins."""
    if visit.closed or not (visit.over or visit.kind == "emergency"):
        return visit
    return structs.replace(visit, end=time, closed=True)


def read_visit(record: Record, encounter: Resource) -> Visit:
    record.require_ours(encounter)
    record.certainty(encounter)
    status, name = encounter.get("status"), str(encounter.get("id"))
    # A booking is no admission, unless the client says that this is where the patient is.
    if status in _VOID or (status == "planned" and name != record.chart.encounter):
        raise Unusable("status", f"Its status is {status}.")
    kind, over = _kind(record, encounter), status in _OVER
    period = encounter.get("period") or encounter.get("actualPeriod") or {}
    start = record.calendar.optional(period.get("start"))
    end = record.calendar.optional(period.get("end"))
    if start and start.vague:
        start = None
    if end:
        until = end.end
    else:
        limits = record.terminology.rules.unclosed_days
        days = min(limits[kind or "inpatient"], limits["finished"] if over else inf)
        until = start.end + days * DAY if start else inf
    discharge = encounter.get("hospitalization") or encounter.get("admission") or {}
    disposition = discharge.get("dischargeDisposition")
    died = None
    if disposition:
        died = "died-in-hospital" in record.terminology.codes.meaning(disposition).names or (
            False if record.terminology.codes.knows_system(disposition) else None
        )
    part_of = referenced_id(encounter.get("partOf", {}).get("reference", ""), "Encounter")
    return Visit(name, kind, start, until, end is not None, over, died, part_of or None)


def _kind(record: Record, encounter: Resource) -> Kind | None:
    """The class is a word in DSTU2, a Coding in STU3 and R4, and CodeableConcepts in R5."""
    codes, stated = record.terminology.codes, encounter.get("class")
    if isinstance(stated, dict):
        system = stated.get("system", "encounter_class")
        names = codes.lookup(system, stated.get("code", "")).names
    elif isinstance(stated, str):
        names = (codes.word(stated) | codes.lookup("encounter_class", stated)).names
    else:
        names = frozenset().union(*(codes.meaning(each).names for each in listed(stated)))
    record.other_version |= isinstance(stated, str | list)
    return next((kind for kind in _KINDS if kind in names), None)
