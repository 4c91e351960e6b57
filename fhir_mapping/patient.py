"""Age, sex, death and race, from the Patient."""

from datetime import date

from fhir_mapping.chart import Chart, Resource
from fhir_mapping.elements import MALFORMED, listed, source_of
from fhir_mapping.record import REFUSALS, Record
from fhir_mapping.times import Span
from modeling.presentation import Value
from modeling.units import checked

UNDATED = Span(float("-inf"), float("inf"))
_US_CORE_RACE = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-race"


def age(record: Record, as_of: float) -> Value | None:
    """Completed years. A birth month or year alone counts from its middle."""
    patient = record.patient
    if not patient or not patient.get("birthDate"):
        return None
    try:
        record.certainty(patient)
        birth = record.calendar[patient["birthDate"][:10]]
        born: date = record.calendar.moment((birth.start + birth.end) / 2).date()
        today = record.calendar.moment(as_of).date()
        years = today.year - born.year - ((today.month, today.day) < (born.month, born.day))
        # Someone not yet born at the as-of time is no adult either.
        value = checked(record.terminology.catalogue["age"], float(max(years, 0)))
    except REFUSALS as error:
        record.refuse(patient, error, "age")
        return None
    note = "from a partial date of birth" if birth.vague else None
    return Value(value, source=source_of(patient), note=note)


def sex(record: Record) -> Value | None:
    """Unknown or other is not female: the feature is then missing."""
    patient, codes = record.patient, record.terminology.codes
    if not patient:
        return None
    try:
        extensions = {each.get("url"): each for each in patient.get("extension") or ()}
        stated = [
            extensions[url].get("valueCode") or extensions[url].get("valueCoding", {}).get("code")
            for url in record.terminology.vocabulary.sex_extensions
            if url in extensions
        ]
        for code in filter(None, [*stated, patient.get("gender")]):
            names = (codes.word(code) | codes.lookup("snomed", code)).names
            if "male" in names or "female" in names:
                return Value(float("male" in names), source=source_of(patient))
    except MALFORMED as error:
        record.refuse(patient, error, "male")
    return None


def death(record: Record) -> Span | None:
    """When the patient died; `UNDATED` if the chart says only that they did."""
    patient = record.patient or {}
    try:
        if when := patient.get("deceasedDateTime"):
            return record.calendar[when]
    except MALFORMED as error:
        record.refuse(patient, error)
        return UNDATED
    return UNDATED if patient.get("deceasedBoolean") in (True, "true") else None


def race(chart: Chart) -> str | None:
    """The US Core category, for reporting by subgroup. It is never an input."""
    try:
        names = {
            part["valueCoding"].get("display") or part["valueCoding"]["code"]
            for resource in chart.resources
            if _is_the_patient(resource, chart)
            for extension in listed(resource.get("extension"))
            if extension.get("url") == _US_CORE_RACE
            for part in extension["extension"]
            if part["url"] == "ombCategory"
        }
    except MALFORMED:
        return None
    return "More than one race" if len(names) > 1 else str(names.pop()) if names else None


def _is_the_patient(resource: Resource, chart: Chart) -> bool:
    return resource.get("resourceType") == "Patient" and resource.get("id") == chart.patient
