"""Why a low or intermediate band must not be taken at face value, in the summary's few words."""

from datetime import timedelta

from cds_hooks.cards import wording
from cds_hooks.cards.policy import CardRules
from fhir_mapping import blind_spots
from modeling.assessment import Assessment
from modeling.catalogue import Catalogue


def is_mild(assessment: Assessment) -> bool:
    return assessment.worse is not None and assessment.worse.band in ("low", "intermediate")


def has_grave_finding(assessment: Assessment) -> bool:
    found = assessment.bedside and assessment.bedside.grave_findings
    return bool(found) or blind_spots.UNPAIRED_OXYGEN in assessment.presentation.assumptions


def grave_findings(assessment: Assessment, catalogue: Catalogue) -> list[str]:
    presentation, scores = assessment.presentation, assessment.bedside
    values = presentation.latest or presentation.at_index
    found = (
        [wording.finding(name, values, catalogue) for name in scores.grave_findings]
        if scores
        else []
    )
    if blind_spots.UNPAIRED_OXYGEN in presentation.assumptions:
        found.append("on more oxygen than was scored")
    return found


def data_gaps(assessment: Assessment, rules: CardRules) -> list[str]:
    presentation = assessment.presentation
    gaps = [
        words
        for statement, words in blind_spots.IN_BRIEF.items()
        if statement in presentation.assumptions
    ]
    # Every inpatient has vital signs, so those that we lack were lost on the way.
    if presentation.setting == "hospital" and assessment.bedside and "vitals" not in "".join(gaps):
        news2 = assessment.bedside.news2
        if not wording.has_vitals(news2):
            gaps.insert(0, "no vitals found")
        elif news2.time:
            age = presentation.as_of - news2.time
            if age > timedelta(hours=rules.stale_vitals_hours):
                gaps.insert(0, f"vitals are {age.days} days old")
    return gaps
