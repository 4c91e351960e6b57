"""Fit the additive member, and from its effects the model of what gaps hide."""

import numpy as np
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.optimize import nnls

from modeling.arrays import Floats
from modeling.gaps import Gaps
from modeling.inputs import Inputs
from modeling.members.additive import Additive, segments
from modeling.training.logistic import fit_logistic

KNOTS = (0, 0.1, 0.35, 0.65, 0.9, 1)
RIDGE, BEND = 10.0, 30.0  # penalties on each slope, and on each change of slope
# Even an input with no effect of its own tells of those that are missing, as creatinine does
# of urea. The gap model reads effects, so none may be quite flat.
LEAST_SLOPE = 1e-3
MOST_EXPECTED = 1.5  # standard deviations above the mean effect


def fit_additive(
    columns: Floats, died: Floats, weight: Floats, strata: Floats, signs: Floats, penalty: float
) -> tuple[Additive, Floats]:
    """The member, and each stratum's intercept relative to it. `signs` has one for each input."""
    count, pieces = len(signs), len(KNOTS) - 1
    knots = np.array([knots_of(values) for values in columns[:, :count].T])
    bends = np.diff(np.eye(pieces), axis=0)
    # A slope can only be compared with that of a neighbour that has some length.
    blocks = [
        RIDGE * np.eye(pieces) + BEND * bends[real].T @ bends[real]
        for real in np.diff(knots)[:, 1:] > 0
    ]
    roughness = penalty * block_diag(*blocks, np.zeros((strata.shape[1],) * 2))
    lower = np.where(signs > 0, LEAST_SLOPE, -np.inf).repeat(pieces)
    upper = np.where(signs < 0, -LEAST_SLOPE, np.inf).repeat(pieces)

    basis = segments(columns, knots).reshape(len(columns), -1)
    centre = basis.mean(axis=0)
    free = np.full(strata.shape[1], np.inf)
    coefficients = fit_logistic(
        np.column_stack((basis - centre, strata)),
        died,
        weight,
        penalty=roughness,
        lower=np.append(lower, -free),
        upper=np.append(upper, free),
    )
    slopes, levels = np.split(coefficients, [count * pieces])
    level = strata.mean(axis=0) @ levels
    additive = Additive(knots, slopes.reshape(count, pieces), np.array(level - centre @ slopes))
    return additive, levels - level


def knots_of(values: Floats) -> Floats:
    """Ties, such as all the patients on room air, leave spare knots; they go at the top."""
    distinct = np.unique(np.quantile(values, KNOTS, method="nearest"))
    return np.pad(distinct, (0, len(KNOTS) - len(distinct)), mode="edge")


def fit_gaps(additive: Additive, inputs: Inputs, columns: Floats, weight: Floats) -> Gaps:
    effects = additive.effects(columns)
    covariance = np.atleast_2d(np.cov(effects.T, aweights=weight))
    spread = np.sqrt(covariance.diagonal() + 1e-12)
    correlation = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1.02)  # keeps near-duplicates invertible
    mean = np.average(effects, axis=0, weights=weight)
    return Gaps(
        mean=mean,
        precision=np.linalg.inv(positively_linked(correlation)) / np.outer(spread, spread),
        least=effects.min(axis=0),
        most=np.minimum(mean + MOST_EXPECTED * spread, (mean + effects.max(axis=0)) / 2),
        typical=additive.effects(inputs.columns(inputs.typical[None]))[0],
    )


def positively_linked(correlation: Floats) -> Floats:
    """The likeliest Gaussian with no negative partial correlation, by block coordinate descent.

    Regressing any of its variables on any subset of the others gives no negative coefficient.
    """
    fitted = correlation.copy()
    for _ in range(100 if len(fitted) > 1 else 0):
        before = fitted.copy()
        for index in range(len(fitted)):
            rest = np.arange(len(fitted)) != index
            among = fitted[np.ix_(rest, rest)]
            root = cholesky(among)
            links, _ = nnls(root, solve_triangular(root, correlation[rest, index], trans="T"))
            fitted[rest, index] = fitted[index, rest] = among @ links
        if np.abs(fitted - before).max() < 1e-7:
            break
    return fitted
