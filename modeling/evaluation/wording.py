"""The credits and standing texts of model cards, from `config/model-cards/`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import RootModel

from modeling.datafiles import Strict, load_yaml
from modeling.evaluation.report import Block, Bullets, Table

Text = str | dict[Literal["hospital", "community"], str] | dict[Literal["shipped", "site"], str]


class Cohort(Strict):
    title: str
    setting: str
    era: str
    credit: str
    terms: str
    caveats: list[str]


class Wording(Strict):
    use: list[Text]
    limits: list[Text]
    attributes: dict[str, dict[str, Text]]  # by category, then title


def load_wording(config: Path) -> Wording:
    return load_yaml(config / "model-cards" / "wording.yaml", Wording)


def load_cohorts(config: Path) -> dict[str, Cohort]:
    return load_yaml(config / "model-cards" / "cohorts.yaml", RootModel[dict[str, Cohort]]).root


def credits(title: str, cohorts: Iterable[Cohort]) -> Table:
    return Table(
        title,
        ["Cohort", "Setting", "Era", "Credit", "Terms"],
        [[c.title, c.setting, c.era, c.credit, c.terms] for c in cohorts],
    )


def caveats(cohorts: Iterable[Cohort]) -> Block:
    return Bullets([f"{cohort.title}: {' '.join(cohort.caveats)}" for cohort in cohorts])
