"""The whole method, selection included, run again without each group in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeling.arrays import Floats, Indices, expit
from modeling.catalogue import Catalogue
from modeling.training.selection import Selection
from modeling.training.validation import INNER_FOLDS, fit_model


@dataclass(frozen=True)
class LeftOut:
    splits: Sequence[tuple[Indices, Indices]]
    risk: Floats
    thin_charts: Mapping[str, Floats]
    members: Floats  # rows x members
    kept: dict[str, list[str]]  # by group: the changes that selection kept without seeing it


def thin_charts(table: pd.DataFrame, features: Catalogue, seed: int) -> dict[str, pd.DataFrame]:
    """The same patients as a sparser chart would show them."""
    inputs = table.reindex(columns=list(features))
    group = np.array([feature.group for feature in features.values()])
    at_random = np.random.default_rng(seed).random(inputs.shape) < 0.5
    hidden = {
        "Only present symptoms recorded": (group == "symptom") & (inputs == 0).to_numpy(),
        "No symptoms recorded": group == "symptom",
        "History unknown": np.isin(group, ["disease", "history"]),
        "No vital signs": group == "vital",
        "No laboratory results": group == "lab",
        "Half of the inputs hidden at random": at_random & (inputs.columns != "age"),
        "Age, sex and chronic diseases only": ~np.isin(group, ["demographic", "disease"]),
    }
    return {
        name: inputs.mask(np.broadcast_to(mask, inputs.shape))
        for name, mask in hidden.items()
        if mask.any()
    }


def leave_out(selection: Selection) -> LeftOut:
    table, groups, job = selection.table, selection.groups, selection.job
    features = {name: job.catalogue[name] for name in job.recipe.features}
    charts = thin_charts(table, features, job.seed)
    thin = {name: np.empty(len(table)) for name in charts}
    risk, splits, members, kept = np.empty(len(table)), [], [], {}
    for name in sorted(set(groups)):
        train, test = np.flatnonzero(groups != name), np.flatnonzero(groups == name)
        kept[name] = selection.kept(set(groups) - {name})
        method = selection.method(kept[name])
        model, _ = fit_model(table.iloc[train], method, job, INNER_FOLDS, selection.tick)
        parts = model.fitted.parts(table.iloc[test])
        risk[test] = expit(model.blend.log_odds(parts))
        members.append(model.blend.each(parts))
        for scenario, chart in charts.items():
            thin[scenario][test] = expit(model.log_odds(chart.iloc[test]))
        splits.append((train, test))
    order = np.argsort(np.concatenate([test for _, test in splits]))
    return LeftOut(splits, risk, thin, np.vstack(members)[order], kept)
