"""From a hook's prefetch to the card: a sick or half-read chart never reads as plain low risk."""

from datetime import UTC

import pytest

from cds_hooks.cards.policy import CardPolicy
from cds_hooks.cards.topics import covers
from cds_hooks.cards.writer import CardWriter
from cds_hooks.pages.links import ExplanationSettings, Links
from covid_risk.shipped import CONFIG, MODELS
from fhir_mapping.envelopes import chart_from_prefetch
from fhir_mapping.present import present
from fhir_mapping.searches import as_prefetch
from modeling.assess import assess, load_models
from tests.support.fhir import (
    DAYS,
    FIO2,
    FLOW,
    ICD,
    LOINC,
    PULSE,
    SNOMED,
    SPO2,
    bundle,
    catalogue,
    coded,
    component,
    condition,
    covid,
    encounter,
    moment,
    observation,
    patient,
    shipped_terminology,
    swab,
)

FAILED = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "timeout"}]}
CUT_SHORT = bundle([], "searchset", link=[{"relation": "next", "url": "https://ehr.example/2"}])
WELL = [observation(SPO2, 97, "%"), observation(FIO2, 21, "%"), observation(PULSE, 70, "/min")]
ADMITTED = [encounter(), covid()]
# The site hides its low band, and the cut-offs put every patient in it, whatever the model.
WRITER = CardWriter(CONFIG, catalogue(), CardPolicy(lowest_band="high"), UTC)


@pytest.fixture(scope="module")
def models():
    folders = {setting: MODELS / setting for setting in ("hospital", "community")}
    return load_models(CONFIG, folders, bands=dict.fromkeys(folders, (0.97, 0.98, 0.99)))


@pytest.fixture
def assessed(models):
    def call(*resources, at=6, **instead):
        prefetch = as_prefetch([patient(birthDate="1980-01-01"), *resources]) | instead
        chart = chart_from_prefetch("p", None, prefetch)
        return assess(present(chart, moment(at), shipped_terminology()), models)

    return call


def named(code, system, display):
    return {"coding": [{"system": system, "code": code, "display": display}]}


@pytest.mark.parametrize(
    "harmless",
    [
        [],
        [observation(PULSE, 70, "pulses", at=0)],  # read again since
        [observation(PULSE, 700, "/min", at=2, status="entered-in-error")],
        [observation(PULSE, 70, "/min", at=None, subject={"reference": "Patient/other"})],
        [observation("29463-7", 70, "stone", at=2)],
        [observation(FLOW, 4, "L/min", at=-1)],  # on room air since
    ],
)
def test_a_well_patient_stays_under_the_sites_lowest_band(assessed, harmless):
    assert WRITER.card(assessed(*ADMITTED, *WELL, *harmless)) is None


@pytest.mark.parametrize(
    ("resources", "options", "said"),
    [
        ([], {"vitals": FAILED}, "vitals not retrieved"),
        (WELL, {"vitals": CUT_SHORT}, "vitals only partly retrieved"),
        ([], {"vitals": None}, "no vitals found"),
        (WELL, {"labs": FAILED}, "labs not retrieved"),
        ([*WELL, swab()], {"conditions": None}, "history unknown"),
        ([*WELL, condition({"text": "Metastatic cancer"})], {}, "history unknown"),
        (WELL, {"at": 5 * DAYS + 2}, "vitals are 5 days old"),
        ([*WELL, observation(SPO2, 82, "pct", at=3)], {}, "some vitals unreadable"),
        ([observation(SPO2, 82, "%", at=None)], {}, "some vitals unreadable"),
        ([observation(SPO2, 82, "%", status=None)], {}, "some vitals unreadable"),
        ([*WELL, observation(FLOW, 15, "L/min", at=3)], {}, "on more oxygen than was scored"),
        ([*WELL, condition("Z99.11", 2)], {}, "mechanical ventilation"),
        ([*WELL, condition("J80", 2)], {}, "respiratory failure"),
        ([*WELL, observation("2823-3", 7.1, "mmol/L")], {}, "potassium 7.1 mmol/L"),
    ],
)
def test_the_summary_says_what_a_low_band_leaves_out(assessed, models, resources, options, said):
    assessment = assessed(*ADMITTED, *resources, **options)
    card = WRITER.card(assessment)
    assert f", but {said}" in card["summary"]
    assert not covers("covidRiskLow", card["source"]["topic"]["code"])
    links = Links(ExplanationSettings(), "https://cds.example.org", models)
    on_the_page = links.open(links.url(assessment).partition("#")[2])
    assert WRITER.card(on_the_page)["summary"] == card["summary"]


