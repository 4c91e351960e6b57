import re
from datetime import UTC
from html import unescape
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace
from pydantic import ValidationError

from cds_hooks.cards.policy import CardPolicy
from cds_hooks.cards.topics import covers
from cds_hooks.cards.writer import CardWriter
from covid_risk.shipped import CONFIG
from modeling.assessment import BANDS
from modeling.presentation import Ignored, Value
from tests.support.assessments import CATALOGUE, LATER, NORMAL_VITALS, assessment, estimate

# The most trusting of clients: raw HTML, tables and strike-through are all on.
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NEWS2_OF_5 = NORMAL_VITALS | {"respiratory_rate": 22, "heart_rate": 115, "temperature": 38.5}
ONE_RED_SCORE = NORMAL_VITALS | {"systolic_bp": 88}


def writer(zone=UTC, **policy):
    return CardWriter(CONFIG, CATALOGUE, CardPolicy(**policy), zone)


card = writer().card


def topic(each):
    return card(each)["source"]["topic"]["code"]


def test_a_whole_card():
    chart = NORMAL_VITALS | {"age": 84, "male": 0, "diabetes": 1, "urea": 14.2, "sodium": 139}
    chart["crp"] = Value(5, comparator="<")
    drivers = [("age", 84, 1.13, 62), ("urea", 14.2, 0.6, 5.5), ("crp", 5, -0.4, 70)]
    drivers += [("male", 0, -0.2, 1), ("sodium", 139, 0.01, 138), ("diabetes", 1, 0.01, 0)]
    missing = ("lymphocytes", "d_dimer", "ast", "alt", "inr")
    written = card(assessment(estimate("high", drivers=drivers, missing=missing), chart=chart))
    assert written["indicator"] == "warning"
    assert written["summary"] == (
        "COVID-19 mortality risk: high (92nd percentile); linked to age 84 years, urea 14.2 mmol/L"
    )
    assert written["detail"].splitlines() == [
        "**18 deaths per 100** similar patients (range 13 to 26) among inpatients of Exampleton "
        "in 2021. Your site's rate may differ.",
        "",
        "At presentation, 1 Mar 2024 08:15 UTC.",
        "",
        "**Associated odds of death**, vs a typical patient:",
        "",
        "- ▲ Age 84 years (typical 62): ×3.1",
        "- ▲ Urea 14.2 mmol/L (typical 5.5): ×1.8",
        "- ▼ C-reactive protein \\<5.0 mg/L (typical 70.0): ×0.67",
        "- ▼ Female sex: ×0.82",
        "",
        "**4C 11–12** of 21 · **NEWS2 0** (1 Mar 2024 08:15 UTC)",
        "",
        "- The model has seen similar combinations of values.",
        "- Missing: lymphocytes, D-dimer, AST and 2 more.",
        "",
        "Model: hospital v1. Informs clinical judgement; not for treatment or rationing decisions.",
    ]


def test_only_a_recalibrated_summary_gives_a_percentage():
    assert "%" not in card(assessment(estimate("high")))["summary"]
    local = card(assessment(estimate("high"), recalibrated=True))
    assert local["summary"] == "COVID-19 mortality risk: high (18%)"
    assert "may differ" not in local["detail"]


@pytest.mark.parametrize(("probability", "shown"), [(0.00001, "<0.1%"), (0.9999, ">99%")])
def test_no_risk_is_shown_as_nil_or_certain(probability, shown):
    local = assessment(estimate(probability=probability), recalibrated=True)
    assert f"({shown})" in card(local)["summary"]


def test_the_card_follows_the_worse_estimate_and_shows_both():
    first = estimate("low", drivers=[("spo2", 97, -0.2, 95)])
    latest = estimate("very-high", drivers=[("spo2", 94, 0.9, 95)], time=LATER)
    worsening = writer(ZoneInfo("Europe/Madrid")).card(
        assessment(first, latest, newer={"spo2": 94})
    )
    assert "very high (92nd percentile) on latest values" in worsening["summary"]
    assert worsening["indicator"] == "warning"
    assert "At presentation, 1 Mar 2024 09:15 CET: low, 1.2 per 100" in worsening["detail"]
    assert "Latest (not validated), 3 Mar 2024 15:15 CET: very high" in worsening["detail"]
    assert "Oxygen saturation 94%" in worsening["detail"]
    improving = card(assessment(estimate("high"), estimate("low"), newer={"spo2": 99}))
    assert improving["summary"] == "COVID-19 mortality risk: high (92nd percentile) on first values"


