"""A table's readings at the index time, chosen by the service's own mapping.

They are written as Observations for the purpose, so that the window, the pairing of a saturation
with its oxygen, and derived values cannot differ between a report and a card.
"""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import cache

from fhir_mapping import selection
from fhir_mapping.chart import Chart, Resource
from fhir_mapping.episode import Window, index_window
from fhir_mapping.observations import file_observations
from fhir_mapping.record import Record
from fhir_mapping.synthetic import observations
from fhir_mapping.terminology import Terminology
from fhir_mapping.timeline import Timeline
from fhir_mapping.times import Calendar, Span

ANY_TIME = datetime(2020, 1, 1, tzinfo=UTC)  # for a table without dates

Reading = tuple[str, float, date | None]  # feature, value and time; no time is the index time


class IndexValues:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._calendar = Calendar(terminology.zone)
        self._written = cache(
            lambda name, value: observations(terminology, "row", {name: value}, ANY_TIME)
        )

    def span(self, time: date) -> Span:
        return self._calendar[time.isoformat()]

    def window(self, admitted: date, diagnosed: date) -> Window:
        return index_window(self._terminology.rules, self.span(diagnosed), self.span(admitted))

    def pick(self, readings: Iterable[Reading], window: Window) -> dict[str, float]:
        at_index = self._calendar.moment(window.index.start).isoformat()
        resources: list[Resource] = [
            resource | {"effectiveDateTime": time.isoformat() if time else at_index}
            for name, value, time in readings
            for resource in self._written(name, value)
        ]
        record = Record(Chart(patient="row", resources=resources, searches={}), self._terminology)
        timeline = Timeline(record, file_observations(record), (), window, window.closes)
        return {name: each.value for name, each in selection.at_index(timeline, False).items()}
