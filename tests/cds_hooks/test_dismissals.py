import time

import pytest
from msgspec.structs import replace

from cds_hooks.audit.records import Call, Dismissal
from cds_hooks.dismissals import hides
from tests.support.hooks import hook_request, hours_ago, inpatient, override, patient_id, results
from tests.support.service import FEEDBACK, eventually, serve


def dismiss(service, request, **fields):
    (card,) = service.cards(request)
    assert service.post(FEEDBACK, override(card, **fields)).status_code == 200
    return card


def test_a_dismissal_is_for_one_user_patient_and_client(production):
    chart = inpatient()
    dismiss(production, hook_request(chart))
    assert [production.cards(hook_request(chart)) for _ in range(4)] == [[]] * 4
    assert production.cards(hook_request(chart, user="Practitioner/colleague"))
    assert production.cards(hook_request(chart), tenant="another-hospital")
    assert production.cards(hook_request(inpatient()))


def test_another_client_cannot_dismiss_a_card(production):
    request = hook_request(inpatient())
    (card,) = production.cards(request)
    assert production.post(FEEDBACK, override(card), tenant="another-hospital").ok
    assert production.cards(request)


@pytest.mark.parametrize("worse", [{"urea": 30, "crp": 280}, {"heart_rate": 135}])
def test_a_worse_patient_gets_a_card_again(production, worse):
    chart = inpatient()
    dismiss(production, hook_request(chart))
    assert production.cards(hook_request(chart + results(patient_id(chart), hours_ago(1), **worse)))


@pytest.mark.parametrize(
    ("change", "hidden"),
    [
        ({}, True),
        ({"topic": "covidRiskLow", "risk": 0.01, "news2": 0}, True),
        ({"risk": 0.21}, False),
        ({"topic": "covidRiskVeryHighNews2Medium"}, False),
        ({"topic": "covidRiskLowNews2High", "risk": 0.01}, False),
        ({"news2": 6}, False),
        ({"topic": "covidRiskLowUnusual", "risk": 0.01, "unusual": True}, False),
        ({"topic": "covidRiskNotScored", "risk": None}, False),
        ({"topic": "covidRiskFailed", "risk": None}, False),
    ],
)
def test_only_a_card_with_nothing_new_is_hidden(change, hidden):
    said = {"topic": "covidRiskHighNews2Medium", "risk": 0.2, "news2": 5, "unusual": False}
    call = Call(id="", time=hours_ago(0), client="", hook="", patient="", outcome="shown", **said)
    assert hides(Dismissal(**said), replace(call, **change)) is hidden


def test_a_dismissal_lapses(tmp_path):
    with serve(tmp_path, site={"dismissal_hours": 2 / 3600}) as service:
        request = hook_request(inpatient())
        started = time.monotonic()
        dismiss(service, request)
        assert service.cards(request) == []
        eventually(lambda: service.cards(request))
        assert time.monotonic() - started >= 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"outcome": "ignored"}, "outcome"),
        ({"outcome": "accepted"}, "acceptedSuggestions"),
        ({"outcomeTimestamp": "yesterday"}, "outcomeTimestamp"),
        ({"card": None}, "card"),
    ],
)
def test_faulty_feedback_is_told_the_cause(production, change, cause):
    response = production.post(FEEDBACK, override({"uuid": "1"}, **change))
    assert response.status_code == 400
    assert cause in response.text
