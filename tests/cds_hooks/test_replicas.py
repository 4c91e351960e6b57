"""Two replicas on one PostgreSQL, and what happens when parts of that fail."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice

import pytest
import requests

from cds_hooks.audit.store import open_store
from cds_hooks.settings import AuditSettings
from tests.support.hooks import hook_request, inpatient, override, wording
from tests.support.service import FEEDBACK, Issuer, eventually, serve


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture(scope="module")
def replicas(postgres, database, tmp_path_factory):
    site = {"audit": {"database": database}, "explanation": {"secret": "s" * 32}}
    options = {"site": site, "issuer": Issuer(algorithm="RS384"), "workers": 2}
    postgres.crash()  # they start without it, and race to migrate it when it comes
    with (
        serve(tmp_path_factory.mktemp("first"), **options) as first,
        serve(tmp_path_factory.mktemp("second"), **options) as second,
    ):
        postgres.start()
        yield first, second


def settled(*replicas):
    def done():
        reports = [replica.readiness() for replica in replicas for _ in range(4)]
        return all(each["status"] == "ready" and not each["audit_backlog"] for each in reports)

    eventually(done)


def test_a_dismissal_is_shared_and_yields_to_a_hung_store(replicas, postgres):
    first, second = replicas
    request = hook_request(inpatient())
    (card,) = first.cards(request)
    settled(*replicas)
    assert second.post(FEEDBACK, override(card)).ok
    eventually(lambda: first.cards(request) == second.cards(request) == [])

    with postgres.frozen():
        assert wording(first.cards(request)) == wording([card])
        eventually(lambda: first.metric("audit_store_up") == 0)
        eventually(lambda: first.readiness()["status"] == "degraded")
        assert first.get("/health/ready").status_code == 200
        assert first.metric("audit_backlog") >= 1
    eventually(lambda: first.cards(request) == [])


def test_under_load_no_record_is_lost_and_no_card_is_anothers(replicas, postgres, database):
    calls = [hook_request(inpatient(age=30 + 3 * n, crp=20 + 11 * n)) for n in range(20)]
    expected = {c["context"]["patientId"]: wording(replicas[0].cards(c)) for c in calls}
    assert len({str(each) for each in expected.values()}) == len(calls)
    answered, stop = [], threading.Event()

    def load(replica, start):
        for request in islice(cycle(calls), start, 5000):
            if stop.is_set():
                return
            # The killed worker's calls go unanswered.
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                answered.append((request["context"]["patientId"], replica.cards(request)))

    def more_calls():
        target = len(answered) + 60
        eventually(lambda: len(answered) >= target)

    with ThreadPoolExecutor(6) as pool:
        loads = [pool.submit(load, replicas[n % 2], n) for n in range(6)]
        try:
            more_calls()
            postgres.crash()
            more_calls()
            replicas[0].workers()[0].kill()
            more_calls()
            postgres.start()
            more_calls()
        finally:
            stop.set()
    for each in loads:
        each.result()

    settled(*replicas)
    store = open_store(AuditSettings(database=database), replicas[0].folder)
    recorded = {call.id: call for call in store.calls()}
    store.engine.dispose()
    for patient, cards in answered:
        assert wording(cards) == expected[patient]
        record = recorded[cards[0]["uuid"]]
        assert (record.patient, wording([record.card])) == (patient, expected[patient])
