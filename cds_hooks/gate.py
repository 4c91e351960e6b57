"""What surrounds every route: trust, rate, CORS, error answers, and the log line and metrics."""

import hmac
import time

import msgspec
from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from cds_hooks.logs import log, log_failure
from cds_hooks.metrics import FAULTS, REQUESTS, SECONDS, UNTRUSTED
from cds_hooks.refusals import Refusal, Untrusted
from cds_hooks.settings import ServiceSettings
from cds_hooks.trust.ledger import Ledger
from cds_hooks.trust.tokens import Trust
from cds_hooks.turns import Turns, give_way

FHIR_JSON = "application/fhir+json"
PROBES = {"operations.live", "operations.ready"}
# Everything else needs a token. A browser opens these, and the link itself is the key.
PAGES = {"explanation"}
PAGE_BYTES = 2**18

_ISSUE_TYPES = {404: "not-found", 405: "not-supported"}


def json_response(body: object, status: int = 200, kind: str = "application/json") -> Response:
    return Response(msgspec.json.encode(body), status, content_type=kind)


def _read_body(limit: int) -> None:
    declared = request.content_length
    if declared is None:  # chunked: Werkzeug stops reading at this length, without a word
        request.max_content_length = limit + 1
    try:
        too_long = (declared or 0) > limit or len(request.get_data()) > limit
    except OSError:
        raise Refusal(400, "structure", "The body was cut short. Send it again.") from None
    if too_long:
        raise Refusal(413, "too-long", f"The body is over {limit:,} bytes. Send less.")


class Gate:
    """With no `trust` this is a sandbox, which anyone who can reach it may call."""

    def __init__(self, settings: ServiceSettings, ledger: Ledger, trust: Trust | None) -> None:
        self._settings = settings
        self._ledger = ledger
        self._trust = trust
        self._turns = Turns()

    def install(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.after_request(self._finish)
        app.register_error_handler(Exception, self._refuse)

    def _admit(self) -> Response | None:
        g.started = time.perf_counter()
        if request.method == "OPTIONS" and request.origin:
            return Response(status=204)  # a browser's preflight carries no token
        if request.endpoint in PROBES:
            return None
        g.client = self._caller()
        limits = self._settings.limits
        if not self._ledger.within_rate(g.client, limits.calls_per_second):
            raise Refusal(429, "throttled", f"Send at most {limits.calls_per_second} a second.")
        if request.method == "POST":
            _read_body(PAGE_BYTES if request.blueprint in PAGES else limits.body_bytes)
            self._turns.take()  # only now, so that no stranger or slow sender holds up the line
        return None

    def _caller(self) -> str:
        if self._trust is None:
            return "sandbox"
        if request.blueprint in PAGES:
            return "pages"
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise Untrusted("no-token")
        secret = self._settings.metrics_token if request.endpoint == "operations.metrics" else None
        if secret and hmac.compare_digest(token.encode(), secret.get_secret_value().encode()):
            return "metrics"
        # A proxy changes scheme and host, and the Host header is the caller's to choose.
        return self._trust.caller(token, f"{self._settings.public_url}{request.path}")

    def _refuse(self, error: Exception) -> Response:
        if isinstance(error, Untrusted):
            g.refused = str(error)
            UNTRUSTED.labels(g.refused).inc()
            return Response(status=401, headers={"WWW-Authenticate": "Bearer"})
        refusal = self._refusal(error)
        g.refused = refusal.code
        response = json_response(refusal.operation_outcome(), refusal.status, FHIR_JSON)
        if isinstance(error, MethodNotAllowed):
            response.allow.update(error.valid_methods or ())
        if refusal.status == 429:
            response.headers["Retry-After"] = "1"
        return response

    def _refusal(self, error: Exception) -> Refusal:
        if isinstance(error, Refusal):
            return error
        if isinstance(error, HTTPException):
            status = error.code or 400
            return Refusal(status, _ISSUE_TYPES.get(status, "invalid"), str(error.description))
        FAULTS.labels("route").inc()
        log_failure("route-failed")
        return Refusal(500, "exception", "The service failed. This says nothing about the risk.")

    def _finish(self, response: Response) -> Response:
        response.call_on_close(give_way)
        headers = response.headers
        headers.setdefault("Cache-Control", "no-store")
        headers["X-Content-Type-Options"] = "nosniff"
        headers.add("Vary", "Origin")
        if (origin := request.origin) in self._settings.cors_origins:
            headers["Access-Control-Allow-Origin"] = origin
            if request.method == "OPTIONS":
                headers["Access-Control-Allow-Methods"] = "GET, POST, OPTIONS"
                headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
                headers["Access-Control-Allow-Private-Network"] = "true"
                headers["Access-Control-Max-Age"] = "600"

        if request.endpoint not in PROBES:
            # The route's pattern and never the URL, which is the caller's text.
            route = request.url_rule.rule if request.url_rule else "unknown"
            seconds = time.perf_counter() - g.started
            REQUESTS.labels(route, response.status_code).inc()
            SECONDS.labels(route).observe(seconds)
            known = {name: g.get(name) for name in ("client", "refused") if name in g}
            log(
                "request",
                route=route,
                status=response.status_code,
                ms=round(seconds * 1e3, 1),
                **known,
            )
        return response
