"""The column map: what a site's own names, units and codes mean."""

import codecs
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import ConfigDict, field_validator, model_validator

from modeling.catalogue import Catalogue
from modeling.datafiles import Strict, load_yaml
from modeling.errors import InputError

# What a column can mean, besides a feature of the catalogue.
Role = Literal[
    "patient", "admission", "admitted", "diagnosed", "discharged", "died", "outcome", "sex",
    "inpatient", "race", "site", "period", "test", "value", "unit", "time", "ignore",
]  # fmt: skip
ROLES: tuple[str, ...] = get_args(Role)

_SYNONYMS = {
    "id": "patient",
    "patient_id": "patient",
    "admission_id": "admission",
    "encounter": "admission",
    "encounter_id": "admission",
    "admission_date": "admitted",
    "discharge_date": "discharged",
    "gender": "sex",
    "result": "value",
    "units": "unit",
}
_UNIT_IN_NAME = re.compile(r"(.+?) ?(?:\((.*)\)|\[(.*)\])")


def tidy(cell: Any) -> str:
    """A cell or name as it is compared: whatever its case, padding or width of letters."""
    text = unicodedata.normalize("NFKC", str(cell)).replace("−", "-").replace("\0", "")
    return " ".join(text.split()).casefold()


class Meaning(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    means: str
    unit: str | None = None
    values: dict[str, str] = {}  # the site's codes, as words that are known: {2: died}

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        return {"means": written} if isinstance(written, str) else written

    @field_validator("values", mode="before")
    @classmethod
    def _as_words(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        # YAML reads a bare yes or no as a truth value.
        spellings = {"True": ("yes", "true"), "False": ("no", "false")}
        return {
            tidy(code): tidy(word)
            for key, word in written.items()
            for code in spellings.get(repr(key), (key,))
        }


class ColumnMap(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Literal[1] = 1
    columns: dict[str, Meaning] = {}  # by the site's name for a column, or for a long table's test
    units: Literal["catalogue"] | None = None  # states the unit of every column that has none
    missing: tuple[str, ...] = ()
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    sheet: str | None = None
    encoding: str = "utf-8"

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError("name an encoding such as cp1252 or utf-16") from None
        return codecs.lookup(name).name


class Names:
    """Tells what a column's or a test's name means, and any unit that the name states."""

    def __init__(self, layout: ColumnMap, catalogue: Catalogue) -> None:
        known = (
            {_key(feature.label): name for name, feature in catalogue.items()}
            | {name: name for name in (*catalogue, *ROLES)}
            | _SYNONYMS
        )
        self._meanings = {name: Meaning(means=means) for name, means in known.items()}
        self._meanings |= {_key(name): meaning for name, meaning in layout.columns.items()}

    def find(self, name: str) -> tuple[Meaning, str] | None:
        match = _UNIT_IN_NAME.fullmatch(unicodedata.normalize("NFKC", name[:200]).strip())
        meaning = self._meanings.get(_key(name)) or (match and self._meanings.get(_key(match[1])))
        if not meaning:
            return None
        # NFKC would turn 10⁹ into 109, so the unit is taken from the name as written.
        unit = re.search(r"[(\[（［](.*)[)\]）］]", name) if match else None
        return meaning, unit[1].strip() if unit else ""


def load_column_map(path: Path | None, catalogue: Catalogue) -> ColumnMap:
    layout = load_yaml(path, ColumnMap) if path else ColumnMap()
    for name, meaning in layout.columns.items():
        if meaning.means not in catalogue and meaning.means not in ROLES:
            raise InputError(
                f"Correct {path}. columns.{name}: '{meaning.means}' is neither a feature in "
                f"docs/features.md nor one of {', '.join(ROLES)}."
            )
    return layout


def _key(name: str) -> str:
    return re.sub(r"[ _-]+", "_", tidy(name).rstrip(".:* "))
