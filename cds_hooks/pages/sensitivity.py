"""The inputs as a reader has changed them on the explanation page."""

import math
from collections.abc import Mapping, Sequence

from cds_hooks.cards import wording
from modeling.catalogue import Catalogue, Feature
from modeling.errors import InputError
from modeling.presentation import Value, Values


def changed_values(
    values: Values, typed: Mapping[str, str], features: Sequence[str], catalogue: Catalogue
) -> tuple[Values, list[str]]:
    """The new values, and each change in words. An emptied field is an input not recorded."""
    result, changes = dict(values), []
    for name in features:
        if name not in typed:
            continue
        feature = catalogue[name]
        if text := typed[name].strip():
            number = _number(feature, text)
            if name not in values or number != values[name].value:
                result[name] = Value(number)
                changes.append(wording.finding(name, result, catalogue))
        elif name == "age":
            raise InputError("Give an age: no estimate is made without one.")
        elif result.pop(name, None):
            changes.append(f"{wording.in_sentence(feature.label)} not recorded")
    return result, changes


def _number(feature: Feature, text: str) -> float:
    # A decimal comma is refused, not guessed: 1,500 is also a common D-dimer.
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    low, high = feature.plausible
    if not low <= number <= high:
        raise InputError(
            f"{feature.label}: give a number from {low:g} to "
            f"{wording.amount(feature, Value(high))}, with a point for decimals."
        )
    return feature.rounded(number)
