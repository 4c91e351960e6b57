"""Synthetic patients, and the hook request that an EHR would send for a patient."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from pydantic import RootModel

from fhir_mapping.chart import Chart, Completeness, Resource
from fhir_mapping.searches import TYPE_OF, as_prefetch
from fhir_mapping.synthetic import patient_resources
from fhir_mapping.terminology import Terminology
from modeling.datafiles import Strict, load_yaml

USER = "Practitioner/synthetic"


def prefetch_of(chart: Chart) -> dict[str, Any]:
    """What a client would send for this chart, claiming no search more complete than it is."""
    prefetch = {key: v for key, v in as_prefetch(chart.resources).items() if key in chart.searches}
    for key, completeness in chart.searches.items():
        if completeness != "complete" and key != "patient":
            prefetch[key]["total"] += 1  # more matches than entries
        elif key in chart.blank:
            prefetch[key] = None
    # A transaction's resources refer to their patient by its entry's URN, which must travel too.
    urns = sorted(alias for alias in chart.aliases if alias.startswith("urn:uuid:"))
    if urns and (patient := prefetch.get("patient")):
        entry = {"fullUrl": urns[0], "resource": patient}
        prefetch["patient"] = {"resourceType": "Bundle", "type": "collection", "entry": [entry]}
    return prefetch


def hook_request(patient: str, prefetch: dict[str, Any]) -> dict[str, Any]:
    return {
        "hook": "patient-view",
        "hookInstance": str(uuid4()),
        "context": {"userId": USER, "patientId": patient},
        "prefetch": prefetch,
    }


class Example(Strict):
    title: str
    setting: Literal["inpatient", "emergency", "outpatient"] = "inpatient"
    hours_ago: float = 2
    values: dict[str, float]
    later: dict[float, dict[str, float]] = {}
    searches: dict[str, Completeness] = {}  # those that are not complete

    def resources(self, patient: str, now: datetime, terminology: Terminology) -> list[Resource]:
        start = now.replace(second=0, microsecond=0) - timedelta(hours=self.hours_ago)
        later = {start + timedelta(hours=hours): values for hours, values in self.later.items()}
        return patient_resources(
            terminology, patient, self.values, start, setting=self.setting, later=later
        )

    def request(self, patient: str, now: datetime, terminology: Terminology) -> dict[str, Any]:
        chart = Chart(
            patient=patient,
            resources=self.resources(patient, now, terminology),
            searches={key: self.searches.get(key, "complete") for key in TYPE_OF},
        )
        return hook_request(patient, prefetch_of(chart))


def load_examples(config: Path) -> dict[str, Example]:
    """By patient id."""
    examples = load_yaml(config / "examples.yaml", RootModel[dict[str, Example]]).root
    return {f"synthetic-{name}": example for name, example in examples.items()}
