"""`covid-risk check`"""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import click
import msgspec

from covid_risk.checking.findings import findings
from covid_risk.checking.overrides import require_replaceable, starter_file
from covid_risk.checking.report import as_text
from covid_risk.checking.tally import Tally, tally_charts
from covid_risk.exports.charts import Losses, each_batch
from covid_risk.exports.files import find_files, unzipped_size
from covid_risk.exports.workers import Recipe, engine_of
from covid_risk.options import scheduler_option
from covid_risk.output import tidy_up_when_terminated, warn, write_whole
from covid_risk.site import config_option, load_site

VALIDATED_BYTES = 25_000_000


@click.command("check")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="overrides.yaml",
    show_default=True,
    help="The starter file for the site's own codes and units.",
)
@click.option(
    "--validate-all",
    is_flag=True,
    help="Validate every resource, not a sample of about 25 MB. This is slow.",
)
@scheduler_option
@config_option
def command(
    paths: tuple[Path, ...],
    form: str,
    output: Path,
    validate_all: bool,
    scheduler: str | None,
    config: Path | None,
) -> None:
    """Report how well FHIR files map to the features, and write a starter file of overrides.

    PATHS are Bundles, hook requests, NDJSON files, gzipped or not, and folders of them.
    """
    tidy_up_when_terminated()
    site, losses, tally = load_site(config), Losses(), Tally()
    require_replaceable(output, site.terminology)
    recipe = Recipe.of(site)
    engine = engine_of(recipe)
    one_in = 1 if validate_all else 1 + unzipped_size(find_files(paths)) // VALIDATED_BYTES
    job = partial(tally_charts, recipe, datetime.now(UTC), one_in)
    for counted in each_batch(paths, job, losses, scheduler):
        tally.add(counted)
    found = findings(tally, engine.models) | {"losses": losses.notes()}
    write_whole(None, as_text(found).encode() if form == "text" else _json(found))
    write_whole(output, starter_file(tally, site.terminology, engine.terminology))
    warn(f"Wrote {output}. Fill it in, then check again with --config {output}.")


def _json(found: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(found)) + b"\n"
