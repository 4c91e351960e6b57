"""Drivers against their definition, with the shap library as the oracle."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import shap

from modeling.bundle import Bundle
from modeling.calibration import Calibration
from modeling.training.cohorts import read_cohort
from tests.support.bundles import CATALOGUE, estimate, shipped, synthetic_rows, values_of

BOTH = pytest.mark.parametrize("name", ["hospital", "community"])


def ours(bundle, row):
    drivers = {d.feature: d.contribution for d in bundle.estimate(values_of(bundle, row)).drivers}
    return np.array([drivers.get(name, 0) for name in bundle.features])


def from_shap(bundle, row, explainer, **options):
    """The players are the recorded inputs; the reference is typical, with the same gaps."""
    known = ~np.isnan(row)

    def log_odds(recorded):
        matrix = np.full((len(recorded), len(row)), np.nan)
        matrix[:, known] = recorded
        return bundle.log_odds(matrix)

    masker = shap.maskers.Independent(bundle.weights.members.inputs.typical[None, known])
    values = np.zeros(len(row))
    values[known] = explainer(log_odds, masker)(row[None, known], silent=True, **options).values[0]
    return values


def converged(bundle, row, seed=0):
    """Forty permutations, each run forwards and backwards."""
    evaluations = 40 * (2 * np.isfinite(row).sum() + 1)
    explainer = partial(shap.PermutationExplainer, seed=seed)
    return from_shap(bundle, row, explainer, max_evals=evaluations)


def top_five(values):
    return {i for i in np.argsort(-np.abs(values))[:5] if abs(values[i]) > 1e-9}


def assert_agrees_with_shap(bundle, rows):
    pairs = [(ours(bundle, row), converged(bundle, row)) for row in rows]
    assert max(np.abs(a - b).max() for a, b in pairs) <= 0.03
    shared = sum(len(top_five(a) & top_five(b)) for a, b in pairs)
    assert shared >= 0.95 * sum(len(top_five(b)) for _, b in pairs)


@BOTH
def test_drivers_agree_with_shap_on_200_synthetic_patients(name):
    assert_agrees_with_shap(shipped(name), synthetic_rows(shipped(name), 200))


def test_drivers_agree_with_shap_on_200_real_patients(samples):
    bundle = shipped("hospital")
    names = ["divine", "montefiore", "stonybrook"]
    table = pd.concat(read_cohort(name, samples / "cohorts", CATALOGUE) for name in names)
    rows = table.sample(200, random_state=0).reindex(columns=bundle.features).to_numpy(float)
    assert_agrees_with_shap(bundle, rows)


def test_the_oracle_has_converged():
    bundle = shipped("hospital")
    for row in synthetic_rows(bundle, 5, seed=1, most_missing=0):
        assert np.abs(converged(bundle, row, 1) - converged(bundle, row, 2)).max() < 0.02


def test_few_inputs_are_exact_with_ratios_recomputed_from_their_parts():
    bundle = shipped("hospital")
    kept = {"age", "ast", "alt", "neutrophils", "lymphocytes", "spo2", "fio2", "respiratory_rate"}
    hidden = [name not in kept for name in bundle.features]
    for row in np.where(hidden, np.nan, synthetic_rows(bundle, 10, most_missing=0)):
        exact = from_shap(bundle, row, shap.ExactExplainer)
        assert ours(bundle, row) == pytest.approx(exact, abs=1e-4)


@BOTH
def test_drivers_add_up_cover_the_recorded_inputs_and_repeat(name):
    version = shipped(name).facts.version
    calibration = Calibration(
        model=name, model_version=version, intercept=-0.9, slope=1.3, population="here"
    )
    for bundle in shipped(name), Bundle(shipped(name).folder, CATALOGUE, calibration):
        rows = synthetic_rows(bundle, 100, seed=2, most_missing=1)
        for row, log_odds in zip(rows, bundle.log_odds(rows), strict=True):
            values = values_of(bundle, row)
            result = bundle.estimate(values)
            sizes = [driver.contribution for driver in result.drivers]
            assert result.log_odds == pytest.approx(log_odds, abs=1e-9)
            assert sum(sizes) == pytest.approx(result.log_odds - result.base_log_odds, abs=1e-9)
            assert sizes == sorted(sizes, key=abs, reverse=True)
            assert {driver.feature for driver in result.drivers} == set(values)
            assert set(result.missing) == set(bundle.features) - set(values)
            assert bundle.estimate(dict(reversed(values.items()))) == result


@BOTH
def test_old_age_is_never_protective(name):
    bundle = shipped(name)
    rows = synthetic_rows(bundle, 300, seed=3, most_missing=1)
    age = bundle.features.index("age")
    rows[:, age] = np.random.default_rng(0).integers(60, 111, len(rows))
    assert min(ours(bundle, row)[age] for row in rows) > 0


def test_hepatitis_is_not_shown_as_protective():
    for ast in 30, 640:
        drivers = estimate(shipped("hospital"), age=50, ast=ast, alt=1900).drivers
        assert next(d.contribution for d in drivers if d.feature == "alt") > -0.05


def test_the_autoencoder_names_what_it_cannot_reconstruct():
    bundle = shipped("hospital")
    typical = dict(zip(bundle.features, bundle.weights.members.inputs.typical, strict=True))
    assert not estimate(bundle, **typical).anomaly.flagged
    odd = estimate(bundle, **typical | {"sodium": 175, "lactate": 14}).anomaly
    assert odd.flagged and odd.score >= odd.threshold
    assert set(odd.worst[:2]) == {"sodium", "lactate"}
    assert set(estimate(bundle, age=70, crp=20).anomaly.worst) <= {"age", "crp"}
