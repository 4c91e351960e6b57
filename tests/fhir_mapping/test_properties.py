"""What must hold for any chart."""

import copy
import gc
import os
import random
from functools import cache
from zoneinfo import ZoneInfo

import msgspec
import pytest
from fhir.resources.R4B.bundle import Bundle
from hypothesis import given
from hypothesis import strategies as st

from covid_risk.site import load_site
from covid_risk.wiring import load_engine
from fhir_mapping.envelopes import charts_in
from fhir_mapping.outcomes import episodes
from fhir_mapping.patient import race
from fhir_mapping.present import present
from fhir_mapping.searches import as_prefetch
from fhir_mapping.survey import survey
from fhir_mapping.synthetic import patient_resources, transaction
from modeling.assess import assess
from modeling.errors import InputError
from modeling.presentation import numbers
from modeling.units import conversion
from tests.support import fhir
from tests.support.fhir import ADMITTED, bundle, catalogue, coded, moment, shipped_terminology

TERMINOLOGY = shipped_terminology()
MEASURED = [
    name
    for name, feature in catalogue().items()
    if feature.group in ("vital", "lab") and feature.kind == "number"
]
DISEASES = ["hypertension", "diabetes", "asthma", "dementia", "cancer", "obesity", "hiv"]
ZONES = [ZoneInfo(name) for name in ("UTC", "America/New_York", "Asia/Kolkata")]
FAULTS_PER_ELEMENT = int(os.environ.get("COVID_RISK_FUZZ", 1))  # raise it for a long run
# Seeds rather than drawn structures: a chart has hundreds of choices, and none needs shrinking.
seeded = given(st.integers(0, 2**32).map(random.Random))


@cache
def models():
    return load_engine(load_site(None)).models


def presented(document):
    (chart,) = charts_in(document)
    return present(chart, moment(48), TERMINOLOGY)


def features(presentation):
    return numbers(presentation.at_index), numbers(presentation.latest or {}), presentation.course


def assert_same(one, other):
    assert repr(features(one)) == repr(features(other))  # as text, since a course can hold NaN
    risks = [assess(each, models(), explain=False).worse.probability for each in (one, other)]
    assert risks[0] == risks[1]


def draw_facts(draw):
    results = []
    for name in draw.sample(MEASURED, 30):
        feature = catalogue()[name]
        low, high = feature.usual or feature.plausible
        low = max(low, feature.plausible[0])
        for hour in draw.sample([-2, 1, 1, 1, 5, 30, 40], draw.randint(1, 3)):
            results.append((name, feature.rounded(draw.uniform(low, high)), hour))
    return results, draw.sample(DISEASES, 3)


def written(results, diseases, draw):
    """The same facts in any of their codes, systems' aliases, units and time zones."""
    systems, chart = (
        TERMINOLOGY.vocabulary.systems,
        [fhir.patient(), fhir.encounter(), fhir.covid()],
    )
    for name, value, hour in results:
        feature, codes = catalogue()[name], TERMINOLOGY.features[name]
        options = [("loinc", code, None) for code in codes.loinc if code != "59410-1"]
        options += [("snomed", code, None) for code in codes.snomed]
        options += [("loinc", code, b) for b, loincs in codes.by_basis.items() for code in loincs]
        system, code, basis = draw.choice([each for each in options if each[2] or feature.units])
        family = feature.families[draw.choice([*(feature.units | feature.bases.get(basis, {}))])]
        ucum, unit = draw.choice(list(family.items()))
        spelling = draw.choice([ucum, *unit.spellings])
        factor, zero, _ = conversion(feature, spelling, basis)
        number = value / factor + zero
        result = draw.choice(
            [
                {"valueQuantity": {"value": number, "unit": spelling}},
                {"valueQuantity": fhir.quantity(number, spelling)},
                {"valueString": f"{number:.18f} {spelling}"},
            ]
        )
        part = {"code": coded(code, draw.choice(systems[system])), **result}
        time = moment(hour).astimezone(draw.choice(ZONES)).isoformat()
        if draw.random() < 0.2:
            chart.append(fhir.observation("24323-8", at=time, component=[part]))
        else:
            chart.append(fhir.observation(part.pop("code"), at=time, **part))
    for name in diseases:
        codings = [
            coded(code, draw.choice(systems[system]))
            for system, code in TERMINOLOGY.features[name].pairs()
            if TERMINOLOGY.codes.lookup(system, code).names == {name}
        ]
        chart.append(fhir.condition(draw.choice(codings)))
    draw.shuffle(chart)
    return chart


