"""Missing prefetch, and FHIR servers that behave badly."""

import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from cds_hooks.fhir.client import address
from tests.support.fhir_server import fhir_server
from tests.support.hooks import (
    hook_request,
    hours_ago,
    inpatient,
    patient_id,
    results,
    without_covid,
    wording,
)

FAILED = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "timeout"}]}


@pytest.fixture
def chart(fhir):
    fhir.resources = inpatient()
    return fhir.resources


def lacking(request, *keys):
    return request | {"prefetch": {k: v for k, v in request["prefetch"].items() if k not in keys}}


@pytest.mark.parametrize("page_size", [1000, 2])
def test_no_prefetch_gives_the_card_of_full_prefetch(production, fhir, chart, page_size):
    fhir.page_size = page_size
    full = production.cards(hook_request(chart, server=fhir.base))
    assert fhir.seen == []
    fetched = production.cards(hook_request(chart, server=f"{fhir.base}/", prefetch=None))
    assert wording(fetched) == wording(full) != []
    assert {each.headers["Authorization"] for each in fhir.seen} == {"Bearer fhir-secret"}


@pytest.mark.parametrize("link", ["live", "expired", "none"])
def test_a_first_page_is_completed(production, fhir, chart, link):
    request = hook_request(chart, server=fhir.base)
    full = production.cards(request)
    fhir.page_size = 2
    vitals = request["prefetch"]["vitals"] = fhir.page(
        "Observation", {"category": "vital-signs"}, chart
    )
    if link == "expired":
        vitals["link"][0]["url"] = f"{fhir.base}/expired"
        fhir.quirk = lambda exchange: (
            exchange.reply(b"", 410) if exchange.kind == "expired" else None
        )
    elif link == "none":
        vitals["link"] = []
    assert wording(production.cards(request)) == wording(full)
    assert ("offset" in fhir.seen[0].query) == (link == "live")


@pytest.mark.parametrize("value", [FAILED, "<html>Bad gateway</html>", 5])
def test_failed_prefetch_is_fetched_or_else_unknown(production, fhir, chart, value):
    request = hook_request(chart, server=fhir.base)
    full = production.cards(request)
    request["prefetch"]["conditions"] = value
    assert wording(production.cards(request)) == wording(full)
    del request["fhirAuthorization"]
    assert production.call(request).status_code == 412


@pytest.mark.parametrize("value", [None, {"resourceType": "Bundle", "type": "searchset"}])
def test_null_and_empty_prefetch_mean_none(production, fhir, chart, value):
    request = hook_request(chart, server=fhir.base)
    request["prefetch"]["conditions"] = value
    assert production.cards(request) == []
    assert fhir.seen == []


def test_nothing_is_fetched_for_a_patient_known_not_to_be_eligible(production, fhir):
    request = hook_request(without_covid(inpatient()), server=fhir.base)
    assert production.cards(lacking(request, "vitals")) == []
    assert fhir.seen == []


def test_412_names_what_is_lacking_and_is_counted(production):
    before = production.metric("calls_total", outcome="unavailable")
    response = production.call(lacking(hook_request(inpatient()), "conditions"))
    assert response.status_code == 412
    assert "conditions" in response.json()["issue"][0]["diagnostics"]
    assert production.metric("calls_total", outcome="unavailable") == before + 1


LOCAL = {"system": "urn:example:problems", "code": "1234"}


@pytest.mark.parametrize("change", [{"code": {"coding": [LOCAL]}}, {"resourceType": "condition"}])
def test_an_answer_that_cannot_be_read_gets_a_card_and_no_412(production, change):
    request = hook_request(inpatient())
    for entry in request["prefetch"]["conditions"]["entry"]:
        entry["resource"] |= change
    (card,) = production.cards(request)
    assert card["source"]["topic"]["code"].startswith("covidRiskNotScored")
    assert "ruled out" in card["summary"]


@pytest.mark.parametrize(
    "code",
    [
        {"text": "Gout"},
        {"coding": [LOCAL | {"display": "Gout"}]},
        {"coding": [LOCAL, {"system": "http://snomed.info/sct", "code": "90560007"}]},
    ],
)
def test_other_diseases_get_no_card_however_they_are_coded(production, code):
    request = hook_request(inpatient())
    for entry in request["prefetch"]["conditions"]["entry"]:
        entry["resource"]["code"] = code
    assert production.cards(request) == []


@pytest.mark.parametrize(("minutes", "cards"), [(3, 1), (30, 0)])
def test_a_diagnosis_from_a_clock_that_is_a_little_ahead_counts(production, minutes, cards):
    chart = inpatient(at=hours_ago(-minutes / 60))
    assert len(production.cards(hook_request(chart))) == cards


def test_searches_run_at_once(production, fhir, chart):
    together = threading.Barrier(3, timeout=5)

    def meet(exchange):
        together.wait()

    fhir.quirk = meet
    request = hook_request(chart, server=fhir.base)
    fetched = production.cards(lacking(request, "conditions", "labs", "vitals"))
    assert wording(fetched) == wording(production.cards(request))


def test_calls_that_wait_for_a_server_hold_up_no_other(production, fhir, chart):
    together = threading.Barrier(6, timeout=5)

    def meet(exchange):
        together.wait()

    fhir.quirk = meet
    request = hook_request(chart, server=fhir.base)
    with ThreadPoolExecutor(6) as pool:
        fetched = list(pool.map(production.cards, [lacking(request, "labs")] * 6))
    assert list(map(wording, fetched)) == [wording(production.cards(request))] * 6


