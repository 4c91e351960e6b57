"""Each feature's readings in clinical time, and the choice among them. Order never matters."""

import weakref
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from math import inf

from fhir_mapping.chart import Resource
from fhir_mapping.conditions import Problem
from fhir_mapping.elements import MALFORMED, source_of
from fhir_mapping.episode import Window
from fhir_mapping.observations import WITHDRAWN, Entry, Filing, read_entry, time_of
from fhir_mapping.quantities import Reading
from fhir_mapping.record import FAULTS, REFUSALS, Record, explain
from fhir_mapping.terminology import DEVICE
from fhir_mapping.times import DAY, HOUR

_LOOKS_BACK_LIKE = {DEVICE: "fio2", "symptom-onset": "fever"}
_PRESSURES = {"systolic_bp": "diastolic_bp", "diastolic_bp": "systolic_bp"}
# By feature, the times of results that a clinician can see but we could not use.
Faults = defaultdict[str, set[float]]


class Series:
    """One feature's entries by time. An entry is read when first asked for, and only once."""

    def __init__(self, record: Record, name: str, since: float, faults: Faults) -> None:
        self.record = record
        self._faults = faults
        self.name = name
        self.feature = record.terminology.catalogue.get(name)
        self.since = since  # anything older is of no use
        self.times: list[float] = []
        self.entries: list[Entry | Reading] = []  # in step with the times; Conditions come read
        self.partner: Series | None = None  # the other half of a blood pressure
        self._read: dict[float, list[Reading]] = {}
        self._best: dict[float, Reading | None] = {}

    def sort(self) -> None:
        order = sorted(range(len(self.times)), key=self.times.__getitem__)
        self.times = [self.times[position] for position in order]
        self.entries = [self.entries[position] for position in order]

    def first(self, start: float, end: float) -> Reading | None:
        times = self.times
        for position in range(bisect_left(times, start), len(times)):
            if times[position] > end:
                break
            if reading := self.at(times[position]):
                return reading
        return None

    def newest(self, start: float, end: float) -> Reading | None:
        times = self.times
        position = bisect_right(times, end) - 1
        while position >= 0 and times[position] >= start:
            if reading := self._best.get(times[position]) or self.at(times[position]):
                return reading
            position -= 1
        return None

    def at(self, time: float) -> Reading | None:
        """Of several at one time: a final result before a preliminary one, then the worst."""
        if time not in self._best:
            readings = self.readings(time)
            if self.partner:
                readings = [each for each in readings if self._is_possible(each, self.partner)]
            self._best[time] = self._choose(readings)
        return self._best[time]

    def beside(self, other: Reading) -> Reading | None:
        """The reading taken with `other`: from the same resource, or else at the same time."""
        readings = self.readings(other.at)
        if len(readings) > 1:
            readings = [each for each in readings if each.resource is other.resource] or readings
        return self._choose(readings)

    def readings(self, time: float) -> list[Reading]:
        readings = self._read.get(time)
        if readings is None:
            readings = self._read[time] = []
            for entry in self.entries[
                bisect_left(self.times, time) : bisect_right(self.times, time)
            ]:
                if isinstance(entry, Reading):
                    readings.append(entry)
                    continue
                try:
                    reading = read_entry(self.record, self.name, entry)
                except REFUSALS as error:
                    self.report(entry[0], *explain(error), time)
                    continue
                span = time_of(self.record, entry[0])
                reading.at, reading.time = time, span.start if span else None
                readings.append(reading)
        return readings

    def report(self, resource: Resource, code: str, reason: str, time: float = -inf) -> None:
        if not self.record.is_ours(resource):
            code, reason = "other-subject", "It is about someone else."
        elif code in FAULTS and str(resource.get("status")) not in WITHDRAWN:
            self._faults[self.name].add(time)
        self.record.set_aside(resource, code, reason, self.name if self.feature else "")

    def _choose(self, readings: list[Reading]) -> Reading | None:
        if len(readings) > 1:
            return min(readings, key=self._rank)
        return readings[0] if readings else None

    def _rank(self, reading: Reading) -> tuple[bool, float, float, str, str, str]:
        feature, badness = self.feature, reading.value
        if feature and feature.direction == "lower" and feature.kind == "number":
            badness = -reading.value
        elif feature and feature.direction == "either" and feature.usual:
            badness = abs(reading.value - sum(feature.usual) / 2)
        elif self.name == "asymptomatic":
            badness = -reading.value
        bound, note = reading.comparator or "", reading.note or ""
        return (
            reading.preliminary,
            -badness,
            reading.value,
            bound,
            note,
            source_of(reading.resource),
        )

    def _is_possible(self, reading: Reading, partner: "Series") -> bool:
        other = partner.beside(reading)
        if other is None:
            return True
        difference = reading.value - other.value
        if (difference if self.name == "systolic_bp" else -difference) > 0:
            return True
        reason = "The systolic pressure is not above the diastolic."
        self.report(reading.resource, "implausible-value", reason, reading.at)
        return False


