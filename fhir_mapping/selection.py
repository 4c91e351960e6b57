"""The measured values of one moment: those at the index time, or the newest up to some time."""

from collections.abc import Callable
from math import inf, nan

from msgspec import structs

from fhir_mapping.oxygen import Picked, pair_support
from fhir_mapping.quantities import Reading
from fhir_mapping.timeline import Timeline
from modeling.units import ImplausibleValue, checked

_MOMENTS = 6  # of the course, between the index values and the latest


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
        changed |= dict.fromkeys(sorted(numbers.keys() - now.keys()), nan)
        if changed and time > start:
            moments.append((time, changed))
            numbers = now
    return moments


def _completed(timeline: Timeline, picked: Picked, until: float, newest: bool) -> Picked:
    """Adds what follows from other values of the same sample or assessment."""
    terminology = timeline.record.terminology
    picked.pop("symptom-onset", None)
    pair_support(timeline, picked, until)

    def derive(name: str, parts: tuple[str, ...], formula: Callable[..., float], note: str) -> None:
        lead, measured = picked.get(parts[0]), picked.get(name)
        if lead is None or (measured and not (newest and lead.at > measured.at)):
            return
        readings: list[Reading | None] = [lead]
        for part in parts[1:]:
            if part == "height":  # an adult's height keeps
                readings.append(picked.get(part))
            else:
                readings.append(timeline[part].beside(lead) if part in timeline else None)
        exact = [each.value for each in readings if each and not each.comparator]
        if len(exact) == len(parts):
            try:
                value = checked(terminology.catalogue[name], formula(*exact))
            except ImplausibleValue as error:
                timeline.record.refuse(lead.resource, error, name)
            else:
                picked[name] = structs.replace(lead, value=value, charted=None, note=note)

    pressures, scales = ("systolic_bp", "diastolic_bp"), ("gcs_eye", "gcs_verbal", "gcs_motor")
    derive("mean_arterial_pressure", pressures, _mean_pressure, "estimated from the blood pressure")
    derive("gcs", scales, lambda *points: sum(points), "the sum of its parts")
    derive("bmi", ("weight", "height"), _body_mass_index, "from weight and height")
    for count, percent in terminology.differential.items():
        derive(count, (percent, "wbc"), _share, "from its share of the white cells")
    for name, stand_in in terminology.stand_ins.items():
        derive(name, (stand_in,), float, f"taken from {terminology.catalogue[stand_in].label}")
    return picked


def _mean_pressure(systolic: float, diastolic: float) -> float:
    return (systolic + 2 * diastolic) / 3


def _body_mass_index(kilograms: float, centimetres: float) -> float:
    return kilograms / (centimetres / 100) ** 2


def _share(percent: float, total: float) -> float:
    return total * percent / 100
