"""What the readers share: finding a file, and putting columns into the catalogue's terms."""

from collections.abc import Mapping
from math import nan
from pathlib import Path

import pandas as pd

from modeling.catalogue import Catalogue
from modeling.units import UnusableValue, to_catalogue_unit

YES_NO = {"Yes": 1.0, "No": 0.0}


def only_file(folder: Path, pattern: str) -> Path:
    found = sorted(folder.glob(pattern))
    if len(found) != 1:
        raise FileNotFoundError(f"expected one {pattern} file and found {len(found)}")
    return found[0]


def locked(position: pd.Series | pd.Index) -> pd.Series:
    """A quarter of each main cohort is a test set that training never reads."""
    return position % 4 == 0


def measurements(
    source: pd.DataFrame, columns: Mapping[str, tuple[str, str]], catalogue: Catalogue
) -> pd.DataFrame:
    """`columns` gives each feature's column and unit. Values that serving refuses become gaps."""

    def converted(name: str, values: pd.Series, unit: str) -> pd.Series:
        def one(value: float) -> float:
            try:
                return to_catalogue_unit(catalogue[name], value, unit)
            except UnusableValue:
                return nan

        values = values.astype(float)
        result = values.map({value: one(float(value)) for value in values.dropna().unique()})
        if result.count() < values.count() / 2:
            raise ValueError(f"most of {values.name} is implausible as {name} in {unit}")
        return result.astype(float)

    table = pd.DataFrame(
        {name: converted(name, source[column], unit) for name, (column, unit) in columns.items()}
    )
    if "diastolic_bp" in table:
        swapped = table["systolic_bp"] <= table["diastolic_bp"]
        table.loc[swapped, ["systolic_bp", "diastolic_bp"]] = nan
    return table


def flags(
    source: pd.DataFrame,
    columns: Mapping[str, tuple[str, ...]],
    meaning: Mapping[object, float] | Mapping[str, float] | Mapping[int, float],
) -> pd.DataFrame:
    """A feature is present when any of its columns says so, and absent only when all do."""

    def combined(names: tuple[str, ...]) -> pd.Series:
        answers = pd.concat([source[name].map(meaning).astype(float) for name in names], axis=1)
        return answers.max(axis=1).where(answers.notna().all(axis=1) | (answers == 1).any(axis=1))

    return pd.DataFrame({name: combined(names) for name, names in columns.items()})
