"""Feature values written as FHIR R4: the mapping's inverse, for examples and tests."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from math import isnan
from typing import Literal
from uuid import NAMESPACE_URL, uuid5

from fhir_mapping.chart import Resource
from fhir_mapping.elements import Element
from fhir_mapping.quantities import UCUM
from fhir_mapping.rules import CodeList, System
from fhir_mapping.terminology import Terminology

Numbers = Mapping[str, float]  # by feature, in the catalogue's units; NaN is unknown
_HL7 = "http://terminology.hl7.org/CodeSystem"
_CLASSES = {"inpatient": "IMP", "emergency": "EMER", "outpatient": "AMB"}
_UNCERTAINTY = (
    "https://www.netzwerk-universitaetsmedizin.de/fhir/StructureDefinition/uncertainty-of-presence"
)
_CATEGORIES = {"vital": "vital-signs", "lab": "laboratory"}
_DEVICE_FOR = {"on_oxygen": ("room-air", "oxygen"), "ventilated": (None, "ventilator")}


def patient_resources(
    terminology: Terminology,
    patient_id: str,
    values: Numbers,
    at: datetime,
    *,
    setting: Literal["inpatient", "emergency", "outpatient"] | None = "inpatient",
    later: Mapping[datetime, Numbers] | None = None,
    until: datetime | None = None,
    died: bool = False,
    unlisted_diseases: Literal["absent", "unknown"] = "absent",
) -> list[Resource]:
    """A patient diagnosed and seen at `at`, whose encounter or life ends at `until`."""
    known = {name: value for name, value in values.items() if not isnan(value)}
    patient: Resource = {
        "resourceType": "Patient",
        "id": patient_id,
        "name": [{"family": "Synthetic", "given": [patient_id]}],
    }
    if "age" in known:  # half a year from a birthday, so that the age holds through the illness
        born = at - timedelta(days=(int(known["age"]) + 0.5) * 365.25)
        patient["birthDate"] = born.date().isoformat()
    if "male" in known:
        patient["gender"] = "male" if known["male"] else "female"
    if died:
        patient |= {"deceasedDateTime": until.isoformat()} if until else {"deceasedBoolean": True}

    covid = _coded(terminology, terminology.vocabulary.concepts["covid"], "COVID-19")
    resources = [patient, _condition(patient_id, "covid", covid, at)]
    if setting:
        resources.append(_encounter(patient_id, setting, at, until))
    resources += _diseases(terminology, patient_id, values, at, unlisted_diseases == "unknown")
    resources += _immunizations(terminology, patient_id, known.get("vaccine_doses"), at)
    for time, numbers in {at: values, **(later or {})}.items():
        resources += observations(terminology, patient_id, numbers, time)
    return resources


def observations(
    terminology: Terminology, patient_id: str, values: Numbers, time: datetime
) -> list[Resource]:
    """The vital signs, laboratory results and symptoms among `values`."""
    resources = []
    concepts, devices = terminology.vocabulary.concepts, terminology.oxygen.devices
    for name, value in values.items():
        feature = terminology.catalogue.get(name)
        if feature is None or isnan(value):
            continue
        codes: CodeList = terminology.features[name]
        result: Element
        if name in _DEVICE_FOR:
            if (device := _DEVICE_FOR[name][bool(value)]) is None:
                continue
            codes = terminology.oxygen.asked_by
            answer = _coded(terminology, devices[device].codes, devices[device].label, "snomed")
            result = {"valueCodeableConcept": answer}
        elif name == "illness_days":
            codes = concepts["symptom-onset"]
            result = {"valueDateTime": (time - timedelta(days=round(value))).isoformat()}
        elif feature.group == "symptom":
            result = {"valueBoolean": bool(value)}
        elif feature.group in _CATEGORIES:
            basis = next(iter(feature.bases), "")
            unit = next(iter(feature.units or feature.bases[basis])).replace("{number}", "1")
            if not (feature.units and codes.loinc):  # urea and D-dimer: the code gives the basis
                by_basis = terminology.features[name].by_basis
                codes = codes.model_copy(update={"loinc": next(iter(by_basis.values()))})
            quantity = {"value": float(value), "unit": feature.unit or unit, "system": UCUM}
            result = {"valueQuantity": quantity | {"code": unit}}
        else:
            continue
        category = _CATEGORIES.get(feature.group, "survey")
        system: System = "snomed" if feature.group == "symptom" else "loinc"
        resources.append(
            _resource("Observation", patient_id, f"{name}-{time.isoformat()}")
            | {
                "status": "final",
                "category": [_hl7("observation-category", category)],
                "code": _coded(terminology, codes, feature.label, system),
                "effectiveDateTime": time.isoformat(),
            }
            | result
        )
    return resources


def transaction(resources: Iterable[Resource]) -> Resource:
    """A Bundle that a FHIR server stores under the resources' own ids."""
    entries = []
    for resource in resources:
        address = f"{resource['resourceType']}/{resource['id']}"
        entries.append(
            {
                "fullUrl": f"urn:uuid:{uuid5(NAMESPACE_URL, address)}",
                "resource": resource,
                "request": {"method": "PUT", "url": address},
            }
        )
    return {"resourceType": "Bundle", "type": "transaction", "entry": entries}


