"""The service's own HTTP requests, to FHIR servers and key sets."""

import time
from collections.abc import Iterator
from http.cookiejar import DefaultCookiePolicy

import requests
import urllib3
from requests.adapters import HTTPAdapter

from cds_hooks.settings import Outbound

NETWORK_ERRORS = (OSError, urllib3.exceptions.HTTPError)  # requests' own are OSErrors


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Even when told not to follow a redirect, requests would read all of its body."""


def open_session(settings: Outbound) -> requests.Session:
    """Connections are shared between calls, and nothing else is. No redirect is followed."""
    session = _Session()
    session.trust_env = False  # a ~/.netrc entry would replace the call's token
    session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    session.verify = str(settings.ca_file) if settings.ca_file else True
    if settings.proxy:
        session.proxies = {"https": settings.proxy}
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(pool_maxsize=64))
    return session


def chunks(response: requests.Response, deadline: float) -> Iterator[bytes]:
    """The body as it arrives. A socket's timeout alone would let a trickle go on for ever."""
    while chunk := response.raw.read1(2**16, decode_content=True):
        if time.monotonic() > deadline:
            raise TimeoutError
        yield chunk
