"""One issuer's public keys, from the file or URL that the site gave and from nowhere else."""

import logging
import math
import threading
import time
from contextlib import suppress
from typing import Any

import jwt
import msgspec
import requests
from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePublicKey
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from cds_hooks.logs import log
from cds_hooks.metrics import FAULTS
from cds_hooks.outbound import NETWORK_ERRORS, chunks
from cds_hooks.settings import MEBIBYTE, TrustedClient
from modeling.errors import InputError

PublicKey = RSAPublicKey | EllipticCurvePublicKey | Ed25519PublicKey

FRESH_SECONDS = 300  # a withdrawn key stops working within this time
STALE_SECONDS = 24 * 3600  # how long known keys outlast an outage of the issuer's server
PAUSE_SECONDS = 1  # made-up key ids must not make us flood the issuer
FETCH_SECONDS = 2


class _Jwks(msgspec.Struct):
    keys: list[dict[str, Any]]


def _signing_keys(document: bytes) -> dict[str, PublicKey]:
    keys: dict[str, PublicKey] = {}
    for jwk in msgspec.json.decode(document, type=_Jwks).keys:
        with suppress(jwt.PyJWTError, KeyError, TypeError, ValueError):  # as RFC 7517 asks
            key = jwt.PyJWK(jwk).key
            weak = isinstance(key, RSAPublicKey) and key.key_size < 2048
            if isinstance(key, PublicKey) and jwk.get("use", "sig") == "sig" and not weak:
                keys[jwk["kid"]] = key
    return keys


class KeySet:
    def __init__(self, client: TrustedClient, session: requests.Session) -> None:
        self._client = client
        self._session = session
        self._keys: dict[str, PublicKey] = {}
        self._loaded = self._next_try = -math.inf
        self._loading = threading.Lock()
        if client.jwks_file:
            self._load()
            if not self._keys:
                raise InputError(
                    f"{client.jwks_file} holds no usable key. Give a JWK Set of public keys, each "
                    "with a kid: elliptic curve, or RSA of 2048 bits or more."
                )

    def key(self, kid: str) -> PublicKey | None:
        """An unknown id may be a new key, so the set is read again."""
        known = self._current(kid) is not None
        # A caller whose key is known does not queue behind another's download.
        if self._due(kid) and self._loading.acquire(timeout=0 if known else FETCH_SECONDS):
            try:
                if self._due(kid) and time.monotonic() >= self._next_try:
                    self._load()
                    if self._due(kid):
                        self._next_try = time.monotonic() + PAUSE_SECONDS * (30 if known else 1)
            finally:
                self._loading.release()
        return self._current(kid)

    def _due(self, kid: str) -> bool:
        return kid not in self._keys or time.monotonic() - self._loaded > FRESH_SECONDS

    def _current(self, kid: str) -> PublicKey | None:
        return self._keys.get(kid) if time.monotonic() - self._loaded < STALE_SECONDS else None

    def _load(self) -> None:
        try:
            file = self._client.jwks_file
            self._keys = _signing_keys(file.read_bytes() if file else self._download())
            self._loaded = time.monotonic()
        except (*NETWORK_ERRORS, msgspec.DecodeError, ValueError) as error:
            FAULTS.labels("key-set").inc()
            issuer, cause = self._client.issuer, type(error).__name__
            log("key-set-unreadable", logging.ERROR, issuer=issuer, error=cause)

    def _download(self) -> bytes:
        deadline, document = time.monotonic() + FETCH_SECONDS, b""
        url = str(self._client.jwks_url)
        with self._session.get(url, timeout=FETCH_SECONDS, stream=True) as response:
            response.raise_for_status()
            for chunk in chunks(response, deadline):
                document += chunk
                if len(document) > MEBIBYTE:
                    raise ValueError("too large for a key set")
        return document
