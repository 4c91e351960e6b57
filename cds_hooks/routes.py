"""The CDS Hooks routes and /assess. They parse, call and serialise."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

import msgspec
from flask import Blueprint, Response, g, request

from cds_hooks import sandbox
from cds_hooks.advisor import Advisor
from cds_hooks.audit.trail import Trail
from cds_hooks.dismissals import feedback_record
from cds_hooks.gate import FHIR_JSON, json_response
from cds_hooks.metrics import FEEDBACK
from cds_hooks.protocol import FeedbackRequest, HookRequest, PatientId, parse, parse_time
from cds_hooks.refusals import Refusal
from cds_hooks.services import HOOKS, discovery
from fhir_mapping.chart import Chart
from fhir_mapping.envelopes import charts_in
from fhir_mapping.present import present
from fhir_mapping.searches import searches
from fhir_mapping.terminology import Terminology
from modeling.errors import InputError


def blueprint(
    advisor: Advisor, trail: Trail, terminology: Terminology, *, in_sandbox: bool
) -> Blueprint:
    routes = Blueprint("hooks", __name__)
    services = discovery({key: each.template for key, each in searches(terminology).items()})

    @routes.get("/cds-services", strict_slashes=False)
    def discover() -> Response:
        return json_response(services)

    def call(hook: str) -> Response:
        message = parse(request.get_data(), HookRequest)
        if message.hook != hook:
            raise Refusal(400, "value", f"This service's hook is {hook}. See /cds-services.")
        card, assessment = advisor.advise(message, g.client)
        answer: dict[str, Any] = {"cards": [card] if card else []}
        if in_sandbox and assessment and (message.extension or {}).get(sandbox.TRACE) is True:
            answer["extension"] = {sandbox.ASSESSMENT: assessment}
        response = json_response(answer)
        # Freeing a chart takes a third as long as parsing it, and can wait until the card has gone.
        response.call_on_close(lambda: message)
        return response

    def feedback() -> Response:
        given = parse(request.get_data(), FeedbackRequest).feedback
        if not trail.record([feedback_record(each, g.client) for each in given], flush=True):
            raise Refusal(503, "transient", "The feedback could not be kept. Send it again.")
        for each in given:
            FEEDBACK.labels(each.outcome).inc()
        return json_response({})

    for service, hook in HOOKS.items():
        path = f"/cds-services/{service}"
        routes.add_url_rule(path, hook, partial(call, hook), methods=["POST"])
        routes.add_url_rule(f"{path}/feedback", "feedback", feedback, methods=["POST"])

    @routes.post("/assess")
    def assess() -> Response:
        from cds_hooks.risk_assessment import risk_assessment  # fhir.resources is slow to import

        asked = request.args.get("as-of")
        # A + that was not escaped in a query reads as a space.
        as_of = asked and parse_time(asked.replace(" ", "+"), "as-of", terminology.zone)
        chart = _only_chart(parse(request.get_data(), dict[str, Any]))
        assessment = advisor.assess(
            present(chart, as_of or datetime.now(UTC), terminology), g.client
        )
        return json_response(risk_assessment(assessment, terminology.catalogue), kind=FHIR_JSON)

    return routes


def _only_chart(bundle: dict[str, Any]) -> Chart:
    if bundle.get("resourceType") != "Bundle":
        raise Refusal(400, "invalid", "Send a FHIR Bundle with one patient's resources.")
    try:
        chart, *others = charts_in(bundle)
        msgspec.convert(chart.patient, PatientId)
    except InputError as error:
        raise Refusal(400, "invalid", str(error)) from None
    except msgspec.ValidationError:
        raise Refusal(400, "invalid", "Give the Patient a valid FHIR id.") from None
    if others:
        raise Refusal(400, "invalid", f"The Bundle has {len(others) + 1} patients. Send one.")
    return chart
