"""What the counts say: the tables of the report, and which units look wrong."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from math import inf
from typing import Any, get_args

from covid_risk.checking.tally import Tally
from fhir_mapping.searches import RESOURCE_TYPES
from modeling.assess import Models
from modeling.catalogue import Feature, Group

FEWEST_VALUES = 5
IMPLAUSIBLE_SHARE = 0.2
# Illness moves a median, but seldom this many times over. A slip of unit mostly moves it tenfold.
TIMES_USUAL = 3
TIMES_TYPICAL = 5
TIMES_A_MARKER_RISES = 30  # above its usual range, where no cohort shows its level in COVID-19

_ORDER = get_args(Group)
_UNCODED = ("age", "male", "vaccine_doses")  # known only for an episode

Row = dict[str, Any]


def findings(tally: Tally, models: Models) -> dict[str, Any]:
    """Each list has its commonest entry first."""
    units = Counter[tuple[str, ...]]()
    for (feature, unit, *_), count in tally.unknown_units.items():
        units[feature, unit] += count
    return {
        "patients": tally.patients,
        "episodes": dict(sorted(tally.episodes.items())),
        "resources": dict(tally.resources.most_common()),
        "absent_types": sorted(RESOURCE_TYPES - tally.resources.keys()),
        "validated": tally.validated,
        "coverage": list(_coverage(tally, models)),
        "suspect_units": list(_suspect_units(tally, models)),
        "unknown_units": _rows(units, ["feature", "unit"]),
        "unmapped_codes": _rows(tally.unmapped, ["type", "system", "code"], tally.examples),
        "set_aside": _rows(tally.set_aside, ["why", "of"], tally.examples),
        "invalid": _rows(tally.invalid, ["type", "element", "fault"], tally.examples),
    }


def _rows(
    counts: Mapping[tuple[str, ...], int],
    names: list[str],
    examples: Mapping[tuple[str, ...], str] | None = None,
) -> list[Row]:
    return [
        {"count": count, **dict(zip(names, key, strict=True))}
        | ({"example": examples[key]} if examples else {})
        for key, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]


def _coverage(tally: Tally, models: Models) -> Iterator[Row]:
    known = Counter[tuple[str, str]]()
    for (setting, name, _), count in tally.at_index.items():
        known[setting, name] += count
    for name in sorted(
        models.catalogue, key=lambda name: _ORDER.index(models.catalogue[name].group)
    ):
        yield {
            "feature": name,
            "used_by": [key for key, bundle in models.bundles.items() if name in bundle.features],
            "patients": None if name in _UNCODED else tally.patients_with[name],
            **{f"{each}_episodes": known[each, name] for each in sorted(tally.episodes)},
        }


def _suspect_units(tally: Tally, models: Models) -> Iterator[Row]:
    hospital, typical = models.bundles.get("hospital"), dict[str, float]()
    if hospital:
        values = hospital.weights.members.inputs.typical.tolist()
        typical = dict(zip(hospital.features, values, strict=True))
    charted = defaultdict[tuple[str, ...], Counter[float]](Counter)
    for (name, unit, value), count in tally.values.items():
        charted[name, unit][value] = count
    for name, unit in sorted(charted.keys() | tally.implausible.keys()):
        feature, seen = models.catalogue.get(name), charted[name, unit]
        refused = tally.implausible[name, unit]
        if not feature or (count := seen.total() + refused) < FEWEST_VALUES:
            continue
        low, high = _believable(feature, typical.get(name))
        if refused >= IMPLAUSIBLE_SHARE * count:
            why = f"{refused / count:.0%} are outside the plausible range"
        elif (
            feature.group == "lab"
            and feature.usual
            and not low <= (median := _median(seen)) <= high
        ):
            usual = "{:g} to {:g}".format(*feature.usual)
            why = f"the median is {median:g} {feature.unit}; the usual range is {usual}"
        else:
            continue
        yield {"count": count, "feature": name, "unit": unit, "why": why}

    # CRP in mg/dL that is called mg/L looks healthy. Only other inpatients show it to be wrong.
    first = defaultdict[str, Counter[float]](Counter)
    for (setting, name, value), count in tally.at_index.items():
        if setting == "hospital" and name in typical and models.catalogue[name].group == "lab":
            first[name][value] = count
    for name, seen in sorted(first.items()):
        feature, median = models.catalogue[name], _median(seen)
        usual_here = feature.rounded(typical[name])
        alike = usual_here / TIMES_TYPICAL <= median <= usual_here * TIMES_TYPICAL
        if usual_here and seen.total() >= FEWEST_VALUES and not alike:
            why = (
                f"the median on admission is {median:g} {feature.unit}; "
                f"the model's typical inpatient has {usual_here:g}"
            )
            yield {"count": seen.total(), "feature": name, "unit": "(any)", "why": why}


def _believable(feature: Feature, typical: float | None) -> tuple[float, float]:
    """The range in which the median of a hospital's results could lie."""
    if not feature.usual:
        return -inf, inf
    low, high = feature.usual
    if typical is not None:
        return min(low, typical) / TIMES_USUAL, max(high, typical) * TIMES_USUAL
    marker = feature.direction == "higher" and low == 0
    return low / TIMES_USUAL, high * (TIMES_A_MARKER_RISES if marker else TIMES_USUAL)


def _median(counts: Counter[float]) -> float:
    values = sorted(counts)
    reached = list(accumulate(counts[value] for value in values))
    return values[bisect_left(reached, reached[-1] / 2)]
