"""`covid-risk serve`."""

import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cds_hooks.settings import base_url, is_loopback, origin
from covid_risk.shipped import CONFIG
from covid_risk.site import Site, config_option, load_site
from modeling.errors import InputError


@click.command()
@config_option
@click.option("--sandbox", is_flag=True, help="For test data: no client trust, and a try-it page.")
@click.option("--host", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8080]")
@click.option("--workers", type=click.IntRange(1, 64), help="Processes.  [default: 2]")
@click.option(
    "--fhir-server",
    "fhir_servers",
    type=base_url,
    multiple=True,
    metavar="URL",
    help="A FHIR server that the sandbox may read. Can be repeated.",
)
@click.option(
    "--allow-origin",
    "origins",
    type=origin,
    multiple=True,
    metavar="URL",
    help="A web page that may call the sandbox, beside the public CDS Hooks Sandbox.",
)
def command(
    config: Path | None,
    sandbox: bool,
    host: str | None,
    port: int | None,
    workers: int | None,
    fhir_servers: tuple[str, ...],
    origins: tuple[str, ...],
) -> None:
    """Run the CDS Hooks service, in production with --config or as a --sandbox."""
    site = load_site(config)
    if sandbox:  # a production file's address does not open a sandbox to the network
        host = host or "127.0.0.1"
    chosen = {"host": host, "port": port, "workers": workers}
    server = site.server.model_copy(update={name: v for name, v in chosen.items() if v})
    site = site.model_copy(update={"server": server})
    if not sandbox:
        if fhir_servers or origins:
            raise click.UsageError(
                "--fhir-server and --allow-origin are for --sandbox. In production, "
                "list them under fhir.servers and cors_origins in the site file."
            )
        _check_production(site)
    _check_address(site)

    with _scratch_folder() as scratch:
        # prometheus-client reads this when it is imported, so the service is imported after it.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(scratch)
        if sandbox:
            site = _as_sandbox(site, fhir_servers, origins, scratch)
        _serve(site, sandbox=sandbox)


def _serve(site: Site, *, sandbox: bool) -> None:
    from threadpoolctl import threadpool_limits

    from cds_hooks.app import create_app
    from cds_hooks.server import Server
    from covid_risk.wiring import load_engine

    threadpool_limits(1)  # the matrices are small, and the other cores are other workers'
    engine = load_engine(site)
    app, chores = create_app(site, CONFIG, engine.terminology, engine.models, sandbox=sandbox)
    server = Server(app, chores, site.server)
    if sandbox:
        click.echo(f"Sandbox, for test data only. Try it at {server.url}/")
        click.echo(f"Discovery is at {server.url}/cds-services. Press Ctrl+C to stop.")
    server.run()


def _check_production(site: Site) -> None:
    if not site.clients:
        raise InputError(
            "No trusted client is configured. List your EHR under 'clients' in the file given by "
            "--config (see docs/configuration.md), or try the service with --sandbox."
        )
    if not site.public_url:
        raise InputError("Set public_url to the URL that clients call: their tokens name it.")
    if not (site.server.tls or site.server.behind_proxy or is_loopback(site.server.host)):
        raise InputError(
            f"Listening on {site.server.host} without TLS would expose patient data. Set "
            "server.tls, or server.behind_proxy: true if a proxy in front ends TLS."
        )
    if site.audit.database and site.explanation.enabled and not site.explanation.secret:
        raise InputError(
            "Replicas must open each other's explanation links. Give them all the same "
            "explanation.secret of 32 characters or more, or set explanation.enabled: false."
        )


def _check_address(site: Site) -> None:
    """gunicorn would retry for five seconds, after we had said where to go."""
    host, port = site.server.host, site.server.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host."
        ) from error


def _as_sandbox(
    site: Site, fhir_servers: tuple[str, ...], origins: tuple[str, ...], scratch: Path
) -> Site:
    """Anyone can call a sandbox, so it reads only the servers that the command line names."""
    from cds_hooks.sandbox import PUBLIC_SANDBOX

    return site.model_copy(
        update={
            "fhir": site.fhir.model_copy(update={"servers": fhir_servers}),
            "cors_origins": (PUBLIC_SANDBOX, *origins, *site.cors_origins),
            "state": site.state if "state" in site.model_fields_set else scratch / "state",
        }
    )


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    folder, owner = Path(tempfile.mkdtemp(prefix="covid-risk-")), os.getpid()
    try:
        yield folder
    finally:
        if os.getpid() == owner:  # a worker leaves through here too
            shutil.rmtree(folder, ignore_errors=True)
