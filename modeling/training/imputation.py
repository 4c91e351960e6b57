"""Fill a training table's gaps with values drawn from patients who resemble each other.

In the cohorts the pattern of gaps predicts death, for reasons that do not carry to another
hospital. Members are fitted only on filled tables, so there is no pattern for them to learn.
The method is chained equations with predictive mean matching. The outcome is among the
predictors: without it, a test that one cohort lacks would look useless there.
"""

import numpy as np
from scipy.stats import norm, rankdata

from modeling.arrays import Floats

BURN_IN, SWEEPS_BETWEEN, DONORS = 5, 2, 5
RIDGE = 10.0  # on the links between inputs, in patients


def normal_scores(values: Floats) -> Floats:
    scores = norm.ppf(rankdata(values) / (len(values) + 1))
    return np.asarray((scores - scores.mean()) / (scores.std() or 1))


def filled_copies(
    matrix: Floats, died: Floats, strata: Floats, *, outcome_ridge: float, copies: int, seed: int
) -> Floats:
    """`copies` filled tables, one below the other."""
    random = np.random.default_rng(seed)
    values = matrix.copy()
    work = np.column_stack((np.zeros_like(matrix), strata * 2, normal_scores(died)))
    ridge = np.append(np.full(work.shape[1] - 1, RIDGE), outcome_ridge)
    gaps = []
    for column, absent in enumerate(np.isnan(matrix).T):
        known, unknown = np.flatnonzero(~absent), np.flatnonzero(absent)
        work[known, column] = normal_scores(matrix[known, column])
        if len(unknown):
            gaps.append((column, random.permutation(known), unknown))

    def sweep() -> None:
        for column, known, unknown in gaps:
            seen = work[known]
            seen -= seen.mean(axis=0)
            target = seen[:, column].copy()
            seen[:, column] = 0
            expected = work @ np.linalg.solve(seen.T @ seen + np.diag(ridge), seen.T @ target)
            # Jitter breaks ties, or alike patients would all draw from the same few donors.
            expected += random.normal(scale=1e-6, size=len(expected))
            ranked = known[np.argsort(expected[known])]
            nearest = np.searchsorted(expected[ranked], expected[unknown])
            nearest = np.clip(nearest, DONORS, len(ranked) - DONORS)
            donors = ranked[nearest + random.integers(-DONORS, DONORS, len(unknown))]
            work[unknown, column] = work[donors, column]
            values[unknown, column] = values[donors, column]

    tables = []
    for copy in range(copies):
        for _ in range(SWEEPS_BETWEEN if copy else BURN_IN):
            sweep()
        tables.append(values.copy())
    return np.vstack(tables)
