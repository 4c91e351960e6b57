from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from modeling.errors import InputError
from modeling.training import methods
from tests.support.simulated import simulated_patients


def test_forward_selection_finds_the_signal_and_ignores_who_was_tested():
    patients, _ = simulated_patients(3000)
    patients.loc[patients["died"] == 1, "fever"] = np.nan
    patients["fever"] = patients["fever"].where(patients["fever"] == 1)
    inputs = patients[["sodium", "fever", "crp", "age"]].assign(ldh=np.nan)
    chosen = methods.forward_selection(inputs, patients["died"], seed=0)
    assert list(chosen)[:2] == ["age", "crp"]
    assert not {"fever", "ldh"} & set(chosen)


@given(st.integers(0, 10_000), st.integers(0, 40))
def test_pruned_search_agrees_with_listing_every_subset(seed, more_than):
    random = np.random.default_rng(seed)
    known = random.random((50, 7)) < random.uniform(0.4, 1, 7)
    found = methods.complete_subsets(pd.DataFrame(np.where(known, 1, np.nan)), more_than)
    listed = [
        max(known[:, subset].all(axis=1).sum() for subset in combinations(range(7), size))
        for size in range(1, 8)
    ]
    assert [count for _, count in found] == [count for count in listed if count > more_than]
    assert all(known[:, subset].all(axis=1).sum() == count for subset, count in found)


def test_t_test_selection_trades_tests_for_complete_records():
    patients, _ = simulated_patients(2000)
    labs, died = patients[["crp", "esr", "ast", "sodium"]], patients["died"]
    assert set(methods.t_test_selection(labs, died, more_than=500)) == {"crp", "esr", "ast"}
    assert set(methods.t_test_selection(labs, died, more_than=1000)) == {"crp", "ast"}
    with pytest.raises(InputError, match="the most is 2000"):
        methods.t_test_selection(labs, died, more_than=2000)


def test_smote_keeps_real_rows_and_does_not_depend_on_units():
    patients, _ = simulated_patients(200)
    matrix, died = patients[["age", "crp"]].to_numpy(), patients["died"].to_numpy()
    rows, outcomes = methods.smote(matrix, died, seed=0)
    assert outcomes.mean() == 0.5
    assert (rows[:200] == matrix).all() and (outcomes[:200] == died).all()
    assert methods.smote(matrix * [1, 1024], died, seed=0)[0] == pytest.approx(rows * [1, 1024])


def test_no_cutoff_has_a_better_f1():
    patients, risk = simulated_patients(80)
    died = patients["died"]
    best = max(f1_score(died, risk >= cutoff) for cutoff in risk)
    assert f1_score(died, risk >= methods.f1_cutoff(died, risk)) == best


def test_vote_needs_two_of_three():
    flags = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]], bool)
    assert methods.majority_vote(flags).tolist() == [True, True, False, False]
