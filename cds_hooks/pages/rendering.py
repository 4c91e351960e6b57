"""What both pages share: escaped templates, and headers that keep patient data in the browser."""

from datetime import tzinfo
from functools import partial

from flask import Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from cds_hooks.cards import wording
from modeling.catalogue import Catalogue

# Framing is allowed, since EHRs open links in a panel; a frame gains nothing without the link.
NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'"
OWN_FILES = f"{NOTHING}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'"


def templates(catalogue: Catalogue, zone: tzinfo) -> Environment:
    environment = Environment(
        loader=PackageLoader("cds_hooks.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(catalogue=catalogue, wording=wording)
    environment.filters.update(
        band=wording.band_name,
        capital=wording.capital,
        compact="{:g}".format,
        moment=partial(wording.moment, zone=zone),
        names=partial(wording.names, catalogue=catalogue),
        per_hundred=wording.per_hundred,
    )
    return environment


def guarded(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", OWN_FILES)
    response.headers["Cache-Control"] = "no-store"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