class Timeline(dict[str, Series]):
    """The series of one episode up to the as-of time, by feature. Empty ones are left out."""

    def __init__(
        self,
        record: Record,
        filing: Filing,
        problems: Iterable[Problem],
        window: Window,
        as_of: float,
        undated_at: float | None = None,
    ) -> None:
        self.record = record
        self.window = window
        self.as_of = as_of
        self.faults: Faults = defaultdict(set)
        longest = record.terminology.rules.look_back_hours["lab"] * HOUR
        self._in_this_stay = max(window.stay_opens, window.opens - longest)
        self.resolved: list[tuple[str, Problem]] = []  # symptoms that have ended since
        for name, entries in filing.series.items():
            self._add_entries(self._series(name), entries, undated_at)
        for problem in problems:
            self._add_problem(problem)
        for name, series in list(self.items()):
            if len(series.times) > 1:
                series.sort()
            elif not series.times:
                del self[name]
        for name, other in _PRESSURES.items():
            if name in self and other in self:
                # Weakly, or the cycle would keep the whole chart alive until a collection.
                self[name].partner = weakref.proxy(self[other])

    def _series(self, name: str) -> Series:
        if name not in self:
            look_back = self.record.terminology.look_back[_LOOKS_BACK_LIKE.get(name, name)]
            since = min(self.window.opens - look_back, self._in_this_stay)
            self[name] = Series(self.record, name, since, self.faults)
        return self[name]

    def _add_entries(self, series: Series, entries: list[Entry], undated_at: float | None) -> None:
        record, calendar = self.record, self.record.calendar
        times, kept = series.times, series.entries
        since, opens, as_of = series.since, self.window.opens, self.as_of
        stale: list[Entry] = []
        for entry in entries:
            resource = entry[0]
            try:
                text = resource.get("effectiveDateTime")
                span = calendar[text] if text else time_of(record, resource)
            except MALFORMED as error:
                series.report(resource, *explain(error))
                continue
            if span is not None:
                time, end = span
            elif undated_at is not None:
                time = end = undated_at
            else:
                series.report(resource, "undated", "It has no time.")
                continue
            if since <= time == end <= as_of:
                times.append(time)
                kept.append(entry)
            elif end < since:
                stale.append(entry)
            elif time > as_of:
                series.report(resource, "future", "It is dated after the as-of time.")
            elif span and span.vague and time < since:
                series.report(resource, "undated", "Its date is only a month or a year.")
            else:  # a bare date, which may be the day on which the window opens
                times.append(min(opens, as_of) if time < opens <= end else max(time, since))
                kept.append(entry)
        for entry in () if kept else stale:  # worth reporting only where nothing newer exists
            series.report(entry[0], "too-old", "It is from too long before the index time.")

    def _add_problem(self, problem: Problem) -> None:
        """Symptoms, and oxygen support, that are charted as Conditions."""
        terminology, window = self.record.terminology, self.window
        if problem.state not in ("present", "absent"):
            return
        began = problem.began
        if began and (began.vague or began.start > self.as_of):
            return
        over = problem.ended < window.diagnosed if began else problem.ended < inf
        if over and (problem.ended > -inf or not began or began.end < window.diagnosed - DAY):
            return  # it had ended before this illness
        for name in problem.names:
            feature, device = terminology.catalogue.get(name), terminology.oxygen.devices.get(name)
            if device and device.ventilated:
                name = "ventilated"
            elif not feature or feature.group != "symptom":
                continue
            series = self._series(name)
            time = began.start if began else window.opens
            if time < series.since:
                continue
            at = window.opens if began and time < window.opens <= began.end else time
            value = float(problem.state == "present")
            reading = Reading(value, problem.resource, at, began.start if began else None)
            series.times.append(at)
            series.entries.append(reading)
            if value and problem.ended <= self.as_of:
                self.resolved.append((name, problem))
