import base64
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from covid_risk.shipped import CONFIG
from modeling.catalogue import load_catalogue
from modeling.evaluation import groups
from modeling.evaluation.evaluate import Predictions, evaluate
from modeling.evaluation.report import Report, render_html, render_json, render_markdown
from modeling.evaluation.sections import evaluation_sections
from tests.support.simulated import simulated_patients

BANDS = (0.05, 0.2, 0.5)


def report_of(evaluation):
    return Report("Title", "", evaluation_sections(evaluation, load_catalogue(CONFIG)))


def test_bands_count_those_at_or_above_each_cutoff():
    risk = np.repeat([0.01, 0.05, 0.3, 0.5], [40, 30, 20, 10])
    died = np.zeros(100)
    died[[0, 40, 41, 70, 71, 72, 90, 91, 92, 93]] = 1
    bands = evaluate(Predictions(pd.DataFrame({"died": died}), risk), BANDS, []).bands
    assert [
        (row.band, row.deaths, row.flag_rate.value, row.sensitivity.value, row.ppv.value)
        for row in bands
    ] == [
        ("low", 1, 1, 1, 0.1),
        ("intermediate", 2, 0.6, 0.9, 9 / 60),
        ("high", 3, 0.3, 0.7, 7 / 30),
        ("very-high", 4, 0.1, 0.4, 0.4),
    ]


def test_a_small_band_is_pooled_with_its_neighbour():
    risk = np.repeat([0.01, 0.3, 0.9], [40, 20, 1])
    bands = evaluate(Predictions(pd.DataFrame({"died": risk > 0.5}), risk), BANDS, []).bands
    assert [(row.band, row.patients) for row in bands] == [("low", 40), ("high to very-high", 21)]


@given(st.lists(st.sampled_from(["a", "a", "a", "b", "b", "c", None]), min_size=10, max_size=90))
def test_no_group_is_small_and_none_can_be_had_by_subtraction(labels):
    split = groups.by_label(pd.Series(labels, dtype="string"))
    assert min(map(len, split.values())) >= 10
    assert sorted(np.concatenate(list(split.values()))) == list(range(len(labels)))


@given(st.lists(st.integers(0, 30), min_size=10, max_size=200))
def test_bins_are_large_ordered_and_whole(values):
    values = np.array(values)
    bins = [values[rows] for rows in groups.quantile_bins(values, 8)]
    assert min(map(len, bins)) >= 10
    assert list(np.concatenate(bins)) == sorted(values)
    assert all(bins[i].max() < bins[i + 1].min() for i in range(len(bins) - 1))


def test_a_comparator_is_compared_on_the_patients_it_can_score():
    patients, risk = simulated_patients(2000)
    same_but_sparse = np.where(patients["age"] > 60, risk, np.nan)
    (other,) = evaluate(Predictions(patients, risk, {"4C": same_but_sparse}), BANDS, []).comparisons
    assert other.patients == (patients["age"] > 60).sum()
    assert other.model_auc == other.auc
    assert other.gain.value == 0


def test_findings_name_a_level_that_is_off():
    patients, risk = simulated_patients(3000)
    predictions = Predictions(patients, risk / 2, {"Age alone": patients["age"].to_numpy()})
    text = render_markdown(report_of(evaluate(predictions, BANDS, ["age", "esr"])))
    assert "better than “Age alone”" in text
    assert "risks are too low" in text
    assert "Too few" not in text


@pytest.mark.parametrize(("count", "deaths"), [(0, 0), (3, 1), (12, 0), (12, 12), (200, 20)])
def test_few_deaths_are_said_plainly_and_get_no_verdict(count, deaths):
    patients, risk = simulated_patients(count)
    patients["died"] = np.arange(count) < deaths
    evaluation = evaluate(Predictions(patients, risk, {"4C": risk}), BANDS, ["age", "crp"])
    page = render_html(report_of(evaluation))
    assert re.search("Too few (deaths|survivors) to conclude", page)
    assert not re.search(r"It ranks|risks are too|agrees with|\bnan\b", page)
    assert json.loads(render_json(evaluation))["overall"]["deaths"] == deaths


def test_a_sites_labels_stay_text_and_the_page_is_self_contained():
    patients, risk = simulated_patients(400)
    label = r"<script>$\bad$ | [x](y)"
    patients["site"] = np.where(np.arange(400) < 200, label, "North")
    patients["race"] = ["Rare"] + ["A", "B", "B"] * 133
    patients["admitted"] = pd.date_range("2024-01-01", periods=400, tz="UTC")
    evaluation = evaluate(Predictions(patients, risk, {label: risk}), BANDS, ["age"])
    page = render_html(report_of(evaluation))
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "Rare" not in page and "2024Q3" in page
    assert r"\| \[x\]" in render_markdown(report_of(evaluation))
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.*?)"', page))
    roc = ElementTree.fromstring(base64.b64decode(re.search('base64,(.*?)"', page)[1]))
    assert label in roc.itertext()


def test_calibration_of_a_rare_outcome_looks_closer_at_the_top():
    risk = np.linspace(0, 0.04, 4000)
    patients = pd.DataFrame({"died": np.arange(4000) % 50 == 0})
    sizes = [
        group.patients for group in evaluate(Predictions(patients, risk), BANDS, []).calibration
    ]
    assert sizes == [400] * 9 + [200, 120, 60, 20]
