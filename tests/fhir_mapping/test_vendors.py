"""The shapes of Epic, Oracle Health, GECCO and other FHIR versions."""

import pytest

from fhir_mapping.envelopes import read_result
from fhir_mapping.searches import searches
from modeling.presentation import numbers
from tests.support.fhir import (
    COUGH,
    CRP,
    DAYS,
    DIABETES,
    FIO2,
    FLOW,
    HL7,
    SPO2,
    added,
    blood_pressure,
    bundle,
    coded,
    codings,
    component,
    condition,
    covid,
    dose,
    encounter,
    inpatient,
    mapped,
    observation,
    patient,
    reasons,
    set_aside,
    shipped_terminology,
    values,
    when,
)

EPIC_LOINC = "urn:oid:1.2.246.537.6.96"
GECCO = "https://www.netzwerk-universitaetsmedizin.de/fhir/StructureDefinition"
LOGICA = "http://hl7.org/fhir/us/covid19library/StructureDefinition"


def flowsheet(*loincs):
    return codings(
        coded("8", "urn:oid:1.2.840.114350.1.13.0.1.7.2.707679"),
        coded("t1", "http://open.epic.com/FHIR/StructureDefinition/observation-flowsheet-id"),
        *(coded(loinc, EPIC_LOINC) for loinc in loincs),
        "8716-3",
        loincs[-1],
    )


def outcome(severity, code, detail=None):
    issue = {"severity": severity, "code": code}
    if detail:
        issue["details"] = coded(detail, "urn:oid:1.2.840.114350.1.13.0.1.7.2.657369")
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def modified(url, value):
    return {"modifierExtension": [{"url": url, "valueCodeableConcept": coded(value)}]}


def test_epic_flowsheet_rows():
    panel = blood_pressure(120, 60) | {"code": flowsheet("8480-6", "8462-4", "55284-4")}
    presentation = inpatient(observation(flowsheet("8867-4"), 96, "/min"), panel)
    found = numbers(presentation.at_index)
    assert [found[name] for name in ("heart_rate", "systolic_bp", "diastolic_bp")] == [96, 120, 60]
    assert presentation.ignored == ()


def test_epic_names_icd_by_its_oid():
    assert added(condition(coded("e11.9", "urn:oid:2.16.840.1.113883.6.90"))) == {"diabetes": 1}


def test_epic_sends_a_text_result_with_its_unit_in_the_reference_range():
    limits = [{"high": {"value": 1, "unit": "mg/dL"}}]
    crp = inpatient(observation(CRP, valueString="<0.5", referenceRange=limits)).at_index["crp"]
    assert (crp.value, crp.comparator, crp.charted) == (5, "<", "<0.5 mg/dL")


NEXT = [{"relation": "next", "url": "https://ehr.example/page/2"}]


@pytest.mark.parametrize(
    ("value", "completeness"),
    [
        (bundle([outcome("warning", "processing", "4101")], total=0), "complete"),
        (bundle([covid(), outcome("warning", "suppressed")], total=1), "complete"),
        (bundle([covid(), outcome("warning", "processing", "4119")]), "partial"),
        (bundle([covid(), outcome("error", "timeout")]), "partial"),
        (bundle([covid()], total=1, link=NEXT), "partial"),
        (bundle([covid()], total=40), "partial"),
        (bundle([outcome("fatal", "required", "59108")]), "unknown"),
        (outcome("error", "exception"), "unknown"),
        ("<html>Bad gateway</html>", "unknown"),
        ({"resourceType": "Bundle", "entry": "none"}, "unknown"),
        ({"resourceType": "Bundle", "type": "searchset"}, "complete"),
    ],
)
def test_how_complete_a_search_is(value, completeness):
    assert read_result(value).completeness == completeness


