"""A tree for triage: forward selection, information gain, and a hold-out scored in seven parts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import trim_mean
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from modeling.bedside.scores import load_bedside
from modeling.bedside.tables import Table as PointsTable
from modeling.evaluation import groups, metrics, plots
from modeling.evaluation.evaluate import roc_curve
from modeling.evaluation.metrics import Array
from modeling.evaluation.report import Block, Cell, Percent, Table
from modeling.studies import estimators, figures
from modeling.studies.study import Result, Setup, figures_table, outcomes, require_inputs
from modeling.training.methods import f1_cutoff, forward_selection, information_gain_tree

PARTS = 7
SYMPTOMS, DISEASES = "Symptom class", "Chronic diseases"
DISEASE_CLASSES = {0: "none", 1: "one", 2: "several"}
TREE, CLASS_TREE = "Tree on the selected inputs", "Tree on the classes and duration"


def run(patients: pd.DataFrame, setup: Setup) -> Result:
    died = outcomes(patients)
    symptom_table = load_bedside(setup.config, setup.catalogue).symptom_class
    classes = {SYMPTOMS: symptom_table.bands, DISEASES: DISEASE_CLASSES}
    inputs = _inputs(patients, setup, symptom_table)
    require_inputs(inputs, "age, sex, vital signs, symptoms and chronic diseases")
    train, test = train_test_split(
        np.arange(len(died)), test_size=0.4, stratify=died, random_state=setup.seed
    )
    medians = inputs.iloc[train].median().dropna()
    inputs = inputs[medians.index].fillna(medians)

    setup.progress("selecting inputs")
    tree = information_gain_tree(setup.seed)
    chosen = forward_selection(inputs.iloc[train], died[train], seed=setup.seed, estimator=tree)
    schematic = [name for name in (SYMPTOMS, DISEASES, "illness_days") if name in inputs]
    scores, drawings, leaves = {}, [], {}
    for title, names in {TREE: list(chosen), CLASS_TREE: schematic}.items():
        if names:
            matrix = inputs[names].to_numpy()
            tree.fit(matrix[train], died[train])
            scores[title] = tree.predict_proba(matrix)[:, 1]
            questions = _questions(tree, names, classes, setup)
            caption = f"{title}, with training patients. Bold leaves are above the average risk."
            drawings.append(figures.tree(caption, tree, questions))
            leaves[title] = _triage(tree, questions, tree.apply(matrix[test]), died[test])
    for title, names in {"Logistic regression": list(inputs), "Age alone": ["age"]}.items():
        if set(names) <= set(inputs):
            matrix = inputs[names].to_numpy()
            fitted = estimators.fit(
                "Logistic regression", matrix[train], died[train], seed=setup.seed
            )
            scores[title] = fitted.score(matrix)

    parts = [test[rows] for _, rows in estimators.folds(died[test], PARTS, setup.seed)]
    rules = {f"{TREE}, by majority in the leaf": (scores[TREE], scores[TREE] > 0.5)} | {
        name: (score, score >= f1_cutoff(died[train], score[train]))
        for name, score in scores.items()
    }
    by_part = {name: _by_part(died, *rule, parts) for name, rule in rules.items()}
    results = {name: trimmed_means(table) for name, table in by_part.items()}
    blocks: list[Block] = [
        figures_table(
            "Hold-out: the mean of five of its seven parts",
            results,
            "For each measure the best and the worst part are dropped. The first row is the "
            "study's rule; the others flag at the cut-off with the best F1 in training.",
        ),
        Table(
            f"{TREE}: the seven parts",
            ["Part", *by_part[TREE]],
            [[part, *row] for part, row in enumerate(by_part[TREE].to_numpy().tolist(), 1)],
        ),
        Table(
            f"Forward selection among {inputs.shape[1]} inputs",
            ["Input added", "Cross-validated AUC in training"],
            [[setup.label(name), area] for name, area in chosen.items()],
        ),
        *drawings,
        leaves[TREE],
        *(_by_class(name, inputs[name], classes[name], died) for name in classes if name in inputs),
        plots.roc({name: roc_curve(died[test], score[test]) for name, score in scores.items()}),
    ]
    return Result({"Hold-out": results}, blocks)


def trimmed_means(parts: pd.DataFrame) -> dict[str, float]:
    """Each column's mean without its highest and its lowest value."""
    return {name: float(trim_mean(values, 1.5 / len(values))) for name, values in parts.items()}


