"""The link from a card to its explanation.

The link holds the patient's values, encrypted, and nothing is stored: so any worker or replica
can open it, with or without the audit store. They travel in the URL's fragment, which browsers
send to no server, proxy or referrer. No name and no id of any kind is among them.
"""

import secrets
import zlib
from base64 import urlsafe_b64encode
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from math import isclose, nan

import msgspec
from msgspec import Struct
from pydantic import Field, PrivateAttr, SecretStr

from cds_hooks.cards.detail import unreadable
from modeling.assess import Models, assess
from modeling.assessment import Assessment
from modeling.datafiles import Strict
from modeling.presentation import Ignored, Presentation, Setting, Value, Values

_LONGEST_TEXT = 80  # of a chart's own wording, so that no chart can swell the link


class ExplanationSettings(Strict):
    """The `explanation` section of the site file."""

    enabled: bool = True
    minutes: float = Field(15, gt=0, le=480)
    secret: SecretStr | None = Field(None, min_length=32)  # replicas must share it
    _drawn: str = PrivateAttr(default_factory=secrets.token_urlsafe)  # before the workers fork

    @property
    def key(self) -> bytes:
        secret = self.secret.get_secret_value() if self.secret else self._drawn
        return urlsafe_b64encode(sha256(secret.encode()).digest())


class StaleLinkError(Exception):
    """The link has expired, was altered, or was made with another key or model."""


# Value, age in seconds, type of source, comparator, as charted, note.
_Reading = tuple[float, int | None, str | None, str | None, str | None, str | None]


class _Sealed(Struct, array_like=True):
    version: str
    log_odds: float
    setting: Setting
    as_of: int
    index_age: int | None
    index_complete: bool
    at_index: dict[str, _Reading]
    changed: dict[str, _Reading | None]  # how the latest values differ; None: no longer known
    course: list[tuple[int, dict[str, float | None]]]  # JSON writes NaN as null
    assumptions: tuple[str, ...]
    cautions: tuple[str, ...]
    set_aside: dict[str, str]


class Links:
    def __init__(self, settings: ExplanationSettings, public_url: str | None, models: Models):
        from cryptography.fernet import Fernet  # every command reads the settings; few seal

        self.minutes = settings.minutes
        self._fernet = Fernet(settings.key)
        self._public_url = public_url
        self._models = models
        bedside = frozenset({"pregnancy"}).union(*(table.features for _, table in models.bedside))
        self._shown = {name: bedside.union(each.features) for name, each in models.bundles.items()}

    def url(self, assessment: Assessment) -> str:
        """For a scored assessment. With no public URL, at the address of the current request."""
        from flask import request

        base = self._public_url or request.root_url.rstrip("/")
        packed = zlib.compress(msgspec.json.encode(self._seal(assessment)), wbits=-12)
        return f"{base}/explain#{self._fernet.encrypt(packed).decode()}"

    def open(self, token: str) -> Assessment:
        from cryptography.fernet import InvalidToken

        try:
            packed = self._fernet.decrypt(token.encode(), ttl=round(60 * self.minutes))
            sealed = msgspec.json.decode(zlib.decompress(packed, wbits=-12), type=_Sealed)
        except (InvalidToken, UnicodeError, msgspec.DecodeError):
            raise StaleLinkError from None
        assessment = assess(_presentation(sealed), self._models)
        model, estimate = assessment.model, assessment.worse
        # After an upgrade or a recalibration the page would contradict the card.
        if not model or not estimate or model.version != sealed.version:
            raise StaleLinkError
        if not isclose(estimate.log_odds, sealed.log_odds, abs_tol=1e-4):
            raise StaleLinkError
        return assessment

    def _seal(self, assessment: Assessment) -> _Sealed:
        presentation, model, estimate = assessment.presentation, assessment.model, assessment.worse
        if not model or not estimate:
            raise ValueError("only a scored assessment can be explained")
        shown, now = self._shown[model.name], int(presentation.as_of.timestamp())
        first, latest = presentation.at_index, presentation.latest or presentation.at_index

        def age(time: datetime) -> int:
            return now - int(time.timestamp())

        def reading(value: Value) -> _Reading:
            return (
                value.value,
                age(value.time) if value.time else None,
                value.source and value.source.partition("/")[0][:_LONGEST_TEXT],
                value.comparator,
                value.charted and value.charted[:_LONGEST_TEXT],
                value.note and value.note[:_LONGEST_TEXT],
            )

        return _Sealed(
            version=model.version,
            log_odds=estimate.log_odds,
            setting=model.name,
            as_of=now,
            index_age=age(presentation.index_time) if presentation.index_time else None,
            index_complete=presentation.index_complete,
            at_index={name: reading(value) for name, value in first.items() if name in shown},
            changed={
                name: reading(latest[name]) if name in latest else None
                for name in first | latest
                if name in shown and latest.get(name) != first.get(name)
            },
            course=[
                (age(time), {name: value for name, value in values.items() if name in shown})
                for time, values in presentation.course
            ],
            assumptions=presentation.assumptions,
            cautions=presentation.cautions,
            set_aside=unreadable(assessment, self._models.catalogue),
        )


def _presentation(sealed: _Sealed) -> Presentation:
    as_of = datetime.fromtimestamp(sealed.as_of, UTC)

    def time(age: int) -> datetime:
        return as_of - timedelta(seconds=age)

    def values(readings: dict[str, _Reading | None]) -> Values:
        return {
            name: Value(each[0], None if each[1] is None else time(each[1]), *each[2:])
            for name, each in readings.items()
            if each
        }

    return Presentation(
        patient="",
        as_of=as_of,
        eligibility="eligible",
        setting=sealed.setting,
        index_time=None if sealed.index_age is None else time(sealed.index_age),
        index_complete=sealed.index_complete,
        at_index=values({**sealed.at_index}),
        latest=values(sealed.at_index | sealed.changed) if sealed.changed else None,
        course=tuple(
            (time(age), {name: nan if value is None else value for name, value in changes.items()})
            for age, changes in sealed.course
        ),
        assumptions=sealed.assumptions,
        cautions=sealed.cautions,
        ignored=tuple(Ignored("", code, "", name) for name, code in sealed.set_aside.items()),
    )
