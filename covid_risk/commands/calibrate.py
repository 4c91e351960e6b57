"""`covid-risk calibrate`"""

from datetime import datetime
from pathlib import Path

import click
import yaml

from covid_risk.options import Time, instant
from covid_risk.output import warn, write_whole
from covid_risk.patients import Source, patient_options, read_patients


@click.command("calibrate")
@patient_options
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="calibration.yaml",
    show_default=True,
)
@click.option("--slope", is_flag=True, help="Fit the slope as well as the intercept.")
@click.option(
    "--check-from",
    type=Time(),
    help="Fit on patients admitted before this, and check on the rest.  [default: the last 30%]",
)
@click.option("--population", help="Whom the card's percentage refers to, with place and period.")
def command(
    source: Source, output: Path, slope: bool, check_from: datetime | None, population: str | None
) -> None:
    """Fit a model's level of risk on a site's earlier patients, and check it on later ones.

    PATHS are a Bulk FHIR export, Bundles, or CSV, Excel or Parquet tables.
    """
    from covid_risk.validation.recalibration import recalibrate
    from modeling.evaluation.report import cell_text

    source = source.uncalibrated()
    engine = source.engine
    result = recalibrate(
        read_patients(source).table,
        engine.models.bundles[source.setting],
        with_slope=slope,
        check_from=check_from and instant(check_from, engine.terminology.zone),
        population=population,
    )
    earlier, before, after = result.earlier, result.before, result.after
    click.echo(f"Fitted on {earlier.patients:,} earlier patients, of whom {earlier.deaths:,} died.")
    click.echo(f"  Intercept {cell_text(result.intercept)}")
    click.echo(f"  Slope     {cell_text(result.slope or 'held at 1')}")
    click.echo(f"Checked on {after.patients:,} later patients, of whom {after.deaths:,} died.")
    for name, part in (("Before", before), ("After ", after)):
        click.echo(
            f"  {name}    observed/expected {cell_text(part.observed_over_expected)}, "
            f"slope {cell_text(part.slope)}"
        )
    for warning in result.warnings:
        click.echo(f"Warning. {warning}")
    write_whole(output, yaml.safe_dump(result.calibration.model_dump(), sort_keys=False).encode())
    warn(f"Wrote {output}. To use it, list it under `models: calibrations:` in the site file.")
