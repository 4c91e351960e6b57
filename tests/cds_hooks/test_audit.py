"""The store itself, on both databases, and the records that real calls leave in it."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from uuid import uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from click.testing import CliRunner
from msgspec.structs import replace

from cds_hooks.audit import tables
from cds_hooks.audit.records import Call, Dismissal, Feedback
from cds_hooks.audit.spool import Spool
from cds_hooks.audit.store import REVISION, StoreDown, open_store
from cds_hooks.settings import AuditSettings
from covid_risk.cli import main
from modeling.errors import InputError
from tests.support.hooks import hook_request, hours_ago, inpatient, override, patient_id
from tests.support.service import FEEDBACK, eventually, serve


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None
    store = open_store(AuditSettings(database=url), tmp_path)
    store.migrate()
    yield store
    store.engine.dispose()


def call(patient, hours=1, client="ehr"):
    return Call(
        id=str(uuid4()),
        time=hours_ago(hours),
        client=client,
        hook="patient-view",
        patient=patient,
        outcome="shown",
        assessment={"reason": "any text: \0 é"},
    )


def feedback(on):
    return Feedback(id=str(uuid4()), time=on.time, client="ehr", card=on.id, outcome="overridden")


def audit(service, *args):
    result = CliRunner().invoke(main, ["audit", *args, "--config", str(service.config)])
    assert result.exit_code == 0, result.output
    return result.output


def exported(service, *args):
    return [json.loads(line) for line in audit(service, "export", *args).splitlines()]


def test_the_migrations_make_the_tables_that_the_code_uses(store):
    store.migrate()
    with store.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == REVISION


def test_a_store_from_a_later_release_is_refused(store):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(InputError, match="later release"):
        store.migrate()


def test_records_come_back_whole_once_and_in_order(store):
    new, old = call("a", 1), call("b", 30)
    store.add([new, old, given := feedback(new)])
    store.add([new, given])
    assert list(store.calls()) == [old, new]
    assert list(store.calls(new.time)) == list(store.calls(patient="a")) == [new]
    assert list(store.calls(end=new.time)) == [old]
    assert list(store.feedback()) == [given]


def test_a_backlog_of_batched_feedback_is_not_too_much_for_one_statement(store):
    if store.engine.name == "sqlite":
        with store.engine.connect() as connection:  # PostgreSQL's own limit is slow to reach
            connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 2500)
    store.add([feedback(call("a")) for _ in range(3000)])
    assert len(list(store.feedback())) == 3000


def test_retention(store):
    new, old = call("a", 1), call("a", 50)
    store.add([new, old, feedback(old)])
    assert store.expire(hours_ago(24)) == 2
    assert (list(store.calls()), list(store.feedback())) == ([new], [])


def test_erasure_reaches_records_that_another_replica_still_holds(store, tmp_path):
    stored, spooled, kept = call("a"), call("a"), call("b")
    store.add([stored, feedback(stored), kept])
    elsewhere = Spool(tmp_path / "replica")
    elsewhere.append([spooled, feedback(spooled), feedback(stored)])
    assert store.erase("a") == 1
    elsewhere.append([afterwards := call("a", hours=-1)])
    elsewhere.drain(store)
    store.add([feedback(spooled)])
    assert (list(store.calls()), list(store.feedback())) == ([kept, afterwards], [])


def test_erasure_does_not_take_another_hospitals_patient(store):
    store.add([call("a", client="north"), south := call("a", client="south")])
    with pytest.raises(InputError, match="--client"):
        store.erase("a")
    assert store.erase("a", "north") == 1
    assert list(store.calls()) == [south]


def test_reading_does_not_make_an_empty_store(tmp_path):
    with pytest.raises(StoreDown, match="'state'"):
        list(open_store(AuditSettings(), tmp_path).calls())


def test_a_call_is_recorded_with_its_inputs_model_card_and_feedback(production):
    chart = inpatient(crp=123)
    (card,) = production.cards(hook_request(chart))
    prefix = "com.epic.cdshooks.feedback.overrideReason"
    standard = {"reason": {"code": "need-more-info", "system": "s"}, "userComment": "Seen\0"}
    epic = {"extension": {f"{prefix}.reasonDisplay": "Palliative", f"{prefix}.reasonCategory": "4"}}
    for form in ({"overrideReason": standard}, {"overrideReasons": epic}) * 2:
        assert production.post(FEEDBACK, override(card, **form)).ok

    made, *given = exported(production, "--patient", patient_id(chart))
    assert made["assessment"]["features"]["crp"]["value"] == 123
    assert made["assessment"]["model_version"] == production.readiness()["models"]["hospital"]
    assert made["card"] == {name: part for name, part in card.items() if name != "links"}
    assert [(each["reason"], each["comment"]) for each in given] == [
        ("need-more-info", "Seen"),
        ("Palliative", None),
    ]


def test_erasure_leaves_nothing_on_the_disk(production):
    patient = patient_id(chart := inpatient())
    (card,) = production.cards(hook_request(chart))
    production.post(FEEDBACK, override(card, overrideReason={"userComment": f"On {patient}"}))
    files = list((production.folder / "state").glob("*.sqlite*"))

    def traces():
        return [path.name for path in files if patient.encode() in path.read_bytes()]

    assert traces()
    assert "feedback: 1." in audit(production, "erase", "--patient", patient)
    eventually(lambda: not traces())
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


def test_silent_mode_records_and_the_record_survives_kill_9(tmp_path):
    with serve(tmp_path, site={"silent": True}) as service:
        with closing(sqlite3.connect(tmp_path / "state/audit.sqlite")) as blocker:
            blocker.execute("BEGIN IMMEDIATE")  # so that the records get no further than the spool
            assert [service.cards(hook_request(inpatient())) for _ in range(3)] == [[]] * 3
            service.kill()
        records = exported(service)
    assert [(each["outcome"], bool(each["card"])) for each in records] == [("silent", True)] * 3


def test_a_damaged_store_costs_no_card_and_no_record(tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/audit.sqlite").write_bytes(b"damaged" * 1000)
    with serve(tmp_path) as service:
        (card,) = service.cards(hook_request(inpatient()))
        assert service.readiness()["status"] == "degraded"
        (tmp_path / "state/audit.sqlite").unlink()
        eventually(lambda: service.readiness()["audit_backlog"] == 0)
        assert [each["id"] for each in exported(service)] == [card["uuid"]]


def test_the_spool_hands_on_records_unchanged(store, tmp_path):
    spool, records = Spool(tmp_path), [call("a", 2), replace(call("b"), assessment=None, card={})]
    spool.append(records)
    spool.drain(store)
    assert list(store.calls()) == records
    with store.engine.connect() as connection:
        unassessed = "SELECT patient FROM calls WHERE assessment IS NULL"
        assert connection.exec_driver_sql(unassessed).all() == [("b",)]


def test_a_dismissal_is_found_for_its_own_user_patient_client_and_time(store):
    shown = replace(call("a", 2), user="u", topic="High", risk=0.25, news2=3, unusual=True)
    store.add([shown, feedback(shown), replace(call("b"), user="u", topic="Low")])
    asked = {"client": "ehr", "user": "u", "patient": "a", "since": hours_ago(2.1)}
    assert store.dismissals(**asked) == [Dismissal("High", 0.25, 3, True)]
    for other in ({"client": "x"}, {"user": "x"}, {"patient": "b"}, {"since": hours_ago(1.9)}):
        assert store.dismissals(**asked | other) == []


def test_a_spool_in_format_1_is_still_read(store, tmp_path):
    spool = Spool(tmp_path)
    shared = {"time": "2024-05-01T10:00:00Z", "client": "ehr"}
    made = {"type": "call-1", "id": "1", "hook": "patient-view", "patient": "a", "outcome": "shown"}
    given = {"type": "feedback-1", "id": "2", "card": "1", "outcome": "overridden"}
    spool.append([made | shared, given | shared])
    spool.drain(store)
    assert [each.card for each in store.feedback(patient="a")] == ["1"]


def test_the_service_expires_old_records(tmp_path):
    store = open_store(AuditSettings(), tmp_path / "state")
    store.migrate()
    store.add([call("a", timedelta(days=31) / timedelta(hours=1)), recent := call("b")])
    with serve(tmp_path, site={"audit": {"retention_days": 30}}):
        eventually(lambda: list(store.calls()) == [recent])
