"""The number in an Observation or component, in the catalogue's unit."""

import re
from contextlib import suppress
from functools import lru_cache
from math import inf, isclose

from msgspec import Struct

from fhir_mapping.chart import Resource
from fhir_mapping.codes import Concept
from fhir_mapping.elements import MALFORMED, Element, Unusable, listed
from fhir_mapping.terminology import Terminology
from modeling.catalogue import Feature
from modeling.units import UnknownUnit, checked

UCUM = "http://unitsofmeasure.org"
_UCUM_SYSTEMS = {UCUM, "https://unitsofmeasure.org", "urn:oid:2.16.840.1.113883.6.8"}
# "1,234" is left alone: it could be either a thousand or one. So is a range or a titre.
_NUMBER = re.compile(
    r"\s*(<=|>=|<|>|≤|≥)?\s*([-+]?(?:\d+(?:\.\d+|,(?:\d{1,2}|\d{4,}))?|\.\d+))"
    r"(?:\s*|\s+(\S.*)|([^\d\s.,:+-].*))"
)
_COMPARATORS = {None: None, "<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">="}
_LONGEST = 60  # no unit is longer
_MIRRORED = str.maketrans("<>", "><")


class Reading(Struct):
    """One statement of a feature's value. Times are seconds since 1970."""

    value: float
    resource: Resource
    at: float = 0  # its place on the timeline
    time: float | None = None  # as charted, which differs for a bare date or none
    comparator: str | None = None
    charted: str | None = None
    note: str | None = None
    preliminary: bool = False

    def add_note(self, note: str | None) -> None:
        self.note = f"{self.note}; {note}" if self.note and note else self.note or note


class Scale(Struct, frozen=True):
    """How to read one way of writing a feature's unit."""

    factor: float
    zero: float
    unit: str  # as charted, with its basis
    notes: tuple[str, ...]


def charted_quantity(element: Element, concept: Concept) -> tuple[float, str | None, str]:
    """The number, comparator and unit as the chart has them."""
    quantity, comparator = element.get("valueQuantity"), None
    if quantity is None and (ends := element.get("valueRange")):
        if ("low" in ends) == ("high" in ends):
            raise Unusable("not-a-number", "Its value is a range.")
        quantity, comparator = (ends["low"], ">=") if "low" in ends else (ends["high"], "<=")
    if quantity is not None:
        value, unit = quantity.get("value"), unit_of(quantity)
        comparator = _COMPARATORS[quantity.get("comparator", comparator)]
    else:
        value, unit = _other_value(element), ""
    if type(value) is str:
        match = _NUMBER.fullmatch(value[:200])
        if not match:
            raise Unusable("not-a-number", "Its value is text that is not one clear number.")
        value, comparator = float(match[2].replace(",", ".")), comparator or _COMPARATORS[match[1]]
        unit = (match[3] or match[4] or "").strip() or unit
    elif value is None:
        raise Unusable("no-value", "It has no value.")
    elif type(value) is not float and type(value) is not int:
        raise TypeError("not a number")
    if not unit and quantity is None:
        unit = _reference_range_unit(element)
    return value, comparator, unit or concept.unit or ""


def read_number(
    terminology: Terminology, name: str, resource: Resource, element: Element, concept: Concept
) -> Reading:
    feature, codes = terminology.catalogue[name], terminology.features[name]
    if codes.scale and (answer := element.get("valueCodeableConcept")):
        scored = terminology.codes.meaning(answer)
        if scored.score and f"score:{name}" in scored.names:
            return Reading(float(scored.score), resource)
    value, comparator, unit = charted_quantity(element, concept)
    text = element["valueQuantity"].get("unit") if "valueQuantity" in element else None
    scale = _scale(terminology, name, unit[:_LONGEST], (text or unit)[:_LONGEST], concept.basis)
    number = checked(feature, (value - scale.zero) * scale.factor)
    reading = Reading(number, resource, comparator=comparator, note=concept.note)
    if scale.factor != 1 or scale.zero or value <= (feature.fraction_up_to or -inf):
        reading.charted = f"{comparator or ''}{value:g} {scale.unit}".strip()
        if scale.factor < 0 and comparator:
            reading.comparator = comparator.translate(_MIRRORED)
    if reading.comparator:
        _require_telling_bound(feature, codes.least_bound, number, reading.comparator)
    for note in scale.notes:
        reading.add_note(note)
    return reading


def _require_telling_bound(feature: Feature, least: float | None, number: float, sign: str) -> None:
    """A model reads a bound as its number, and would take a D-dimer of ">500" for a normal one."""
    low, high = feature.usual or (inf, -inf)
    if sign[0] == ">":
        reassuring = feature.direction == "higher" and (number <= high or number < (least or -inf))
    else:
        reassuring = feature.direction == "lower" and number >= low
    if reassuring:
        reason = f"{feature.label} is given only as {sign}{number:g}, which may hide any severity."
        raise Unusable("only-a-bound", reason)


def unit_fits(terminology: Terminology, name: str, element: Element, concept: Concept) -> bool:
    try:
        unit = charted_quantity(element, concept)[2][:_LONGEST]
        _scale(terminology, name, unit, unit, None)
    except (Unusable, UnknownUnit, *MALFORMED):
        return False
    return True


def unit_of(quantity: Element) -> str:
    """UCUM's code where there is one; a code from another system is only a last resort."""
    code, text = quantity.get("code"), quantity.get("unit")
    unit = code if code and quantity.get("system") in _UCUM_SYSTEMS else text or code or ""
    if type(unit) is not str:
        raise TypeError("not a unit")
    return unit


def _other_value(element: Element) -> object:
    for key in ("valueString", "valueInteger", "valueDecimal"):
        if key in element:
            return element[key]
    if any(key.startswith("value") for key in element):
        if text := element.get("valueCodeableConcept", {}).get("text"):
            return text
        raise Unusable("not-a-number", "Its value is not a number.")
    return None


def _reference_range_unit(element: Element) -> str:
    """A result sent as text keeps its unit in the reference range."""
    units = {
        unit_of(limits[end])
        for limits in listed(element.get("referenceRange"))
        for end in ("low", "high")
        if end in limits
    }
    return units.pop() if len(units) == 1 else ""


@lru_cache(maxsize=4096)  # a hospital has few ways of writing each test's unit
def _scale(terminology: Terminology, name: str, unit: str, text: str, basis: str | None) -> Scale:
    feature = terminology.catalogue[name]
    if text != unit:  # the UCUM code often drops the FEU that the text has
        named = [each for each in feature.bases if each.lower() in text.lower()]
        unit = " ".join([unit, *(each for each in named if each.lower() not in unit.lower())])
    factor, zero, basis = terminology.conversion(name, unit, basis)
    notes = []
    if basis and basis == terminology.features[name].approximate:
        notes.append(f"approximate, converted from {basis}")
    with suppress(UnknownUnit):  # the text is for people, in any language
        if not isclose(terminology.conversion(name, text, basis).factor, factor):
            notes.append(f"the unit's code, {unit}, was used; its text disagrees")
    shown = f"{unit} {basis}" if basis and basis.lower() not in unit.lower() else unit
    return Scale(factor, zero, shown, tuple(notes))
