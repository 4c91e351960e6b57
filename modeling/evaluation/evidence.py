"""What training hands to a model card, and the aggregate figures that are kept of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from modeling.assessment import ModelFacts
from modeling.evaluation import groups, metrics
from modeling.evaluation.evaluate import (
    FORMAT_VERSION,
    Evaluation,
    Performance,
    Predictions,
    evaluate,
    performance,
)
from modeling.evaluation.metrics import Array, Measure
from modeling.evaluation.report import Table
from modeling.evaluation.shapley_plots import Effect, effects


@dataclass(frozen=True, kw_only=True)
class ModelEvidence:
    facts: ModelFacts
    bands: Sequence[float]
    cohorts: Sequence[str]  # the public cohorts trained on; none, for a site's own bundle
    method: Sequence[str]
    internal: Predictions  # out of fold
    left_out: Predictions | None = None  # each patient's own group left out of training
    left_out_by: str = "cohort"  # the column that names those groups
    # Risks with some inputs hidden, for the rows of `left_out`, or else of `internal`.
    thin_charts: Mapping[str, Array] = field(default_factory=dict)
    anomaly_scores: Array | None = None  # out of fold, for the rows of `internal`
    anomaly_flags: Array | None = None
    shapley: pd.DataFrame | None = None  # indexed like `internal.patients`
    external: Mapping[str, Predictions] = field(default_factory=dict)
    external_cohorts: Sequence[str] = ()
    tables: Sequence[Table] = ()


class AnomalyAccuracy(Struct, frozen=True):
    auc: Measure | None
    flag_rate: Measure | None
    sensitivity: Measure | None
    specificity: Measure | None
    ppv: Measure | None


class ModelEvaluation(Struct, frozen=True, kw_only=True):
    """A bundle's `evaluation.json`."""

    format_version: int = FORMAT_VERSION
    model: str
    model_version: str
    internal: Evaluation
    left_out: dict[str, Evaluation]
    left_out_pooled: Evaluation | None
    external: dict[str, Evaluation]
    thin_charts: dict[str, Performance]
    anomaly: AnomalyAccuracy | None
    effects: list[Effect]
    tables: Sequence[Table]


def summarise(evidence: ModelEvidence) -> ModelEvaluation:
    internal, left_out, bands = evidence.internal, evidence.left_out, evidence.bands
    full = left_out or internal
    thin = {"As recorded": full.probability, **evidence.thin_charts} if evidence.thin_charts else {}
    shapley = pd.DataFrame() if evidence.shapley is None else evidence.shapley

    def in_brief(predictions: Predictions, *, by_subgroup: bool = True) -> Evaluation:
        """Without the curves that a card draws for cross-validation only."""
        whole = evaluate(predictions, bands, features=(), by_subgroup=by_subgroup)
        return replace(whole, roc={}, net_benefit=[])

    return ModelEvaluation(
        model=evidence.facts.name,
        model_version=evidence.facts.version,
        internal=evaluate(internal, bands, evidence.facts.inputs),
        left_out={
            group: in_brief(full.rows(rows), by_subgroup=False)
            for group, rows in (
                groups.by_label(left_out.patients[evidence.left_out_by]) if left_out else {}
            ).items()
        },
        left_out_pooled=in_brief(left_out) if left_out else None,
        external={title: in_brief(predictions) for title, predictions in evidence.external.items()},
        thin_charts={name: performance(full.died, risk) for name, risk in thin.items()},
        anomaly=_anomaly_accuracy(evidence),
        effects=effects(shapley, internal.patients.loc[shapley.index]),
        tables=evidence.tables,
    )


def _anomaly_accuracy(evidence: ModelEvidence) -> AnomalyAccuracy | None:
    if evidence.anomaly_scores is None or evidence.anomaly_flags is None:
        return None
    died, flagged = evidence.internal.died, np.asarray(evidence.anomaly_flags, bool)
    shares = [flagged, flagged[died], ~flagged[~died], died[flagged]]
    if 0 < flagged.sum() < groups.SMALLEST_GROUP:
        shares = [np.array([])] * len(shares)
    return AnomalyAccuracy(metrics.auc(died, evidence.anomaly_scores), *map(metrics.rate, shares))
