"""What a card is about, as a stable code. A dismissal attaches to that code, here and in Epic."""

from typing import Literal, NamedTuple, get_args

from cds_hooks.cards.policy import CardRules
from modeling.assessment import Assessment, Band

SYSTEM = "urn:covid-risk:card-topic"
FAILED = "covidRiskFailed"

# Two ladders, each from the mildest. Epic takes only letters and digits in a code.
Risk = Literal["NotScored", "Low", "LowUnusual", "Intermediate", "High", "VeryHigh"]
Vitals = Literal["", "AbnormalVitals", "News2Red", "News2Medium", "News2High"]
_RISKS: tuple[Risk, ...] = get_args(Risk)
_VITALS: tuple[Vitals, ...] = get_args(Vitals)
_OF_BAND: dict[Band, Risk] = {
    "low": "Low",
    "intermediate": "Intermediate",
    "high": "High",
    "very-high": "VeryHigh",
}


class Topic(NamedTuple):
    risk: Risk
    vitals: Vitals

    @property
    def code(self) -> str:
        return f"covidRisk{self.risk}{self.vitals}"

    @property
    def news2_alert(self) -> bool:
        return self.vitals.startswith("News2")

    @property
    def always_shown(self) -> bool:
        """Whether silence would pass for good news, so that no band filter may hide the card."""
        return bool(self.vitals) or self.risk in ("NotScored", "LowUnusual")


_BY_CODE = {Topic(risk, vitals).code: Topic(risk, vitals) for risk in _RISKS for vitals in _VITALS}


def topic_of(assessment: Assessment, rules: CardRules) -> Topic:
    estimate = assessment.worse
    risk = _OF_BAND[estimate.band] if estimate else "NotScored"
    if estimate and risk == "Low" and estimate.anomaly.flagged:
        risk = "LowUnusual"
    return Topic(risk, _vitals(assessment, rules))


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
    """Whether having dismissed one topic keeps another away: neither risk nor vitals are worse.

    Losing the score is news too, and a failure is always shown.
    """
    before, now = _BY_CODE.get(dismissed), _BY_CODE.get(new)
    if not before or not now or now.risk == "NotScored" != before.risk:
        return False
    risen = _RISKS.index(now.risk) > _RISKS.index(before.risk)
    return not risen and _VITALS.index(now.vitals) <= _VITALS.index(before.vitals)
