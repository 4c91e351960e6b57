"""The readers on files of our own in each source's layout, and on the downloads when present."""

import numpy as np
import pandas as pd
import pytest

from modeling.errors import InputError
from modeling.training.cohorts import divine, montefiore, read_cohort, stonybrook
from tests.support.bundles import CATALOGUE


def written(tmp_path, name):
    (tmp_path / name).mkdir()
    return tmp_path / name


def test_divine_locks_a_quarter_and_derives_the_respiratory_rate(tmp_path):
    folder = written(tmp_path, "divine")
    keys = pd.DataFrame({"record_id": range(1, 9), "covid_wave": "Wave 1", "center": "A"})
    columns = {column: np.nan for column, _ in divine.MEASUREMENTS.values()}
    columns |= {column: "No" for names in divine.FLAGS.values() for column in names}
    columns |= {"age": keys["record_id"] + 60, "sex": "Male", "complete_vaccine": "Partial"}
    columns |= {"saturation_fio2": 400, "rox_index": 16, "symptoms_days": -6, "ceiling": "Mask"}
    for name in divine.FILES:
        table = keys.assign(**columns) if name == "demographic" else keys[::-1]
        table.to_csv(folder / f"{name}.csv", index=False)
    table = read_cohort("divine", tmp_path, CATALOGUE)
    assert table["age"].tolist() == [61, 62, 63, 65, 66, 67]
    assert table.loc[0, ["respiratory_rate", "illness_days", "male"]].tolist() == [25, 6, 1]
    assert "ceiling" not in table


def test_montefiore_drops_locked_and_misaligned_rows_and_reads_zero_as_a_gap(tmp_path):
    source = pd.DataFrame({"Age.1": 20 + np.arange(3900) % 4, "Death": 0, "MAP": 50})
    source[[c for c, _ in montefiore.MEASUREMENTS.values() if c != "Age.1"] + montefiore.RACES] = 0
    source[["Temp", "BUN", "CrctProtein", "Ddimer"]] = -17.78, 28.0, 4.999, 1.5
    source.to_excel(written(tmp_path, "montefiore") / "download.xlsx", index=False)
    table = read_cohort("montefiore", tmp_path, CATALOGUE)
    assert len(table) == 2880 and 20 not in set(table["age"])
    assert table.loc[0, ["urea", "crp", "d_dimer"]].tolist() == [10.0, 50.0, 1500]
    assert table[["temperature", "spo2", "creatinine"]].isna().all(axis=None)
    assert "mean_arterial_pressure" not in table


def test_stonybrook_locks_a_quarter_and_converts_its_units(tmp_path):
    columns = {f"{c}_Name" if "-" in c else c: np.nan for c, _ in stonybrook.MEASUREMENTS.values()}
    columns |= {column: "No" for names in stonybrook.FLAGS.values() for column in names}
    columns |= {"48058-2_Name": 300, "1988-5_Name": 8.3, "cad_v": np.nan, "age.splits": "(59,74]"}
    columns |= {"gender_concept_name": np.nan, "visit_concept_name": "Inpatient Visit"}
    source = pd.DataFrame({"last.status": ["deceased", *["discharged"] * 3] * 2, **columns})
    source.to_csv(written(tmp_path, "stonybrook") / "download.csv", index=False)
    table = read_cohort("stonybrook", tmp_path, CATALOGUE)
    assert table["died"].tolist() == [0] * 6
    assert table.loc[0, ["d_dimer", "crp", "age", "diabetes"]].tolist() == [600, 83, 67, 0]
    assert table[["male", "heart_disease"]].isna().all(axis=None)


def test_a_missing_download_is_named(tmp_path):
    with pytest.raises(InputError, match=r"montefiore cohort .* docs/training\.md"):
        read_cohort("montefiore", tmp_path, CATALOGUE)


@pytest.mark.parametrize(
    ("name", "patients", "deaths"),
    [("divine", 4360, 764), ("montefiore", 2880, 735), ("stonybrook", 764, 136)],
)
def test_the_main_cohorts_share_one_set_of_units(name, patients, deaths, samples):
    table = read_cohort(name, samples / "cohorts", CATALOGUE).query("inpatient == 1")
    assert (len(table), table["died"].sum()) == (patients, deaths)
    usual = {"crp": (70, 110), "d_dimer": (500, 2000), "wbc": (6, 8), "temperature": (36.5, 37.6)}
    for feature, (low, high) in usual.items():
        assert low < table[feature].median() < high
