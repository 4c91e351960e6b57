"""What a code means. Matching is by system and code, on every coding, and never by display text."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct, structs

from fhir_mapping.elements import Element, codings_of
from fhir_mapping.rules import System

_NOT_IN_ICD = re.compile(r"[^A-Z0-9]")
_LONGEST_ICD = 7


class Concept(Struct, frozen=True):
    names: frozenset[str]  # features, and the concepts of `config/terminology.yaml`
    series: tuple[str, ...] = ()  # where an Observation with this code is filed
    basis: str | None = None  # what was weighed: BUN, FEU
    unit: str | None = None  # a site's unit for a result that states none
    note: str | None = None
    score: int | None = None  # the points that a coded answer stands for

    def __or__(self, other: "Concept") -> "Concept":
        if other is self or self is NOTHING:
            return other
        bases = {self.basis, other.basis} - {None}
        return Concept(
            self.names | other.names,
            tuple(sorted({*self.series, *other.series})),
            bases.pop() if len(bases) == 1 else None,  # codes that disagree settle nothing
            self.unit or other.unit,
            self.note or other.note,
            self.score or other.score,
        )


NOTHING = Concept(frozenset())


class CodeTable:
    def __init__(self, systems: Mapping[System, Iterable[str]]) -> None:
        self._tables: dict[str, dict[str, Concept]] = {"words": {}}
        for name, uris in systems.items():  # a system's aliases share one table
            table: dict[str, Concept] = {}
            self._tables |= dict.fromkeys((name, *uris), table)
        self._icd = self._tables["icd10"]
        self._icd_prefixes: dict[str, Concept] = {}
        self._icd_exceptions: dict[str, set[str]] = {}

    def add(self, system: str, code: str, concept: Concept) -> None:
        table = self._tables.setdefault(system, {})
        if table is self._icd:
            table, code = self._icd_prefixes, _plain_icd(code)
        table[code] = table.get(code, NOTHING) | concept

    def add_icd_exception(self, prefix: str, name: str) -> None:
        self._icd_exceptions.setdefault(_plain_icd(prefix), set()).add(name)

    def meaning(self, codeable: Element) -> Concept:
        """Everything that the codings of a CodeableConcept mean to us, or `NOTHING`."""
        found = NOTHING
        for coding in codeable.get("coding") or ():
            table = self._tables.get(coding.get("system"))
            if table is not None:
                concept = table.get(coding.get("code")) or self._search(table, coding.get("code"))
                if concept is not NOTHING:
                    found = concept if found is NOTHING else found | concept
        return found

    def lookup(self, system: str, code: str) -> Concept:
        return self.meaning({"coding": [{"system": system, "code": code}]})

    def word(self, text: str) -> Concept:
        """Whole strings only: "not detected" contains "detected"."""
        return self._tables["words"].get(text.strip().lower(), NOTHING)

    def knows_system(self, codeable: Element) -> bool:
        """Whether a concept that matched nothing is thereby known to be something else."""
        for coding in codings_of(codeable):
            table, code = self._tables.get(coding.get("system", "")), str(coding.get("code") or "")
            if table is not None and (code.isdigit() if table is self._tables["snomed"] else code):
                return True
        return False

    def _search(self, table: dict[str, Concept], code: object) -> Concept:
        if table is not self._icd:
            return table.get(str(code).strip(), NOTHING)
        plain = _plain_icd(str(code))
        found, excepted = NOTHING, set[str]()
        for length in range(1, min(len(plain), _LONGEST_ICD) + 1):
            if concept := self._icd_prefixes.get(plain[:length]):
                found |= concept
            excepted.update(self._icd_exceptions.get(plain[:length], ()))
        if not excepted:
            return found
        series = tuple(name for name in found.series if name not in excepted)
        names = found.names - excepted
        return structs.replace(found, names=names, series=series) if names else NOTHING


def _plain_icd(code: str) -> str:
    """Without the dot, and without ICD-10-GM's trailing marks."""
    return _NOT_IN_ICD.sub("", code.upper())
