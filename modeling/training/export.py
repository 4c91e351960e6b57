"""Turn a fitted model into a bundle's manifest and weights."""

from pathlib import Path

import numpy as np
import pandas as pd

from modeling.arrays import Floats, expit
from modeling.bundle_files import KINDS, Ranks, Weights, write_bundle
from modeling.catalogue import Feature
from modeling.manifest import BandCuts, Input, Manifest, Source
from modeling.training.anomaly import fit_anomaly
from modeling.training.fitting import Job
from modeling.training.methods import f1_cutoff
from modeling.training.privacy import must_hold_no_rows
from modeling.training.readable_tree import fit_readable_tree
from modeling.training.recipe import reference_rows
from modeling.training.validation import CrossValidation, Model

PERCENTILES = np.arange(0.5, 100, 0.5)
VOTERS = ("mlp", "xgboost", "forest")


def export(
    model: Model,
    validation: CrossValidation,
    table: pd.DataFrame,
    trained_on: pd.DataFrame,
    metrics: dict[str, float],
    job: Job,
    folder: Path,
) -> None:
    """`table` holds the main cohorts; `trained_on` adds the further ones."""
    recipe, fitted = job.recipe, model.fitted
    is_reference = reference_rows(table, recipe).to_numpy()
    reference = table[is_reference]
    died = reference["died"].to_numpy()
    risk = expit(model.blend.log_odds(validation.parts))[is_reference]
    alone = expit(model.blend.each(validation.parts))[is_reference]
    members = dict(zip(fitted.members.names, alone.T, strict=True))

    standardiser, autoencoder = fit_anomaly(fitted, job)
    ranks = Ranks(PERCENTILES, np.percentile(model.log_odds(reference), PERCENTILES))
    weights = Weights(fitted.members, model.blend, standardiser, autoencoder, ranks)
    rows = fitted.filled
    must_hold_no_rows(
        weights.arrays(), rows, fitted.members.inputs.columns(rows), standardiser.scaled(rows)
    )
    kinds = {member_type: kind for kind, member_type in KINDS.items()}
    manifest = Manifest(
        name=recipe.name,
        outcome=recipe.outcome,
        population=recipe.population,
        local=not recipe.cohorts,
        bands=around(f1_cutoff(died, risk), recipe.bands) if recipe.f1_cutoff else recipe.bands,
        features={n: described(f, trained_on[n]) for n, f in fitted.features.items()},
        ratios=fitted.ratios,
        members={name: kinds[type(member)] for name, member in fitted.members.others.items()},
        vote={name: f1_cutoff(died, members[name]) for name in VOTERS} if recipe.vote else None,
        tree=fit_readable_tree(reference, fitted, job.seed) if recipe.readable_tree else None,
        training_data={
            name: Source(patients=len(rows), deaths=int(rows["died"].sum()))
            for name, rows in trained_on.groupby("cohort")
        },
        seed=job.seed,
        metrics=metrics,
    )
    write_bundle(folder, manifest, weights)


def around(cutoff: float, bands: BandCuts) -> BandCuts:
    """The high band begins at the cut-off; the others keep their distance from it in odds."""
    odds: Floats = np.array(bands) / (1 - np.array(bands))
    odds *= cutoff / (1 - cutoff) / odds[1]
    low, _, high = (odds / (1 + odds)).tolist()
    return low, cutoff, high


def described(feature: Feature, values: pd.Series) -> Input:
    low, high = values.quantile([0.001, 0.999]) if feature.kind == "number" else (0, 1)
    if feature.usual:  # a normal value is never a surprise, whatever the cohorts' assays reported
        low, high = min(low, feature.usual[0]), max(high, feature.usual[1])
    elif feature.direction == "lower":  # nor is a booster, where the cohorts stop at two doses
        high = feature.plausible[1]
    elif feature.direction == "higher":
        low = feature.plausible[0]
    seen = feature.rounded(low), feature.rounded(high)
    recorded = round(values.notna().mean(), 3)
    return Input(unit=feature.unit, precision=feature.precision, seen=seen, recorded=recorded)
