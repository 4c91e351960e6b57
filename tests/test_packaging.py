"""An installed copy works on its own: outside the checkout, with only the serving dependencies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import service as services

ROOT = Path(__file__).parents[1]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, check=True):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert not (check and result.returncode), result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    return folder


def from_a_wheel(home):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", home / "dist", ROOT, cwd=home)
    return next((home / "dist").glob("*.whl"))


def from_a_git_url(home):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_a_git_url])
def test_an_install_serves_and_scores(source, home, tmp_path, monkeypatch):
    pip, program = home / "venv/bin/pip", home / "venv/bin/covid-risk"
    run(pip, "uninstall", "--yes", "covid-risk-cds", cwd=home)
    run(pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", source(home), cwd=home)

    run(program, "examples", "examples", cwd=tmp_path)
    scored = run(program, "score", "examples/requests", "--format", "jsonl", cwd=tmp_path).stdout
    models = {json.loads(line)["model"] for line in scored.splitlines()}
    assert models >= {"hospital", "community"}

    monkeypatch.setattr(services, "COMMAND", [str(program)])
    with services.serve(tmp_path, sandbox=True, cwd=tmp_path) as service:
        request = json.loads(
            (tmp_path / "examples/requests/synthetic-deteriorating.json").read_text()
        )
        assert "very high" in service.cards(request)[0]["summary"]
        assert service.get("/").ok

    for extra, command in {
        "train": ["train", "--cohorts", ".", "--output", "models"],
        "analysis": ["evaluate", "examples/requests"],
    }.items():
        refused = run(program, *command, cwd=tmp_path, check=False)
        assert f"needs the '{extra}' extra" in refused.stderr

    packages = next((home / "venv/lib").glob("python*/site-packages"))
    installed = {path.name.lower().split("-")[0] for path in packages.iterdir()}
    assert not installed & {"tensorflow", "keras", "nvidia", "xgboost", "models", "config", "tests"}
    assert sum(path.stat().st_size for path in packages.rglob("*")) < 500e6
