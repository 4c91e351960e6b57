"""Both pages in a real browser, against a real sandbox."""

import json
import re
import subprocess
import time
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from cryptography.fernet import Fernet
from playwright.sync_api import expect

from cds_hooks.cards.wording import per_hundred, rank
from cds_hooks.pages.links import ExplanationSettings
from fhir_mapping.synthetic import transaction
from tests.support.browser import WIDE, assert_usable, chromium
from tests.support.fhir_server import fhir_server
from tests.support.hooks import hook_request, hours_ago, inpatient, patient_id
from tests.support.service import COMMAND, PATIENT_VIEW, serve

SECRET = "known-to-the-test-so-that-it-can-age-a-link"
MARCH_2020 = datetime(2020, 3, 20, 9, tzinfo=UTC)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def open_server():
    with fhir_server() as server:
        yield server


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory, open_server):
    origin = open_server.base.removesuffix("/fhir")
    args = ["--fhir-server", open_server.base, "--allow-origin", origin]
    site = {"explanation": {"secret": SECRET}, "cards": {"suggest_risk_assessment": True}}
    with serve(tmp_path_factory.mktemp("pages"), sandbox=True, args=args, site=site) as service:
        yield service


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def errors():
    """What the console reports. A test takes out those that it means to cause."""
    reported = []
    yield reported
    assert reported == []


@pytest.fixture
def page(browser, sandbox, errors):
    with browser.new_context(viewport=WIDE) as context:
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        context.on("weberror", lambda fault: errors.append(str(fault.error)))
        context.on(
            "request",
            lambda sent: re.match("http://127.0.0.1:|data:", sent.url) or errors.append(sent.url),
        )
        page = context.new_page()
        page.goto(sandbox.url)
        yield page


def open_chart(page):
    page.get_by_role("button", name="Open the chart").click()
    expect(page.locator("#result")).not_to_contain_text("Calling")
    return page.locator("#result")


def open_example(page, name):
    page.get_by_label("Example", exact=True).select_option(f"synthetic-{name}")
    return open_chart(page)


def open_file(page, document):
    content = document if isinstance(document, bytes) else json.dumps(document).encode()
    page.get_by_label("A Bundle or hook request").check()
    file = {"name": "chart.json", "mimeType": "application/json", "buffer": content}
    page.get_by_label("JSON file").set_input_files(file)
    return open_chart(page)


