"""Exports in any order and shape, damaged ones, and runs over several processes."""

import csv
import gzip
import io
import json
import os
import signal
import subprocess

import pytest
from distributed import LocalCluster

from covid_risk.exports import files
from fhir_mapping.synthetic import transaction
from tests.support.commands import NOW, records, run, simulated_export
from tests.support.hooks import inpatient
from tests.support.service import COMMAND, eventually

AT = NOW.replace(hour=0)
WHEN = ["--as-of", NOW.replace(hour=6).isoformat()]


@pytest.fixture(scope="module")
def resources():
    return inpatient("a", at=AT, age=30) + inpatient("b", at=AT, age=85, diabetes=1)


@pytest.fixture(scope="module")
def expected(resources, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "bundle.json"
    path.write_text(json.dumps(transaction(resources)))
    return score(path)


def score(*paths):
    return records(run("score", *paths, *WHEN, "--format", "jsonl"))


def ndjson(resources):
    return "".join(json.dumps(each) + "\n" for each in resources)


def by_type(resources):
    kinds = {each["resourceType"] for each in resources}
    return {kind: [each for each in resources if each["resourceType"] == kind] for kind in kinds}


def referring(form):
    return lambda found: {"all.ndjson": ndjson(found).replace('"Patient/', f'"{form}')}


SHAPES = {
    "reversed": lambda found: {"all.ndjson": ndjson(reversed(found))},
    "gzipped by type": lambda found: {
        f"sub/{kind}.000.NDJSON.GZ": ndjson(own) for kind, own in by_type(found).items()
    },
    "windows": lambda found: {"all.jsonl": "\ufeff" + ndjson(found).replace("\n", "\r\n \r\n")},
    "named json": lambda found: {"all.json": ndjson(found)},
    "a list named ndjson": lambda found: {"all.ndjson": json.dumps(found, indent=1)},
    "urn:uuid": referring("urn:uuid:"),
    "absolute": referring("https://ehr.example.org/fhir/Patient/"),
    "versioned": lambda found: {
        "all.ndjson": ndjson(found).replace('"Patient/b"', '"Patient/b/_history/3"')
    },
    "exported twice": lambda found: {"1.ndjson": ndjson(found), "2.ndjson": ndjson(found)},
    "a Bundle on a line": lambda found: {"all.ndjson": ndjson([transaction(found)])},
    "a Bundle for each type": lambda found: {
        f"{kind}.json": json.dumps(transaction(own)) for kind, own in by_type(found).items()
    },
    "with a client's files": lambda found: {
        "all.ndjson": ndjson([*found, {"resourceType": "Practitioner", "id": "c"}]),
        "log.ndjson": '{"eventId": "kickoff"}',
        "status.json": '{"transactionTime": "2024", "output": []}',
        "._all.ndjson": "\0",
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shape_of_an_export_changes_nothing(shape, resources, expected, tmp_path):
    for name, text in SHAPES[shape](resources).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        content = gzip.compress(text.encode()) if name.endswith("GZ") else text.encode()
        (tmp_path / name).write_bytes(content)
    assert expected["b"]["features"]["diabetes"]["value"] == 1
    assert score(tmp_path) == expected


def test_an_export_without_conditions_does_not_say_that_there_are_none(resources, tmp_path):
    path = tmp_path / "all.ndjson"
    path.write_text(ndjson(each for each in resources if each["resourceType"] != "Condition"))
    assert {each["status"] for each in score(path).values()} == {"insufficient-data"}


def test_the_newer_version_of_a_resource_counts(resources, tmp_path):
    crp = next(each for each in resources if "C-reactive" in json.dumps(each))
    withdrawn = crp | {"status": "entered-in-error", "meta": {"lastUpdated": "2024-06-01T03:00Z"}}
    first = [each | {"meta": {"lastUpdated": "2024-06-01T01:00Z"}} for each in resources]
    (tmp_path / "all.ndjson").write_text(ndjson([withdrawn, *first]))
    assert "crp" not in score(tmp_path)["a"]["features"]


def test_two_people_with_one_id_are_not_blended(tmp_path):
    for age in (30, 85):
        (tmp_path / f"{age}.json").write_text(json.dumps(inpatient("1", at=AT, age=age)))
    assert "share this id" in score(tmp_path)["1"]["reason"]


@pytest.mark.parametrize(
    ("lost", "status"),
    [
        ("C-reactive", "scored"),
        ("COVID-19", "insufficient-data"),
        ("birthDate", "insufficient-data"),
    ],
)
def test_a_patient_with_a_bad_line_heads_the_ward_list(lost, status, resources, tmp_path):
    lines = ["", *ndjson(resources).splitlines()]
    position = next(number for number, line in enumerate(lines) if lost in line)
    lines[position] = lines[position][:-5]
    path = tmp_path / "all.ndjson"
    path.write_text("\n".join(lines))
    result = run("score", path, *WHEN, "--format", "csv")
    assert f"{path}, line {position + 1}:" in result.stderr
    young, old = csv.DictReader(io.StringIO(result.stdout))
    assert (young["patient"], young["status"], young["incomplete"]) == ("a", status, "True")
    assert (old["status"], old["incomplete"]) == ("scored", "False")
    assert "diabetes" not in score(path)["a"]["features"]


def test_a_misspelt_resource_type_is_a_bad_line(resources, tmp_path):
    path = tmp_path / "all.ndjson"
    path.write_text(ndjson(resources).replace('"Observation"', '"OBSERVATION"', 1))
    assert [each["code"] for each in score(path)["a"]["ignored"]] == ["unreadable"]


def test_lines_that_name_nobody_are_reported_and_the_run_goes_on(resources, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 1000)
    monkeypatch.setattr(files, "MAX_LINE", 300_000)
    bad = [
        "{broken",
        "[" * 100_000 + "]" * 100_000,
        '{"resourceType": "Observation", "status": "final"}',
        '{"resourceType": "Observation", "value": NaN}',
        "x" * 400_000,
        "7",
    ]
    path = tmp_path / "all.ndjson"
    path.write_text(ndjson(resources) + "\n".join(bad))
    result = run("score", path, *WHEN)
    for number in range(len(bad)):
        assert f"{path}, line {len(resources) + number + 1}:" in result.stderr
    assert result.stdout.index("name no patient: 6") < result.stdout.index("Highest risk first (2)")


def test_an_unreadable_file_heads_the_list_and_fails_the_run(resources, tmp_path):
    (tmp_path / "all.ndjson").write_text(ndjson(resources))
    (tmp_path / "cut.json").write_text('{"resourceType": "Bundle", "entry": [')
    result = run("score", tmp_path, *WHEN, "--format", "csv", status=1)
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["status"] for row in rows] == ["unreadable", "scored", "scored"]
    assert "cut.json" in rows[0]["reason"]


def test_a_download_that_broke_off_leaves_the_earlier_result(resources, tmp_path):
    path, output = tmp_path / "all.ndjson.gz", tmp_path / "ward.csv"
    path.write_bytes(gzip.compress(ndjson(resources).encode())[:-20])
    output.write_text("earlier")
    assert "not a whole gzip" in run("score", path, "--output", output, status=1).stderr
    assert output.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {path, output}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    simulated_export(folder, 600, days=20)  # large enough for worker processes
    return folder


def test_two_dask_workers_give_the_output_of_a_local_run(export):
    arguments = ["score", export, *WHEN, "--format", "jsonl", "--no-explain"]
    local = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=True)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = run(*arguments, "--scheduler", cluster.scheduler_address)
    assert len(records(local)) == 600
    assert remote.stdout == local.stdout


def test_an_interrupted_run_leaves_nothing_behind(export, tmp_path):
    process = subprocess.Popen(
        [*COMMAND, "score", export, *WHEN, "--format", "jsonl", "--output", tmp_path / "out.jsonl"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.DEVNULL,
    )
    eventually(lambda: any(tmp_path.glob("covid-risk-*")))
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) != 0
    assert list(tmp_path.iterdir()) == []
