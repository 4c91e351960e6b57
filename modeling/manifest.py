"""A bundle's `manifest.json`: what the model is, what it reads and what it was trained on."""

from hashlib import sha256
from typing import Annotated, Final, Literal

from pydantic import AfterValidator

from modeling.datafiles import Strict
from modeling.presentation import Setting
from modeling.readable_tree import Leaf, Split

FORMAT: Final = 1


def rising(cuts: tuple[float, float, float]) -> tuple[float, float, float]:
    if not 0 < cuts[0] < cuts[1] < cuts[2] < 1:
        raise ValueError("give three rising risks between 0 and 1, such as [0.03, 0.1, 0.3]")
    return cuts


# The risks at which the intermediate, high and very high bands begin.
BandCuts = Annotated[tuple[float, float, float], AfterValidator(rising)]
MemberKind = Literal["perceptron", "fourier", "trees"]


class Input(Strict):
    unit: str
    precision: int
    seen: tuple[float, float]  # all but the most extreme one in a thousand, at each end
    recorded: float  # the share of training patients who had it


class Ratio(Strict):
    numerator: str
    denominator: str
    direction: Literal["higher", "lower"]
    denominator_up_to: float | None = None


class Source(Strict):
    patients: int
    deaths: int


class Manifest(Strict):
    format: Literal[1] = FORMAT
    name: Setting
    version: str = ""
    outcome: str
    population: str
    local: bool  # trained on a site's own patients, so that its percentage needs no recalibration
    bands: BandCuts
    features: dict[str, Input]
    ratios: dict[str, Ratio]
    members: dict[str, MemberKind]  # beside the additive member
    vote: dict[str, float] | None = None  # each voting member's cut-off, as a risk
    tree: Split | Leaf | None = None
    training_data: dict[str, Source]
    seed: int
    metrics: dict[str, float]
    weights_sha256: str = ""

    def fingerprint(self) -> str:
        """The version: it changes with the weights and with anything else in the manifest."""
        content = self.model_dump_json(exclude={"version"}, exclude_none=True)
        return sha256(content.encode()).hexdigest()[:10]
