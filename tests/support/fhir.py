"""Small FHIR resources for the mapping's tests. Times are hours after the admission."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count

from covid_risk.shipped import CONFIG
from fhir_mapping.envelopes import charts_in
from fhir_mapping.present import present
from fhir_mapping.terminology import SiteTerminology, load_terminology
from modeling.catalogue import load_catalogue
from modeling.presentation import numbers

ADMITTED = datetime(2024, 3, 10, 12, tzinfo=UTC)
DAYS = 24
LOINC, SNOMED, UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
ICD = "http://hl7.org/fhir/sid/icd-10-cm"
HL7 = "http://terminology.hl7.org/CodeSystem"
DETECTED, NOT_DETECTED = "260373001", "260415000"
DIABETES, HEART_FAILURE, COUGH = "44054006", "84114007", "49727002"
CRP, SPO2, FIO2, FLOW, PULSE = "1988-5", "59408-5", "3150-0", "3151-8", "8867-4"
_ids = count()


@cache
def catalogue():
    return load_catalogue(CONFIG)


@cache
def shipped_terminology():
    return site_terminology()


def site_terminology(**section):
    return load_terminology(CONFIG, catalogue(), SiteTerminology.model_validate(section))


def moment(hours):
    return ADMITTED + timedelta(hours=hours)


def when(hours):
    return hours if hours is None or isinstance(hours, str) else moment(hours).isoformat()


def coded(code, system=None):
    """The system follows from the code's form unless it is given."""
    if not isinstance(code, str):
        return code
    system = system or (SNOMED if code.isdigit() else LOINC if "-" in code else ICD)
    return {"coding": [{"system": system, "code": code}]}


def codings(*concepts):
    return {"coding": [coding for each in concepts for coding in coded(each)["coding"]]}


def resource(kind, **elements):
    whole = {"resourceType": kind, "id": f"r{next(_ids)}", "subject": {"reference": "Patient/p"}}
    return {key: value for key, value in (whole | elements).items() if value is not None}


def patient(**elements):
    person = {"id": "p", "subject": None, "gender": "female", "birthDate": "1950-06-15"}
    return resource("Patient", **person | elements)


def encounter(start=0, end=None, kind="IMP", **elements):
    period = {key: when(time) for key, time in (("start", start), ("end", end)) if time is not None}
    usual = {
        "status": "in-progress" if end is None else "finished",
        "class": {"system": f"{HL7}/v3-ActCode", "code": kind},
        "period": period or None,
    }
    return resource("Encounter", **usual | elements)


def condition(code, onset=-1000 * DAYS, clinical="active", verification="confirmed", **elements):
    usual = {
        "code": coded(code),
        "onsetDateTime": when(onset),
        "clinicalStatus": clinical and coded(clinical, f"{HL7}/condition-clinical"),
        "verificationStatus": verification and coded(verification, f"{HL7}/condition-ver-status"),
    }
    return resource("Condition", **usual | elements)


def covid(onset=0, **elements):
    return condition("840539006", onset, **elements)


def quantity(value, unit, **elements):
    return {"value": value} | ({"system": UCUM, "code": unit} if unit else {}) | elements


def component(code, value, unit):
    return {"code": coded(code), "valueQuantity": quantity(value, unit)}


def observation(code, value=None, unit=None, at=1, **elements):
    usual = {"status": "final", "code": coded(code), "effectiveDateTime": when(at)}
    if value is not None:
        usual["valueQuantity"] = quantity(value, unit)
    return resource("Observation", **usual | elements)


def answered(code, answer, at=1, **elements):
    return observation(code, at=at, valueCodeableConcept=coded(answer), **elements)


def swab(result=DETECTED, at=0, code="94500-6", **elements):
    return answered(code, result, at, **elements)


def blood_pressure(systolic, diastolic, **elements):
    parts = [component("8462-4", diastolic, "mm[Hg]"), component("8480-6", systolic, "mm[Hg]")]
    return observation("85354-9", component=parts, **elements)


def dose(at, code="208", **elements):
    usual = {
        "subject": None,
        "patient": {"reference": "Patient/p"},
        "status": "completed",
        "vaccineCode": coded(code, "http://hl7.org/fhir/sid/cvx"),
        "occurrenceDateTime": when(at),
    }
    return resource("Immunization", **usual | elements)


def bundle(resources, kind="collection", **elements):
    entries = [{"resource": each} for each in resources]
    return {"resourceType": "Bundle", "type": kind, "entry": entries} | elements


def mapped(*resources, at=6, terminology=None):
    (chart,) = charts_in(bundle(resources))
    return present(chart, moment(at), terminology or shipped_terminology())


def inpatient(*resources, **options):
    """The presentation of a woman of 73, admitted with COVID-19, whose chart also holds these."""
    return mapped(patient(), encounter(), covid(), *resources, **options)


def values(*resources, **options):
    return numbers(inpatient(*resources, **options).at_index)


def added(*resources, **options):
    """What these resources change in the inpatient's index values."""
    plain = values(**options)
    return {name: v for name, v in values(*resources, **options).items() if plain.get(name) != v}


def reasons(presentation):
    return {each.code for each in presentation.ignored}


def set_aside(*resources, **options):
    """The reasons given, having checked that the resources changed nothing."""
    presentation = inpatient(*resources, **options)
    assert numbers(presentation.at_index) == values(**options)
    assert presentation.latest is None
    return reasons(presentation)
