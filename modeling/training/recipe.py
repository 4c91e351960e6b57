"""A recipe in `config/training/`: the cohorts, inputs and method of one bundle."""

from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from modeling.datafiles import Strict
from modeling.manifest import BandCuts, Ratio
from modeling.presentation import Setting

# Rows of a patient table: those with all of these column values.
Rows = dict[str, str | int]


class Method(Strict):
    """The choices that nested selection may vary."""

    further: dict[str, Rows] = {}  # cohorts that are only ever trained on
    without: tuple[str, ...] = ()  # inputs to leave out
    monotone: bool = True
    intercepts: bool = True  # one for each stratum
    penalty: float = Field(default=1.0, gt=0)  # scales the smooth members' shrinkage
    depth: int = Field(default=3, ge=1, le=6)  # of XGBoost's trees
    # In filling gaps, a link with death seen in a few hundred patients is copied to thousands.
    # It is halved when it rests on this many.
    outcome_ridge: float = Field(default=300, gt=0)
    select: Literal["t-test", "forward"] | None = None
    smote: bool = False


class External(Strict):
    cohort: str
    rows: Rows = {}


class Recipe(Strict):
    name: Setting
    outcome: str
    population: str
    bands: BandCuts
    features: tuple[str, ...]
    ratios: dict[str, Ratio] = {}
    cohorts: dict[str, Rows]
    external: dict[str, External] = {}  # by title; only ever reported on
    reference: Rows = {}  # whose level of risk, typical values and ranks the bundle carries
    strata: tuple[str, ...] = ()
    leave_out: str | None = None  # the column whose groups are left out in turn
    method: Method = Method()
    # Changes to the method, each kept if it helps on groups left out.
    candidates: dict[str, dict[str, Any]] = {}
    # Changes that are measured but never kept, since the product's behaviour rests on them.
    ablations: dict[str, dict[str, Any]] = {}
    readable_tree: bool = False
    f1_cutoff: bool = False
    vote: bool = False
    folds: int = Field(default=5, ge=2)
    draws: int = Field(default=4, ge=1)  # copies of the table, each with its gaps filled anew
    steps: int = Field(default=1000, ge=100, multiple_of=100)  # for each Keras network

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        parts = [p for ratio in self.ratios.values() for p in (ratio.numerator, ratio.denominator)]
        if len(parts) != len(set(parts)):
            raise ValueError("an input can be part of only one ratio")
        for change in (*self.candidates.values(), *self.ablations.values()):
            changed(self.method, change)
        return self


def changed(method: Method, *changes: dict[str, Any]) -> Method:
    """Further cohorts and inputs left out add up; any other setting is replaced."""
    settings = method.model_dump()
    for change in changes:
        settings |= change | {
            "further": settings["further"] | change.get("further", {}),
            "without": (*settings["without"], *change.get("without", ())),
        }
    return Method.model_validate(settings)


def matching(table: pd.DataFrame, rows: Rows) -> pd.Series:
    matches = pd.Series(True, index=table.index)
    for column, value in rows.items():
        matches &= table[column] == value if column in table else False
    return matches


def reference_rows(table: pd.DataFrame, recipe: Recipe) -> pd.Series:
    """When the reference population is the group left out, all the rest stand in for it."""
    rows = matching(table, recipe.reference)
    return rows if rows.any() else ~rows


def strata(table: pd.DataFrame, columns: tuple[str, ...]) -> pd.DataFrame:
    """One indicator column for each stratum."""
    present = [column for column in columns if column in table]
    labels = table.groupby(present, dropna=False).ngroup() if present else table["died"] * 0
    return pd.get_dummies(labels, dtype=float)
