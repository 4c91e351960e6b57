"""The model card's tables on training itself: selection, members, gaps and cut-offs."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from modeling.arrays import Floats, expit
from modeling.bundle import Bundle
from modeling.evaluation.metrics import auc, classification
from modeling.evaluation.report import Percent, Table
from modeling.training.left_out import LeftOut
from modeling.training.methods import majority_vote
from modeling.training.selection import STARTING_METHOD, Selection
from modeling.training.validation import CrossValidation, Model

DONOR_DRAWS = 10


def selection_table(selection: Selection, left_out: LeftOut) -> Table:
    groups = sorted(set(selection.groups))
    shipped = [STARTING_METHOD, *selection.kept(groups)]

    def verdict(label: str) -> str:
        if label in selection.job.recipe.ablations:
            return "measured only"
        return "yes" if label in shipped else "no"

    nested = "; ".join(f"{g}: {', '.join(kept) or 'none'}" for g, kept in left_out.kept.items())
    return Table(
        "Changes to the method that were tried",
        ["Change", *(f"AUC, {group} left out" for group in groups), "In this bundle"],
        [
            [label, *selection.aucs(label, groups).values(), verdict(label)]
            for label in selection.changes
        ],
        "Each change was tried alone, on the additive member and XGBoost. The figures for groups "
        "left out elsewhere on this card repeat the choice without the group that they report. "
        f"Changes kept then, by group left out: {nested}.",
    )


def members_table(
    model: Model, validation: CrossValidation, left_out: LeftOut | None, died: Floats
) -> Table:
    weights = model.blend.weights / model.blend.weights.sum()
    scores = {"AUC, out of fold": model.blend.each(validation.parts)}
    if left_out:
        scores["AUC, own group left out"] = left_out.members
    return Table(
        "Members",
        ["Member", "Weight", *scores],
        [
            [name, Percent(float(weights[i])), *(auc(died, s[:, i]) for s in scores.values())]
            for i, name in enumerate(model.fitted.members.names)
        ],
        "All groups pooled, at one level of risk.",
    )


def gaps_table(model: Model, table: pd.DataFrame, seed: int) -> Table | None:
    """Does the pattern of gaps predict death in the cohort, and does the model use it?"""
    fitted, random, rows = model.fitted, np.random.default_rng(seed), []
    for name, patients in table.groupby("cohort"):
        absent, died = np.isnan(fitted.matrix(patients)), patients["died"].to_numpy()
        if len(np.unique(absent, axis=0)) < 2:
            continue

        def with_values(values: Floats, absent: np.ndarray = absent) -> Floats:
            chart = pd.DataFrame(np.where(absent, np.nan, values), columns=list(fitted.features))
            return model.log_odds(chart)

        learnt = cross_val_predict(LogisticRegression(), absent, died, method="decision_function")
        donors = random.integers(len(fitted.filled), size=(DONOR_DRAWS, len(died)))
        borrowed = [auc(died, with_values(fitted.filled[draw])) for draw in donors]
        typical = with_values(fitted.members.inputs.typical)
        rows.append(
            [
                name,
                auc(died, learnt),
                float(np.mean([area.value for area in borrowed if area])),
                auc(died, typical),
                float(typical.std() / model.log_odds(patients).std()),
            ]
        )
    columns = [
        "Cohort",
        "AUC of a model fitted to the gaps",
        "AUC of this model, with a stranger's values",
        "AUC of this model, with typical values",
        "Spread with typical values / with own",
    ]
    note = (
        "Each patient keeps their own pattern of gaps, and loses their values. An AUC of 0.5 is no "
        "signal. With typical values, all that varies is that an unknown result counts as a "
        "little worse than a known, typical one."
    )
    return Table("The pattern of gaps", columns, rows, note) if rows else None


def decisions_table(bundle: Bundle, validation: CrossValidation, died: Floats) -> Table:
    blend = bundle.weights.blend
    flags = {"High band or above": expit(blend.log_odds(validation.parts)) >= bundle.bands[1]}
    if cuts := bundle.manifest.vote:
        alone = expit(blend.each(validation.parts)).T
        risks = dict(zip(bundle.weights.members.names, alone, strict=True))
        flags["Two-of-three vote"] = majority_vote([risks[n] >= cut for n, cut in cuts.items()])
    results = {rule: classification(died, flagged) for rule, flagged in flags.items()}
    return Table(
        "Yes-or-no rules",
        ["Rule", "Sensitivity", "Specificity", "F1 for death", "F1 over both classes"],
        [[rule, r.sensitivity, r.specificity, r.f1, r.macro_f1] for rule, r in results.items()],
        "Out of fold. A cut-off for F1 was chosen on these predictions, which flatters it.",
    )
