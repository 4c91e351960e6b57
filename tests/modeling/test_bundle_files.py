import json
import shutil

import pytest

from covid_risk.shipped import CONFIG, MODELS
from modeling.assess import load_models
from modeling.bundle import Bundle
from modeling.errors import InputError
from tests.support.bundles import CATALOGUE, estimate, shipped


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(MODELS / "hospital", tmp_path / "hospital")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def flip_a_bit(folder):
    content = bytearray((folder / "weights.safetensors").read_bytes())
    content[-100] ^= 1
    (folder / "weights.safetensors").write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (flip_a_bit, "does not match its checksum"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "No such file"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: edit_manifest(folder, format=2), "another format"),
        (lambda folder: edit_manifest(folder, bands=[0.5, 0.6, 0.7]), "changed after training"),
    ],
)
def test_a_damaged_bundle_is_refused(folder, damage, cause):
    damage(folder)
    with pytest.raises(InputError, match=cause):
        Bundle(folder, CATALOGUE)


def test_a_bundle_in_other_units_is_refused():
    catalogue = CATALOGUE | {"crp": CATALOGUE["crp"].model_copy(update={"unit": "mg/dL"})}
    with pytest.raises(InputError, match="reads crp in 'mg/L'"):
        Bundle(MODELS / "hospital", catalogue)


def test_a_bundle_for_the_other_setting_is_refused():
    with pytest.raises(InputError, match="holds a community model"):
        load_models(CONFIG, {"hospital": MODELS / "community"})


def test_a_calibration_moves_the_risk_but_not_the_band_or_rank(tmp_path):
    path = tmp_path / "calibration.yaml"
    fitted = "model: hospital\nintercept: -1.5\nslope: 0.8\npopulation: here\nmodel_version: '{}'"
    path.write_text(fitted.format(shipped("hospital").facts.version))
    local = load_models(CONFIG, {"hospital": MODELS / "hospital"}, [path]).bundles["hospital"]
    assert local.facts.recalibrated and local.facts.population == "here"
    for age in range(20, 100, 10):
        before, after = (estimate(b, age=age, crp=150) for b in (shipped("hospital"), local))
        assert after.log_odds == pytest.approx(-1.5 + 0.8 * before.log_odds)
        assert (after.band, after.percentile) == (before.band, before.percentile)

    path.write_text(fitted.format("0123456789"))
    with pytest.raises(InputError, match="fitted to model version 0123456789"):
        load_models(CONFIG, {"hospital": MODELS / "hospital"}, [path])


def test_the_shipped_bundles_are_small_data_with_cards_of_their_own_version():
    files = [path for path in MODELS.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors", ".html", ".md"}
    assert sum(path.stat().st_size for path in files) < 15e6
    for name in "hospital", "community":
        evaluation = json.loads((MODELS / name / "evaluation.json").read_text())
        assert evaluation["model_version"] == shipped(name).facts.version
