"""The sandbox's try-it page. The browser makes the hook call; these routes prepare and show it."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request
from jinja2 import UndefinedError
from msgspec import Struct, ValidationError, convert

from cds_hooks import sandbox
from cds_hooks.examples import USER, hook_request, load_examples, prefetch_of
from cds_hooks.gate import json_response
from cds_hooks.pages.rendering import guarded, templates
from cds_hooks.protocol import parse
from cds_hooks.refusals import Refusal
from cds_hooks.services import HOOKS
from fhir_mapping.envelopes import charts_in
from fhir_mapping.terminology import Terminology
from modeling.assess import Models
from modeling.assessment import Assessment
from modeling.catalogue import Catalogue
from modeling.errors import InputError

_MOST_LISTED = 100  # of the resources set aside


class _Answer(Struct):
    cards: list[dict[str, Any]]
    extension: dict[str, dict[str, Any]] = {}


def blueprint(
    config: Path, terminology: Terminology, models: Models, zone: tzinfo, fhir_servers: list[str]
) -> Blueprint:
    from markdown_it import MarkdownIt  # a production worker has no use for it
    from markupsafe import Markup

    pages = Blueprint("tryit", __name__)
    pages.after_request(guarded)
    catalogue = models.catalogue
    examples, environment = load_examples(config), templates(catalogue, zone)
    markdown = MarkdownIt("commonmark", {"html": False}).disable(["image", "link", "autolink"])
    environment.filters["markdown"] = lambda text: Markup(markdown.render(text))

    @pages.get("/")
    def page() -> str:
        return environment.get_template("tryit.html").render(
            examples=examples,
            fhir_servers=fhir_servers,
            zone=zone,
            discovery=f"{request.root_url}cds-services",
        )

    @pages.post("/try/request")
    def build_request() -> Response:
        """The hook request for the form's choices; `Content-Location` says where to send it."""
        form = request.form
        source, patient = form.get("source"), form.get("patient", "").strip()
        if source == "example" and (name := form.get("example", "")) in examples:
            message = examples[name].request(name, datetime.now(UTC), terminology)
        elif source == "file" and (file := request.files.get("file")):
            message = _from_file(parse(file.read(), dict[str, Any]), patient)
        elif source == "server" and form.get("server") in fhir_servers:
            message = hook_request(patient, {}) | {"fhirServer": form["server"]}
        else:
            raise Refusal(400, "required", "Choose an example, a file or an allowed FHIR server.")
        _as_this_visit(message, form.get("user", ""), form.get("as_of"))
        known = [service for service, hook in HOOKS.items() if hook == message["hook"]]
        response = json_response(message)
        response.headers["Content-Location"] = f"cds-services/{[*known, *HOOKS][0]}"
        return response

    @pages.post("/try/result")
    def show_result() -> str:
        answer = parse(request.get_data(), _Answer)
        try:
            return environment.get_template("tryit/result.html").render(_result(answer, catalogue))
        except (LookupError, TypeError, UndefinedError, ValidationError):
            raise Refusal(400, "invalid", "Send a response of this service, unchanged.") from None

    return pages


def _result(answer: _Answer, catalogue: Catalogue) -> dict[str, Any]:
    assessment = None
    if trace := answer.extension.get(sandbox.ASSESSMENT):
        trace["presentation"]["course"] = []  # not shown here, and its NaNs have become nulls
        assessment = convert(trace, Assessment)
    first = assessment.presentation.at_index if assessment else {}
    latest = (assessment.presentation.latest if assessment else None) or {}
    diseases = [name for name in first if catalogue[name].group == "disease"]
    return {
        "cards": answer.cards,
        "assessment": assessment,
        "newer": {name: value for name, value in latest.items() if value != first.get(name)},
        "absent": [name for name in diseases if not first[name].value],
        "most_listed": _MOST_LISTED,
    }


def _from_file(document: dict[str, Any], patient: str) -> dict[str, Any]:
    if "hook" in document:
        return document  # as it is, so that the service's own verdict on it is what is shown
    try:
        charts = charts_in(document)
    except InputError as error:
        raise Refusal(400, "invalid", str(error)) from None
    chosen = [chart for chart in charts if patient in ("", chart.patient)]
    if len(chosen) != 1:
        some = ", ".join(chart.patient for chart in charts[:3])
        raise Refusal(400, "invalid", f"Give the id of one patient in the file, such as {some}.")
    return hook_request(chosen[0].patient, prefetch_of(chosen[0]))


def _as_this_visit(message: dict[str, Any], user: str, as_of: str | None) -> None:
    context, extension = message.get("context"), message.get("extension")
    if user and isinstance(context, dict) and context.get("userId") == USER:
        context["userId"] = user
    ours = {sandbox.TRACE: True} | ({sandbox.AS_OF: as_of} if as_of else {})
    message["extension"] = (extension if isinstance(extension, dict) else {}) | ours
