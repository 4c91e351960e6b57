"""Fit the blend's weights and level on predictions made out of fold."""

import numpy as np
import pandas as pd

from modeling.arrays import Floats
from modeling.ensemble import Blend, Parts
from modeling.training.fitting import Job, thinned
from modeling.training.logistic import fit_logistic
from modeling.training.recipe import reference_rows, strata

# The members agree so closely that free weights would swing on noise. Each keeps a say, and
# they are drawn towards equal shares, while their sum is left to the data.
LEAST_WEIGHT = 0.05
PULL_TO_EQUAL = 20.0


def rows_of(parts: Parts, rows: np.ndarray) -> Parts:
    return Parts(*(array[rows] for array in vars(parts).values()))


def fit_blend(parts: Parts, table: pd.DataFrame, job: Job) -> Blend:
    died = table["died"].to_numpy(float)
    groups = strata(table, job.recipe.strata).to_numpy()
    reference = reference_rows(table, job.recipe).to_numpy()
    weight = thinned(died, job.seed)
    kept = weight > 0
    shrinkage = parts.shrinkage[:, None]

    def coefficients(scores: Floats, least: float, pull: float) -> Floats:
        """Each stratum has its own intercept, so that the weights reflect patients, not waves."""
        count, total = scores.shape[1], scores.shape[1] + groups.shape[1]
        penalty = np.zeros((total, total))
        penalty[:count, :count] = pull * (np.eye(count) - 1 / count)
        return fit_logistic(
            (np.column_stack((scores - scores.mean(axis=0), groups)) * shrinkage)[kept],
            died[kept],
            weight[kept],
            offset=(parts.unmeasured * parts.shrinkage)[kept],
            penalty=penalty,
            lower=np.where(np.arange(total) < count, least, -np.inf),
        )[:count]

    def level(score: Floats) -> float:
        """The intercept at which the reference population's expected deaths equal its observed."""
        offset = ((score + parts.unmeasured) * parts.shrinkage)[reference]
        ones = np.ones(len(offset))
        return float(fit_logistic(shrinkage[reference], died[reference], ones, offset=offset)[0])

    slopes = np.array([coefficients(own[:, None], LEAST_WEIGHT, 0)[0] for own in parts.members.T])
    scores = parts.members * slopes
    intercepts = np.array([level(score) for score in scores.T])
    weights = coefficients(scores, LEAST_WEIGHT, PULL_TO_EQUAL)
    disagreement = np.sqrt((scores + intercepts).var(axis=1, ddof=1).mean())
    intercept = level(scores @ weights)
    return Blend(slopes, intercepts, weights, np.array(intercept), np.array(disagreement))
