"""`covid-risk evaluate`"""

from pathlib import Path

import click
import msgspec

from covid_risk.output import warn, write_whole
from covid_risk.patients import Source, patient_options, read_patients
from modeling.arrays import expit


@click.command("evaluate")
@patient_options
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="evaluation",
    show_default=True,
    help="The folder for evaluation.html and evaluation.json.",
)
@click.option(
    "--seismometer",
    is_flag=True,
    help="Also write the files that seismometer loads. Unlike the report, they hold patient rows.",
)
def command(source: Source, output: Path, seismometer: bool) -> None:
    """Measure a model on a site's own patients, beside 4C and age alone.

    PATHS are a Bulk FHIR export, Bundles, or CSV, Excel or Parquet tables.
    """
    from covid_risk.validation.seismometer import seismometer_files
    from modeling.evaluation import report, sections
    from modeling.evaluation.comparators import bedside_comparators, table_log_odds
    from modeling.evaluation.evaluate import Predictions, evaluate

    models = source.engine.models
    bundle = models.bundles[source.setting]
    patients = read_patients(source)
    comparators = bedside_comparators(patients.table, models.bedside, source.setting)
    risks = expit(table_log_odds(patients.table, bundle))
    predicted = Predictions(patients.table, risks, comparators)
    extra = seismometer_files(predicted, bundle) if seismometer else {}
    evaluation = evaluate(predicted, bundle.bands, bundle.features)

    facts = bundle.facts
    page = report.Report(
        f"Local evaluation of the {facts.name} model",
        f"Version {facts.version}: {facts.outcome}, at the level of {facts.population}.",
        [
            *sections.evaluation_sections(evaluation, models.catalogue),
            report.Section("Who was counted", [report.Bullets(patients.notes)]),
        ],
    )
    figures = {"model": facts, "notes": patients.notes, **msgspec.structs.asdict(evaluation)}
    files = {
        "evaluation.html": report.render_html(page).encode(),
        "evaluation.json": report.render_json(figures),
        **{f"seismometer/{name}": content for name, content in extra.items()},
    }
    for name, content in files.items():
        write_whole(output / name, content)
    click.echo("\n".join(filter(None, [evaluation.caution, *sections.findings(evaluation)])))
    warn(f"Wrote {output / 'evaluation.html'} and {output / 'evaluation.json'}.")
