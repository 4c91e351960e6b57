"""The explanation link and page, over HTTP against the production service."""

import re
import time
import zlib
from html import unescape
from urllib.parse import urlsplit

import pytest
import requests
from cryptography.fernet import Fernet

from cds_hooks.pages.links import ExplanationSettings, Links, StaleLinkError
from covid_risk.site import load_site
from covid_risk.wiring import load_engine
from modeling.assess import Models, assess
from modeling.bundle import Bundle
from modeling.calibration import Calibration
from modeling.presentation import Value
from tests.support.assessments import assessment
from tests.support.hooks import hook_request, hours_ago, inpatient
from tests.support.service import serve

SECRET = "shared-between-replicas-and-long-enough"


def token_of(card):
    return urlsplit(card["links"][0]["url"]).fragment


def explain(service, token, path="/explain", **typed):
    return requests.post(service.url + path, data={"token": token, **typed}, timeout=30)


def text_of(response):
    return " ".join(unescape(re.sub("<[^>]*>", " ", response.text)).split())


@pytest.fixture(scope="module")
def worsening():
    later = {hours_ago(3): {"spo2": 93, "fio2": 28}, hours_ago(1): {"spo2": 88, "crp": 190}}
    return inpatient("record-4711", later=later, fio2=21)


@pytest.fixture(scope="module")
def card(production, worsening):
    return production.cards(hook_request(worsening))[0]


@pytest.fixture(scope="module")
def models():
    return load_engine(load_site(None)).models


@pytest.fixture(scope="module")
def scored(models):
    chart = {"age": Value(70, source="Patient/record-4711"), "urea": 9.5}
    return assess(assessment(chart=chart, newer={"urea": 20}).presentation, models)


def test_every_worker_opens_the_link_and_nothing_keeps_it(production, card, worsening):
    assert card["links"][0]["url"].startswith("https://cds.example.org/risk/explain#")
    pages = [explain(production, token_of(card)) for _ in range(12)]
    assert {page.status_code for page in pages} == {200}
    assert card["summary"] in text_of(pages[0])
    assert not [each["id"] for each in worsening if each["id"] in pages[0].text]
    assert "Synthetic" not in pages[0].text
    for page in (pages[0], requests.get(f"{production.url}/explain", timeout=30)):
        assert page.headers["Cache-Control"] == "no-store"
        assert page.headers["Referrer-Policy"] == "no-referrer"
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in page.headers["Content-Security-Policy"]
    kept = [path.read_bytes() for path in production.folder.rglob("*") if path.is_file()]
    assert any(card["uuid"].encode() in content for content in kept)
    assert not any(token_of(card).encode() in content for content in kept)


def test_the_waterfall_and_the_course_end_at_the_cards_figure(production, card):
    page = explain(production, token_of(card)).text
    risk = re.match(r"\*\*(\S+) deaths", card["detail"])[1]

    def figures(section):
        table = page.partition(f'id="{section}"')[2].partition("</table>")[0]
        return re.findall(r'<td class="number">([\d.]+)', table)

    assert figures("waterfall")[-2:] == [risk, risk]
    first, between, last = figures("course")
    assert f"{first} per 100" in card["detail"]
    assert float(first) < float(between) < float(last) == float(risk)


def test_a_changed_input_scores_as_a_chart_with_that_value_would(production):
    [before] = production.cards(hook_request(inpatient(urea=6.0)))
    [after] = production.cards(hook_request(inpatient(urea=24.0, crp=float("nan"))))
    changed = explain(production, token_of(before), "/explain/sensitivity", urea="24", crp=" ")
    risk = re.match(r"\*\*(\S+) deaths", after["detail"])[1]
    assert f"the model would say {risk} per 100" in text_of(changed)
    assert "urea 24.0 mmol/L, C-reactive protein not recorded" in text_of(changed)


@pytest.mark.parametrize(
    ("typed", "said"),
    [({"age": ""}, "Give an age")]
    + [({"spo2": text}, "number from 10 to 100%") for text in ("101", "nan", "9,5", "<b>")],
)
def test_a_value_that_cannot_be_gets_no_estimate(production, card, typed, said):
    answer = text_of(explain(production, token_of(card), "/explain/sensitivity", **typed))
    assert said in answer
    assert "per 100" not in answer


def test_a_damaged_link_opens_nothing(production, card):
    token = token_of(card)
    for damaged in ("", "é", token[:-30], token[:60] + token[61] + token[60:]):
        page = explain(production, damaged)
        assert (page.status_code, "per 100" in page.text) == (410, False)


def test_production_has_no_try_it_page(production):
    assert production.get("/").status_code == 404
    assert production.post("/try/request", {}).status_code == 404


def test_a_site_can_turn_the_page_off(tmp_path, card):
    with serve(tmp_path, site={"explanation": {"enabled": False}}) as service:
        assert "links" not in service.cards(hook_request(inpatient()))[0]
        assert service.get("/explain").status_code == 404


def links(models, **settings):
    return Links(ExplanationSettings(**settings), "https://cds.example.org", models)


def test_replicas_open_each_others_links_only_with_the_same_secret(models, scored):
    token = urlsplit(links(models, secret=SECRET).url(scored)).fragment
    opened = links(models, secret=SECRET).open(token)
    assert (opened.at_index, opened.latest) == (scored.at_index, scored.latest)
    assert opened.bedside == scored.bedside
    with pytest.raises(StaleLinkError):
        links(models).open(urlsplit(links(models).url(scored)).fragment)


def test_even_decrypted_a_link_holds_no_id(models, scored):
    token = urlsplit(links(models, secret=SECRET).url(scored)).fragment
    content = Fernet(ExplanationSettings(secret=SECRET).key).decrypt(token)
    plain = zlib.decompress(content, wbits=-15)
    assert b"urea" in plain
    assert not re.search(rb"4711|synthetic|Observation/", plain)


def test_a_link_lasts_its_minutes(models, scored, monkeypatch):
    maker, start = links(models), time.time()
    token = urlsplit(maker.url(scored)).fragment
    monkeypatch.setattr(time, "time", lambda: start + 14 * 60)
    assert maker.open(token).worse == scored.worse
    monkeypatch.setattr(time, "time", lambda: start + 16 * 60)
    with pytest.raises(StaleLinkError):
        maker.open(token)


def test_a_recalibration_ends_the_link_rather_than_contradict_the_card(models, scored):
    shipped = models.bundles["hospital"]
    calibration = Calibration(
        model="hospital",
        model_version=shipped.facts.version,
        intercept=-1,
        slope=1,
        population="us",
    )
    bundle = Bundle(shipped.folder, models.catalogue, calibration)
    recalibrated = Models(models.catalogue, {"hospital": bundle}, models.bedside)
    token = urlsplit(links(models, secret=SECRET).url(scored)).fragment
    with pytest.raises(StaleLinkError):
        links(recalibrated, secret=SECRET).open(token)
