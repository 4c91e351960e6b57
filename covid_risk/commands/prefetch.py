"""`covid-risk prefetch`. Epic does not read discovery, so an analyst types these in."""

from pathlib import Path

import click
import msgspec

from covid_risk.shipped import CONFIG
from covid_risk.site import config_option, load_site
from fhir_mapping.searches import searches
from fhir_mapping.terminology import load_terminology
from modeling.catalogue import load_catalogue


@click.command()
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(config: Path | None, as_json: bool) -> None:
    """Print the prefetch templates and scopes to enter in an EHR, the site's own codes included."""
    wanted = searches(
        load_terminology(CONFIG, load_catalogue(CONFIG), load_site(config).terminology)
    )
    templates = {key: search.template for key, search in wanted.items()}
    scopes = sorted({search.scope for search in wanted.values()})
    if as_json:
        click.echo(
            msgspec.json.format(msgspec.json.encode({"prefetch": templates, "scopes": scopes}))
        )
        return
    click.echo("Prefetch: enter each key with the query below it.\n")
    for key, template in templates.items():
        click.echo(f"{key}\n{template}\n")
    click.echo(f"Scopes\n{' '.join(scopes)}")
