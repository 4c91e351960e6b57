"""Observations and questionnaire answers: filed by what they measure, and read one at a time.

Filing looks only at codes. Most of a chart is never read any further, which is what keeps a long
stay, and a patient without COVID-19, cheap.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from fhir_mapping.chart import Resource
from fhir_mapping.codes import NOTHING, Concept
from fhir_mapping.elements import MALFORMED, Element, Unusable, listed
from fhir_mapping.quantities import Reading, read_number, unit_fits
from fhir_mapping.record import Record
from fhir_mapping.terminology import DEVICE
from fhir_mapping.times import Span

# A resource, the part of it that holds the value (itself or a component), and that part's code.
Entry = tuple[Resource, Element, Concept]
WITHDRAWN = {"cancelled", "entered-in-error"}
NO_RESULT = {"registered", "in-progress", "stopped", *WITHDRAWN}
_FINAL = {"final", "amended", "corrected", "completed"}
_PRESSURES = re.compile(r"\s*(?P<systolic_bp>\d+) ?/ ?(?P<diastolic_bp>\d+)(?P<unit>[^\d.,/].*|)")


class Filing(Struct):
    series: dict[str, list[Entry]]
    unmapped: list[Resource]


def file_observations(record: Record) -> Filing:
    meaning = record.terminology.codes.meaning
    series: dict[str, list[Entry]] = defaultdict(list)
    unmapped = []
    observations = list(record.by_type["Observation"])
    for resource in observations:
        try:
            if "contained" in resource:
                observations += _contained_members(resource)
            concept = meaning(resource["code"])
            filed = concept.series
            if "component" in resource:
                # A panel can repeat its members' codes, and then has no value of its own.
                if not has_value(resource):
                    filed = tuple(name for name in filed if name == "organism-test")
                found = bool(filed)
                for component in resource["component"]:
                    part = meaning(component["code"])
                    for name in part.series:
                        series[name].append((resource, component, part))
                        found = True
                if not found:
                    unmapped.append(resource)
            elif not filed and "blood-pressure" in concept.names and "valueString" in resource:
                for name, half in _halves_of(resource):
                    series[name].append((resource, half, concept))
            elif not filed:
                unmapped.append(resource)
            for name in filed:
                series[name].append((resource, resource, concept))
        except MALFORMED as error:
            record.cannot_read(resource, error)
    for response in record.by_type["QuestionnaireResponse"]:
        try:
            entries = [(response, each, meaning(each["code"])) for each in answers_of(response)]
        except (*MALFORMED, RecursionError) as error:
            record.refuse(response, error)
            continue
        for entry in entries:
            for name in entry[2].series:
                series[name].append(entry)
        if not any(concept.series for _, _, concept in entries):
            unmapped.append(response)
    return Filing(series, unmapped)


def _halves_of(pressure: Resource) -> Iterator[tuple[str, Element]]:
    """Text that is no pair of numbers is filed too, so that it is reported as unreadable."""
    match = _PRESSURES.fullmatch(pressure["valueString"])
    for name in ("systolic_bp", "diastolic_bp"):
        yield name, pressure | {"valueString": match[name] + match["unit"] if match else ""}


def _contained_members(panel: Resource) -> list[Resource]:
    """A panel's members share its subject and time, and fall with it if it is withdrawn."""
    shared = {key: panel[key] for key in ("subject", "effectiveDateTime", "issued") if key in panel}
    members = {member.get("reference") for member in panel.get("hasMember") or ()}
    withdrawn = {"status": panel["status"]} if panel.get("status") in WITHDRAWN else {}
    return [
        shared | each | withdrawn | {"id": f"{panel.get('id')}#{each['id']}"}
        for each in panel["contained"]
        if each.get("resourceType") == "Observation" and f"#{each.get('id')}" in members
    ]


def refile_by_value(record: Record, filing: Filing) -> None:
    """Two kinds of entry say what they measure only in their value."""
    terminology, series = record.terminology, filing.series
    for resource, element, _ in series.pop("symptom-report", ()):
        try:
            symptom = terminology.codes.meaning(element.get("valueCodeableConcept") or {})
        except MALFORMED:
            symptom = NOTHING
        names = [name for name in symptom.series if name in terminology.catalogue]
        for name in names:
            series[name].append((resource, element, symptom))
        if not names:
            filing.unmapped.append(resource)
    # Analysers send a share of the white cells under the count's code, and the reverse.
    for count, percent in terminology.differential.items():
        if count in series or percent in series:
            for entry in [*series.pop(count, ()), *series.pop(percent, ())]:
                coded = [name for name in (count, percent) if name in entry[2].names]
                fitting = (
                    n for n in (*coded, count, percent) if unit_fits(terminology, n, *entry[1:])
                )
                series[next(fitting, coded[0])].append(entry)


def has_value(element: Element) -> bool:
    return "valueQuantity" in element or "value" in " ".join(element)


