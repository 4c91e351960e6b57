"""Synthetic inpatients, and hook requests about them."""

from datetime import UTC, datetime, timedelta
from functools import cache
from uuid import uuid4

from covid_risk.shipped import CONFIG
from fhir_mapping.searches import as_prefetch
from fhir_mapping.synthetic import observations, patient_resources
from fhir_mapping.terminology import SiteTerminology, load_terminology
from modeling.catalogue import load_catalogue

USUAL = {
    "age": 68,
    "male": 1,
    "hypertension": 1,
    "heart_rate": 84,
    "respiratory_rate": 18,
    "systolic_bp": 128,
    "diastolic_bp": 76,
    "temperature": 37.4,
    "spo2": 96,
    "urea": 6.0,
    "crp": 60,
    "lymphocytes": 1.1,
    "platelets": 210,
}


@cache
def terminology():
    return load_terminology(CONFIG, load_catalogue(CONFIG), SiteTerminology())


def hours_ago(hours):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(hours=hours)


def inpatient(patient=None, *, at=None, later=None, **values):
    """Resources of someone admitted with COVID-19, by default five hours ago."""
    patient, at = patient or f"synthetic-{uuid4().hex}", at or hours_ago(5)
    return patient_resources(terminology(), patient, USUAL | values, at, later=later or {})


def results(patient, time, **values):
    return observations(terminology(), patient, values, time)


def without_covid(resources):
    return [each for each in resources if each["resourceType"] != "Condition"]


def patient_id(resources):
    return next(each["id"] for each in resources if each["resourceType"] == "Patient")


def hook_request(resources, *, user="Practitioner/synthetic", server=None, **fields):
    """With full prefetch, unless `prefetch` is given. `server` comes with a token."""
    request = {
        "hook": "patient-view",
        "hookInstance": str(uuid4()),
        "context": {"userId": user, "patientId": patient_id(resources)},
        "prefetch": as_prefetch(resources),
    }
    if server:
        request["fhirServer"] = server
        request["fhirAuthorization"] = {
            "access_token": "fhir-secret",
            "token_type": "Bearer",
            "expires_in": 300,
            "scope": "patient/*.read",
            "subject": "covid-risk",
        }
    return request | fields


def override(card, /, **fields):
    given = {"card": card["uuid"], "outcome": "overridden"}
    return {"feedback": [{**given, "outcomeTimestamp": "2024-05-01T10:00:00.123Z", **fields}]}


def wording(cards):
    """What the clinician reads, which leaves out each card's own uuid and link."""
    return [(card["summary"], card["indicator"], card["detail"]) for card in cards]
