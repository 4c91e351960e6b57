"""`covid-risk monitor`"""

from datetime import timedelta
from pathlib import Path

import click

from covid_risk.output import write_whole
from covid_risk.patients import Source, read_outcomes, source_options

ALARM = 3  # Click takes 1 for an error and 2 for a wrong option


@click.command("monitor")
@source_options
@click.option("--days", type=click.IntRange(1, 366), default=7, help="In a period.  [default: 7]")
@click.option(
    "--periods",
    type=click.IntRange(2, 104),
    default=12,
    show_default=True,
    help="How many to report. The newest is compared with the others.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for monitoring.html and monitoring.json, which add each input's history.",
)
def command(source: Source, days: int, periods: int, output: Path | None) -> None:
    """Report use, overrides, missing inputs and drift from the audit store.

    PATHS, if given, supply outcomes for a check of calibration: a Bulk FHIR export, Bundles, or a
    table with `patient` and `died`. Exits with 0 if all is well, 3 for an alarm and 1 for an error.
    """
    from cds_hooks.audit.store import open_store
    from covid_risk.validation.monitoring import Periods, monitor
    from covid_risk.validation.monitoring_report import monitoring_report
    from modeling.evaluation.report import Report, render_html, render_json, render_markdown

    models, span = source.engine.models, Periods(source.as_of, timedelta(days), periods)
    outcomes = read_outcomes(source).table if source.paths else None
    store, times = open_store(source.site.audit, source.site.state), (span.start(), span.until)
    found = monitor(store.calls(*times), store.feedback(*times), outcomes, span, models)
    report = monitoring_report(found, models.catalogue)
    if output:
        write_whole(output / "monitoring.html", render_html(report).encode())
        write_whole(output / "monitoring.json", render_json(found))
    brief = [section for section in report.sections if not section.title.startswith("Inputs")]
    click.echo(render_markdown(Report(report.title, report.subtitle, brief)), nl=False)
    if found.alarms:
        raise click.exceptions.Exit(ALARM)
