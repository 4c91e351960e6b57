"""A real `covid-risk serve` on a free loopback port, and a client that it trusts.

The benchmarks use these too.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import jwt
import psutil
import requests
import yaml
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from prometheus_client.parser import text_string_to_metric_families

PATIENT_VIEW = "/cds-services/covid-mortality-risk"
FEEDBACK = f"{PATIENT_VIEW}/feedback"
COMMAND = [sys.executable, "-m", "covid_risk"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class Issuer:
    """An EHR's signing key."""

    def __init__(self, name="https://ehr.example.org", algorithm="ES384"):
        self.name, self.algorithm, self.kid = name, algorithm, f"{uuid4()}+="
        if algorithm == "ES384":
            self.key = ec.generate_private_key(ec.SECP384R1())
        else:
            self.key = rsa.generate_private_key(65537, 2048)

    def jwks(self):
        jwk = jwt.get_algorithm_by_name(self.algorithm).to_jwk(self.key.public_key(), as_dict=True)
        return {"keys": [{**jwk, "kid": self.kid}]}

    def trusted(self, folder, **settings):
        """Its entry under `clients` in a site file."""
        path = Path(folder) / f"{uuid4()}.jwks"
        path.write_text(json.dumps(self.jwks()))
        return {"issuer": self.name, "jwks_file": str(path), **settings}

    def token(self, audience, header=None, **claims):
        """A claim given as None is left out."""
        now = int(time.time())
        usual = {
            "iss": self.name,
            "aud": audience,
            "iat": now,
            "exp": now + 900,
            "jti": str(uuid4()),
        }
        payload = {name: claim for name, claim in (usual | claims).items() if claim is not None}
        return jwt.encode(payload, self.key, self.algorithm, {"kid": self.kid, **(header or {})})


class Service:
    def __init__(self, folder, url, public_url, issuer, process):
        self.folder, self.url, self.public_url = folder, url, public_url
        self.issuer, self.process = issuer, process
        self.config = folder / "site.yaml"

    def headers(self, path, **claims):
        """With a fresh token, unless this is a sandbox."""
        if not self.issuer:
            return {}
        audience = self.public_url + path.partition("?")[0]
        return {"Authorization": f"Bearer {self.issuer.token(audience, **claims)}"}

    def get(self, path):
        return requests.get(self.url + path, headers=self.headers(path), timeout=30)

    def post(self, path, body, **claims):
        """Bytes, or a generator of them, are sent as they are; anything else as JSON."""
        content = {"json": body} if isinstance(body, dict | list) else {"data": body}
        headers = self.headers(path, **claims)
        return requests.post(self.url + path, headers=headers, timeout=30, **content)

    def call(self, hook_request, **claims):
        return self.post(PATIENT_VIEW, hook_request, **claims)

    def cards(self, hook_request, **claims):
        response = self.call(hook_request, **claims)
        assert response.status_code == 200, response.text
        return response.json()["cards"]

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics").text)
            for sample in family.samples
            if sample.name == f"covid_risk_{name}" and labels.items() <= sample.labels.items()
        )

    def readiness(self):
        return self.get("/health/ready").json()

    def log(self):
        return (self.folder / "serve.log").read_text()

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def kill(self):
        """kill -9, of the master and its workers at once."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def serve(folder, *, sandbox=False, args=(), site=None, issuer=None, workers=1, **popen):
    """Unless it is a sandbox, the service trusts `issuer`, or a new one. State goes in `folder`."""
    folder, port = Path(folder), free_port()
    folder.mkdir(parents=True, exist_ok=True)
    url, settings = f"http://127.0.0.1:{port}", {"state": "state"}
    if not sandbox:
        issuer = issuer or Issuer()
        settings |= {"public_url": url, "clients": [issuer.trusted(folder)]}
    settings |= site or {}
    if settings.get("server", {}).get("tls"):
        url = url.replace("http", "https")
    (folder / "site.yaml").write_text(yaml.safe_dump(settings))
    options = ["--config", folder / "site.yaml", "--port", port, "--workers", workers, *args]
    launched = time.perf_counter()
    with (folder / "serve.log").open("w") as log:
        process = subprocess.Popen(
            [*COMMAND, "serve", *["--sandbox"] * sandbox, *map(str, options)],
            stdout=log,
            stderr=log,
            env={"TMPDIR": str(folder), **os.environ},
            start_new_session=True,
            **popen,
        )
    service = Service(folder, url, settings.get("public_url", url), issuer, process)

    def started():
        assert process.poll() is None, service.log()
        return service.log().count("worker-ready") >= workers

    try:
        eventually(started, seconds=90)
        service.seconds_to_ready = time.perf_counter() - launched
        yield service
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        if process.returncode is None:
            service.kill()
