"""Predictions for patients whom the model has not seen: by fold, and by group left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from modeling.arrays import Floats, Indices
from modeling.ensemble import Blend, Parts
from modeling.training.blending import fit_blend, rows_of
from modeling.training.fitting import Fitted, Job, fit_members
from modeling.training.recipe import Method

Tick = Callable[[], None]  # called after each fit
INNER_FOLDS = 3
MOST_GROUPS = 4


@dataclass(frozen=True)
class Model:
    fitted: Fitted
    blend: Blend

    def log_odds(self, table: pd.DataFrame) -> Floats:
        return self.blend.log_odds(self.fitted.parts(table))


@dataclass(frozen=True)
class CrossValidation:
    folds: list[tuple[Indices, Fitted]]  # the rows held out, and the fit on the others
    parts: Parts

    def log_odds(self, table: pd.DataFrame, final: Blend, job: Job) -> Floats:
        """Each fold is blended with weights that were fitted on the other folds.

        All share the final level. It rests on one wave's deaths, so refitting it would shift
        whole folds against each other and blur the ranking with noise that no patient meets.
        """
        level = final.log_odds(self.parts).mean()
        result = np.empty(len(table))
        for held_out, _ in self.folds:
            rest = np.setdiff1d(np.arange(len(table)), held_out)
            blend = fit_blend(rows_of(self.parts, rest), table.iloc[rest], job)
            log_odds = blend.log_odds(self.parts)
            result[held_out] = log_odds[held_out] - log_odds.mean() + level
        return result


def splits(table: pd.DataFrame, folds: int, seed: int) -> Iterator[tuple[Indices, Indices]]:
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    yield from splitter.split(table, table["died"])


def fit_model(
    table: pd.DataFrame, method: Method, job: Job, folds: int, tick: Tick
) -> tuple[Model, CrossValidation]:
    """Makes `folds` + 1 fits."""
    fits, parts = [], []
    for train, held_out in splits(table, folds, job.seed):
        fitted = fit_members(table.iloc[train], method, job)
        fits.append((held_out, fitted))
        parts.append(vars(fitted.parts(table.iloc[held_out])).values())
        tick()
    order = np.argsort(np.concatenate([held_out for held_out, _ in fits]))
    out_of_fold = rows_of(Parts(*map(np.concatenate, zip(*parts, strict=True))), order)
    model = Model(fit_members(table, method, job), fit_blend(out_of_fold, table, job))
    tick()
    return model, CrossValidation(fits, out_of_fold)


def groups_to_leave_out(table: pd.DataFrame, column: str) -> pd.Series:
    """Many small groups are dealt into a few of like size, since each costs a nested training."""
    deaths = table.groupby(column)["died"].sum().sort_values(ascending=False, kind="stable")
    bins: list[list[str]] = [[] for _ in range(min(MOST_GROUPS, len(deaths)))]
    for name in deaths.index:
        min(bins, key=lambda names: (deaths[names].sum(), len(names))).append(name)
    return table[column].map({name: ", ".join(sorted(names)) for names in bins for name in names})
