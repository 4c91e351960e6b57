"""The oxygen support that goes with a saturation. Unknown support is never room air."""

from itertools import pairwise
from math import inf

from msgspec import structs

from fhir_mapping.quantities import Reading
from fhir_mapping.rules import OxygenRules
from fhir_mapping.terminology import DEVICE
from fhir_mapping.timeline import Timeline
from fhir_mapping.times import HOUR, MINUTE

ROOM_AIR = 21.0
SUPPORT = ("fio2", "oxygen_flow", "on_oxygen", DEVICE)
Picked = dict[str, Reading]


def pair_support(timeline: Timeline, picked: Picked, until: float) -> None:
    """Replaces the separately picked support in `picked` by one consistent account of it."""
    alone = {name: picked.pop(name) for name in SUPPORT if name in picked}
    if not any(name in timeline for name in SUPPORT):
        return
    if saturation := picked.get("spo2"):
        stated = _support_of(timeline, saturation, until)
    else:
        stated = _last_of(alone)
    support = _interpret(timeline.record.terminology.oxygen, stated)
    given = support.get("on_oxygen")
    # A default FiO2 of 21 beside a flow or device that could not be read is no proof of room air.
    if given and (given.value or all(given.at not in timeline.faults.get(n, ()) for n in SUPPORT)):
        picked |= support
    # Ventilation matters whether or not a saturation was taken on it.
    if DEVICE in alone and "ventilated" not in picked:
        device = {DEVICE: alone[DEVICE]}
        if ventilated := _interpret(timeline.record.terminology.oxygen, device).get("ventilated"):
            picked["ventilated"] = ventilated


def unpaired_oxygen(timeline: Timeline, latest: Picked) -> Picked:
    """The support charted last, if it is more than what goes with the newest saturation."""
    terminology, saturation = timeline.record.terminology, latest.get("spo2")
    if not saturation:
        return {}
    since = saturation.at - terminology.look_back["fio2"]
    stated = {n: r for n in SUPPORT if n in timeline and (r := timeline[n].newest(since, inf))}
    support = _interpret(terminology.oxygen, _last_of(stated))
    given, paired = support.get("on_oxygen"), latest.get("on_oxygen")
    if not given or not given.value or (paired and paired.at >= given.at):
        return {}
    if paired and paired.value:
        fio2, before = support.get("fio2"), latest.get("fio2")
        if not fio2 or (before and fio2.value <= before.value):
            return {}
    return support


def _last_of(stated: Picked) -> Picked:
    last = max((reading.at for reading in stated.values()), default=0)
    return {name: reading for name, reading in stated.items() if reading.at == last}


def _support_of(timeline: Timeline, saturation: Reading, until: float) -> Picked:
    """From the same resource; else the last before it; else the first just after it."""
    rules, time = timeline.record.terminology.oxygen, saturation.at
    series = [timeline[name] for name in SUPPORT if name in timeline]
    together = {each.name: found for each in series if (found := each.beside(saturation))}
    if together:
        # Two saturations can share a time, one on air and one on oxygen.
        own = {n: found for n, found in together.items() if found.resource is saturation.resource}
        return own if own and not _on_oxygen(rules, own) else together
    margin = rules.same_time_minutes * MINUTE
    since = time - rules.oxygen_lasts_hours * HOUR
    before = {each.name: found for each in series if (found := each.newest(since, time))}
    if before := _last_of(before):
        recent = all(time - found.at <= margin for found in before.values())
        if recent or _on_oxygen(rules, before):
            return before
    soon = min(time + margin, until)
    after = {each.name: found for each in series if (found := each.first(time, soon))}
    first = min((found.at for found in after.values()), default=0)
    return {name: found for name, found in after.items() if found.at == first}


def _on_oxygen(rules: OxygenRules, stated: Picked) -> bool:
    return bool(_interpret(rules, stated)["on_oxygen"].value)


def _interpret(rules: OxygenRules, stated: Picked) -> Picked:
    """Any sign of oxygen outweighs a sign of room air: flowsheets keep a default FiO2 of 21."""
    if not stated:
        return {}
    fio2, flow, flag, named = (stated.get(name) for name in SUPPORT)
    device = list(rules.devices.values())[int(named.value)] if named else None
    result = {"oxygen_flow": flow} if flow else {}
    if named and device and device.ventilated:
        result["ventilated"] = _derived(named, 1, device.label)
    if fio2 and fio2.value > ROOM_AIR:
        return result | {"fio2": fio2, "on_oxygen": _derived(fio2, 1)}
    if device and device.fio2 == ROOM_AIR:
        device = None
    if flow and flow.value > 0 and (device is None or device.by_flow):
        note = f"estimated from {flow.value:g} L/min"
        estimate = _derived(flow, _fio2_by_flow(rules, flow.value), note)
        return result | {"fio2": estimate, "on_oxygen": _derived(flow, 1)}
    if named and device:
        if device.fio2:
            result["fio2"] = _derived(named, device.fio2, f"estimated from {device.label}")
        return result | {"on_oxygen": _derived(named, 1, device.label)}
    if flag and flag.value:
        return result | {"on_oxygen": flag}
    air = fio2 or named or flag or stated["oxygen_flow"]
    room_air = fio2 or _derived(air, ROOM_AIR, "room air")
    return result | {"fio2": room_air, "on_oxygen": _derived(air, 0)}


def _fio2_by_flow(rules: OxygenRules, flow: float) -> float:
    points = sorted(rules.fio2_by_flow.items())
    for (low, low_fio2), (high, high_fio2) in pairwise(points):
        if flow <= high:
            estimate = low_fio2 + (high_fio2 - low_fio2) * (flow - low) / (high - low)
            return max(round(estimate), ROOM_AIR + 1)
    return points[-1][1]


def _derived(origin: Reading, value: float, note: str | None = None) -> Reading:
    return structs.replace(origin, value=float(value), comparator=None, charted=None, note=note)
