"""Training and serving read a patient alike."""

import pandas as pd
import pytest

from fhir_mapping.synthetic import patient_resources, transaction
from modeling.arrays import expit
from modeling.evaluation.comparators import table_log_odds
from modeling.training.cohorts import read_cohort
from tests.support.bundles import CATALOGUE, shipped, synthetic_rows
from tests.support.hooks import hours_ago, terminology
from tests.support.service import serve


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("service"), sandbox=True) as running:
        yield running


def assert_served_as_scored(service, table, name):
    bundle = shipped(name)
    table = table.reindex(columns=bundle.features)
    expected = expit(table_log_odds(table, bundle))
    setting = "inpatient" if name == "hospital" else "outpatient"
    for row, probability in zip(table.to_dict("records"), expected, strict=True):
        resources = patient_resources(terminology(), "row", row, hours_ago(3), setting=setting)
        served = service.post("/assess", transaction(resources)).json()
        percentage = served["prediction"][0]["probabilityDecimal"]
        assert percentage / 100 == pytest.approx(probability, abs=1e-6)


@pytest.mark.parametrize(
    ("cohort", "name"),
    [
        ("divine", "hospital"),
        ("montefiore", "hospital"),
        ("stonybrook", "hospital"),
        ("tongji", "hospital"),
        ("mexico-2025", "community"),
    ],
)
def test_cohort_rows(service, samples, cohort, name):
    table = read_cohort(cohort, samples / "cohorts", CATALOGUE)
    assert_served_as_scored(service, table.sample(100, random_state=0), name)


@pytest.mark.parametrize("name", ["hospital", "community"])
def test_synthetic_rows(service, name):
    table = pd.DataFrame(synthetic_rows(shipped(name), 50), columns=shipped(name).features)
    if name == "hospital":
        table = table.query("not systolic_bp <= diastolic_bp")  # which the mapping sets aside
    assert_served_as_scored(service, table, name)
