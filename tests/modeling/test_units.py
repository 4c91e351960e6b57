import pytest
from periodictable import formula
from ucumvert import PintUcumRegistry

from covid_risk.shipped import CONFIG
from modeling.catalogue import load_catalogue
from modeling.errors import InputError
from modeling.units import ImplausibleValue, UnknownUnit, conversion, to_catalogue_unit

CATALOGUE = load_catalogue(CONFIG)
NUMBERS = {name: feature for name, feature in CATALOGUE.items() if feature.kind == "number"}


@pytest.mark.parametrize(
    ("name", "value", "unit", "expected"),
    [
        ("temperature", 101.3, "°F", 38.5),
        ("temperature", 38.5, "degrees C", 38.5),
        ("crp", 12.5, "mg/dl", 125),
        ("creatinine", 88.4, "µmol/l", 1),
        ("creatinine", 88.4, "μmol/L", 1),
        ("urea", 42, "mg/dL BUN", 15),
        ("urea", 90, "mg/dL (urea)", 15),
        ("urea", 15, "mmol/L", 15),
        ("d_dimer", 0.25, "mg/L{DDU}", 500),
        ("d_dimer", 0.5, "ug{FEU}/mL", 500),
        ("d_dimer", 0.5, "mcg/mL FEU", 500),
        ("wbc", 7.2, "G/L", 7.2),
        ("wbc", 7.2, "×10⁹/L", 7.2),
        ("wbc", 7.2, "x10E3/uL", 7.2),
        ("wbc", 7200, "/mm³", 7.2),
        ("hemoglobin", 8, "mmol/L", 12.9),
        ("hematocrit", 0.42, "L/L", 42),
        ("calcium", 4.5, "mEq/L", 9),
        ("sodium", 140, "mEq/L", 140),
        ("ast", 1, "ukat/L", 60),
        ("ast", 60, "[IU]/L", 60),
        ("heart_rate", 80, "{beats}/min", 80),
        ("pco2", 5.3, "kPa", 40),
        ("fio2", 0.4, "%", 40),
        ("fio2", 1, "1", 100),
        ("inr", 1.1, "", 1.1),
        ("inr", 1.1, "{INR}", 1.1),
        ("ph", 7.4, "", 7.4),
        ("troponin_t", 14, "ng/L", 0.014),
        ("egfr", 50, "mL/min/1.73 m²", 50),
    ],
)
def test_converts(name, value, unit, expected):
    assert to_catalogue_unit(CATALOGUE[name], value, unit) == expected


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("crp", ""),
        ("urea", "mg/dL"),
        ("d_dimer", "ng/mL"),
        ("d_dimer", "ng/mL FEU DDU"),
        ("wbc", "g/L"),
        ("prothrombin_time", "%"),
        ("ck_mb", "U/L"),
        ("rdw", "fL"),
        ("spo2", ""),
    ],
)
def test_never_guesses_a_unit(name, unit):
    with pytest.raises(UnknownUnit, match=CATALOGUE[name].label.split()[0]):
        to_catalogue_unit(CATALOGUE[name], 50, unit)


@pytest.mark.parametrize("value", [101.3, -17.78, float("nan"), float("inf")])
def test_never_clips(value):
    with pytest.raises(ImplausibleValue, match="24 to 45"):
        to_catalogue_unit(CATALOGUE["temperature"], value, "Cel")


def test_the_sickest_patients_are_plausible():
    extremes = {
        "spo2": 35, "ph": 6.6, "sodium": 190, "glucose": 1900, "creatinine": 30, "crp": 700,
        "ferritin": 100_000, "ck": 300_000, "d_dimer": 130_000, "platelets": 2, "wbc": 400,
        "lymphocytes": 0, "temperature": 27, "respiratory_rate": 70, "ast": 20_000, "urea": 110,
    }  # fmt: skip
    for name, value in extremes.items():
        assert to_catalogue_unit(CATALOGUE[name], value, CATALOGUE[name].unit) == value


def test_a_tie_rounds_alike_in_every_unit():
    crp = CATALOGUE["crp"]
    for tenths in range(1, 3000):
        value = tenths / 10 + 0.05
        assert to_catalogue_unit(crp, round(value / 10, 3), "mg/dL") == crp.rounded(round(value, 2))


def test_each_feature_accepts_its_own_unit_and_no_spelling_means_two_things():
    for feature in NUMBERS.values():
        assert conversion(feature, feature.unit)[:2] == (1, 0)
        for code, factor in feature.units.items():
            family = feature.families[code]
            for other, unit in family.items():
                for spelling in (other, *unit.spellings, *unit.exact_spellings):
                    expected = factor * unit.size / family[code].size
                    assert conversion(feature, spelling).factor == expected, spelling


def test_families_agree_with_an_independent_ucum_library():
    registry = PintUcumRegistry()
    families = {
        tuple(family): family
        for feature in NUMBERS.values()
        for family in feature.families.values()
    }
    compared = 0
    for first, *others in families:
        family = families[first, *others]
        for code in others:
            if "degF" in code:  # the library has no offset scales by their UCUM codes
                theirs = registry.Quantity(100, "degF").to("degC").magnitude
            elif code == "K":
                theirs = registry.Quantity(100, "K").to("degC").magnitude
            else:
                theirs = (
                    100 * registry.from_ucum(code).to(registry.from_ucum(first).units).magnitude
                )
                theirs /= registry.from_ucum(first).magnitude
            ours = (100 - family[code].zero) * family[code].size / family[first].size
            assert ours == pytest.approx(theirs, rel=1e-5), code
            compared += 1
    assert compared > 30


MOLECULES = {
    "calcium": "Ca", "phosphorus": "P", "magnesium": "Mg", "glucose": "C6H12O6",
    "creatinine": "C4H7N3O", "uric_acid": "C5H4N4O3", "bilirubin": "C33H36N4O6",
    "lactate": "C3H6O3", "ammonia": "NH3", "triglycerides": "C57H104O6", "cholesterol": "C27H46O",
    "t3": "C15H12I3NO4", "free_t3": "C15H12I3NO4", "t4": "C15H11I4NO4", "free_t4": "C15H11I4NO4",
    "urea urea": "CH4N2O", "urea BUN": "N2",
}  # fmt: skip


@pytest.mark.parametrize(("analyte", "molecule"), MOLECULES.items())
def test_molar_masses_agree_with_the_periodic_table(analyte, molecule):
    name, _, basis = analyte.partition(" ")
    mole, gram = (
        conversion(CATALOGUE[name], f"{unit} {basis}").factor for unit in ("mol/L", "g/L")
    )
    assert mole / gram == pytest.approx(formula(molecule).mass, rel=2e-4)


def test_a_unit_missing_from_the_table_is_named(tmp_path):
    (tmp_path / "features").mkdir()
    (tmp_path / "units.yaml").write_bytes((CONFIG / "units.yaml").read_bytes())
    (tmp_path / "features/x.yaml").write_text("x: {label: X, group: lab, units: {furlong: 1}}")
    with pytest.raises(InputError, match="x: furlong"):
        load_catalogue(tmp_path)
