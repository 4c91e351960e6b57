"""A site's commands at the usual size and at ten times it. None may grow faster than its input."""

import tempfile
from pathlib import Path

from benchmarks.bulk import seconds
from tests.support.commands import NOW, as_table, audited, simulated_export

USUAL = 3_000  # admissions: about what it takes to see 200 deaths
DAYS = 84  # the span that `monitor` reports


def timings(folder: Path, count: int) -> dict[str, float]:
    export, table, site = folder / "export", folder / "stays.csv", folder / "site.yaml"
    stays = simulated_export(export, count, DAYS)
    as_table(stays).to_csv(table, index=False)
    audited(folder / "state", stays)
    site.write_text("state: state")
    when = ["--as-of", NOW.isoformat()]
    return {
        "check": seconds("check", export, "--output", folder / "overrides.yaml"),
        "evaluate, NDJSON": seconds("evaluate", export, *when, "--output", folder),
        "evaluate, CSV": seconds("evaluate", table, *when, "--output", folder),
        "calibrate, CSV": seconds("calibrate", table, *when, "--output", folder / "fit.yaml"),
        "monitor": seconds("monitor", table, *when, "--config", site, statuses=(0, 3)),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        usual, tenfold = (timings(Path(scratch, str(n)), n) for n in (USUAL, 10 * USUAL))
    for name, time in usual.items():
        print(
            f"{name:<17}{USUAL:,} admissions {time:5.1f} s; ten times as many "
            f"{tenfold[name]:5.1f} s, {tenfold[name] / time:.1f} times as long"
        )


if __name__ == "__main__":
    main()
