"""Death as an anomaly: an autoencoder of survivors beside six other models, over many splits."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import train_test_split

from modeling.evaluation import metrics, plots
from modeling.evaluation.metrics import Array
from modeling.evaluation.report import Block
from modeling.studies import estimators, figures
from modeling.studies.study import Result, Setup, figures_table, outcomes, require_inputs, spread
from modeling.training.methods import f1_cutoff

MODELS = [
    "Autoencoder",
    "Logistic regression",
    "Random forest",
    "SVM",
    "One-class SVM",
    "Isolation forest",
    "Local outlier factor",
]
AT_THRESHOLD = ("Accuracy", "Specificity", "Sensitivity")
PUBLISHED_THRESHOLD = 2.5
HIGH_FEVER = 39  # °C


def run(patients: pd.DataFrame, setup: Setup) -> Result:
    """On a patient table, whose features are first gathered into the study's groups."""
    sex = setup.inputs(patients.reindex(columns=["male"]), ["male"]).rename(columns={"male": "Sex"})
    inputs = patients.reindex(columns=["age", "died"]).join(sex)
    for kind, groups in setup.study.groups.items():
        present = pd.DataFrame(
            {
                group: patients.reindex(columns=features).eq(1).any(axis="columns")
                for group, features in groups.items()
            }
        )
        inputs = inputs.join(present)
        if kind == "diseases":
            diseases = patients[setup.recorded(patients, "disease")]
            inputs["No chronic disease"] = ~diseases.eq(1).any(axis="columns")
    if "temperature" in patients:
        inputs["Fever above 39 °C"] = patients["temperature"] > HIGH_FEVER
    return run_on_groups(inputs.astype(float), setup)


def run_on_groups(table: pd.DataFrame, setup: Setup) -> Result:
    died = outcomes(table)
    inputs = table.drop(columns=["died", "age"])
    inputs.insert(0, "Age band", np.minimum(table["age"] // 10, 9))
    inputs = inputs.loc[:, inputs.nunique() > 1]
    require_inputs(inputs, "age, sex, symptoms and chronic diseases")
    matrix = inputs.to_numpy()

    as_studied, alike, illustrations = [], [], list[Block]()
    for split in range(setup.splits):
        setup.progress(f"split {split + 1} of {setup.splits}")
        seed = setup.seed + split
        train, validation, test = _split(died, seed)
        for name in MODELS:
            fitted = estimators.fit(name, matrix[train], died[train], seed=seed)
            tuning, score = fitted.score(matrix[validation]), fitted.score(matrix[test])
            best = f1_cutoff(died[validation], tuning)
            alike.append(_measures(name, died[test], score, score >= best))
            if name != "Autoencoder":
                as_studied.append(_measures(name, died[test], score, score > fitted.cutoff))
                continue
            fixed = f"Autoencoder at {PUBLISHED_THRESHOLD}"
            as_studied += [
                alike[-1],
                _measures(fixed, died[test], score, score >= PUBLISHED_THRESHOLD),
            ]
            illustrations = illustrations or [
                figures.thresholds(died[validation], tuning, best),
                figures.errors(died[validation], tuning, best),
            ]

    results = _over_splits(as_studied)
    panels = {
        measure: {name: results[name][measure] for name in MODELS}
        for measure in (*AT_THRESHOLD, "AUC")
    }
    return Result(
        {"Test set": results},
        [
            *_disease_alone(table, died),
            figures_table(
                "Test set, as in the study",
                results,
                f"The mean of {setup.splits} splits, with lowest and highest. The autoencoder's "
                "threshold is chosen on validation patients; the other models keep their "
                "libraries' own. “AUC of flags” is the mean of sensitivity and specificity.",
            ),
            plots.intervals("The seven models: mean, lowest and highest over the splits.", panels),
            figures_table(
                "Test set, with every model's threshold chosen like the autoencoder's",
                {
                    name: {measure: row[measure] for measure in AT_THRESHOLD}
                    for name, row in _over_splits(alike).items()
                },
            ),
            *illustrations,
            figures.correlations(inputs.assign(Died=died)),
        ],
    )


def _split(died: Array, seed: int) -> tuple[Array, Array, Array]:
    rows = np.arange(len(died))
    rest, test = train_test_split(rows, test_size=0.3, stratify=died, random_state=seed)
    train, validation = train_test_split(
        rest, test_size=0.3, stratify=died[rest], random_state=seed
    )
    return train, validation, test


def _measures(name: str, died: Array, score: Array, flagged: Array) -> dict[str, str | float]:
    result = metrics.classification(died, flagged)
    false_alarms, found, _ = roc_curve(died, score)
    return {
        "model": name,
        "Accuracy": result.accuracy,
        "Specificity": result.specificity,
        "Sensitivity": result.sensitivity,
        "AUC": roc_auc_score(died, score),
        "AUC of flags": result.macro_recall,
        "Sensitivity at specificity 0.9": found[false_alarms <= 0.1].max(),
    }


def _over_splits(rows: list[dict[str, str | float]]) -> dict[str, dict[str, metrics.Measure]]:
    return {
        name: {measure: spread(values) for measure, values in splits.items()}
        for name, splits in pd.DataFrame(rows).set_index("model").groupby(level=0, sort=False)
    }


def _disease_alone(table: pd.DataFrame, died: Array) -> list[Block]:
    """How much of the accuracy is the mere recording of a disease."""
    named = "No chronic disease" in table
    recorded = table["No chronic disease"] == 0 if named else table["Any chronic disease"] == 1
    if not recorded.any():
        return []
    rule = metrics.classification(died, recorded)
    return [
        f"With no model at all, flagging each patient who has a chronic disease on record gives "
        f"sensitivity {rule.sensitivity:.3f} at specificity {rule.specificity:.3f}; "
        f"{rule.precision:.0%} of those patients died."
    ]
