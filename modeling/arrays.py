"""Array types, and the two conversions between probability and log-odds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def expit(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def logit(probability: Floats) -> Floats:
    return np.log(probability) - np.log1p(-probability)
