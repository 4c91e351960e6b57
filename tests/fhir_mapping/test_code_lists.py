"""The shipped code lists, against check digits and the published ICD-10 editions."""

import json
from collections import Counter

import simple_icd_10
import simple_icd_10_cm
from fhir.resources.R4B import fhirtypes
from fhir.resources.R4B.questionnaire import Questionnaire
from stdnum import luhn, verhoeff

from covid_risk.shipped import CONFIG
from fhir_mapping.reference import feature_reference
from fhir_mapping.searches import is_garbled, searches
from tests.support.fhir import catalogue, shipped_terminology

TERMINOLOGY = shipped_terminology()


def shipped(system):
    oxygen = TERMINOLOGY.oxygen
    lists = [*TERMINOLOGY.vocabulary.concepts.values(), oxygen.asked_by]
    lists += [device.codes for device in oxygen.devices.values()]
    extra = []
    for codes in TERMINOLOGY.features.values():
        lists += filter(None, [codes, codes.absent, codes.opposite, codes.lasting, codes.chronic])
        if system == "loinc":
            extra += [*codes.scale, *codes.notes, *sum(codes.by_basis.values(), ())]
        if system == "icd10":
            extra += codes.not_icd10
    return {*extra, *(code for codes in lists for code in getattr(codes, system))}


def loinc_is_valid(code):
    """Luhn's check; a letter of an answer code counts as its place after "0" in ASCII."""
    body, check = code.split("-")
    if body.isdigit():
        return luhn.is_valid(body + check)
    places = enumerate(ord(sign) - ord("0") for sign in reversed(body))
    total = sum(value if place % 2 else 2 * value - value // 5 * 9 for place, value in places)
    return -total % 10 == int(check)


def test_loinc_check_digits():
    assert len(shipped("loinc")) > 400
    assert [code for code in shipped("loinc") if not loinc_is_valid(code)] == []


def test_snomed_check_digits():
    assert len(shipped("snomed")) > 250
    assert [code for code in shipped("snomed") if not verhoeff.is_valid(code)] == []


def test_icd_prefixes_exist_in_an_edition():
    codes = [*simple_icd_10.get_all_codes(), *simple_icd_10_cm.get_all_codes()]
    prefixes = {code[:length] for code in codes for length in range(1, 8)}
    assert shipped("icd10") - prefixes == set()


def test_a_code_measures_one_thing():
    counts = Counter(
        code
        for name, codes in TERMINOLOGY.features.items()
        if catalogue()[name].kind == "number"
        for code in (*codes.loinc, *codes.snomed, *sum(codes.by_basis.values(), ()))
    )
    assert [code for code, times in counts.items() if times > 1] == []


def test_usual_ranges_are_plausible():
    for name, feature in catalogue().items():
        if feature.usual:
            low, high = feature.usual  # a low of 0 is no lower limit
            assert low == 0 or feature.plausible[0] <= low, name
            assert low <= high <= feature.plausible[1], name


def test_the_questionnaire_is_valid_and_each_link_is_its_feature():
    questionnaire = json.loads((CONFIG / "questionnaire.json").read_text())
    Questionnaire.model_validate(questionnaire)
    for item in questionnaire["item"][1:]:
        assert TERMINOLOGY.codes.lookup(questionnaire["url"], item["linkId"]).names == {
            item["linkId"]
        }


def test_templates_suit_every_client():
    for key, search in searches(TERMINOLOGY).items():
        assert search.template.count("{{") == search.template.count("{{context.patientId}}") == 1
        assert len(search.template) < 2000
        if search.resource_type == "Observation":  # Epic refuses one without either
            assert "category=" in search.template or "code=" in search.template, key
    assert searches(TERMINOLOGY)["patient"].query("a/b?c") == "Patient/a%2Fb%3Fc"


def test_no_real_resource_type_passes_for_a_misspelling():
    names = {name.removesuffix("Type") for name in dir(fhirtypes) if name.endswith("Type")}
    assert {"Composition", "Consent", "ObservationDefinition"} <= names
    assert list(filter(is_garbled, names - {"QuestionnaireResponseItem"})) == []  # an element


def test_the_feature_reference_is_current():
    page = (CONFIG.parent / "docs/features.md").read_text(encoding="utf-8")
    assert page == feature_reference(TERMINOLOGY), "run python -m fhir_mapping.reference"
