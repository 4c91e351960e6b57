"""What each member of the ensemble study leans on: its own importances, and SHAP values."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
import shap

from modeling.evaluation import plots, shapley_plots
from modeling.evaluation.metrics import Array
from modeling.evaluation.report import Figure
from modeling.studies import estimators

EXPLAINED = 120  # patients
# What TreeExplainer's values are in; the other members' are of their risk.
TREE_SCALES = {"XGBoost": "log-odds", "LightGBM": "log-odds", "Random forest": "risk"}


def importance_figures(
    members: Sequence[str], inputs: pd.DataFrame, died: Array, seed: int
) -> list[Figure]:
    """From each member at its default setting, fitted to all the patients."""
    sample = inputs.sample(min(EXPLAINED, len(inputs)), random_state=seed)
    rankings, summaries = [], []
    for name in members:
        fitted = estimators.fit(name, inputs.to_numpy(), died, seed=seed)
        if name in TREE_SCALES:
            shares = fitted.model.feature_importances_ / max(
                sum(fitted.model.feature_importances_), 1
            )
            own = dict(zip(inputs, shares.tolist(), strict=True))
            rankings.append(plots.ranking(f"{name}: its own importances.", "Share", own))
        values = _shapley(name, fitted, fitted.prepare(sample.to_numpy()), seed)
        effects = shapley_plots.effects(pd.DataFrame(values, columns=inputs.columns), sample)
        labels = {label: label for label in inputs}
        scale = TREE_SCALES.get(name, "risk")
        summaries.append(shapley_plots.summary(f"{name}: SHAP summary", effects, labels, scale))
    return rankings + summaries


def _shapley(name: str, fitted: estimators.Fitted, rows: Array, seed: int) -> Array:
    if name in TREE_SCALES:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "LightGBM binary classifier")
            values = np.asarray(shap.TreeExplainer(fitted.model).shap_values(rows))
        return values[:, :, 1] if values.ndim == 3 else values
    np.random.seed(seed)  # the kernel explainer draws from NumPy's global state
    explainer = shap.KernelExplainer(fitted.score_prepared, np.median(rows, axis=0, keepdims=True))
    coalitions = 4 * rows.shape[1] + 50
    return np.asarray(explainer.shap_values(rows, nsamples=coalitions, l1_reg=False, silent=True))
