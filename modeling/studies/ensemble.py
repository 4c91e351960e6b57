"""Six members on admission data: a weighted blend for AUC, and a two-of-three vote for F1."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score

from modeling.evaluation import groups, metrics, plots
from modeling.evaluation.evaluate import roc_curve
from modeling.evaluation.metrics import Array, Measure
from modeling.evaluation.report import Block, Cell, Percent, Table
from modeling.studies import estimators
from modeling.studies.importance import importance_figures
from modeling.studies.study import Result, Setup, figures_table, outcomes, require_inputs
from modeling.training.methods import f1_cutoff, majority_vote, t_test_p_values

MEMBERS = ["MLP", "XGBoost", "LightGBM", "Random forest", "SVM", "KNN"]
# The study gives the order of the weights but not their values.
BLEND = {"MLP": 0.4, "XGBoost": 0.3, "Random forest": 0.2, "SVM": 0.1}
VOTERS = ["MLP", "XGBoost", "Random forest"]


@dataclass(frozen=True)
class Tuned:
    """A member's risks for one fold: out of fold for its training rows, and for its test rows."""

    inner: Array
    outer: Array


def run(patients: pd.DataFrame, setup: Setup) -> Result:
    died = outcomes(patients)
    inputs = setup.inputs(patients, setup.recorded(patients))
    require_inputs(inputs, "labs, vital signs and history")
    for label, (top, bottom) in setup.study.groups["ratios"].items():
        if top in inputs and bottom in inputs:
            inputs[label] = inputs[top] / inputs[bottom].where(inputs[bottom] > 0)
    inputs = inputs.dropna(axis="columns", how="all").rename(columns=setup.label)
    matrix = inputs.to_numpy()

    for_auc: dict[str, Array] = defaultdict(lambda: np.empty(len(died)))
    for_f1: dict[str, Array] = defaultdict(lambda: np.empty(len(died)))
    flags: dict[str, Array] = defaultdict(lambda: np.empty(len(died), bool))
    gaps_alone, gaps = np.empty(len(died)), np.isnan(matrix).astype(float)
    for fold, (train, test) in enumerate(estimators.folds(died, setup.splits, setup.seed), 1):
        setup.progress(f"fold {fold} of {setup.splits}")
        inner = {}
        for name in MEMBERS:
            by_auc, by_f1 = _tune(name, matrix[train], died[train], matrix[test], setup.seed)
            inner[name], for_auc[name][test] = by_auc.inner, by_auc.outer
            for_f1[name][test] = by_f1.outer
            flags[name][test] = by_f1.outer >= f1_cutoff(died[train], by_f1.inner)
        fitted, _ = nnls(np.column_stack([inner[name] for name in BLEND]), died[train])
        blended = np.column_stack([for_auc[name][test] for name in BLEND])
        for_auc["Blend"][test] = blended @ list(BLEND.values())
        for_auc["Blend, fitted weights"][test] = blended @ fitted / fitted.sum()
        from_gaps = estimators.fit("Logistic regression", gaps[train], died[train], seed=setup.seed)
        gaps_alone[test] = from_gaps.score(gaps[test])

    voters = [for_f1[name] for name in VOTERS]
    mean_risk: Array = np.mean(voters, axis=0)
    flags["Vote"] = majority_vote([flags[name] for name in VOTERS])
    flags["Vote, cut-offs from the test rows"] = majority_vote(
        [score >= f1_cutoff(died, score) for score in voters]
    )
    results = {
        "Tuned for AUC": {n: _measures(died, score, score > 0.5) for n, score in for_auc.items()},
        "Tuned for F1": {
            name: _measures(died, for_f1.get(name, mean_risk), flagged)
            for name, flagged in flags.items()
        },
    }
    setup.progress("SHAP values")
    blocks: list[Block] = [
        f"There are {inputs.shape[1]} inputs, with {gaps.mean():.0%} of values missing. The "
        f"pattern of gaps alone gives an AUC of {roc_auc_score(died, gaps_alone):.3f}. This "
        "method lets the trees learn from that pattern, which would not carry to another hospital.",
        figures_table(
            "Tuned for AUC",
            results["Tuned for AUC"],
            "Out of fold, flagging above a risk of 50%. Brackets hold 95% intervals. Macro figures "
            "average over deaths and survivors; the others are for deaths.",
        ),
        figures_table(
            "Tuned for F1",
            results["Tuned for F1"],
            "Cut-offs come from inside each training fold. The last row shows how much choosing "
            "them on the scored patients flatters the vote. A vote's AUC is of its mean risk.",
        ),
        plots.roc({name: roc_curve(died, for_auc[name]) for name in ["Blend", *MEMBERS]}),
        plots.intervals(
            "AUC of the members and the blend, with intervals.",
            {"AUC": {name: metrics.auc(died, score) for name, score in for_auc.items()}},
        ),
        *importance_figures(MEMBERS, inputs, died, setup.seed),
        _characteristics(inputs, died, setup),
    ]
    return Result(results, blocks)


def _tune(name: str, matrix: Array, died: Array, test: Array, seed: int) -> tuple[Tuned, Tuned]:
    """The member at its best setting for AUC, and at its best for F1."""
    trials = estimators.trials(name, matrix, died, seed=seed)
    areas = [roc_auc_score(died, trial) for trial in trials]
    f1 = [metrics.classification(died, trial >= f1_cutoff(died, trial)).f1 for trial in trials]
    for_auc, for_f1 = int(np.argmax(areas)), int(np.argmax(f1))
    tuned = {
        at: Tuned(trials[at], estimators.fit(name, matrix, died, seed=seed, setting=at).score(test))
        for at in sorted({for_auc, for_f1})
    }
    return tuned[for_auc], tuned[for_f1]


def _measures(died: Array, score: Array, flagged: Array) -> dict[str, Measure | float | None]:
    result = metrics.classification(died, flagged)
    return {
        "AUC": metrics.auc(died, score),
        "Accuracy": result.accuracy,
        "Macro F1": result.macro_f1,
        "Macro precision": result.macro_precision,
        "Macro recall": result.macro_recall,
        "F1": result.f1,
        "Precision": result.precision,
        "Recall": result.sensitivity,
    }


def _characteristics(inputs: pd.DataFrame, died: Array, setup: Setup) -> Table:
    units = {feature.label: feature.unit for feature in setup.catalogue.values()}
    p_values = t_test_p_values(inputs, died)
    rows: list[list[Cell]] = []
    for name, values in inputs.items():
        sides = values[died == 1].dropna(), values[died == 0].dropna()
        if min(map(len, sides)) < groups.SMALLEST_GROUP or name not in p_values:
            continue
        cells: list[Cell] = [f"{side.mean():,.2f} ± {side.std():,.2f}" for side in sides]
        if values.isin([0, 1]).all():
            cells = [Percent(side.mean()) for side in sides]
            p_values[name] = chi2_contingency(pd.crosstab(values, died)).pvalue
        rows.append([name, units.get(name, ""), values.count(), *cells, f"{p_values[name]:.2g}"])
    return Table(
        "The patients, by outcome",
        ["Input", "Unit", "Records", "Died", "Survived", "p"],
        rows,
        "Mean ± standard deviation with Student's t-test, or a share with the chi-squared test.",
    )