def enveloped(chart, draw):
    request = {"hook": "patient-view", "context": {"patientId": "p"}}
    prefetch = as_prefetch(chart) | {"immunizations": None}
    nested = bundle([bundle(chart[:9], "searchset"), bundle(chart[9:])], "batch-response")
    return draw.choice([chart, transaction(chart), nested, request | {"prefetch": prefetch}])


@seeded
def test_equivalent_charts_give_the_same_features_and_risk(draw):
    facts = draw_facts(draw)
    one, other = (presented(enveloped(written(*facts, draw), draw)) for _ in range(2))
    assert len(one.at_index) > 30
    assert_same(one, other)


@seeded
def test_order_and_repeats_change_nothing_at_all(draw):
    chart = written(*draw_facts(draw), draw)
    again = draw.sample(chart + chart[:20], len(chart) + 20)
    assert msgspec.json.encode(presented(again)) == msgspec.json.encode(presented(chart))


@seeded
def test_what_does_not_count_changes_nothing(draw):
    chart = written(*draw_facts(draw), draw)
    noise = []
    for extra in written(*draw_facts(draw), draw):
        kind = extra["resourceType"]
        spoilers = [{"subject": {"reference": "Patient/q"}}]
        if kind == "Observation":
            spoilers += [{"status": "entered-in-error"}, {"effectiveDateTime": fhir.when(49)}]
            look_alike = coded(draw.choice(["2756-5", "8440-0", "1971-1", "4548-4", "20564-1"]))
            spoilers.append({"code": look_alike, "component": []})
            spoilers.append({"code": coded(fhir.CRP, fhir.SNOMED), "component": []})
        if kind == "Condition":
            spoilers += [{"verificationStatus": coded(s)} for s in ("refuted", "entered-in-error")]
            spoilers += [{"onsetDateTime": fhir.when(49)}, {"code": coded("R73.03")}]
        if kind != "Patient":
            noise.append(extra | draw.choice(spoilers))
    assert_same(presented(chart), presented(draw.sample(chart + noise, len(chart + noise))))


@seeded
def test_written_values_are_read_back(draw):
    derived = {"oxygen_flow", "on_oxygen", "ventilated", "dialysis", "severe_kidney_disease"}
    values = {"age": draw.randint(18, 105), "systolic_bp": 130}
    for name in draw.sample(sorted(catalogue().keys() - derived - values.keys()), 60):
        feature = catalogue()[name]
        low, high = (30, 100) if name == "diastolic_bp" else feature.plausible
        values[name] = feature.rounded(draw.uniform(low, high))
    chart = patient_resources(TERMINOLOGY, "p", values, ADMITTED, unlisted_diseases="unknown")
    found = numbers(presented(transaction(chart)).at_index)
    assert {name: found.get(name) for name in values} == values
    assert not (found.keys() - values.keys()) & set(DISEASES)


@pytest.mark.parametrize("name", sorted({*TERMINOLOGY.diagnoses} - {"dialysis"}))
def test_a_disease_is_written_no_graver_than_it_is(name):
    chart = patient_resources(TERMINOLOGY, "p", {"age": 50, name: 1}, ADMITTED)
    found = numbers(presented(transaction(chart)).at_index)
    assert {each for each in found if found[each] == 1} - {"kidney_disease"} <= {name}
    assert found[name] == 1


def test_a_chart_is_freed_without_the_cycle_collector():
    document = bundle(rich_chart())
    gc.collect()
    presented(document)
    assert gc.collect() == 0


def test_what_we_write_is_valid_fhir():
    values = {name: feature.plausible[1] for name, feature in catalogue().items()}
    Bundle.model_validate(transaction(patient_resources(TERMINOLOGY, "p", values, ADMITTED)))


JUNK = [
    None, True, 0, -1, 1e308, 10**400, "", " ", "x" * 5000, "9999-99-99", "2199",
    "0001-01-01T00:00:00+14:00", "NaN", [], {}, [None], [[]], [{}], ["x"],
    {"coding": [None]}, {"coding": "x"},
    {"coding": [{"system": [], "code": {}}]}, {"reference": 5}, {"value": []}, {"start": 3},
]  # fmt: skip


