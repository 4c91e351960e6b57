"""Ways in which real charts mislead a mapping, each on a small chart of our own."""

import pytest

from fhir_mapping.envelopes import chart_from_prefetch, charts_in
from fhir_mapping.present import present
from modeling.errors import InputError
from modeling.presentation import numbers
from tests.support.fhir import (
    COUGH,
    CRP,
    DAYS,
    DETECTED,
    DIABETES,
    FIO2,
    FLOW,
    HEART_FAILURE,
    HL7,
    NOT_DETECTED,
    PULSE,
    SNOMED,
    SPO2,
    added,
    answered,
    blood_pressure,
    bundle,
    coded,
    codings,
    component,
    condition,
    covid,
    dose,
    encounter,
    inpatient,
    mapped,
    moment,
    observation,
    patient,
    quantity,
    reasons,
    resource,
    set_aside,
    shipped_terminology,
    swab,
    values,
    when,
)

# Time and leakage


def test_a_lifetime_is_read_as_it_stood_at_the_as_of_time():
    chart = [
        patient(),
        encounter(0, 10 * DAYS),
        covid(clinical="resolved", abatementDateTime=when(10 * DAYS)),
        swab(),
        swab(NOT_DETECTED, at=12 * DAYS),
        observation(CRP, 3, "mg/L", at=-400 * DAYS),
    ]
    during = mapped(*chart)
    assert (during.eligibility, during.setting) == ("eligible", "hospital")
    assert "crp" not in during.at_index
    assert reasons(during) == {"too-old"}
    assert "resolved" in mapped(*chart, at=11 * DAYS).reason
    assert mapped(*chart, at=-1).eligibility == "not-eligible"


def test_the_dead_are_not_scored_and_a_code_counts_only_in_its_place():
    chart = [patient(deceasedDateTime=when(5 * DAYS)), encounter(), covid()]
    assert mapped(*chart).eligibility == "eligible"
    assert mapped(*chart, at=6 * DAYS).reason == "The patient has died."
    assert mapped(patient(), answered("69453-9", "840539006")).eligibility == "not-eligible"


def test_a_complication_is_no_comorbidity():
    for late in (
        condition(HEART_FAILURE, 5 * DAYS),
        condition(HEART_FAILURE, 3),
        condition(HEART_FAILURE, None, recordedDate=when(5 * DAYS)),
    ):
        assert set_aside(late, at=6 * DAYS) == {"complication"}
    assert added(condition(HEART_FAILURE, None, recordedDate=when(3))) == {"heart_disease": 1}


def test_a_confirmed_suspicion_is_a_suspicion():
    presentation = mapped(patient(), condition("840544004", 0))
    assert presentation.eligibility == "not-eligible"
    assert "suspected" in presentation.reason


def test_a_tie_goes_to_the_worse_value_and_the_window_surrounds_admission():
    pair = [observation(SPO2, 87.23, "%"), observation(SPO2, 82.35, "%")]
    assert added(*pair) == added(*reversed(pair)) == {"spo2": 82}
    triage = observation(PULSE, 120, "/min", at=-1.5)
    assert added(triage, observation(PULSE, 80, "/min")) == {"heart_rate": 120}


def test_times_are_instants_and_partial_dates_are_intervals():
    earlier = observation(CRP, 10, "mg/L", at="2024-03-10T15:30:00+02:00")
    later = observation(CRP, 20, "mg/L", at="2024-03-10T15:00:00+01:00")
    assert added(later, earlier) == {"crp": 10}
    assert added(observation(CRP, 30, "mg/L", at="2024-03-10")) == {"crp": 30}
    assert added(condition(DIABETES, "2015")) == {"diabetes": 1}
    assert set_aside(observation(CRP, 30, "mg/L", at="2024-03")) == {"undated"}


def test_period_and_issued_give_a_time():
    period = {"start": when(1), "end": when(2)}
    assert added(observation(CRP, 9, "mg/L", at=None, effectivePeriod=period)) == {"crp": 9}
    assert added(observation(CRP, 9, "mg/L", at=None, issued=when(2))) == {"crp": 9}
    assert set_aside(observation(CRP, 9, "mg/L", at=None)) == {"undated"}


@pytest.mark.parametrize(
    "abatement",
    [
        {"abatementAge": quantity(54, "a")},
        {"abatementString": "some years ago"},
        {"abatementPeriod": {"start": "2019", "end": "2020"}},
        {"abatementRange": {"low": quantity(50, "a")}},
    ],
)
def test_any_abatement_ends_a_condition(abatement):
    cancer = condition("363346000", None, onsetAge=quantity(52, "a"), **abatement)
    assert set_aside(cancer) == {"resolved"}


