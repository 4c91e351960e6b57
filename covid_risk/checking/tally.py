"""Counts of what the mapping makes of a batch of charts. The counts of batches add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from zlib import crc32

from fhir.resources.R4B import get_fhir_model_class
from pydantic import ValidationError

from covid_risk.exports.pieces import UNREADABLE, Filed
from covid_risk.exports.workers import Recipe, engine_of
from fhir_mapping.chart import Resource
from fhir_mapping.elements import MALFORMED, source_of
from fhir_mapping.outcomes import episodes
from fhir_mapping.survey import Finding, survey
from modeling.units import ImplausibleValue, UnknownUnit

UNMAPPED = "unmapped-code"
LONGEST = 200  # characters kept of a chart's own text

Key = tuple[str, ...]


@dataclass
class Tally:
    patients: int = 0
    validated: int = 0
    resources: Counter[str] = field(default_factory=Counter)
    episodes: Counter[str] = field(default_factory=Counter)  # by setting
    patients_with: Counter[str] = field(default_factory=Counter)  # by feature
    at_index: Counter[tuple[str, str, float]] = field(default_factory=Counter)  # setting, feature
    values: Counter[tuple[str, str, float]] = field(default_factory=Counter)  # feature, unit
    implausible: Counter[Key] = field(default_factory=Counter)  # feature, unit
    unknown_units: Counter[Key] = field(default_factory=Counter)  # feature, unit, system, code
    unmapped: Counter[Key] = field(default_factory=Counter)  # type, system, code
    set_aside: Counter[Key] = field(default_factory=Counter)  # problem, feature or type
    invalid: Counter[Key] = field(default_factory=Counter)  # type, element, fault
    examples: dict[Key, str] = field(default_factory=dict)  # for keys of the last three

    def add(self, other: "Tally") -> None:
        for each in fields(self):
            mine, theirs = getattr(self, each.name), getattr(other, each.name)
            if isinstance(mine, int):
                setattr(self, each.name, mine + theirs)
            else:
                mine.update(theirs)

    def note(self, counter: Counter[Key], key: Key, example: str) -> None:
        counter[key] += 1
        self.examples.setdefault(key, example[: 2 * LONGEST])


def tally_charts(recipe: Recipe, as_of: datetime, one_in: int, charts: Iterable[Filed]) -> Tally:
    """One resource in `one_in` is validated, since that takes far longer than the mapping."""
    terminology, tally = engine_of(recipe).terminology, Tally()
    for filed in charts:
        chart = filed.chart
        tally.patients += 1
        for lost in filed.unreadable:
            tally.note(tally.set_aside, (UNREADABLE, "line"), f"{lost.source}: {lost.reason}")
        if filed.conflict:
            tally.note(
                tally.set_aside, ("shared-id", "Patient"), f"{chart.patient}: {filed.conflict}"
            )
        for number, resource in enumerate(chart.resources):
            tally.resources[str(resource.get("resourceType"))[:LONGEST]] += 1
            if crc32(f"{chart.patient} {number}".encode()) % one_in == 0:
                _validate(resource, tally)
        found = {_count(finding, tally) for finding in survey(chart, terminology)}
        for episode in episodes(chart, as_of, terminology):
            setting, values = str(episode.presentation.setting), episode.presentation.at_index
            tally.episodes[setting] += 1
            tally.at_index.update((setting, name, each.value) for name, each in values.items())
        tally.patients_with.update(filter(None, found))
    return tally


def _count(finding: Finding, tally: Tally) -> str | None:
    """Gives the feature, if the finding is a usable value of one."""
    feature, unit = finding.feature or "", (finding.unit or "")[:LONGEST]
    if finding.problem is None:
        if feature and finding.value is not None:
            tally.values[feature, unit, finding.value] += 1
        return feature
    codings = [[text[:LONGEST] for text in coding] for coding in finding.codings]
    if finding.problem == UNMAPPED:
        # Every coding is listed: the first is often a general one, such as "vital signs".
        for system, code, display in codings or [["", "", ""]]:
            key: Key = (finding.resource_type, system, code if code else f"(text) {display}")
            tally.note(tally.unmapped, key, f"{display} [{unit}]" if unit else display)
        return None
    key = (finding.problem, feature or finding.resource_type[:LONGEST])
    tally.note(tally.set_aside, key, f"{finding.source}: {finding.reason}")
    if finding.problem == UnknownUnit.code:
        tally.unknown_units[(feature, unit, *(codings[0][:2] if codings else ("", "")))] += 1
    elif finding.problem == ImplausibleValue.code:
        tally.implausible[feature, unit] += 1
    return None


def _validate(resource: Resource, tally: Tally) -> None:
    tally.validated += 1
    kind = str(resource.get("resourceType"))[:LONGEST]
    try:
        get_fhir_model_class(kind).model_validate(resource)
    except ValidationError as error:
        fault = error.errors()[0]
        element = ".".join(part for part in fault["loc"] if isinstance(part, str))
        key = (kind, element[:LONGEST], fault["msg"][:LONGEST])
        tally.note(tally.invalid, key, source_of(resource))
    except (*MALFORMED, RecursionError):  # its validators assume the shape that they check
        tally.note(tally.invalid, (kind, "", "Not the shape of a resource"), source_of(resource))
