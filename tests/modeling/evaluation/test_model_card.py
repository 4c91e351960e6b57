import json
import re

import numpy as np
import pytest

from covid_risk.shipped import CONFIG
from modeling.assessment import ModelFacts
from modeling.catalogue import load_catalogue
from modeling.evaluation.evaluate import Predictions
from modeling.evaluation.evidence import ModelEvidence
from modeling.evaluation.model_card import write_model_card
from modeling.evaluation.report import Table
from tests.support.simulated import simulated_patients

FEATURES = ["age", "male", "crp", "esr", "dyspnea"]


def card(folder, predictions, setting, **evidence):
    facts = ModelFacts(
        setting, "1.2.3", FEATURES, "death during this stay", "simulated adults", False
    )
    evidence = ModelEvidence(
        facts=facts,
        bands=(0.05, 0.2, 0.5),
        method=["A known formula."],
        internal=predictions,
        **evidence,
    )
    write_model_card(evidence, folder, CONFIG, load_catalogue(CONFIG))
    return {path.name: path.read_text() for path in folder.iterdir()}


def attributes(page):
    rows = re.findall(r"<td>(\d+)\. [^<]*</td>\s*<td>[^<]*</td>\s*<td>([^<]+)</td>", page)
    return {int(number): answer for number, answer in rows}


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    patients, risk = simulated_patients(3000)
    patients["cohort"] = np.resize(["divine", "montefiore"], 3000)
    patients.loc[0, "crp"] = 987.654
    predictions = Predictions(patients, risk, {"Age alone": patients["age"].to_numpy()})
    sample = patients[FEATURES].head(300)
    return card(
        tmp_path_factory.mktemp("bundle"),
        predictions,
        "hospital",
        cohorts=["divine", "montefiore"],
        left_out=predictions,
        thin_charts={"Age only": patients["age"].to_numpy() / 200},
        anomaly_scores=risk,
        anomaly_flags=risk > 0.5,
        shapley=(sample - sample.mean()) * [0.06, 0, 0.01, 0.02, 1],
        external={"Later inpatients": Predictions(*simulated_patients(200, seed=1))},
        external_cohorts=["mexico-2025"],
        tables=[Table("Blend", ["Member", "Weight"], [["forest", np.float32(0.25)]])],
    )


def test_all_31_attributes_are_answered(shipped):
    answers = attributes(shipped["model-card.html"])
    assert list(answers) == list(range(1, 32))
    area = json.loads(shipped["evaluation.json"])["internal"]["overall"]["auc"]["value"]
    assert f"AUC {area:.3f}" in answers[21]
    assert "By race, not done" in answers[22]
    assert "too few deaths" in answers[23]
    assert answers[25] == "Not done."


def test_both_forms_carry_credit_terms_and_the_limits_of_care(shipped):
    for name in ("model-card.html", "model-card.md"):
        for fact in ("Pallarès", "GPL 3", "65%", "DIVINE, left out", "Secretaría de Salud"):
            assert fact in shipped[name]
    assert sum(len(text.encode()) for text in shipped.values()) < 700_000


def test_shap_figures_are_means_of_groups(shipped):
    effects = json.loads(shipped["evaluation.json"])["effects"]
    assert (effects[0]["feature"], effects[-1]["feature"]) == ("age", "male")
    crp = next(effect for effect in effects if effect["feature"] == "crp")
    assert len(crp["values"]) == 8
    assert max(crp["values"]) < 400  # the one extreme patient cannot be seen


def test_a_sites_card_says_what_was_not_done(tmp_path):
    files = card(tmp_path, Predictions(*simulated_patients(200)), "community", cohorts=[])
    answers = attributes(files["model-card.html"])
    assert {answers[number] for number in (17, 19, 20, 23, 24)} == {"Not done."}
    assert "not in hospital" in answers[6]
    assert "Too few deaths to conclude" in files["model-card.md"]
    assert "DIVINE" not in files["model-card.html"]
