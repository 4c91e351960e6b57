"""What is recorded. The fields are the store's columns, and the spool's JSON in format 1."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

Outcome = Literal[
    "shown",
    "silent",  # there was a card, and silent mode held it back
    "dismissed",  # there was a card, and this user had dismissed its like
    "no-card",  # not eligible, below the lowest band shown, or viewed by the patient or a proxy
    "unavailable",  # answered 412
    "returned",  # by /assess
]


class Call(Struct, frozen=True, kw_only=True, tag="call-1"):
    id: str  # the card's uuid, where there is a card
    time: datetime
    client: str  # the issuer and tenant, or "sandbox"
    hook: str
    hook_instance: str | None = None
    user: str | None = None
    patient: str
    encounter: str | None = None
    outcome: Outcome
    topic: str | None = None
    indicator: str | None = None
    risk: float | None = None  # the worse probability, which the card follows
    news2: int | None = None
    unusual: bool | None = None  # the autoencoder's flag
    assessment: dict[str, Any] | None = None  # as `modeling.record` writes it
    card: dict[str, Any] | None = None  # without its links, which open patient data


class Feedback(Struct, frozen=True, kw_only=True, tag="feedback-1"):
    id: str  # the same when a client reports the same act again
    time: datetime  # when it reached us
    client: str
    card: str
    outcome: Literal["accepted", "overridden"]
    acted: datetime | None = None  # by the client's clock
    reason: str | None = None
    comment: str | None = None


Record = Call | Feedback


class Dismissal(Struct, frozen=True):
    """What a card said when its user overrode it."""

    topic: str
    risk: float | None
    news2: int | None
    unusual: bool | None