def test_oracle_observations():
    local = coded("703511", "https://fhir.cerner.com/ec2458f2/codeSet/72")
    assert set_aside(observation(codings(local, "2345-7"), 189)) == {"unknown-unit"}
    for reason in ("masked", "error"):
        absent = coded(reason, f"{HL7}/data-absent-reason")
        assert set_aside(observation(CRP, dataAbsentReason=absent)) == {"no-value"}
    assert added(observation(codings(local, "8331-1"), 27, "Cel")) == {"temperature": 27}
    both = [component(FLOW, 7, "L/min"), component(FIO2, 21, "%")]
    found = values(observation(SPO2, 93, "%", component=both))
    assert (found["on_oxygen"], found["fio2"]) == (1, 47)


def test_oracle_finds_blood_pressure_panels_because_vitals_go_by_category():
    assert "code=" not in searches(shipped_terminology())["vitals"].template


@pytest.mark.parametrize(("code", "name"), [(COUGH, "cough"), (DIABETES, "diabetes")])
def test_gecco_present_absent_and_unknown(code, name):
    def gecco(*verification, **elements):
        status = codings(*verification) if verification else None
        stated = {"verificationStatus": status, "category": [coded("75325-1")], **elements}
        return values(condition(code, None, clinical=None, recordedDate=when(1), **stated))

    statuses = f"{HL7}/condition-ver-status"
    assert gecco(coded("confirmed", statuses), "410605003")[name] == 1
    assert gecco(coded("refuted", statuses), "410594000")[name] == 0
    assert name not in gecco(**modified(f"{GECCO}/uncertainty-of-presence", "261665006"))


@pytest.mark.parametrize(
    ("extension", "value", "cough"),
    [
        ("certainty-of-absence", "723511001", 0),
        ("certainty-of-presence", "410605003", 1),
        ("certainty-of-presence", "410593006", None),
        ("certainty-of-presence", "415684004", None),
    ],
)
def test_logica_certainty(extension, value, cough):
    stated = condition(COUGH, 0, **modified(f"{LOGICA}/{extension}", value))
    assert values(stated).get("cough") == cough


def test_an_unknown_modifier_leaves_the_matter_unknown():
    strange = modified("urn:example:negation", "410605003")
    assert set_aside(observation(CRP, 9, "mg/L", **strange)) == {"modifier-extension"}
    presentation = inpatient(condition(DIABETES, **strange))
    assert "diabetes" not in presentation.at_index
    assert reasons(presentation) == {"modifier-extension"}
    assert mapped(patient(), covid(**strange)).eligibility == "insufficient-data"


STAY = {"start": when(0)}
VERSIONS = {
    "DSTU2": [
        encounter(**{"class": "inpatient", "subject": None, "patient": {"reference": "Patient/p"}}),
        covid(None, clinicalStatus="active", verificationStatus="confirmed", dateRecorded=when(0)),
        dose(None, date=when(-90 * DAYS), wasNotGiven=False),
        dose(None, date=when(-60 * DAYS), wasNotGiven=True),
    ],
    "STU3": [
        encounter(**{"class": {"system": "http://hl7.org/fhir/v3/ActCode", "code": "IMP"}}),
        covid(None, clinicalStatus="active", verificationStatus="confirmed", assertedDate=when(0)),
        condition(DIABETES, clinicalStatus="active", abatementBoolean=True),
        dose(None, date=when(-90 * DAYS), notGiven=False),
    ],
    "R5": [
        encounter(None, actualPeriod=STAY, **{"class": [coded("IMP", f"{HL7}/v3-ActCode")]}),
        covid(),
        dose(-90 * DAYS),
    ],
}


@pytest.mark.parametrize("version", VERSIONS)
def test_other_versions_give_the_same_features_and_say_so(version):
    crp = observation(CRP, 80, "mg/L")
    presentation = mapped(patient(), crp, *VERSIONS[version])
    assert numbers(presentation.at_index) == values(crp, dose(-90 * DAYS))
    assert presentation.setting == "hospital"
    assert ["not FHIR R4" in line for line in presentation.assumptions] == [True]
