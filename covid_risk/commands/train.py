"""`covid-risk train`: bundles from the public cohorts, or from a site's own patients."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from covid_risk.output import warn
from covid_risk.patients import Source, patient_options, read_patients
from covid_risk.shipped import CONFIG, MODELS
from modeling.bundle import Bundle
from modeling.bundle_files import MANIFEST
from modeling.catalogue import load_catalogue
from modeling.errors import InputError

if TYPE_CHECKING:
    from modeling.training.plans import Plan


@click.command()
@patient_options
@click.option(
    "--cohorts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Train the shipped bundles from this folder of public cohorts, instead of PATHS.",
)
@click.option(
    "--only", type=click.Choice(["hospital", "community"]), help="With --cohorts: one bundle."
)
@click.option(
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The bundle's folder. With --cohorts, the folder for hospital/ and community/.",
)
@click.option("--feature", "features", multiple=True, help="An input to use; repeat for each.")
@click.option("--population", help="The patients, with place and period, as cards name them.")
@click.option("--select", type=click.Choice(["t-test", "forward"]), help="Choose inputs by fold.")
@click.option("--smote", is_flag=True, help="Balance each training fold with SMOTE.")
@click.option("--f1-cutoff", is_flag=True, help="Begin the high band at the cut-off for best F1.")
@click.option("--vote", is_flag=True, help="Add the two-of-three vote of MLP, XGBoost and forest.")
@click.option("--folds", type=click.IntRange(2, 20), default=5, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
def command(
    source: Source,
    cohorts: Path | None,
    only: str | None,
    output: Path,
    population: str | None,
    **options: Any,
) -> None:
    """Train a model bundle, with its model card.

    PATHS are a site's own patients: a FHIR export, Bundles, or a table. Every catalogue feature
    that enough of them have is used, unless --feature names the inputs.
    """
    if bool(cohorts) == bool(source.paths):
        raise click.UsageError("Give either your patients as PATHS, or --cohorts FOLDER.")
    from modeling.training.plans import Options, local_plan, public_plan

    chosen = Options(**options)
    catalogue = load_catalogue(CONFIG)
    if cohorts:
        names = [only] if only else ["hospital", "community"]
        warn("Reading the cohorts")
        plans = {output / n: public_plan(n, cohorts, CONFIG, catalogue, chosen) for n in names}
    else:
        patients = read_patients(source)
        shipped = Bundle(MODELS / source.setting, catalogue)
        plans = {output: local_plan(patients.table, population, shipped, CONFIG, catalogue, chosen)}
        for note in plans[output].notes:
            warn(note)
    for folder in plans:
        if folder.is_dir() and any(folder.iterdir()) and not (folder / MANIFEST).exists():
            raise InputError(f"{folder} holds other files. Give --output a new or empty folder.")
    for folder, plan in plans.items():
        run(plan, folder)


def run(plan: "Plan", folder: Path) -> None:
    """A bundle already in the folder stays whole until the new one is complete."""
    from rich.console import Console
    from rich.progress import Progress
    from threadpoolctl import threadpool_limits

    from modeling.training.train import count_fits, train

    name, fits = plan.job.recipe.name, count_fits(plan)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        drafts = TemporaryDirectory(dir=folder.resolve().parent, prefix=f".{folder.name}.")
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Choose another.") from error
    console = Console(stderr=True)
    with drafts as draft, Progress(console=console, disable=not console.is_terminal) as progress:
        task = progress.add_task(f"Training the {name} model", total=fits)

        def tick() -> None:
            progress.advance(task)
            if not console.is_terminal:
                warn(f"{name}: fit {progress.tasks[task].completed:.0f} of {fits}")

        # Threads gain no time here, and would change the weights' last bits with the core count.
        with threadpool_limits(1):
            bundle = train(plan, CONFIG, Path(draft), tick)
        for path in sorted(Path(draft).iterdir()):
            path.replace(folder / path.name)
    click.echo(f"Wrote the {name} model, version {bundle.facts.version}, to {folder}")
    for measure, value in bundle.manifest.metrics.items():
        click.echo(f"  {measure}: {value:.3f}")
    click.echo(f"  Read {folder / 'model-card.html'} before using it.")
