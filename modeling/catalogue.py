"""The feature catalogue: every input that a model can use, declared once in `config/features/`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import RootModel

from modeling.datafiles import Strict, load_yaml

Group = Literal["demographic", "vital", "lab", "symptom", "disease", "history"]
# Which way a value is worse for the patient; "either" for sodium, "none" when nothing is known.
Direction = Literal["higher", "lower", "either", "none"]


class Feature(Strict):
    label: str
    group: Group
    kind: Literal["number", "flag"] = "number"
    unit: str = ""  # as shown to a clinician
    precision: int = 0  # decimal places
    plausible: tuple[float, float] = (0, 1)
    usual: tuple[float, float] | None = None  # the adult reference range
    direction: Direction = "none"
    chart: dict[str, Any] = {}  # codes and look-back, which `fhir_mapping` validates

    def rounded(self, value: float) -> float:
        """Training and serving round alike, so that a change of unit cannot cross a split."""
        return round(value, self.precision)


Catalogue = dict[str, Feature]


def load_catalogue(config: Path) -> Catalogue:
    return {
        name: feature
        for path in sorted((config / "features").glob("*.yaml"))
        for name, feature in load_yaml(path, RootModel[Catalogue]).root.items()
    }
