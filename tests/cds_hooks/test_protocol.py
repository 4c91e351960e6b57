"""Part of the standard at a time, against the real server."""

import json
from codecs import BOM_UTF8
from pathlib import Path

import psutil
import pytest
import requests
from fhir.resources.R4B.operationoutcome import OperationOutcome
from hypothesis import given
from hypothesis import strategies as st

from fhir_mapping.synthetic import transaction
from tests.support.hooks import hook_request, hours_ago, inpatient, without_covid, wording
from tests.support.service import FEEDBACK, PATIENT_VIEW


def refused(response, status):
    assert response.status_code == status, response.text
    return OperationOutcome.model_validate(response.json()).issue[0].diagnostics


def places(value, path=()):
    """Every value within a JSON value, with the way to it."""
    yield path, value
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(part, (*path, key))


def test_discovery_gives_each_hook_its_own_id(production):
    view, start = production.get("/cds-services").json()["services"]
    assert (view["id"], view["hook"]) == ("covid-mortality-risk", "patient-view")
    assert start["hook"] == "encounter-start"
    assert {"patient", "conditions", "encounters", "labs", "vitals"} <= view["prefetch"].keys()

    request = hook_request(inpatient())
    admitted = production.post(
        f"/cds-services/{start['id']}", request | {"hook": "encounter-start"}
    )
    assert wording(admitted.json()["cards"]) == wording(production.cards(request))


def test_an_inpatient_gets_one_card_with_no_empty_field(production):
    response = production.call(hook_request(inpatient()))
    (card,) = response.json()["cards"]
    assert card["source"]["topic"]["code"] not in ("covidRiskFailed", "covidRiskNotScored")
    assert card["links"][0]["url"].startswith("https://cds.example.org/risk/explain#")
    assert [path for path, value in places(card) if value in (None, "", [], {})] == []
    assert response.headers["Cache-Control"] == "no-store"


def test_a_patient_without_covid_gets_no_card(production):
    assert production.call(hook_request(without_covid(inpatient()))).json() == {"cards": []}


@pytest.mark.parametrize(
    "user", ["Patient/1", "RelatedPerson/1", "https://ehr.example.org/fhir/Patient/1"]
)
def test_a_patient_or_proxy_gets_no_card(production, user):
    assert production.cards(hook_request(inpatient(), user=user)) == []


def test_epics_request_is_accepted(production):
    request = hook_request(
        inpatient("e" + "A.b-" * 47),
        user="PractitionerRole/e-QokEGUJIzyynNdkCFrs9w3",
        server="https://unlisted.example.org/fhir",
        extension={"com.epic.cdshooks.request.bpa-trigger-action": "60"},
    )
    request["context"] |= {"encounterId": None, "newField": {"a": 1}}
    request["fhirAuthorization"]["scope"] = "Patient.Read (R4) " * 400
    response = production.call(BOM_UTF8 + json.dumps(request).encode())
    assert wording(response.json()["cards"]) == wording(production.cards(request)) != []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hook": "order-sign"}, "hook is patient-view"),
        ({"hook": "encounter-start"}, "hook is patient-view"),
        ({"context": None}, "context"),
        ({"context": {"userId": "Practitioner/1"}}, "patientId"),
        ({"context": {"patientId": "1"}}, "userId"),
        ({"context": {"userId": "1", "patientId": "1"}}, "userId must name"),
        ({"context": {"userId": "Practitioner/1", "patientId": "1,2"}}, "patientId"),
        ({"context": {"userId": "Practitioner/1", "patientId": ".."}}, "patientId"),
        ({"context": {"userId": "Practitioner/1", "patientId": "other"}}, "another patient"),
        ({"hookInstance": 5}, "hookInstance"),
        ({"prefetch": []}, "prefetch"),
        ({"fhirAuthorization": {"access_token": "t"}}, "fhirServer"),
        (
            {"fhirServer": "x", "fhirAuthorization": {"access_token": "t", "patient": "other"}},
            "fhirAuthorization.patient",
        ),
    ],
)
def test_a_faulty_request_is_told_the_cause(production, change, cause):
    assert cause in refused(production.call(hook_request(inpatient()) | change), 400)


