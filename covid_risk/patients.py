"""One way to read a site's patients, from FHIR or from tables, and the options that go with it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from covid_risk.exports.files import find_files
from covid_risk.exports.workers import Recipe, engine_of
from covid_risk.options import Time, instant, scheduler_option
from covid_risk.output import tidy_up_when_terminated, warn
from covid_risk.site import Site, config_option, load_site
from covid_risk.wiring import Engine
from modeling.errors import InputError
from modeling.presentation import Setting

if TYPE_CHECKING:
    import pandas as pd

TABLE_FILE = re.compile(r".*\.(csv|tsv|xlsx|xlsm|xls|ods|parquet)", re.IGNORECASE)
MANY_OPEN = 0.1


@dataclass(frozen=True)
class Source:
    paths: tuple[Path, ...]
    site: Site
    columns: Path | None = None
    until: datetime | None = None
    scheduler: str | None = None
    setting: Setting = "hospital"

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.of(self.site)

    @property
    def engine(self) -> Engine:
        return engine_of(self.recipe)

    @cached_property
    def as_of(self) -> datetime:
        return instant(self.until, self.engine.terminology.zone)

    def uncalibrated(self) -> "Source":
        """For fitting a new calibration, which one for an older model version must not block."""
        models = self.site.models.model_copy(update={"calibrations": ()})
        return replace(self, site=self.site.model_copy(update={"models": models}))


@dataclass(frozen=True)
class Patients:
    table: "pd.DataFrame"  # `admitted` is the index time, and `ended` the time of the outcome
    notes: list[str]  # who and what was left out. They name no patient, so reports can show them


def source_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds PATHS and the options for reading them, and passes them all as `source`."""

    @click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
    @config_option
    @click.option(
        "--columns",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="MAP.yaml",
        help="What a table's own names, units and codes mean.",
    )
    @click.option("--as-of", type=Time(), help="Read records as of this time.  [default: now]")
    @scheduler_option
    @wraps(function)
    def with_source(config: Path | None, as_of: datetime | None, **given: Any) -> None:
        tidy_up_when_terminated()
        own = {n: given.pop(n) for n in ("paths", "columns", "scheduler", "setting") if n in given}
        function(source=Source(site=load_site(config), until=as_of, **own), **given)

    return with_source


def patient_options(function: Callable[..., None]) -> Callable[..., None]:
    """`source_options`, and the choice of model."""
    setting = click.option(
        "--setting",
        type=click.Choice(get_args(Setting)),
        default="hospital",
        show_default=True,
        help="Which model, and so which episodes: in hospital, or diagnosed outside it.",
    )
    return setting(source_options(function))


def read_patients(source: Source) -> Patients:
    """The adults of the source's setting whose outcome is known."""
    table, notes = _read(source)
    if "age" not in table and not table.empty:
        raise InputError("No patient has an age. Add an `age` column, or name yours in --columns.")
    table = table.reindex(columns=table.columns.union(["age", "inpatient"], sort=False))
    elsewhere = table.pop("inpatient") == (source.setting != "hospital")
    table = _without(table, elsewhere, f"not {source.setting} episodes (see --setting)", notes)
    table = _without(table, table["age"].isna(), "age not known", notes)
    adult = source.engine.terminology.rules.adult_age
    table = _without(table, table["age"] < adult, f"under {adult} years old", notes)
    return _closed(table, notes)


def read_outcomes(source: Source) -> Patients:
    """Every episode whose outcome is known, with `inpatient` where the source tells it."""
    table, notes = _read(source)
    if "patient" not in table and not table.empty:
        raise InputError("Outcomes need a `patient` column, with each patient's FHIR id.")
    return _closed(table, notes)


def _read(source: Source) -> tuple["pd.DataFrame", list[str]]:
    from covid_risk.exports.episodes import read_episodes
    from covid_risk.tables.admissions import read_tables

    if not source.paths:
        raise click.UsageError("Name the patients' files: a FHIR export, Bundles or tables.")
    named = re.compile(rf"{TABLE_FILE.pattern}|.*\.txt", re.IGNORECASE)
    tables = [file for file in find_files(source.paths, TABLE_FILE) if named.fullmatch(file.name)]
    fhir = [file for file in find_files(source.paths) if file not in tables]
    if tables and fhir:
        raise InputError(
            f"Give FHIR files or tables, not both: {fhir[0]} is FHIR and {tables[0]} is a table."
        )
    if tables:
        table, notes = read_tables(tables, source.columns, source.engine.terminology, source.as_of)
    else:
        table, notes = read_episodes(source.paths, source.recipe, source.as_of, source.scheduler)
    return table, [f"Episodes read: {len(table):,}.", *notes]


def _closed(table: "pd.DataFrame", notes: list[str]) -> Patients:
    undecided = table["died"].isna()
    table = _without(table, undecided, "still open, or outcome not known", notes)
    if undecided.mean() > MANY_OPEN:
        notes.append(
            "So many open episodes can bias the level of risk, since long stays are missing. "
            "Prefer admissions that began at least a month ago."
        )
    notes.append(f"Used: {len(table):,}, of whom {int(table['died'].sum()):,} died.")
    for note in notes:
        warn(note)
    if table.empty:
        raise InputError("No episode is left to use, for the reasons above.")
    return Patients(table.astype({"died": int}).reset_index(drop=True), notes)


def _without(
    table: "pd.DataFrame", unwanted: "pd.Series", why: str, notes: list[str]
) -> "pd.DataFrame":
    if unwanted.any():
        notes.append(f"Left out, {why}: {unwanted.sum():,}.")
    return table[~unwanted]
