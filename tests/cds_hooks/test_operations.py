import json
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from cds_hooks.app import create_app
from cds_hooks.audit.store import open_store
from cds_hooks.logs import JsonLines
from cds_hooks.settings import AuditSettings
from covid_risk.healthcheck import alive
from covid_risk.shipped import CONFIG
from covid_risk.site import Site
from covid_risk.wiring import load_engine
from tests.support.hooks import hook_request, inpatient, override, patient_id
from tests.support.service import FEEDBACK, PATIENT_VIEW, Issuer, eventually, free_port, serve


def test_health_needs_no_token(production):
    assert alive(int(production.url.rpartition(":")[2]))
    assert not alive(free_port())
    assert requests.get(f"{production.url}/health/ready").json()["status"] == "ready"


def test_metrics_add_up_across_workers(production):
    before = production.metric("calls_total", status="scored", outcome="shown")
    for worker in production.workers():
        worker.suspend()  # so that the other one answers
        try:
            production.cards(hook_request(inpatient()))
        finally:
            worker.resume()
    assert production.metric("calls_total", status="scored", outcome="shown") == before + 2


def test_a_connection_is_not_tied_to_one_worker_for_ever(production):
    with requests.Session() as session:
        answers = [session.get(f"{production.url}/health/live") for _ in range(100)]
    assert [each.headers["Connection"] for each in answers].count("close") >= 1
    assert [each.headers["Connection"] for each in answers].count("keep-alive") >= 98


def test_logs_and_metrics_hold_no_patient_data_or_token(production, fhir):
    fhir.reset(chart := inpatient())
    patient, headers = patient_id(chart), production.headers(PATIENT_VIEW)
    request = hook_request(chart, user="Practitioner/dr-secret", server=fhir.base, prefetch={})
    (card,) = requests.post(production.url + PATIENT_VIEW, json=request, headers=headers).json()[
        "cards"
    ]
    link = card["links"][0]["url"].partition("#")[2]
    production.post(FEEDBACK, override(card, overrideReason={"userComment": "a-comment"}))
    production.call(request | {"hook": patient, "hookInstance": [patient]})
    production.get(f"/explain/{link[:100]}?patient={patient}")
    requests.request(patient, production.url + f"/{patient}", headers={"Content-Length": patient})

    written = production.log() + production.get("/metrics").text
    token = headers["Authorization"][-40:]
    for secret in (patient, "dr-secret", "fhir-secret", "a-comment", link[:100], token):
        assert secret not in written
    events = [json.loads(line) for line in production.log().splitlines()]
    assert any(each.get("route") == FEEDBACK and each["status"] == 200 for each in events)


def test_schemathesis_finds_no_fault(tmp_path):
    with serve(tmp_path, sandbox=True) as service:
        options = (
            "--checks not_a_server_error,status_code_conformance,response_schema_conformance "
            "--phases fuzzing --max-examples 15 --seed 1 "
            "--generation-database none --suppress-health-check all"
        )
        program = Path(sys.executable).with_name("schemathesis")
        run = subprocess.run(
            [program, "run", f"{service.url}/openapi.json", *options.split()],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stdout + run.stderr
        assert service.metric("requests_total", route=PATIENT_VIEW) > 10
        assert service.metric("faults_total") == 0


def test_shutdown_finishes_the_call_under_way_and_stores_it(tmp_path, fhir):
    fhir.reset(chart := inpatient())
    release = threading.Event()
    fhir.quirk = lambda exchange: None if release.wait(20) else True
    site = {"fhir": {"servers": [fhir.base], "deadline_seconds": 20}}
    with serve(tmp_path, site=site) as service, ThreadPoolExecutor() as pool:
        answer = pool.submit(service.cards, hook_request(chart, server=fhir.base, prefetch={}))
        eventually(lambda: fhir.seen)
        service.process.terminate()
        eventually(lambda: "signal" in service.log())
        release.set()
        (card,) = answer.result()
        assert service.process.wait(20) == 0
    assert [c.id for c in open_store(AuditSettings(), tmp_path / "state").calls()] == [card["uuid"]]


def test_mutual_tls(tmp_path):
    key, name, now = Issuer().key, x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, text = os.fspath(tmp_path / "both.pem"), serialization.Encoding.PEM
    private = key.private_bytes(
        text, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "both.pem").write_bytes(certificate.public_bytes(text) + private)
    tls = {"certificate": pem, "key": pem, "client_ca": pem}
    with serve(tmp_path, site={"server": {"tls": tls}}) as service:
        assert requests.get(f"{service.url}/health/live", verify=pem, cert=pem).ok
        with pytest.raises(requests.ConnectionError):
            requests.get(f"{service.url}/health/live", verify=pem)


class TestFaultsOfOurOwn:
    """These cannot be caused from outside, so the app runs in the test's process."""

    @pytest.fixture
    def client(self, tmp_path):
        site = Site(state=tmp_path)
        engine = load_engine(site)
        app, _ = create_app(site, CONFIG, engine.terminology, engine.models, sandbox=True)
        return app.test_client()

    @pytest.mark.parametrize(
        "step",
        ["fhir.retrieval.present", "advisor.assess", "cards.writer.summary", "advisor.record"],
    )
    def test_an_exception_gives_a_card_that_says_so(self, client, monkeypatch, caplog, step):
        def broken(*_):
            raise ValueError("chart text")

        monkeypatch.setattr(f"cds_hooks.{step}", broken)
        (card,) = client.post(PATIENT_VIEW, json=hook_request(inpatient())).json["cards"]
        assert card["source"]["topic"]["code"] == "covidRiskFailed"
        (line,) = [JsonLines().format(each) for each in caplog.records if each.exc_info]
        assert "ValueError" in line
        assert "chart text" not in line

    def test_an_unwritable_state_folder_fails_readiness_but_not_the_card(self, client, tmp_path):
        for file, table in (("spool", "spool"), ("ledger", "rates")):
            with closing(sqlite3.connect(tmp_path / f"{file}.sqlite")) as connection:
                connection.execute(f"DROP TABLE {table}")
        (card,) = client.post(PATIENT_VIEW, json=hook_request(inpatient())).json["cards"]
        assert card["links"]
        assert client.post(FEEDBACK, json=override(card)).status_code == 503
        assert client.get("/health/ready").status_code == 503
