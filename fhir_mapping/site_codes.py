"""A site's own codes and units: the `terminology` section of its file, and its ConceptMaps."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from pydantic import AfterValidator, ConfigDict, Field, field_validator

from fhir_mapping.codes import NOTHING, CodeTable, Concept
from fhir_mapping.elements import MALFORMED
from modeling.datafiles import Strict
from modeling.errors import InputError

Text = Annotated[str, Field(min_length=1)]
# R4's equivalences and R5's relationships by which every source code is a case of the target.
_SAFE = {
    "equal", "equivalent", "wider", "subsumes", "source-is-narrower-than-target",
}  # fmt: skip
_NO_MATCH = {"unmatched", "disjoint", "not-related-to"}


class SiteCode(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    system: Text
    code: Text
    feature: Text  # a feature, an oxygen device, or a concept such as covid-test or inpatient
    unit: Text | None = None  # for results that state none
    basis: Text | None = None  # BUN or urea; FEU or DDU


class SiteUnit(Strict):
    feature: Text
    unit: Text  # as the site writes it
    means: Text  # a unit that the feature accepts


class SiteTerminology(Strict):
    time_zone: str = "UTC"  # of dates without a time, and of the times shown
    codes: tuple[SiteCode, ...] = ()
    units: tuple[SiteUnit, ...] = ()
    concept_maps: tuple[Annotated[Path, AfterValidator(Path.resolve)], ...] = ()

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise ValueError("not a time zone; write one such as Europe/Madrid") from error
        return name


def read_concept_map(path: Path, table: CodeTable) -> Iterator[tuple[str, str, Concept]]:
    """Each local system and code, with the meaning of the standard code that it maps to."""
    try:
        document = msgspec.json.decode(path.read_text("utf-8-sig"))
        if document["resourceType"] != "ConceptMap":
            raise ValueError("another resource")
        entries = [
            (group["source"] + "", element["code"] + "", group.get("target"), target)
            for group in document["group"]
            for element in group["element"]
            for target in element.get("target", ())
        ]
        for system, code, target_system, target in entries:
            relation = target.get("equivalence") or target.get("relationship") or "equivalent"
            if relation in _NO_MATCH:
                continue
            concept = table.lookup(target_system.partition("|")[0], target["code"])
            if concept is NOTHING:
                raise InputError(
                    f"Correct {path}: {code} maps to {target_system}|{target['code']}, which is "
                    "not a code that is read. Choose one from docs/features.md, or remove it."
                )
            if relation not in _SAFE or target.get("dependsOn"):
                raise InputError(
                    f"Correct {path}: {code} does not always mean {target['code']}. "
                    "Map it as equivalent or wider with no dependsOn, or remove it."
                )
            yield system.partition("|")[0], code, concept
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (*MALFORMED, msgspec.DecodeError) as error:
        raise InputError(
            f"Correct {path}: it must be a FHIR ConceptMap in JSON, in which each group has a "
            "source and a target system, and each element and target has a code."
        ) from error
