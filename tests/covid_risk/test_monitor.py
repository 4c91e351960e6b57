"""`covid-risk monitor` on a real audit store."""

import json
from datetime import timedelta

import pytest

from cds_hooks.audit.records import Feedback
from examples.simulate_export import simulate_stays
from tests.support.commands import NOW, audited, engine, run


@pytest.fixture(scope="module")
def stays():
    return simulate_stays(engine(), 800, NOW, days=27)


def monitor(folder, *options, status, as_of=NOW):
    (folder / "site.yaml").write_text("state: state")
    settings = ["--config", folder / "site.yaml", "--as-of", as_of, "--periods", 4]
    result = run("monitor", *options, *settings, "--output", folder, status=status)
    found = json.loads((folder / "monitoring.json").read_text())
    assert "simulated-" not in result.stdout + (folder / "monitoring.html").read_text()
    return found


def test_the_audit_export_finds_a_patient_by_id_or_by_reference(stays, tmp_path):
    audited(tmp_path / "state", stays[:3])
    (tmp_path / "site.yaml").write_text("state: state")
    patient = stays["patient"].iloc[0]
    for given in (patient, f"Patient/{patient}"):
        result = run("audit", "export", "--config", tmp_path / "site.yaml", "--patient", given)
        assert json.loads(result.stdout)["patient"] == patient


def test_a_steady_service_raises_no_alarm_until_outcomes_or_silence_do(stays, tmp_path):
    audited(tmp_path / "state", stays)
    found = monitor(tmp_path, status=0)
    assert sum(period["calls"] for period in found["use"]) == len(stays)
    assert all(0 < period["alerts"] < period["shown"] for period in found["use"])
    [crp] = [each for each in found["inputs"] if each["feature"] == "crp"]
    assert crp["missing"] == pytest.approx([0.15] * 4, abs=0.1)

    stays[["patient", "admitted", "died"]].to_csv(tmp_path / "outcomes.csv", index=False)
    found = monitor(tmp_path, tmp_path / "outcomes.csv", status=3)
    [result] = found["calibration"].values()
    assert (result["patients"], result["deaths"]) == (len(stays), stays["died"].sum())
    [alarm] = found["alarms"]
    assert "Recalibrate" in alarm

    (tmp_path / "outcomes.csv").write_text("patient,died\nMRN-1,0\n")
    assert (
        "No outcome matches" in monitor(tmp_path, tmp_path / "outcomes.csv", status=3)["alarms"][0]
    )
    for days in (8, 100):
        [alarm] = monitor(tmp_path, status=3, as_of=NOW + timedelta(days))["alarms"]
        assert "No call" in alarm


def test_a_lost_feed_a_changed_unit_and_overrides_raise_alarms(stays, tmp_path):
    newest, changed = stays["admitted"] > NOW - timedelta(7), stays.copy()
    changed.loc[newest, "sodium"] = float("nan")
    changed.loc[newest, "crp"] /= 10
    overrides = [
        Feedback(id=card, card=card, time=NOW - timedelta(hours=1), client="test", **why)
        for card in stays["patient"][newest][:80]
        for why in [{"outcome": "overridden", "reason": "already-known"}]
    ]
    audited(tmp_path / "state", changed).add(overrides)
    found = monitor(tmp_path, status=3)
    alarms = " ".join(found["alarms"])
    for words in ("Sodium is missing", "C-reactive protein has shifted", "overridden"):
        assert words in alarms
    assert "Urea" not in alarms
    assert found["override_reasons"] == {"already-known": 80}


def test_a_store_that_cannot_be_read_is_an_error_and_not_all_clear(tmp_path):
    (tmp_path / "site.yaml").write_text("state: nowhere")
    assert run("monitor", "--config", tmp_path / "site.yaml", status=1).stdout == ""
