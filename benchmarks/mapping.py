"""The mapping's time, beside the time that it takes to parse the same JSON."""

import random
import time
import timeit
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from statistics import median

import msgspec

from covid_risk.shipped import CONFIG
from fhir_mapping.chart import Resource
from fhir_mapping.envelopes import charts_in
from fhir_mapping.present import present
from fhir_mapping.synthetic import observations, patient_resources, transaction
from fhir_mapping.terminology import SiteTerminology, Terminology, load_terminology
from modeling.catalogue import load_catalogue

ADMITTED = datetime(2025, 1, 6, 9, tzinfo=UTC)
VITALS = ("heart_rate", "respiratory_rate", "temperature", "spo2", "systolic_bp", "diastolic_bp")
LABS = (
    "wbc", "neutrophils", "lymphocytes", "platelets", "hemoglobin", "sodium", "potassium", "urea",
    "creatinine", "glucose", "ast", "alt", "ldh", "crp", "d_dimer", "ferritin",
)  # fmt: skip


def stay(terminology: Terminology, size: int) -> tuple[list[Resource], datetime]:
    """A shuffled chart of `size` resources, with hourly vital signs and labs twice a day."""
    draw = random.Random(size)
    resources = patient_resources(terminology, "p", {"age": 71, "male": 1, "diabetes": 1}, ADMITTED)
    hour = 0
    while len(resources) < size:
        names = VITALS + (LABS if hour % 12 == 0 else ())
        values = {name: draw.uniform(*terminology.catalogue[name].usual or ()) for name in names}
        values["oxygen_flow"] = draw.choice((0, 2, 4))
        resources += observations(terminology, "p", values, ADMITTED + timedelta(hours=hour))
        hour += 1
    del resources[size:]
    draw.shuffle(resources)
    return resources, ADMITTED + timedelta(hours=hour)


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """With the cycle collector off, which would otherwise slow the parser most and flatter us."""
    return median(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeats)) * 1000


def compare(title: str, terminology: Terminology, body: bytes, as_of: datetime) -> float:
    repeats = max(9, 20_000_000 // len(body))
    document = msgspec.json.decode(body)
    parsing = milliseconds(lambda: msgspec.json.decode(body), repeats)
    mapping = milliseconds(lambda: present(charts_in(document)[0], as_of, terminology), repeats)
    print(
        f"{title:<34}{len(body) / 1e6:6.2f} MB  parse {parsing:6.2f} ms  "
        f"map {mapping:6.2f} ms  ratio {mapping / parsing:.1f}"
    )
    return mapping


def main() -> None:
    def load() -> Terminology:
        return load_terminology(CONFIG, load_catalogue(CONFIG), SiteTerminology())

    print(f"Loading the catalogue and terminology: {milliseconds(load, 5):.0f} ms")
    terminology, times = load(), {}
    for size in (300, 1000, 10_000):
        resources, as_of = stay(terminology, size)
        body = msgspec.json.encode(transaction(resources))
        times[size] = compare(f"A stay of {size:,} resources", terminology, body, as_of)
    print(f"Ten times the resources take {times[10_000] / times[1000]:.1f} times as long.")
    resources, as_of = stay(terminology, 300)
    others = [each for each in resources if each.get("code", {}).get("text") != "COVID-19"]
    compare(
        "300 resources, no COVID-19", terminology, msgspec.json.encode(transaction(others)), as_of
    )


if __name__ == "__main__":
    main()
