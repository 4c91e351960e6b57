"""Few labs from sparse data: t-tests, the largest complete subset, and seven models with SMOTE."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from modeling.errors import InputError
from modeling.evaluation import metrics, plots
from modeling.evaluation.evaluate import roc_curve
from modeling.evaluation.metrics import Array, Measure
from modeling.evaluation.report import Block, Cell, Table
from modeling.studies import estimators
from modeling.studies.study import Result, Setup, figures_table, outcomes, require_inputs
from modeling.training import methods

MODELS = [
    "XGBoost",
    "Random forest",
    "SVM",
    "Naive Bayes",
    "Logistic regression",
    "Generalised linear model",
    "Decision tree",
]
COMPLETE_RECORDS = 1000


def run(patients: pd.DataFrame, setup: Setup) -> Result:
    given = len(patients)
    if "patient" in patients:
        patients = patients[patients["patient"].isna() | ~patients["patient"].duplicated()]
    died = outcomes(patients)
    labs = patients[setup.recorded(patients, "lab")]
    require_inputs(labs, "laboratory tests")
    more_than = setup.complete_records or min(COMPLETE_RECORDS, len(died) // 2)
    chosen = methods.t_test_selection(labs, died, more_than=more_than)
    outcomes(patients.dropna(subset=chosen), "patients who have all the chosen tests")

    splits = estimators.folds(died, setup.splits, setup.seed)
    choices = [_choose_again(labs, died, train, more_than) for train, _ in splits]
    agreeing = Counter(map(frozenset, choices))[frozenset(chosen)]
    scores = _cross_validate(patients, died, splits, choices, setup)
    results = _measures(died, scores)
    four_tests = _published_tests(patients, setup)
    blocks: list[Block] = [
        f"Repeat records removed: {given - len(died):,}. On all patients the method chooses: "
        f"{_named(chosen, setup)}. Of the {len(splits)} folds, {agreeing} chose the same.",
        figures_table("With the tests that the method chooses", results, _counted(died, scores)),
        *four_tests.blocks,
        plots.roc({name: roc_curve(died, score) for name, score in scores.items()}),
        plots.intervals(
            "AUC of the seven models, with intervals.",
            {"AUC": {name: row["AUC"] for name, row in results.items()}},
        ),
        *_selection_tables(labs, died, more_than, setup),
    ]
    return Result({"Cross-validation": results, **four_tests.figures}, blocks)


def _choose_again(labs: pd.DataFrame, died: Array, train: Array, more_than: int) -> list[str]:
    """From one fold's training rows, with the bar scaled to their number."""
    bar = more_than * len(train) // len(died)
    try:
        return methods.t_test_selection(labs.iloc[train], died[train], more_than=bar)
    except InputError:
        return []  # with fewer rows no test qualifies, and the fold has only age, sex and diseases


def _cross_validate(
    patients: pd.DataFrame,
    died: Array,
    splits: Sequence[tuple[Array, Array]],
    choices: Sequence[list[str]],
    setup: Setup,
) -> dict[str, Array]:
    """Out-of-fold risks; NaN for a patient who lacks one of the fold's tests."""
    background = setup.inputs(patients, setup.recorded(patients, "demographic", "disease"))
    scores = {name: np.full(len(died), np.nan) for name in MODELS}
    for fold, (split, labs) in enumerate(zip(splits, choices, strict=True), 1):
        setup.progress(f"fold {fold} of {len(splits)}")
        complete = patients[labs].notna().all(axis="columns").to_numpy()
        train, test = (rows[complete[rows]] for rows in split)
        if np.bincount(died[train], minlength=2).min() < metrics.FEWEST_EVENTS:
            raise InputError(
                f"Too few deaths or survivors have all of {_named(labs, setup)}. "
                "Ask for more complete records, so that fewer tests are chosen."
            )
        matrix = np.column_stack([patients[labs], background])
        for name in MODELS if matrix[test].size else ():
            given = name, matrix[train], died[train]
            trials = estimators.trials(*given, seed=setup.seed, oversample=True)
            best = int(np.argmax([roc_auc_score(died[train], trial) for trial in trials]))
            fitted = estimators.fit(*given, seed=setup.seed, setting=best, oversample=True)
            scores[name][test] = fitted.score(matrix[test])
    return scores


def _published_tests(patients: pd.DataFrame, setup: Setup) -> Result:
    labs = setup.study.groups["labs"]["published"]
    title = f"With the study's own four tests: {_named(labs, setup)}"
    complete = patients.reindex(columns=labs).notna().all(axis="columns")
    try:
        died = outcomes(patients[complete])
    except InputError:
        return Result({}, [f"{title}. Not run, since too few patients have all four."])
    splits = estimators.folds(died, setup.splits, setup.seed)
    scores = _cross_validate(patients[complete], died, splits, [labs] * len(splits), setup)
    results = _measures(died, scores)
    return Result(
        {"The four tests": results}, [figures_table(title, results, _counted(died, scores))]
    )


def _measures(died: Array, scores: dict[str, Array]) -> dict[str, dict[str, Measure | None]]:
    results = {}
    for name, score in scores.items():
        dead, risk = died[~np.isnan(score)] == 1, score[~np.isnan(score)]
        flagged = risk > 0.5
        results[name] = {
            "Accuracy": metrics.rate(flagged == dead),
            "Sensitivity": metrics.rate(flagged[dead]),
            "Specificity": metrics.rate(~flagged[~dead]),
            "AUC": metrics.auc(dead, risk),
        }
    return results


def _counted(died: Array, scores: dict[str, Array]) -> str:
    scored = died[~np.isnan(scores[MODELS[0]])]
    return (
        f"Out of fold, on {len(scored):,} complete records with {scored.sum():,} deaths. "
        "Brackets hold 95% intervals."
    )


def _selection_tables(labs: pd.DataFrame, died: Array, more_than: int, setup: Setup) -> list[Table]:
    p_values = methods.t_test_p_values(labs, died)
    kept = [name for name, p in p_values.items() if p < methods.SIGNIFICANCE]
    tests: list[list[Cell]] = [
        [setup.label(name), labs[name].count(), f"{p_values[name]:.2g}", "yes" * (name in kept)]
        for name in sorted(p_values, key=p_values.__getitem__)
    ]
    subsets: list[list[Cell]] = [
        [len(subset), records, _named(subset, setup)]
        for subset, records in methods.complete_subsets(labs[kept], more_than)
    ]
    return [
        Table("Deaths against survivors, by t-test", ["Test", "Records", "p", "Kept"], tests),
        Table(
            f"The most complete subset of each size, while over {more_than:,} records",
            ["Tests", "Complete records", "Subset"],
            subsets,
            "The last row is the one chosen.",
        ),
    ]


def _named(labs: Sequence[str], setup: Setup) -> str:
    return "; ".join(map(setup.label, labs))