def rich_chart():
    values = {
        "age": 70,
        "male": 1,
        "cough": 1,
        "illness_days": 3,
        "vaccine_doses": 1,
        "on_oxygen": 1,
    }
    chart = patient_resources(TERMINOLOGY, "p", values | {"diabetes": float("nan")}, ADMITTED)
    chart[0] |= {
        "identifier": [{"value": "7"}],
        "extension": [{"url": "x"}],
        "deceasedBoolean": False,
    }
    item = {"linkId": "fever", "answer": [{"valueCoding": {"code": "Y"}}]}
    return [
        *chart,
        fhir.swab(),
        fhir.swab(code="11475-1", component=[{"code": coded("41852-5"), "valueString": "x"}]),
        fhir.blood_pressure(120, 70),
        fhir.answered("75325-1", fhir.COUGH),
        fhir.observation("736-9", valueString="<5 %", focus=[{"reference": "Patient/p"}]),
        fhir.observation("48065-7", valueQuantity=fhir.quantity(9, "mg/L") | {"unit": "mg/L FEU"}),
        fhir.observation({"text": "COVID"}, valueString="positive"),
        fhir.condition({"text": "COVID"}, 0),
        fhir.condition(fhir.COUGH, -50, abatementPeriod={"end": fhir.when(9)}),
        fhir.condition("I50", None, onsetAge={"value": 60}, encounter={"reference": "Encounter/e"}),
        fhir.encounter(-900, -800, id="e", hospitalization={"dischargeDisposition": coded("x")}),
        fhir.dose(-999, protocolApplied=[{"doseNumberPositiveInt": 2}]),
        fhir.resource(
            "QuestionnaireResponse",
            questionnaire=TERMINOLOGY.questionnaire["url"],
            status="completed",
            authored=fhir.when(1),
            item=[item],
        ),
        {"resourceType": "OperationOutcome", "issue": [{"severity": "warning", "code": "value"}]},
    ]


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def survives(document):
    try:
        charts = charts_in(document)
    except InputError:
        return
    for chart in charts:
        presentation = present(chart, moment(48), TERMINOLOGY)
        for name, value in presentation.at_index.items():
            low, high = catalogue()[name].plausible
            assert type(value.value) is float and low <= value.value <= high
        episodes(chart, moment(9999), TERMINOLOGY)
        list(survey(chart, TERMINOLOGY))
        race(chart)


@pytest.mark.parametrize("envelope", ["bundle", "request", "two patients", "no diagnosis"])
def test_no_damage_to_a_chart_raises(envelope):
    """Every element in turn is replaced by junk, on top of one random fault elsewhere."""
    draw, chart = random.Random(envelope), copy.deepcopy(rich_chart())
    if envelope == "no diagnosis":  # the undated and doubtful paths
        del chart[1]
        next(each for each in chart if each.get("code") == coded("94500-6")).pop(
            "effectiveDateTime"
        )
    if envelope == "request":
        context = {"patientId": "p", "encounterId": "e"}
        document = {"hook": "patient-view", "context": context, "prefetch": as_prefetch(chart)}
    else:
        others = [fhir.patient(id="q")] if envelope == "two patients" else []
        document = bundle(chart + others, total=1, link=[{"relation": "self", "url": "x"}])
    everywhere = list(places(document))
    for place in everywhere:
        for _ in range(FAULTS_PER_ELEMENT):
            damaged = [(node, key, node[key]) for node, key in (place, draw.choice(everywhere))]
            for node, key, _ in damaged:
                node[key] = draw.choice(JUNK)
            survives(document)
            for node, key, original in damaged:
                node[key] = original


@pytest.mark.parametrize("junk", JUNK, ids=range(len(JUNK)))
def test_one_bad_resource_does_not_sink_the_chart(junk):
    crp = fhir.observation(fhir.CRP, 80, "mg/L")
    bad = fhir.observation(fhir.PULSE, valueQuantity=junk) | {"id": "bad"}
    presentation = fhir.inpatient(crp, bad)
    assert numbers(presentation.at_index) == fhir.values(crp)
    assert [each.source for each in presentation.ignored] == ["Observation/bad"]
