"""Results, oxygen, symptoms and history."""

import pytest

from fhir_mapping.blind_spots import UNREAD_VITALS
from modeling.presentation import numbers
from tests.support.fhir import (
    COUGH,
    CRP,
    DAYS,
    DIABETES,
    FIO2,
    FLOW,
    HL7,
    PULSE,
    SPO2,
    added,
    answered,
    blood_pressure,
    coded,
    component,
    condition,
    dose,
    inpatient,
    moment,
    observation,
    quantity,
    resource,
    set_aside,
    values,
    when,
)

DEVICE = "107117-4"


def test_provenance():
    urea = inpatient(observation("3094-0", 42, "mg/dL", id="bun")).at_index["urea"]
    assert (urea.value, urea.time, urea.source) == (15, moment(1), "Observation/bun")
    assert urea.charted == "42 mg/dL BUN"


@pytest.mark.parametrize(
    ("code", "value", "unit", "expected"),
    [
        ("3091-6", 42, "mg/dL", {"urea": 7}),
        ("48065-7", 1.2, "mg/L", {"d_dimer": 1200}),
        ("48058-2", 600, "ng/mL", {"d_dimer": 1200}),
        ("7799-0", 600, "ng/mL{DDU}", {"d_dimer": 1200}),
        ("1922-4", 4, "mmol/L", {"base_excess": -4}),
        ("71833-8", 0.4, None, {"hematocrit": 40}),
        ("2028-9", 18, "meq/L", {"total_co2": 18, "bicarbonate": 18}),
        ("731-0", 12, "%", {"lymphocyte_percent": 12}),
        ("736-9", 900, "/uL", {"lymphocytes": 0.9}),
        ("76282-3", 101, "/min", {"heart_rate": 101}),
        ("33256-9", 8.8, "10*3/uL", {"wbc": 8.8}),
    ],
)
def test_analytes(code, value, unit, expected):
    assert added(observation(code, value, unit)) == expected


def test_d_dimer_needs_one_clear_basis():
    assert set_aside(observation("7799-0", 600, "ng/mL")) == {"unknown-unit"}
    in_text = quantity(600, "ng/mL") | {"unit": "ng/mL DDU"}
    assert set_aside(observation("48065-7", valueQuantity=in_text)) == {"unknown-unit"}
    d_dimer = inpatient(observation("7799-0", valueQuantity=in_text)).at_index["d_dimer"]
    assert (d_dimer.value, d_dimer.note) == (1200, "approximate, converted from DDU")


@pytest.mark.parametrize(
    ("result", "value", "comparator"),
    [
        ({"valueString": "142 mg/L"}, 142, None),
        ({"valueString": "< 0.5mg/dL"}, 5, "<"),
        ({"valueString": "≥ 130,5 mg/L"}, 130.5, ">="),
        ({"valueQuantity": {"value": "142", "unit": "mg/L"}}, 142, None),
        ({"valueQuantity": {"value": "<0.5", "unit": "mg/L"}}, 0.5, "<"),
        ({"valueCodeableConcept": {"text": ">300 mg/L"}}, 300, ">"),
        ({"valueRange": {"high": quantity(3, "mg/L")}}, 3, "<="),
    ],
)
def test_results_as_text(result, value, comparator):
    crp = inpatient(observation(CRP, **result)).at_index["crp"]
    assert (crp.value, crp.comparator) == (value, comparator)


@pytest.mark.parametrize("text", ["1,234 mg/L", "10-20 mg/L", "1:40", "high", "142", "1 200 mg/L"])
def test_unclear_text_is_set_aside(text):
    assert set_aside(observation(CRP, valueString=text)) <= {"not-a-number", "unknown-unit"}


def test_members_contained_in_a_panel():
    member = observation(CRP, 80, "mg/L", at=None, subject=None, id="m")
    panel = observation("24323-8", contained=[member], hasMember=[{"reference": "#m"}])
    assert added(panel) == {"crp": 80}
    assert added(panel | {"status": "entered-in-error"}) == {}


def test_a_count_is_derived_only_from_one_sample_and_only_if_not_measured():
    share, white = observation("736-9", 10, "%"), observation("6690-2", 8, "10*9/L")
    assert values(share, white)["lymphocytes"] == 0.8
    assert values(share, white, observation("731-0", 0.7, "10*9/L"))["lymphocytes"] == 0.7
    assert "lymphocytes" not in values(share, observation("6690-2", 8, "10*9/L", at=3))


