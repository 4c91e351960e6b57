"""The FHIR searches that fill a chart: prefetch keys, their templates and their scopes."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from fhir_mapping.chart import Resource
from fhir_mapping.elements import MALFORMED, listed
from fhir_mapping.terminology import DEVICE, Terminology
from modeling.presentation import Presentation

TYPE_OF = {
    "patient": "Patient",
    "conditions": "Condition",
    "encounters": "Encounter",
    "labs": "Observation",
    "vitals": "Observation",
    "symptoms": "Observation",
    "questionnaires": "QuestionnaireResponse",
    "immunizations": "Immunization",
}
RESOURCE_TYPES = frozenset(TYPE_OF.values())
ELIGIBILITY_KEYS = ("conditions", "labs")  # a diagnosis or a positive test: either will do
_CATEGORIES = {"labs": "laboratory", "vitals": "vital-signs"}
_TOKEN = "{{context.patientId}}"  # the only token that every client fills in
_PAGE = 200  # the most that Oracle Health allows


class Search(Struct, frozen=True):
    resource_type: str
    template: str

    @property
    def scope(self) -> str:
        return f"patient/{self.resource_type}.read"

    def query(self, patient: str, since: datetime | None = None) -> str:
        """Relative to the FHIR base. `since` applies to Observations only."""
        query = self.template.replace(_TOKEN, quote(patient, safe=""))
        if since and self.resource_type == "Observation":
            query += f"&date=ge{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        return query


@lru_cache(maxsize=512)
def is_garbled(resource_type: object) -> bool:
    """Not a resource type at all, or a misspelling of one that we read."""
    if not isinstance(resource_type, str) or not (
        resource_type.isascii() and resource_type.isalnum()
    ):
        return True
    spellings = [kind.lower() for kind in RESOURCE_TYPES]
    close = get_close_matches(resource_type.lower()[:40], spellings, cutoff=0.85)
    return resource_type not in RESOURCE_TYPES and bool(close)


def searches(terminology: Terminology) -> dict[str, Search]:
    """Labs and vitals go by category, so that their templates outlive changes of codes or model."""
    filters = {key: f"&category={category}" for key, category in _CATEGORIES.items()}
    filters["symptoms"] = "&code=" + ",".join(_uncategorised_codes(terminology))
    return {
        key: Search(
            kind,
            f"Patient/{_TOKEN}"
            if key == "patient"
            else f"{kind}?patient={_TOKEN}{filters.get(key, '')}&_count={_PAGE}",
        )
        for key, kind in TYPE_OF.items()
    }


def earliest_needed(presentation: Presentation, terminology: Terminology) -> datetime:
    """Observations from here on give the same index values, body size and symptoms apart."""
    rules = terminology.rules
    hours = rules.window_hours * 2 + rules.lead_in_hours + rules.look_back_hours["lab"]
    return (presentation.index_time or presentation.as_of) - timedelta(hours=hours)


def as_prefetch(resources: Iterable[Resource]) -> dict[str, Any]:
    """One patient's resources as a client would prefetch them, under every key."""
    found: dict[str, list[Resource]] = {key: [] for key in TYPE_OF}
    for resource in resources:
        if key := _key_of(resource):
            found[key].append(resource)
    prefetch: dict[str, Any] = {"patient": next(iter(found.pop("patient")), None)}
    for key, matches in found.items():
        prefetch[key] = {"resourceType": "Bundle", "type": "searchset", "total": len(matches)}
        if matches:
            prefetch[key]["entry"] = [{"resource": resource} for resource in matches]
    return prefetch


def _key_of(resource: Resource) -> str | None:
    if resource.get("resourceType") != "Observation":
        return next(
            (k for k, kind in TYPE_OF.items() if kind == resource.get("resourceType")), None
        )
    try:
        categories = {
            coding["code"] for each in listed(resource.get("category")) for coding in each["coding"]
        }
    except MALFORMED:
        categories = set()
    return next((key for key, code in _CATEGORIES.items() if code in categories), "symptoms")


def _uncategorised_codes(terminology: Terminology) -> list[str]:
    """What servers file as neither laboratory nor vital signs: symptoms, GCS, oxygen devices.

    The standard codes go without their systems, which keeps the query under 2,000 characters.
    """
    concepts, oxygen = terminology.vocabulary.concepts, terminology.oxygen
    lists = [concepts["symptom-report"], concepts["symptom-onset"], oxygen.asked_by]
    lists += [device.codes for device in oxygen.devices.values()]
    names = {"symptom-report", "symptom-onset", DEVICE}
    for name, feature in terminology.catalogue.items():
        if feature.group == "symptom" or name.startswith(("gcs", "fio2", "oxygen", "pregnancy")):
            codes = terminology.features[name]
            lists += [codes, *filter(None, [codes.opposite])]
            names.add(name)
    standard = {code for each in lists for code in (*each.loinc, *each.snomed)}
    local = {
        quote(f"{system}|{code}", safe=":/")
        for system, code, concept in terminology.site_codes
        if names.intersection(concept.series)
    }
    return sorted(code for code in standard if not code.startswith("LA")) + sorted(local)