def answers_of(response: Resource) -> Iterator[Element]:
    """Each answer as if it were a component, coded by its questionnaire's URL and its linkId."""
    questionnaire = response.get("questionnaire") or ""
    if isinstance(questionnaire, dict):  # a Reference before R4
        questionnaire = questionnaire.get("reference", "")
    items = list(response.get("item") or ())
    for item in items:
        code = {"coding": [{"system": questionnaire.partition("|")[0], "code": item["linkId"]}]}
        items += item.get("item") or ()
        for answer in item.get("answer") or ():
            items += answer.get("item") or ()
            element = {**answer, "code": code}
            if "valueCoding" in answer:
                element["valueCodeableConcept"] = {"coding": [answer["valueCoding"]]}
            yield element


def time_of(record: Record, resource: Resource) -> Span | None:
    """When it was true of the patient, or failing that, when it was reported."""
    text = resource.get("effectiveDateTime")
    if not text:
        period = resource.get("effectivePeriod") or {}
        text = (
            resource.get("effectiveInstant")
            or period.get("start")
            or period.get("end")
            or resource.get("issued")
            or resource.get("authored")
        )
    return record.calendar[text] if text else None


def read_entry(record: Record, name: str, entry: Entry) -> Reading:
    """The value that an entry gives the series `name`. Raises one of `record.REFUSALS`."""
    resource, element, concept = entry
    terminology = record.terminology
    preliminary = require_valid(record, resource)
    feature = terminology.catalogue.get(name)
    certainty = None
    if "modifierExtension" in resource or "modifierExtension" in element:
        certainty = record.certainty(resource) or record.certainty(element)
    if certainty not in (None, "present") and not (
        certainty == "absent" and feature and feature.kind == "flag"
    ):
        raise Unusable("unconfirmed", "It is marked as absent or uncertain.")
    if feature is None:
        reading = (_device if name == DEVICE else _onset_date)(record, entry)
    elif feature.kind == "flag":
        present = certainty != "absent" and _is_present(record, name, element)
        reading = Reading(float(present != (concept.basis == "opposite")), resource)
    else:
        if len(concept.series) > 1:
            _require_one_measurement(record, concept)
        reading = read_number(terminology, name, resource, element, concept)
    if preliminary:
        reading.preliminary = True
        reading.add_note("preliminary")
    return reading


def require_valid(record: Record, resource: Resource) -> bool:
    """Refuses what is not a result about this patient. True if it is only preliminary."""
    record.require_ours(resource)
    if "focus" in resource and not all(
        record.is_ours({"subject": focus}) for focus in listed(resource["focus"])
    ):
        raise Unusable("other-subject", "Its focus is someone or something else.")
    status = resource.get("status")
    if status in _FINAL:
        return False
    if status == "preliminary":
        return True
    code = "status" if status in NO_RESULT else "no-status"
    raise Unusable(code, f"Its status is {str(status)[:30] if status else 'missing'}.")


def answer_of(record: Record, element: Element) -> frozenset[str]:
    """What a coded, boolean or worded answer means. Words count only where no code is known."""
    codes = record.terminology.codes
    if isinstance(value := element.get("valueBoolean"), bool):
        return frozenset(["present" if value else "absent"])
    coded = element.get("valueCodeableConcept") or {}
    if names := codes.meaning(coded).names:
        return names
    texts = [element.get("valueString"), coded.get("text")]
    texts += [coding.get("display") for coding in coded.get("coding") or ()]
    return frozenset().union(*(codes.word(text).names for text in texts if text))


def _is_present(record: Record, name: str, element: Element) -> bool:
    answer = answer_of(record, element)
    present = name in answer or "present" in answer
    if present == ("absent" in answer or f"absent:{name}" in answer):
        raise Unusable("no-value", "It does not say whether this is present or absent.")
    return present


def _device(record: Record, entry: Entry) -> Reading:
    """The device is the answer, or else the code itself. It is given by its place in the table."""
    resource, element, concept = entry
    answer = answer_of(record, element)
    if not answer & {"absent", "undetermined"}:
        for number, name in reversed(list(enumerate(record.terminology.oxygen.devices))):
            if name in answer or name in concept.names:
                return Reading(number, resource)
    code = "unknown-device" if has_value(element) and not answer else "no-value"
    raise Unusable(code, "It names no oxygen device that is known.")


def _onset_date(record: Record, entry: Entry) -> Reading:
    resource, element, _ = entry
    onset = record.calendar.optional(element.get("valueDateTime") or element.get("valueDate"))
    if onset is None or onset.vague:
        raise Unusable("no-value", "It gives no day on which the symptoms began.")
    return Reading(onset.start, resource)


def _require_one_measurement(record: Record, concept: Concept) -> None:
    catalogue, differential = record.terminology.catalogue, record.terminology.differential
    measured = {
        differential.get(name, name)
        for name in concept.series
        if name in catalogue and catalogue[name].kind == "number"
    }
    if len(measured) > 1:
        raise Unusable("ambiguous-code", "Its codings name different measurements.")
