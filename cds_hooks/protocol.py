"""What clients send. Unknown fields are accepted, since EHRs and newer hook versions add them."""

import re
from codecs import BOM_UTF8
from datetime import datetime, tzinfo
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from cds_hooks.refusals import Refusal
from fhir_mapping.times import in_zone, typed_time

# Parsed JSON takes up to 70 bytes a value, so the size of a body does not bound its memory.
MAX_VALUES = 2_000_000
MAX_FEEDBACK = 1000

# Epic's ids run to about 190 characters, where FHIR allows 64.
_ID = r"(?!\.+$)[A-Za-z0-9_.:~-]{1,256}$(?!\n)"
_USER = re.compile(r"(?:^|/)(Practitioner|PractitionerRole|Patient|RelatedPerson)/[^/]")
PatientId = Annotated[str, Meta(pattern=f"^(Patient/)?{_ID}")]
Label = Annotated[str, Meta(min_length=1, max_length=512, pattern=r"^[^\x00-\x1f]*$(?!\n)")]


class Context(Struct, rename="camel"):
    user_id: Label
    patient_id: PatientId
    encounter_id: Annotated[str, Meta(pattern=f"^$|^(Encounter/)?{_ID}")] | None = None

    def __post_init__(self) -> None:
        if not _USER.search(self.user_id):
            raise ValueError("userId must name the user's type, as in Practitioner/123")
        self.patient_id = self.patient_id.removeprefix("Patient/")
        self.encounter_id = (self.encounter_id or "").strip().removeprefix("Encounter/") or None

    @property
    def is_clinician(self) -> bool:
        return all(kind.startswith("Practitioner") for kind in _USER.findall(self.user_id))


class FhirAuthorization(Struct):
    access_token: Annotated[str, Meta(pattern=r"^[!-~]+$(?!\n)")]
    patient: str | None = None


class HookRequest(Struct, rename="camel"):
    hook: str
    hook_instance: Label
    context: Context
    fhir_server: str | None = None
    fhir_authorization: FhirAuthorization | None = None
    prefetch: dict[str, Any] | None = None
    extension: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.fhir_authorization and not self.fhir_server:
            raise ValueError("fhirAuthorization needs the fhirServer that it is for")


class Reason(Struct):
    code: Label | None = None


class Override(Struct, rename="camel"):
    reason: Reason | None = None
    user_comment: str | None = None
    extension: dict[str, Any] | None = None

    @property
    def code(self) -> str | None:
        """The coded reason or, from Epic, the name of one that the hospital defined."""
        prefix = "com.epic.cdshooks.feedback.overrideReason.reason"
        given = [self.reason and self.reason.code] + [
            (self.extension or {}).get(prefix + part) for part in ("Display", "Title", "Category")
        ]
        return next((str(code) for code in given if code), None)


class Suggestion(Struct):
    id: Label


class CardFeedback(Struct, rename="camel"):
    card: Label
    outcome: Literal["accepted", "overridden"]
    outcome_timestamp: Annotated[datetime, Meta(tz=True)]
    accepted_suggestions: list[Suggestion] | None = None
    override_reason: Override | None = None
    override_reasons: Override | None = None  # Epic's spelling

    def __post_init__(self) -> None:
        if self.outcome == "accepted" and not self.accepted_suggestions:
            raise ValueError("an accepted card needs acceptedSuggestions")
        if not 1970 < self.outcome_timestamp.year < 9999:
            raise ValueError("outcomeTimestamp must be when the user acted")


class FeedbackRequest(Struct):
    feedback: Annotated[list[CardFeedback], Meta(max_length=MAX_FEEDBACK)]


Message = TypeVar("Message")


def _values_in(body: bytes) -> int:
    """At most this many: each value but the first follows a comma, a bracket or a brace."""
    blocks = np.array_split(np.frombuffer(body, np.uint8), len(body) // 2**16)  # that fit the cache
    return sum(int(np.count_nonzero(block == sign)) for block in blocks for sign in b",[{")


def parse(body: bytes, message: type[Message]) -> Message:
    if len(body) > MAX_VALUES and _values_in(body) > MAX_VALUES:
        raise Refusal(413, "too-costly", f"The body has over {MAX_VALUES:,} values. Send fewer.")
    try:
        return msgspec.json.decode(body.removeprefix(BOM_UTF8), type=message)
    except msgspec.ValidationError as error:
        raise Refusal(400, "invalid", f"Correct the request. {error}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(400, "structure", f"Send the body as JSON in UTF-8. {error}") from None
    except RecursionError:
        raise Refusal(400, "too-costly", "The body is nested too deeply to be FHIR.") from None


def parse_time(text: Any, name: str, zone: tzinfo) -> datetime:
    try:
        return in_zone(typed_time(text), zone)
    except ValueError as error:
        raise Refusal(400, "value", f"Correct {name}: {error}") from None
