"""From feature values to the columns that the members read: inputs first, then ratios."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Indices, Mask

NEAR_ZERO = 1e-3  # a lymphocyte count can be reported as 0


@dataclass(frozen=True)
class Inputs:
    typical: Floats  # the reference patient, who also stands in for each gap
    # Where both high and low are bad, the column is the distance from this normal value.
    normal: Floats  # NaN for other inputs
    numerators: Indices  # the parts of each ratio; no input is part of two
    denominators: Indices
    largest_denominators: Floats
    # The rest are by column. Beyond its floor and ceiling a value's effect levels off.
    floor: Floats
    ceiling: Floats
    logged: Mask
    centre: Floats
    spread: Floats

    def filled(self, matrix: Floats) -> Floats:
        return np.where(np.isnan(matrix), self.typical, matrix)

    def unbounded(self, matrix: Floats) -> Floats:
        values = self.filled(matrix)
        divisors = np.minimum(values[:, self.denominators], self.largest_denominators)
        ratios = values[:, self.numerators] / np.maximum(divisors, NEAR_ZERO)
        values = np.where(np.isnan(self.normal), values, np.abs(values - self.normal))
        return np.concatenate((values, ratios), axis=1)

    def unscaled(self, matrix: Floats) -> Floats:
        columns = np.minimum(np.maximum(self.unbounded(matrix), self.floor), self.ceiling)
        return np.log(columns, out=columns, where=self.logged)

    def columns(self, matrix: Floats) -> Floats:
        """Members never see which inputs were gaps, so they cannot learn from the pattern."""
        return (self.unscaled(matrix) - self.centre) / self.spread
