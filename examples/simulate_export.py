"""Writes a Bulk FHIR export of simulated inpatients, for trying the local validation.

    python examples/simulate_export.py FOLDER [--patients 3000]

Deaths are drawn from the shipped model's own risk, shifted, so the export shows how the commands
work and nothing about how good the model is.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import msgspec
import numpy as np
import pandas as pd

from covid_risk.site import load_site
from covid_risk.wiring import Engine, load_engine
from fhir_mapping.chart import Resource
from fhir_mapping.synthetic import patient_resources
from modeling.arrays import expit
from modeling.evaluation.comparators import table_log_odds

SHIFT = -0.7  # in log-odds: this hospital's odds of death are half the model's
# The median; then, on a log scale, the change with severity and the scatter; the share measured.
MEASURES = {
    "spo2": (94, -0.03, 0.02, 1.0),
    "fio2": (23, 0.25, 0.1, 0.9),
    "respiratory_rate": (21, 0.15, 0.12, 0.9),
    "heart_rate": (90, 0.06, 0.15, 1.0),
    "systolic_bp": (128, -0.02, 0.1, 1.0),
    "diastolic_bp": (70, -0.02, 0.07, 1.0),
    "temperature": (37.5, 0.004, 0.015, 1.0),
    "wbc": (7, 0.15, 0.3, 0.9),
    "lymphocytes": (1, -0.2, 0.35, 0.9),
    "platelets": (210, -0.05, 0.3, 0.9),
    "sodium": (137, 0, 0.025, 0.9),
    "urea": (6.5, 0.3, 0.35, 0.9),
    "creatinine": (1, 0.2, 0.25, 0.9),
    "crp": (70, 0.5, 0.6, 0.85),
    "d_dimer": (900, 0.4, 0.7, 0.5),
}
DISEASES = {"hypertension": 0.45, "diabetes": 0.25, "heart_disease": 0.2, "dementia": 0.08}


def simulate_stays(engine: Engine, count: int, now: datetime, days: float = 365) -> pd.DataFrame:
    """A patient table of admissions in the last `days`, with the time at which each stay ends."""
    draw = np.random.default_rng(0)
    severity = draw.normal(size=count)
    stays = pd.DataFrame({"patient": [f"simulated-{number:06}" for number in range(count)]})
    stays["age"] = (draw.normal(68, 14, count) + 4 * severity).clip(18, 99).round()
    for name, share in {"male": 0.55, **DISEASES}.items():
        stays[name] = (draw.random(count) < share).astype(float)
    for name, (median, change, scatter, measured) in MEASURES.items():
        feature = engine.models.catalogue[name]
        values = median * np.exp(change * severity + scatter * draw.normal(size=count))
        values = values.clip(*feature.plausible).round(feature.precision)
        stays[name] = np.where(draw.random(count) < measured, values, np.nan)
    stays["diastolic_bp"] = stays["diastolic_bp"].clip(upper=stays["systolic_bp"] - 10)
    bundle = engine.models.bundles["hospital"]
    absent = dict.fromkeys(engine.terminology.diagnoses, 0.0)
    stays = stays.assign(**{name: 0.0 for name in absent if name not in DISEASES})
    stays["died"] = (draw.random(count) < expit(table_log_odds(stays, bundle) + SHIFT)).astype(int)
    minutes = draw.integers(60, days * 24 * 60, count)
    stays["admitted"] = now.replace(second=0, microsecond=0) - pd.to_timedelta(minutes, "min")
    stays["ends"] = stays["admitted"] + pd.to_timedelta(draw.integers(3, 15, count), "D")
    return stays


def charts(engine: Engine, stays: pd.DataFrame, now: datetime) -> Iterator[list[Resource]]:
    """Each stay's resources as of `now`. Vital signs are taken again on the second day."""
    for stay in stays.to_dict("records"):
        values = {name: stay[name] for name in engine.models.catalogue if name in stay}
        admitted, over = stay["admitted"].to_pydatetime(), stay["ends"] <= now
        change = 4 if stay["died"] else -2
        again = {"respiratory_rate": stay["respiratory_rate"] + change, "heart_rate": 85 + change}
        second_day = admitted + timedelta(hours=30)
        yield patient_resources(
            engine.terminology,
            stay["patient"],
            values,
            admitted,
            later={second_day: again} if second_day <= now else None,
            until=stay["ends"].to_pydatetime() if over else None,
            died=over and bool(stay["died"]),
        )


def write_export(folder: Path, resources: Iterable[Resource]) -> None:
    """A file for each type of resource, with its lines in no order."""
    lines = defaultdict(list)
    for resource in resources:
        lines[resource["resourceType"]].append(msgspec.json.encode(resource) + b"\n")
    folder.mkdir(parents=True, exist_ok=True)
    for kind, own in lines.items():
        random.Random(0).shuffle(own)
        (folder / f"{kind}.ndjson").write_bytes(b"".join(own))


def locally_coded(resource: Resource) -> Resource:
    """This hospital's laboratory has a code of its own for CRP."""
    if resource.get("code", {}).get("text") != "C-reactive protein":
        return resource
    coding = {"system": "https://hospital.example/lab", "code": "CRP-S", "display": "CRP, serum"}
    return resource | {"code": {"coding": [coding]}}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--patients", type=click.IntRange(1), default=3000, show_default=True)
def main(folder: Path, patients: int) -> None:
    engine, now = load_engine(load_site(None)), datetime.now(UTC)
    found = charts(engine, simulate_stays(engine, patients, now), now)
    write_export(folder, (locally_coded(resource) for chart in found for resource in chart))
    click.echo(f"Wrote {patients:,} simulated patients to {folder}.")


if __name__ == "__main__":
    main()
