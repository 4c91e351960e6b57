"""Against a FHIR server, a hook client and a validator that other people wrote."""

import shutil
import subprocess
from pathlib import Path

import pytest
import requests

from fhir_mapping.synthetic import transaction
from tests.support.hooks import hook_request, hours_ago, inpatient, wording
from tests.support.service import FEEDBACK, serve

PEER = Path(__file__).parents[1] / "support" / "medplum"


@pytest.fixture(scope="module")
def medplum():
    if not (shutil.which("node") and (PEER / "node_modules").is_dir()):
        pytest.skip("Medplum is not installed: run npm install in tests/support/medplum")
    command = ["node", "--experimental-websocket", "peer.js", "fhir-secret"]
    with subprocess.Popen(command, cwd=PEER, stdout=subprocess.PIPE, text=True) as peer:
        try:
            yield peer.stdout.readline().strip()
        finally:
            peer.terminate()


@pytest.fixture(scope="module")
def service(medplum, tmp_path_factory):
    site = {
        "fhir": {"servers": [f"{medplum}fhir"], "deadline_seconds": 20},
        "cards": {"suggest_risk_assessment": True},
    }
    with serve(tmp_path_factory.mktemp("medplum"), site=site) as service:
        yield service


@pytest.fixture(scope="module")
def chart(medplum):
    chart = inpatient(diabetes=1, cough=1, later={hours_ago(1): {"spo2": 90, "crp": 180}})
    for resource in chart + inpatient(age=90, crp=300):
        url = f"{medplum}fhir/{resource['resourceType']}/{resource['id']}"
        headers = {"Authorization": "Bearer fhir-secret"}
        requests.put(url, json=resource, headers=headers).raise_for_status()
    return chart


def test_full_paged_and_no_prefetch_give_one_card(medplum, service, chart):
    ours = hook_request(chart, server=f"{medplum}fhir")
    asked = {"service": service.get("/cds-services").json()["services"][0], **ours}

    def built(largest_page):
        requests.post(f"{medplum}largest-page", json=largest_page)
        return requests.post(f"{medplum}hook-request", json=asked).json()

    expected = wording(service.cards(ours))
    assert expected != []
    assert wording(service.cards(built(1000))) == expected
    paged = ours | {"prefetch": built(2)["prefetch"]}
    assert paged["prefetch"]["vitals"]["link"][0]["relation"] == "next"
    assert wording(service.cards(paged)) == expected
    assert wording(service.cards(ours | {"prefetch": {}})) == expected


def test_the_risk_assessment_is_valid_and_can_be_accepted(medplum, service, chart):
    def errors(resource):
        return requests.post(f"{medplum}validate", json=resource).json()

    (card,) = service.cards(hook_request(chart))
    (suggestion,) = card["suggestions"]
    suggested = suggestion["actions"][0]["resource"]
    assessed = service.post("/assess", transaction(chart)).json()
    declined = service.post("/assess", transaction(inpatient(age=12))).json()
    assert errors(suggested) == errors(assessed) == errors(declined) == []
    assert errors({**assessed, "occurrenceDateTime": "today"}) != []
    assert suggested["prediction"] == assessed["prediction"]

    accepted = {
        "card": card["uuid"],
        "outcome": "accepted",
        "acceptedSuggestions": [{"id": suggestion["uuid"]}],
        "outcomeTimestamp": "2024-05-01T10:00:00Z",
    }
    assert service.post(FEEDBACK, {"feedback": [accepted]}).ok
    assert service.cards(hook_request(chart))  # accepting is not dismissing
