"""Logistic regression with what scikit-learn lacks: bounds, offsets and a general penalty."""

import numpy as np
from scipy.optimize import Bounds, minimize

from modeling.arrays import Floats, expit


def fit_logistic(
    design: Floats,
    died: Floats,
    weight: Floats,
    *,
    offset: Floats | float = 0.0,
    penalty: Floats | None = None,
    prior: Floats | float = 0.0,
    lower: Floats | float = -np.inf,
    upper: Floats | float = np.inf,
) -> Floats:
    """Minimises the weighted deviance / 2 + (b - prior)' penalty (b - prior) / 2."""
    width = design.shape[1]
    # A trace of ridge keeps the intercept of a stratum with no deaths finite.
    ridge = np.eye(width) * 1e-2 + (0 if penalty is None else penalty)
    # Scaling by each coefficient's curvature cuts the iterations severalfold.
    scale = (0.1 * weight @ design**2 + ridge.diagonal()) ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        coefficients = scaled * scale
        log_odds = design @ coefficients + offset
        pull = ridge @ (coefficients - prior)
        value = weight @ (np.logaddexp(0, log_odds) - died * log_odds)
        gradient = (weight * (expit(log_odds) - died)) @ design + pull
        return float(value + (coefficients - prior) @ pull / 2), gradient * scale

    bounds = Bounds(lower / scale, upper / scale)
    start = np.clip(np.zeros(width), bounds.lb, bounds.ub)
    options = {"maxiter": 500, "ftol": 1e-8}
    result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    coefficients: Floats = result.x * scale
    return coefficients
