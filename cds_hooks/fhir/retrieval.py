"""Completes a prefetch from the FHIR server, as far as the client's deadline allows."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from datetime import UTC, datetime, timedelta
from threading import Thread
from typing import Any

from msgspec.structs import replace

from cds_hooks.fhir.client import FhirClient, FhirError, next_link
from cds_hooks.logs import log_failure
from cds_hooks.turns import give_way
from fhir_mapping.chart import Chart, Resource
from fhir_mapping.encounters import present_stay, read_visits
from fhir_mapping.envelopes import chart_from_prefetch, read_result
from fhir_mapping.present import present
from fhir_mapping.record import Record
from fhir_mapping.searches import earliest_needed, searches
from fhir_mapping.terminology import Terminology
from modeling.presentation import Presentation


def _entries(page: Any) -> list[Any]:
    entries = page.get("entry") if isinstance(page, dict) else None
    return entries if isinstance(entries, list) else []


def _joined(pages: list[Resource]) -> Resource:
    """One Bundle, which is as finished as the last page is."""
    entries = [entry for page in pages for entry in _entries(page)]
    links = [{"relation": "next", "url": link}] if (link := next_link(pages[-1])) else []
    return {**pages[0], "link": links, "entry": entries}


class _Fetch:
    """One search on a thread of its own, so that a stalled server holds up no other call."""

    def __init__(self, client: FhirClient, query: str, first_page: Any = None) -> None:
        self.done: Future[None] = Future()
        self.wanted = True
        self.failure = "deadline"
        self._pages: list[Resource] = []
        Thread(target=self._run, args=(client, query, first_page), daemon=True).start()

    @property
    def result(self) -> Resource | None:
        pages = self._pages[:]
        return _joined(pages) if len(pages) > 1 else next(iter(pages), None)

    @property
    def complete(self) -> bool:
        return self.done.done() and not self.failure

    def _run(self, client: FhirClient, query: str, first_page: Any) -> None:
        try:
            if link := next_link(first_page):
                self._pages = [first_page]
                try:
                    return self._follow(client, link, search=True)
                except FhirError:  # paging sessions expire, and may be bound to the EHR's token
                    if len(self._pages) > 1:
                        raise
                    self._pages = []
            self._follow(client, query, search="?" in query)
        except FhirError as error:
            self.failure = error.code
        except Exception:
            self.failure = "fault"
            log_failure("fetch-failed")
        finally:
            self.done.set_result(None)

    def _follow(self, client: FhirClient, query: str, *, search: bool) -> None:
        for page in client.pages(query):
            if page.get("resourceType") != ("Bundle" if search else query.partition("/")[0]):
                raise FhirError("not-fhir", "answered with the wrong kind of resource.")
            self._pages.append(page)
            if not self.wanted:
                return
        whole = read_result(self.result).completeness == "complete"
        self.failure = "" if whole else "incomplete"


class Retrieval:
    """One patient's chart. With no client, it stays what the prefetch holds."""

    def __init__(
        self,
        client: FhirClient | None,
        patient: str,
        encounter: str | None,
        prefetch: dict[str, Any],
        terminology: Terminology,
    ) -> None:
        self.results: dict[str, str] = {}  # by key: "complete", or why fetching fell short
        self.chart: Chart = chart_from_prefetch(patient, encounter, prefetch)
        self._client = client
        self._prefetch = prefetch
        self._terminology = terminology

    def current(self, *, history: bool = False) -> Presentation:
        """The diagnosis just entered may be stamped by a faster clock, or rounded up."""
        now = datetime.now(UTC)
        ahead = timedelta(minutes=self._terminology.rules.clock_skew_minutes)
        return replace(self.presentation(now + ahead, history=history), as_of=now)

    def presentation(self, as_of: datetime, *, history: bool = False) -> Presentation:
        """With `history`, the chart is completed even for a patient who is not eligible now."""
        presentation = present(self.chart, as_of, self._terminology)
        if self._client and (history or presentation.eligibility != "not-eligible"):
            before = self.chart
            self._complete(self._client, as_of, history)
            if self.chart is not before:
                return present(self.chart, as_of, self._terminology)
        return presentation

    def _complete(self, client: FhirClient, as_of: datetime, history: bool) -> None:
        patient, wanted = self.chart.patient, searches(self._terminology)
        fetches = {
            key: [_Fetch(client, search.query(patient), self._prefetch.get(key))]
            for key, search in wanted.items()
            if self.chart.searches.get(key) != "complete"
        }
        if not fetches:
            return
        give_way()
        # Half the time goes to whole searches. Years of old results can hide this stay's first
        # values, so Observations that are unfinished by then are also asked for by date.
        _wait(fetches, until=(time.monotonic() + client.deadline) / 2)
        unfinished = [
            key
            for key, (fetch,) in fetches.items()
            if wanted[key].resource_type == "Observation" and not fetch.complete
        ]
        if unfinished and (since := self._since(self._chart_with(fetches), as_of, history)):
            for key in unfinished:
                fetches[key].append(_Fetch(client, wanted[key].query(patient, since)))
        _wait(fetches, until=client.deadline)
        for key, attempts in fetches.items():
            self.results[key] = "complete" if _whole(attempts) else attempts[0].failure
            for fetch in attempts:
                fetch.wanted = False
        self.chart = self._chart_with(fetches)

    def _since(self, chart: Chart, as_of: datetime, history: bool) -> datetime | None:
        """The time before which no Observation matters, if the chart so far can tell."""
        terminology = self._terminology
        so_far = present(chart, as_of, terminology)
        if not so_far.index_time:  # so go back to the oldest positive test that would be current
            record = Record(chart, terminology)
            stay = present_stay(record, read_visits(record), as_of.timestamp())
            if (
                history
                or chart.searches.get("encounters") != "complete"
                or (stay and not stay.start)
            ):
                return None
            start = datetime.fromtimestamp(stay.start.start, UTC) if stay and stay.start else as_of
            recent = timedelta(days=terminology.rules.current_days)
            so_far = replace(so_far, index_time=start - recent)
        return earliest_needed(so_far, terminology)

    def _chart_with(self, fetches: dict[str, list[_Fetch]]) -> Chart:
        values = dict(self._prefetch)
        for key, attempts in fetches.items():
            whole = _whole(attempts)
            found = [value for value in (values.get(key), *(a.result for a in attempts)) if value]
            if whole is attempts[0]:
                values[key] = whole.result
            elif resources := [each for value in found for each in read_result(value).resources]:
                values[key] = {
                    "resourceType": "Bundle",
                    "type": "searchset",
                    "link": [] if whole else [{"relation": "next", "url": "unread"}],
                    "entry": [{"resource": resource} for resource in _distinct(resources)],
                }
            elif found:
                values[key] = whole.result if whole else found[-1]
        return chart_from_prefetch(self.chart.patient, self.chart.encounter, values)


def _distinct(resources: list[Resource]) -> list[Resource]:
    named = {(str(r.get("resourceType")), str(r.get("id") or id(r))): r for r in resources}
    return list(named.values())


def _whole(attempts: list[_Fetch]) -> _Fetch | None:
    return next((fetch for fetch in attempts if fetch.complete), None)


def _wait(fetches: dict[str, list[_Fetch]], *, until: float) -> None:
    while (seconds := until - time.monotonic()) > 0 and (
        running := [
            fetch.done
            for attempts in fetches.values()
            for fetch in attempts
            if not fetch.done.done() and not _whole(attempts)
        ]
    ):
        wait(running, seconds, FIRST_COMPLETED)
