from datetime import UTC, datetime, timedelta

import pytest
import requests

from fhir_mapping.synthetic import patient_resources
from tests.support.fhir_server import fhir_server
from tests.support.hooks import USUAL, hook_request, terminology, without_covid
from tests.support.service import PATIENT_VIEW, serve

ADMITTED = datetime(2020, 3, 9, 8, tzinfo=UTC)


@pytest.fixture(scope="module")
def open_server():
    with fhir_server() as server:
        yield server


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory, open_server, listed_server):
    options = {
        "args": ["--fhir-server", open_server.base],
        "site": {"fhir": {"servers": [listed_server.base]}, "server": {"host": "0.0.0.0"}},
    }
    with serve(tmp_path_factory.mktemp("sandbox"), sandbox=True, **options) as service:
        yield service


@pytest.fixture(params=[False, True], ids=["survived", "died"])
def chart(request):
    stay = {"until": ADMITTED + timedelta(days=9), "died": request.param}
    return patient_resources(terminology(), "synthetic-2020", USUAL, ADMITTED, **stay)


def test_a_sandbox_stays_on_loopback_whatever_the_site_file_says(sandbox):
    assert f"Listening at: {sandbox.url}" in sandbox.log()


def test_the_public_sandbox_gets_a_card_for_a_chart_from_2020(sandbox, open_server, chart):
    open_server.reset(chart)
    request = hook_request(chart, fhirServer=open_server.base)
    del request["prefetch"]["vitals"]
    headers = {"Origin": "https://sandbox.cds-hooks.org", "Authorization": "Bearer its-own"}
    response = requests.post(sandbox.url + PATIENT_VIEW, json=request, headers=headers)
    assert response.headers["Access-Control-Allow-Origin"] == headers["Origin"]
    (card,) = response.json()["cards"]
    assert "scored as of 09 Mar 2020 14" in card["detail"]
    assert [each.headers["Authorization"] for each in open_server.seen] == [None]
    assert sandbox.cards(hook_request(without_covid(chart))) == []


def test_the_as_of_time_can_be_set_and_the_working_seen(sandbox, chart):
    def answer(time):
        extension = {"covid-risk.as-of": time, "covid-risk.trace": True}
        return sandbox.call(hook_request(chart, extension=extension))

    during, after = answer("2020-03-10T08:00:00Z").json(), answer("2021-01-01").json()
    assert len(during["cards"]) == 1
    assert during["extension"]["covid-risk.assessment"]["status"] == "scored"
    assert after["cards"] == []
    assert after["extension"]["covid-risk.assessment"]["reason"]
    assert answer("last March").status_code == 400


def test_only_the_command_lines_servers_are_read(sandbox, fhir, chart):
    response = sandbox.call(hook_request(chart, server=fhir.base, prefetch={}))
    assert (response.status_code, fhir.seen) == (412, [])
    assert "--fhir-server" in response.text
