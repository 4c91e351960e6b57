"""A chart read as far as needed to tell whether the patient has COVID-19."""

from functools import cached_property

from msgspec import Struct

from fhir_mapping import patient
from fhir_mapping.chart import Chart
from fhir_mapping.conditions import read_problems
from fhir_mapping.elements import source_of
from fhir_mapping.encounters import Stay, Visit, present_stay, read_visits
from fhir_mapping.episode import belongs_to, dated, has_ended, infections, may_be_current
from fhir_mapping.evidence import admitted_for_covid, find_evidence
from fhir_mapping.observations import file_observations
from fhir_mapping.record import Record
from fhir_mapping.searches import ELIGIBILITY_KEYS
from fhir_mapping.terminology import Terminology
from fhir_mapping.times import DAY, Span
from modeling.presentation import Eligibility

OTHER_VERSION = "The chart is not FHIR R4; only what means the same in R4 was read."


class Current(Struct, frozen=True):
    """A current episode of COVID-19."""

    diagnosed: Span | None  # None: the chart does not say when
    recorded: float
    stay: Stay | None


class Declined(Struct, frozen=True):
    eligibility: Eligibility
    reason: str


class Case:
    def __init__(self, chart: Chart, terminology: Terminology) -> None:
        self.record = Record(chart, terminology)
        self.problems = read_problems(self.record)
        self.filing = file_observations(self.record)
        self.evidence = find_evidence(self.record, self.problems, self.filing)
        if self.evidence:
            self.evidence = dated(self.evidence, self.visits)
        else:
            self.evidence = admitted_for_covid(self.record)

    @cached_property
    def visits(self) -> list[Visit]:
        return read_visits(self.record)

    def death_by(self, as_of: float) -> Span | None:
        """By the Patient, or by a discharge disposition where the Patient has not caught up."""
        death = patient.death(self.record)
        if self.evidence and death in (None, patient.UNDATED):
            ends = [visit.end for visit in self.visits if visit.died and visit.closed]
            death = Span(min(ends), min(ends)) if ends else death
        return death if death and death.start <= as_of else None

    def episode_at(self, as_of: float) -> Current | Declined:
        if not self.evidence:
            return self._none_found(self._why_not_covid())
        record, rules = self.record, self.record.terminology.rules
        stay = present_stay(record, self.visits, as_of)
        known = infections(rules, self.evidence, as_of)
        reason = self._why_not_covid()
        for infection in known[-1:]:
            recent = infection.last >= as_of - rules.current_days * DAY
            day = record.calendar.day(infection.diagnosed.start)
            if has_ended(infection.ended, stay, as_of):
                reason = f"The COVID-19 diagnosed on {day} has resolved."
            elif recent or (stay and belongs_to(rules, infection, stay)):
                return Current(infection.diagnosed, infection.recorded, stay)
            elif self._setting_is_unknown(infection.last, stay, as_of):
                return Declined(
                    "unknown",
                    f"COVID-19 was diagnosed on {day}, and the encounters that would show "
                    "whether that stay continues could not be retrieved.",
                )
            else:
                reason = (
                    f"The COVID-19 diagnosed on {day} is neither from the last "
                    f"{rules.current_days:g} days nor part of a present stay."
                )

        possible = [
            each
            for each in self.evidence
            if (each.doubt or not each.time or each.time.vague)
            and may_be_current(record, each, stay, as_of)
        ]
        undated = sorted(source_of(each.resource) for each in possible if not each.doubt)
        if undated and not known:
            return Current(None, as_of, stay)
        if undated:  # quite likely the old episode's entry, left active
            advice = f"{undated[0]} shows COVID-19 but has no date. Date it, or mark it resolved."
            return Declined("insufficient-data", advice)
        if possible:
            return Declined("insufficient-data", min(each.doubt or "" for each in possible))
        return self._none_found(reason)

    def _setting_is_unknown(self, diagnosed: float, stay: Stay | None, as_of: float) -> bool:
        """A long stay can outlast what counts as recent."""
        chart, rules = self.record.chart, self.record.terminology.rules
        return (
            stay is None
            and chart.searches.get("encounters") != "complete"
            and diagnosed >= as_of - rules.linked_days * DAY
        )

    def _why_not_covid(self) -> str:
        for problem in self.problems.known:
            suspected = "suspected-covid" in problem.names and problem.state == "present"
            if suspected or ("covid" in problem.names and problem.state == "unconfirmed"):
                return "COVID-19 has been suspected, but no current episode is confirmed."
        return "No current COVID-19: there is no confirmed diagnosis or positive test."

    def _none_found(self, reason: str) -> Declined:
        """Finding nothing counts only if everything that could show COVID-19 was read."""
        record = self.record
        lacking = [key for key in ELIGIBILITY_KEYS if record.chart.searches.get(key) != "complete"]
        if lacking:
            return Declined(
                "unknown",
                f"COVID-19 cannot be ruled out: the {' and '.join(lacking)} are missing or "
                "incomplete. Supply all Conditions and laboratory Observations.",
            )
        if record.unreadable:
            source = min(map(source_of, record.unreadable))
            advice = f"COVID-19 cannot be ruled out: {source} cannot be read. Correct or map it."
            return Declined("unknown", advice)
        return Declined(
            "not-eligible", f"{reason} {OTHER_VERSION}" if record.other_version else reason
        )
