"""The shapes of the mapping's files in `config/`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, PositiveFloat

from modeling.datafiles import Strict

# Written as one run of words. They stay text: eighteen digits do not survive a float.
Codes = Annotated[tuple[str, ...], BeforeValidator(lambda codes: str(codes).split())]
System = Literal[
    "loinc", "snomed", "icd10", "cvx", "atc", "encounter_class", "answer", "disposition",
    "us_disposition",
]  # fmt: skip


class CodeList(Strict):
    loinc: Codes = ()
    snomed: Codes = ()
    icd10: Codes = ()  # prefixes
    cvx: Codes = ()
    atc: Codes = ()
    encounter_class: Codes = ()
    answer: Codes = ()
    disposition: Codes = ()
    us_disposition: Codes = ()
    words: tuple[str, ...] = ()  # whole answers in free text, in lower case

    def pairs(self) -> Iterator[tuple[str, str]]:
        for system in CodeList.model_fields:
            for code in getattr(self, system):
                yield system, code


class FeatureCodes(CodeList):
    """The `chart` section of a feature."""

    not_icd10: Codes = ()  # exceptions to the prefixes
    by_basis: dict[str, Codes] = {}  # LOINC codes that say what was weighed
    approximate: str | None = None  # the basis whose conversion is only a rule of thumb
    notes: dict[str, str] = {}  # by LOINC code: what a reader should know of the method
    scale: Codes = ()  # LOINC answers for 1 point, 2 points and so on
    percent: str | None = None  # the feature for this count as a share of the white cells
    stand_in: str | None = None  # a near-identical feature, used when this one is not measured
    absent: CodeList | None = None  # answers that deny this feature in particular
    opposite: CodeList | None = None  # questions whose "no" is this feature's "yes"
    lasting: CodeList | None = None
    chronic: CodeList | None = None
    least_bound: float | None = None  # a result of "above" anything less is set aside
    complication: bool = False
    look_back_days: PositiveFloat | None = None


class Vocabulary(Strict):
    systems: dict[System, tuple[str, ...]]
    concepts: dict[str, CodeList]
    sex_extensions: tuple[str, ...]
    certainty_extensions: tuple[str, ...]


class Device(Strict):
    label: str
    codes: CodeList
    fio2: float | None = None
    by_flow: bool = False
    ventilated: bool = False


class OxygenRules(Strict):
    fio2_by_flow: dict[float, float]
    asked_by: CodeList
    devices: dict[str, Device]
    same_time_minutes: PositiveFloat
    oxygen_lasts_hours: PositiveFloat


class EpisodeRules(Strict):
    adult_age: int
    current_days: PositiveFloat
    linked_days: PositiveFloat
    symptom_days: PositiveFloat
    clock_skew_minutes: PositiveFloat
    transfer_hours: PositiveFloat
    unclosed_days: dict[Literal["inpatient", "emergency", "outpatient", "finished"], PositiveFloat]
    lead_in_hours: PositiveFloat
    window_hours: PositiveFloat
    look_back_hours: dict[Literal["vital", "lab"], PositiveFloat]
    cautions: dict[str, str]