def _inputs(patients: pd.DataFrame, setup: Setup, symptom_table: PointsTable) -> pd.DataFrame:
    names = setup.recorded(patients, "demographic", "vital", "symptom")
    inputs = setup.inputs(patients, names + ["illness_days"] * ("illness_days" in patients))
    symptoms = patients.reindex(columns=sorted(symptom_table.features)).eq(1)
    patterns = symptoms.drop_duplicates()
    points = [symptom_table.score(pattern).low for pattern in patterns.to_dict("records")]
    classed = symptoms.merge(patterns.assign(points=points), how="left")
    inputs[SYMPTOMS] = classed["points"].to_numpy()
    # A severe form of a disease also sets the flag of the disease, and must not count twice.
    diseases = [name for name in setup.recorded(patients, "disease") if "severe_" not in name]
    inputs[DISEASES] = patients[diseases].eq(1).sum(axis="columns").clip(upper=2)
    return inputs.loc[:, inputs.nunique() > 1].astype(float)


def _questions(
    tree: Any, names: list[str], classes: Mapping[str, Mapping[int, str]], setup: Setup
) -> list[tuple[str, str]]:
    def worded(name: str, threshold: float) -> tuple[str, str]:
        label = setup.label(name)
        if name in classes:
            below = [text for at, text in classes[name].items() if at <= threshold]
            above = [text for at, text in classes[name].items() if at > threshold]
            return f"{label}: {'/'.join(below)}", f"{label}: {'/'.join(above)}"
        feature = setup.catalogue[name]
        if feature.kind == "flag":
            return f"{label}: no", f"{label}: yes"
        limit = f"{threshold:.{feature.precision + 1}f} {feature.unit}".strip()
        return f"{label} ≤ {limit}", f"{label} > {limit}"

    nodes = zip(tree.tree_.feature, tree.tree_.threshold, strict=True)
    return [worded(names[at], limit) if at >= 0 else ("", "") for at, limit in nodes]


def _triage(tree: Any, questions: list[tuple[str, str]], leaf: Array, died: Array) -> Table:
    nodes, paths = tree.tree_, {0: dict[tuple[int, int], str]()}
    for node in np.flatnonzero(nodes.children_left >= 0).tolist():  # a parent precedes its children
        path, children = paths.pop(node), (nodes.children_left[node], nodes.children_right[node])
        for side, child in enumerate(children):  # a tighter limit on an input replaces the looser
            paths[child] = path | {(nodes.feature[node], side): questions[node][side]}
    rows: list[list[Cell]] = [
        [
            "; ".join(paths[node].values()) or "Everyone",
            Percent(float(nodes.value[node, 0, 1])),
            int(np.sum(leaf == node)),
            Percent(metrics.rate(died[leaf == node]))
            if np.sum(leaf == node) >= groups.SMALLEST_GROUP
            else None,
        ]
        for node in sorted(paths, key=lambda node: -nodes.value[node, 0, 1])
    ]
    columns = ["Path", "Died in training", "Hold-out patients", "Died in the hold-out"]
    return Table("Who needs attention first: the leaves by risk", columns, rows)


def _by_part(died: Array, score: Array, flagged: Array, parts: list[Array]) -> pd.DataFrame:
    results = [metrics.classification(died[rows], flagged[rows]) for rows in parts]
    return pd.DataFrame(
        {
            "AUC": [roc_auc_score(died[rows], score[rows]) for rows in parts],
            "Accuracy": [result.accuracy for result in results],
            "Sensitivity": [result.sensitivity for result in results],
            "Specificity": [result.specificity for result in results],
            "Precision": [result.precision for result in results],
            "F1": [result.f1 for result in results],
        }
    )


def _by_class(name: str, values: pd.Series, classes: Mapping[int, str], died: Array) -> Table:
    labels = values.map(classes).astype(pd.CategoricalDtype(list(classes.values())))
    rows: list[list[Cell]] = [
        [label, len(rows), Percent(metrics.rate(died[rows]))]
        for label, rows in groups.by_label(labels).items()
    ]
    return Table(f"Deaths by {name.lower()}", [name, "Patients", "Died"], rows)
