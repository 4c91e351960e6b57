"""`covid-risk reproduce`"""

from pathlib import Path

import click

from covid_risk.output import warn, write_whole
from covid_risk.patients import Source, patient_options, read_patients
from covid_risk.shipped import CONFIG


@click.command("reproduce")
@click.argument(
    "name",
    metavar="STUDY",
    type=click.Choice(["autoencoder", "decision-tree", "lab-tests", "ensemble"]),
)
@patient_options
@click.option(
    "--cohorts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Run on this folder of public cohorts, instead of PATHS.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="reproduction",
    show_default=True,
    help="The folder for STUDY.html and STUDY.json.",
)
@click.option(
    "--splits",
    type=click.IntRange(2, 200),
    help="Random splits for autoencoder (20); folds for lab-tests (10) and ensemble (5).",
)
@click.option(
    "--complete-records",
    type=click.IntRange(1),
    help="For lab-tests: the chosen tests need more complete records than this.  "
    "[default: 1,000, or half the patients]",
)
@click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
def command(
    name: str,
    source: Source,
    cohorts: Path | None,
    output: Path,
    splits: int | None,
    complete_records: int | None,
    seed: int,
) -> None:
    """Run a published study's method, and report it beside the published figures.

    STUDY is autoencoder, decision-tree, lab-tests or ensemble. PATHS are your own patients: a Bulk
    FHIR export, Bundles, or CSV, Excel or Parquet tables.
    """
    if bool(cohorts) == bool(source.paths):
        raise click.UsageError("Give either your patients as PATHS, or --cohorts FOLDER.")
    if complete_records and name != "lab-tests":
        raise click.UsageError("Leave out --complete-records: only lab-tests uses it.")
    if splits and name == "decision-tree":
        raise click.UsageError("Leave out --splits: decision-tree has one split, set by --seed.")
    from modeling.catalogue import load_catalogue
    from modeling.evaluation.report import render_html, render_json
    from modeling.studies.reproduction import Reproduction
    from modeling.studies.study import Setup, load_studies

    study = load_studies(CONFIG)[name]
    catalogue = load_catalogue(CONFIG)
    setup = Setup(study, CONFIG, catalogue, seed, splits or study.splits, complete_records, warn)
    reproduction = Reproduction(name, setup)
    if cohorts:
        reproduction.on_public_cohorts(cohorts)
    else:
        patients = read_patients(source)
        reproduction.on_own_patients(patients.table, patients.notes)

    page, figures = output / f"{name}.html", output / f"{name}.json"
    write_whole(page, render_html(reproduction.report()).encode())
    write_whole(figures, render_json(reproduction.figures()))
    click.echo("\n".join(reproduction.summary()))
    warn(f"Wrote {page} and {figures}.")
