"""The feature catalogue: every input that a model can use, declared once in `config/features/`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, RootModel

from modeling.datafiles import Strict, load_yaml
from modeling.errors import InputError

Group = Literal["demographic", "vital", "lab", "symptom", "disease", "history"]
# Which way a value is worse for the patient; "either" for sodium, "none" when nothing is known.
Direction = Literal["higher", "lower", "either", "none"]


class Unit(Strict):
    """One entry of `config/units.yaml`."""

    size: float = Field(gt=0)
    zero: float = 0  # what it reads at the family's zero: 32 for Fahrenheit
    spellings: tuple[str, ...] = ()
    exact_spellings: tuple[str, ...] = ()  # those in which letter case matters


Family = dict[str, Unit]  # by UCUM code


class Feature(Strict):
    label: str
    group: Group
    kind: Literal["number", "flag"] = "number"
    unit: str = ""  # as shown to a clinician
    precision: int = 0  # decimal places
    plausible: tuple[float, float] = (0, 1)
    usual: tuple[float, float] | None = None  # the adult reference range
    direction: Direction = "none"
    units: dict[str, float] = {}  # a UCUM code from each family accepted, and its factor to `unit`
    bases: dict[str, dict[str, float]] = {}  # the same, where it matters what was weighed: BUN
    fraction_up_to: float | None = None  # a percentage this small is really a fraction
    chart: dict[str, Any] = {}  # codes and look-back, which `fhir_mapping` validates
    families: dict[str, Family] = Field({}, repr=False, exclude=True)  # of each code named above

    def rounded(self, value: float) -> float:
        """Training and serving round alike, so that a change of unit cannot cross a split."""
        scale = 10.0**self.precision
        nearest = (value * scale + 0.5) // 1
        if abs(value * scale - nearest) < 0.49:  # far from a tie, and ten times as quick
            return nearest / scale
        # The first rounding sheds a conversion's last-bit error, which would decide a tie.
        return round(round(value, self.precision + 6), self.precision) + 0.0  # never -0.0


Catalogue = dict[str, Feature]


def load_catalogue(config: Path) -> Catalogue:
    families = load_yaml(config / "units.yaml", RootModel[dict[str, Family]]).root
    family_of = {code: family for family in families.values() for code in family}
    catalogue: Catalogue = {}
    for path in sorted((config / "features").glob("*.yaml")):
        for name, feature in load_yaml(path, RootModel[Catalogue]).root.items():
            codes = set(feature.units).union(*feature.bases.values())
            if name in catalogue:
                raise InputError(f"Correct {path}. {name} is declared in another file too.")
            if unknown := codes - family_of.keys():
                raise InputError(f"Correct {path}. {name}: {min(unknown)} is not in units.yaml.")
            own = {code: family_of[code] for code in codes}
            catalogue[name] = feature.model_copy(update={"families": own})
    return catalogue
