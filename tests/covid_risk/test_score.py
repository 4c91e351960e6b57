"""`covid-risk score`: the four formats, and the ward list."""

import csv
import io
import json
from datetime import datetime, timedelta

import pytest
from fhir.resources.R4B.bundle import Bundle

from fhir_mapping.synthetic import patient_resources, transaction
from tests.support.commands import records, run
from tests.support.fhir_server import fhir_server
from tests.support.hooks import (
    hook_request,
    hours_ago,
    inpatient,
    patient_id,
    terminology,
    without_covid,
)

WORSENED = {"spo2": 80, "fio2": 80, "respiratory_rate": 38, "urea": 25, "crp": 300}


@pytest.fixture(scope="module")
def charts():
    return [
        inpatient("young", age=25),
        inpatient("old", age=75),
        inpatient("worsened", age=70, at=hours_ago(72), later={hours_ago(1): WORSENED}),
        inpatient("ageless", age=float("nan")),
        inpatient("child", age=6),
        without_covid(inpatient("well")),
    ]


@pytest.fixture(scope="module")
def ward(charts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    for number, chart in enumerate(charts):
        document = hook_request(chart) if number % 2 else transaction(chart)
        (folder / f"{number}.json").write_text(json.dumps(document))
    return folder


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_jsonl_has_the_published_keys(ward):
    found = records(run("score", ward, "--format", "jsonl"))
    assert {name: each["status"] for name, each in found.items()} == {
        **dict.fromkeys(["young", "old", "worsened"], "scored"),
        **dict.fromkeys(["child", "well"], "not-eligible"),
        "ageless": "insufficient-data",
    }
    assert all(each["reason"] for each in found.values() if each["status"] != "scored")
    assert found["ageless"]["probability"] is None
    old, worsened = found["old"], found["worsened"]
    assert (old["model"], old["latest"]) == ("hospital", None)
    assert 0 < found["young"]["probability"] < old["probability"] < 1
    assert old["features"]["crp"]["value"] == 60
    assert old["features"]["crp"]["unit"] == "mg/L"
    assert old["features"]["crp"]["source"].startswith("Observation/")
    assert {"score", "threshold", "flagged"} <= old["anomaly"].keys()
    assert old["missing"]
    assert not set(old["missing"]) & old["features"].keys()
    assert worsened["latest"]["probability"] > worsened["probability"]
    sizes = [abs(driver["contribution"]) for driver in worsened["drivers"]]
    assert sizes == sorted(sizes, reverse=True)
    assert {each["feature"]: each["value"] for each in worsened["drivers"]}["spo2"] == 80


def test_a_bedside_score_has_no_band_where_missing_inputs_leave_it_open(tmp_path):
    chart = [each for each in inpatient("bare", age=45) if each["resourceType"] != "Observation"]
    (tmp_path / "bare.json").write_text(json.dumps(transaction(chart)))
    bedside = records(run("score", tmp_path, "--format", "jsonl"))["bare"]["bedside"]
    assert (bedside["news2"]["low"], bedside["news2"]["high"]) == (0, 20)
    assert [bedside[name]["band"] for name in ("news2", "four_c", "curb65")] == [None] * 3


def test_leaving_out_the_drivers_changes_no_risk(ward):
    full, quick = (
        records(run("score", ward, "--format", "jsonl", option))
        for option in ("--explain", "--no-explain")
    )
    assert quick["old"]["drivers"] == []
    assert quick["old"]["probability"] == pytest.approx(full["old"]["probability"])


def test_ward_list_ranks_by_the_worse_risk_below_the_unscored(ward):
    rows = rows_of(run("score", ward, "--format", "csv"))
    order = ["ageless", "worsened", "old", "young", "child", "well"]
    assert [row["patient"] for row in rows] == order
    worsened, old = rows[1:3]
    assert float(worsened["index_probability"]) < float(old["probability"])
    assert worsened["probability"] == worsened["latest_probability"]
    assert "NEWS2" in worsened["warning"]
    assert "age 75 years" in old["drivers"]
    table = run("score", ward).stdout
    assert sorted(order, key=lambda name: table.rindex(f" {name}  ")) == order


def test_the_cards_warnings_stand_out_without_changing_the_ranking(tmp_path):
    shocked = {"spo2": 85, "respiratory_rate": 30, "heart_rate": 135, "systolic_bp": 85}
    outpatients = {"well": {}, "septic": {"lactate": 7}, "shocked": shocked}
    resources = inpatient("old", age=90)
    for name, values in outpatients.items():
        resources += patient_resources(
            terminology(), name, {"age": 25, **values}, hours_ago(2), setting="outpatient"
        )
    path = tmp_path / "ward.json"
    path.write_text(json.dumps(transaction(resources)))
    rows = rows_of(run("score", path, "--format", "csv"))
    assert rows[0]["patient"] == "old"
    assert list(rows[0])[:2] == ["patient", "warning"]
    warnings = {row["patient"]: row["warning"] for row in rows}
    assert warnings["well"] == ""
    assert warnings["septic"].startswith("lactate 7")
    assert warnings["shocked"].startswith("NEWS2 at least 12 (")
    table = run("score", path).stdout
    head, ranking = table.split("Highest risk first")
    for name in ("septic", "shocked"):
        assert f"! {name:<7}  {warnings[name]}" in head
        assert f"WARNING: {warnings[name]}" in ranking
    assert "well" not in head
    assert not any(size in table for size in ("×1.00", "×1.01", "×0.99"))


@pytest.mark.parametrize("others", [1, 2])
@pytest.mark.parametrize(
    ("subject", "listed"),
    [
        ({"reference": "Patient/lost"}, "lost"),
        (
            {"identifier": {"system": "http://a/mrn", "value": "7"}},
            "Patient?identifier=http://a/mrn|7",
        ),
    ],
)
def test_someone_whose_patient_resource_is_absent_is_listed(others, subject, listed, tmp_path):
    lost = [r | {"subject": subject} for r in inpatient("lost") if r["resourceType"] != "Patient"]
    whole = [each for number in range(others) for each in inpatient(f"whole-{number}")]
    path = tmp_path / "ward.json"
    path.write_text(json.dumps(whole + lost))
    first, *rest = rows_of(run("score", path, "--format", "csv"))
    assert (first["patient"], first["status"]) == (listed, "insufficient-data")
    assert "age is unknown" in first["reason"]
    assert [row["status"] for row in rest] == ["scored"] * others


def test_a_diagnosis_that_names_none_of_several_patients_is_listed(tmp_path):
    resources = inpatient("one") + inpatient("other")
    for each in resources:
        if each["resourceType"] == "Condition" and each["subject"]["reference"] == "Patient/one":
            del each["subject"]
    path = tmp_path / "ward.json"
    path.write_text(json.dumps(resources))
    first = rows_of(run("score", path, "--format", "csv"))[0]
    assert (first["patient"], first["status"]) == ("(no subject)", "insufficient-data")


@pytest.mark.parametrize("spelling", ["condition", "CONDITION", "Conditon", "Conditions"])
@pytest.mark.parametrize("name", ["chart.json", "chart.ndjson"])
def test_a_misspelt_diagnosis_is_not_taken_for_none(spelling, name, tmp_path):
    lines = [json.dumps(r).replace('"Condition"', f'"{spelling}"') for r in inpatient("one")]
    lines += map(json.dumps, inpatient("other"))
    path = tmp_path / name
    path.write_text("\n".join(lines) if name.endswith("ndjson") else f"[{','.join(lines)}]")
    found = records(run("score", path, "--format", "jsonl"))
    assert (found["one"]["status"], found["other"]["status"]) == ("insufficient-data", "scored")


def test_what_a_bundle_holds_but_cannot_be_used_shows_on_the_list(tmp_path):
    misspelt, odd_unit = inpatient("misspelt", age=30), inpatient("odd-unit", age=40)
    [crp] = [r for r in odd_unit if r.get("valueQuantity", {}).get("value") == 60]
    crp["valueQuantity"] = {"value": 60, "unit": "furlongs"}
    misspelt.append(misspelt[-1] | {"resourceType": "observation", "id": "x"})
    path = tmp_path / "ward.json"
    path.write_text(json.dumps(misspelt + odd_unit + inpatient("old", age=90)))
    rows = rows_of(run("score", path, "--format", "csv"))
    assert [row["patient"] for row in rows] == ["misspelt", "old", "odd-unit"]
    assert "Could not read observation/x." in rows[0]["notes"]
    assert "Charted but not usable: C" in rows[2]["notes"]


def test_fhir_format_is_a_valid_bundle_with_every_patient(ward):
    bundle = Bundle.model_validate_json(run("score", ward, "--format", "fhir").stdout)
    statuses = {each.resource.subject.reference: each.resource.status for each in bundle.entry}
    assert len(statuses) == 6
    assert (statuses["Patient/old"], statuses["Patient/ageless"]) == ("final", "cancelled")


def test_a_charts_text_cannot_become_a_formula_or_drive_the_terminal(tmp_path):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", "\x1b[2Jb\nc"]
    path = tmp_path / "patients.json"
    path.write_text(json.dumps([{"resourceType": "Patient", "id": name} for name in names]))
    result = run("score", path, "--format", "csv")
    assert len(rows_of(result)) == len(names)
    for separator in ",;":
        for row in csv.reader(io.StringIO(result.stdout), delimiter=separator):
            assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)
    assert "\x1b" not in run("score", path, "--output", tmp_path / "ward.txt").output
    assert "\x1b" not in (tmp_path / "ward.txt").read_text()


def test_as_of_without_an_offset_is_in_the_sites_zone(ward, tmp_path):
    site = tmp_path / "site.yaml"
    site.write_text("terminology: {time_zone: Asia/Tokyo}")
    arguments = ["--config", site, "--format", "jsonl", "--as-of"]
    old = records(run("score", ward, *arguments, "2021-01-01T09:00"))["old"]
    assert (old["as_of"], old["status"]) == ("2021-01-01T09:00:00+09:00", "not-eligible")
    assert "2024-03-31" in run("score", ward, *arguments, "01/02/2021", status=2).stderr


@pytest.fixture
def server(charts):
    def own_chart(exchange):
        if exchange.kind == "Encounter" and "patient" not in exchange.query:
            return None
        name = exchange.query.get("patient") or exchange.path.rpartition("/")[2]
        [chart] = [each for each in charts if patient_id(each) == name]
        found = [each for each in chart if each["resourceType"] == exchange.kind]
        if exchange.kind == "Patient":
            return exchange.reply(found[0])
        return exchange.reply(running.page(exchange.kind, exchange.query, found))

    with fhir_server() as running:
        running.reset(each for chart in charts for each in chart)
        running.quirk, running.page_size = own_chart, 4
        yield running


def test_a_servers_current_encounters_give_the_same_list_as_files(server, ward, monkeypatch):
    monkeypatch.setenv("FHIR_TOKEN", "secret")
    fetched, filed = (
        [(row["patient"], row["band"]) for row in rows_of(run("score", *source, "--format", "csv"))]
        for source in (["--server", server.base], [ward])
    )
    assert fetched == filed
    assert "in-progress" in server.seen[0].query["status"]
    assert {each.headers["Authorization"] for each in server.seen} == {"Bearer secret"}


def test_a_failed_search_puts_the_patient_first(server):
    proper = server.quirk

    def failing(exchange):
        if exchange.kind == "Observation" and exchange.query["patient"] == "young":
            return exchange.reply({}, 500)
        return proper(exchange)

    server.quirk = failing
    rows = rows_of(run("score", "--server", server.base, "--format", "csv"))
    assert [row["patient"] for row in rows[:2]] == ["ageless", "young"]
    assert "Could not read the labs search" in rows[1]["notes"]


def test_a_list_of_encounters_that_breaks_off_gives_no_ward_list(server):
    server.quirk = lambda exchange: exchange.reply({}, 503) if "offset" in exchange.query else None
    result = run("score", "--server", server.base, status=1)
    assert result.stdout == ""
    assert "503" in result.stderr


def test_every_sample_file_gives_a_result_or_a_message(samples):
    folders = [each for each in (samples / "fhir").iterdir() if each.is_dir()]
    for folder in folders:
        result = run("score", folder, "--format", "jsonl", "--as-of", "2021-06-01", status=None)
        found = records(result)
        assert found
        assert all(each["probability"] or each["reason"] for each in found.values())
        assert (result.exit_code == 1) == (f"{folder}/" in result.stderr)


def test_synthea_charts_six_hours_after_diagnosis_and_long_after(samples):
    folder = samples / "fhir" / "synthea"
    for path in sorted(folder.glob("*.json")):
        onsets = [
            each["resource"]["onsetDateTime"]
            for each in json.loads(path.read_bytes())["entry"]
            if each["resource"]["resourceType"] == "Condition"
            and each["resource"]["code"]["coding"][0]["code"] == "840539006"
        ]
        as_of = datetime.fromisoformat(min(onsets, default="2020-03-10")) + timedelta(hours=6)
        [found] = records(run("score", path, "--format", "jsonl", "--as-of", as_of)).values()
        if path.name.startswith(("nocovid", "hosp-a8327210")):
            assert (found["status"], bool(found["reason"])) == ("not-eligible", True), path.name
        else:
            model = "community" if path.name.startswith("mild") else "hospital"
            assert (found["status"], found["model"]) == ("scored", model), path.name
    later = records(run("score", folder, "--format", "jsonl", "--as-of", "2020-09-01"))
    assert [each["status"] for each in later.values()] == ["not-eligible"] * 17
