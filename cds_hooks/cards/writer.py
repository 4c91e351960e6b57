"""The CDS Hooks card for an assessment, under a site's policy."""

from collections.abc import Callable
from datetime import tzinfo
from pathlib import Path
from typing import Any
from uuid import uuid4

from cds_hooks.cards import topics
from cds_hooks.cards.detail import NOT_LOW_RISK, Detail
from cds_hooks.cards.policy import CardPolicy, CardRules, Indicator
from cds_hooks.cards.summary import NOT_SCORED, summary
from modeling.assessment import BANDS, Assessment
from modeling.catalogue import Catalogue
from modeling.datafiles import load_yaml

Card = dict[str, Any]


def load_card_rules(config: Path) -> CardRules:
    return load_yaml(config / "cards.yaml", CardRules)


class CardWriter:
    def __init__(
        self,
        config: Path,
        catalogue: Catalogue,
        policy: CardPolicy,
        zone: tzinfo,
        link: Callable[[Assessment], str] | None = None,
    ) -> None:
        self._rules = load_card_rules(config)
        self._catalogue = catalogue
        self._policy = policy
        self._link = link
        self._detail = Detail(catalogue, self._rules, zone)
        reasons = policy.override_reasons
        self._override_reasons = [
            reason.model_dump()
            for reason in (self._rules.override_reasons if reasons is None else reasons)
        ]
        self._suggest = _suggester(catalogue) if policy.suggest_risk_assessment else None

    def card(self, assessment: Assessment) -> Card | None:
        """None for a patient whom this does not concern, or under the site's lowest band."""
        if assessment.status == "not-eligible":
            return None
        estimate, topic = assessment.worse, topics.topic_of(assessment, self._rules)
        indicator: Indicator = "info"
        if estimate:
            filtered = BANDS.index(estimate.band) < BANDS.index(self._policy.lowest_band)
            if filtered and not topic.always_shown:
                return None
            indicator = self._policy.indicators[estimate.band]
        if topic.news2_alert and indicator == "info":
            indicator = "warning"
        headline = summary(assessment, topic, self._catalogue, self._rules)
        card = self._card(topic.code, indicator, headline, self._detail.write(assessment))
        if self._override_reasons:
            card["overrideReasons"] = self._override_reasons
        if estimate and self._link:
            url = self._link(assessment)
            card["links"] = [{"label": "Explain this estimate", "url": url, "type": "absolute"}]
        if estimate and self._suggest:
            card["suggestions"] = [self._suggest(assessment)]
            card["selectionBehavior"] = "any"  # the only one that Epic takes
        return card

    def failure(self) -> Card:
        """Clients show an error as all clear, so a fault of ours is told on a card."""
        return self._card(
            topics.FAILED,
            "info",
            f"{NOT_SCORED}: the service failed",
            f"{NOT_LOW_RISK}\n\nOpen the chart again. If this card returns, tell your IT team.",
        )

    def _card(self, topic: str, indicator: Indicator, headline: str, detail: str) -> Card:
        return {
            "uuid": str(uuid4()),
            "summary": headline,
            "indicator": indicator,
            "detail": detail,
            "source": {
                "label": self._rules.source,
                "topic": {"system": topics.SYSTEM, "code": topic},
            },
        }


def _suggester(catalogue: Catalogue) -> Callable[[Assessment], dict[str, Any]]:
    # fhir.resources is slow to import: only a site that wants it pays, and at start-up.
    from cds_hooks.risk_assessment import risk_assessment

    def suggest(assessment: Assessment) -> dict[str, Any]:
        label = "Save this estimate to the chart"
        resource = risk_assessment(assessment, catalogue)
        action = {"type": "create", "description": label, "resource": resource}
        return {"label": label, "uuid": str(uuid4()), "actions": [action]}

    return suggest
