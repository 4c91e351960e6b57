"""One training run: select, validate, fit, export, and write the model card."""

from math import comb
from pathlib import Path

from sklearn.metrics import roc_auc_score

from modeling.bedside.scores import load_bedside
from modeling.bundle import Bundle
from modeling.evaluation.model_card import write_model_card
from modeling.training.evidence import Run, gather
from modeling.training.export import export
from modeling.training.fitting import with_further
from modeling.training.left_out import leave_out
from modeling.training.plans import Plan
from modeling.training.selection import Selection
from modeling.training.validation import INNER_FOLDS, Tick, fit_model, groups_to_leave_out


def count_fits(plan: Plan) -> int:
    """How many times `train` will call its `tick`."""
    table, recipe = plan.table, plan.job.recipe
    groups = groups_to_leave_out(table, recipe.leave_out).nunique() if recipe.leave_out else 0
    trials = len(recipe.ablations) * groups
    if recipe.candidates:
        trials += (1 + len(recipe.candidates)) * (groups + comb(groups, 2))
    return int(trials + groups * (INNER_FOLDS + 1) + 2 * recipe.folds + 1)


def train(plan: Plan, config: Path, folder: Path, tick: Tick) -> Bundle:
    table, job = plan.table, plan.job
    recipe, method, groups = job.recipe, job.recipe.method, None
    if recipe.leave_out:
        selection = Selection(table, groups_to_leave_out(table, recipe.leave_out), job, tick)
        groups = selection, leave_out(selection)
        method = selection.method(selection.kept(set(selection.groups)))
    model, validation = fit_model(table, method, job, recipe.folds, tick)
    out_of_fold = validation.log_odds(table, model.blend, job)
    run = Run(job, table, method, model, validation, out_of_fold, groups)

    metrics = {
        f"cross-validated AUC, {name}": round(roc_auc_score(rows.died, out_of_fold[rows.index]), 4)
        for name, rows in table.groupby("cohort")
    }
    export(model, validation, table, with_further(table, method, job), metrics, job, folder)
    # The card describes the bundle as it loads, not the objects that it was made from.
    bundle = Bundle(folder, job.catalogue)
    bedside = load_bedside(config, job.catalogue)
    evidence = gather(run, bundle, plan.external, bedside, plan.shipped, tick)
    write_model_card(evidence, folder, config, job.catalogue)
    return bundle