@pytest.mark.parametrize(
    ("support", "fio2", "on_oxygen"),
    [
        ([], None, None),
        ([observation(FLOW, 0, "L/min")], 21, 0),
        ([observation(FIO2, 21, "%")], 21, 0),
        ([observation(FLOW, 4, "L/min")], 36, 1),
        ([observation(FLOW, 4, "L/min"), observation(FIO2, 28, "%")], 28, 1),
        ([observation(FLOW, 2, "L/min", at=-3)], 28, 1),
        ([observation(FLOW, 2, "L/min", at=-3), observation(FLOW, 0, "L/min", at=0.8)], 21, 0),
        ([observation(FLOW, 2, "L/min", at=-12)], None, None),
        ([observation(FIO2, 21, "%", at=-3)], None, None),
        ([observation(FIO2, 40, "%", at=1.1)], 40, 1),
        ([observation(FIO2, 40, "%", at=4)], None, None),
        ([observation(FIO2, 21, "%", at=0.9), observation(FIO2, 60, "%", at=1.1)], 21, 0),
        ([answered(DEVICE, "427591007")], 80, 1),
        ([answered(DEVICE, "336623009"), observation(FLOW, 1, "L/min")], 24, 1),
        ([answered(DEVICE, "426854004"), observation(FLOW, 40, "L/min")], 60, 1),
        ([observation(DEVICE, valueString="Room air")], 21, 0),
        ([observation(DEVICE, valueString="see note")], None, None),
        ([observation("371825009")], None, 1),
        ([observation("722742002", valueBoolean=False)], None, None),
    ],
)
def test_oxygen_goes_with_the_saturation(support, fio2, on_oxygen):
    found = values(observation(SPO2, 93, "%"), *support)
    assert (found.get("fio2"), found.get("on_oxygen")) == (fio2, on_oxygen)


def test_an_estimate_of_fio2_says_so():
    presentation = inpatient(observation(SPO2, 93, "%"), observation(FLOW, 4, "L/min"))
    assert presentation.at_index["fio2"].note == "estimated from 4 L/min"


def test_room_air_by_code_and_not_carried_to_a_later_saturation():
    presentation = inpatient(observation("59410-1", 90, "%"), observation(SPO2, 97, "%", at=5))
    assert presentation.at_index["fio2"].value == 21
    assert presentation.latest["spo2"].value == 97
    assert not {"fio2", "on_oxygen"} & presentation.latest.keys()


def test_two_saturations_at_one_time_keep_their_own_oxygen():
    on_air = observation(SPO2, 84, "%", component=[component(FIO2, 21, "%")])
    on_oxygen = observation(SPO2, 96, "%", component=[component(FLOW, 6, "L/min")])
    assert added(on_oxygen, on_air) == {"spo2": 84, "fio2": 21, "on_oxygen": 0}


def questionnaire_response(*items, status="completed"):
    url = "urn:covid-risk:questionnaire:symptoms|1"
    group = [{"linkId": "group", "item": list(items)}]
    return resource(
        "QuestionnaireResponse", questionnaire=url, status=status, authored=when(1), item=group
    )


@pytest.mark.parametrize(
    ("statement", "cough"),
    [
        (condition(COUGH, -3 * DAYS), 1),
        (condition("R05.1", None), 1),
        (condition(COUGH, 0, verification="refuted"), 0),
        (condition(COUGH, -400 * DAYS), None),
        (condition(COUGH, -15 * DAYS, abatementDateTime=when(-10 * DAYS)), None),
        (answered("75325-1", COUGH), 1),
        (observation("75325-1", valueString="cough"), None),
        (observation(COUGH, valueBoolean=True), 1),
        (observation(COUGH, valueBoolean=False), 0),
        (answered(COUGH, "373066001"), 1),
        (answered(COUGH, coded("N", f"{HL7}/v2-0136")), 0),
        (answered(COUGH, "261665006"), None),
        (observation(COUGH), None),
        (questionnaire_response({"linkId": "cough", "answer": [{"valueBoolean": True}]}), 1),
        (questionnaire_response({"linkId": "cough", "answer": [{"valueBoolean": False}]}), 0),
        (questionnaire_response({"linkId": "cough"}), None),
        (
            questionnaire_response(
                {"linkId": "cough", "answer": [{"valueBoolean": True}]}, status="entered-in-error"
            ),
            None,
        ),
    ],
)
def test_a_symptom_is_present_absent_or_not_recorded(statement, cough):
    assert values(statement).get("cough") == cough


def test_summary_questions():
    assert added(answered("95419-8", "373067005")) == {"asymptomatic": 1}
    assert added(answered("95419-8", "373066001")) == {"asymptomatic": 0}
    assert added(observation("65222-2", valueDateTime="2024-03-04")) == {"illness_days": 6}
    onset = {"linkId": "symptom_onset", "answer": [{"valueDate": "2024-03-07"}]}
    assert added(questionnaire_response(onset)) == {"illness_days": 3}


def test_illness_lasts_from_the_first_symptom_but_not_from_the_moment_of_charting():
    assert values(condition(COUGH, -5 * DAYS), condition("R50.9", -DAYS))["illness_days"] == 5
    assert "illness_days" not in values(condition(COUGH, 0))


def test_the_coma_scale_tells_consciousness_but_does_not_undo_confusion():
    assert [values(observation("9269-2", points))["confusion"] for points in (15, 14)] == [0, 1]
    presentation = inpatient(condition("40917007", 0), observation("9269-2", 15, at=2))
    assert (presentation.at_index["confusion"].value, presentation.latest) == (1, None)


