"""What a card is about, as a stable code. A dismissal attaches to that code, here and in Epic."""

from itertools import product
from typing import Literal, NamedTuple, get_args

from cds_hooks.cards.caveats import data_gaps, has_grave_finding, is_mild
from cds_hooks.cards.policy import CardRules
from modeling.assessment import Assessment, Band

SYSTEM = "urn:covid-risk:card-topic"
FAILED = "covidRiskFailed"

# Three ladders, each from the mildest. Epic takes only letters and digits in a code.
Risk = Literal["NotScored", "Low", "LowUnusual", "Intermediate", "High", "VeryHigh"]
Vitals = Literal["", "AbnormalVitals", "News2Red", "News2Medium", "News2High"]
Caveat = Literal["", "DataGap", "GraveFinding"]
_RISKS: tuple[Risk, ...] = get_args(Risk)
_VITALS: tuple[Vitals, ...] = get_args(Vitals)
_CAVEATS: tuple[Caveat, ...] = get_args(Caveat)
_OF_BAND: dict[Band, Risk] = {
    "low": "Low",
    "intermediate": "Intermediate",
    "high": "High",
    "very-high": "VeryHigh",
}


class Topic(NamedTuple):
    risk: Risk
    vitals: Vitals
    caveat: Caveat = ""

    @property
    def code(self) -> str:
        return f"covidRisk{self.risk}{self.vitals}{self.caveat}"

    @property
    def news2_alert(self) -> bool:
        return self.vitals.startswith("News2")

    @property
    def always_shown(self) -> bool:
        """Whether silence would pass for good news, so that no band filter may hide the card."""
        return bool(self.vitals or self.caveat) or self.risk in ("NotScored", "LowUnusual")


_BY_CODE = {Topic(*rungs).code: Topic(*rungs) for rungs in product(_RISKS, _VITALS, _CAVEATS)}


def topic_of(assessment: Assessment, rules: CardRules) -> Topic:
    estimate = assessment.worse
    risk = _OF_BAND[estimate.band] if estimate else "NotScored"
    if estimate and risk == "Low" and estimate.anomaly.flagged:
        risk = "LowUnusual"
    return Topic(risk, _vitals(assessment, rules), _caveat(assessment, rules))


def _caveat(assessment: Assessment, rules: CardRules) -> Caveat:
    if not is_mild(assessment):
        return ""
    if has_grave_finding(assessment):
        return "GraveFinding"
    return "DataGap" if data_gaps(assessment, rules) else ""


def _vitals(assessment: Assessment, rules: CardRules) -> Vitals:
    if not assessment.bedside:
        return ""
    news2 = assessment.bedside.news2
    if news2.low >= rules.news2_alert_total:
        return "News2High" if news2.band == "high" else "News2Medium"
    worst = max(item.low for item in news2.items)
    if worst >= rules.news2_red_points:
        return "News2Red"
    outpatient = assessment.presentation.setting == "community"
    return "AbnormalVitals" if outpatient and worst >= rules.outpatient_vital_points else ""


def covers(dismissed: str, new: str) -> bool:
    """Whether having dismissed one topic keeps another away: it is higher on no ladder.

    Losing the score is news too, and a failure is always shown.
    """
    before, now = _BY_CODE.get(dismissed), _BY_CODE.get(new)
    if not before or not now or now.risk == "NotScored" != before.risk:
        return False
    ladders: tuple[tuple[str, ...], ...] = (_RISKS, _VITALS, _CAVEATS)
    return all(
        ladder.index(rung) <= ladder.index(earlier)
        for ladder, rung, earlier in zip(ladders, now, before, strict=True)
    )
