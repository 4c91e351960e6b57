"""Writes `docs/features.md` from `config/`. Run it from the root of a checkout."""

from pathlib import Path

from fhir_mapping.rules import CodeList, FeatureCodes
from fhir_mapping.terminology import SiteTerminology, Terminology, load_terminology
from fhir_mapping.times import DAY
from modeling.catalogue import Feature, load_catalogue

_INTRODUCTION = """\
# Feature reference

Written from `config/` by `python -m fhir_mapping.reference`. [The mapping](mapping.md) explains how
values are chosen. A model uses some of these features; one that you train can use any.

The code lists are model-labelled and have had no clinical review. ICD-10 codes are prefixes, and
apply to the WHO, CM and GM editions. LOINC is copyright Regenstrief Institute, Inc. and the LOINC
Committee, under the licence at loinc.org/license. SNOMED CT is copyright SNOMED International.

A value outside the plausible range is set aside. The look-back is how long before the index window
a value may have been taken. A unit in the last column stands for its whole [family](#units)."""
_SYSTEMS = {"loinc": "LOINC", "snomed": "SNOMED CT", "icd10": "ICD-10", "cvx": "CVX", "atc": "ATC"}
_NUMBERS = {
    "demographic": "Patient",
    "history": "History",
    "vital": "Vital signs",
    "lab": "Laboratory",
}
_FLAGS = {"symptom": "Symptoms", "disease": "Chronic diseases"}


def feature_reference(terminology: Terminology) -> str:
    catalogue, oxygen, parts = terminology.catalogue, terminology.oxygen, [_INTRODUCTION]
    for group, title in (_NUMBERS | _FLAGS).items():
        columns = ["Feature", "Label", "Codes"]
        if group in _NUMBERS:
            columns += ["Unit", "Step", "Plausible", "Usual", "Worse", "Look-back", "Read from"]
        rows = [
            [f"`{name}`", feature.label, _feature_codes(terminology.features[name])]
            + (_measure(feature, terminology.look_back[name]) if group in _NUMBERS else [])
            for name, feature in catalogue.items()
            if feature.group == group
        ]
        parts.append(_table(title, columns, rows))
    concepts = [[f"`{name}`", _codes(c)] for name, c in terminology.vocabulary.concepts.items()]
    concepts.append(["`oxygen-device`", _codes(oxygen.asked_by)])
    parts.append(_table("Other concepts", ["Concept", "Codes"], concepts))
    devices = [
        [f"`{name}`", _range(device.fio2), "yes" * device.by_flow, _codes(device.codes)]
        for name, device in oxygen.devices.items()
    ]
    parts.append(_table("Oxygen devices", ["Device", "FiO2, %", "Flow decides", "Codes"], devices))
    flows = [[_range(flow), _range(fio2)] for flow, fio2 in oxygen.fio2_by_flow.items()]
    parts.append(_table("FiO2 from flow", ["L/min", "FiO2, %"], flows))
    families = {
        tuple(family): family for each in catalogue.values() for family in each.families.values()
    }
    units = [
        [
            _listed(codes),
            _listed([s for u in family.values() for s in u.spellings + u.exact_spellings]),
        ]
        for codes, family in sorted(families.items())
    ]
    parts.append(_table("Units", ["Family", "Other spellings"], units))
    return "\n\n".join(parts) + "\n"


def _measure(feature: Feature, look_back: float) -> list[str]:
    number = feature.kind == "number"
    bases = [f"{code} {basis}" for basis, codes in feature.bases.items() for code in codes]
    return [
        feature.unit if number else "yes or no",
        _range(10**-feature.precision) if number else "",
        _range(*feature.plausible) if number else "",
        _range(*feature.usual or ()),
        feature.direction.replace("none", ""),
        f"{look_back / DAY:g} d" if look_back < float("inf") else "",
        _listed([*feature.units, *bases]),
    ]


def _feature_codes(codes: FeatureCodes) -> str:
    lines = [_codes(codes)]
    lines += [f"LOINC, as {basis}: {' '.join(loincs)}" for basis, loincs in codes.by_basis.items()]
    if codes.not_icd10:
        lines.append(f"Not ICD-10: {' '.join(codes.not_icd10)}")
    special = {
        "Even if resolved": codes.lasting,
        "Never a complication": codes.chronic,
        "Absent": codes.absent,
        "Opposite": codes.opposite,
    }
    lines += [f"{title}, {_codes(each)}" for title, each in special.items() if each]
    return "<br>".join(filter(None, lines))


def _codes(codes: CodeList) -> str:
    return "<br>".join(
        f"{_SYSTEMS.get(system, system.replace('_', ' ').capitalize())}: "
        + (", " if system == "words" else " ").join(getattr(codes, system))
        for system in CodeList.model_fields
        if getattr(codes, system)
    )


def _listed(units: list[str] | tuple[str, ...]) -> str:
    return ", ".join(f"`{unit}`" if unit else "no unit" for unit in units)


def _range(*ends: float | None) -> str:
    return " to ".join(dict.fromkeys(f"{end:,.10g}" for end in ends if end is not None))


def _table(title: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return f"## {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    config = Path("config")
    page = feature_reference(load_terminology(config, load_catalogue(config), SiteTerminology()))
    Path("docs/features.md").write_text(page, encoding="utf-8")
