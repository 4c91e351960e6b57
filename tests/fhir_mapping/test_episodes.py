"""Who is eligible, for which model, from what time, and how the episode ended."""

import pytest

from fhir_mapping.envelopes import chart_from_prefetch, charts_in
from fhir_mapping.outcomes import episodes
from fhir_mapping.patient import race
from fhir_mapping.present import present
from fhir_mapping.searches import as_prefetch, earliest_needed
from tests.support.fhir import (
    CRP,
    DAYS,
    DIABETES,
    FLOW,
    HL7,
    NOT_DETECTED,
    PULSE,
    SNOMED,
    bundle,
    coded,
    codings,
    condition,
    covid,
    encounter,
    mapped,
    moment,
    observation,
    patient,
    shipped_terminology,
    site_terminology,
    swab,
    when,
)

FAILED = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "timeout"}]}
NEXT = [{"relation": "next", "url": "https://ehr.example/page/2"}]


def called(resources, at=6, named=None, **instead):
    prefetch = as_prefetch([patient(), *resources]) | instead
    prefetch = {key: value for key, value in prefetch.items() if value != "left out"}
    return present(chart_from_prefetch("p", named, prefetch), moment(at), shipped_terminology())


def crp(value, at):
    return observation(CRP, value, "mg/L", at=at)


@pytest.mark.parametrize(
    "evidence",
    [
        [covid(-10 * DAYS)],
        [condition("U07.1", "2024-03-10")],
        [condition("J12.82", None, recordedDate=when(0))],
        [swab()],
        [swab(code="94558-4", result="LA6576-8")],
        [observation("94500-6", valueString="Positive")],
        [
            observation(
                "94500-6", interpretation=[coded("POS", f"{HL7}/v3-ObservationInterpretation")]
            )
        ],
        [swab(), swab(NOT_DETECTED, at=3)],
        [covid("2021-01-05"), swab()],
        [covid(-20 * DAYS, abatementDateTime=when(-10 * DAYS)), swab()],
        [covid(abatementDateTime=when(2)), covid()],
        [covid("2024", recordedDate=when(0))],
    ],
)
def test_eligible(evidence):
    assert mapped(patient(), *evidence).eligibility == "eligible"


@pytest.mark.parametrize(
    "evidence",
    [
        [covid("2021-01-05")],
        [covid("2021"), encounter()],
        [covid("2021-01-05", recordedDate=when(0)), encounter()],
        [covid(None, onsetAge={"value": 70, "code": "a"})],
        [covid(clinical="resolved"), swab()],
        [covid(verification="refuted")],
        [covid(verification="provisional")],
        [covid(verification="entered-in-error")],
        [condition("U07.0", 0), condition("U07.2", 0), condition("Z20.822", 0)],
        [condition(codings("U09.9", "840539006"), 0)],
        [swab(NOT_DETECTED), swab("419984006")],
        [observation("94500-6", valueString="Not detected")],
        [observation("94500-6", status="registered")],
        [swab(status="entered-in-error")],
        [swab(at=-60 * DAYS)],
        [swab(at=7)],
        [swab(subject={"reference": "Patient/q"})],
    ],
)
def test_not_eligible(evidence):
    presentation = mapped(patient(), *evidence)
    assert presentation.eligibility == "not-eligible"
    assert "COVID-19" in presentation.reason


@pytest.mark.parametrize(
    "evidence",
    [
        [covid("last Tuesday")],
        [condition({"text": "COVID-19 pneumonia"}, 0)],
        [swab(coded("P", "urn:local"))],
        [swab(status="unknown")],
        [condition(coded("8.40539E+08", SNOMED) | {"text": "COVID-19"}, 0)],
        [swab(code=coded("COV", "urn:local") | {"text": "SARS-CoV-2 PCR"})],
        [covid(None), swab(at=-400 * DAYS)],
    ],
)
def test_what_may_be_covid_is_never_ruled_out(evidence):
    presentation = mapped(patient(), *evidence)
    assert presentation.eligibility == "insufficient-data"
    assert evidence[0]["id"] in presentation.reason