def test_text_alone_is_reported_and_never_classified():
    asthma = condition({"text": "Asthma"}, None, onsetString="childhood")
    assert reasons(inpatient(asthma)) == {"unmapped-code"}
    assert "asthma" not in values(asthma)  # neither present nor absent


def test_a_cause_of_death_is_no_comorbidity():
    assert set_aside(condition("I21.9", category=[coded("79378-6")])) == {"cause-of-death"}


# Units and values


def test_an_implausible_value_is_not_rescaled():
    wrong = observation("2885-2", 79.7, "g/dL"), observation("718-7", 45, "g/dL")
    assert set_aside(*wrong) == {"implausible-value"}
    assert added(*wrong, observation("718-7", 9, "g/dL", at=2)) == {"hemoglobin": 9}


def test_a_fraction_of_inspired_oxygen_called_a_percentage():
    assert added(observation(FIO2, 0.42, "%")) == {"fio2": 42, "on_oxygen": 1}
    assert set_aside(observation(FIO2, 5, "%")) == {"implausible-value"}


def test_the_unit_decides_and_not_the_code():
    assert added(
        observation("2160-0", valueQuantity={"value": 0.09, "unit": "mmol/L"}),
        observation("3094-0", valueQuantity={"value": 6, "unit": "mmol/L"}),
    ) == {"creatinine": 1.02, "urea": 6}


def test_a_unit_is_its_ucum_code_or_else_its_text():
    in_snomed = {"value": 28, "unit": "mmol/L", "system": SNOMED, "code": "258813002"}
    assert added(observation("1963-8", valueQuantity=in_snomed)) == {"bicarbonate": 28}
    assert added(
        observation("6301-6", 1.3), observation("2744-1", 7.3), observation("9269-2", 14)
    ) == {
        "inr": 1.3,
        "ph": 7.3,
        "gcs": 14,
        "confusion": 1,
    }
    assert set_aside(observation(CRP, 12)) == {"unknown-unit"}


def test_a_code_that_conflicts_with_its_text_wins_and_says_so():
    conflict = observation(CRP, valueQuantity=quantity(12, "mg/dL") | {"unit": "mg/L"})
    crp = inpatient(conflict).at_index["crp"]
    assert crp.value == 120
    assert "disagrees" in crp.note
    assert added(observation("6690-2", 7.5, "/nL")) == {"wbc": 7.5}


def test_a_bound_stays_a_bound():
    parts = [
        {"code": coded(code), "valueQuantity": quantity(60, "mL/min/{1.73_m2}", comparator=">")}
        for code in ("48643-1", "48642-3")
    ]
    egfr = inpatient(observation("33914-3", component=parts)).at_index["egfr"]
    assert (egfr.value, egfr.comparator) == (60, ">")


def test_both_egfr_spellings_and_two_kinds_of_rdw():
    assert added(
        observation("33914-3", 45, "mL/min"),
        observation("788-0", 14, "%"),
        observation("21000-5", 44, "fL"),
    ) == {"egfr": 45, "rdw": 14, "rdw_sd": 44}


def test_other_measures_are_converted_and_blood_is_not_assumed_arterial():
    assert added(
        observation("11557-6", 6.2, "kPa"),
        observation("29463-7", 185, "[lb_av]"),
        observation("8302-2", 66.9, "[in_i]"),
    ) == {"blood_pco2": 47, "weight": 83.9, "height": 170, "bmi": 29}


@pytest.mark.parametrize(
    "value",
    [
        {"valueRange": {"low": quantity(60, "/min"), "high": quantity(90, "/min")}},
        {"valueRatio": {"numerator": {"value": 1}, "denominator": {"value": 128}}},
        {"valueString": "regular"},
        {"valueSampledData": {"data": "60 61"}},
    ],
)
def test_a_value_need_not_be_a_quantity(value):
    assert set_aside(observation(PULSE, **value)) == {"not-a-number"}


def test_pressures_go_by_code_and_must_be_in_order():
    expected = {"systolic_bp": 120, "diastolic_bp": 60, "mean_arterial_pressure": 80}
    assert added(blood_pressure(120, 60)) == expected
    assert set_aside(blood_pressure(53, 104)) == {"implausible-value"}
    assert added(blood_pressure(53, 104), blood_pressure(120, 60)) == expected


# Codes and status


@pytest.mark.parametrize(
    ("code", "text", "unit"),
    [("1971-1", "Bilirubin", "mg/dL"), ("59576-9", "BMI", "%"), ("30405-5", "WBC", "10*9/L")],
)
def test_a_name_matches_nothing(code, text, unit):
    assert set_aside(observation(coded(code) | {"text": text}, 20, unit)) == {"unmapped-code"}


