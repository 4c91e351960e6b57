"""Each COVID-19 episode in a chart, with its values at the index time and how it ended."""

from datetime import datetime
from math import inf
from typing import Literal

from msgspec import Struct

from fhir_mapping import patient
from fhir_mapping.case import Case, Current
from fhir_mapping.chart import Chart
from fhir_mapping.conditions import ENDED_UNDATED
from fhir_mapping.encounters import Stay, hospital_stays
from fhir_mapping.episode import Infection, belongs_to, index_window, infections
from fhir_mapping.present import presentation_of
from fhir_mapping.terminology import Terminology
from fhir_mapping.times import DAY, HOUR, Span
from modeling.presentation import Presentation

Outcome = Literal["died", "survived", "open"]  # an open episode is not a survivor


class Episode(Struct, frozen=True):
    presentation: Presentation  # as it stood when the index window closed
    outcome: Outcome
    end: datetime | None
    encounter: str | None  # the first of its stay


def episodes(chart: Chart, as_of: datetime, terminology: Terminology) -> list[Episode]:
    """An adult's episodes: one for each hospital stay, and one for an illness that began outside.

    Someone admitted days after their diagnosis has both. Leaving them out of the community's
    episodes would leave out most of its deaths.
    """
    case, now, rules = Case(chart, terminology), as_of.timestamp(), terminology.rules
    known = infections(rules, case.evidence, now)
    if not known:
        return []
    stays = hospital_stays(case.record, case.visits, now)
    death = case.death_by(now)
    found = []
    for infection, following in zip(known, [*known[1:], None], strict=True):
        own = [
            stay
            for stay in stays
            if _is_for(case, infection, stay) and not (following and _is_for(case, following, stay))
        ]
        window = index_window(rules, infection.diagnosed, None, infection.recorded)
        admitted = own[0].start.start if own and own[0].start else inf
        if admitted > infection.diagnosed.end + rules.window_hours * HOUR:
            outcome, end = _community_outcome(case, infection, own, death, now)
            until = min(window.closes, admitted - 1)
            found.append(_episode(case, infection, None, min(until, now), outcome, end))
        for stay in own:
            outcome, end = _stay_outcome(case, stay, death, now)
            closes = index_window(rules, infection.diagnosed, stay.start).closes
            until = min(closes, max(stay.last.end, infection.diagnosed.start), now)
            found.append(_episode(case, infection, stay, until, outcome, end))
    return [
        episode
        for episode in found
        if episode.presentation.eligibility != "not-eligible"
        and episode.presentation.index_time
        # A diagnosis made after death was never there to be scored.
        and not (death and episode.presentation.index_time.timestamp() > death.end)
    ]


def _is_for(case: Case, infection: Infection, stay: Stay) -> bool:
    return (
        stay.start is not None
        and belongs_to(case.record.terminology.rules, infection, stay)
        and infection.diagnosed.start <= stay.last.end
        and (infection.ended == ENDED_UNDATED or infection.ended > stay.start.start)
    )


def _stay_outcome(
    case: Case, stay: Stay, death: Span | None, now: float
) -> tuple[Outcome, float | None]:
    last = stay.last
    end = last.end if last.closed and last.end <= now else None
    over = end is not None or (last.over and not last.closed)
    if over and last.died is not None:
        return "died" if last.died else "survived", end
    if death is patient.UNDATED:
        # With no date and no disposition, only a later encounter shows that they left alive.
        seen_again = any(each.start and each.start.start > last.end for each in case.visits)
        return "survived" if seen_again else "died", end
    if death and death.start <= last.end + case.record.terminology.rules.transfer_hours * HOUR:
        return "died", death.start
    return ("survived", end) if over else ("open", None)


def _community_outcome(
    case: Case, infection: Infection, stays: list[Stay], death: Span | None, now: float
) -> tuple[Outcome, float | None]:
    """Death within the days for which a diagnosis is current, or in a stay that it led to."""
    outcomes = [_stay_outcome(case, stay, death, now) for stay in stays]
    for outcome in outcomes:
        if outcome[0] != "survived":
            return outcome
    followed = infection.diagnosed.end + case.record.terminology.rules.current_days * DAY
    if death is patient.UNDATED:
        seen_again = any(each.start and each.start.start > followed for each in case.visits)
        return ("survived", followed) if seen_again else ("died", None)
    if death and death.start <= followed:
        return "died", death.start
    return ("survived", followed) if followed <= now else ("open", None)


def _episode(
    case: Case,
    infection: Infection,
    stay: Stay | None,
    as_of: float,
    outcome: Outcome,
    end: float | None,
) -> Episode:
    moment = case.record.calendar.moment
    current = Current(infection.diagnosed, infection.recorded, stay)
    presentation = presentation_of(case, current, moment(as_of), course=False)
    encounter = stay.visits[0].id if stay else None
    return Episode(presentation, outcome, None if end is None else moment(end), encounter)
