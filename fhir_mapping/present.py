"""The one mapping function: a chart and an as-of time in, a presentation out."""

from datetime import datetime
from math import inf

from msgspec.structs import replace

from fhir_mapping import blind_spots, history, patient, selection
from fhir_mapping.case import OTHER_VERSION, Case, Current, Declined
from fhir_mapping.chart import Chart
from fhir_mapping.elements import MALFORMED, source_of
from fhir_mapping.encounters import hospital_stays, known_to_be_outside, present_stay
from fhir_mapping.episode import index_window
from fhir_mapping.observations import refile_by_value, time_of
from fhir_mapping.oxygen import Picked, unpaired_oxygen
from fhir_mapping.record import Record
from fhir_mapping.terminology import Terminology
from fhir_mapping.timeline import Timeline
from fhir_mapping.times import DAY, HOUR, Span
from modeling.presentation import Presentation, Setting, Value, Values


def present(
    chart: Chart, as_of: datetime, terminology: Terminology, *, course: bool = True
) -> Presentation:
    """Never raises on what a chart holds. Leave out the `course` where nothing will draw it."""
    case, now = Case(chart, terminology), as_of.timestamp()
    if case.death_by(now):
        return _declined(case.record, as_of, Declined("not-eligible", "The patient has died."))
    episode = case.episode_at(now)
    if isinstance(episode, Current) or episode.eligibility != "insufficient-data":
        return presentation_of(case, episode, as_of, course=course)
    # Whether or not it is COVID-19, the card must not hide this patient's vital signs.
    possible = Current(Span(now, now), now, present_stay(case.record, case.visits, now))
    read = presentation_of(case, possible, as_of, course=False)
    if read.eligibility == "not-eligible":
        return read
    return replace(
        read,
        eligibility="insufficient-data",
        reason=episode.reason,
        index_time=None,
        assumptions=(),
    )


def presentation_of(
    case: Case, episode: Current | Declined, as_of: datetime, *, course: bool
) -> Presentation:
    record, now = case.record, as_of.timestamp()
    terminology, chart = record.terminology, record.chart
    age = patient.age(record, now)
    if age and age.value < terminology.rules.adult_age:
        reason = f"The patient is under {terminology.rules.adult_age}; a child is not scored."
        episode = Declined("not-eligible", reason)
    if isinstance(episode, Declined):
        return _declined(record, as_of, episode)

    assumptions: list[str] = []
    timeline, setting = _timeline_and_setting(case, episode, now, assumptions)
    window = timeline.window
    truncated = any(chart.searches.get(key) == "partial" for key in ("labs", "vitals"))
    first, last = selection.at_index(timeline, truncated), selection.newest(timeline, now)
    if oxygen := unpaired_oxygen(timeline, last):
        assumptions.append(blind_spots.UNPAIRED_OXYGEN)
        if oxygen["on_oxygen"].at > last["spo2"].at:  # NEWS2 counts it; FiO2 stays with its SpO2
            last.pop("oxygen_flow", None)
            last |= {name: reading for name, reading in oxygen.items() if name != "fio2"}
    diseases = history.chronic_diseases(record, case.problems, window, now)
    background = {
        "age": age,
        "male": patient.sex(record),
        "vaccine_doses": history.vaccine_doses(record, window),
        "illness_days": history.illness_days(timeline, case.problems),
    }
    fixed = {name: value for name, value in background.items() if value} | diseases.at_index
    at_index = _merged(fixed, _values(record, first), terminology)
    latest = at_index
    if last != first or diseases.learnt_later:
        latest = _merged(fixed | diseases.learnt_later, _values(record, last), terminology)
    changed = latest != at_index

    assumptions += filter(
        None, [diseases.assumption, OTHER_VERSION if record.other_version else None]
    )
    assumptions += blind_spots.in_observations(timeline, last)
    for resource in (*case.filing.unmapped, *case.problems.other, *case.problems.uncoded):
        if record.is_ours(resource):
            record.set_aside(resource, "unmapped-code", "Its code is not that of a feature.")
        else:
            record.set_aside(resource, "other-subject", "It is about someone else.")
    moments = selection.course(timeline, first, last) if course and changed else []
    return Presentation(
        patient=chart.patient,
        as_of=as_of,
        eligibility="eligible" if age else "insufficient-data",
        reason=None if age else "The patient's age is unknown. A valid date of birth is needed.",
        setting=setting,
        index_time=record.calendar.moment(window.index.start),
        at_index=at_index,
        index_complete=not truncated,
        latest=latest if changed else None,
        course=tuple((record.calendar.moment(time), numbers) for time, numbers in moments),
        assumptions=tuple(assumptions),
        cautions=tuple(
            caution
            for name, caution in terminology.rules.cautions.items()
            if any(name in values and values[name].value for values in (at_index, latest))
        ),
        ignored=record.ignored(),
    )


