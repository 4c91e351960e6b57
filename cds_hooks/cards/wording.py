"""How values, risks and times are put into words, alike on cards, pages and resources."""

import math
import re
from datetime import datetime, tzinfo

from modeling.assessment import Band, Estimate
from modeling.bedside.results import Score
from modeling.catalogue import Catalogue, Feature
from modeling.presentation import Presentation, Value, Values

INTENDED_USE = "Informs clinical judgement; not for treatment or rationing decisions."
_ABSENT = {"male": "female sex", "on_oxygen": "room air", "asymptomatic": "symptoms"}
_COMMON_NOUN = re.compile(r"[A-Z][a-z]+\b(?! [A-Z][a-z])")
_SIGNS = {"<=": "≤", ">=": "≥"}


def band_name(band: Band) -> str:
    return band.replace("-", " ")


def per_hundred(probability: float) -> str:
    """Never 0 or 100: the model knows neither."""
    deaths = 100 * probability
    if deaths < 0.1:
        return "<0.1"
    if deaths > 99:
        return ">99"
    return f"{deaths:.{1 if deaths < 9.95 else 0}f}"


def risk_range(estimate: Estimate) -> str:
    low, high = per_hundred(estimate.low), per_hundred(estimate.high)
    return low if low == high else f"{low} to {high}"


def rank(percentile: float) -> str:
    place = min(max(round(percentile), 1), 99)
    ending = "th" if 10 < place < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending} percentile"


def odds(contribution: float) -> str:
    ratio = math.exp(contribution)
    return f"×{ratio:.0f}" if ratio >= 10 else f"×{ratio:.{1 if ratio >= 1.05 else 2}f}"


def moment(time: datetime, zone: tzinfo) -> str:
    local = time.astimezone(zone)
    timed = local.hour or local.minute or local.second  # a bare date is held as its midnight
    return local.strftime("%d %b %Y %H:%M %Z" if timed else "%d %b %Y").removeprefix("0")


def first_values(presentation: Presentation) -> str:
    """The index time is the later of admission and diagnosis, so "admission" could be untrue."""
    return "at presentation" if presentation.index_complete else "on earliest available values"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_sentence(label: str) -> str:
    """A label in mid-sentence: "urea", but "AST", "D-dimer" and "Glasgow Coma Scale"."""
    return label[0].lower() + label[1:] if _COMMON_NOUN.match(label) else label


def names(features: tuple[str, ...] | list[str], catalogue: Catalogue) -> str:
    return ", ".join([in_sentence(catalogue[name].label) for name in features])


def number(feature: Feature, value: float) -> str:
    return f"{value:.{feature.precision}f}"


def unit(feature: Feature) -> str:
    return feature.unit.replace("10^9", "×10⁹")


def amount(feature: Feature, value: Value) -> str:
    if feature.kind == "flag":
        return "yes" if value.value else "no"
    sign = _SIGNS.get(value.comparator, value.comparator) if value.comparator else ""
    gap = " " if feature.unit[:1] not in ("", "%", "/") else ""
    return f"{sign}{number(feature, value.value)}{gap}{unit(feature)}"


def finding(name: str, values: Values, catalogue: Catalogue) -> str:
    """One input as a clinician would say it: "urea 14.2 mmol/L", "no diabetes", "female sex"."""
    feature, value = catalogue[name], values[name]
    label = in_sentence(feature.label)
    if feature.kind == "number":
        estimated = " (estimated)" if value.note and "estimated" in value.note else ""
        return f"{label} {amount(feature, value)}{estimated}"
    if value.value:
        return label
    return _ABSENT.get(name, f"no {label}")


def findings(features: tuple[str, ...] | list[str], values: Values, catalogue: Catalogue) -> str:
    return ", ".join([finding(name, values, catalogue) for name in features])


def points(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}–{high}"


def news2_total(news2: Score) -> str:
    """With parameters missing the total is only a floor, and must read as one."""
    if not news2.undecided:
        return f"NEWS2 {news2.low}"
    if news2.low:
        return f"NEWS2 at least {news2.low}"
    return "NEWS2 incomplete" if has_vitals(news2) else "NEWS2 unknown"


def has_vitals(news2: Score) -> bool:
    return any(item.inputs for item in news2.items)


def scoring_vitals(news2: Score, least: int) -> list[str]:
    """The feature behind each parameter that scores `least` or more, worst first."""
    worst_first = sorted(news2.items, key=lambda item: -item.low)
    return [item.inputs[0] for item in worst_first if item.low >= least]
