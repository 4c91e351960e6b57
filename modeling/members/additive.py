"""The additive member: one piecewise-linear effect for each input."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats


def segments(columns: Floats, knots: Floats) -> Floats:
    """How far each input has run along each segment: rows x inputs x segments."""
    values = columns[:, : len(knots), None]
    return np.minimum(np.maximum(values, knots[:, :-1]), knots[:, 1:]) - knots[:, :-1]


@dataclass(frozen=True)
class Additive:
    knots: Floats  # inputs x (segments + 1)
    slopes: Floats  # inputs x segments
    intercept: Floats

    def effects(self, columns: Floats) -> Floats:
        effects: Floats = np.einsum("ris,is->ri", segments(columns, self.knots), self.slopes)
        return effects
