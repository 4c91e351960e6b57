"""The service's part of the site file."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, FilePath, SecretStr, model_validator

from cds_hooks.cards.policy import CardPolicy
from cds_hooks.pages.links import ExplanationSettings
from modeling.datafiles import Strict

MEBIBYTE = 2**20


def is_loopback(host: str | None) -> bool:
    return host in {"localhost", "127.0.0.1", "::1"}


def web_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0:
        raise ValueError("give a whole URL, such as https://ehr.example.org/fhir")
    if parts.username is not None or parts.fragment:
        raise ValueError("leave the user name and the fragment out of the URL")
    return url


def secure_url(url: str) -> str:
    parts = urlsplit(web_url(url))
    if parts.scheme != "https" and not is_loopback(parts.hostname):
        raise ValueError("use https; plain http is accepted for localhost only")
    return url


def base_url(url: str) -> str:
    if "?" in web_url(url):
        raise ValueError("give the base URL, without a query")
    return url.rstrip("/")


def origin(url: str) -> str:
    if urlsplit(base_url(url)).path.strip("/"):
        raise ValueError("give an origin without a path, such as https://ehr.example.org")
    return base_url(url).lower()


# The site file is validated from its own folder, so a relative path means "beside the file".
SitePath = Annotated[Path, AfterValidator(Path.resolve)]
SiteFile = Annotated[FilePath, AfterValidator(Path.resolve)]
SecureUrl = Annotated[str, AfterValidator(secure_url)]
SecureBase = Annotated[SecureUrl, AfterValidator(base_url)]


class Tls(Strict):
    certificate: SiteFile
    key: SiteFile
    client_ca: SiteFile | None = None  # mutual TLS: callers must present a certificate from it


class ServerSettings(Strict):
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=1, le=65535)
    workers: int = Field(2, ge=1, le=64)
    threads: int = Field(16, ge=1, le=256)  # calls that a worker can have waiting on FHIR servers
    tls: Tls | None = None
    behind_proxy: bool = False  # a proxy in front ends TLS


class TrustedClient(Strict):
    issuer: str = Field(min_length=1)
    jwks_url: SecureUrl | None = None
    jwks_file: SiteFile | None = None
    audiences: tuple[str, ...] = ()  # accepted beside the URL called: Epic's is typed in by hand
    tenants: tuple[str, ...] = ()  # none listed: any
    subject: str | None = None  # Epic sends our client id

    @model_validator(mode="after")
    def one_key_set(self) -> Self:
        if (self.jwks_url is None) == (self.jwks_file is None):
            raise ValueError("give either jwks_url or jwks_file")
        return self


class Outbound(Strict):
    """How FHIR servers and key sets are reached."""

    ca_file: SiteFile | None = None
    proxy: Annotated[str, AfterValidator(web_url)] | None = None


class FhirSettings(Strict):
    servers: tuple[SecureBase, ...] = ()
    deadline_seconds: float = Field(2, gt=0, le=20)  # for all of one call's searches
    max_pages: int = Field(50, ge=1)  # for each search
    max_bytes: int = Field(32 * MEBIBYTE, ge=1024)  # for all of one call's searches


class Limits(Strict):
    body_bytes: int = Field(32 * MEBIBYTE, ge=1024)
    calls_per_second: int = Field(500, ge=1)  # for each client, on each host


class AuditSettings(Strict):
    database: SecretStr | None = None  # a postgresql:// URL; SQLite in the state folder otherwise
    retention_days: float = Field(2190, gt=0, le=36500)

    @model_validator(mode="after")
    def postgresql_only(self) -> Self:
        schemes = ("postgresql://", "postgres://")
        if self.database and not self.database.get_secret_value().startswith(schemes):
            raise ValueError("database must start with postgresql://; leave it out for SQLite")
        return self

    @property
    def retention(self) -> timedelta:
        return timedelta(days=self.retention_days)


class ServiceSettings(Strict):
    public_url: SecureBase | None = None  # as clients call us; their tokens' audience starts so
    state: SitePath = Field(Path("covid-risk-state"), validate_default=True)
    silent: bool = False
    dismissal_hours: float = Field(24, ge=0, le=720)
    server: ServerSettings = ServerSettings()
    clients: tuple[TrustedClient, ...] = ()
    metrics_token: SecretStr | None = Field(None, min_length=16)  # Prometheus signs no JWTs
    cors_origins: tuple[Annotated[str, AfterValidator(origin)], ...] = ()
    fhir: FhirSettings = FhirSettings()
    outbound: Outbound = Outbound()
    limits: Limits = Limits()
    audit: AuditSettings = AuditSettings()
    cards: CardPolicy = Field(default_factory=CardPolicy)
    explanation: ExplanationSettings = Field(default_factory=ExplanationSettings)

    @model_validator(mode="after")
    def issuers_differ(self) -> Self:
        if len({client.issuer for client in self.clients}) < len(self.clients):
            raise ValueError("clients: list each issuer once")
        return self
