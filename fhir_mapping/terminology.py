"""Everything that the mapping knows, loaded once: the shipped files and the site's additions."""

import difflib
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
from pydantic import ValidationError

from fhir_mapping.codes import CodeTable, Concept
from fhir_mapping.rules import CodeList, EpisodeRules, FeatureCodes, OxygenRules, Vocabulary
from fhir_mapping.site_codes import SiteCode, SiteTerminology, read_concept_map
from fhir_mapping.times import DAY, HOUR
from modeling.catalogue import Catalogue
from modeling.datafiles import describe, load_yaml
from modeling.errors import InputError
from modeling.units import Conversion, UnknownUnit, conversion

__all__ = ["SiteTerminology", "Terminology", "load_terminology"]

DEVICE = "oxygen-device"
_QUESTIONS = {"covid-test", "organism-test", "symptom-report", "symptom-onset", DEVICE}
_NEVER_CODED = {"age", "male", "vaccine_doses"}  # these come from Patient and Immunization
_ANSWERS = {"present", "absent", "undetermined"}
_CLASSES = {"inpatient", "emergency", "outpatient"}


class Terminology:
    def __init__(self, config: Path, catalogue: Catalogue, time_zone: str) -> None:
        self.catalogue = catalogue
        self.zone = ZoneInfo(time_zone)
        self.rules = load_yaml(config / "episodes.yaml", EpisodeRules)
        self.oxygen = load_yaml(config / "oxygen.yaml", OxygenRules)
        self.vocabulary = load_yaml(config / "terminology.yaml", Vocabulary)
        self.questionnaire = msgspec.json.decode((config / "questionnaire.json").read_bytes())
        self.features = {name: _feature_codes(name, catalogue) for name in catalogue}
        # What a complete Condition search can rule out.
        self.diagnoses = [
            name
            for name, feature in catalogue.items()
            if feature.kind == "flag" and feature.group in ("disease", "history")
        ]
        self.differential = {
            name: codes.percent for name, codes in self.features.items() if codes.percent
        }
        self.look_back = {name: self._look_back(name) for name in catalogue}
        self.codes = CodeTable(self.vocabulary.systems)
        self.site_codes: list[tuple[str, str, Concept]] = []
        self.site_units: dict[tuple[str, str], str] = {}

    def concept(self, name: str, **details: str | None) -> Concept:
        series = (DEVICE,) if name in self.oxygen.devices else ()
        if name in _QUESTIONS or name in self.catalogue:
            series = (name,)
        return Concept(
            frozenset([name]),
            series,
            details.get("basis"),
            details.get("unit"),
            details.get("note"),
        )

    def conversion(self, name: str, unit: str, basis: str | None) -> Conversion:
        """As `modeling.units.conversion`, with the site's own spellings."""
        return conversion(self.catalogue[name], self.site_units.get((name, unit), unit), basis)

    def _look_back(self, name: str) -> float:
        """How old, in seconds, a value from before the index time may be."""
        group = self.catalogue[name].group
        if group in ("vital", "lab") and not self.features[name].look_back_days:
            return self.rules.look_back_hours["lab" if group == "lab" else "vital"] * HOUR
        days = self.rules.symptom_days if group == "symptom" else float("inf")
        return (self.features[name].look_back_days or days) * DAY


def load_terminology(config: Path, catalogue: Catalogue, site: SiteTerminology) -> Terminology:
    terminology = Terminology(config, catalogue, site.time_zone)
    _add_shipped_codes(terminology)
    for number, unit in enumerate(site.units):
        entry = f"terminology.units.{number} ({unit.unit})"
        _check_name(entry, unit.feature, list(catalogue))
        # A test's own code gives the basis, so any will do here.
        basis = next((b for b in catalogue[unit.feature].bases if b in unit.means), None)
        basis = basis or next(iter(catalogue[unit.feature].bases), None)
        _check_unit(entry, terminology, unit.feature, unit.means, basis)
        terminology.site_units[unit.feature, unit.unit] = unit.means
    for number, code in enumerate(site.codes):
        entry = f"terminology.codes.{number} ({code.code})"
        concept = _site_concept(entry, terminology, code)
        _add_site_code(entry, terminology, code.system, code.code, concept)
    for path in site.concept_maps:
        for system, local, concept in list(read_concept_map(path, terminology.codes)):
            _add_site_code(f"{path} ({local})", terminology, system, local, concept)
    return terminology


