"""Put patients, a recipe and the command's options together, ready to train."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from modeling.bundle import Bundle
from modeling.catalogue import Catalogue
from modeling.datafiles import load_yaml
from modeling.errors import InputError
from modeling.evaluation.evaluate import too_few_deaths
from modeling.training.cohorts import read_cohort
from modeling.training.fitting import FEWEST_VALUES, Job
from modeling.training.recipe import Recipe, Rows, changed, matching

FEWEST_OF_EACH_OUTCOME = 30
FEWEST_DEATHS_AT_A_SITE = 20
# An input that few patients have would be filled in for most of them from those few.
LEAST_COVERAGE = 0.1


@dataclass(frozen=True)
class Options:
    features: tuple[str, ...] = ()
    select: Literal["t-test", "forward"] | None = None
    smote: bool = False
    f1_cutoff: bool = False
    vote: bool = False
    folds: int = 5
    seed: int = 0


@dataclass(frozen=True)
class Plan:
    table: pd.DataFrame
    job: Job
    external: dict[str, pd.DataFrame] = field(default_factory=dict)
    shipped: Bundle | None = None  # to compare with
    notes: tuple[str, ...] = ()


def load_recipe(name: str, config: Path) -> Recipe:
    return load_yaml(config / "training" / f"{name}.yaml", Recipe)


def with_options(recipe: Recipe, options: Options, catalogue: Catalogue) -> Recipe:
    features = tuple(dict.fromkeys(("age", *(options.features or recipe.features))))
    for name in features:
        if name not in catalogue:
            close = "".join(f" Did you mean {c}?" for c in get_close_matches(name, catalogue, 1))
            raise InputError(f"'{name}' is not a feature; docs/features.md lists them.{close}")
    changes: dict[str, Any] = {
        "features": features,
        "method": changed(recipe.method, {"select": options.select, "smote": options.smote}),
        "f1_cutoff": options.f1_cutoff,
        "vote": options.vote,
        "folds": options.folds,
    }
    return recipe.model_copy(update=changes)


def public_plan(
    name: str, cohorts: Path, config: Path, catalogue: Catalogue, options: Options
) -> Plan:
    recipe = with_options(load_recipe(name, config), options, catalogue)

    @cache
    def cohort(name: str) -> pd.DataFrame:
        return read_cohort(name, cohorts, catalogue)

    def rows_of(name: str, rows: Rows) -> pd.DataFrame:
        return cohort(name)[matching(cohort(name), rows)].reset_index(drop=True)

    table = pd.concat([rows_of(*each) for each in recipe.cohorts.items()], ignore_index=True)
    # An input that only a further cohort has is a gap for everyone here.
    table = table.reindex(columns=table.columns.union(recipe.features, sort=False))
    widest = changed(recipe.method, *recipe.candidates.values(), *recipe.ablations.values())
    job = Job(recipe, catalogue, {name: cohort(name) for name in widest.further}, options.seed)
    external = {title: rows_of(e.cohort, e.rows) for title, e in recipe.external.items()}
    return Plan(table, job, external)


def local_plan(
    table: pd.DataFrame,
    population: str | None,
    shipped: Bundle,
    config: Path,
    catalogue: Catalogue,
    options: Options,
) -> Plan:
    """The shipped recipe's outcome, bands and ratios, on a site's own patients."""
    table = table.reset_index(drop=True).assign(cohort="own patients")
    deaths = int(table["died"].sum())
    if min(deaths, len(table) - deaths) < FEWEST_OF_EACH_OUTCOME:
        raise InputError(
            f"Training needs {FEWEST_OF_EACH_OUTCOME} deaths and as many survivors, but there are "
            f"{deaths} deaths among {len(table)} patients. Add patients, or recalibrate the "
            "shipped model with `covid-risk calibrate`."
        )
    inputs = table.filter(items=list(catalogue))
    enough = max(2 * FEWEST_VALUES, 0 if options.features else LEAST_COVERAGE * len(table))
    usable = list(inputs.loc[:, (inputs.count() >= enough) & (inputs.nunique() > 1)])
    by_site = table.groupby("site")["died"].sum() if "site" in table else pd.Series([0])
    several_sites = len(by_site) > 1 and by_site.min() >= FEWEST_DEATHS_AT_A_SITE
    shipped_recipe = load_recipe(shipped.facts.name, config)
    recipe = Recipe(
        **shipped_recipe.model_dump(include={"name", "outcome", "bands", "ratios"}),
        population=population or f"{len(table):,} of this site's own patients{period(table)}",
        features=tuple(usable),
        cohorts={},
        strata=("site",),
        leave_out="site" if several_sites and table["site"].notna().all() else None,
        readable_tree=shipped_recipe.readable_tree,
    )
    recipe = with_options(recipe, options, catalogue)
    if unusable := [name for name in recipe.features if name not in usable]:
        raise InputError(
            f"{', '.join(unusable)} must be recorded for {enough:.0f} patients, and differ among "
            "them. Add patients, or see what is mapped with `covid-risk check`."
        )
    if len(recipe.features) < 2:
        raise InputError(
            "Age is the only usable input. Add others to the patients or to --feature."
        )
    sparse = [name for name in inputs if name not in usable and inputs[name].count()]
    notes = [too_few_deaths(len(table), deaths)]
    if sparse and not options.features:
        notes.append(f"Not used, as too few patients have or differ in them: {', '.join(sparse)}.")
    job = Job(recipe, catalogue, {}, options.seed)
    return Plan(table, job, shipped=shipped, notes=tuple(filter(None, notes)))


def period(table: pd.DataFrame) -> str:
    if "admitted" not in table or table["admitted"].isna().all():
        return ""
    return f", {table['admitted'].min():%B %Y} to {table['admitted'].max():%B %Y}"
