"""The patients whose encounters are under way on a FHIR server, each with a presentation."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from msgspec.structs import replace

from cds_hooks.fhir.client import FhirClient
from cds_hooks.fhir.retrieval import Retrieval
from cds_hooks.outbound import open_session
from cds_hooks.settings import base_url, secure_url
from covid_risk.exports.charts import Losses
from covid_risk.exports.pieces import UNREADABLE
from covid_risk.exports.progress import progress
from covid_risk.site import Site
from fhir_mapping.elements import referenced_id, subject_of
from fhir_mapping.envelopes import read_result
from fhir_mapping.terminology import Terminology
from modeling.errors import InputError
from modeling.presentation import Ignored, Presentation

UNDER_WAY = "arrived,triaged,in-progress,onleave"
SECONDS = 120  # for the list, and for each chart: nobody is waiting at a screen
LIST_PAGES, LIST_BYTES = 2000, 500_000_000
CHARTS_AT_ONCE = 4


class Census:
    def __init__(self, url: str, token: str | None, site: Site, terminology: Terminology) -> None:
        self._url, self._token, self._site, self._terminology = url, token, site, terminology
        try:
            secure_url(base_url(url))
        except ValueError as error:
            raise InputError(f"Correct --server: {error}.") from error
        self._session = open_session(site.outbound)

    def presentations(self, as_of: datetime, past: bool, losses: Losses) -> Iterator[Presentation]:
        """With `past`, encounters are found by their period, since their status has moved on."""
        moment = f"{as_of.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        which = f"date=le{moment}&date=ge{moment}" if past else f"status={UNDER_WAY}"
        patients = self._patients(f"Encounter?{which}&_count=200", losses)
        threads = ThreadPoolExecutor(CHARTS_AT_ONCE)
        try:
            with progress() as shown:
                shown.start("Patients", len(patients))
                for presentation in threads.map(lambda id_: self._present(id_, as_of), patients):
                    shown.advance(1)
                    yield presentation
        finally:
            threads.shutdown(cancel_futures=True)

    def _client(self, max_pages: int, max_bytes: int) -> FhirClient:
        limits = {"seconds": SECONDS, "max_pages": max_pages, "max_bytes": max_bytes}
        return FhirClient(self._url, self._token, self._session, **limits)

    def _patients(self, query: str, losses: Losses) -> list[str]:
        """A list that breaks off is an error: a short ward list would pass for a whole one."""
        patients, unnamed = set(), 0
        for page in self._client(LIST_PAGES, LIST_BYTES).pages(query):
            result = read_result(page)
            if page.get("resourceType") != "Bundle" or result.completeness == "unknown":
                raise InputError("The FHIR server did not list its encounters. Check its URL.")
            for resource in result.resources:
                if resource.get("resourceType") == "Encounter":
                    patient = referenced_id(subject_of(resource) or "", "Patient")
                    patients.add(patient)
                    unnamed += not patient
        if unnamed:
            losses.add(f"Encounters that name no patient, and so were not scored: {unnamed:,}.")
        return sorted(filter(None, patients))

    def _present(self, patient: str, as_of: datetime) -> Presentation:
        client = self._client(self._site.fhir.max_pages, self._site.fhir.max_bytes)
        retrieval = Retrieval(client, patient, None, {}, self._terminology)
        presentation = retrieval.presentation(as_of)
        failed = [
            Ignored(f"the {key} search", UNREADABLE, f"The FHIR server fell short: {result}.")
            for key, result in retrieval.results.items()
            if result != "complete"
        ]
        return replace(presentation, ignored=(*failed, *presentation.ignored))
