"""`covid-risk examples`."""

from datetime import UTC, datetime
from pathlib import Path

import click
import msgspec

from cds_hooks.examples import load_examples
from covid_risk.output import write_whole
from covid_risk.shipped import CONFIG
from fhir_mapping.synthetic import transaction
from fhir_mapping.terminology import SiteTerminology, load_terminology
from modeling.catalogue import load_catalogue


@click.command()
@click.argument(
    "folder", type=click.Path(file_okay=False, path_type=Path), default="covid-risk-examples"
)
def command(folder: Path) -> None:
    """Write synthetic patients, dated today, to FOLDER (by default covid-risk-examples).

    Each is written twice: in requests/ as a patient-view hook request, and in bundles/ as a
    transaction Bundle for a FHIR server.
    """
    terminology = load_terminology(CONFIG, load_catalogue(CONFIG), SiteTerminology())
    now = datetime.now(UTC)
    for patient, example in load_examples(CONFIG).items():
        documents = {
            "requests": example.request(patient, now, terminology),
            "bundles": transaction(example.resources(patient, now, terminology)),
        }
        for kind, document in documents.items():
            text = msgspec.json.format(msgspec.json.encode(document)) + b"\n"
            write_whole(folder / kind / f"{patient}.json", text)
        click.echo(f"{patient:<29}{example.title}")
    click.echo(f"\nHook requests are in {folder / 'requests'}, Bundles in {folder / 'bundles'}.")
