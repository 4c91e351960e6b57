"""From any unit that a feature accepts to the catalogue's unit, for charts and tables alike."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from modeling.catalogue import Feature
from modeling.errors import InputError

_LONGEST = 60  # no spelling is longer
_ANNOTATION = re.compile(r"/?\{1\.73[^}]*\}|\{[^}]*\}|\(\)|\s")


class UnusableValue(InputError):
    code: str  # stable, for counting


class UnknownUnit(UnusableValue):
    code = "unknown-unit"


class ImplausibleValue(UnusableValue):
    code = "implausible-value"


class Conversion(NamedTuple):
    """`(value - zero) * factor` is in the catalogue's unit. It suits whole columns too."""

    factor: float
    zero: float = 0
    basis: str | None = None


def conversion(feature: Feature, unit: str, basis: str | None = None) -> Conversion:
    """How to convert from `unit`, which may itself name a basis: "mg/dL BUN", "ug{FEU}/mL".

    `basis` is the one that the test's code implies. The two must not disagree.
    """
    spelling = unit = unit.strip()[:_LONGEST]
    for name in feature.bases:
        spelling, named = re.subn(re.escape(name), "", spelling, flags=re.IGNORECASE)
        if named and basis not in (None, name):
            raise UnknownUnit(f"{feature.label} is coded as {basis}, but its unit says {name}.")
        if named:
            basis = name
    folded = _fold(spelling)
    for code, factor in (feature.units | feature.bases.get(basis or "", {})).items():
        family = feature.families[code]
        for candidate, known in family.items():
            if unit in known.exact_spellings or folded in map(_fold, (candidate, *known.spellings)):
                return Conversion(factor * known.size / family[code].size, known.zero, basis)
    problem = f"the unit '{unit}', which is not known for it" if unit else "no unit"
    raise UnknownUnit(f"{feature.label} has {problem}. Use one such as {_examples(feature)}.")


def checked(feature: Feature, value: float) -> float:
    """A converted value, rounded. One outside the plausible range is refused, never clipped."""
    if feature.fraction_up_to and value <= feature.fraction_up_to:
        value *= 100
    value = feature.rounded(value)
    low, high = feature.plausible
    if not low <= value <= high:
        raise ImplausibleValue(
            f"{feature.label} of {f'{value:g} {feature.unit}'.strip()} is outside the plausible "
            f"range of {low:g} to {high:g}. Check the value and its unit."
        )
    return value


def to_catalogue_unit(feature: Feature, value: float, unit: str, basis: str | None = None) -> float:
    factor, zero, _ = conversion(feature, unit, basis)
    return checked(feature, (value - zero) * factor)


@lru_cache(maxsize=1024)
def _fold(spelling: str) -> str:
    """Letter case can go because a spelling is only ever looked up among one feature's units."""
    plain = unicodedata.normalize("NFKC", spelling.replace("⁹", "^9").replace("10³", "10^3"))
    return _ANNOTATION.sub("", plain).lower().replace("μ", "u").replace("×", "x")


def _examples(feature: Feature) -> str:
    with_basis = [f"{code} {name}" for name, codes in feature.bases.items() for code in codes]
    return " or ".join([*feature.units, *with_basis][:3])
