"""Fit the additive member, and from its effects the model of what gaps hide."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from modeling.arrays import Floats
from modeling.catalogue import Catalogue
from modeling.gaps import Gaps
from modeling.inputs import Inputs
from modeling.members.additive import Additive, segments
from modeling.training.logistic import fit_logistic
from modeling.training.scaling import middle_of_usual

KNOTS = (0, 0.1, 0.35, 0.65, 0.9, 1)
RIDGE, BEND = 5.0, 30.0  # penalties on each slope, and on each change of slope
# Even an input with no effect of its own tells of those that are missing, as creatinine does
# of urea. The gap model reads effects, so none may be quite flat.
LEAST_SLOPE = 1e-3


def fit_additive(
    features: Catalogue,
    inputs: Inputs,
    columns: Floats,
    died: Floats,
    weight: Floats,
    strata: Floats,
    *,
    monotone: bool,
    penalty: float,
) -> tuple[Additive, Floats]:
    """The member, and each stratum's intercept relative to the member's own."""
    count, pieces = len(features), len(KNOTS) - 1
    normal = inputs.columns(np.array([[middle_of_usual(f) for f in features.values()]]))[0]
    knots = np.quantile(columns[:, :count], KNOTS, axis=0).T.copy()
    lower, upper = np.full((count, pieces), -np.inf), np.full((count, pieces), np.inf)
    roughness = np.zeros((count * pieces + strata.shape[1],) * 2)
    for index, feature in enumerate(features.values()):
        own = knots[index]
        if feature.kind == "flag":
            own[1:] = own[-1]
        rising = np.full(pieces, feature.direction == "higher")
        if feature.direction == "either":  # a valley, with its floor at the normal value
            own[1 + np.abs(own[1:-1] - normal[index]).argmin()] = normal[index]
            own.sort()
            rising = own[:-1] >= normal[index]
        if monotone and feature.direction != "none":
            lower[index, rising], upper[index, ~rising] = LEAST_SLOPE, -LEAST_SLOPE
        same_side = (rising[1:] == rising[:-1]) & (feature.kind != "flag")
        bends = np.diff(np.eye(pieces), axis=0)[same_side]
        block = slice(index * pieces, (index + 1) * pieces)
        ridge = RIDGE * (pieces if feature.kind == "flag" else 1)
        roughness[block, block] = penalty * (ridge * np.eye(pieces) + BEND * bends.T @ bends)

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


def fit_gaps(additive: Additive, inputs: Inputs, columns: Floats, weight: Floats) -> Gaps:
    effects = additive.effects(columns)
    covariance = np.atleast_2d(np.cov(effects.T, aweights=weight))
    spread = np.sqrt(covariance.diagonal() + 1e-12)
    correlation = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1.02)  # keeps near-duplicates invertible
    return Gaps(
        mean=np.average(effects, axis=0, weights=weight),
        precision=np.linalg.inv(positively_linked(correlation)) / np.outer(spread, spread),
        least=effects.min(axis=0),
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
