"""Runs one study on each table of patients, and sets its figures beside the published ones."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from modeling.evaluation import wording
from modeling.evaluation.evaluate import FORMAT_VERSION, too_few_deaths
from modeling.evaluation.report import (
    Block,
    Bullets,
    Cell,
    Notice,
    Report,
    Section,
    Table,
    cell_text,
)
from modeling.studies.li2020 import read_li2020
from modeling.studies.study import Figures, Result, Setup
from modeling.training.cohorts import read_cohort

Method = Callable[[pd.DataFrame, Setup], Result]


class Reproduction:
    def __init__(self, name: str, setup: Setup) -> None:
        self.name, self.setup = name, setup
        # By name, so that a study loads only the libraries that it uses.
        self.method = import_module(f"modeling.studies.{name.replace('-', '_')}")
        self.results: dict[str, Result] = {}
        self.sections: list[Section] = []
        self.about: list[Block] = []

    def on_public_cohorts(self, folder: Path) -> None:
        credited = wording.load_cohorts(self.setup.config)
        cohorts = [credited[name] for name in self.setup.study.cohorts]
        for title, patients, method in list(self._public_tables(folder, credited)):
            self._run(title, patients, method)
        self.about = [
            Notice(self.setup.study.data),
            *self.setup.study.explanation,
            wording.credits("Cohorts", cohorts),
            wording.caveats(cohorts),
        ]

    def on_own_patients(self, patients: pd.DataFrame, notes: list[str]) -> None:
        self._run("Your patients", patients, self.method.run)
        self.about = [
            Notice("These are your patients and not the study's, so the figures need not agree."),
            Bullets(notes),
        ]

    def comparisons(self) -> list[Table]:
        """Each published table, with our figures under each model's own."""
        tables = []
        for title, published in self.setup.study.published.items():
            sources: dict[str, Figures] = {"Published": published, **self._answers_to(title)}
            measures = list(dict.fromkeys(name for row in published.values() for name in row))
            rows: list[list[Cell]] = [
                [model if figures is published else "", source, *map(figures[model].get, measures)]
                for model in published
                for source, figures in sources.items()
            ]
            tables.append(Table(title, ["Model", "Source", *measures], rows))
        return tables

    def report(self) -> Report:
        study = self.setup.study
        return Report(
            f"Reproduction of the {self.name} study",
            f"“{study.title}”. Seed {self.setup.seed}.",
            [
                Section("Data and findings", self.about),
                Section(
                    "Beside the published figures", self.comparisons() or ["The study gives none."]
                ),
                Section("Method", [Bullets(study.method)]),
                *self.sections,
            ],
        )

    def figures(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "study": self.name,
            "seed": self.setup.seed,
            "published": self.setup.study.published,
            "measured": {title: result.figures for title, result in self.results.items()},
            "tables": {
                section.title: [block for block in section.blocks if isinstance(block, Table)]
                for section in self.sections
            },
        }

    def summary(self) -> list[str]:
        return [
            f"{title}, {model}: AUC {cell_text(row['AUC'])}"
            for title, result in self.results.items()
            for model, row in result.main.items()
        ]

    def _answers_to(self, title: str) -> dict[str, Figures]:
        if title in self.results:  # one of the study's own data sets
            return {"Measured": self.results[title].main}
        answers = {}
        for name, result in self.results.items():
            answers[name] = result.figures.get(title, result.main)
            for variant, figures in result.figures.items():
                if figures is not result.main and variant not in self.setup.study.published:
                    answers[f"{name}, {variant.lower()}"] = figures
        return answers

    def _public_tables(
        self, folder: Path, credited: Mapping[str, wording.Cohort]
    ) -> Iterator[tuple[str, pd.DataFrame, Method]]:
        for name in self.setup.study.cohorts:
            if name == "li2020":
                for title, table in read_li2020(folder).items():
                    yield title, table, self.method.run_on_groups
            else:
                patients = read_cohort(name, folder, self.setup.catalogue)
                if "inpatient" in patients and patients["inpatient"].any():
                    patients = patients[patients["inpatient"] == 1]  # not emergency visits
                yield credited[name].title, patients, self.method.run

    def _run(self, title: str, patients: pd.DataFrame, method: Method) -> None:
        setup = replace(self.setup, progress=lambda step: self.setup.progress(f"{title}: {step}"))
        self.results[title] = result = method(patients.reset_index(drop=True), setup)
        count, deaths = len(patients), int(patients["died"].sum())
        caution = too_few_deaths(count, deaths)
        opening = Notice(caution) if caution else f"{count:,} patients, of whom {deaths:,} died."
        self.sections.append(Section(title, [opening, *result.blocks]))