def test_a_truncated_search_is_not_called_the_presentation():
    detail = card(assessment(estimate(), index_complete=False))["detail"]
    assert "earliest available" in detail
    assert "presentation" not in detail


@pytest.mark.parametrize(
    ("each", "indicator", "said"),
    [
        (assessment(estimate(), chart=NEWS2_OF_5), "warning", "but NEWS2 5"),
        (assessment(estimate(), newer=NEWS2_OF_5), "warning", "but NEWS2 5"),
        (assessment(estimate(), chart=ONE_RED_SCORE), "warning", "blood pressure 88 mmHg"),
        (assessment(estimate(), chart={"spo2": 88}), "warning", "NEWS2 at least 3"),
        (assessment(estimate(flagged=True)), "info", "unusual"),
        (assessment(estimate(), chart={"spo2": 93}, setting="community"), "info", "saturation 93%"),
        (assessment(reason="A date of birth is needed."), "info", "date of birth is needed"),
        (assessment(reason="No age.", chart=NEWS2_OF_5), "warning", "NEWS2 5; COVID-19"),
    ],
)
def test_no_band_filter_hides_what_silence_would_pass_off_as_good_news(each, indicator, said):
    shown = writer(lowest_band="very-high").card(each)
    assert shown["indicator"] == indicator
    assert said in shown["summary"]


def test_a_sites_policy():
    reason = {"system": "urn:example", "code": "seen", "display": "Seen"}
    site = writer(
        lowest_band="high", indicators={"very-high": "critical"}, override_reasons=[reason]
    )
    cards = [site.card(assessment(estimate(band))) for band in BANDS]
    assert [each and each["indicator"] for each in cards] == [None, None, "warning", "critical"]
    assert cards[2]["overrideReasons"] == [reason]
    assert site.card(assessment(estimate("very-high"), chart=NEWS2_OF_5))["indicator"] == "critical"
    assert "overrideReasons" not in writer(override_reasons=[]).card(assessment(estimate()))


@pytest.mark.parametrize(
    "policy", [{"indicators": {"low": "critical"}}, {"bands": {"hospital": [0.3, 0.2, 0.5]}}]
)
def test_a_policy_that_runs_backwards_is_refused(policy):
    with pytest.raises(ValidationError):
        CardPolicy(**policy)


@pytest.mark.parametrize(
    ("chart", "said"),
    [
        ({"spo2": Value(92, LATER, comparator="<")}, "**NEWS2 at least 2** (3 Mar 2024 14:15 UTC;"),
        ({"age": 40}, "**NEWS2 unknown** (no vitals)"),
        (
            {"heart_rate": 70},
            "**NEWS2 incomplete** (1 Mar 2024 08:15 UTC; 6 of 7 parameters missing)",
        ),
        ({"heart_rate": 95}, "**NEWS2 at least 1**"),
        ({k: v for k, v in NORMAL_VITALS.items() if k != "spo2"}, "missing SpO2)"),
    ],
)
def test_an_incomplete_news2_does_not_reassure(chart, said):
    detail = card(assessment(estimate(), chart=chart))["detail"]
    assert said in detail
    assert "NEWS2 0" not in detail


def test_a_news2_that_mixes_old_and_new_vitals_says_so():
    detail = card(assessment(estimate(), newer={"heart_rate": 72}))["detail"]
    assert "**NEWS2 0** (3 Mar 2024 14:15 UTC; some values up to 54 h older)" in detail


def test_what_qualifies_an_estimate_is_said():
    doubtful = estimate(thin=True, missing=("urea",), outside=("age",), flagged=True, worst=["age"])
    ignored = (Ignored("Observation/1", "unknown-unit", "Unknown unit.", "urea"),)
    ignored += (Ignored("Observation/2", "future", "Too new.", "spo2"),)
    ignored += (Ignored("Observation/3", "unknown-unit", "Not an input.", "cholesterol"),)
    chart = {"age": 109, "heart_rate": 95}
    written = card(
        assessment(
            doubtful, chart=chart, setting="community", ignored=ignored, cautions=("Pregnant.",)
        )
    )
    assert "few data" in written["summary"]
    assert "4C" not in written["detail"]
    for line in (
        "- Unlike most survivors' charts in age.",
        "- Outside the training data: age 109 years.",
        "- Few data, so a wider range. Missing: urea.",
        "- Set aside: urea (unknown unit).",
        "- Pregnant.",
    ):
        assert line in written["detail"].splitlines()