def test_every_coding_is_scanned_and_the_status_counts():
    code = codings(coded("T", "urn:local"), "8310-5")
    assert added(observation(code, 39, "Cel")) == {"temperature": 39}
    for status in ("entered-in-error", "cancelled", "registered"):
        assert set_aside(observation(code, 39, "Cel", status=status)) == {"status"}
    for status in ("unknown", None):
        assert set_aside(observation(code, 39, "Cel", status=status)) == {"no-status"}
    early = observation(code, 40, "Cel", status="preliminary")
    assert inpatient(early).at_index["temperature"].note == "preliminary"
    assert added(early, observation(code, 39, "Cel", status="corrected")) == {"temperature": 39}


def test_a_missing_value_is_not_zero():
    absent = {"dataAbsentReason": coded("not-performed", f"{HL7}/data-absent-reason")}
    parts = [component("8480-6", 107, "mm[Hg]"), {"code": coded("8462-4"), **absent}]
    assert added(observation("85354-9", component=parts)) == {"systolic_bp": 107}
    assert set_aside(observation(CRP, **absent)) == {"no-value"}


def test_a_saturation_is_read_with_its_oxygen():
    on_six_litres = observation(SPO2, 95, "%", component=[component(FLOW, 6, "L/min")])
    assert added(on_six_litres) == {"spo2": 95, "oxygen_flow": 6, "fio2": 44, "on_oxygen": 1}
    from_a_gas = observation("2708-6", 95, "%"), observation(FIO2, 50, "%")
    assert added(*from_a_gas) == {"spo2": 95, "fio2": 50, "on_oxygen": 1}


def test_only_exact_codes_match_and_a_resource_gives_one_value():
    assert added(observation(codings("8339-4", "29463-7", "27113001"), 80, "kg")) == {"weight": 80}
    assert set_aside(observation("33438-3", 18, "/min")) == {"unmapped-code"}
    assert set_aside(observation(codings(PULSE, "9279-1"), 40, "/min")) == {"ambiguous-code"}


def test_a_symptom_code_with_the_value_absent():
    assert added(answered("249497008", "2667000")) == {"vomiting": 0}


@pytest.mark.parametrize(
    "code",
    ["312824007", "Z80.0", "315016007", "15777000", "R73.03", "O24.4", "I27.0", "C44.3", "E66.3"],
)
def test_what_only_resembles_a_comorbidity(code):
    assert added(condition(code)) == {}


def test_a_relative_or_a_differential_gives_no_comorbidity():
    assert set_aside(condition(codings("Z83.3", DIABETES))) == {"family-history"}
    assert set_aside(condition(DIABETES, verification="differential")) == {"unconfirmed"}
    assert added(resource("FamilyMemberHistory", condition=[{"code": coded(DIABETES)}])) == {}


def test_statuses_may_be_missing_or_coded_twice():
    assert added(condition(DIABETES, clinical=None, verification=None)) == {"diabetes": 1}
    twice = codings("410594000", coded("refuted", f"{HL7}/condition-ver-status"))
    assert added(condition(DIABETES, verificationStatus=twice)) == {}


@pytest.mark.parametrize(("letter", "diabetes"), [("G", 1), ("V", 0), ("A", 0), ("Z", 0)])
def test_german_certainty(letter, diabetes):
    code = coded("E11.90†", "http://fhir.de/CodeSystem/bfarm/icd-10-gm")
    url = "http://fhir.de/StructureDefinition/icd-10-gm-diagnosesicherheit"
    code["coding"][0]["extension"] = [{"url": url, "valueCoding": {"code": letter}}]
    assert values(condition(code))["diabetes"] == diabetes


def test_detected_means_nothing_without_the_test():
    for code in ("11475-1", "92142-9", "95422-2", "94563-4"):
        assert mapped(patient(), swab(code=code)).eligibility == "not-eligible"
    organism = [{"code": coded("41852-5"), "valueCodeableConcept": coded("840533007")}]
    named = swab(DETECTED, code="11475-1", component=organism)
    assert mapped(patient(), named).eligibility == "eligible"
    denied = swab(NOT_DETECTED, code="11475-1", component=organism)
    assert mapped(patient(), denied).eligibility == "not-eligible"


def test_only_doses_given_count_and_a_vaccine_is_no_infection():
    doses = [dose(-300 * DAYS, "207"), dose(-200 * DAYS), dose(-99 * DAYS, status="not-done")]
    assert added(*doses, dose(-50 * DAYS, "140")) == {"vaccine_doses": 2}
    assert mapped(patient(), condition(DIABETES), dose(-1)).eligibility == "not-eligible"


