"""An assessment as the plain object that `covid-risk score --format jsonl` writes."""

from typing import Any

from modeling.assessment import Assessment, Estimate
from modeling.catalogue import Catalogue
from modeling.presentation import Values


def record(assessment: Assessment, catalogue: Catalogue) -> dict[str, Any]:
    """Ready for msgspec. A key is null where nothing was estimated."""
    presentation, model = assessment.presentation, assessment.model
    at_index, latest, worse = assessment.at_index, assessment.latest, assessment.worse
    return {
        "patient": presentation.patient,
        "as_of": presentation.as_of,
        "status": assessment.status,
        "reason": assessment.reason,
        "model": model and model.name,
        "model_version": model and model.version,
        "population": model and model.population,
        "recalibrated": model and model.recalibrated,
        "index_time": presentation.index_time,
        "index_complete": presentation.index_complete,
        **_risk(at_index),
        "latest": latest
        and {
            **_risk(latest),
            "time": latest.time,
            "features": _features(presentation.latest or {}, catalogue),
        },
        "worse": worse and ("latest" if worse is latest else "index"),
        "base_log_odds": worse and worse.base_log_odds,
        "drivers": worse.drivers if worse else (),
        "anomaly": worse and worse.anomaly,
        "bedside": assessment.bedside,
        "features": _features(presentation.at_index, catalogue),
        "missing": at_index.missing if at_index else (),
        "ignored": presentation.ignored,
        "assumptions": presentation.assumptions,
        "cautions": presentation.cautions,
    }


def _risk(estimate: Estimate | None) -> dict[str, Any]:
    return {
        "probability": estimate and estimate.probability,
        "range": estimate and (estimate.low, estimate.high),
        "band": estimate and estimate.band,
        "percentile": estimate and estimate.percentile,
        "thin": estimate and estimate.thin,
        "outside": estimate.outside if estimate else (),
        **({"vote": estimate.vote} if estimate and estimate.vote is not None else {}),
    }


def _features(values: Values, catalogue: Catalogue) -> dict[str, dict[str, Any]]:
    features = {}
    for name, value in values.items():
        features[name] = entry = {
            "value": value.value,
            "unit": catalogue[name].unit,
            "time": value.time,
            "source": value.source,
        }
        if value.comparator:
            entry["comparator"] = value.comparator
        if value.charted:
            entry["charted"] = value.charted
        if value.note:
            entry["note"] = value.note
    return features
