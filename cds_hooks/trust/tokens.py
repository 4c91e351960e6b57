"""The JWT that a client signs for each call (CDS Hooks, "Trusting CDS Clients")."""

import re
import time
from typing import Any

import jwt
import msgspec
import requests
from jwt.utils import base64url_decode

from cds_hooks.refusals import Untrusted
from cds_hooks.settings import TrustedClient
from cds_hooks.trust.keys import KeySet
from cds_hooks.trust.ledger import Ledger

ALGORITHMS = ["EdDSA"] + [
    f"{kind}{bits}" for kind in ("ES", "RS", "PS") for bits in (256, 384, 512)
]
CLOCK_SKEW = 60  # a client's clock may run this many seconds ahead of ours
MAX_LIFETIME = 3600


def _is_label(claim: Any) -> bool:
    return isinstance(claim, str) and 0 < len(claim) <= 256 and claim.isprintable()


class Trust:
    def __init__(
        self, clients: tuple[TrustedClient, ...], ledger: Ledger, session: requests.Session
    ) -> None:
        self._clients = {client.issuer: (client, KeySet(client, session)) for client in clients}
        self._ledger = ledger

    def caller(self, token: str, url: str) -> str:
        """The issuer, and the tenant if any: the scope within which ids name one person."""
        try:
            client, claims = self._verify(token, url)
        except jwt.PyJWTError as error:  # ExpiredSignatureError is logged as expired-signature
            words = re.findall("[A-Z][a-z]+", type(error).__name__.removesuffix("Error"))
            raise Untrusted("-".join(words).lower()) from None
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.DecodeError):
            raise Untrusted("malformed") from None

        # The allowance for clocks is for the start of a token's life, and does not extend it.
        expires = float(claims["exp"])
        if not 0 < expires - time.time() <= MAX_LIFETIME + CLOCK_SKEW:
            raise Untrusted("expired-signature" if expires <= time.time() else "long-lived")
        tenant = claims.get("tenant")
        if (client.tenants and tenant not in client.tenants) or (tenant and not _is_label(tenant)):
            raise Untrusted("tenant")
        if client.subject and claims.get("sub") != client.subject:
            raise Untrusted("subject")
        if not _is_label(claims["jti"]):
            raise Untrusted("malformed")
        if not self._ledger.first_use(client.issuer, claims["jti"], expires):
            raise Untrusted("replayed")
        return f"{client.issuer} {tenant}" if tenant else client.issuer

    def _verify(self, token: str, url: str) -> tuple[TrustedClient, dict[str, Any]]:
        # A first look, only to choose the key. PyJWT's own would cost as much as verifying.
        header, unverified = (
            msgspec.json.decode(base64url_decode(part), type=dict[str, Any])
            for part in token.split(".")[:2]
        )
        if unverified.get("iss") not in self._clients:
            raise Untrusted("unknown-issuer")
        client, keys = self._clients[unverified["iss"]]
        if header.get("alg") not in ALGORITHMS:
            raise Untrusted("algorithm")
        if str(header.get("typ")).upper() != "JWT":
            raise Untrusted("malformed")
        if client.jwks_url and header.get("jku", client.jwks_url) != client.jwks_url:
            raise Untrusted("unknown-jku")
        if (key := keys.key(header.get("kid", ""))) is None:
            raise Untrusted("unknown-key")
        return client, jwt.decode(
            token,
            key,
            algorithms=[header["alg"]],
            audience=[url, *client.audiences],
            leeway=CLOCK_SKEW,
            options={"require": ["aud", "exp", "iat", "jti"]},
        )
