"""A starter site file: the site's present terminology, and a line to fill in for each gap."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from covid_risk.checking.tally import Tally
from covid_risk.output import plain
from covid_risk.site import load_site
from fhir_mapping.terminology import SiteTerminology, Terminology
from modeling.datafiles import read_yaml
from modeling.errors import InputError

LOCAL_CODES, STANDARD_CODES = 200, 20

_HEADING = """\
# Written by `covid-risk check`. Use it with --config, or copy the section into your site file.
# To map an entry, remove its leading # and replace FEATURE or UNIT with a name from
# docs/features.md. Map only what you are sure of: a wrong mapping gives a wrong risk.
version: 1
terminology:"""


def require_replaceable(path: Path, site: SiteTerminology) -> None:
    """An earlier starter is replaced only if all that it says is carried into the new one."""
    if not path.exists():
        return
    ours = path.read_bytes().startswith(_HEADING.partition("\n")[0].encode())
    if not ours or not (
        read_yaml(path).keys() <= {"version", "terminology"}
        and load_site(path).terminology in (site, SiteTerminology())
    ):
        raise InputError(
            f"{path} has settings that would be lost. To build on its codes and units, pass it as "
            "--config too; otherwise name another --output."
        )


def starter_file(tally: Tally, site: SiteTerminology, terminology: Terminology) -> bytes:
    present = site.model_dump(mode="json", exclude_none=True)
    gaps = {"codes": list(_codes(tally, terminology)), "units": list(_units(tally))}
    lines = [_HEADING]
    for name, setting in present.items():
        if name not in gaps:
            lines.append(f"  {name}: {json.dumps(setting)}")
            continue
        lines += [f"  {name}: [", *(f"    {_entry(each)}" for each in setting)]
        lines += [f"    # {_entry(entry)}  # {_comment(remark)}" for entry, remark in gaps[name]]
        lines.append("  ]")
    return "\n".join([*lines, ""]).encode()


def _codes(tally: Tally, terminology: Terminology) -> Iterator[tuple[dict[str, str], str]]:
    for (feature, unit, system, code), count in tally.unknown_units.most_common(LOCAL_CODES):
        if not unit and system and code:
            entry = {"system": system, "code": code, "feature": feature, "unit": "UNIT"}
            yield entry, f"{count:,} results without a unit"
    local, standard = list[Any](), list[Any]()
    for key, count in tally.unmapped.most_common():
        kind, system, code = key
        if system and not code.startswith("(text)"):
            known = terminology.codes.knows_system({"coding": [{"system": system, "code": code}]})
            entry = {"system": system, "code": code, "feature": "FEATURE"}
            remark = f"{count:,} {kind}: {tally.examples[key]}"
            (standard if known else local).append((entry, remark))
    yield from local[:LOCAL_CODES] + standard[:STANDARD_CODES]


def _units(tally: Tally) -> Iterator[tuple[dict[str, str], str]]:
    for feature, unit in dict.fromkeys(key[:2] for key, _ in tally.unknown_units.most_common()):
        if unit:
            yield {"feature": feature, "unit": unit, "means": "UNIT"}, "not known for this feature"


def _entry(entry: dict[str, str]) -> str:
    """JSON's strings are YAML's too, so a chart's text cannot break out of its quotes."""
    return "{" + ", ".join(f"{key}: {json.dumps(text)}" for key, text in entry.items()) + "},"


def _comment(text: str) -> str:
    return "".join(filter(str.isprintable, plain(text)))