@pytest.mark.parametrize(
    "broken",
    [
        condition(DIABETES) | {"code": "U07.1"},
        swab() | {"code": None},
        "text",
        covid() | {"resourceType": "condition"},
        covid() | {"resourceType": "Condition "},
        covid() | {"resourceType": "Conditon"},
    ],
)
def test_an_unreadable_resource_leaves_eligibility_unknown(broken):
    assert mapped(patient(), condition(DIABETES), broken).eligibility == "unknown"
    assert mapped(patient(), covid(), broken).eligibility == "eligible"


@pytest.mark.parametrize("code", [coded("9912", "urn:local"), None])
def test_a_nameless_condition_is_in_doubt_only_while_it_could_be_current(code):
    nameless = condition(code, onset=0)
    assert mapped(patient(), nameless).eligibility == "insufficient-data"
    for change in (
        {"onsetDateTime": "2012-01-01"},
        {"verificationStatus": {"coding": [{"code": "entered-in-error"}]}},
        {"code": coded("274.9", "http://hl7.org/fhir/sid/icd-9-cm")},
    ):
        assert mapped(patient(), nameless | change).eligibility == "not-eligible"


def test_an_undated_diagnosis_is_scored_and_says_so():
    presentation = mapped(patient(), covid(None), encounter(), crp(50, 1))
    assert (presentation.index_time, presentation.at_index["crp"].value) == (moment(0), 50)
    assert "no exact date" in presentation.assumptions[0]
    old_visit = encounter(-400 * DAYS, -399 * DAYS, id="e")
    filed = covid(None, encounter={"reference": "Encounter/e"})
    assert mapped(patient(), filed, old_visit).eligibility == "not-eligible"


def test_a_chart_without_any_time_is_one_snapshot():
    presentation = mapped(patient(), covid(None), crp(50, None))
    assert (presentation.setting, presentation.at_index["crp"].value) == ("hospital", 50)


@pytest.mark.parametrize("key", ["conditions", "labs"])
@pytest.mark.parametrize("value", ["left out", FAILED, bundle([], link=NEXT), patient()])
def test_no_covid_needs_the_searches_that_could_show_it(key, value):
    assert called([]).eligibility == "not-eligible"
    assert called([], **{key: None}).eligibility == "not-eligible"
    assert called([], **{key: value}).eligibility == "unknown"
    assert (
        called([], patient=patient(birthDate="2020"), **{key: value}).eligibility == "not-eligible"
    )


def test_a_truncated_history_keeps_what_it_shows_and_rules_nothing_out():
    presentation = called([], conditions=bundle([covid(), condition(DIABETES)], link=NEXT))
    assert presentation.at_index["diabetes"].value == 1
    assert "hypertension" not in presentation.at_index


def test_truncated_observations_give_the_earliest_available():
    page = bundle([crp(90, 4 * DAYS), crp(70, 3 * DAYS)], link=NEXT)
    presentation = called([covid(), encounter()], at=5 * DAYS, labs=page)
    assert (presentation.index_complete, presentation.at_index["crp"].value) == (False, 70)
    assert earliest_needed(presentation, shipped_terminology()) < moment(-78)


def test_a_long_stay_is_not_dismissed_while_its_encounter_is_unknown():
    assert called([covid(), encounter()], at=50 * DAYS).eligibility == "eligible"
    assert called([covid()], at=50 * DAYS, encounters=FAILED).eligibility == "unknown"
    assert called([covid()], at=50 * DAYS).eligibility == "not-eligible"


@pytest.mark.parametrize(
    ("chart", "setting", "assumed"),
    [
        ([encounter(kind="EMER")], "hospital", False),
        ([encounter(0, 9 * DAYS)], "hospital", False),
        ([encounter(None)], "hospital", False),
        ([encounter("2024-03-10", "2024-03-10")], "hospital", False),
        ([encounter(kind="AMB"), crp(9, 1)], "community", False),
        ([encounter(-900 * DAYS), crp(9, 1)], "community", False),
        ([encounter(status="cancelled"), encounter(0, 1, "AMB")], "community", False),
        ([encounter(0, 2, "EMER")], "community", True),
        ([observation(PULSE, 80, "/min")], "community", True),
        ([crp(9, 1)], "hospital", True),
        ([observation(FLOW, 2, "L/min")], "hospital", True),
        (
            [encounter(**{"class": {"system": "urn:local", "code": "3"}}), crp(9, 1)],
            "hospital",
            True,
        ),
    ],
)
def test_setting(chart, setting, assumed):
    presentation = mapped(patient(), covid(), *chart)
    assert (presentation.setting, bool(presentation.assumptions)) == (setting, assumed)


