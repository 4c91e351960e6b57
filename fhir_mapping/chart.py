"""One patient's FHIR resources, and how completely each kind was retrieved."""

from typing import Any, Literal

from msgspec import Struct

Resource = dict[str, Any]
Completeness = Literal[
    "complete",  # every match is here, which may be none
    "partial",  # pages are missing
    "unknown",  # never asked, or the search failed
]


class Chart(Struct, frozen=True, kw_only=True):
    patient: str  # the Patient's id
    resources: list[Resource]  # in any order; not yet checked in any way
    searches: dict[str, Completeness]  # by prefetch key; a key left out is unknown
    aliases: frozenset[str] = frozenset()  # other references to the patient: a urn:uuid fullUrl
    encounter: str | None = None  # the id of the encounter that the client named
    # Complete searches for which nothing at all was given: a null, or a kind that a Bundle lacks.
    # That shows no COVID-19, but it does not prove that there is no other disease or vaccination.
    blank: frozenset[str] = frozenset()

    def proves_absence(self, key: str) -> bool:
        return self.searches.get(key) == "complete" and key not in self.blank
