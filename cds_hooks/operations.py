"""Routes for those who run the service: health, metrics and its description."""

import sqlite3

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST

from cds_hooks.audit.trail import Trail
from cds_hooks.gate import json_response
from cds_hooks.metrics import exposition
from cds_hooks.openapi import description
from modeling.assess import Models


def blueprint(trail: Trail, models: Models, public_url: str | None) -> Blueprint:
    routes = Blueprint("operations", __name__)
    versions = {name: bundle.facts.version for name, bundle in models.bundles.items()}

    def backlog() -> int | None:
        try:
            return trail.spool.backlog() if trail.spool_up else None
        except sqlite3.Error:
            return None

    @routes.get("/health/live")
    def live() -> Response:
        return json_response({"status": "alive"})

    @routes.get("/health/ready")
    def ready() -> Response:
        """Replicas share the store, so failing with it would take every card away at once."""
        waiting, store_up = backlog(), trail.store_up
        report = {
            "status": "failing" if waiting is None else "ready" if store_up else "degraded",
            "audit_store": "up" if store_up else "down",
            "audit_spool": "down" if waiting is None else "up",
            "audit_backlog": waiting or 0,
            "models": versions,
        }
        return json_response(report, 503 if waiting is None else 200)

    @routes.get("/metrics")
    def metrics() -> Response:
        waiting = backlog()
        gauges: dict[str, tuple[str, float]] = {
            "audit_store_up": ("1 while the audit store answers.", trail.store_up),
            "audit_spool_up": ("1 while this host can keep records.", waiting is not None),
            "audit_backlog": ("Calls whose records wait on this host.", waiting or 0),
        }
        return Response(exposition(gauges), content_type=CONTENT_TYPE_LATEST)

    @routes.get("/openapi.json")
    def openapi() -> Response:
        return json_response(description(public_url))

    return routes
