"""From feature values to the columns that the members read: inputs first, then ratios."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Inputs:
    typical: Floats  # the reference patient, who also stands in for each gap
    # Beyond these the cohorts say nothing more, so the effect of a value levels off.
    floor: Floats
    ceiling: Floats
    numerators: Indices  # the parts of each ratio; no input is part of two
    denominators: Indices
    logged: Mask  # by column, as are the next two
    centre: Floats
    spread: Floats

    def filled(self, matrix: Floats) -> Floats:
        return np.where(np.isnan(matrix), self.typical, matrix)

    def unscaled(self, matrix: Floats) -> Floats:
        values = np.minimum(np.maximum(self.filled(matrix), self.floor), self.ceiling)
        ratios = values[:, self.numerators] / values[:, self.denominators]
        columns = np.concatenate((values, ratios), axis=1)
        return np.log(columns, out=columns, where=self.logged)

    def columns(self, matrix: Floats) -> Floats:
        """Members never see which inputs were gaps, so they cannot learn from the pattern."""
        return (self.unscaled(matrix) - self.centre) / self.spread
