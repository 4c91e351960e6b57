"""Choose the method by leaving out one group at a time, among the training groups alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from modeling.training.fitting import Job, fit_members
from modeling.training.recipe import Method, changed
from modeling.training.validation import Tick

STARTING_METHOD = "Starting method"
LEAST_GAIN = 0.001  # in mean AUC; less is noise


class Selection:
    """Trials use the additive member and XGBoost, which stand in for the slower whole blend."""

    def __init__(self, table: pd.DataFrame, groups: pd.Series, job: Job, tick: Tick):
        self.table, self.groups, self.job, self.tick = table, groups, job, tick
        recipe = job.recipe
        self.changes: dict[str, dict[str, Any]] = {
            STARTING_METHOD: {},
            **recipe.candidates,
            **recipe.ablations,
        }
        self._trials: dict[tuple[str, frozenset[str]], dict[str, float]] = {}

    def aucs(self, label: str, among: Iterable[str]) -> dict[str, float]:
        """The AUC in each of these groups, when the model is trained on the others of them."""
        names = frozenset(among)
        return {name: self._trial(label, names - {name})[name] for name in sorted(names)}

    def kept(self, among: Iterable[str]) -> list[str]:
        names, candidates = list(among), self.job.recipe.candidates
        if not candidates:
            return []

        def mean(label: str) -> float:
            return float(np.mean(list(self.aucs(label, names).values())))

        return [label for label in candidates if mean(label) >= mean(STARTING_METHOD) + LEAST_GAIN]

    def method(self, labels: Iterable[str]) -> Method:
        return changed(self.job.recipe.method, *(self.changes[label] for label in labels))

    def _trial(self, label: str, trained_on: frozenset[str]) -> dict[str, float]:
        if (label, trained_on) not in self._trials:
            inside = self.groups.isin(trained_on)
            fitted = fit_members(self.table[inside], self.method([label]), self.job, ["xgboost"])
            aucs = self._trials[label, trained_on] = {}
            for name, rows in self.table[~inside].groupby(self.groups):
                parts = fitted.parts(rows)
                score = (parts.members.mean(axis=1) + parts.unmeasured) * parts.shrinkage
                aucs[name] = float(roc_auc_score(rows["died"], score))
            self.tick()
        return self._trials[label, trained_on]