def _declined(record: Record, as_of: datetime, declined: Declined) -> Presentation:
    return Presentation(
        patient=record.chart.patient,
        as_of=as_of,
        eligibility=declined.eligibility,
        reason=declined.reason,
        ignored=record.ignored(),
    )


def _timeline_and_setting(
    case: Case, episode: Current, now: float, assumptions: list[str]
) -> tuple[Timeline, Setting]:
    record, rules, stay = case.record, case.record.terminology.rules, episode.stay
    refile_by_value(record, case.filing)
    diagnosed, admitted, undated_at = episode.diagnosed, stay.start if stay else None, None
    recorded = episode.recorded if diagnosed else -inf
    if diagnosed is None:
        assumptions.append("The COVID-19 diagnosis has no exact date; it was taken as current.")
        times = _observation_times(case)
        recent = [time for time in times if now - rules.symptom_days * DAY <= time.start <= now]
        diagnosed = admitted or min(recent, default=Span(now, now))
        if not times and case.filing.series:  # a chart with no times at all is one snapshot
            assumptions.append("No result has a time; all were taken as current.")
            undated_at = diagnosed.start

    def timeline_from(admitted: Span | None) -> Timeline:
        window = index_window(rules, diagnosed, admitted, recorded)
        return Timeline(record, case.filing, case.problems.known, window, now, undated_at)

    timeline = timeline_from(admitted)
    if stay:
        return timeline, "hospital"
    if known_to_be_outside(record, case.visits, now):
        if any(
            each.last.end >= diagnosed.start for each in hospital_stays(record, case.visits, now)
        ):
            assumptions.append(
                "Has left hospital; the community model was not tested after a stay."
            )
        return timeline, "community"
    treated = _first_hospital_care(timeline)
    if treated is None:
        assumptions.append("No current encounter is known; taken to be outside hospital.")
        return timeline, "community"
    assumptions.append(
        "No current encounter is known; taken to be in hospital, from blood tests or oxygen."
    )
    if treated > timeline.window.closes:
        timeline = timeline_from(Span(treated, treated))
    return timeline, "hospital"


def _observation_times(case: Case) -> list[Span]:
    times = []
    for entries in case.filing.series.values():
        for resource, _, _ in entries:
            try:
                if case.record.is_ours(resource) and (time := time_of(case.record, resource)):
                    times.append(time)
            except MALFORMED:
                continue  # the timeline reports it
    return times


def _first_hospital_care(timeline: Timeline) -> float | None:
    """When blood was first tested, or oxygen first given, in this illness."""
    terminology = timeline.record.terminology
    since = timeline.window.opens - terminology.rules.look_back_hours["vital"] * HOUR
    times = [
        reading.at
        for series in timeline.values()
        if series.feature and series.feature.group == "lab"
        if (reading := series.first(since, inf))
    ]
    for picked in (selection.at_index(timeline, False), selection.newest(timeline, inf)):
        if (oxygen := picked.get("on_oxygen")) and oxygen.value:
            times.append(oxygen.at)
    return min(times, default=None)


def _values(record: Record, picked: Picked) -> Values:
    moment = record.calendar.moment
    return {
        name: Value(
            reading.value,
            None if reading.time is None else moment(reading.time),
            source_of(reading.resource),
            reading.comparator,
            reading.charted,
            reading.note,
        )
        for name, reading in picked.items()
    }


def _merged(fixed: Values, measured: Values, terminology: Terminology) -> Values:
    """In the catalogue's order. An Observation's "no" does not undo a diagnosis."""
    values = fixed | measured
    for name in fixed.keys() & measured.keys():
        if name in terminology.diagnoses and fixed[name].value:
            values[name] = fixed[name]
    return {name: values[name] for name in terminology.catalogue if name in values}
