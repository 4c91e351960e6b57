"""What a clinician would expect of the shipped bundles."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from modeling.arrays import expit, logit
from modeling.readable_tree import Leaf
from modeling.training.cohorts import read_cohort, tongji
from tests.support.bundles import CATALOGUE, estimate, shipped, synthetic_rows, values_of

TOLERANCE = 0.05  # log-odds
# From normal to badly abnormal.
COURSES = [
    ("hospital", "urea", 5, 40),
    ("hospital", "crp", 3, 400),
    ("hospital", "respiratory_rate", 16, 45),
    ("hospital", "spo2", 98, 70),
    ("hospital", "fio2", 21, 100),
    ("hospital", "lymphocytes", 2, 0.1),
    ("hospital", "platelets", 250, 20),
    ("hospital", "d_dimer", 250, 20000),
    ("hospital", "lactate", 1, 10),
    ("hospital", "systolic_bp", 125, 65),
    ("hospital", "confusion", 0, 1),
    ("hospital", "dementia", 0, 1),
    ("community", "dyspnea", 0, 1),
    ("community", "diabetes", 0, 1),
    ("community", "vaccine_doses", 2, 0),
]
AGES = [("hospital", "age", 18, 110), ("community", "age", 18, 110)]


def with_value(bundle, rows, feature, value):
    return bundle.log_odds(np.where(np.array(bundle.features) == feature, value, rows))


@pytest.mark.parametrize(("name", "feature", "normal", "bad"), AGES + COURSES)
def test_risk_does_not_fall_as_a_value_worsens(name, feature, normal, bad):
    bundle = shipped(name)
    rows = synthetic_rows(bundle, 100)
    course = np.array([with_value(bundle, rows, feature, v) for v in np.linspace(normal, bad, 15)])
    assert (np.maximum.accumulate(course) - course).max() <= TOLERANCE
    assert np.median(course[-1] - course[0]) > 2 * TOLERANCE


@pytest.mark.parametrize(("name", "feature", "normal", "bad"), COURSES)
def test_a_hidden_value_lies_between_normal_and_badly_abnormal(name, feature, normal, bad):
    bundle = shipped(name)
    rows = synthetic_rows(bundle, 300, seed=1)
    best, hidden, worst = (with_value(bundle, rows, feature, v) for v in (normal, np.nan, bad))
    assert (best - hidden).max() <= TOLERANCE
    assert (hidden - worst).max() <= TOLERANCE


def test_oxygen_makes_the_same_saturation_worse():
    bundle = shipped("hospital")
    air, unknown, mask = (
        estimate(bundle, age=70, spo2=94, **oxygen).log_odds
        for oxygen in ({"fio2": 21}, {}, {"fio2": 60})
    )
    assert air < unknown < mask - 0.5


def test_a_chart_that_mixes_the_cohorts_inputs_gets_a_sensible_risk():
    """No cohort has DIVINE's vitals and oxygen together with Montefiore's laboratory tests."""
    bundle = shipped("hospital")
    well = {"spo2": 97, "fio2": 21, "respiratory_rate": 16, "heart_rate": 78, "systolic_bp": 125}
    ill = {"spo2": 88, "fio2": 60, "respiratory_rate": 32, "heart_rate": 115, "systolic_bp": 95}
    good = {"urea": 4.5, "creatinine": 0.8, "platelets": 250, "crp": 12, "procalcitonin": 0.05}
    bad = {"urea": 22, "creatinine": 2.6, "platelets": 110, "crp": 260, "procalcitonin": 3}
    best, bad_labs, bad_vitals, worst = (
        estimate(bundle, age=65, **vitals, **labs) for vitals in (well, ill) for labs in (good, bad)
    )
    assert best.band == "low"
    assert worst.probability > 0.6
    for mixed in bad_labs, bad_vitals:
        assert best.log_odds + 1 < mixed.log_odds < worst.log_odds - 1


@pytest.mark.parametrize("name", ["hospital", "community"])
def test_the_range_widens_with_each_input_lost(name):
    bundle = shipped(name)
    values = values_of(bundle, synthetic_rows(bundle, 1, most_missing=0)[0])
    results = [bundle.estimate(values)]
    while len(values) > 1:
        values.popitem()
        results.append(bundle.estimate(values))
    widths = [logit(np.array(r.high)) - logit(np.array(r.low)) for r in results]
    assert (np.diff(widths) > -1e-9).all() and widths[-1] > 1.5 * widths[0]
    assert all(r.low < r.probability < r.high for r in results)
    assert results[-1].thin and not results[0].thin


def test_values_beyond_the_training_data_are_named():
    assert estimate(shipped("hospital"), age=112, sodium=190, crp=0.1).outside == ("age", "sodium")
    assert estimate(shipped("community"), age=18, vaccine_doses=4).outside == ()


def test_the_community_tree_gives_each_patients_path():
    bundle = shipped("community")
    young, old = estimate(bundle, age=25, dyspnea=0).path, estimate(bundle, age=85, dyspnea=1).path
    assert young.probability * 20 < old.probability
    node = bundle.manifest.tree
    for step in old.steps:
        assert (step.feature, step.threshold) == (node.feature, node.threshold)
        assert step.recorded == (step.feature in {"age", "dyspnea"})
        node = node.above if step.above else node.at_or_below
    assert isinstance(node, Leaf) and node.probability == old.probability


@pytest.mark.parametrize("cohort", ["divine", "montefiore", "stonybrook"])
def test_the_pattern_of_gaps_gives_no_signal(cohort, samples):
    bundle, table = shipped("hospital"), read_cohort(cohort, samples / "cohorts", CATALOGUE)
    table = table[table["inpatient"] == 1]
    own = table.reindex(columns=bundle.features).to_numpy(float)

    def with_own_gaps(values):
        return bundle.log_odds(np.where(np.isnan(own), np.nan, values))

    strangers = [synthetic_rows(bundle, len(own), seed, most_missing=0) for seed in range(5)]
    aucs = [roc_auc_score(table["died"], with_own_gaps(values)) for values in strangers]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.03)
    # With the same values for all, only the price of not knowing varies, and it is small.
    alike = with_own_gaps(bundle.weights.members.inputs.typical)
    assert roc_auc_score(table["died"], alike) < 0.55
    assert alike.std() < 0.15 * bundle.log_odds(own).std()


def test_latest_values_tell_more_than_admission_values(samples):
    bundle = shipped("hospital")
    stays = tongji.read_results(samples / "cohorts" / "tongji", CATALOGUE).groupby("patient")
    first, last = (
        pd.Series(expit(bundle.log_odds(table.reindex(columns=bundle.features).to_numpy(float))))
        for table in (stays.first(), stays.last())
    )
    change = (last - first).groupby(stays["died"].first().to_numpy()).mean()
    assert change[0] < 0 < change[1]
