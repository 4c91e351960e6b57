"""`evaluate` and `calibrate`, on simulated patients whose risk is the model's own, shifted."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

from examples.simulate_export import MEASURES, SHIFT, simulate_stays
from modeling.arrays import expit
from modeling.evaluation.comparators import table_log_odds
from tests.support.commands import NOW, as_table, engine, run, simulated_export

WHEN = ["--as-of", NOW.isoformat()]


def evaluated(*paths, output):
    run("evaluate", *paths, *WHEN, "--output", output)
    return json.loads((output / "evaluation.json").read_text())


def test_one_cohort_gives_one_result_as_ndjson_and_as_wide_and_long_tables(tmp_path):
    stays = simulated_export(tmp_path / "export", 300, days=100)
    wide = as_table(stays)
    wide.to_csv(tmp_path / "wide.csv", index=False)
    long = stays.melt(["patient", "admitted"], list(MEASURES), "test").dropna()
    long["unit"] = long["test"].map(lambda name: engine().models.catalogue[name].unit)
    long["time"] = long.pop("admitted")
    later = long.assign(time=long["time"] + pd.Timedelta(days=2), value=long["value"].iloc[0])
    results = pd.concat([later[later["test"] == "spo2"], long])
    results.to_parquet(tmp_path / "results.parquet")
    measured = [name for name in wide if name.partition(" ")[0] in MEASURES]
    wide.drop(columns=measured).to_csv(tmp_path / "stays.csv", index=False)

    fhir, *tables = (
        evaluated(*(tmp_path / name for name in names), output=tmp_path / "report")
        for names in (["export"], ["wide.csv"], ["stays.csv", "results.parquet"])
    )
    closed = stays[stays["ends"] <= NOW]
    assert len(closed) < len(stays)
    assert (fhir["overall"]["patients"], fhir["overall"]["deaths"]) == (
        len(closed),
        closed["died"].sum(),
    )
    assert fhir["overall"]["auc"]["value"] > 0.6
    for table in tables:
        assert (table["overall"], table["comparisons"]) == (fhir["overall"], fhir["comparisons"])
    assert [each["name"] for each in fhir["comparisons"]] == ["Age alone", "4C"]
    page = (tmp_path / "report" / "evaluation.html").read_text()
    assert "Too few deaths" in page
    assert "still open" in page
    assert "simulated-" not in page + json.dumps(fhir)


def test_seismometer_files_hold_each_score_and_death(tmp_path):
    stays = simulate_stays(engine(), 60, NOW).query("ends <= @NOW")
    as_table(stays).to_csv(tmp_path / "wide.csv", index=False)
    run("evaluate", tmp_path / "wide.csv", *WHEN, "--output", tmp_path, "--seismometer")
    folder = tmp_path / "seismometer"
    places = yaml.safe_load((folder / "config.yml").read_text())["other_info"]
    usage = yaml.safe_load((folder / places["usage_config"]).read_text())["data_usage"]
    scores, events = (
        pd.read_parquet(folder / places[f"{n}_path"]) for n in ("prediction", "event")
    )
    risks = expit(table_log_odds(stays, engine().models.bundles["hospital"]))
    assert scores[usage["primary_output"]].tolist() == pytest.approx(risks)
    assert scores["Id"].isin(events["Id"]).tolist() == stays["died"].astype(bool).tolist()
    assert {each["source"] for each in usage["cohorts"]} <= set(scores)


@pytest.fixture(scope="module")
def stays():
    return simulate_stays(engine(), 6000, NOW).query("ends <= @NOW")


def calibrate(table, folder, *options, status=0):
    table.to_parquet(folder / "stays.parquet")
    output = folder / "calibration.yaml"
    result = run("calibrate", folder / "stays.parquet", "--output", output, *options, status=status)
    return result.output, output.exists() and yaml.safe_load(output.read_text())


def test_calibration_recovers_a_known_shift_from_the_earlier_patients_alone(stays, tmp_path):
    check_from = stays["admitted"].quantile(0.9)
    misleading = stays.assign(died=stays["died"] * (stays["admitted"] < check_from))
    said, fitted = calibrate(as_table(misleading), tmp_path, "--check-from", check_from)
    assert fitted["intercept"] == pytest.approx(SHIFT, abs=0.2)
    assert fitted["slope"] == 1
    assert fitted["model_version"] == engine().models.bundles["hospital"].facts.version
    assert "too high for the later patients" in said


def test_calibration_recovers_a_known_slope_and_replaces_a_stale_file(stays, tmp_path):
    risk = expit(0.4 + 0.6 * table_log_odds(stays, engine().models.bundles["hospital"]))
    drawn = stays.assign(died=(np.random.default_rng(1).random(len(stays)) < risk).astype(int))
    stale = {"model": "hospital", "model_version": "older", "intercept": 3, "population": "ours"}
    (tmp_path / "calibration.yaml").write_text(yaml.safe_dump(stale))
    (tmp_path / "site.yaml").write_text("models: {calibrations: [calibration.yaml]}")
    said, fitted = calibrate(
        as_table(drawn), tmp_path, "--slope", "--config", tmp_path / "site.yaml"
    )
    assert fitted["intercept"] == pytest.approx(0.4, abs=0.2)
    assert fitted["slope"] == pytest.approx(0.6, abs=0.1)
    assert "Too few" not in said


def test_calibration_by_wave_warns_of_few_deaths(stays, tmp_path):
    table = (
        as_table(stays.head(400))
        .drop(columns="admitted")
        .assign(period=["Wave 9", "Wave 10"] * 200)
    )
    said, fitted = calibrate(table, tmp_path)
    assert "Fitted on 200 earlier" in said
    assert "Too few deaths" in said
    assert fitted["population"] == "this site's patients"


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.assign(died=0), [], "Too few deaths"),
        (lambda table: table.drop(columns="admitted"), [], "cannot be told apart"),
        (lambda table: table.assign(died=1 - table["died"]), ["--slope"], "outcome's coding"),
        (lambda table: table.assign(**{"age (years)": 9}), [], "under 18"),
    ],
)
def test_no_calibration_is_written_from_data_that_cannot_give_one(
    change, options, message, stays, tmp_path
):
    said, fitted = calibrate(change(as_table(stays.head(400))), tmp_path, *options, status=1)
    assert message in said
    assert not fitted
