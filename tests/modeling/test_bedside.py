"""Each score against its published table, at both sides of every limit."""

import math
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covid_risk.shipped import CONFIG
from modeling.bedside.scores import bedside_scores, four_c, load_bedside
from modeling.catalogue import load_catalogue
from modeling.errors import InputError
from modeling.presentation import Presentation, Value

CATALOGUE = load_catalogue(CONFIG)
TABLES = load_bedside(CONFIG, CATALOGUE)
NOW = datetime(2024, 3, 1, tzinfo=UTC)
COUNTED = [
    *("heart_disease", "lung_disease", "severe_kidney_disease", "liver_disease", "dementia"),
    *("neurological_disease", "connective_tissue_disease", "diabetes", "hiv", "cancer", "obesity"),
]
WELL = dict.fromkeys([*COUNTED, "kidney_disease", "stroke", "male", "on_oxygen", "confusion"], 0)
WELL |= {"age": 30, "respiratory_rate": 16, "spo2": 98, "fio2": 21, "gcs": 15, "urea": 5, "crp": 3}
WELL |= {"systolic_bp": 120, "diastolic_bp": 80, "heart_rate": 70, "temperature": 37, "egfr": 90}

PUBLISHED = {
    "four_c": {
        "age": {18: 0, 49: 0, 50: 2, 59: 2, 60: 4, 69: 4, 70: 6, 79: 6, 80: 7, 104: 7},
        "male": {1: 1},
        "respiratory_rate": {19: 0, 20: 1, 29: 1, 30: 2},
        "spo2": {92: 0, 91: 2},
        "gcs": {14: 2, 3: 2},
        "urea": {6.9: 0, 7: 1, 14: 1, 14.1: 3},
        "crp": {49.9: 0, 50: 1, 99.5: 1, 100: 2},
        **{name: {1: 1} for name in COUNTED},
        **{name: {1: 0} for name in ("hypertension", "asthma", "kidney_disease")},
    },
    "news2": {
        "respiratory_rate": {8: 3, 9: 1, 11: 1, 12: 0, 20: 0, 20.4: 0, 21: 2, 24: 2, 25: 3},
        "spo2": {91: 3, 91.4: 3, 91.6: 2, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0},
        "on_oxygen": {1: 2},
        "systolic_bp": {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3},
        "heart_rate": {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3},
        "gcs": {14: 3},
        "confusion": {1: 3},
        "temperature": {35: 3, 35.1: 1, 36: 1, 36.1: 0, 38: 0, 38.1: 1, 39: 1, 39.1: 2},
    },
    "curb65": {
        "confusion": {1: 1},
        "urea": {7: 0, 7.1: 1},
        "respiratory_rate": {29: 0, 30: 1},
        "systolic_bp": {90: 0, 89: 1},
        "diastolic_bp": {61: 0, 60: 1},
        "age": {64: 0, 65: 1},
    },
}


def scores(first, latest=None, setting="hospital"):
    def values(numbers):
        return {name: v if isinstance(v, Value) else Value(v) for name, v in numbers.items()}

    presentation = Presentation(
        patient="synthetic",
        as_of=NOW,
        eligibility="eligible",
        setting=setting,
        at_index=values(first),
        latest=latest and values(latest),
    )
    return bedside_scores(presentation, TABLES)


def without(*names):
    return {name: value for name, value in WELL.items() if name not in names}


@pytest.mark.parametrize(
    ("table", "feature"), [(table, name) for table, rows in PUBLISHED.items() for name in rows]
)
def test_points_are_the_published_ones(table, feature):
    for value, points in PUBLISHED[table][feature].items():
        score = getattr(scores(WELL | {feature: value}), table)
        assert (score.low, score.high) == (points, points), value


@pytest.mark.parametrize(("table", "most"), [("four_c", 21), ("news2", 20), ("curb65", 5)])
def test_an_empty_chart_could_score_anything(table, most):
    score = getattr(scores({}), table)
    assert (score.low, score.high) == (0, most)


@pytest.mark.parametrize(
    ("changes", "total", "band"),
    [
        ({"age": 50, "male": 1}, 3, "low"),
        ({"age": 60}, 4, "intermediate"),
        ({"age": 80, "male": 1}, 8, "intermediate"),
        ({"age": 80, "crp": 100}, 9, "high"),
        ({"age": 80, "crp": 100, "urea": 20, "gcs": 9}, 14, "high"),
        ({"age": 80, "crp": 100, "urea": 20, "gcs": 9, "male": 1}, 15, "very high"),
        ({"diabetes": 1, "cancer": 1, "dementia": 1}, 2, "low"),
        ({"stroke": 1, "neurological_disease": 1}, 1, "low"),
        ({"kidney_disease": 1, "egfr": 30}, 1, "low"),
        ({"kidney_disease": 1, "severe_kidney_disease": 1, "egfr": 12}, 1, "low"),
        ({"egfr": 12}, 0, "low"),
    ],
)
def test_4c_totals_and_bands(changes, total, band):
    score = scores(WELL | changes).four_c
    assert (score.low, score.high, score.band) == (total, total, band)


