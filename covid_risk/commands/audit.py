"""`covid-risk audit`."""

from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from zoneinfo import ZoneInfo

import click
import msgspec

from cds_hooks.audit.spool import FILE, Spool
from cds_hooks.audit.store import AuditStore, open_store
from covid_risk.options import Time, instant
from covid_risk.site import Site, config_option, load_site


def _current_store(site: Site) -> AuditStore:
    """With this host's spool moved into it, in case the service has stopped with records there."""
    store = open_store(site.audit, site.state)
    if (site.state / FILE).exists():
        store.migrate()
        spool = Spool(site.state)
        for _ in range(spool.backlog()):  # bounded, since a running service keeps adding
            if not spool.drain(store):
                break
        spool.checkpoint()
    return store


def _patient_id(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    return given and given.removeprefix("Patient/")


@click.group()
def command() -> None:
    """Export, erase or expire the audit store's records."""


@command.command()
@config_option
@click.option("--patient", metavar="ID", callback=_patient_id, help="Only this patient's records.")
@click.option("--since", type=Time(), help="From this time on.")
@click.option("--until", type=Time(), help="Before this time.")
def export(
    config: Path | None, patient: str | None, since: datetime | None, until: datetime | None
) -> None:
    """Write calls, then feedback, as JSON lines. They hold patient data."""
    site = load_site(config)
    store, zone = _current_store(site), ZoneInfo(site.terminology.time_zone)
    start, end = (time and instant(time, zone) for time in (since, until))
    for record in chain(store.calls(start, end, patient), store.feedback(start, end, patient)):
        click.echo(msgspec.json.encode(record))


@command.command()
@config_option
@click.option(
    "--patient",
    metavar="ID",
    required=True,
    callback=_patient_id,
    help="The id that the EHR sends.",
)
@click.option("--client", help="Whose patient, if several clients use the same id.")
def erase(config: Path | None, patient: str, client: str | None) -> None:
    """Delete one patient's calls and feedback, and any that are still on their way."""
    erased = _current_store(load_site(config)).erase(patient, client)
    click.echo(f"Calls erased, with their feedback: {erased}.")
    if not erased:
        click.echo("If you expected some, check the id: it is context.patientId, not an MRN.")


@command.command()
@config_option
def expire(config: Path | None) -> None:
    """Delete what is older than audit.retention_days. A running service does so every hour."""
    site = load_site(config)
    store, before = _current_store(site), datetime.now(UTC) - site.audit.retention
    deleted = sum(iter(lambda: store.expire(before), 0))
    click.echo(f"Records from before {before:%Y-%m-%d %H:%M} UTC deleted: {deleted}.")
