"""`covid-risk score` as a user runs it: on shuffled NDJSON, at two sizes.

`python -m benchmarks.bulk memory` scores a 2 GB export instead, and reports the peak memory.
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.commands import NOW, simulated_export

SCORE = ["score", "--as-of", NOW.isoformat()]
SIZES = (2_000, 20_000)
# All are in hospital now, so that each is scored, most on their latest values too.
DAYS = 3


def start(*arguments: object) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "covid_risk", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def seconds(*arguments: object, statuses: tuple[int, ...] = (0,)) -> float:
    """From start to exit, with the imports and the loading of the models."""
    began, process = time.perf_counter(), start(*arguments)
    _, errors = process.communicate()
    if process.returncode not in statuses:
        raise RuntimeError(errors.decode())
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for size in SIZES:
            simulated_export(folder / str(size), size, DAYS)
        for name, option, target in (
            ("explained", "--explain", 500),
            ("unexplained", "--no-explain", 2000),
        ):
            small, large = (
                seconds(*SCORE, folder / str(size), option, "--format", "jsonl") for size in SIZES
            )
            print(
                f"Shuffled NDJSON, {name}: {SIZES[1] / large:,.0f} patients a second "
                f"(target {target:,}); tenfold input takes {large / small:.1f} times as long"
            )


def memory(size: int = 2_000_000_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        seed, export = Path(scratch, "seed"), Path(scratch, "export")
        simulated_export(seed, SIZES[0], DAYS)
        export.mkdir()
        copies = 1 + size // sum(file.stat().st_size for file in seed.iterdir())
        for file in seed.iterdir():
            lines = file.read_bytes()
            with (export / file.name).open("wb") as copy:
                for number in range(copies):
                    copy.write(_renamed(lines, number))
        process = start(*SCORE, export, "--no-explain", "--format", "csv")
        peak, parent = 0, psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        if process.returncode:
            raise RuntimeError(process.communicate()[1].decode())
        print(
            f"{size / 1e9:g} GB, {copies * SIZES[0]:,} patients: {peak / 1e9:.2f} GB resident at "
            "the peak, over all processes (target 1.5)"
        )


def _renamed(lines: bytes, number: int) -> bytes:
    return re.sub(rb"simulated-\d+", rb"\g<0>-%d" % number, lines)


if __name__ == "__main__":
    memory() if sys.argv[1:] == ["memory"] else main()
