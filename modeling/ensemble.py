"""The blend of the members on log-odds, for charts with any inputs missing."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats
from modeling.gaps import Gaps, Patterns
from modeling.inputs import Inputs
from modeling.members.additive import Additive
from modeling.members.networks import Network
from modeling.members.trees import Trees


@dataclass(frozen=True)
class Parts:
    """What the blend is made from, for each of some patients."""

    members: Floats  # rows x members, each on its own scale
    unmeasured: Floats
    shrinkage: Floats


@dataclass(frozen=True)
class Members:
    """All that is fitted on one set of training rows."""

    inputs: Inputs
    additive: Additive
    gaps: Gaps
    others: dict[str, Network | Trees]

    @property
    def names(self) -> tuple[str, ...]:
        return "additive", *self.others

    def parts(self, matrix: Floats, patterns: Patterns | None = None) -> Parts:
        columns = self.inputs.columns(matrix)
        effects = self.additive.effects(columns)
        unmeasured, shrinkage = np.empty((2, len(matrix)))
        for given, rows in patterns or self.gaps.patterns(matrix):
            unmeasured[rows], shrinkage[rows] = given.log_odds(effects[rows]), given.shrinkage
        outputs = [member.log_odds(columns) for member in self.others.values()]
        additive = effects.sum(axis=1) + self.additive.intercept
        return Parts(np.array([additive, *outputs]).T, unmeasured, shrinkage)


@dataclass(frozen=True)
class Blend:
    """Fitted out of fold, at the level of risk of the reference population."""

    # Each member's own calibration, by member.
    slopes: Floats
    intercepts: Floats
    weights: Floats  # their sum is the calibration slope of the blend
    intercept: Floats
    disagreement: Floats  # the members' usual spread around the blend, in log-odds

    def each(self, parts: Parts) -> Floats:
        """Rows x members: the log-odds if that member stood alone."""
        alone = parts.members * self.slopes + self.intercepts + parts.unmeasured[:, None]
        return alone * parts.shrinkage[:, None]

    def log_odds(self, parts: Parts) -> Floats:
        blended = parts.members @ (self.slopes * self.weights) + self.intercept
        return (blended + parts.unmeasured) * parts.shrinkage
