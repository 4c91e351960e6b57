"""Whether there is a current episode of COVID-19, and where its index time lies."""

from math import inf

from msgspec import Struct, structs

from fhir_mapping.conditions import ENDED_UNDATED
from fhir_mapping.elements import MALFORMED
from fhir_mapping.encounters import Stay, Visit
from fhir_mapping.evidence import Evidence
from fhir_mapping.record import Record
from fhir_mapping.rules import EpisodeRules
from fhir_mapping.times import DAY, HOUR, Span


class Infection(Struct, frozen=True):
    """Dated evidence with no long gap in it. Evidence after such a gap is a reinfection."""

    diagnosed: Span
    recorded: float  # when the first evidence reached the chart
    last: float  # the time of the newest evidence
    ended: float  # inf while it lasts
    encounters: frozenset[str]


class Window(Struct, frozen=True):
    """Where an episode's first values are looked for."""

    diagnosed: float
    index: Span  # the later of admission and diagnosis
    opens: float
    closes: float
    stay_opens: float = inf  # values of this stay are fresher than their age alone would say


def dated(evidence: list[Evidence], visits: list[Visit]) -> list[Evidence]:
    """A diagnosis without a date takes that of its encounter."""
    starts = {visit.id: visit.start for visit in visits}
    return [
        structs.replace(each, time=starts.get(each.encounter))
        if each.encounter and not each.time
        else each
        for each in evidence
    ]


def infections(rules: EpisodeRules, evidence: list[Evidence], as_of: float) -> list[Infection]:
    """Those diagnosed by the as-of time, oldest first."""
    timed = [
        (each.time, each)
        for each in evidence
        if each.time and not each.time.vague and each.time.start <= as_of and not each.doubt
    ]
    timed.sort(key=lambda pair: pair[0])
    chains: list[list[tuple[Span, Evidence]]] = []
    for time, each in timed:
        if not chains or time.start - chains[-1][-1][0].end > rules.current_days * DAY:
            chains.append([])
        chains[-1].append((time, each))
    return [_infection(rules, chain, as_of) for chain in chains]


def _infection(rules: EpisodeRules, chain: list[tuple[Span, Evidence]], as_of: float) -> Infection:
    diagnoses = [(time, each) for time, each in chain if not each.is_test]
    ended = max((each.ended for _, each in diagnoses), default=inf)
    # It is over when every diagnosis is, unless a test was positive after that.
    written = max((max(time, each.recorded or time).end for time, each in diagnoses), default=0)
    over_by = written + rules.window_hours * HOUR if ended == ENDED_UNDATED else ended
    if any(each.is_test and time.start > over_by for time, each in chain):
        ended = inf
    first = chain[0][0]
    limit = min(as_of, first.end + rules.symptom_days * DAY)
    recorded = min(
        each.recorded.end if each.recorded and time.end < each.recorded.start <= limit else time.end
        for time, each in chain
    )
    encounters = frozenset(each.encounter for _, each in diagnoses if each.encounter)
    return Infection(first, recorded, chain[-1][0].end, ended, encounters)


def belongs_to(rules: EpisodeRules, infection: Infection, stay: Stay) -> bool:
    if stay.start is None:
        return False
    linked = any(visit.id in infection.encounters for visit in stay.visits)
    days = rules.linked_days if linked else rules.current_days
    return infection.last >= stay.start.start - days * DAY


def has_ended(ended: float, stay: Stay | None, as_of: float) -> bool:
    """ "Resolved", with no date, says nothing about a time within a stay that is long over."""
    replaying = stay is not None and stay.last.over and stay.last.closed
    return ended <= as_of and not (ended == ENDED_UNDATED and replaying)


def may_be_current(record: Record, evidence: Evidence, stay: Stay | None, as_of: float) -> bool:
    """For evidence that has no exact date, or that cannot be read."""
    since = stay.start.start if stay and stay.start else as_of
    since -= record.terminology.rules.current_days * DAY
    if has_ended(evidence.ended, stay, as_of):
        return False
    if evidence.time:
        return evidence.time.start <= as_of and evidence.time.end >= since
    try:  # it cannot have been diagnosed after it was last written
        return record.calendar[evidence.resource["meta"]["lastUpdated"]].end >= since
    except MALFORMED:
        return True


def index_window(
    rules: EpisodeRules, diagnosed: Span, admitted: Span | None, recorded: float = -inf
) -> Window:
    lead_in, length = rules.lead_in_hours * HOUR, rules.window_hours * HOUR
    if admitted is None:
        # An onset can lie days before the visit at which anything was first measured.
        closes = max(diagnosed.end, recorded) + length
        return Window(diagnosed.start, diagnosed, diagnosed.start - lead_in, closes)
    index = max(diagnosed, admitted)
    # A swab taken on arrival is reported hours later; the arrival values are still the first.
    first = admitted if index.start <= admitted.end + length else index
    opens, closes = first.start - lead_in, index.end + length
    return Window(diagnosed.start, index, opens, closes, admitted.start - lead_in)
