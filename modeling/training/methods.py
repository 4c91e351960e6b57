"""The published studies' procedures, shared by `reproduce` and the options of `train`.

Each looks at the outcome, so give it the training rows of a fold and never the rows held out.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from scipy.stats import ttest_ind
from sklearn.base import clone
from sklearn.metrics import precision_recall_curve, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from modeling.errors import InputError
from modeling.evaluation.metrics import Array

SIGNIFICANCE = 0.05


def information_gain_tree(seed: int, depth: int = 4) -> Any:
    """Shallow enough to read, with no leaf small enough to describe a person."""
    return DecisionTreeClassifier(
        criterion="entropy", max_depth=depth, min_samples_leaf=20, random_state=seed
    )


def forward_selection(
    inputs: pd.DataFrame, died: Array, *, seed: int, estimator: Any = None, gain: float = 0.001
) -> dict[str, float]:
    """Add the input that most raises cross-validated AUC, until none adds `gain`.

    Returns the inputs in the order chosen, each with the AUC reached.
    """
    estimator = information_gain_tree(seed, depth=6) if estimator is None else estimator
    died = np.asarray(died)
    # A gap takes the median, or a tree would select a test for who was given it.
    filled = inputs.dropna(axis="columns", how="all").fillna(inputs.median())
    folds = list(StratifiedKFold(3, shuffle=True, random_state=seed).split(filled, died))

    def cross_validated_auc(names: list[str]) -> float:
        matrix = filled[names].to_numpy(np.float32)
        areas = []
        for train, test in folds:
            model = clone(estimator).fit(matrix[train], died[train])
            areas.append(roc_auc_score(died[test], model.predict_proba(matrix[test])[:, 1]))
        return float(np.mean(areas))

    chosen: dict[str, float] = {}
    while left := [name for name in filled if name not in chosen]:
        trials = {name: cross_validated_auc([*chosen, name]) for name in left}
        best = max(trials, key=trials.__getitem__)
        if chosen and trials[best] < max(chosen.values()) + gain:
            break
        chosen[best] = trials[best]
    return chosen


def t_test_p_values(inputs: pd.DataFrame, died: Array) -> dict[str, float]:
    """Student's test of deaths against survivors, for each input on the rows that have it."""
    dead = np.asarray(died, bool)
    groups = {
        name: (column[dead].dropna(), column[~dead].dropna()) for name, column in inputs.items()
    }
    return {
        name: float(ttest_ind(*pair).pvalue)
        for name, pair in groups.items()
        if min(map(len, pair)) > 1 and inputs[name].nunique() > 1
    }


def complete_subsets(inputs: pd.DataFrame, more_than: int) -> list[tuple[tuple[str, ...], int]]:
    """For each size, the subset of inputs with most complete records, while over `more_than`.

    The answer is that of listing every subset. An added input never adds a record, so a branch
    is left as soon as it cannot beat the best found at any size within its reach.
    """
    rows_with = {
        name: int.from_bytes(np.packbits(column.notna().to_numpy()).tobytes())
        for name, column in inputs.items()
    }
    best: dict[int, tuple[tuple[str, ...], int]] = {}

    def to_beat(size: int) -> int:
        return best[size][1] if size in best else more_than

    def extend(subset: tuple[str, ...], rows: int, candidates: Sequence[str]) -> None:
        counts = {name: (rows & rows_with[name]).bit_count() for name in candidates}
        viable = sorted((n for n in counts if counts[n] > more_than), key=lambda n: -counts[n])
        for position, name in enumerate(viable):
            grown, rest = (*subset, name), viable[position + 1 :]
            if counts[name] > to_beat(len(grown)):
                best[len(grown)] = grown, counts[name]
            if any(counts[n] > to_beat(len(grown) + added) for added, n in enumerate(rest, 1)):
                extend(grown, rows & rows_with[name], rest)

    extend((), -1, list(inputs))
    return [best[size] for size in sorted(best)]


def t_test_selection(inputs: pd.DataFrame, died: Array, *, more_than: int) -> list[str]:
    """Of the inputs that a t-test keeps, the largest subset with enough complete records."""
    kept = [name for name, p in t_test_p_values(inputs, died).items() if p < SIGNIFICANCE]
    if not kept:
        raise InputError(
            f"No input separates deaths from survivors at p < {SIGNIFICANCE}. "
            "Give more patients or more tests."
        )
    subsets = complete_subsets(inputs[kept], more_than)
    if not subsets:
        raise InputError(
            f"No input that separates deaths from survivors has more than {more_than} records "
            f"(the most is {inputs[kept].count().max()}). Ask for fewer complete records."
        )
    return list(subsets[-1][0])


def smote(matrix: Array, died: Array, *, seed: int) -> tuple[Array, Array]:
    """Balance a training fold that has no gaps: its own rows, then the synthetic ones.

    Risks fitted on the result are far too high until calibrated on real patients.
    """
    matrix, died = np.asarray(matrix), np.asarray(died, int)
    rarer = int(np.bincount(died, minlength=2).min())
    if rarer < 2:
        raise InputError(
            "SMOTE needs two deaths and two survivors in each fold. Give more patients."
        )
    # Neighbours are sought on standardised values, so that no unit outweighs the others.
    scaler = StandardScaler().fit(matrix)
    neighbours = NearestNeighbors(n_neighbors=min(6, rarer))
    rows, outcomes = SMOTE(k_neighbors=neighbours, random_state=seed).fit_resample(
        scaler.transform(matrix), died
    )
    synthetic = rows[len(matrix) :] * scaler.scale_ + scaler.mean_
    return np.vstack([matrix, synthetic]), outcomes


def f1_cutoff(died: Array, score: Array) -> float:
    """The cut-off with the best F1 for death. A patient is flagged at or above it."""
    precision, recall, cutoffs = precision_recall_curve(died, score)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    return float(cutoffs[np.argmax(f1[:-1])])


def majority_vote(flags: Sequence[Array]) -> Array:
    """True where most members flag the patient: two of three, for three."""
    return np.asarray(2 * np.sum(flags, axis=0) > len(flags))
