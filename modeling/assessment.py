"""The result of `assess`: the single source of every card, resource, row and page."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from modeling.bedside.results import BedsideScores
from modeling.presentation import Presentation, Setting, Values

Status = Literal["scored", "not-eligible", "insufficient-data"]
Band = Literal["low", "intermediate", "high", "very-high"]
BANDS: tuple[Band, ...] = get_args(Band)


class Driver(Struct, frozen=True):
    feature: str
    value: float
    contribution: float  # Shapley value, in log-odds
    typical: float  # the reference patient's value, which this one is compared with


class Anomaly(Struct, frozen=True):
    """How unlike the survivors' charts this one is, by the autoencoder's reconstruction error."""

    score: float
    threshold: float
    flagged: bool
    worst: tuple[str, ...]  # the recorded inputs reconstructed worst, worst first


class TreeStep(Struct, frozen=True):
    feature: str
    threshold: float
    above: bool
    recorded: bool  # False: the branch is the one that the tree takes without this input


class TreePath(Struct, frozen=True):
    """The patient's way through the readable decision tree."""

    steps: tuple[TreeStep, ...]
    probability: float


class Estimate(Struct, frozen=True, kw_only=True):
    """The risk of death from one set of values."""

    time: datetime | None  # of the newest value used
    probability: float
    log_odds: float
    low: float  # the 80% uncertainty range, as probabilities
    high: float
    band: Band
    percentile: float  # 0 to 100, in the reference population
    members: dict[str, float]  # each member's own probability
    anomaly: Anomaly
    missing: tuple[str, ...]  # the model's inputs not found; those that matter most come first
    thin: bool  # so much is missing that the card must say so
    outside: tuple[str, ...]  # inputs beyond the range seen in training
    # Only the worse of a patient's estimates is explained.
    drivers: tuple[Driver, ...] = ()  # every recorded input, largest first
    base_log_odds: float | None = None  # the typical patient with this chart's gaps
    path: TreePath | None = None
    vote: bool | None = None  # the two-of-three vote, from a bundle trained with one


class ModelFacts(Struct, frozen=True):
    name: Setting
    version: str
    inputs: tuple[str, ...]
    outcome: str  # "death during this stay"
    population: str  # whom the probability and the percentile refer to, with place and period
    recalibrated: bool  # True: the probability is the site's own percentage


class Assessment(Struct, frozen=True, kw_only=True):
    presentation: Presentation
    status: Status
    reason: str | None = None
    model: ModelFacts | None = None
    at_index: Estimate | None = None
    latest: Estimate | None = None  # outside what was validated
    bedside: BedsideScores | None = None  # also for an eligible patient who cannot be scored

    @property
    def worse(self) -> Estimate | None:
        """The estimate that the summary, indicator, drivers and ranking follow."""
        if self.at_index and self.latest and self.latest.log_odds > self.at_index.log_odds:
            return self.latest
        return self.at_index

    @property
    def worse_values(self) -> Values:
        latest = self.presentation.latest
        return latest if latest and self.worse is self.latest else self.presentation.at_index
