"""What a site may choose about its cards, and what `config/cards.yaml` fixes for every site."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from modeling.assessment import Band
from modeling.datafiles import Strict
from modeling.manifest import BandCuts
from modeling.presentation import Setting

Indicator = Literal["info", "warning", "critical"]
Text = Annotated[str, Field(min_length=1)]

# `critical` pops up in some EHRs, so only a site can ask for it.
PASSIVE: dict[Band, Indicator] = {
    "low": "info",
    "intermediate": "info",
    "high": "warning",
    "very-high": "warning",
}


class OverrideReason(Strict):
    system: Text = "http://terminology.hl7.org/CodeSystem/non-adherence-reason-codes"
    code: Text
    display: Text


class CardPolicy(Strict):
    """The `cards` section of the site file."""

    bands: dict[Setting, BandCuts] = {}
    indicators: dict[Band, Indicator] = PASSIVE
    lowest_band: Band = "low"
    override_reasons: tuple[OverrideReason, ...] | None = None  # None: the shipped ones
    suggest_risk_assessment: bool = False

    @field_validator("indicators")
    @classmethod
    def _with_defaults(cls, chosen: dict[Band, Indicator]) -> dict[Band, Indicator]:
        indicators = PASSIVE | chosen
        in_band_order = list(indicators.values())
        if in_band_order != sorted(in_band_order, key=["info", "warning", "critical"].index):
            raise ValueError("a higher band cannot have a milder indicator; set those above it too")
        return indicators


class CardRules(Strict):
    source: Text
    news2_alert_total: int
    news2_red_points: int
    news2_set_hours: float
    outpatient_vital_points: int
    stale_vitals_hours: float
    most_drivers: int
    least_contribution: float
    most_named: int
    override_reasons: tuple[OverrideReason, ...]
