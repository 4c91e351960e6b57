"""Training on simulated patients, where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from modeling.training import members
from modeling.training.additive import positively_linked
from modeling.training.fitting import Job, fit_members
from modeling.training.left_out import leave_out
from modeling.training.privacy import must_hold_no_rows
from modeling.training.recipe import Recipe
from modeling.training.selection import Selection
from modeling.training.validation import fit_model
from tests.support.bundles import CATALOGUE
from tests.support.simulated import simulated_patients


def job_with(**settings):
    recipe = Recipe(
        name="hospital",
        outcome="death",
        population="simulated patients",
        bands=(0.03, 0.1, 0.3),
        features=("age", "crp", "ast", "alt", "esr", "sodium", "dyspnea"),
        ratios={"ast_to_alt": {"numerator": "ast", "denominator": "alt", "direction": "higher"}},
        cohorts={},
        draws=2,
        steps=200,
        **settings,
    )
    return Job(recipe, CATALOGUE, {}, seed=0)


@pytest.fixture
def trees_only(monkeypatch):
    for slow in "mlp", "svm", "forest":
        monkeypatch.delitem(members.MEMBERS, slow)


def test_exported_members_agree_with_their_libraries_on_new_patients():
    job = job_with()
    fitted = fit_members(simulated_patients(600)[0], job.recipe.method, job)
    columns = fitted.members.inputs.columns(fitted.matrix(simulated_patients(500, seed=1)[0]))
    assert list(fitted.originals) == ["mlp", "xgboost", "forest", "svm"]
    for trained in fitted.originals.values():
        assert trained.exported.log_odds(columns) == pytest.approx(
            trained.original(columns), abs=1e-5
        )
    wrong = members.Trained(fitted.originals["svm"].exported, fitted.originals["mlp"].original)
    with pytest.raises(RuntimeError, match="differ from the trained model"):
        wrong.verified(columns)


def test_a_gap_that_foretells_death_is_not_learnt(trees_only):
    table, truth = simulated_patients(3000)
    chance = np.where(table["died"] == 1, 0.7, 0.1)
    table["sodium"] = table["sodium"].mask(np.random.default_rng(1).random(len(table)) < chance)
    assert roc_auc_score(table["died"], table["sodium"].isna()) > 0.75
    job = job_with()
    model, _ = fit_model(table, job.recipe.method, job, 2, lambda: None)
    shift = model.log_odds(table.assign(sodium=np.nan)) - model.log_odds(table.assign(sodium=140))
    assert np.abs(shift).mean() < 0.1
    assert np.corrcoef(model.log_odds(table), np.log(truth / (1 - truth)))[0, 1] > 0.9


def test_a_group_left_out_has_no_say_in_its_own_predictions(trees_only):
    table = simulated_patients(900)[0]
    groups = pd.Series(np.resize(["a", "b", "c"], len(table)))
    job = job_with(candidates={"Without CRP": {"without": ["crp"]}})
    flipped = table.assign(died=table["died"].where(groups != "a", 1 - table["died"]))
    first, second = (leave_out(Selection(t, groups, job, lambda: None)) for t in (table, flipped))
    assert first.kept["a"] == second.kept["a"]
    assert (first.risk == second.risk)[groups == "a"].all()
    assert (first.risk != second.risk)[groups != "a"].all()


def test_no_recorded_input_can_lower_what_is_expected_of_a_missing_one():
    random = np.random.default_rng(0)
    covariance = positively_linked(np.corrcoef(random.normal(size=(8, 12))))
    for _ in range(100):
        known = random.random(8) < 0.5
        links = np.linalg.solve(covariance[known][:, known], covariance[known][:, ~known])
        assert (links > -1e-5).all()


def test_stored_rows_are_caught():
    patients = np.random.default_rng(0).normal(size=(200, 6))
    must_hold_no_rows({"weights": patients[:20] + 0.01}, patients)
    for stored in patients[:20].astype(np.float32), patients[5:9].T, patients[:1]:
        with pytest.raises(RuntimeError, match="support holds patients' rows"):
            must_hold_no_rows({"support": stored}, patients)
