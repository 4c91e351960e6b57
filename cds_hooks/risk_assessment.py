"""An assessment as a FHIR RiskAssessment."""

import re
from typing import Any

import msgspec
from fhir.resources.R4B.riskassessment import RiskAssessment

from cds_hooks.cards import wording
from modeling.assessment import Assessment, Band, Driver, Estimate, ModelFacts
from modeling.catalogue import Catalogue
from modeling.presentation import Value, Values

Element = dict[str, Any]

OURS = "urn:covid-risk"
_RISK_PROBABILITY = "http://terminology.hl7.org/CodeSystem/risk-probability"
# HL7's only code above "high" is "certain", so our own band stands beside it.
_LIKELIHOOD: dict[Band, str] = {
    "low": "low",
    "intermediate": "moderate",
    "high": "high",
    "very-high": "high",
}
_REFERENCE = re.compile(r"[A-Z][A-Za-z]+/[A-Za-z0-9.-]+")
_DRIVERS_IN_WORDS = 5


def risk_assessment(assessment: Assessment, catalogue: Catalogue) -> Element:
    """The worse prediction comes first. With no score the status is `cancelled`, with a note."""
    presentation, model = assessment.presentation, assessment.model
    notes = [assessment.reason, *presentation.cautions, *presentation.assumptions]
    resource: Element = {
        "status": "cancelled",
        "code": {"text": "COVID-19 mortality risk"},
        "subject": {"reference": f"Patient/{presentation.patient}"},
        "occurrenceDateTime": presentation.as_of,
    }
    if model and assessment.at_index:
        scored = [(assessment.at_index, presentation.at_index, wording.first_values(presentation))]
        if assessment.latest and presentation.latest:
            scored.append(
                (assessment.latest, presentation.latest, "on latest values, not validated")
            )
        scored.sort(key=lambda each: each[0] is not assessment.worse)
        sources = {
            value.source
            for _, values, _ in scored
            for name, value in values.items()
            if value.source and name in model.inputs
        }
        method = {"system": f"{OURS}:model", "code": model.name, "version": model.version}
        resource |= {
            "status": "final",
            "method": {"coding": [method], "text": f"covid-risk {model.name} {model.version}"},
            "basis": [{"reference": s} for s in sorted(sources) if _REFERENCE.fullmatch(s)] or None,
            "prediction": [_prediction(*each, model, catalogue) for each in scored],
        }
        notes.append(wording.INTENDED_USE)
    resource["note"] = [{"text": note} for note in notes if note] or None
    valid: Element = msgspec.json.decode(RiskAssessment.model_validate(resource).model_dump_json())
    return valid


def _prediction(
    estimate: Estimate, values: Values, which: str, model: ModelFacts, catalogue: Catalogue
) -> Element:
    likelihood = [
        {"system": _RISK_PROBABILITY, "code": _LIKELIHOOD[estimate.band]},
        {"system": f"{OURS}:band", "code": estimate.band},
    ]
    rationale = (
        f"{wording.capital(which)}: {wording.per_hundred(estimate.probability)} deaths per 100 "
        f"similar patients (range {wording.risk_range(estimate)}) among {model.population}."
    )
    if associations := [
        f"{wording.finding(driver.feature, values, catalogue)} {wording.odds(driver.contribution)}"
        for driver in estimate.drivers[:_DRIVERS_IN_WORDS]
    ]:
        rationale += f" Associated odds, vs a typical patient: {'; '.join(associations)}."
    uncertainty = {
        end: {"value": _percent(risk), "system": "http://unitsofmeasure.org", "code": "%"}
        for end, risk in (("low", estimate.low), ("high", estimate.high))
    }
    extensions: list[Element] = [
        {"url": f"{OURS}:uncertainty", "valueRange": uncertainty},
        {"url": f"{OURS}:percentile", "valueDecimal": round(estimate.percentile, 1)},
    ]
    if (base := estimate.base_log_odds) is not None:
        extensions.append({"url": f"{OURS}:base-log-odds", "valueDecimal": round(base, 6)})
        extensions += [_driver(each, values[each.feature], catalogue) for each in estimate.drivers]
    return {
        "extension": extensions,
        "outcome": {"text": wording.capital(model.outcome)},
        "probabilityDecimal": _percent(estimate.probability),
        "qualitativeRisk": {"coding": likelihood, "text": wording.band_name(estimate.band)},
        "rationale": rationale,
    }


def _percent(probability: float) -> float:
    """FHIR defines a RiskAssessment's decimal probability as a percentage."""
    return round(100 * probability, 6)


def _driver(driver: Driver, value: Value, catalogue: Catalogue) -> Element:
    feature = catalogue[driver.feature]
    coding = {"system": f"{OURS}:feature", "code": driver.feature, "display": feature.label}
    quantity = {"value": value.value, "comparator": value.comparator, "unit": feature.unit or None}
    flag = feature.kind == "flag"
    return {
        "url": f"{OURS}:driver",
        "extension": [
            {"url": "feature", "valueCoding": coding},
            {"url": "value"}
            | ({"valueBoolean": bool(value.value)} if flag else {"valueQuantity": quantity}),
            {"url": "log-odds", "valueDecimal": round(driver.contribution, 6)},
        ],
    }