def stalled(exchange):
    time.sleep(20)
    return True


def trickling(exchange):
    exchange.send_response(200)
    exchange.end_headers()
    for _ in range(400):
        exchange.wfile.write(b" ")
        time.sleep(0.05)
    return True


def endless(exchange):
    link = {"relation": "next", "url": f"{exchange.path}&again"}
    return exchange.reply({"resourceType": "Bundle", "type": "searchset", "link": [link]})


def cut_short(exchange):
    return exchange.reply(b'{"resourceType": "Bundle", "entry": [', Content_Length=5000)


def swelling(exchange):
    return exchange.reply(gzip.compress(b" " * 40_000_000, 1), Content_Encoding="gzip")


@pytest.mark.parametrize(
    ("quirk", "result"),
    [
        (stalled, "deadline"),
        (trickling, "deadline"),
        (endless, "page-limit"),
        (cut_short, "unreachable"),
        (swelling, "byte-limit"),
        (lambda exchange: exchange.reply(FAILED, 500), "error-status"),
        (lambda exchange: exchange.reply(FAILED, 403), "denied"),
        (lambda exchange: exchange.reply(FAILED), "not-fhir"),
        (lambda exchange: exchange.reply(b"<html>Sign in</html>"), "not-fhir"),
        (lambda exchange: exchange.reply(b"", 302, Location=exchange.path), "redirects"),
    ],
)
def test_a_bad_server_costs_the_labs_but_not_the_card(production, fhir, chart, quirk, result):
    fhir.quirk = quirk
    before = production.metric("searches_total", key="labs", result=result)
    request = lacking(hook_request(chart, server=fhir.base), "labs")
    (card,) = production.cards(request)
    (with_labs,) = production.cards(hook_request(chart))
    assert card["links"]
    assert card["detail"] != with_labs["detail"]
    assert production.metric("searches_total", key="labs", result=result) == before + 1


def test_a_bad_server_never_makes_covid_look_absent(production, fhir, chart):
    request = lacking(hook_request(chart, server=fhir.base), "conditions")
    fhir.quirk = endless
    (card,) = production.cards(request)
    assert card["source"]["topic"]["code"].startswith("covidRiskNotScored")
    fhir.quirk = lambda exchange: exchange.reply(FAILED, 503)
    assert production.call(request).status_code == 412


def test_years_of_old_results_are_passed_over_by_date(production, fhir, chart):
    old = [
        result
        for day in range(200)
        for result in results(patient_id(chart), hours_ago(24_000) + timedelta(day), crp=3)
    ]
    fhir.resources, fhir.page_size = old + chart, 10
    request = hook_request(chart, server=fhir.base)
    assert wording(production.cards(lacking(request, "labs"))) == wording(production.cards(request))
    assert any("date" in each.query for each in fhir.seen)

    fhir.resources = without_covid(fhir.resources)
    assert production.cards(request | {"prefetch": {}}) == []


def test_the_date_reaches_back_to_a_test_before_a_long_stay(production, fhir):
    chart = without_covid(inpatient(at=hours_ago(24 * 60)))
    (swab,) = results(patient_id(chart), hours_ago(24 * 70), crp=1)
    del swab["valueQuantity"]
    swab["code"] = {"coding": [{"system": "http://loinc.org", "code": "94500-6"}]}
    detected = {"system": "http://snomed.info/sct", "code": "260373001"}
    swab["valueCodeableConcept"] = {"coding": [detected]}
    fhir.reset([*chart, swab])
    fhir.quirk = lambda exchange: (
        endless(exchange)
        if "laboratory" in exchange.path and "date" not in exchange.query
        else None
    )
    fetched = production.cards(hook_request(chart, server=fhir.base, prefetch={}))
    assert wording(fetched) == wording(production.cards(hook_request([*chart, swab]))) != []


def test_one_calls_cookie_is_not_sent_with_another(production, fhir, chart):
    fhir.quirk = lambda exchange: exchange.reply(fhir.answer(exchange), Set_Cookie="session=1")
    for _ in range(3):
        assert production.cards(hook_request(chart, server=fhir.base, prefetch={}))
    assert [each.headers["Cookie"] for each in fhir.seen] == [None] * len(fhir.seen)


def test_a_server_off_the_list_is_never_contacted(production, fhir, chart):
    with fhir_server() as other:
        other.reset(chart)
        disguised = fhir.base.replace("/fhir", f"@127.0.0.1:{other.server_port}/fhir")
        for server in (other.base, disguised, f"{fhir.base}/../admin", f"{fhir.base}-private"):
            response = production.call(hook_request(chart, server=server, prefetch={}))
            assert response.status_code == 412
            assert "fhir.servers" in response.text
        assert fhir.seen == []

        link = [{"relation": "next", "url": f"{other.base}/Observation"}]
        request = hook_request(chart, server=fhir.base)
        request["prefetch"]["labs"]["link"] = link
        for quirk in (
            lambda exchange: exchange.reply(b"", 307, Location=link[0]["url"]),
            lambda exchange: exchange.reply(fhir.answer(exchange) | {"link": link}),
        ):
            fhir.quirk = quirk
            assert production.cards(request)
        assert other.seen == []


def test_addresses_are_compared_as_they_would_be_contacted():
    base = address("https://ehr.example.org/fhir")
    assert address("HTTPS://EHR.example.org:443/fhir/?_getpages=1") == base
    for path in ("/../a", "/%2e%2e/a", "/..%2fa", "/..;/a", "/..\\a", "2/a"):
        assert not (address(f"https://ehr.example.org/fhir{path}") or "").startswith(base)