def _feature_codes(name: str, catalogue: Catalogue) -> FeatureCodes:
    try:
        return FeatureCodes.model_validate(catalogue[name].chart)
    except ValidationError as error:
        raise InputError(f"Correct the chart section of {name}. {describe(error)}") from error


def _add_shipped_codes(terminology: Terminology) -> None:
    table, concept = terminology.codes, terminology.concept

    def add(codes: CodeList | None, meaning: Concept) -> None:
        for system, code in codes.pairs() if codes else ():
            table.add(system, code, meaning)

    for name, codes in terminology.vocabulary.concepts.items():
        add(codes, concept(name))
    for name, device in terminology.oxygen.devices.items():
        add(device.codes, concept(name))
    add(terminology.oxygen.asked_by, concept(DEVICE))
    for name, feature in terminology.features.items():
        add(feature, concept(name))
        add(feature.absent, concept(f"absent:{name}"))
        add(feature.opposite, concept(name, basis="opposite"))
        add(feature.lasting, concept(name) | concept(f"lasting:{name}"))
        add(feature.chronic, concept(name) | concept(f"chronic:{name}"))
        for prefix in feature.not_icd10:
            table.add_icd_exception(prefix, name)
        for basis, loincs in feature.by_basis.items():
            for code in loincs:
                table.add("loinc", code, concept(name, basis=basis))
        for code, note in feature.notes.items():
            table.add("loinc", code, concept(name, note=note))
        for points, code in enumerate(feature.scale, start=1):
            table.add("loinc", code, Concept(frozenset([f"score:{name}"]), score=points))
    # An answer has no code but its linkId, so a questionnaire's URL serves as a code system.
    for item in terminology.questionnaire["item"]:
        meaning = table.meaning({"coding": item["code"]})
        table.add(terminology.questionnaire["url"], item["linkId"], meaning)


def _site_concept(entry: str, terminology: Terminology, code: SiteCode) -> Concept:
    coded = [name for name in terminology.catalogue if name not in _NEVER_CODED]
    others = [*terminology.vocabulary.concepts, *terminology.oxygen.devices, DEVICE]
    _check_name(entry, code.feature, coded + others)
    feature = terminology.catalogue.get(code.feature)
    if code.basis and not (feature and code.basis in feature.bases):
        bases = " or ".join(feature.bases) if feature and feature.bases else "left out"
        raise InputError(f"Correct {entry}: the basis of {code.feature} must be {bases}.")
    if code.unit:
        _check_unit(entry, terminology, code.feature, code.unit, code.basis)
    return terminology.concept(code.feature, basis=code.basis, unit=code.unit)


def _add_site_code(
    entry: str, terminology: Terminology, system: str, code: str, concept: Concept
) -> None:
    """A diagnosis may belong to several groups, but a measurement or an answer is one thing."""
    catalogue, known = terminology.catalogue, terminology.codes.lookup(system, code).names
    names = known | concept.names
    measured = {name for name in names if name in catalogue and catalogue[name].kind == "number"}
    for rivals in (measured, names & _ANSWERS, names & _CLASSES):
        if known and len(rivals) > 1:
            raise InputError(
                f"Correct {entry}: it cannot mean both {' and '.join(sorted(rivals))}."
            )
    terminology.codes.add(system, code, concept)
    terminology.site_codes.append((system, code, concept))


def _check_name(entry: str, name: str, names: list[str]) -> None:
    if name not in names:
        close = difflib.get_close_matches(name.lower(), names, n=1)
        advice = f"Did you mean {close[0]}?" if close else "docs/features.md lists them."
        raise InputError(f"Correct {entry}: {name} is not a feature that can be mapped. {advice}")


def _check_unit(
    entry: str, terminology: Terminology, name: str, unit: str, basis: str | None
) -> None:
    feature = terminology.catalogue.get(name)
    if feature is None or feature.kind == "flag":
        raise InputError(f"Correct {entry}: {name} has no unit.")
    try:
        terminology.conversion(name, unit, basis)
    except UnknownUnit as error:
        raise InputError(f"Correct {entry}: {error}") from error
