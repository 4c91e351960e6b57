"""Tables as people save them give the clean table's patients, or a message that names the cell."""

import io
from datetime import UTC, datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from covid_risk.tables.admissions import read_tables
from modeling.errors import InputError
from tests.support.hooks import terminology

CLEAN = """\
patient,admitted,age,sex,CRP (mg/L),diabetes,outcome
A1,2021-03-14,71,male,120.5,yes,died
A2,2021-03-02,50,female,8.25,no,survived
A3,2021-04-20,66,male,,no,survived
"""
LONG = """\
admission,admitted,died,test,value,unit,time
1,2021-03-01 12:00,1,age,80,,
1,2021-03-01 12:00,1,crp,30,mg/dL,2021-03-05 08:00
1,2021-03-01 12:00,1,crp,9,mg/dL,2021-03-01 13:00
1,2021-03-01 12:00,1,crp,1,mg/L,2021-02-01 08:00
1,2021-03-01 12:00,1,ldh,900,U/L,2021-03-05 08:00
1,2021-03-01 12:00,1,stroke,yes,,2021-03-05 08:00
1,2021-03-01 12:00,1,spo2,91,%,2021-03-01 14:00
1,2021-03-01 12:00,1,oxygen_flow,0,L/min,2021-03-01 09:00
1,2021-03-01 12:00,1,oxygen_flow,4,L/min,2021-03-01 14:00
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(*tables, layout=None, suffix=".csv"):
        folder = tmp_path_factory.mktemp("tables")
        paths = [folder / f"{number}{suffix}" for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_bytes(table.encode() if isinstance(table, str) else table)
        (folder / "map.yaml").write_text(layout or "{}")
        return read_tables(paths, folder / "map.yaml", terminology(), datetime.now(UTC))[0]

    return read


def changed(*pairs, text=CLEAN):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def test_a_clean_table(read):
    first, second, third = read(CLEAN).to_dict("records")
    assert first == {
        "patient": "A1",
        "admitted": datetime(2021, 3, 14, tzinfo=UTC),
        **{"age": 71, "male": 1, "crp": 120.5, "diabetes": 1, "died": 1},
    }
    assert (second["male"], second["diabetes"], second["died"]) == (0, 0, 0)
    assert pd.isna(third["crp"])


DATES = ("2021-03-14", "2021-03-02", "2021-04-20")


def dated(*spellings):
    return changed(*(text for pair in zip(DATES, spellings, strict=True) for text in pair))


@pytest.mark.parametrize(
    "text",
    [
        changed(",", "\t", "\n", "\r\n"),
        changed(",", ";", ".", ","),
        "\ufeffsep=;\n" + changed(",", ";"),
        "Ward 5 export\nBy: audit, March\n\n" + changed("\nA2", "\n,,,,,,\n \nA2"),
        CLEAN + "Total,,187,,128.75,,\n",
        CLEAN + CLEAN,
        changed("patient,admitted,age", " Patient ID ,ADMITTED,Age [years]", "died", "Died."),
        changed("CRP (mg/L)", "C-reactive protein（mg/dL）", "120.5", "12.05", "8.25", "0.825"),
        changed(",,", ",N/A,", "71", "７１", "120.5", "1.205e2", ",", ", "),
        changed("\n", ",notes\n", "diabetes", "Diabetes:", "female", "female\0\0"),
        dated("14/03/2021", "02/03/2021", "20/04/2021"),
        dated("3/14/21", "3/2/21", "4/20/21"),
        dated("14 Mar 2021", "02.03.2021", "2021/04/20"),
        dated("2021-03-14T01:00+01:00", "2021-03-02 00:00:00", "20210420"),
    ],
)
def test_other_spellings_give_the_same_patients(text, read):
    pd.testing.assert_frame_equal(read(text), read(CLEAN), check_like=True)


def test_a_percent_sign_is_read_only_on_a_percentage(read):
    saturations = changed(",", ";", "CRP (mg/L)", "SpO2 (%)", "120.5", "88,0%", "8.25", "95 %")
    assert read(saturations)["spo2"].dropna().tolist() == [88, 95]
    with pytest.raises(InputError, match=r"E3.*not a number"):
        read(changed("8.25", "8.25%"))


def test_excel_and_parquet_give_the_same_patients(read):
    frame, workbook = pd.read_csv(io.StringIO(CLEAN), parse_dates=["admitted"]), io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        pd.DataFrame({"Read me": ["Exported in May"]}).to_excel(writer, sheet_name="Notes")
        frame.to_excel(writer, sheet_name="Data", startrow=2, startcol=1, index=False)
    for content, suffix in ((workbook.getvalue(), ".xlsx"), (frame.to_parquet(), ".parquet")):
        pd.testing.assert_frame_equal(read(content, suffix=suffix), read(CLEAN))
        with pytest.raises(InputError, match="again"):
            read(content[:200], suffix=suffix)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dated("04/03/2021", "02/03/2021", "05/04/2021"), "B2.*day or its month first"),
        (dated("14/03/2021", "03/22/2021", "20/04/2021"), "B2.*day-first.*B3.*month-first"),
        (dated("44269", *DATES[1:]), "B2.*day number"),
        (dated("March 2021", *DATES[1:]), "B2.*whole date"),
        (changed("120.5", '"1,205"', "8.25", "8"), "E2.*1.205 or 1205"),
        (changed(",", ";", "120.5", "1.205", "8.25", "8"), "E2.*1.205 or 1205"),
        (changed("8.25", '"8,25"'), "E2.*point.*E3.*comma"),
        (changed("8.25", "8,25"), "row 3.*8 cells"),
        (changed("8.25", "about 8"), "E3.*not a number"),
        (changed("8.25", '"8.25'), "line 3.*quotation mark"),
        (changed("died", "0", "survived", "1"), "G2.*died, survived or open"),
        (changed("died", "transferred"), "G2.*died, survived or open"),
        (changed("female", "2"), "D3.*male, female"),
        (changed("CRP (mg/L)", "CRP"), "E2.*no unit"),
        (changed("CRP (mg/L)", "urea (mg/dL)"), "E2.*BUN"),
        (changed("CRP (mg/L)", "temperature (°C)"), "E2.*plausible.*2 of its 2"),
        (changed("A2,2021-03-02", "A1,2021-03-14"), "C3.*disagrees with.*C2"),
        (changed("A2", ""), "A3.*empty"),
        (changed("outcome", "status"), "No column gives the outcome"),
        (changed("A2", "Muñoz").encode("cp1252"), "line 3.*encoding"),
        ("", "is empty"),
    ],
)
def test_what_is_ambiguous_stops_and_names_the_cell(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("cell", "error"), [("E3", "#DIV/0!"), ("G2", "#REF!"), ("B4", "#VALUE!"), ("A2", "#N/A")]
)
def test_a_formulas_error_stops_and_names_the_cell(cell, error, read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for line in CLEAN.splitlines():
        book.active.append(line.split(","))
    book.active[cell] = error
    assert book.active[cell].data_type == "e"
    book.save(saved)
    with pytest.raises(InputError, match=f"cell {cell} .*'{error}'"):
        read(saved.getvalue(), suffix=".xlsx")


def test_a_column_map_gives_a_sites_names_units_and_codes(read):
    table = "NHC;Ingreso;Edad;Sexo;BUN;Éxitus\n7;04/03/2021;71;2;28;1\n8;02/03/2021;50;1;-1;2\n"
    layout = """
        encoding: cp1252
        dates: day-first
        missing: [-1]
        columns:
          NHC: patient
          Ingreso: admitted
          Edad: age
          Sexo: {means: sex, values: {1: female, 2: male}}
          BUN: {means: urea, unit: mg/dL BUN}
          Éxitus: {means: died, values: {1: yes, 2: no}}
    """
    first, second = read(table.encode("cp1252"), layout=layout).to_dict("records")
    assert (first["admitted"].day, first["male"], first["urea"], first["died"]) == (4, 1, 10, 1)
    assert (second["male"], second["died"], pd.isna(second["urea"])) == (0, 0, True)


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("columns: {CRP: creactive}", "columns.CRP"),
        ("columns: {CRP: {means: crp, unit: mg/dL}}", "name says mg/L"),
        ("columns: {outcome: {means: died, values: {1: gone}}}", "'gone'"),
        ("date: day-first", "date"),
    ],
)
def test_a_mistake_in_the_column_map_is_named(layout, message, read):
    with pytest.raises(InputError, match=message):
        read(CLEAN, layout=layout)


def test_an_open_stay_is_not_a_survivor(read):
    table = "patient,age,died,discharged\n1,70,0,2021-03-01\n2,70,0,\n3,70,,\n4,70,1,\n5,70,open,\n"
    assert read(table)["died"].fillna(-1).tolist() == [0, -1, -1, 1, -1]


def test_one_implausible_value_is_set_aside_and_reported(read, capsys):
    assert read(changed("120.5", "12050"))["crp"].isna().tolist() == [True, False, True]
    assert "cell E2" in capsys.readouterr().err


def test_a_long_table_gives_admission_values_and_nothing_from_later(read):
    [found] = read(LONG).to_dict("records")
    assert (found["age"], found["crp"], found["spo2"], found["on_oxygen"]) == (80, 90, 91, 1)
    assert found["fio2"] > 21
    assert not {"ldh", "stroke"} & found.keys()


def test_a_table_of_admissions_joins_a_table_of_results(read):
    frame = pd.read_csv(io.StringIO(LONG))
    stays = frame[["admission", "admitted", "died"]].head(1).to_csv(index=False)
    results = frame.drop(columns=["admitted", "died"]).iloc[::-1].to_csv(index=False)
    pd.testing.assert_frame_equal(read(stays, results), read(LONG), check_like=True)


@given(st.integers(0, len(LONG)), st.text(',;"\n .-/:0159eé<\x00', max_size=4), st.integers(0, 6))
def test_a_damaged_table_gives_patients_or_a_message(read, position, inserted, removed):
    try:
        found = read(LONG[:position] + inserted + LONG[position + removed :])
    except InputError as error:
        assert ".csv" in str(error) or "column" in str(error)
    else:
        assert found["died"].dropna().isin([0, 1]).all()
