"""The measured values of one moment: those at the index time, or the newest up to some time."""

from collections.abc import Callable
from functools import lru_cache
from math import inf, nan
from typing import NamedTuple

from msgspec import structs

from fhir_mapping.oxygen import Picked, pair_support
from fhir_mapping.quantities import Reading
from fhir_mapping.terminology import Terminology
from fhir_mapping.timeline import Timeline
from modeling.units import ImplausibleValue, checked

_MOMENTS = 3  # of the course, between the index values and the latest


class Derivation(NamedTuple):
    name: str
    parts: tuple[str, ...]  # the first decides the time
    formula: Callable[..., float]
    note: str


def at_index(timeline: Timeline, truncated: bool) -> Picked:
    """The first value in the window, or else the last one before it."""
    window, picked = timeline.window, {}
    for name, series in timeline.items():
        reading = series.first(window.opens, window.closes) or series.newest(-inf, window.opens)
        if reading is None and truncated:
            reading = series.first(window.closes, inf)
        if reading:
            picked[name] = reading
    return _completed(timeline, picked, inf if truncated else window.closes, newest=False)


def newest(timeline: Timeline, until: float) -> Picked:
    picked = {
        name: reading
        for name, series in timeline.items()
        if (reading := series.newest(-inf, until))
    }
    for name, problem in timeline.resolved:
        reading = picked.get(name)
        if reading and reading.resource is problem.resource and problem.ended <= until:
            time = problem.ended if problem.ended > reading.at else reading.at
            picked[name] = Reading(0.0, problem.resource, time, time, note="resolved")
    return _completed(timeline, picked, until, newest=True)


def course(timeline: Timeline, first: Picked, last: Picked) -> list[tuple[float, dict[str, float]]]:
    """Evenly spread moments between two sets of values, each with what changed since the last."""
    start = max((reading.at for reading in first.values()), default=timeline.window.opens)
    end = max((reading.at for reading in last.values()), default=start)
    numbers = {name: reading.value for name, reading in first.items()}
    moments = []
    for step in range(1, _MOMENTS + 1) if end > start else ():
        picked = newest(timeline, start + (end - start) * step / (_MOMENTS + 1))
        now = {name: reading.value for name, reading in picked.items()}
        time = max((reading.at for reading in picked.values()), default=start)
        changed = {name: value for name, value in now.items() if numbers.get(name) != value}
        changed |= dict.fromkeys(numbers.keys() - now.keys(), nan)
        if changed and time > start:
            moments.append((time, dict(sorted(changed.items()))))
            numbers = now
    return moments


def _completed(timeline: Timeline, picked: Picked, until: float, newest: bool) -> Picked:
    """Adds what follows from other values of the same sample or assessment."""
    picked.pop("symptom-onset", None)
    pair_support(timeline, picked, until)
    for rule in _derivations(timeline.record.terminology):
        lead, measured = picked.get(rule.parts[0]), picked.get(rule.name)
        if lead and (measured is None or (newest and lead.at > measured.at)):
            _derive(timeline, picked, rule, lead)
    return picked


def _derive(timeline: Timeline, picked: Picked, rule: Derivation, lead: Reading) -> None:
    readings: list[Reading | None] = [lead]
    for part in rule.parts[1:]:
        if part == "height":  # an adult's height keeps
            readings.append(picked.get(part))
        else:
            readings.append(timeline[part].beside(lead) if part in timeline else None)
    exact = [each.value for each in readings if each and not each.comparator]
    if len(exact) < len(readings):
        return
    try:
        value = checked(timeline.record.terminology.catalogue[rule.name], rule.formula(*exact))
    except ImplausibleValue as error:
        timeline.record.refuse(lead.resource, error, rule.name)
        return
    # A full coma score does not undo confusion that was charted as such.
    if value or rule.name != "confusion" or rule.name not in picked:
        picked[rule.name] = structs.replace(lead, value=value, charted=None, note=rule.note)


@lru_cache(maxsize=8)
def _derivations(terminology: Terminology) -> list[Derivation]:
    rules = [
        Derivation(
            "mean_arterial_pressure",
            ("systolic_bp", "diastolic_bp"),
            lambda systolic, diastolic: (systolic + 2 * diastolic) / 3,
            "estimated from the blood pressure",
        ),
        Derivation(
            "gcs",
            ("gcs_eye", "gcs_verbal", "gcs_motor"),
            lambda *points: sum(points),
            "the sum of its parts",
        ),
        Derivation("confusion", ("gcs",), lambda gcs: float(gcs < 15), "from the coma scale"),
        Derivation(
            "bmi",
            ("weight", "height"),
            lambda kilograms, centimetres: kilograms / (centimetres / 100) ** 2,
            "from weight and height",
        ),
    ]
    for name, codes in terminology.features.items():
        if codes.percent:
            note = "from its share of the white cells"
            rules.append(Derivation(name, (codes.percent, "wbc"), _share, note))
        if codes.stand_in:
            note = f"taken from {terminology.catalogue[codes.stand_in].label}"
            rules.append(Derivation(name, (codes.stand_in,), float, note))
    return rules


def _share(percent: float, total: float) -> float:
    return total * percent / 100
