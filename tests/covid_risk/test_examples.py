import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from click.testing import CliRunner
from fhir.resources.R4B.bundle import Bundle

from covid_risk.cli import main


def test_each_example_is_a_request_and_a_valid_transaction_of_today(tmp_path):
    assert CliRunner().invoke(main, ["examples", str(tmp_path)]).exit_code == 0
    requests = sorted((tmp_path / "requests").iterdir())
    assert len(requests) > 10
    for path in requests:
        assert json.loads(path.read_text())["context"]["patientId"] == path.stem
        bundle = Bundle.model_validate_json((tmp_path / "bundles" / path.name).read_text())
        assert bundle.type == "transaction"
        [start] = [e.resource.period.start for e in bundle.entry if "Encounter" in e.request.url]
        assert timedelta(0) < datetime.now(UTC) - start < timedelta(days=1)


def test_the_demo_prints_each_kind_of_card(tmp_path):
    demo = Path(__file__).parents[2] / "examples" / "demo.py"
    printed = subprocess.check_output([sys.executable, demo], cwd=tmp_path, text=True)
    text = " ".join(printed.replace("│", " ").split())
    for kind in (
        *("risk: low", "high (", "on latest values", "but NEWS2", "chart is unusual", "few data"),
        *("abnormal vitals", "Outside the training data", "could not be scored", "no card"),
        *("Model: hospital", "Model: community"),
    ):
        assert kind in text
    assert not list(tmp_path.iterdir())
