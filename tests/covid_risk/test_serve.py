"""The site file, and each reason for which `serve` does not start."""

import json
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from pydantic import BaseModel

from cds_hooks.settings import TrustedClient
from covid_risk.cli import main
from covid_risk.shipped import CONFIG, MODELS
from covid_risk.site import Site, load_site
from modeling.errors import InputError
from tests.support.service import COMMAND, Issuer, free_port

CLIENT = {"issuer": "https://ehr.example.org", "jwks_url": "https://ehr.example.org/keys"}
TRUSTING = {"public_url": "https://cds.example.org", "clients": [CLIENT]}


def written(folder, settings):
    (folder / "site.yaml").write_text(yaml.safe_dump(settings))
    return folder / "site.yaml"


def test_the_example_is_valid():
    assert load_site(CONFIG / "site.example.yaml").silent


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    site = Site()
    sections = [type(value) for _, value in site if isinstance(value, BaseModel)]
    names = {name for model in (Site, TrustedClient, *sections) for name in model.model_fields}
    assert names - set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", page)))) == set()


def test_the_environment_overrides_single_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("COVID_RISK_SERVER__WORKERS", "5")
    monkeypatch.setenv("COVID_RISK_FHIR__SERVERS", '["https://ehr.example.org/fhir/"]')
    monkeypatch.setenv("COVID_RISK_SERVICE_HOST", "set by Kubernetes")
    site = load_site(written(tmp_path, {"server": {"workers": 3, "threads": 4}, "state": "here"}))
    assert (site.server.workers, site.server.threads) == (5, 4)
    assert site.fhir.servers == ("https://ehr.example.org/fhir",)
    assert site.state == tmp_path / "here"


@pytest.mark.parametrize(
    "name", ["COVID_RISK_AUDT__DATABASE", "COVID_RISK_AUDIT__DATABSE", "COVID_RISK_CLIENTS"]
)
def test_a_faulty_variable_is_named_without_its_value(monkeypatch, name):
    monkeypatch.setenv(name, "postgresql://user:hunter2@host/db")
    with pytest.raises(InputError, match=name.rpartition("_")[2].lower() + "|audt") as error:
        load_site(None)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([1], "name: value"),
        ({"silnet": True}, "silnet"),
        ({"version": 2}, "version"),
        ({"server": {"prot": 1}}, "server.prot"),
        ({"cors_origins": ["*"]}, "cors_origins.0"),
        ({"fhir": {"servers": ["http://ehr.example.org"]}}, "use https"),
        ({"clients": [{"issuer": "a"}]}, "jwks_url or jwks_file"),
        ({"clients": [CLIENT, CLIENT]}, "each issuer once"),
        ({"audit": {"database": "mysql://host/db"}}, "postgresql://"),
        ({"models": {"calibrations": ["absent.yaml"]}}, "models.calibrations.0"),
    ],
)
def test_a_mistake_is_named(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        load_site(written(tmp_path, settings))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "No trusted client"),
        ({"clients": [CLIENT]}, "public_url"),
        ({**TRUSTING, "server": {"host": "0.0.0.0"}}, "server.tls"),
        ({**TRUSTING, "audit": {"database": "postgresql://host/db"}}, "explanation.secret"),
    ],
)
def test_production_does_not_start_unsafely(tmp_path, settings, cause):
    result = CliRunner().invoke(main, ["serve", "--config", str(written(tmp_path, settings))])
    assert result.exit_code == 1
    assert cause in result.output


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--sandbox", "--port", port])
    assert f"port {port}" in result.output


def failed_start(config):
    command = [*COMMAND, "serve", "--config", config, "--port", str(free_port())]
    run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    return run.stderr


def test_a_damaged_bundle_stops_start_up(tmp_path):
    weights = next(shutil.copytree(MODELS / "hospital", tmp_path / "own").glob("*.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x55")
    assert "own" in failed_start(written(tmp_path, {**TRUSTING, "models": {"hospital": "own"}}))


def test_a_key_file_with_only_a_shared_secret_stops_start_up(tmp_path):
    client = Issuer().trusted(tmp_path)
    Path(client["jwks_file"]).write_text('{"keys": [{"kty": "oct", "kid": "1", "k": "c2VjcmV0"}]}')
    assert "no usable key" in failed_start(written(tmp_path, {**TRUSTING, "clients": [client]}))


def test_prefetch_prints_each_template_and_scope():
    printed = CliRunner().invoke(main, ["prefetch"]).output
    listed = json.loads(CliRunner().invoke(main, ["prefetch", "--json"]).output)
    assert "patient\nPatient/{{context.patientId}}\n" in printed
    assert all(text in printed for text in [*listed["prefetch"].values(), *listed["scopes"]])
    assert any("Condition" in scope for scope in listed["scopes"])