def _diseases(
    terminology: Terminology, patient_id: str, values: Numbers, at: datetime, unlisted_unknown: bool
) -> list[Resource]:
    """A disease that is unknown must be written as such, since silence means absent."""
    conditions = []
    for name in terminology.diagnoses:
        value = values.get(name, float("nan") if unlisted_unknown else 0)
        if value == 0:
            continue
        codes = terminology.features[name]
        code = _coded(terminology, codes.chronic or codes, terminology.catalogue[name].label)
        wider = terminology.codes.meaning(code).names
        if isnan(value) and any(values.get(each) == 0 for each in wider):
            continue  # with no kidney disease, there is no doubt about dialysis
        condition = _condition(patient_id, name, code, at - timedelta(days=120))
        if isnan(value):
            del condition["clinicalStatus"], condition["verificationStatus"]
            unknown = _coded(terminology, CodeList.model_validate({"snomed": 261665006}), "Unknown")
            condition["modifierExtension"] = [
                {"url": _UNCERTAINTY, "valueCodeableConcept": unknown}
            ]
        conditions.append(condition)
    return conditions


def _immunizations(
    terminology: Terminology, patient_id: str, doses: float | None, at: datetime
) -> list[Resource]:
    """For no doses, one that was not given: a record without any says nothing."""
    if doses is None:
        return []
    vaccines = terminology.vocabulary.concepts["covid-vaccine"]
    return [
        _resource("Immunization", patient_id, f"dose-{dose}", subject="patient")
        | {
            "status": "completed" if doses else "not-done",
            "vaccineCode": _coded(terminology, vaccines, "COVID-19 vaccine", "cvx"),
            "occurrenceDateTime": (at - timedelta(days=90 * dose)).date().isoformat(),
        }
        for dose in range(1, max(int(doses), 1) + 1)
    ]


def _encounter(patient_id: str, setting: str, at: datetime, until: datetime | None) -> Resource:
    return _resource("Encounter", patient_id, at.isoformat()) | {
        "status": "finished" if until else "in-progress",
        "class": {"system": f"{_HL7}/v3-ActCode", "code": _CLASSES[setting]},
        "period": {"start": at.isoformat()} | ({"end": until.isoformat()} if until else {}),
    }


def _condition(patient_id: str, name: str, code: Element, onset: datetime) -> Resource:
    return _resource("Condition", patient_id, f"{name}-{onset.isoformat()}") | {
        "clinicalStatus": _hl7("condition-clinical", "active"),
        "verificationStatus": _hl7("condition-ver-status", "confirmed"),
        "category": [_hl7("condition-category", "problem-list-item")],
        "code": code,
        "onsetDateTime": onset.isoformat(),
    }


def _resource(kind: str, patient_id: str, name: str, subject: str = "subject") -> Resource:
    identity = uuid5(NAMESPACE_URL, f"{kind}/{patient_id}/{name}")
    return {
        "resourceType": kind,
        "id": str(identity),
        subject: {"reference": f"Patient/{patient_id}"},
    }


def _coded(
    terminology: Terminology, codes: CodeList, text: str, system: System = "snomed"
) -> Element:
    """A list's first code in a system, which is its most general."""
    uri = terminology.vocabulary.systems[system][0]
    return {"coding": [{"system": uri, "code": getattr(codes, system)[0]}], "text": text}


def _hl7(system: str, code: str) -> Element:
    return {"coding": [{"system": f"{_HL7}/{system}", "code": code}]}
