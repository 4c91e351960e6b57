"""Both pages through the real sandbox, for a usual stay and for one with ten times the results."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import requests

from fhir_mapping.synthetic import transaction
from tests.support.hooks import USUAL, hours_ago, inpatient
from tests.support.service import PATIENT_VIEW, serve

ROUNDS = (30, 300)  # of vital signs and blood tests, ten results each
REPEATS = 15


def milliseconds(action: Callable[[], Any]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(url: str, rounds: int) -> dict[str, float]:
    later = {
        hours_ago(100 * (1 - turn / rounds)): USUAL | {"spo2": 88 + turn % 9, "crp": 60 + turn}
        for turn in range(1, rounds)
    }
    bundle = json.dumps(transaction(inpatient(at=hours_ago(100), later=later)))
    client = requests.Session()

    def post(path: str, **content: Any) -> requests.Response:
        response = client.post(url + path, timeout=60, **content)
        response.raise_for_status()
        return response

    def try_it() -> str:
        request = post("/try/request", data={"source": "file"}, files={"file": bundle})
        answer = post(PATIENT_VIEW, data=request.content)
        post("/try/result", data=answer.content)
        return answer.json()["cards"][0]["links"][0]["url"]

    link = {"token": try_it().partition("#")[2]}
    return {
        "Try-it page, from a Bundle to the card": milliseconds(try_it),
        "Explanation page": milliseconds(lambda: post("/explain", data=link)),
        "A changed input": milliseconds(
            lambda: post("/explain/sensitivity", data=link | {"age": 50})
        ),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve(folder, sandbox=True) as service:
        usual, long = (measure(service.url, rounds) for rounds in ROUNDS)
    for name, took in usual.items():
        print(
            f"{name}: {took:.1f} ms; ten times the results take {long[name] / took:.1f} times that"
        )


if __name__ == "__main__":
    main()