def test_consciousness_changes_over_the_stay():
    alert, drowsy = answered("67775-7", "LA9340-6"), answered("67775-7", "LA17108-4", at=40)
    presentation = inpatient(alert, drowsy, at=48)
    assert (presentation.at_index["confusion"].value, presentation.latest["confusion"].value) == (
        0,
        1,
    )
    cleared = inpatient(condition("40917007", 0, abatementDateTime=when(30)), at=48)
    assert (cleared.at_index["confusion"].value, cleared.latest["confusion"].value) == (1, 0)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("I13.10", {"hypertension", "heart_disease", "kidney_disease"}),
        ("N18.6", {"kidney_disease", "severe_kidney_disease", "dialysis"}),
        ("J45.909", {"asthma"}),
        ("C50.911", {"cancer"}),
        ("E66.01", {"obesity"}),
        ("N17.9", set()),
    ],
)
def test_disease_groups(code, expected):
    assert set(added(condition(code))) == expected


def test_history_counts_only_where_the_harm_lasts():
    over = {"clinical": "resolved", "abatementDateTime": "2022"}
    assert added(condition("22298006", **over), condition("I63.9", **over)) == {
        "heart_disease": 1,
        "stroke": 1,
    }
    assert added(condition("254837009", **over), condition("Z85.3")) == {}


def test_a_chronic_disease_written_down_days_later_joins_the_latest_values():
    presentation = inpatient(condition(DIABETES, None, recordedDate=when(50)), at=60)
    assert (presentation.at_index["diabetes"].value, presentation.latest["diabetes"].value) == (
        0,
        1,
    )


def test_a_history_that_is_mostly_uncoded_rules_nothing_out():
    local = [condition(coded(code, "urn:local") | {"text": code}) for code in ("DM2", "HTN")]
    presentation = inpatient(*local)
    assert "diabetes" not in presentation.at_index
    assert "no known code" in presentation.assumptions[0]


def test_vaccination():
    assert "vaccine_doses" not in values()
    assert values(dose(-90 * DAYS, "140"))["vaccine_doses"] == 0
    assert values(dose(-90 * DAYS), dose(-90 * DAYS + 1), dose(2))["vaccine_doses"] == 1
    third = dose(-90 * DAYS, protocolApplied=[{"doseNumberPositiveInt": 3}])
    assert values(third)["vaccine_doses"] == 3
    assert "vaccine_doses" not in values(dose(-90 * DAYS, vaccineCode={"text": "Booster"}))


@pytest.mark.parametrize(
    ("statement", "word"),
    [
        (condition("77386006", -100 * DAYS), "Pregnant"),
        (answered("82810-3", "77386006"), "Pregnant"),
        (condition("Z94.0"), "Immunosuppressed"),
        (condition("Z99.2"), "dialysis"),
        (answered(DEVICE, "706172005", at=5), "Ventilated"),
        (condition("Z99.11", 5), "Ventilated"),
    ],
)
def test_cautions(statement, word):
    assert [word in caution for caution in inpatient(statement).cautions] == [True]


def test_an_old_pregnancy_left_active_is_none():
    assert inpatient(condition("77386006", -500 * DAYS)).cautions == ()


def test_latest_values_and_the_course_between():
    pulses = [observation(PULSE, 80 + hour, "/min", at=hour) for hour in range(41)]
    presentation = inpatient(observation(CRP, 50, "mg/L", at=0), *pulses, at=40)
    assert numbers(presentation.latest) == numbers(presentation.at_index) | {"heart_rate": 120}
    assert presentation.course == tuple(
        (moment(hour), {"heart_rate": 80 + hour}) for hour in (10, 20, 30)
    )


def test_deterioration_shows_within_the_first_hours():
    presentation = inpatient(observation(SPO2, 96, "%", at=0), observation(SPO2, 85, "%", at=2))
    assert (presentation.at_index["spo2"].value, presentation.latest["spo2"].value) == (96, 85)


def test_a_first_value_days_into_the_stay_is_no_admission_value():
    presentation = inpatient(observation(CRP, 200, "mg/L", at=3 * DAYS), at=4 * DAYS)
    assert "crp" not in presentation.at_index
    assert presentation.latest["crp"].value == 200


def test_a_long_list_of_things_set_aside_is_cut_short():
    ignored = inpatient(*(observation("2089-1", 99, "mg/dL") for _ in range(100))).ignored
    assert len(ignored) == 26
    assert ignored[-1].reason.startswith("75 more")


@pytest.mark.parametrize("text", ["80/40 mmHg", " 80 / 40mm[Hg]", "80/40 mm Hg"])
def test_a_blood_pressure_as_text(text):
    read = numbers(inpatient(observation("85354-9", valueString=text)).at_index)
    assert (read["systolic_bp"], read["diastolic_bp"]) == (80, 40)


@pytest.mark.parametrize("text", ["80/40", "80/palp", "80 mmHg", "80/40/53 mmHg", "40/80 mmHg"])
def test_an_unclear_blood_pressure_is_not_hidden_by_an_older_one(text):
    chart = inpatient(blood_pressure(130, 80), observation("55284-4", valueString=text, at=3))
    assert chart.latest is None
    assert UNREAD_VITALS in chart.assumptions
