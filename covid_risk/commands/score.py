"""`covid-risk score`"""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import get_args

import click

from covid_risk.exports.charts import Losses, each_batch
from covid_risk.exports.workers import Recipe, engine_of
from covid_risk.options import Time, instant, scheduler_option
from covid_risk.output import tidy_up_when_terminated, whole
from covid_risk.scoring import Format, Scored, Scorer
from covid_risk.site import config_option, load_site


@click.command("score")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--as-of", type=Time(), help="Score as of this time.  [default: now]")
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(Format)),
    default="table",
    show_default=True,
    help="table and csv are ward lists; jsonl has every detail; fhir is a RiskAssessment Bundle.",
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
@click.option("--explain/--no-explain", default=True, help="Leaving out the drivers is faster.")
@click.option(
    "--server",
    metavar="URL",
    help="In place of PATHS: a FHIR server's current encounters. A token is read from FHIR_TOKEN.",
)
@scheduler_option
@config_option
def command(
    paths: tuple[Path, ...],
    as_of: datetime | None,
    form: Format,
    output: Path | None,
    explain: bool,
    server: str | None,
    scheduler: str | None,
    config: Path | None,
) -> None:
    """Score and rank the patients in FHIR files or on a FHIR server.

    PATHS are Bundles, hook requests, NDJSON files, gzipped or not, and folders of them.
    """
    if bool(paths) == bool(server) or (server and scheduler):
        raise click.UsageError("Give FHIR files or folders, or else --server URL on its own.")
    tidy_up_when_terminated()
    site, losses = load_site(config), Losses()
    recipe = Recipe.of(site)
    terminology = engine_of(recipe).terminology
    scorer = Scorer(recipe, instant(as_of, terminology.zone), form, explain)
    batches: Iterable[Scored]
    if server:
        from covid_risk.census import Census

        census = Census(server, os.environ.get("FHIR_TOKEN"), site, terminology)
        found = census.presentations(scorer.as_of, as_of is not None, losses)
        batches = (scorer.presentations([presentation]) for presentation in found)
    else:
        batches = each_batch(paths, scorer.charts, losses, scheduler)
    with whole(output) as file:
        scorer.write(batches, losses, file)
    if losses.files:
        raise click.ClickException("The result is incomplete: see above for what was not read.")
