import json
from datetime import UTC

from fhir.resources.R4B.riskassessment import RiskAssessment

from cds_hooks.cards.policy import CardPolicy
from cds_hooks.cards.writer import CardWriter
from cds_hooks.risk_assessment import risk_assessment
from covid_risk.shipped import CONFIG
from modeling.presentation import Value
from tests.support.assessments import CATALOGUE, assessment, estimate

WORSENING = assessment(
    estimate("low", drivers=[("diabetes", 1, 0.2, 0), ("crp", 5, -0.1, 70)]),
    estimate("very-high", drivers=[("crp", 240, 1.5, 70), ("diabetes", 1, 0.2, 0)]),
    chart={"diabetes": 1, "crp": Value(5, source="Observation/first", comparator="<"), "tsh": 2},
    newer={"crp": 240},
)


def drivers(prediction):
    found = [each for each in prediction["extension"] if each["url"] == "urn:covid-risk:driver"]
    return [{k: v for part in each["extension"] for k, v in part.items()} for each in found]


def test_the_worse_prediction_comes_first_as_a_percentage_with_its_drivers():
    resource = risk_assessment(WORSENING, CATALOGUE)
    RiskAssessment.model_validate_json(json.dumps(resource))
    assert (resource["resourceType"], resource["status"]) == ("RiskAssessment", "final")
    assert resource["subject"] == {"reference": "Patient/synthetic-1"}
    worse, first = resource["prediction"]
    assert (worse["probabilityDecimal"], first["probabilityDecimal"]) == (52, 1.2)
    assert [each["code"] for each in worse["qualitativeRisk"]["coding"]] == ["high", "very-high"]
    assert "not validated" in worse["rationale"]
    crp, diabetes = drivers(worse)
    assert (crp["valueQuantity"], crp["valueDecimal"]) == ({"value": 240, "unit": "mg/L"}, 1.5)
    assert diabetes["valueBoolean"] is True
    assert drivers(first)[1]["valueQuantity"]["comparator"] == "<"


def test_the_basis_is_what_the_model_read():
    basis = [each["reference"] for each in risk_assessment(WORSENING, CATALOGUE)["basis"]]
    assert basis == ["Observation/crp", "Observation/diabetes", "Observation/first"]


def test_no_score_is_no_prediction():
    resource = risk_assessment(assessment(reason="An age is needed."), CATALOGUE)
    assert (resource["status"], resource["note"]) == ("cancelled", [{"text": "An age is needed."}])
    assert "prediction" not in resource


def test_a_site_can_have_it_suggested():
    def card(each, **policy):
        return CardWriter(CONFIG, CATALOGUE, CardPolicy(**policy), UTC).card(each)

    assert "suggestions" not in card(WORSENING)
    assert "suggestions" not in card(assessment(reason="No age."), suggest_risk_assessment=True)
    suggesting = card(WORSENING, suggest_risk_assessment=True)
    [suggestion] = suggesting["suggestions"]
    [action] = suggestion["actions"]
    assert (suggesting["selectionBehavior"], action["type"]) == ("any", "create")
    assert action["resource"] == risk_assessment(WORSENING, CATALOGUE)
