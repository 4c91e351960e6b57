"""The card's one line. Many EHRs show nothing else, so it holds the whole message."""

import re

from cds_hooks.cards import wording
from cds_hooks.cards.caveats import data_gaps, grave_findings, is_mild
from cds_hooks.cards.policy import CardRules
from cds_hooks.cards.topics import Topic
from modeling.assessment import Assessment, Estimate
from modeling.catalogue import Catalogue

LONGEST = 139  # CDS Hooks: under 140 characters
NOT_SCORED = "COVID-19 mortality risk could not be scored"

# The ways of saying one thing, from the fullest. The last forms of all clauses fit together.
Clause = list[str]


def summary(assessment: Assessment, topic: Topic, catalogue: Catalogue, rules: CardRules) -> str:
    vitals = _vitals(assessment, topic, catalogue, rules)
    estimate = assessment.worse
    if not estimate:
        reason = " ".join((assessment.reason or "").split()).rstrip(".")
        cause = re.split("[.:] ", reason)[0]
        needed = [f": {reason}", f": {cause}"] if reason else []
        alert = [f"{wording.capital(form)}; " for form in vitals]
        return _fit([alert, [NOT_SCORED], [*needed, ": the detail says what is needed"]])
    unusual = ["the chart is unusual, so risk may be higher", "unusual chart"]
    caveats = _caveats(assessment, topic, catalogue, rules)
    alerts = [each for each in (vitals, caveats, unusual * (topic.risk == "LowUnusual")) if each]
    mild = is_mild(assessment)
    return _fit(
        [
            [_risk(assessment, estimate)],
            *(_joined(", but " if mild else "; ", first) for first in alerts[:1]),
            *(_joined("; ", second) for second in alerts[1:]),
            ["; few data, so uncertain", "; few data"] if estimate.thin else [],
            [] if mild else _led_by(assessment, estimate, catalogue, rules),
        ]
    )


def _risk(assessment: Assessment, estimate: Estimate) -> str:
    if assessment.model and assessment.model.recalibrated:
        size = f"{wording.per_hundred(estimate.probability)}%"
    else:
        size = wording.rank(estimate.percentile)
    which = ""
    if estimate is assessment.latest:
        which = " on latest values"
    elif assessment.latest and assessment.latest.band != estimate.band:
        which = " on first values"
    return f"COVID-19 mortality risk: {wording.band_name(estimate.band)} ({size}){which}"


def _vitals(assessment: Assessment, topic: Topic, catalogue: Catalogue, rules: CardRules) -> Clause:
    if not topic.vitals or not assessment.bedside:
        return []
    news2, presentation = assessment.bedside.news2, assessment.presentation
    total = wording.news2_total(news2)
    if topic.vitals in ("News2Medium", "News2High"):
        return [total]
    least = rules.news2_red_points if topic.news2_alert else rules.outpatient_vital_points
    values = presentation.latest or presentation.at_index
    abnormal = wording.findings(wording.scoring_vitals(news2, least), values, catalogue)
    if topic.news2_alert:
        return [f"{total} with a red score: {abnormal}", f"{total}, red score"]
    return [f"abnormal vitals: {abnormal}", "abnormal vitals"]


def _caveats(
    assessment: Assessment, topic: Topic, catalogue: Catalogue, rules: CardRules
) -> Clause:
    if not topic.caveat:
        return []
    caveats = grave_findings(assessment, catalogue) + data_gaps(assessment, rules)
    return [", ".join(caveats), caveats[0], "see detail"]


def _led_by(
    assessment: Assessment, estimate: Estimate, catalogue: Catalogue, rules: CardRules
) -> Clause:
    raising = [d.feature for d in estimate.drivers if d.contribution >= rules.least_contribution]
    values = assessment.worse_values
    lengths = (2, 1) if raising else ()
    return [
        *(f"; linked to {wording.findings(raising[:n], values, catalogue)}" for n in lengths),
        "",
    ]


def _joined(joint: str, clause: Clause) -> Clause:
    return [joint + form for form in clause]


def _fit(clauses: list[Clause]) -> str:
    """Give each clause in turn the fullest form that leaves room for those after it."""
    clauses = [clause for clause in clauses if clause]
    spare = LONGEST - sum(len(clause[-1]) for clause in clauses)
    line = ""
    for clause in clauses:
        room = len(clause[-1]) + max(spare, 0)
        form = next(form for form in clause if len(form) <= room)
        spare = room - len(form)
        line += form
    return line
