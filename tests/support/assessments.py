"""Assessments made to order, so that tests of their wording do not depend on a trained model."""

from datetime import UTC, datetime, timedelta

from covid_risk.shipped import CONFIG
from modeling.assessment import Anomaly, Assessment, Driver, Estimate, ModelFacts
from modeling.bedside.scores import bedside_scores, load_bedside
from modeling.catalogue import load_catalogue
from modeling.presentation import Presentation, Value

CATALOGUE = load_catalogue(CONFIG)
BEDSIDE = load_bedside(CONFIG, CATALOGUE)
ADMITTED = datetime(2024, 3, 1, 8, 15, tzinfo=UTC)
LATER = ADMITTED + timedelta(days=2, hours=6)
NORMAL_VITALS = {"respiratory_rate": 16, "spo2": 97, "on_oxygen": 0, "systolic_bp": 120}
NORMAL_VITALS |= {"heart_rate": 70, "gcs": 15, "temperature": 37}
RISKS = {"low": 0.012, "intermediate": 0.06, "high": 0.184, "very-high": 0.52}


def values(numbers, time=ADMITTED):
    return {
        name: each
        if isinstance(each, Value)
        else Value(each, time, f"Observation/{name}".replace("_", "-"))
        for name, each in numbers.items()
    }


def estimate(band="low", *, drivers=(), flagged=False, worst=(), **changes):
    risk = changes.pop("probability", RISKS[band])
    usual = {
        "time": ADMITTED,
        "log_odds": list(RISKS).index(band) - 4.0,
        "low": risk * 0.7,
        "high": min(risk * 1.4, 1),
        "percentile": 92.2,
        "members": {},
        "base_log_odds": -3.0,
        "missing": (),
        "thin": False,
        "outside": (),
    }
    return Estimate(
        band=band,
        probability=risk,
        drivers=tuple(Driver(*driver) for driver in drivers),
        anomaly=Anomaly(1.0, 2.0, flagged, tuple(worst)),
        **usual | changes,
    )


def assessment(
    first=None, latest=None, *, chart=NORMAL_VITALS, newer=None, recalibrated=False, **presented
):
    """With no `first` estimate, of a patient who could not be scored."""
    usual = {"eligibility": "eligible", "setting": "hospital", "index_time": ADMITTED}
    presentation = Presentation(
        patient="synthetic-1",
        as_of=presented.pop("as_of", LATER if newer or not first else ADMITTED),
        at_index=values(chart),
        latest=values(chart) | values(newer, LATER) if newer else None,
        **usual | presented,
    )
    facts = ModelFacts(  # it reads the whole chart but for a TSH
        presentation.setting,
        "v1",
        (*(name for name in chart if name != "tsh"), *(first.missing if first else ())),
        "death during this stay",
        "inpatients of Exampleton in 2021",
        recalibrated,
    )
    return Assessment(
        presentation=presentation,
        status="scored" if first else "insufficient-data",
        reason=presentation.reason,
        model=facts if first else None,
        at_index=first,
        latest=latest,
        bedside=bedside_scores(presentation, BEDSIDE),
    )
