"""Runs `covid-risk` commands in this process, and makes the exports that they read."""

import json
from datetime import UTC, datetime, timedelta
from functools import cache

import msgspec
from click.testing import CliRunner

from cds_hooks.audit.records import Call
from cds_hooks.audit.store import open_store
from cds_hooks.settings import AuditSettings
from covid_risk.cli import main
from covid_risk.site import load_site
from covid_risk.wiring import load_engine
from examples.simulate_export import charts, simulate_stays, write_export
from modeling.assess import assess
from modeling.presentation import Presentation, Value
from modeling.record import record

NOW = datetime(2024, 6, 1, tzinfo=UTC)


def run(*arguments, status=0):
    """A traceback fails the test, whatever status is expected. None accepts any status."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result


def records(result):
    return {each["patient"]: each for each in map(json.loads, result.stdout.splitlines())}


@cache
def engine():
    return load_engine(load_site(None))


def simulated_export(folder, count, days=365, now=NOW):
    """Writes shuffled NDJSON, and gives the stays that it holds."""
    stays = simulate_stays(engine(), count, now, days)
    write_export(folder, (each for chart in charts(engine(), stays, now) for each in chart))
    return stays


def as_table(stays, now=NOW):
    """The same stays as a site would tabulate them, with units in the header."""
    over = stays["ends"] <= now
    table = stays.assign(died=stays["died"] * over, discharged=stays["ends"].where(over))
    catalogue = engine().models.catalogue
    units = {name: f"{name} ({each.unit})" for name, each in catalogue.items() if each.unit}
    return table.drop(columns="ends").rename(columns=units)


def audited(state, stays):
    """Fills an audit store with a shown card for each stay, soon after its admission."""
    state.mkdir(exist_ok=True)
    store, calls, models = open_store(AuditSettings(), state), [], engine().models
    for stay in stays.to_dict("records"):
        admitted = stay["admitted"].to_pydatetime()
        values = {name: Value(stay[name]) for name in models.catalogue if stay.get(name, -1) >= 0}
        presentation = Presentation(
            patient=stay["patient"],
            as_of=admitted,
            eligibility="eligible",
            setting="hospital",
            index_time=admitted,
            at_index=values,
        )
        assessment = record(assess(presentation, models, explain=False), models.catalogue)
        call = Call(
            id=stay["patient"],
            time=admitted + timedelta(minutes=30),
            client="test",
            hook="patient-view",
            patient=stay["patient"],
            outcome="shown",
            indicator="info" if assessment["band"] == "low" else "warning",
            assessment=msgspec.to_builtins(assessment),
        )
        calls.append(call)
    store.migrate()
    store.add(calls)
    return store
