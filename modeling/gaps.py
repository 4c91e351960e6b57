"""What the inputs that a chart lacks are likely to add, given those that it has.

The members read a gap as a typical value. That alone would make a frail patient with no blood
results look well, so the expected effect of each unmeasured input is added back. The additive
member's effects are treated as jointly Gaussian, with no negative partial correlation. Then,
whichever inputs are missing, a worse recorded value can only raise the expectation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from modeling.arrays import Floats, Indices, Mask

# E[expit(x)] is close to expit(mean / sqrt(1 + pi/8 * variance)) for Gaussian x.
PROBIT_SCALE = np.pi / 8
REMEMBERED_PATTERNS = 256


@dataclass(frozen=True)
class Unmeasured:
    """The gap model, given one pattern of gaps."""

    missing: Indices
    regression: Floats  # inputs x missing; the rows of the missing inputs are zero
    offset: Floats
    least: Floats
    most: Floats
    typical: Floats
    covariance: Floats
    variance: float  # of the log-odds that the missing inputs would add together

    def log_odds(self, effects: Floats) -> Floats:
        """No input is expected to be better than normal, nor as bad as a badly abnormal one."""
        expected = effects @ self.regression + self.offset
        np.minimum(np.maximum(expected, self.least, out=expected), self.most, out=expected)
        result: Floats = expected.sum(axis=1) - self.typical
        return result

    @property
    def shrinkage(self) -> float:
        """Averaging risk over what is unknown draws it away from the extremes."""
        return float((1 + PROBIT_SCALE * self.variance) ** -0.5)

    def by_importance(self, recorded: Floats) -> Indices:
        """The missing inputs, by how much each would narrow the range.

        Tests that few patients had are marked well down, or every card would ask for IL-6.
        """
        gain = self.covariance.sum(axis=1) ** 2 / self.covariance.diagonal()
        return self.missing[np.argsort(-gain * recorded[self.missing] ** 2, kind="stable")]


Patterns = list[tuple[Unmeasured, list[int]]]  # each with the rows that have it


@dataclass(frozen=True)
class Gaps:
    mean: Floats  # of each input's additive effect
    precision: Floats  # their inverse covariance
    least: Floats  # the effect of the best value
    most: Floats  # the most that is ever expected of an unmeasured input
    typical: Floats  # the effect of the value that stands in for a gap

    def patterns(self, matrix: Floats) -> Patterns:
        absent = np.isnan(matrix)
        alike: dict[bytes, list[int]] = {}
        for row, pattern in enumerate(absent):
            alike.setdefault(pattern.tobytes(), []).append(row)
        return [(self.given(absent[rows[0]]), rows) for rows in alike.values()]

    def given(self, absent: Mask) -> Unmeasured:
        return self._remembered(absent.tobytes())

    @cached_property
    def _remembered(self) -> Callable[[bytes], Unmeasured]:
        """A hospital's order sets give it the same few patterns again and again."""
        return lru_cache(REMEMBERED_PATTERNS)(self._solve)

    def _solve(self, pattern: bytes) -> Unmeasured:
        missing = np.flatnonzero(np.frombuffer(pattern, dtype=bool))
        links = self.precision[:, missing]
        covariance = np.linalg.inv(links[missing])
        regression = -links @ covariance
        regression[missing] = 0
        return Unmeasured(
            missing=missing,
            regression=regression,
            offset=self.mean[missing] - self.mean @ regression,
            least=self.least[missing],
            most=self.most[missing],
            typical=self.typical[missing].sum(),
            covariance=covariance,
            variance=float(covariance.sum()),
        )