def test_the_coma_scale_is_its_total_or_else_all_three_parts():
    answers = {"9267-6": "LA6555-2", "9270-0": "LA6560-2", "9268-4": "LA6566-9"}
    parts = [{"code": coded(q), "valueCodeableConcept": coded(a)} for q, a in answers.items()]
    assert values(observation("9269-2", 13, "{score}", component=parts))["gcs"] == 13
    assert values(observation("9269-2", component=parts))["gcs"] == 12
    assert "gcs" not in values(observation("9269-2", component=parts[:2]))
    items = [{"linkId": "1.1", "answer": [{"valueInteger": 3}]}]
    uncoded = resource("QuestionnaireResponse", status="completed", authored=when(1), item=items)
    assert set_aside(uncoded) == {"unmapped-code"}


# Patients and envelopes


def test_sex_may_be_an_extension_and_unknown_is_not_female():
    url = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-individual-sex"
    stated = [{"url": url, "valueCoding": {"system": SNOMED, "code": "248153007"}}]
    assert mapped(patient(gender=None, extension=stated), covid()).at_index["male"].value == 1
    assert "male" not in mapped(patient(gender="other"), covid()).at_index
    ageless = mapped(patient(birthDate=None), covid())
    assert ageless.eligibility == "insufficient-data"
    assert "date of birth" in ageless.reason


def test_age_is_that_at_the_as_of_time_and_death_has_two_forms():
    assert "child" in mapped(patient(birthDate="2006-03-11"), covid()).reason
    assert mapped(patient(birthDate="2006-03-10"), covid()).at_index["age"].value == 18
    assert mapped(patient(birthDate="1923"), covid()).at_index["age"].value == 100
    for death in ({"deceasedBoolean": True}, {"deceasedDateTime": "2024-03-10"}):
        assert mapped(patient(**death), covid()).eligibility == "not-eligible"


@pytest.mark.parametrize(
    ("subject", "ours"),
    [
        ({"reference": "urn:uuid:5f1c"}, True),
        ({"reference": "https://ehr.example/R4/Patient/p"}, True),
        ({"reference": "Patient/p/_history/2"}, True),
        ({"identifier": {"system": "urn:mrn", "value": "7"}}, True),
        ({"identifier": {"system": "urn:mrn", "value": "8"}}, False),
        ({"reference": "Patient/pp"}, False),
        ({"reference": "Group/p"}, False),
    ],
)
def test_subjects_are_resolved(subject, ours):
    person = patient(identifier=[{"system": "urn:mrn", "value": "7"}])
    document = bundle([person, covid(), observation(CRP, 9, "mg/L", subject=subject)])
    document["entry"][0]["fullUrl"] = "urn:uuid:5f1c"
    presentation = present(charts_in(document)[0], moment(6), shipped_terminology())
    assert ("crp" in presentation.at_index) == ours
    assert reasons(presentation) == (set() if ours else {"other-subject"})


def test_a_bundle_of_several_patients():
    other = {"reference": "Patient/q"}
    charts = charts_in(bundle([covid(subject=other), patient(), patient(id="q")]))
    found = {c.patient: present(c, moment(6), shipped_terminology()).eligibility for c in charts}
    assert found == {"p": "not-eligible", "q": "eligible"}


def test_a_server_warning_is_surfaced():
    issue = {"severity": "warning", "code": "not-found", "details": {"text": "No such MRN"}}
    warning = {"resourceType": "OperationOutcome", "issue": [issue]}
    with pytest.raises(InputError, match="No such MRN"):
        charts_in(bundle([warning], "searchset"))
    assert set_aside(warning) == {"server-warning"}


def test_neither_null_nor_an_absent_key_proves_no_comorbidities():
    wrapped = {"response": {"status": "200 OK"}, "resource": patient()}
    for conditions in ({"conditions": None}, {}):
        chart = chart_from_prefetch("p", None, {"patient": wrapped, "labs": swab(), **conditions})
        presentation = present(chart, moment(6), shipped_terminology())
        assert numbers(presentation.at_index) == {"age": 73, "male": 0}
    with pytest.raises(InputError, match="patientId"):
        charts_in({"hook": "patient-view", "context": {}})


def test_statuses_as_strings_and_patient_for_subject():
    old = {"subject": None, "patient": {"reference": "Patient/p"}, "clinicalStatus": "active"}
    presentation = inpatient(
        condition(DIABETES, verificationStatus="confirmed", **old),
        condition(COUGH, 0, verificationStatus="refuted", **old),
    )
    assert [presentation.at_index[name].value for name in ("diabetes", "cough")] == [1, 0]
    assert any("not FHIR R4" in line for line in presentation.assumptions)