def test_only_a_patient_whom_it_does_not_concern_gets_no_card():
    assert card(replace(assessment(), status="not-eligible")) is None
    for told in (card(assessment(reason="No age.")), writer().failure()):
        assert "could not be scored" in told["summary"]
        assert "does not mean that the risk is low" in told["detail"]


@st.composite
def assessments(draw):
    def number(name):
        return st.floats(*CATALOGUE[name].plausible).map(CATALOGUE[name].rounded)

    named = draw(st.lists(st.sampled_from(sorted(CATALOGUE)), max_size=3, unique=True))
    vitals = {name: st.just(normal) | number(name) for name, normal in NORMAL_VITALS.items()}
    chart = draw(st.fixed_dictionaries({}, optional=vitals)) | {n: draw(number(n)) for n in named}
    estimates = st.builds(
        estimate,
        st.sampled_from(BANDS),
        drivers=st.just([(name, chart[name], 1.0, 0) for name in named]),
        probability=st.floats(0, 1),
        percentile=st.floats(0, 100),
        flagged=st.booleans(),
        thin=st.booleans(),
    )
    first = draw(estimates | st.none())
    return assessment(
        first,
        first and draw(st.none() | estimates),
        chart=chart,
        newer={"height": 170},
        setting=draw(st.sampled_from(["hospital", "community"])),
        recalibrated=draw(st.booleans()),
        reason=None if first else draw(st.text(max_size=20).map(lambda text: text * 9)),
    )


@given(assessments())
@settings(max_examples=400)
def test_the_summary_fits_and_holds_the_whole_message(each):
    written, worse, news2 = card(each), each.worse, each.bedside.news2
    summary, worst_vital = written["summary"], max(item.low for item in news2.items)
    assert len(summary) <= 139
    assert len(summary.splitlines()) == 1
    assert re.fullmatch("[A-Za-z0-9]{1,100}", written["source"]["topic"]["code"])
    assert all(written.values())
    if news2.low >= 5 or worst_vital == 3:
        assert f"NEWS2 {'at least ' * bool(news2.undecided)}{news2.low}" in summary
        assert written["indicator"] == "warning"
    elif worst_vital == 2 and each.presentation.setting == "community":
        assert "abnormal vitals" in summary.lower()
    if not worse:
        assert "could not be scored" in summary
        return
    assert f"risk: {worse.band.replace('-', ' ')} (" in summary
    assert ("on latest values" in summary) == (worse is each.latest)
    assert ("unusual" in summary) == (worse.band == "low" and worse.anomaly.flagged)
    assert ("few data" in summary) == worse.thin


MARKUP = ["<img src=x>", "![a](b)", "[a]: b", "**", "_", "`", "~~", "&lt;", "\\", "\n", "    "]
MARKUP += [
    "# ",
    "> ",
    "- ",
    "+ ",
    "1. ",
    "2) ",
    "---",
    "===",
    "|a|",
    "http://a.b",
    "www.a.b",
    "a@b.c",
    "a",
]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=6).map("".join).filter(str.strip))
@settings(max_examples=300)
def test_chart_text_stays_text(text):
    detail = card(assessment(reason=text, assumptions=(text,)))["detail"]
    html = MARKDOWN.render(detail)
    plain = MARKDOWN.render(card(assessment(reason="a", assumptions=("a",)))["detail"])
    assert re.findall("<[^>]*>", html) == re.findall("<[^>]*>", plain)
    assert f"<li>{' '.join(text.split())}</li>" in unescape(html).replace("\u2060", "")
    assert not re.search(r"://|www\.|\w@", detail)


def test_a_dismissal_holds_until_risk_or_vitals_are_worse():
    low, high = topic(assessment(estimate())), topic(assessment(estimate("high")))
    unusual, unscored = topic(assessment(estimate(flagged=True))), topic(assessment())
    alert = topic(assessment(estimate(), chart=NEWS2_OF_5))
    graver = topic(assessment(estimate(), chart=NEWS2_OF_5 | {"spo2": 90}))
    failed = writer().failure()["source"]["topic"]["code"]
    assert (low, high, alert) == ("covidRiskLow", "covidRiskHigh", "covidRiskLowNews2Medium")
    for dismissed, new in [(low, low), (high, low), (graver, alert), (unscored, unscored)]:
        assert covers(dismissed, new)
    for dismissed, new in [(low, high), (low, unusual), (high, alert), (alert, graver)]:
        assert not covers(dismissed, new)
    for dismissed, new in [(unscored, low), (high, unscored), (high, failed), (failed, failed)]:
        assert not covers(dismissed, new)
