"""How long a user waits for a command to start, and what a worker weighs."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.calls import Caller, bodies, production, tokens

REPEATS = 5


def seconds(*command: str | Path) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    program, patients = Path(sys.executable).with_name("covid-risk"), bodies()
    print("Start-up, median seconds")
    print(f"  Python alone             {seconds(sys.executable, '-c', ''):.2f}")
    print(f"  covid-risk --help        {seconds(program, '--help'):.2f}")
    with tempfile.TemporaryDirectory() as folder:
        chart = Path(folder) / "request.json"
        chart.write_bytes(next(patients))
        print(f"  score, one chart         {seconds(program, 'score', chart):.2f}")
    ready, resident = [], []
    for _ in range(REPEATS):
        with production() as service:
            ready.append(service.seconds_to_ready)
            caller = Caller(service.url)
            for headers in tokens(service, 100):
                caller.post(next(patients), headers)
            resident.append(max(worker.memory_info().rss for worker in service.workers()) / 2**20)
    print(f"  serve, two workers ready {median(ready):.2f}")
    print(f"  a worker after 100 calls {median(resident):.0f} MB resident")


if __name__ == "__main__":
    main()