def follow_link(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Explain this estimate").click()
    expect(opened.value.locator("#risk")).to_be_visible()
    return opened.value


def test_from_example_to_card_to_explanation_to_a_changed_input_to_feedback(page, sandbox):
    assert_usable(page)
    summary = open_example(page, "deteriorating").locator(".card h2").inner_text()
    expect(page.locator("#timing")).to_contain_text(re.compile(r"answered 200 in \d+ ms"))
    for each in page.locator("summary:visible").all():
        each.click()
    expect(page.locator("#mapping")).to_contain_text("168.0 mg/L")
    assert_usable(page)

    explanation = follow_link(page)
    assert explanation.url == f"{sandbox.url}/explain"
    explanation.reload()
    expect(explanation.locator("h1")).to_have_text(summary)
    risk = float(explanation.locator("#risk").inner_text())
    explanation.get_by_label("Age", exact=True).fill("45")
    expect(explanation.locator("#sensitivity")).to_contain_text("With age 45 years")
    assert float(explanation.locator("#changed-risk").inner_text()) < risk
    assert_usable(explanation)
    explanation.get_by_role("button", name="Undo changes").press("Enter")
    expect(explanation.locator("#changed-risk")).to_have_count(0)
    explanation.emulate_media(media="print")
    expect(explanation.locator("#input-age")).to_be_hidden()
    expect(explanation.locator("#inputs")).to_contain_text("78 years")

    page.get_by_label("Reason for dismissing").select_option("action-completed")
    with page.expect_response(f"**{PATIENT_VIEW}/feedback") as feedback:
        page.get_by_role("button", name="Dismiss").press("Enter")
    [sent] = feedback.value.request.post_data_json["feedback"]
    assert (feedback.value.status, sent["overrideReason"]["reason"]["code"]) == (
        200,
        "action-completed",
    )
    expect(page.locator("#result")).to_contain_text("Dismissed")
    expect(open_chart(page)).to_contain_text("held back")


def test_the_model_card_is_one_click_away(page):
    open_example(page, "stable")
    explanation = follow_link(page)
    explanation.get_by_role("link", name="Model card").click()
    expect(explanation.locator("body")).to_contain_text("Intended use")
    explanation.go_back()
    expect(explanation.locator("#risk")).to_be_visible()


def test_an_outpatient_has_a_tree_path_and_a_suggestion_can_be_accepted(page):
    open_example(page, "outpatient-vitals")
    explanation = follow_link(page)
    expect(explanation.locator("#tree li").first).to_contain_text(re.compile("yes|no"))
    assert_usable(explanation)
    page.get_by_role("button", name="Save this estimate").click()
    expect(page.locator("#result")).to_contain_text("Accepted")


def test_the_figures_are_those_of_the_score_command(page, tmp_path):
    bundle = transaction(inpatient(at=MARCH_2020, age=81, urea=15))
    (tmp_path / "chart.json").write_text(json.dumps(bundle))
    options = ["--as-of", "2020-03-20T18:30:00Z", "--format", "jsonl"]
    scored = json.loads(subprocess.check_output([*COMMAND, "score", tmp_path, *options]))
    risk = per_hundred(scored["probability"])
    page.get_by_label("As of").fill("2020-03-20T18:30")
    result = open_file(page, bundle)
    expect(result).to_contain_text(f"{risk} deaths per 100")
    expect(result).to_contain_text("As of 20 Mar 2020 18:30 UTC")
    explanation = follow_link(page)
    expect(explanation.locator("#risk")).to_have_text(risk)
    expect(explanation.locator("#range")).to_have_text(
        " to ".join(map(per_hundred, scored["range"]))
    )
    expect(explanation.locator("h1")).to_contain_text(rank(scored["percentile"]))


def test_an_expired_link_shows_no_data(page, errors):
    open_example(page, "stable")
    url = page.get_by_role("link", name="Explain").get_attribute("href")
    fernet, token = Fernet(ExplanationSettings(secret=SECRET).key), urlsplit(url).fragment
    aged = fernet.encrypt_at_time(fernet.decrypt(token), int(time.time()) - 16 * 60).decode()
    page.goto(url)
    expect(page.locator("#risk")).to_be_visible()
    page.goto(url.replace(token, aged))
    expect(page.locator("h1")).to_have_text("This link has expired")
    expect(page.locator("body")).not_to_contain_text("per 100")
    assert_usable(page)
    assert "410" in errors.pop()


def test_script_in_a_charts_text_stays_text(page):
    script = "<img src=x onerror=document.title=1>"
    resources = inpatient()
    for each in resources:
        if each.get("code", {}).get("text") == "C-reactive protein":
            each["valueQuantity"] = {"value": 60, "unit": script}
        if each.get("code", {}).get("text") == "Platelets":
            each["id"], each["valueQuantity"]["unit"] = script, script
    result = open_file(page, hook_request(resources))
    expect(result.locator(".card")).to_contain_text("Set aside: C-reactive protein (unknown unit)")
    expect(result).to_contain_text(f"Observation/{script}")
    for each in (page, follow_link(page)):
        assert each.locator("body img, body script").count() == 0


def test_a_patient_on_an_allowed_server(page, open_server):
    open_server.reset(resources := inpatient(at=MARCH_2020))
    page.get_by_label("A patient on a FHIR server").check()
    page.get_by_label("Patient id", exact=True).fill(patient_id(resources))
    expect(open_chart(page).locator(".card")).to_contain_text("scored as of 20 Mar 2020")


def test_a_stay_in_which_the_oxygen_given_becomes_unknown(page):
    later = {hours_ago(30): {"spo2": 91}, hours_ago(1): {"spo2": 88}}
    result = open_file(page, transaction(inpatient(at=hours_ago(80), fio2=28, later=later)))
    expect(result).to_contain_text("air or oxygen")
    expect(follow_link(page).locator("#course tbody tr")).to_have_count(3)


def test_a_dropped_file_is_opened(page):
    dropped = page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], "chart.json"));
          return transfer;
        }""",
        json.dumps(transaction(inpatient(age=9))),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#result")).to_contain_text(re.compile("No card.*under 18", re.S))


def test_a_wrong_file_gets_a_message_that_names_the_cause(page, errors):
    for document, said in [
        (b"id,age", "JSON"),
        ({"name": "not FHIR"}, "not FHIR"),
        (transaction(inpatient("one") + inpatient("two")), "such as one, two"),
        ({"hook": "patient-view"}, "hookInstance"),
    ]:
        expect(open_file(page, document).get_by_role("alert")).to_contain_text(said)
        assert "400" in errors.pop()
    assert_usable(page)


def test_a_page_on_another_origin_can_call_as_the_public_sandbox_does(page, sandbox, open_server):
    open_server.reset()
    open_server.quirk = lambda exchange: exchange.reply(b"<p>EHR", Content_Type="text/html")
    page.goto(f"{open_server.base}/ehr")
    card, status = page.evaluate(
        """async ([base, request]) => {
          const headers = { Authorization: "Bearer any", "Content-Type": "application/json" };
          const post = (url, body) =>
            fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
          const { services } = await (await fetch(base, { headers })).json();
          const url = `${base}/${services.find((each) => each.hook === "patient-view").id}`;
          const { cards: [card] } = await (await post(url, request)).json();
          const outcomeTimestamp = new Date().toISOString();
          const feedback = [{ card: card.uuid, outcome: "overridden", outcomeTimestamp }];
          return [card, (await post(`${url}/feedback`, { feedback })).status];
        }""",
        [f"{sandbox.url}/cds-services", hook_request(inpatient(at=MARCH_2020))],
    )
    assert ("20 Mar 2020" in card["detail"], status) == (True, 200)
