"""The routes of the explanation page and of the model cards.

`GET /explain` is an empty shell. Its script posts the link's token, and gets the page's content.
"""

from datetime import tzinfo
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, request

from cds_hooks.cards.detail import Detail
from cds_hooks.cards.summary import summary
from cds_hooks.cards.topics import topic_of
from cds_hooks.cards.writer import load_card_rules
from cds_hooks.pages import figures
from cds_hooks.pages.links import Links, StaleLinkError
from cds_hooks.pages.rendering import NOTHING, guarded, templates
from cds_hooks.pages.sensitivity import changed_values
from modeling.assess import Models
from modeling.assessment import BANDS
from modeling.errors import InputError


def blueprint(config: Path, links: Links, models: Models, zone: tzinfo) -> Blueprint:
    pages = Blueprint("explanation", __name__, static_folder="assets", static_url_path="/assets")
    pages.after_request(guarded)
    catalogue, rules = models.catalogue, load_card_rules(config)
    environment, detail = templates(catalogue, zone), Detail(catalogue, rules, zone)
    model_cards: dict[str, Path] = {
        name: bundle.folder / "model-card.html" for name, bundle in models.bundles.items()
    }

    def render(template: str, **content: Any) -> str:
        return environment.get_template(template).render(content)

    @pages.get("/explain")
    def shell() -> str:
        return render("explanation.html")

    @pages.post("/explain")
    def content() -> str:
        assessment = links.open(request.form.get("token", ""))
        assert assessment.model and assessment.worse  # a link opens only to a score
        bundle, estimate = models.bundles[assessment.model.name], assessment.worse
        values, topic = assessment.worse_values, topic_of(assessment, rules)
        return render(
            "explanation/content.html",
            assessment=assessment,
            presentation=assessment.presentation,
            estimate=estimate,
            values=values,
            features=bundle.features,
            cuts=dict(zip(BANDS[1:], bundle.bands, strict=True)),
            summary=summary(assessment, topic, catalogue, rules),
            topic=topic,
            notes=list(detail.notes(assessment)),
            unscored=detail.unscored(assessment),
            news2_basis=detail.news2_basis,
            waterfall=figures.waterfall(estimate, values, catalogue, rules.least_contribution),
            course=figures.course(assessment, bundle),
            RiskAxis=figures.RiskAxis,
        )

    @pages.post("/explain/sensitivity")
    def sensitivity() -> str:
        assessment = links.open(request.form.get("token", ""))
        assert assessment.model
        bundle = models.bundles[assessment.model.name]
        recorded = assessment.worse_values
        values, changes = changed_values(recorded, request.form, bundle.features, catalogue)
        return render(
            "explanation/sensitivity.html",
            estimate=assessment.worse,
            changed=bundle.estimate(values, explain=False),
            changes=changes,
        )

    @pages.get("/model-cards/<setting>")
    def model_card(setting: str) -> Response:
        card = model_cards.get(setting)
        if not card or not card.is_file():
            abort(404, "No such model is installed, or its folder has no model-card.html.")
        response = Response(card.read_bytes(), mimetype="text/html")
        policy = f"{NOTHING}; style-src 'unsafe-inline'; img-src data:"
        response.headers["Content-Security-Policy"] = policy
        return response

    @pages.errorhandler(StaleLinkError)
    def stale(_: StaleLinkError) -> tuple[str, int]:
        return render("explanation/expired.html", minutes=links.minutes), 410

    @pages.errorhandler(InputError)
    def mistake(error: InputError) -> str:
        """A half-typed value is a normal state of the form, and no failed request."""
        return render("problem.html", problem=str(error))

    return pages