def test_the_encounter_that_the_client_names():
    booked = encounter(status="planned", id="e")
    assert called([covid(), booked], named="e").setting == "hospital"
    assert called([covid(), booked]).setting == "community"


@pytest.mark.parametrize(
    ("chart", "index", "first_crp"),
    [
        pytest.param([covid(-5 * DAYS), encounter(0)], 0, 10, id="diagnosed at home"),
        pytest.param([covid(20), encounter(0)], 20, 10, id="swab reported next day"),
        pytest.param([covid(20), swab(at=1), encounter(0)], 1, 10, id="test before diagnosis"),
        pytest.param([covid(6 * DAYS), encounter(0)], 6 * DAYS, 60, id="caught in hospital"),
        pytest.param([covid(), encounter(0, 9, "EMER"), encounter(11)], 0, 10, id="via emergency"),
        pytest.param([covid(), encounter(0, 140), encounter(144)], 0, 10, id="transfer"),
        pytest.param([covid(), encounter(0, 72), encounter(144)], 144, 60, id="readmission"),
        pytest.param([covid(-300 * DAYS), swab(at=0), encounter(-1)], 0, 10, id="reinfection"),
        pytest.param([covid(), encounter(-99 * DAYS), encounter(144)], 144, 60, id="never closed"),
    ],
)
def test_index_time(chart, index, first_crp):
    results = crp(10, 1), crp(30, 3 * DAYS), crp(60, 6 * DAYS + 1), crp(70, 7 * DAYS)
    presentation = mapped(patient(), *chart, *results, at=7 * DAYS)
    assert presentation.index_time == moment(index)
    assert presentation.at_index["crp"].value == first_crp
    assert presentation.latest["crp"].value == 70


def test_a_transfer_within_a_stay_whose_encounter_is_still_open():
    ward, intensive_care = encounter(0), encounter(6 * DAYS)
    assert mapped(patient(), covid(), ward, intensive_care, at=7 * DAYS).index_time == moment(0)


def test_an_emergency_visit_left_open_ends_with_the_admission():
    chart = patient(), covid(), encounter(0, kind="EMER"), encounter(4, 30)
    assert mapped(*chart, at=40).setting == "community"
    assert outcomes(*chart) == [("hospital", "survived")]


def test_a_late_transfer_that_is_part_of_the_stay():
    unit = encounter(40 * DAYS, partOf={"reference": "Encounter/e"})
    presentation = mapped(patient(), covid(), encounter(id="e"), unit, at=41 * DAYS)
    assert presentation.index_time == moment(0)


def test_an_outpatient_is_first_measured_days_after_the_onset():
    visit = [covid(-4 * DAYS, recordedDate=when(0)), encounter(kind="AMB")]
    presentation = mapped(patient(), *visit, observation(PULSE, 130, "/min"))
    assert presentation.at_index["heart_rate"].value == 130


def test_a_bare_date_is_a_day_in_the_sites_zone():
    chart = patient(), covid("2024-03-11")
    assert mapped(*chart, at=6).eligibility == "not-eligible"
    sydney = site_terminology(time_zone="Australia/Sydney")
    assert mapped(*chart, at=6, terminology=sydney).eligibility == "eligible"


def test_times_keep_their_order_in_the_hour_that_the_clocks_repeat():
    earlier, later = "2024-11-03T01:50:00-04:00", "2024-11-03T01:10:00-05:00"
    values = mapped(
        patient(),
        covid("2024-11-02"),
        observation(CRP, 90, "mg/L", at=earlier),
        observation(PULSE, 130, "/min", at=later),
        at=239 * DAYS,
        terminology=site_terminology(time_zone="America/New_York"),
    ).at_index
    assert (values["heart_rate"].time - values["crp"].time).total_seconds() == 20 * 60
    assert values["heart_rate"].time.isoformat() == later


