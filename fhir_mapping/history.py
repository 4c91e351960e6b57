"""What the patient brought to this illness: chronic diseases, vaccination, days of symptoms."""

from math import inf

from msgspec import Struct

from fhir_mapping.blind_spots import NO_HISTORY, UNCODED_HISTORY
from fhir_mapping.chart import Resource
from fhir_mapping.conditions import ENDED_UNDATED, Problem, Problems
from fhir_mapping.elements import Unusable, listed, source_of
from fhir_mapping.episode import Window
from fhir_mapping.record import REFUSALS, Record
from fhir_mapping.timeline import Timeline
from fhir_mapping.times import DAY, Span
from modeling.presentation import Value, Values
from modeling.units import ImplausibleValue, checked

_NOT_LISTED = Value(0.0, note="not among the conditions")


class Diseases(Struct):
    at_index: Values
    learnt_later: Values  # chronic by nature, but first written down after the index window
    assumption: str | None


def chronic_diseases(record: Record, problems: Problems, window: Window, as_of: float) -> Diseases:
    diagnoses = record.terminology.diagnoses
    known: Values = {}
    later: Values = {}
    denied: Values = {}
    doubtful = set()
    for problem in sorted(problems.known, key=lambda each: source_of(each.resource)):
        for name in problem.names.intersection(diagnoses):
            try:
                if problem.state in ("undetermined", "unreadable"):
                    doubtful.add(name)
                    continue
                in_time = _known_at_index(record, problem, name, window, as_of)
            except Unusable as error:
                record.refuse(problem.resource, error, name)
                continue
            value = Value(float(problem.state == "present"), source=source_of(problem.resource))
            (denied if not value.value else known if in_time else later).setdefault(name, value)

    unread = len(problems.uncoded) + problems.unreadable
    assumption, absent = None, {}
    if not record.chart.proves_absence("conditions"):
        assumption = NO_HISTORY
    elif unread > len(problems.other) + sum("covid" not in each.names for each in problems.known):
        assumption = UNCODED_HISTORY  # a coded COVID-19 says nothing of how the history is kept
    else:
        absent = dict.fromkeys(diagnoses, _NOT_LISTED)
        if unread:
            assumption = (
                f"Entries that are unreadable or have no known code were left out: {unread}."
            )
    for name in doubtful:
        absent.pop(name, None)
    return Diseases(absent | denied | known, later, assumption)


def _known_at_index(
    record: Record, problem: Problem, name: str, window: Window, as_of: float
) -> bool:
    """False for a disease learnt of later. Refuses one that is no comorbidity at all."""
    began, codes = problem.began, record.terminology.features[name]
    if problem.state == "unconfirmed":
        raise Unusable("unconfirmed", "It is not an established diagnosis.")
    if began and began.start > as_of:
        raise Unusable("future", "It is dated after the as-of time.")
    if problem.state == "absent":
        return True
    if problem.ended < window.index.start and f"lasting:{name}" not in problem.names:
        raise Unusable("resolved", "It had ended before this illness.")
    if began is None:
        return True
    if began.end < window.index.start - record.terminology.look_back[name]:
        raise Unusable("too-old", "It began too long ago to be current.")
    # Histories are written down after arrival. Only a stated onset marks an early complication.
    acute = codes.complication and f"chronic:{name}" not in problem.names
    strict = acute and began is problem.onset
    if began.start <= (window.index.end if strict else window.closes):
        return True
    # A pregnancy, or dialysis begun in this stay, still needs its caution.
    if (acute or problem.onset is began) and name not in record.terminology.rules.cautions:
        raise Unusable("complication", "It began during this illness, so it is no comorbidity.")
    return False


def vaccine_doses(record: Record, window: Window) -> Value | None:
    """Doses before the diagnosis. Registries repeat records, so one day is one dose."""
    days, undated, numbered, uncertain = set(), set(), 0, False
    for immunization in record.by_type["Immunization"]:
        try:
            if not is_covid_dose(record, immunization):
                continue
            text = immunization.get("occurrenceDateTime") or immunization.get("date")
            given = record.calendar.optional(text)
            if given and given.start >= window.diagnosed:
                continue
            for protocol in listed(immunization.get("protocolApplied")):
                numbered = max(numbered, int(protocol.get("doseNumberPositiveInt", 0)))
            if given and not given.vague:
                days.add(record.calendar.day(given.start))
            else:
                undated.add(source_of(immunization))
        except REFUSALS as error:
            record.refuse(immunization, error, "vaccine_doses")
            uncertain |= not isinstance(error, Unusable) or error.code == "unmapped-code"
    doses = max(len(days) + len(undated), numbered)
    complete = record.chart.proves_absence("immunizations")
    if not doses and (uncertain or not complete):
        return None
    try:
        value = checked(record.terminology.catalogue["vaccine_doses"], float(doses))
    except (ImplausibleValue, OverflowError):
        return None
    return Value(value, comparator=None if complete else ">=", note="counted from immunizations")


def is_covid_dose(record: Record, immunization: Resource) -> bool:
    """Raises one of `record.REFUSALS`."""
    codes, vaccine = record.terminology.codes, immunization["vaccineCode"]
    record.require_ours(immunization)
    record.certainty(immunization)
    given = immunization.get("status") == "completed" and not any(
        immunization.get(key) for key in ("notGiven", "wasNotGiven", "isSubpotent")
    )
    if "covid-vaccine" in codes.meaning(vaccine).names:
        if not given:
            raise Unusable("status", "It is not a full dose that was given.")
        return True
    if given and not codes.knows_system(vaccine):
        raise Unusable("unmapped-code", "Its vaccine has no code that is known.")
    return False


def illness_days(timeline: Timeline, problems: Problems) -> Value | None:
    """From a stated day of onset, or else from the earliest symptom's onset."""
    record, window = timeline.record, timeline.window
    catalogue, index = record.terminology.catalogue, window.index.start
    series = timeline.get("symptom-onset")
    if series and (stated := series.newest(-inf, window.closes)):
        onsets = [(stated.value, source_of(stated.resource))]
    else:
        # An onset at the index time is only the moment of charting.
        earliest = min(window.diagnosed, index - record.terminology.rules.symptom_days * DAY)
        charted: list[tuple[Span | None, Resource]] = [
            (problem.onset, problem.resource)
            for problem in problems.known
            if problem.state == "present"
            and (problem.ended == ENDED_UNDATED or problem.ended >= window.diagnosed)
            and any(
                name in catalogue and catalogue[name].group == "symptom" for name in problem.names
            )
        ]
        onsets = [
            (onset.start, source_of(resource))
            for onset, resource in charted
            if onset
            and not onset.vague
            and earliest <= onset.start
            and onset.end <= index - DAY / 2
        ]
    if not onsets:
        return None
    began, source = min(onsets)
    days = (record.calendar.moment(index).date() - record.calendar.moment(began).date()).days
    try:
        return Value(checked(catalogue["illness_days"], float(days)), source=source)
    except ImplausibleValue:
        return None
