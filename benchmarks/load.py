"""Sustained load on a loopback server: python -m benchmarks.load [SECONDS [CALLS_A_SECOND]].

Calls are due at a fixed rate and timed from when they were due, so a stall counts in full.
The client runs on the same cores as the service.
"""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from benchmarks.calls import Caller, bodies, production, tokens
from cds_hooks.audit.store import open_store
from cds_hooks.settings import AuditSettings
from tests.support.service import eventually

CONNECTIONS = 8
LONGEST = 600  # seconds: the tokens are signed beforehand, and last fifteen minutes


def main(seconds: float = 300, rate: float = 150) -> None:
    total = int(min(seconds, LONGEST) * rate)
    patients = bodies()
    with production() as service:
        calls = enumerate(zip(tokens(service, total), patients, strict=False))
        turn, latencies, errors = threading.Lock(), [], []
        start = time.perf_counter()
        give_up = start + total / rate + 30

        def client() -> None:
            caller = Caller(service.url)
            while time.perf_counter() < give_up:
                with turn:
                    number, (headers, body) = next(calls, (None, ({}, b"")))
                if number is None:
                    return
                due = start + number / rate
                time.sleep(max(0, due - time.perf_counter()))
                try:
                    status, answer = caller.post(body, headers)
                except OSError as error:
                    errors.append(type(error).__name__)
                    continue
                latencies.append(time.perf_counter() - due)
                if status != 200 or b"/explain#" not in answer:  # only a scored card has a link
                    errors.append(status)

        memory = []
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            clients = [pool.submit(client) for _ in range(CONNECTIONS)]
            while wait(clients, timeout=total / rate / 10).not_done:
                memory.append(max(each.memory_info().rss for each in service.workers()) / 2**20)
        for finished in clients:
            finished.result()
        elapsed = time.perf_counter() - start
        busy = [sum(each.cpu_times()[:2]) for each in service.workers()]
        eventually(lambda: not service.readiness()["audit_backlog"])
        recorded = sum(1 for _ in open_store(AuditSettings(), service.folder / "state").calls())

    p50, p95, p99, worst = np.percentile(latencies, [50, 95, 99, 100]) * 1000
    print(f"Sustained load: {elapsed:.0f} s, 300 resources a call, trust and audit on")
    print(
        f"  answered     {len(latencies):,} of {total:,}, {len(latencies) / elapsed:.0f} a second"
    )
    print(f"  errors       {len(errors)} {sorted(set(map(str, errors))) or ''}")
    print(f"  recorded     {recorded:,}")
    print(f"  latency, ms  median {p50:.1f}, 95% {p95:.1f}, 99% {p99:.1f}, worst {worst:.0f}")
    shares = " and ".join(f"{each / sum(busy):.0%}" for each in busy)
    print(f"  workers' CPU {1000 * sum(busy) / total:.1f} ms a call, shared {shares}")
    print(f"  largest worker at each tenth of the run, MB: {' '.join(f'{m:.0f}' for m in memory)}")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
