"""The OpenAPI description. Request schemas come from the types that parse the requests."""

from importlib.metadata import version
from typing import Any

import msgspec

from cds_hooks.gate import FHIR_JSON
from cds_hooks.protocol import FeedbackRequest, HookRequest
from cds_hooks.services import HOOKS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string", "minLength": 1}


def _object(**required: Schema) -> Schema:
    return {"type": "object", "properties": required, "required": list(required)}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _resource(kind: str, **required: Schema) -> Schema:
    return _object(resourceType={"const": kind}, **required)


def _answer(meaning: str, schema: Schema, kind: str = "application/json") -> Schema:
    return {"description": meaning, "content": {kind: {"schema": schema}}}


_CARD = _object(
    uuid=_TEXT,
    summary={**_TEXT, "maxLength": 139},
    indicator={"enum": ["info", "warning", "critical"]},
    detail=_TEXT,
    source=_object(label=_TEXT, topic=_object(system=_TEXT, code=_TEXT)),
)
_OUTCOME = _resource("OperationOutcome", issue=_array(_object(code=_TEXT, diagnostics=_TEXT)))
_READINESS = _object(status={"enum": ["ready", "degraded", "failing"]}, audit_store=_TEXT)
_REFUSALS = {
    400: "The request is malformed, or is about another hook or patient.",
    412: "What decides eligibility was neither prefetched nor reachable.",
    413: "The body is too large.",
    429: "This client has called too often in this second.",
    503: "The record could not be kept. Send it again.",
}


def _get(summary: str, answer: Schema, *refusals: int) -> Schema:
    responses = {
        "200": answer,
        "401": {"description": "The token is missing or not trusted. No reason is given."},
        **{str(code): _answer(_REFUSALS[code], _OUTCOME, FHIR_JSON) for code in (*refusals, 429)},
    }
    return {"summary": summary, "responses": responses}


def _post(summary: str, body: Schema, answer: Schema, *refusals: int) -> Schema:
    request = {"required": True, "content": {"application/json": {"schema": body}}}
    return {**_get(summary, answer, 400, 413, *refusals), "requestBody": request}


def _probe(summary: str, answers: dict[str, Schema]) -> Schema:
    return {"summary": summary, "security": [], "responses": answers}


def description(public_url: str | None) -> Schema:
    (_, feedback), schemas = msgspec.json.schema_components(
        [HookRequest, FeedbackRequest], ref_template="#/components/schemas/{name}"
    )
    services = _object(services=_array(_object(id=_TEXT, hook=_TEXT, description=_TEXT)))
    paths = {"/cds-services": {"get": _get("Discovery", _answer("The services.", services))}}
    for service, hook in HOOKS.items():
        call = {**schemas["HookRequest"]}
        call["properties"] = {**call["properties"], "hook": {"const": hook}}
        cards = _answer("One card or none.", _object(cards={**_array(_CARD), "maxItems": 1}))
        paths[f"/cds-services/{service}"] = {"post": _post(f"The {hook} hook", call, cards, 412)}
        paths[f"/cds-services/{service}/feedback"] = {
            "post": _post("Feedback on cards", feedback, _answer("Recorded.", _object()), 503)
        }
    as_of = {"name": "as-of", "in": "query", "schema": {"type": "string", "format": "date-time"}}
    estimate = _answer("Cancelled if not scored.", _resource("RiskAssessment"), FHIR_JSON)
    assess = _post("Assess the one patient of a Bundle", _resource("Bundle"), estimate)
    alive = _answer("The worker answers.", _object(status=_TEXT))
    readiness = {
        "200": _answer("Cards are served, with or without the audit store.", _READINESS),
        "503": _answer("This host cannot keep records.", _READINESS),
    }
    paths |= {
        "/assess": {"post": {**assess, "parameters": [as_of]}},
        "/health/live": {"get": _probe("Liveness", {"200": alive})},
        "/health/ready": {"get": _probe("Readiness", readiness)},
        "/metrics": {"get": _get("Metrics", _answer("For Prometheus.", _TEXT, "text/plain"))},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "covid-risk", "version": version("covid-risk-cds")},
        "servers": [{"url": public_url or "/"}],
        "security": [{"client": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "client": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}
            },
        },
    }
