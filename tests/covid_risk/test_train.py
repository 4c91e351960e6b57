import json

import pytest

from modeling.bundle import Bundle
from tests.support.bundles import CATALOGUE, estimate
from tests.support.commands import run
from tests.support.hooks import hook_request, inpatient
from tests.support.service import serve
from tests.support.simulated import simulated_patients


def table_file(folder, count):
    units = {name: f"{name} ({each.unit})" for name, each in CATALOGUE.items() if each.unit}
    path = folder / "patients.csv"
    simulated_patients(count)[0].rename(columns=units).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def patients(tmp_path_factory):
    return table_file(tmp_path_factory.mktemp("site"), 900)


@pytest.fixture(scope="module")
def trained(patients):
    folder = patients.parent / "model"
    run("train", patients, "--output", folder, "--folds", 2, "--population", "our wards in 2024")
    return folder


def test_a_sites_bundle_is_served_with_its_own_inputs_and_percentage(trained, tmp_path):
    with serve(tmp_path, sandbox=True, site={"models": {"hospital": str(trained)}}) as service:
        calm, inflamed = (
            service.cards(hook_request(inpatient(age=80, ast=100, crp=200, esr=esr)))[0]
            for esr in (5, 115)
        )
    assert "%" in inflamed["summary"] and "our wards in 2024" in inflamed["detail"]
    assert Bundle(trained, CATALOGUE).facts.version in inflamed["detail"]
    assert CATALOGUE["esr"].label in inflamed["detail"]  # which no shipped model reads
    assert calm["summary"] != inflamed["summary"]


def test_the_model_card_compares_with_the_shipped_model(trained):
    assert "Shipped model" in (trained / "model-card.html").read_text()
    overall = json.loads((trained / "evaluation.json").read_text())["internal"]["overall"]
    assert overall["auc"]["value"] > 0.8


def test_the_same_seed_gives_the_same_bundle(patients, trained, tmp_path):
    run("train", patients, "--output", tmp_path, "--folds", 2, "--population", "our wards in 2024")
    for name in "weights.safetensors", "manifest.json":
        assert (tmp_path / name).read_bytes() == (trained / name).read_bytes()


def test_the_studies_methods_are_options(patients, tmp_path):
    options = ["--select", "t-test", "--smote", "--f1-cutoff", "--vote", "--folds", 2]
    run("train", patients, "--output", tmp_path, *options)
    bundle = Bundle(tmp_path, CATALOGUE)
    assert "crp" in bundle.features and "sodium" not in bundle.features
    assert bundle.bands[1] != 0.1
    assert estimate(bundle, age=95, crp=290, ast=140, dyspnea=1).vote is True
    assert estimate(bundle, age=20, crp=5, ast=15, dyspnea=0).vote is False
    # SMOTE's inflated risks are calibrated away.
    overall = json.loads((tmp_path / "evaluation.json").read_text())["internal"]["overall"]
    assert overall["observed_over_expected"]["value"] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (60, [], "Training needs 30 deaths"),
        (900, ["--feature", "crpp"], "Did you mean crp?"),
        (900, ["--feature", "ferritin"], "ferritin must be recorded"),
        (900, ["--feature", "age"], "Age is the only usable input"),
        (900, [], "holds other files"),
    ],
)
def test_a_mistake_is_named_before_any_training(count, options, cause, tmp_path):
    result = run("train", table_file(tmp_path, count), "--output", tmp_path, *options, status=1)
    assert cause in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["patients.csv"]