@pytest.mark.parametrize(
    ("support", "spo2", "points"),
    [
        ({"fio2": 21}, 95, (0, 0)),
        ({"on_oxygen": 0}, 95, (0, 0)),
        ({"on_oxygen": 1, "fio2": 36}, 95, (0, 2)),
        ({}, 95, (0, 2)),
        ({"on_oxygen": 1}, 90, (2, 2)),
        ({}, 90, (2, 2)),
    ],
)
def test_4c_takes_a_good_saturation_only_on_known_room_air(support, spo2, points):
    score = scores(without("fio2", "on_oxygen") | support | {"spo2": spo2}).four_c
    assert (score.low, score.high) == points


def test_a_band_stands_when_the_missing_inputs_could_not_change_it():
    assert scores(without("temperature")).news2.band == "low"
    assert scores(without("temperature", "heart_rate")).news2.band is None
    assert scores({"respiratory_rate": 30, "spo2": 85, "heart_rate": 140}).news2.band == "high"


def test_a_bound_is_not_its_limit():
    assert scores(WELL | {"crp": Value(50, comparator="<")}).four_c.high == 0
    assert scores(WELL | {"urea": Value(14, comparator=">")}).four_c.low == 3


def test_news2_follows_the_latest_values_and_4c_the_first():
    both = scores(WELL, WELL | {"respiratory_rate": Value(31, NOW)})
    assert (both.news2.low, both.news2.time, both.four_c.high) == (3, NOW, 0)


def test_unknown_oxygen_or_consciousness_leaves_news2_open():
    news2 = scores(without("fio2", "on_oxygen", "gcs", "confusion")).news2
    assert (news2.low, news2.high, news2.undecided) == (0, 5, ["Air or oxygen", "Consciousness"])
    assert not scores(without("confusion", "fio2")).news2.undecided
    assert not scores(without("gcs", "on_oxygen")).news2.undecided


@pytest.mark.parametrize(("hours_later", "points"), [(1, 0), (0, 3), (-1, 3)])
def test_only_a_later_normal_gcs_ends_confusion(hours_later, points):
    gcs = Value(15, NOW + timedelta(hours=hours_later))
    assert scores(WELL | {"confusion": Value(1, NOW), "gcs": gcs}).news2.low == points


@pytest.mark.parametrize(
    ("symptoms", "expected"),
    [
        ({"fever": 0, "headache": 1}, None),
        ({"fever": 1, "cough": 1}, "mild"),
        ({"fever": 1, "cough": 1, "diarrhea": 1}, "severe"),
        ({"fever": 1, "diarrhea": 1, "pneumonia": 1}, "critical"),
        ({"dyspnea": 1}, "critical"),
        ({"respiratory_failure": 1}, "critical"),
    ],
)
def test_symptom_classes(symptoms, expected):
    assert scores(symptoms).symptom_class == expected


def test_4c_is_not_given_outside_hospital():
    assert scores(WELL, setting="community").four_c is None


@given(
    st.fixed_dictionaries(
        {
            name: st.sampled_from([WELL[name], *cases])
            for name, cases in PUBLISHED["four_c"].items()
            if name in WELL
        }
    ),
    st.sets(st.sampled_from(sorted(WELL))),
)
def test_the_range_with_gaps_holds_the_full_score(changes, hidden):
    row = WELL | changes
    with_gaps = four_c(row | dict.fromkeys(hidden, math.nan), TABLES)
    assert with_gaps.low <= four_c(row, TABLES).low <= with_gaps.high


@pytest.mark.parametrize(
    ("mistake", "named"), [("uera > 14", "unknown features: uera"), ("urea => 14", "urea => 14")]
)
def test_a_mistake_in_the_tables_is_named(tmp_path, mistake, named):
    text = (CONFIG / "bedside.yaml").read_text().replace("urea > 14", mistake)
    (tmp_path / "bedside.yaml").write_text(text)
    with pytest.raises(InputError, match=named):
        load_bedside(tmp_path, CATALOGUE)
