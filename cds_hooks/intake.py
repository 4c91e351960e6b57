"""From a hook request to a presentation: whose chart it is, and where the rest may come from."""

import requests

from cds_hooks import sandbox
from cds_hooks.fhir.client import FhirClient, address
from cds_hooks.fhir.retrieval import Retrieval
from cds_hooks.metrics import SEARCHES
from cds_hooks.protocol import HookRequest
from cds_hooks.refusals import Refusal
from cds_hooks.settings import FhirSettings
from fhir_mapping.envelopes import read_result
from fhir_mapping.searches import ELIGIBILITY_KEYS, TYPE_OF
from fhir_mapping.terminology import Terminology
from modeling.presentation import Presentation


def check_patient(request: HookRequest) -> None:
    patient, token = request.context.patient_id, request.fhir_authorization
    if token and token.patient and token.patient.removeprefix("Patient/") != patient:
        raise Refusal(400, "invalid", "fhirAuthorization.patient is not context.patientId.")
    found = read_result((request.prefetch or {}).get("patient")).resources
    named = [each.get("id", patient) for each in found if each.get("resourceType") == "Patient"]
    if named and patient not in named:
        raise Refusal(
            400,
            "invalid",
            "prefetch.patient is another patient than context.patientId. Check the template.",
        )


class Intake:
    def __init__(
        self,
        settings: FhirSettings,
        session: requests.Session,
        terminology: Terminology,
        *,
        in_sandbox: bool,
    ) -> None:
        self._settings = settings
        self._servers = {address(server): server for server in settings.servers if address(server)}
        self._session = session
        self._terminology = terminology
        self._in_sandbox = in_sandbox

    def presentation(self, request: HookRequest) -> Presentation:
        context, (client, source) = request.context, self._source(request)
        retrieval = Retrieval(
            client,
            context.patient_id,
            context.encounter_id,
            request.prefetch or {},
            self._terminology,
        )
        if self._in_sandbox:
            presentation = sandbox.presentation(request, retrieval, self._terminology)
        else:
            presentation = retrieval.current()
        for key, result in retrieval.results.items():
            SEARCHES.labels(key, result).inc()

        # Clients show a 412 as all clear, so it is only for deciding data that cannot be had.
        # Whatever else leaves eligibility unknown, a card says. A server that was reached and
        # stopped short has answered; later pages that there is no server to ask for have not.
        if presentation.eligibility == "unknown":
            states = dict.fromkeys(TYPE_OF, "unknown") | retrieval.chart.searches
            answered = ("complete", "partial") if client else ("complete",)
            if any(states[key] not in answered for key in ELIGIBILITY_KEYS):
                lacking = ", ".join(
                    f"{key} ({retrieval.results.get(key, state)})"
                    for key, state in states.items()
                    if state != "complete"
                )
                raise Refusal(
                    412,
                    "incomplete",
                    f"{presentation.reason} Not prefetched in full: {lacking}. {source} "
                    "Prefetch as discovery asks, or send a listed server and its token.",
                )
        return presentation

    def _source(self, request: HookRequest) -> tuple[FhirClient | None, str]:
        """A client for the call's server if that may be asked, and a sentence for the analyst."""
        if not request.fhir_server:
            return None, "The request names no fhirServer."
        if not (server := self._servers.get(address(request.fhir_server))):
            listing = "--fhir-server" if self._in_sandbox else "fhir.servers in the site file"
            return None, f"The fhirServer was not contacted: it is not named by {listing}."
        token = request.fhir_authorization.access_token if request.fhir_authorization else None
        if not token and not self._in_sandbox:  # the public Sandbox's servers are open
            return None, "The request has no fhirAuthorization."
        client = FhirClient(
            server,
            token,
            self._session,
            seconds=self._settings.deadline_seconds,
            max_pages=self._settings.max_pages,
            max_bytes=self._settings.max_bytes,
        )
        return client, "The fhirServer did not supply them."
