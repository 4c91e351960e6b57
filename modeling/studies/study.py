"""What every study is given, what it gives back, and its entry in `config/studies.yaml`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import RootModel

from modeling.catalogue import Catalogue
from modeling.datafiles import Strict, load_yaml
from modeling.errors import InputError
from modeling.evaluation.metrics import Array, Measure
from modeling.evaluation.report import Block, Cell, Table

FEWEST_DEATHS = 20  # with fewer, an inner fold can be left with none

# Figures by model, then by measure, under the names that the published ones have.
Figures = Mapping[str, Mapping[str, Cell]]


class Study(Strict):
    title: str
    data: str  # how the public cohorts stand to the study's own patients
    cohorts: list[str]
    splits: int = 1
    method: list[str]
    published: dict[str, dict[str, dict[str, float | str]]] = {}  # by table, model and measure
    explanation: list[str]  # why the figures on the public cohorts differ
    groups: dict[str, dict[str, list[str]]] = {}  # the study's inputs, as sets of features


def load_studies(config: Path) -> dict[str, Study]:
    return load_yaml(config / "studies.yaml", RootModel[dict[str, Study]]).root


@dataclass(frozen=True)
class Setup:
    study: Study
    config: Path
    catalogue: Catalogue
    seed: int
    splits: int
    complete_records: int | None
    progress: Callable[[str], None]

    def recorded(self, patients: pd.DataFrame, *groups: str) -> list[str]:
        """The features of these groups, or of all, that vary among the patients."""
        return [
            name
            for name, feature in self.catalogue.items()
            if (feature.group in groups or not groups)
            and name in patients
            and patients[name].nunique() > (feature.kind == "number")
        ]

    def label(self, name: str) -> str:
        return self.catalogue[name].label if name in self.catalogue else name

    def inputs(self, patients: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        """A symptom or disease that is not recorded counts as absent."""
        fills: dict[str, float | pd.Series] = {
            name: 0.0 for name in names if self.catalogue[name].kind == "flag"
        }
        if "male" in fills:
            # Stony Brook leaves sex blank almost only for deaths, so any one filler would leak.
            drawn = np.random.default_rng(self.seed).random(len(patients)) < patients["male"].mean()
            fills["male"] = pd.Series(drawn, patients.index, float)
        inputs = patients[list(names)].astype(float).fillna(fills)
        return inputs.loc[:, inputs.nunique() > 1]


@dataclass(frozen=True)
class Result:
    """One study on one table of patients."""

    figures: Mapping[str, Figures]  # the main ones first; named as the published tables are
    blocks: Sequence[Block]

    @property
    def main(self) -> Figures:
        return next(iter(self.figures.values()))


def outcomes(patients: pd.DataFrame, which: str = "patients") -> Array:
    died = np.asarray(patients["died"], int)
    if min(died.sum(), len(died) - died.sum()) < FEWEST_DEATHS:
        raise InputError(
            f"A study needs at least {FEWEST_DEATHS} deaths and {FEWEST_DEATHS} survivors, and "
            f"{died.sum()} of the {len(died)} {which} died. Give more patients."
        )
    return died


def require_inputs(inputs: pd.DataFrame | Sequence[str], wanted: str) -> None:
    if not list(inputs):
        raise InputError(
            f"This study reads {wanted}, and the patients have none that vary. "
            "Add those columns, or name them in the column map."
        )


def figures_table(title: str, figures: Figures, note: str = "") -> Table:
    measures = list(dict.fromkeys(name for row in figures.values() for name in row))
    rows: list[list[Cell]] = [[name, *map(row.get, measures)] for name, row in figures.items()]
    return Table(title, ["Model", *measures], rows, note)


def spread(values: Sequence[float]) -> Measure:
    """The mean over splits, with the lowest and the highest."""
    return Measure(float(np.mean(values)), float(np.min(values)), float(np.max(values)))