def test_an_outpatients_card_says_what_the_model_did_not_read(assessed):
    sick = [observation(SPO2, 84, "%"), observation("2524-7", 7, "mmol/L")]
    detail = WRITER.card(assessed(encounter(kind="AMB"), covid(), *sick))["detail"]
    assert "not in this estimate:** oxygen saturation 84%, lactate 7.0 mmol/L." in detail


def test_oxygen_started_after_the_last_saturation_counts_in_news2_alone(assessed):
    assessment = assessed(*ADMITTED, *WELL, observation(FLOW, 15, "L/min", at=3))
    assert assessment.bedside.news2.low == 2
    assert assessment.presentation.latest["fio2"].value == 21


@pytest.mark.parametrize(
    "unreadable",
    [component(FLOW, 10, "litres"), {"code": coded("107117-4"), "valueString": "OxyMask"}],
)
def test_a_default_fio2_beside_unreadable_support_is_not_room_air(assessed, unreadable):
    saturation = observation(SPO2, 95, "%", component=[component(FIO2, 21, "%"), unreadable])
    assert not {"fio2", "on_oxygen"} & assessed(*ADMITTED, saturation).presentation.at_index.keys()


@pytest.mark.parametrize(
    "sign",
    [
        swab(code=named("96986-5", LOINC, "SARS-CoV-2 (COVID-19) N gene [Presence] in Nose")),
        swab("720735008"),
        condition(named("1240521000000100", SNOMED, "Otitis media caused by SARS-CoV-2"), 0),
        condition(named("B34.2", ICD, "COVID-19"), 0),
        condition({"coding": [{"code": "U07.1"}]}, 0),
        encounter(reasonCode=[coded("840539006")]),
    ],
)
def test_covid_that_cannot_be_confirmed_gets_a_card_with_its_news2(assessed, sign):
    card = WRITER.card(assessed(encounter(), sign, observation(SPO2, 84, "%")))
    assert card["indicator"] == "warning"
    assert "could not be scored" in card["summary"]
    assert sign["id"] in card["detail"]


@pytest.mark.parametrize(
    "look_alike",
    [
        swab(code=named("94563-4", LOINC, "SARS-CoV-2 (COVID-19) IgG Ab [Presence] in Serum")),
        condition(named("Z20.822", ICD, "Contact with and (suspected) exposure to COVID-19"), 0),
        condition("B34.2", 0),
        covid(None, meta={"lastUpdated": "2021-02-01T09:00:00Z"}),
        encounter(-10 * DAYS, -5 * DAYS, reasonCode=[coded("840539006")]),
    ],
)
def test_what_only_resembles_current_covid_gets_no_card(assessed, look_alike):
    assert assessed(encounter(), look_alike).status == "not-eligible"


def test_a_chronic_disease_whose_onset_is_the_time_of_charting_counts(assessed):
    charted = [condition(code, 2) for code in ("J44.9", "N18.4", "I50.22")]
    values = assessed(*ADMITTED, *charted).presentation.at_index
    assert [values[f"{organ}_disease"].value for organ in ("lung", "kidney", "heart")] == [1, 1, 1]


@pytest.mark.parametrize(("code", "caution"), [("Z3A.32", "Pregnant"), ("Z99.2", "On dialysis")])
def test_a_caution_is_given_whenever_its_condition_was_charted(assessed, code, caution):
    presentation = assessed(*ADMITTED, condition(code, 3 * DAYS), at=4 * DAYS).presentation
    assert [each.partition(":")[0] for each in presentation.cautions] == [caution]
    assert presentation.at_index["kidney_disease"].value == 0


@pytest.mark.parametrize(
    ("code", "text", "name", "kept"),
    [
        ("30522-7", ">20 mg/L", "crp", False),
        ("48065-7", ">500 ng/mL", "d_dimer", False),
        ("30522-7", ">300 mg/L", "crp", True),
        ("1988-5", "<5 mg/L", "crp", True),
        ("98979-8", ">60 mL/min", "egfr", True),
    ],
)
def test_a_bound_open_towards_harm_is_not_read_as_a_mild_value(assessed, code, text, name, kept):
    presentation = assessed(*ADMITTED, observation(code, valueString=text)).presentation
    assert (name in presentation.at_index) == kept


def test_a_bound_that_settles_no_band_makes_a_bedside_score_a_range(assessed):
    scores = assessed(*ADMITTED, observation("22664-7", valueString=">10 mmol/L")).bedside
    (urea,) = (item for item in scores.four_c.items if item.label == "Urea")
    assert (urea.low, urea.high) == (1, 3)