@pytest.mark.parametrize("body", [b"", b'{"hook": "patient-vi', b"\xff\xfe{\0", b"<html>"])
@pytest.mark.parametrize("path", [PATIENT_VIEW, FEEDBACK, "/assess"])
def test_malformed_json_is_refused(production, path, body):
    assert "JSON" in refused(production.post(path, body), 400)


def test_unknown_routes_and_methods_get_an_operation_outcome(production):
    refused(production.post("/cds-services/other", {}), 404)
    refused(wrong := production.get(PATIENT_VIEW), 405)
    assert "POST" in wrong.headers["Allow"]
    refused(production.get("/"), 404)  # the try-it page is the sandbox's alone


def test_production_ignores_the_sandboxs_extensions(production):
    extension = {"covid-risk.as-of": "2001-01-01T00:00:00Z", "covid-risk.trace": True}
    answer = production.call(hook_request(inpatient(), extension=extension)).json()
    assert list(answer) == ["cards"]
    assert len(answer["cards"]) == 1


def test_huge_and_deep_bodies_are_refused_without_being_built(production):
    def peak():
        reports = [Path(f"/proc/{each.pid}/status").read_text() for each in production.workers()]
        return max(int(report.split("VmHWM:")[1].split()[0]) for report in reports) / 1024

    start = b'{"prefetch": {"labs": '
    oversized = requests.Request("POST", production.url + PATIENT_VIEW, data=b"{}").prepare()
    oversized.headers.update({**production.headers(PATIENT_VIEW), "Content-Length": str(2**40)})
    assert "bytes" in refused(requests.Session().send(oversized, timeout=10), 413)
    assert "bytes" in refused(production.call(b" " * 2**20 for _ in range(33)), 413)
    assert "nested" in refused(production.call(start + b"[" * 500_000), 400)
    assert "nested" in refused(production.call(start + b'{"a":' * 100_000), 400)
    assert "values" in refused(production.call(start + b"[" + b"{}," * 10_000_000), 413)
    assert not psutil.LINUX or peak() < 350  # megabytes; the last would parse to over 700


JUNK = st.sampled_from([None, "", "x", "\0", -1, 1e308, True, [], [None], {}, {"id": []}, "9999"])


@given(st.data())
def test_no_damage_to_a_request_gives_a_500_or_a_failure_card(production, data):
    request = json.loads(json.dumps(hook_request(inpatient("synthetic-1"))))
    shallow = [path for path, _ in places(request) if 0 < len(path) < 7]
    *way, last = data.draw(st.sampled_from(shallow))
    parent = request
    for key in way:
        parent = parent[key]
    parent[last] = data.draw(JUNK)
    response = production.call(request)
    assert response.status_code in (200, 400, 412)
    assert "covidRiskFailed" not in response.text


class TestAssess:
    def test_a_bundle_gives_a_risk_assessment(self, production):
        response = production.post("/assess", transaction(inpatient("synthetic-1")))
        resource = response.json()
        assert response.headers["Content-Type"] == "application/fhir+json"
        assert resource["status"] == "final"
        assert resource["subject"] == {"reference": "Patient/synthetic-1"}
        assert resource["basis"]

    def test_the_time_can_be_given(self, production):
        bundle = transaction(inpatient())
        before = production.post(f"/assess?as-of={hours_ago(48).isoformat()}", bundle).json()
        assert before["status"] == "cancelled"
        assert "as-of" in refused(production.post("/assess?as-of=yesterday", bundle), 400)

    @pytest.mark.parametrize(
        ("body", "cause"),
        [
            (lambda: {"resourceType": "Patient"}, "Bundle"),
            (lambda: {"resourceType": "Bundle"}, "atient"),
            (lambda: transaction(inpatient() + inpatient()), "2 patients"),
        ],
    )
    def test_anything_but_one_patients_bundle_is_refused(self, production, body, cause):
        assert cause in refused(production.post("/assess", body()), 400)


def test_outside_requests_get_an_answer_and_their_servers_are_not_contacted(production, samples):
    files = sorted((samples / "fhir").glob("cds-hooks-*/*.json"))
    statuses = {path.name: production.call(path.read_bytes()).status_code for path in files}
    assert statuses["current-request-1.json"] == 412
    assert set(statuses.values()) <= {200, 400, 412}
