"""One call at a time over HTTP: our service beside the stock stack and the floor."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

import requests

from benchmarks.calls import Caller, bodies, production, tokens
from tests.support.service import PATIENT_VIEW, eventually, free_port

ROUNDS = 10  # the contenders take turns, so that a slow moment of the machine falls on them all


@contextmanager
def plain_server() -> Iterator[str]:
    address = f"127.0.0.1:{free_port()}"
    options = ["--bind", address, "--threads", "4", "--keep-alive", "75", "--timeout", "300"]
    process = subprocess.Popen(
        [sys.executable, "-m", "gunicorn", *options, "benchmarks.plain:app"],
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        stderr=subprocess.DEVNULL,
    )

    def answers() -> bool:
        try:
            return requests.post(f"http://{address}/floor", json={}, timeout=200).ok
        except requests.ConnectionError:
            return False

    try:
        eventually(answers, seconds=200)
        yield f"http://{address}"
    finally:
        process.terminate()
        process.wait()


def main() -> None:
    usual, long, other = bodies(), bodies(10_000, charts=5), bodies(covid=False)
    with production() as service, plain_server() as plain:
        ours, stock = Caller(service.url), Caller(plain)
        # Each with its caller, path, patients, calls a round, and what a right answer holds.
        contenders = {
            "Explained card, 300 resources": (ours, PATIENT_VIEW, usual, 50, b"/explain#"),
            "The same, on the stock stack": (stock, "/plain", usual, 4, b"drivers"),
            "Explained card, 10,000 resources": (ours, PATIENT_VIEW, long, 3, b"/explain#"),
            "No COVID-19, 300 resources": (ours, PATIENT_VIEW, other, 50, b'"cards":[]'),
            "The floor: parse and answer": (stock, "/floor", other, 50, b'"cards":[]'),
        }
        seconds: dict[str, list[float]] = {name: [] for name in contenders}
        for warm in range(ROUNDS + 1):
            for name, (caller, path, patients, calls, expected) in contenders.items():
                for headers, body in list(zip(tokens(service, calls), patients, strict=False)):
                    headers["Content-Type"] = "application/json"
                    start = time.perf_counter()
                    status, answer = caller.post(body, headers, path)
                    if warm:
                        seconds[name].append(time.perf_counter() - start)
                    if status != 200 or expected not in answer:
                        raise RuntimeError(f"{name}: {status} {answer[:200]!r}")

    print("Median of single calls, a new patient each; ours with client trust and audit on")
    for name, times in seconds.items():
        print(f"  {name:<34}{1000 * median(times):8.1f} ms")
    card, plain_card, _, no_card, floor = map(median, seconds.values())
    print(
        f"  stock stack / ours {plain_card / card:.1f}; no COVID-19 / floor {no_card / floor:.2f}"
    )


if __name__ == "__main__":
    main()
