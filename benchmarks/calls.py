"""What the benchmarks of the service share: a production server, patients, and a lean client."""

import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from http.client import HTTPConnection
from itertools import count, cycle

import msgspec

from tests.support.hooks import hook_request, hours_ago, inpatient, results, without_covid
from tests.support.service import PATIENT_VIEW, Issuer, Service, serve

_PLACEHOLDER = "synthetic-0000000"
_BIRTH = re.compile(rb'"birthDate":"\d{4}-\d\d-\d\d')
# Mean and standard deviation.
_VALUES = {
    "heart_rate": (90, 12),
    "respiratory_rate": (21, 3),
    "systolic_bp": (128, 14),
    "diastolic_bp": (74, 7),
    "temperature": (37.6, 0.6),
    "spo2": (92, 2),
    "urea": (9, 2),
    "creatinine": (1.2, 0.2),
    "crp": (110, 30),
    "ldh": (380, 80),
    "sodium": (137, 3),
    "wbc": (8, 1.5),
    "lymphocytes": (1, 0.2),
    "platelets": (220, 50),
    "ast": (48, 12),
    "alt": (36, 9),
    "glucose": (135, 25),
    "hemoglobin": (13, 1.2),
    "d_dimer": (1200, 300),
    "lactate": (1.6, 0.3),
}
# Each stay has some of the others, so that remembering a pattern of gaps does not help.
_ALWAYS = {*list(_VALUES)[:6], "urea", "crp", "lymphocytes", "platelets"}


@contextmanager
def production(workers: int = 2, algorithm: str = "RS384") -> Iterator[Service]:
    """Client trust, audit and explanation links are on. Epic signs with RS384."""
    site = {"limits": {"calls_per_second": 100_000}}
    issuer = Issuer(algorithm=algorithm)
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(folder, site=site, issuer=issuer, workers=workers) as service,
    ):
        yield service


def _body(draw: random.Random, resources: int, covid: bool) -> bytes:
    tested = {
        name: usual for name, usual in _VALUES.items() if name in _ALWAYS or draw.random() < 0.6
    }

    def values() -> dict[str, float]:
        return {
            name: round(mean + spread * max(-3, min(3, draw.gauss())), 1)
            for name, (mean, spread) in tested.items()
        }

    admitted = hours_ago(72)
    chart = inpatient(_PLACEHOLDER, at=admitted, male=draw.randrange(2), **values())
    chart = chart if covid else without_covid(chart)
    step, time = timedelta(hours=70) * (len(tested) - 2) / resources, admitted
    while len(chart) < resources:
        time += step
        chart += results(_PLACEHOLDER, time.replace(microsecond=0), **values())
    return msgspec.json.encode(hook_request(chart[:resources]))


def bodies(resources: int = 300, *, covid: bool = True, charts: int = 601) -> Iterator[bytes]:
    """Endless hook requests. Each has its own id, and pairs one of `charts` stays with an age."""
    draw = random.Random(0)
    # Cut up beforehand, since under load the client shares the service's cores.
    stays = [
        [half.split(_PLACEHOLDER.encode()) for half in _BIRTH.split(_body(draw, resources, covid))]
        for _ in range(charts)
    ]

    def patient(number: int, stay: list[list[bytes]]) -> bytes:
        birth = b'"birthDate":"%d-06-15' % draw.randrange(1930, 1995)
        return birth.join(map((b"synthetic-%07d" % number).join, stay))

    return map(patient, count(), cycle(stays))


def tokens(service: Service, number: int) -> list[dict[str, str]]:
    """Headers for as many calls, signed beforehand so that signing is not timed."""
    return [service.headers(PATIENT_VIEW) for _ in range(number)]


class Caller:
    """One kept-alive connection. requests would add a millisecond of its own."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"), timeout=30)

    def post(
        self, body: bytes, headers: dict[str, str], path: str = PATIENT_VIEW
    ) -> tuple[int, bytes]:
        try:
            self._connection.request("POST", path, body, headers)
            response = self._connection.getresponse()
            return response.status, response.read()
        except OSError:
            self._connection.close()
            raise
