"""Puts the service together."""

from pathlib import Path

from flask import Flask

from cds_hooks import operations, routes
from cds_hooks.advisor import Advisor
from cds_hooks.audit.trail import Trail
from cds_hooks.cards.writer import CardWriter
from cds_hooks.gate import Gate
from cds_hooks.intake import Intake
from cds_hooks.local import Chore
from cds_hooks.outbound import open_session
from cds_hooks.pages import explanation, tryit
from cds_hooks.pages.links import Links
from cds_hooks.settings import ServiceSettings
from cds_hooks.trust.ledger import Ledger
from cds_hooks.trust.tokens import Trust
from fhir_mapping.terminology import Terminology
from modeling.assess import Models


def create_app(
    settings: ServiceSettings,
    config: Path,
    terminology: Terminology,
    models: Models,
    *,
    sandbox: bool = False,
) -> tuple[Flask, list[Chore]]:
    """The app, and the background jobs that each process serving it must start and stop."""
    zone, session = terminology.zone, open_session(settings.outbound)
    ledger, trail = Ledger(settings.state), Trail(settings.audit, settings.state)
    trust = None if sandbox else Trust(settings.clients, ledger, session)
    links = Links(settings.explanation, settings.public_url, models)
    link = links.url if settings.explanation.enabled else None
    writer = CardWriter(config, models.catalogue, settings.cards, zone, link)
    intake = Intake(settings.fhir, session, terminology, in_sandbox=sandbox)
    advisor = Advisor(settings, intake, models, writer, trail)
    for bundle in models.bundles.values():
        _ = bundle.explainer  # built now, and not during the first clinician's call

    app = Flask(__name__, static_folder=None)
    Gate(settings, ledger, trust).install(app)
    app.register_blueprint(routes.blueprint(advisor, trail, terminology, in_sandbox=sandbox))
    app.register_blueprint(operations.blueprint(trail, models, settings.public_url))
    if link or sandbox:  # the try-it page shares its assets
        app.register_blueprint(explanation.blueprint(config, links, models, zone))
    if sandbox:
        servers = list(settings.fhir.servers)
        app.register_blueprint(tryit.blueprint(config, terminology, models, zone, servers))
    return app, [*trail.chores, ledger.chore]
