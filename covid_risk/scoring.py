"""Scores charts by the batch, and writes the results in one of the four formats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import IO, Literal
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from cds_hooks.cards.writer import load_card_rules
from covid_risk import ward
from covid_risk.exports.charts import Losses
from covid_risk.exports.pieces import Filed
from covid_risk.exports.workers import Recipe, engine_of
from covid_risk.shipped import CONFIG
from fhir_mapping.present import present
from fhir_mapping.terminology import Terminology
from modeling.assess import assess_many
from modeling.presentation import Presentation
from modeling.record import record

Format = Literal["table", "jsonl", "csv", "fhir"]

_card_rules = cache(load_card_rules)


class Scored(msgspec.Struct):
    """A batch of results: ward rows to be ranked, or JSON objects to be written as they come."""

    rows: list[ward.Row] = []
    objects: list[bytes] = []


@dataclass(frozen=True)
class Scorer:
    recipe: Recipe
    as_of: datetime
    format: Format
    explain: bool

    def charts(self, charts: Iterable[Filed]) -> Scored:
        terminology = engine_of(self.recipe).terminology
        return self.presentations([self._present(filed, terminology) for filed in charts])

    def presentations(self, presentations: Sequence[Presentation]) -> Scored:
        models = engine_of(self.recipe).models
        assessments = assess_many(presentations, models, explain=self.explain)
        if self.format in ("table", "csv"):
            rules = _card_rules(CONFIG)
            return Scored(rows=[ward.ward_row(a, models.catalogue, rules) for a in assessments])
        if self.format == "fhir":
            from cds_hooks.risk_assessment import risk_assessment as as_object
        else:
            as_object = record
        return Scored(
            objects=[msgspec.json.encode(as_object(a, models.catalogue)) for a in assessments]
        )

    def write(self, batches: Iterable[Scored], losses: Losses, file: IO[bytes]) -> None:
        if self.format == "jsonl":
            file.writelines(each + b"\n" for batch in batches for each in batch.objects)
        elif self.format == "fhir":
            _write_bundle((each for batch in batches for each in batch.objects), file)
        else:
            rows = [row for batch in batches for row in batch.rows]
            rows = ward.ranked(rows, losses.notes())
            file.write(
                ward.as_csv(rows) if self.format == "csv" else ward.as_table(rows, self.as_of)
            )

    def _present(self, filed: Filed, terminology: Terminology) -> Presentation:
        if filed.conflict:
            return Presentation(
                patient=filed.chart.patient,
                as_of=self.as_of,
                eligibility="insufficient-data",
                reason=filed.conflict,
            )
        presentation = present(filed.chart, self.as_of, terminology, course=False)
        if not filed.unreadable:
            return presentation
        presentation = replace(presentation, ignored=(*filed.unreadable, *presentation.ignored))
        if presentation.eligibility == "eligible":
            return presentation
        return replace(
            presentation,
            eligibility="insufficient-data",
            reason="Some of this patient's lines could not be read. Export them again. "
            f"On the rest: {presentation.reason}",
        )


def _write_bundle(resources: Iterable[bytes], file: IO[bytes]) -> None:
    file.write(b'{"resourceType":"Bundle","type":"collection"')
    written = False
    for resource in resources:
        file.write(b",\n" if written else b',"entry":[\n')
        file.write(b'{"fullUrl":"%s","resource":%s}' % (uuid4().urn.encode(), resource))
        written = True
    file.write(b"]}\n" if written else b"}\n")  # FHIR allows no empty list
