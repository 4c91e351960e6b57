"""Gather what a training run measured into the input of the model card."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan

import numpy as np
import pandas as pd

from modeling.arrays import Floats, expit
from modeling.bedside.scores import BedsideTables
from modeling.bundle import Bundle
from modeling.evaluation.comparators import bedside_comparators, table_log_odds
from modeling.evaluation.evaluate import Predictions
from modeling.evaluation.evidence import ModelEvidence
from modeling.presentation import Value
from modeling.training import findings
from modeling.training.anomaly import fit_anomaly
from modeling.training.comparators import plain_models
from modeling.training.fitting import Job
from modeling.training.left_out import LeftOut
from modeling.training.logistic import fit_logistic
from modeling.training.recipe import Method
from modeling.training.selection import Selection
from modeling.training.validation import CrossValidation, Model, Tick

EXPLAINED_PATIENTS = 2000


@dataclass(frozen=True)
class Run:
    job: Job
    table: pd.DataFrame
    method: Method
    model: Model
    validation: CrossValidation
    out_of_fold: Floats  # log-odds
    groups: tuple[Selection, LeftOut] | None


def gather(
    run: Run,
    bundle: Bundle,
    external: Mapping[str, pd.DataFrame],
    bedside: BedsideTables,
    shipped: Bundle | None,
    tick: Tick,
) -> ModelEvidence:
    job, table, recipe = run.job, run.table, run.job.recipe
    died, everyone = table["died"].to_numpy(float), np.arange(len(table))

    def risk(model: Bundle, patients: pd.DataFrame) -> Floats:
        return expit(table_log_odds(patients, model))

    def usual(patients: pd.DataFrame) -> dict[str, Floats]:
        scores = bedside_comparators(patients, bedside, recipe.name)
        return scores | ({"Shipped model": risk(shipped, patients)} if shipped else {})

    baseline = usual(table)
    folds = [(np.setdiff1d(everyone, test), test) for test, _ in run.validation.folds]
    internal = Predictions(
        table,
        expit(at_each_cohorts_level(run.out_of_fold, table)),
        baseline | plain_models(table, recipe.features, folds, job.seed),
        served=expit(run.out_of_fold),
    )
    selection, left_out = run.groups or (None, None)
    tables = [
        findings.members_table(run.model, run.validation, left_out, died),
        findings.gaps_table(run.model, table, job.seed),
    ]
    unseen = None
    if selection and left_out:
        plain = plain_models(table, recipe.features, left_out.splits, job.seed)
        unseen = Predictions(table.assign(group=selection.groups), left_out.risk, baseline | plain)
        if len(selection.changes) > 1:
            tables.insert(0, findings.selection_table(selection, left_out))
    if recipe.f1_cutoff or recipe.vote:
        tables.append(findings.decisions_table(bundle, run.validation, died))

    scores, flags = np.empty(len(table)), np.empty(len(table), dtype=bool)
    for test, fitted in run.validation.folds:
        standardiser, autoencoder = fit_anomaly(fitted, job)
        errors = autoencoder.errors(standardiser.scaled(fitted.matrix(table.iloc[test])))
        scores[test] = errors.sum(axis=1)
        flags[test] = scores[test] >= autoencoder.threshold
        tick()

    return ModelEvidence(
        facts=bundle.facts,
        bands=bundle.bands,
        cohorts=[*recipe.cohorts, *run.method.further],
        method=method_in_words(run),
        internal=internal,
        left_out=unseen,
        left_out_by="group",
        thin_charts=left_out.thin_charts if left_out else {},
        anomaly_scores=scores,
        anomaly_flags=flags,
        shapley=shapley_values(bundle, table, job.seed),
        external={
            title: Predictions(patients, risk(bundle, patients), usual(patients))
            for title, patients in external.items()
        },
        external_cohorts=list(dict.fromkeys(e.cohort for e in recipe.external.values())),
        tables=[found for found in tables if found],
    )


def at_each_cohorts_level(log_odds: Floats, table: pd.DataFrame) -> Floats:
    """Cohorts differ in their level of risk, and that is no fault of the slope."""
    cohorts = pd.get_dummies(table["cohort"], dtype=float).to_numpy()
    if cohorts.shape[1] == 1:
        return log_odds
    died = table["died"].to_numpy(float)
    levelled: Floats = log_odds + cohorts @ fit_logistic(
        cohorts, died, np.ones(len(died)), offset=log_odds
    )
    return levelled


def shapley_values(bundle: Bundle, table: pd.DataFrame, seed: int) -> pd.DataFrame:
    sample = table.sample(min(len(table), EXPLAINED_PATIENTS), random_state=seed)
    rows = []
    for patient in sample.reindex(columns=bundle.features).to_dict("records"):
        values = {name: Value(value) for name, value in patient.items() if not isnan(value)}
        rows.append({d.feature: d.contribution for d in bundle.estimate(values).drivers})
    return pd.DataFrame(rows, index=sample.index, columns=bundle.features)


def method_in_words(run: Run) -> list[str]:
    recipe, method = run.job.recipe, run.method
    inputs = run.model.fitted.features
    ratios = "; ".join(
        f"{inputs[ratio.numerator].label} / {inputs[ratio.denominator].label}"
        for ratio in run.model.fitted.ratios.values()
    )
    sentences = [
        "Five members are blended on log-odds: a Keras MLP, XGBoost, a random forest, an SVM on "
        "random Fourier features, and an additive model.",
        ratios and f"All but the additive member also read these ratios: {ratios}.",
        f"Gaps in the training data were filled {recipe.draws} times by drawing from similar "
        "patients, so no member saw which tests had been ordered. In use, a missing input counts "
        "as its expected effect, given the inputs that are recorded.",
        method.monotone
        and "All members but the SVM are held to each input's clinical direction, where one is "
        "declared.",
        method.select and f"Inputs were chosen by {method.select} selection, within each fold.",
        method.smote and "SMOTE balanced the training rows of each fold.",
        f"Weights, slope and level were fitted on {recipe.folds}-fold out-of-fold predictions. "
        f"The level is that of {recipe.population}.",
        run.table["cohort"].nunique() > 1
        and "Cross-validated calibration is reported with an intercept for each cohort. For a "
        "group left out, the level is not adjusted.",
        "The autoencoder learnt 70% of the survivors. Its threshold has the best F1 on the "
        "patients held back, among thresholds that flag at most 5% of their survivors.",
        f"The seed was {run.job.seed}.",
    ]
    return [sentence for sentence in sentences if isinstance(sentence, str) and sentence]