def outcomes(*resources, at=100 * DAYS):
    found = episodes(charts_in(bundle(resources))[0], moment(at), shipped_terminology())
    return [(each.presentation.setting, each.outcome) for each in found]


def left(disposition):
    return {"dischargeDisposition": coded(disposition, f"{HL7}/discharge-disposition")}


@pytest.mark.parametrize(
    ("death", "stays", "outcome"),
    [
        ({}, [encounter(0, 99)], "survived"),
        ({}, [encounter(0)], "open"),
        ({}, [encounter(0, 200 * DAYS)], "open"),
        ({}, [encounter(0, 99, hospitalization=left("exp"))], "died"),
        ({"deceasedDateTime": when(99)}, [encounter(0, 99)], "died"),
        ({"deceasedDateTime": when(3)}, [encounter(0, 3)], "died"),
        ({"deceasedDateTime": "2024-03-14"}, [encounter(0, 99)], "died"),
        ({"deceasedDateTime": when(99)}, [encounter(0)], "died"),
        ({"deceasedDateTime": when(200)}, [encounter(0, 50), encounter(51, 200)], "died"),
        ({"deceasedDateTime": when(20 * DAYS)}, [encounter(0, 99)], "survived"),
        ({"deceasedBoolean": True}, [encounter(0, 99)], "died"),
        ({"deceasedBoolean": True}, [encounter(0, 99, hospitalization=left("home"))], "survived"),
        ({"deceasedBoolean": True}, [encounter(0, 99), encounter(900, 901, "AMB")], "survived"),
    ],
)
def test_outcome_of_a_stay(death, stays, outcome):
    assert outcomes(patient(**death), covid(clinical="resolved"), *stays) == [("hospital", outcome)]


def test_a_discharge_as_deceased_is_a_death():
    chart = patient(), covid(), encounter(0, 99, hospitalization=left("exp"))
    assert mapped(*chart).eligibility == "eligible"
    assert mapped(*chart, at=100).reason == "The patient has died."


def test_a_patient_known_only_by_reference_does_not_vanish():
    charts = charts_in(bundle([patient(id="a"), patient(id="b"), covid()]))
    last = present(charts[-1], moment(6), shipped_terminology())
    assert (last.patient, last.eligibility) == ("p", "insufficient-data")


def test_outcomes_outside_hospital():
    assert outcomes(patient(), covid()) == [("community", "survived")]
    assert outcomes(patient(), covid(), at=10 * DAYS) == [("community", "open")]
    assert outcomes(patient(deceasedDateTime=when(9 * DAYS)), covid()) == [("community", "died")]
    admitted_later = covid(), encounter(5 * DAYS, 40 * DAYS)
    assert outcomes(patient(deceasedDateTime=when(40 * DAYS)), *admitted_later) == [
        ("community", "died"),
        ("hospital", "died"),
    ]


def test_each_infection_is_an_episode_and_other_stays_are_none():
    stays = encounter(-300 * DAYS, -295 * DAYS), encounter(-99 * DAYS, -98 * DAYS), encounter(0)
    assert outcomes(patient(), swab(at=-300 * DAYS), swab(), *stays) == [
        ("hospital", "survived"),
        ("hospital", "open"),
    ]
    assert outcomes(patient(birthDate="2015"), swab(), *stays) == []


def test_an_episode_has_the_values_that_the_service_gave():
    chart = [patient(), covid(), encounter(0, 99), crp(10, 20), crp(90, 50), condition(DIABETES)]
    (episode,) = episodes(charts_in(bundle(chart))[0], moment(999), shipped_terminology())
    assert episode.presentation.at_index == mapped(*chart, at=60).at_index
    assert (episode.end, episode.encounter) == (moment(99), chart[2]["id"])


def test_race_is_read_for_reports():
    category = {"url": "ombCategory", "valueCoding": {"code": "2028-9", "display": "Asian"}}
    url = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-race"
    assert race(charts_in(patient(extension=[{"url": url, "extension": [category]}]))[0]) == "Asian"
    assert race(charts_in(patient())[0]) is None
