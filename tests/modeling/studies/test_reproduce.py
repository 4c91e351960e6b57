import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from covid_risk.cli import main
from covid_risk.shipped import CONFIG
from modeling.catalogue import load_catalogue
from modeling.studies import estimators
from modeling.studies.decision_tree import trimmed_means
from modeling.studies.li2020 import LARGE, SMALL, read_li2020
from modeling.studies.study import load_studies
from tests.support.simulated import simulated_patients


def invoke(folder, study, patients, *options):
    units = {name: f"{name} ({it.unit})" for name, it in load_catalogue(CONFIG).items() if it.unit}
    patients.rename(columns=units).to_csv(folder / "patients.csv", index=False)
    arguments = [study, folder / "patients.csv", "--output", folder, *options]
    return CliRunner().invoke(main, ["reproduce", *map(str, arguments)], catch_exceptions=False)


def reproduce(folder, study, patients, *options):
    result = invoke(folder, study, patients, *options)
    assert result.exit_code == 0, result.output
    figures = json.loads((folder / f"{study}.json").read_text())
    tables = {table["title"]: table["rows"] for table in figures["tables"]["Your patients"]}
    return figures["measured"]["Your patients"], tables, (folder / f"{study}.html").read_text()


def test_autoencoder_finds_deaths_that_are_anomalies(tmp_path):
    patients, _ = simulated_patients(400)
    patients["died"] = (patients.index < 40).astype(int)
    patients["cancer"] = patients["died"]
    patients["heart_disease"] = (patients.index < 42).astype(int)
    measured, _, page = reproduce(tmp_path, "autoencoder", patients, "--splits", 2)
    assert len(measured["Test set"]) == 8
    assert measured["Test set"]["Autoencoder"]["AUC"]["low"] > 0.9
    assert measured["Test set"]["Autoencoder"]["Sensitivity"]["value"] > 0.7
    assert page.count("<figure") == 4
    assert "0.973" in page and "not the study" in page and "Too few deaths" in page


def test_decision_tree_ranks_the_critical_class_first(tmp_path):
    patients, _ = simulated_patients(1200)
    critical = (patients["dyspnea"] == 1) | (patients.index % 10 == 0)
    patients["pneumonia"] = (patients.index % 10 == 0).astype(int)
    patients["died"] = (critical & (patients["diabetes"] + patients["hypertension"] > 0)).astype(
        int
    )
    measured, tables, _ = reproduce(tmp_path, "decision-tree", patients)
    assert measured["Hold-out"]["Tree on the selected inputs"]["AUC"] == 1
    first = tables["Who needs attention first: the leaves by risk"][0]
    assert set(first[0].split("; ")) == {"Symptom class: critical", "Chronic diseases: one/several"}
    assert len(tables["Tree on the selected inputs: the seven parts"]) == 7


def test_the_best_and_worst_of_seven_parts_are_dropped():
    assert trimmed_means(pd.DataFrame({"AUC": [9, 1, 2, 3, 4, 8, -50]})) == {"AUC": 3.6}


def test_lab_tests_leaves_out_the_sparse_test_and_the_useless_one(tmp_path):
    patients, _ = simulated_patients(900)
    patients = patients.assign(lymphocytes=1.5, platelets=250)
    measured, tables, page = reproduce(tmp_path, "lab-tests", patients, "--splits", 2)
    subsets = tables["The most complete subset of each size, while over 450 records"]
    assert subsets[-1][:2] == [2, 900]
    assert set(subsets[-1][2].split("; ")) == {"AST", "C-reactive protein"}
    assert len(measured["Cross-validation"]) == 7
    assert measured["Cross-validation"]["Logistic regression"]["AUC"]["value"] > 0.78
    assert "0.894" in page and "Your patients, the four tests" in page


def test_ensemble_blends_votes_and_explains_every_member(tmp_path, monkeypatch):
    untuned = replace(estimators.RECIPES["MLP"], settings=[0.03])  # each Keras fit takes a second
    monkeypatch.setitem(estimators.RECIPES, "MLP", untuned)
    patients, _ = simulated_patients(400)
    measured, tables, page = reproduce(tmp_path, "ensemble", patients, "--splits", 2)
    assert 0.75 < measured["Tuned for AUC"]["Blend"]["AUC"]["value"] < 0.93  # the truth is 0.87
    vote = measured["Tuned for F1"]["Vote"]
    assert 0.4 < vote["F1"] < vote["Macro F1"]
    assert "AST / ALT" in [row[0] for row in tables["The patients, by outcome"]]
    assert page.count("SHAP summary") == 2 * 6  # as a caption and as the image's text


@pytest.mark.parametrize("name", ["Random forest", "KNN"])
def test_smote_within_folds_finds_nothing_in_noise(name):
    """Oversampling before the split would let these two models recognise the deaths."""
    matrix, died = np.random.default_rng(0).normal(size=(1200, 8)), np.arange(1200) % 8 // 7
    for score in estimators.trials(name, matrix, died, seed=0, oversample=True):
        assert roc_auc_score(died, score) < 0.62


@pytest.mark.parametrize(
    ("study", "count", "columns", "options", "message"),
    [
        ("ensemble", 40, ["age"], [], "at least 20 deaths"),
        ("lab-tests", 300, ["age"], [], "reads laboratory tests"),
        ("lab-tests", 300, ["age", "crp"], ["--complete-records", 300], "Ask for fewer"),
        ("lab-tests", 300, ["age", "crp"], ["--splits", 200], "ask for fewer splits"),
        ("decision-tree", 300, ["age"], ["--splits", 3], "Leave out --splits"),
        ("autoencoder", 300, ["age"], ["--cohorts", "."], "Give either"),
    ],
)
def test_refusals_name_the_remedy(tmp_path, study, count, columns, options, message):
    result = invoke(tmp_path, study, simulated_patients(count)[0][[*columns, "died"]], *options)
    assert result.exit_code != 0
    assert message in result.output
    assert not list(tmp_path.glob("*.html"))


def test_a_folder_without_the_cohort_says_where_to_get_it(tmp_path):
    result = CliRunner().invoke(main, ["reproduce", "autoencoder", "--cohorts", str(tmp_path)])
    assert "small records.csv" in result.output and "github.com/stccenter" in result.output


def test_li2020_ranges_become_ages_and_the_outcome_column_stays_out(tmp_path):
    (tmp_path / "li2020").mkdir()
    for size, columns in {"small": SMALL, "large": LARGE}.items():
        table = pd.DataFrame({"age": ["30-39", "80-", "0.5"], "outcome": "died"})
        table[list(columns)] = 1
        table.to_csv(tmp_path / "li2020" / f"{size} records.csv", index=False)
    small, large = read_li2020(tmp_path).values()
    assert small["age"].tolist() == [34.5, 80, 0.5]
    assert "No chronic disease" in small and "outcome" not in large


def test_li2020_has_the_published_counts(samples):
    tables = read_li2020(samples / "cohorts").values()
    assert [(len(table), table["died"].sum()) for table in tables] == [(1448, 123), (28958, 530)]
    assert all(table.notna().all(axis=None) for table in tables)


def test_the_studies_groups_name_real_features():
    kinds = [kind for study in load_studies(CONFIG).values() for kind in study.groups.values()]
    named = {feature for kind in kinds for features in kind.values() for feature in features}
    assert named <= load_catalogue(CONFIG).keys()
