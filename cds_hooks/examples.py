"""Synthetic patients, and the hook request that an EHR would send for a patient."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from pydantic import RootModel

from fhir_mapping.chart import Resource
from fhir_mapping.searches import as_prefetch
from fhir_mapping.synthetic import patient_resources
from fhir_mapping.terminology import Terminology
from modeling.datafiles import Strict, load_yaml

_FAILED_SEARCH = {
    "resourceType": "OperationOutcome",
    "issue": [{"severity": "error", "code": "timeout"}],
}


def hook_request(patient: str, prefetch: dict[str, Any]) -> dict[str, Any]:
    return {
        "hook": "patient-view",
        "hookInstance": str(uuid4()),
        "context": {"userId": "Practitioner/synthetic", "patientId": patient},
        "prefetch": prefetch,
    }


class Example(Strict):
    title: str
    setting: Literal["inpatient", "emergency", "outpatient"] = "inpatient"
    hours_ago: float = 2
    values: dict[str, float]
    later: dict[float, dict[str, float]] = {}
    failed_searches: tuple[str, ...] = ()

    def resources(self, patient: str, now: datetime, terminology: Terminology) -> list[Resource]:
        start = now.replace(second=0, microsecond=0) - timedelta(hours=self.hours_ago)
        later = {start + timedelta(hours=hours): values for hours, values in self.later.items()}
        return patient_resources(
            terminology, patient, self.values, start, setting=self.setting, later=later
        )

    def request(self, patient: str, now: datetime, terminology: Terminology) -> dict[str, Any]:
        prefetch = as_prefetch(self.resources(patient, now, terminology))
        return hook_request(patient, prefetch | dict.fromkeys(self.failed_searches, _FAILED_SEARCH))


def load_examples(config: Path) -> dict[str, Example]:
    """By patient id."""
    examples = load_yaml(config / "examples.yaml", RootModel[dict[str, Example]]).root
    return {f"synthetic-{name}": example for name, example in examples.items()}
