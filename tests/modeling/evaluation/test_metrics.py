import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from scipy.stats import binomtest
from sklearn import metrics as stock
from sklearn.linear_model import LogisticRegression

from modeling.evaluation import metrics
from tests.support.simulated import simulated_patients


@given(st.lists(st.integers(0, 6), min_size=12, max_size=60))
def test_auc_with_ties_is_scikit_learns(scores):
    died = np.arange(len(scores)) % 2
    area = metrics.auc(died, np.array(scores))
    assert area.value == pytest.approx(stock.roc_auc_score(died, scores))
    assert 0 <= area.low <= area.value + 1e-12 <= area.high + 2e-12 <= 1 + 1e-9


@given(st.integers(0, 40), st.integers(1, 40))
def test_proportion_is_wilsons(count, more):
    share = metrics.proportion(count, count + more)
    interval = binomtest(count, count + more).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(interval, abs=1e-6)


def test_intervals_cover_the_truth_about_95_times_in_100():
    everyone, risk = simulated_patients(120_000)
    died, age = everyone["died"].to_numpy(), everyone["age"].to_numpy()
    area = stock.roc_auc_score(died, risk)
    truth = [area, area - stock.roc_auc_score(died, age), 0, 1]
    covered = []
    for rows in np.split(np.arange(len(died)), 300):
        measures = [
            metrics.auc(died[rows], risk[rows]),
            metrics.auc_gain(died[rows], risk[rows], age[rows]),
            metrics.calibration_intercept(died[rows], logit(risk[rows])),
            metrics.calibration_line(died[rows], logit(risk[rows]))[1],
        ]
        covered.append([m.low <= t <= m.high for m, t in zip(measures, truth, strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize("shift", [-8, -1.8, 0, 8])
def test_calibration_recovers_a_known_shift_and_slope(shift):
    patients, risk = simulated_patients(20_000)
    died, log_odds = patients["died"].to_numpy(), logit(risk) - shift
    assert metrics.calibration_intercept(died, log_odds).value == pytest.approx(shift, abs=0.06)
    intercept, slope = metrics.calibration_line(died, 2 * log_odds)
    oracle = LogisticRegression(C=np.inf, tol=1e-9).fit(2 * log_odds[:, None], died)
    assert (intercept.value, slope.value) == pytest.approx(
        (oracle.intercept_[0], oracle.coef_[0, 0]), abs=1e-3
    )
    assert slope.value == pytest.approx(0.5, abs=0.02)


def test_what_cannot_be_estimated_is_none():
    died = np.arange(40) >= 20
    assert metrics.calibration_line(died, np.linspace(-3, 3, 40)) is None  # separated
    assert metrics.calibration_line(died, np.zeros(40)) is None
    assert metrics.auc(np.arange(40) < 4, np.arange(40)) is None
    assert metrics.proportion(0, 0) is None


def test_measures_worked_by_hand():
    died, flagged = np.array([1, 1, 1, 0, 0, 0, 0, 0]), np.array([1, 1, 0, 1, 1, 0, 0, 0])
    assert metrics.net_benefit(died, flagged, 0.2).value == pytest.approx((2 - 2 / 4) / 8)
    assert metrics.observed_over_expected(died, np.full(8, 0.25)).value == 1.5
    assert metrics.brier(died, flagged).value == 3 / 8
    result = metrics.classification(died, flagged)
    assert (result.sensitivity, result.specificity, result.precision) == (2 / 3, 3 / 5, 1 / 2)
    assert result.f1 == pytest.approx(stock.f1_score(died, flagged))
    assert result.macro_f1 == pytest.approx(stock.f1_score(died, flagged, average="macro"))
