"""A site's own codes and units, and the survey that helps to find them."""

import json

import pytest
from pydantic import ValidationError

from fhir_mapping.envelopes import charts_in
from fhir_mapping.searches import searches
from fhir_mapping.survey import survey
from modeling.errors import InputError
from tests.support.fhir import (
    CRP,
    DIABETES,
    LOINC,
    added,
    bundle,
    coded,
    condition,
    encounter,
    mapped,
    observation,
    patient,
    resource,
    shipped_terminology,
    site_terminology,
    swab,
    when,
)

LOCAL = "urn:example:local"


def local(code):
    return coded(code, LOCAL)


def entry(code, feature, **details):
    return {"system": LOCAL, "code": code, "feature": feature, **details}


def concept_map(tmp_path, code, equivalence="equivalent"):
    element = {"code": "N2", "target": [{"code": code, "equivalence": equivalence}]}
    group = {"source": LOCAL, "target": LOINC, "element": [element]}
    path = tmp_path / "map.json"
    path.write_text(json.dumps({"resourceType": "ConceptMap", "group": [group]}), "utf-8-sig")
    return path


def test_own_codes_and_units():
    terminology = site_terminology(
        codes=[
            entry(1042, "crp", unit="mg/dL"),
            entry("DD", "d_dimer", basis="DDU"),
            entry("DM", "diabetes"),
            entry("q1", "cough"),
        ],
        units=[{"feature": "wbc", "unit": "Tsd/µl", "means": "10*9/L"}],
    )
    answers = [{"linkId": "q1", "answer": [{"valueString": "Yes"}]}]
    form = {"questionnaire": LOCAL, "status": "completed", "authored": when(1), "item": answers}
    assert added(
        observation(local("1042"), 12),
        observation(local("DD"), 300, "ng/mL"),
        observation("6690-2", valueQuantity={"value": 7, "unit": "Tsd/µl"}),
        condition(local("DM")),
        resource("QuestionnaireResponse", **form),
        terminology=terminology,
    ) == {"crp": 120, "d_dimer": 600, "wbc": 7, "diabetes": 1, "cough": 1}
    assert f"{LOCAL}%7Cq1" in searches(terminology)["symptoms"].template


def test_own_tests_results_and_encounter_classes():
    codes = [entry("PCR", "covid-test"), entry("+", "present"), entry("3", "inpatient")]
    chart = swab(local("+"), code=local("PCR")), encounter(**{"class": local("3")["coding"][0]})
    presentation = mapped(patient(), *chart, terminology=site_terminology(codes=codes))
    assert (presentation.eligibility, presentation.setting) == ("eligible", "hospital")


def test_a_unit_alias_takes_its_basis_from_the_code():
    terminology = site_terminology(units=[{"feature": "urea", "unit": "mgs", "means": "mg/dL"}])
    assert added(observation("3094-0", 42, "mgs"), terminology=terminology) == {"urea": 15}


def test_a_concept_map_passes_on_the_whole_meaning(tmp_path):
    terminology = site_terminology(concept_maps=[concept_map(tmp_path, "3094-0")])
    assert added(observation(local("N2"), 42, "mg/dL"), terminology=terminology) == {"urea": 15}


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"codes": [entry("A", "creatinin")]}, r"codes\.0 \(A\).*Did you mean creatinine"),
        ({"codes": [entry("A", "crp"), entry("A", "ldh")]}, r"codes\.1 \(A\).*crp and ldh"),
        ({"codes": [entry(CRP, "ldh") | {"system": LOINC}]}, "crp and ldh"),
        ({"codes": [entry("A", "present"), entry("A", "absent")]}, "absent and present"),
        ({"codes": [entry("A", "crp", unit="mmHg")]}, r"codes\.0.*mmHg"),
        ({"codes": [entry("A", "urea", unit="mg/dL")]}, "BUN"),
        ({"codes": [entry("A", "d_dimer", basis="BUN")]}, "FEU or DDU"),
        ({"units": [{"feature": "crp", "unit": "x", "means": "y"}]}, r"units\.0 \(x\)"),
        ({"units": [{"feature": "cough", "unit": "x", "means": "%"}]}, "cough has no unit"),
        ({"concept_maps": ["absent.json"]}, "Cannot read .*absent.json"),
    ],
)
def test_a_mistake_names_its_entry(section, message):
    with pytest.raises(InputError, match=message):
        site_terminology(**section)


def test_mistakes_in_a_concept_map_or_time_zone(tmp_path):
    with pytest.raises(InputError, match=r"N2 maps to .*3094-1"):
        site_terminology(concept_maps=[concept_map(tmp_path, "3094-1")])
    with pytest.raises(InputError, match="N2 does not always mean"):
        site_terminology(concept_maps=[concept_map(tmp_path, "3094-0", "narrower")])
    (tmp_path / "map.json").write_text("[]")
    with pytest.raises(InputError, match="must be a FHIR ConceptMap"):
        site_terminology(concept_maps=[tmp_path / "map.json"])
    with pytest.raises(ValidationError, match="not a time zone"):
        site_terminology(time_zone="Mars/Olympus")


def test_the_survey_reads_everything_at_any_time():
    chart = [
        patient(),
        observation(CRP, 12, "mg/dL", at=-9999),
        observation(CRP, 12, "furlongs"),
        observation(local("K") | {"text": "Kalium"}, 4, "mmol/L"),
        condition(DIABETES),
    ]
    findings = list(survey(charts_in(bundle(chart))[0], shipped_terminology()))
    assert [(each.feature, each.value, each.unit, each.problem) for each in findings] == [
        ("crp", 120, "mg/dL", None),
        ("crp", None, "furlongs", "unknown-unit"),
        (None, None, "mmol/L", "unmapped-code"),
        ("diabetes", 1, None, None),
    ]
    assert findings[2].codings == ((LOCAL, "K", "Kalium"),)
