"""`covid-risk check` on an export with the faults that hospitals' exports have."""

import json

import pytest

from examples.simulate_export import write_export
from tests.support.commands import run
from tests.support.hooks import inpatient

HOSTILE = 'K"}, \n- <b>\x1b[2J'


def faulty(resource):
    match resource.get("code", {}).get("text"):
        case "Urea":
            coding = {"system": "https://lab.example", "code": "U1", "display": HOSTILE}
            resource["code"] = {"coding": [coding]}
        case "Heart rate":
            resource["valueQuantity"] = {"value": 84, "unit": "Schläge"}
        case "C-reactive protein":  # mg/dL, and called mg/L
            resource["valueQuantity"]["value"] = 6
        case "Temperature":  # Fahrenheit, and called Celsius
            resource["valueQuantity"]["value"] = 99.3
    if resource["resourceType"] == "Encounter":
        del resource["status"]
    return resource


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    write_export(folder, [faulty(each) for number in range(6) for each in inpatient(f"p{number}")])
    return folder


def check(export, starter, *options):
    return json.loads(
        run("check", export, "--output", starter, "--format", "json", *options).stdout
    )


def test_it_reports_each_kind_of_fault(export, tmp_path):
    found = check(export, tmp_path / "overrides.yaml")
    coverage = {row["feature"]: row["hospital_episodes"] for row in found["coverage"]}
    assert (found["patients"], coverage["spo2"], coverage["urea"]) == (6, 6, 0)
    assert "Immunization" in found["absent_types"]
    assert [(row["code"], row["count"]) for row in found["unmapped_codes"]] == [("U1", 6)]
    assert found["unknown_units"] == [{"count": 6, "feature": "heart_rate", "unit": "Schläge"}]
    assert {row["feature"] for row in found["suspect_units"]} == {"crp", "temperature"}
    assert {(row["why"], row["of"]) for row in found["set_aside"]} == {
        ("unknown-unit", "heart_rate"),
        ("implausible-value", "temperature"),
    }
    assert [(row["type"], row["count"]) for row in found["invalid"]] == [("Encounter", 6)]
    text = run("check", export, "--output", tmp_path / "overrides.yaml").stdout
    assert all(word in text for word in ("U1", "Schläge", "typical inpatient", "Encounter/"))
    assert "\x1b" not in text


def test_the_starter_file_filled_in_maps_the_gaps_and_is_never_lost(export, tmp_path):
    starter = tmp_path / "overrides.yaml"
    check(export, starter)
    filled = starter.read_text().replace("# {", "{").replace('"FEATURE"', "urea")
    starter.write_text(filled.replace('"UNIT"', "/min"))
    assert "would be lost" in run("check", export, "--output", starter, status=1).stderr
    for _ in range(2):
        found = check(export, starter, "--config", starter)
        assert found["unmapped_codes"] == found["unknown_units"] == []
