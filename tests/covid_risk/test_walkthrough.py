"""Runs the commands of docs/local-validation.md, from an export to a recalibrated card."""

import json
import math
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.commands import records, run
from tests.support.service import free_port

ROOT = Path(__file__).parents[2]


def test_the_walkthrough_ends_in_a_card_with_the_sites_own_percentage(tmp_path):
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/local-validation.md").read_text(), re.S)
    script = "".join(blocks).replace("8080", str(free_port())).replace(" 3000", " 300")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with (tmp_path / "output").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "no_proxy": "127.0.0.1"},
            stdout=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(300) == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    said = (tmp_path / "output").read_text()
    [card] = json.JSONDecoder().raw_decode(said, said.index('{"cards"'))[0]["cards"]
    assert "Trial Hospital inpatients" in card["detail"]

    trial = tmp_path / "trial"
    gaps = json.loads((trial / "evaluation/evaluation.json").read_text())["missingness"]
    assert next(each for each in gaps if each["feature"] == "crp")["missing"]["value"] < 0.5
    arguments = ["score", trial / "demo/requests/synthetic-moderate.json", "--format", "jsonl"]
    [shipped] = records(run(*arguments)).values()
    [local] = records(run(*arguments, "--config", trial / "site.yaml")).values()
    assert local["probability"] != shipped["probability"]
    risk = (local["latest"] if local["worse"] == "latest" else local)["probability"]
    assert f"{100 * risk:.2g}%" in card["summary"]
    explained = local["base_log_odds"] + sum(each["contribution"] for each in local["drivers"])
    assert explained == pytest.approx(math.log(risk / (1 - risk)), abs=1e-4)
