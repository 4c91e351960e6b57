"""Files that other people wrote."""

import json
from datetime import datetime, timedelta

import pytest

from covid_risk.site import load_site
from covid_risk.wiring import load_engine
from fhir_mapping.envelopes import charts_in
from fhir_mapping.outcomes import episodes
from fhir_mapping.present import present
from fhir_mapping.survey import survey
from modeling.assess import assess
from modeling.errors import InputError
from tests.support.fhir import ADMITTED, shipped_terminology


def test_every_file_gives_a_result_or_a_message(samples):
    results = 0
    for path in (samples / "fhir").glob("*/*json"):
        lines = path.read_text().splitlines() if path.suffix == ".ndjson" else None
        try:
            charts = charts_in(
                [*map(json.loads, lines)] if lines else json.loads(path.read_bytes())
            )
        except InputError as error:
            assert len(str(error)) > 40, path.name
            continue
        for chart in charts:
            presentation = present(chart, ADMITTED, shipped_terminology())
            assert presentation.eligibility == "eligible" or presentation.reason, path.name
            findings = survey(chart, shipped_terminology())
            assert [each for each in findings if each.problem == "malformed"] == [], path.name
        results += 1
    assert results > 170


@pytest.fixture(scope="module")
def engine():
    return load_engine(load_site(None))


def test_synthea_six_hours_after_diagnosis_and_after_the_end(samples, engine):
    def assessed(chart, time):
        return assess(present(chart, time, engine.terminology), engine.models, explain=False)

    paths = sorted((samples / "fhir/synthea").glob("*.json"))
    assert len(paths) == 17
    for path in paths:
        document, kind = json.loads(path.read_bytes()), path.name.split("-")[0]
        (chart,) = charts_in(document)
        if kind == "nocovid":
            assessment = assessed(chart, datetime.fromisoformat("2020-03-10T00:00Z"))
            assert (assessment.status, bool(assessment.reason)) == ("not-eligible", True)
            continue
        resources = [entry["resource"] for entry in document["entry"]]
        (diagnosis,) = (
            each
            for each in resources
            if each["resourceType"] == "Condition" and each["code"]["text"] == "COVID-19"
        )
        early = assessed(
            chart, datetime.fromisoformat(diagnosis["onsetDateTime"]) + timedelta(hours=6)
        )
        if path.stem == "hosp-a8327210":
            assert (early.status, "child" in early.reason) == ("not-eligible", True)
            continue
        setting = "community" if kind == "mild" else "hospital"
        assert (early.status, early.model.name) == ("scored", setting), path.name
        assert {"age", "male", "spo2", "respiratory_rate"} <= early.presentation.at_index.keys()
        assert kind == "mild" or {"crp", "urea", "d_dimer"} <= early.presentation.at_index.keys()

        end = diagnosis.get("abatementDateTime") or resources[0]["deceasedDateTime"]
        late = assessed(chart, datetime.fromisoformat(end) + timedelta(minutes=1))
        assert late.status == "not-eligible"
        assert ("died" if kind == "died" else "resolved") in late.reason
        (episode,) = episodes(chart, ADMITTED, engine.terminology)
        assert episode.outcome == ("died" if kind == "died" else "survived")
