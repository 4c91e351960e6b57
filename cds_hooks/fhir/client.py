"""Reads from one FHIR server, within one allowance of time and bytes."""

import threading
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urljoin

import requests
from urllib3.util import parse_url

from cds_hooks.outbound import NETWORK_ERRORS, chunks
from cds_hooks.protocol import parse
from cds_hooks.refusals import Refusal
from fhir_mapping.chart import Resource
from modeling.errors import InputError

MAX_REDIRECTS = 3


class FhirError(InputError):
    """`code` is a fixed word for the metrics. The message names no URL, which would hold an id."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"The FHIR server {message}")
        self.code = code


def address(url: str) -> str | None:
    """The place that requests would contact, in one spelling. None for anything doubtful."""
    try:
        parts = parse_url(url)
    except ValueError:
        return None
    port = parts.port or {"http": 80, "https": 443}.get(parts.scheme or "")
    path = parts.path or ""
    # Servers differ on whether %2e%2e, ..; and a backslash climb out of the base.
    steps = [step.partition(";")[0] for step in unquote(path).replace("\\", "/").split("/")]
    if parts.auth is not None or not parts.host or ".." in steps:
        return None
    return f"{parts.scheme}://{parts.host}:{port}{path.rstrip('/')}/"


class FhirClient:
    def __init__(
        self,
        base: str,
        token: str | None,
        session: requests.Session,
        *,
        seconds: float,
        max_pages: int,
        max_bytes: int,
    ) -> None:
        self.base = base.rstrip("/")
        self.deadline = time.monotonic() + seconds
        self._session = session
        self._headers = {"Accept": "application/fhir+json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._max_pages = max_pages
        self._bytes_left = max_bytes
        self._counting = threading.Lock()

    def pages(self, query: str) -> Iterator[Resource]:
        """Each page of a search, or the resource of a read. `query` may be a next link."""
        url: str | None = self._resolve(f"{self.base}/", query)
        seen: set[str] = set()
        while url:
            if url in seen or len(seen) >= self._max_pages:
                raise FhirError("page-limit", "pages on and on. Check it, or raise fhir.max_pages.")
            seen.add(url)
            page = self._get(url)
            yield page
            link = next_link(page)
            url = link and self._resolve(url if link.startswith("?") else f"{self.base}/", link)

    def _resolve(self, start: str, link: str) -> str:
        """The token is for this server, so links and redirects must stay under its base URL."""
        try:
            url = urljoin(start, link)
        except ValueError:
            url = ""
        base, place = address(self.base), address(url)
        if not (base and place and place.startswith(base)):
            raise FhirError("off-server", "links outside its base URL. Check its public address.")
        return url

    def _get(self, url: str) -> Resource:
        try:
            for _ in range(MAX_REDIRECTS + 1):
                if (seconds := self.deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                with self._session.get(
                    url, headers=self._headers, timeout=seconds, stream=True
                ) as response:
                    if not response.is_redirect:
                        return self._read(response)
                    url = self._resolve(url, response.headers["Location"])
        except (*NETWORK_ERRORS, ValueError) as error:
            if time.monotonic() >= self.deadline:
                raise FhirError("deadline", "did not answer in time.") from None
            cause = type(error).__name__
            raise FhirError("unreachable", f"cannot be read ({cause}). Check its URL.") from None
        raise FhirError("redirects", "keeps redirecting. Check its URL.")

    def _read(self, response: requests.Response) -> Resource:
        if (status := response.status_code) != 200:
            code = "denied" if status in (401, 403) else "error-status"
            raise FhirError(code, f"answered {status}. Check its URL, the token and its scopes.")
        body = []
        for chunk in chunks(response, self.deadline):
            with self._counting:
                self._bytes_left -= len(chunk)
            if self._bytes_left < 0:
                raise FhirError("byte-limit", "sent more than fhir.max_bytes allows.")
            body.append(chunk)
        try:
            return parse(b"".join(body), dict[str, Any])
        except Refusal:
            raise FhirError("not-fhir", "did not answer with FHIR JSON. Check its URL.") from None


def next_link(page: Any) -> str | None:
    links = page.get("link") if isinstance(page, dict) else None
    for link in links if isinstance(links, list) else ():
        if isinstance(link, dict) and link.get("relation") == "next":
            return str(link.get("url"))
    return None
