"""Readers that turn the public cohorts' original downloads into patient tables."""

from collections.abc import Callable
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
from py7zr.exceptions import ArchiveError
from python_calamine import CalamineError

from modeling.catalogue import Catalogue
from modeling.errors import InputError
from modeling.training.cohorts import brazil, divine, mexico, montefiore, stonybrook, tongji

READERS: dict[str, Callable[[Path, Catalogue], pd.DataFrame]] = {
    "divine": divine.read,
    "montefiore": montefiore.read,
    "stonybrook": stonybrook.read,
    "tongji": tongji.read,
    "brazil-2022": brazil.read,
    "mexico-2020": mexico.read_2020,
    "mexico-2025": mexico.read_2025,
}


def read_cohort(name: str, folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    """The unlocked adults with a known outcome. `folder` holds one subfolder for each cohort."""
    try:
        table = READERS[name](folder / name, catalogue)
    except (OSError, KeyError, ValueError, BadZipFile, ArchiveError, CalamineError) as error:
        raise InputError(
            f"Cannot read the {name} cohort in {folder / name} ({type(error).__name__}: {error}). "
            "Put the original download there, unchanged; docs/training.md says where to get it."
        ) from error
    table = table[table["died"].notna() & (table["age"] >= 18)]
    return table.assign(cohort=name, died=table["died"].astype(int)).reset_index(drop=True)
