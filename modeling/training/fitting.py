"""Fit all the members on one set of training rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeling.arrays import Floats
from modeling.catalogue import Catalogue
from modeling.ensemble import Members, Parts
from modeling.manifest import Ratio
from modeling.training.additive import fit_additive, fit_gaps
from modeling.training.imputation import filled_copies
from modeling.training.members import MEMBERS, Lesson, Trained
from modeling.training.methods import forward_selection, smote, t_test_selection
from modeling.training.recipe import Method, Recipe, matching, reference_rows, strata
from modeling.training.scaling import fit_inputs, signs

FEWEST_VALUES = 50  # an input recorded for fewer patients is not used
SURVIVORS_PER_DEATH = 10
VERIFIED_ROWS = 2000


@dataclass(frozen=True)
class Job:
    """What stays the same through all the fits of one training run."""

    recipe: Recipe
    catalogue: Catalogue
    further: dict[str, pd.DataFrame]  # the cohorts that a method may add
    seed: int


@dataclass(frozen=True)
class Fitted:
    features: Catalogue
    ratios: dict[str, Ratio]
    members: Members
    originals: dict[str, Trained]
    filled: Floats  # one filled copy of the training rows, never saved
    died: Floats

    def matrix(self, table: pd.DataFrame) -> Floats:
        matrix: Floats = table.reindex(columns=list(self.features)).to_numpy(float)
        return matrix

    def parts(self, table: pd.DataFrame) -> Parts:
        """Community patients repeat by the thousand, so each distinct row is scored once."""
        matrix = self.matrix(table)
        keys = pd.util.hash_pandas_object(pd.DataFrame(matrix), index=False).to_numpy()
        _, first, back = np.unique(keys, return_index=True, return_inverse=True)
        parts = self.members.parts(matrix[first])
        return Parts(*(array[back] for array in vars(parts).values()))


def thinned(died: Floats, seed: int) -> Floats:
    """Weights that keep every death and a sample of survivors, who stand for the rest."""
    share = min(1.0, SURVIVORS_PER_DEATH * died.sum() / (len(died) - died.sum()))
    kept = np.random.default_rng(seed).random(len(died)) < share
    return np.where(died == 1, 1.0, kept / share)


def with_further(table: pd.DataFrame, method: Method, job: Job) -> pd.DataFrame:
    """No further cohort may bring more than half as many deaths as the main ones."""
    tables = [table]
    for name, rows in method.further.items():
        further = job.further[name][matching(job.further[name], rows)]
        share = min(1, table["died"].sum() / 2 / further["died"].sum())
        tables.append(further.sample(frac=share, random_state=job.seed))
    return pd.concat(tables, ignore_index=True)


def chosen_features(table: pd.DataFrame, method: Method, job: Job) -> Catalogue:
    inputs = table.reindex(columns=[n for n in job.recipe.features if n not in method.without])
    inputs = inputs.loc[:, (inputs.count() >= FEWEST_VALUES) & (inputs.nunique() > 1)]
    died = table["died"].to_numpy()
    kept = list(inputs)
    if method.select == "t-test":
        kept = t_test_selection(inputs, died, more_than=len(table) // 4)
    elif method.select == "forward":
        kept = list(forward_selection(inputs, died, seed=job.seed))
    return {name: job.catalogue[name] for name in inputs if name in kept or name == "age"}


def fit_members(
    table: pd.DataFrame, method: Method, job: Job, kinds: Iterable[str] = MEMBERS
) -> Fitted:
    recipe = job.recipe
    table = with_further(table, method, job)
    stands_for = thinned(table["died"].to_numpy(float), job.seed)
    table, stands_for = table[stands_for > 0], stands_for[stands_for > 0]
    features = chosen_features(table, method, job)
    ratios = {
        name: ratio
        for name, ratio in recipe.ratios.items()
        if ratio.numerator in features and ratio.denominator in features
    }
    died = table["died"].to_numpy(float)
    groups = strata(table, recipe.strata if method.intercepts else ()).to_numpy()
    filled = filled_copies(
        table[list(features)].to_numpy(float),
        died,
        groups,
        outcome_ridge=method.outcome_ridge,
        copies=recipe.draws,
        seed=job.seed,
    )
    reference = stands_for * reference_rows(table, recipe).to_numpy()
    outcomes, groups = np.tile(died, recipe.draws), np.tile(groups, (recipe.draws, 1))
    inputs = fit_inputs(features, ratios, filled, np.tile(reference, recipe.draws))
    columns = inputs.columns(filled)
    sign = signs(features, ratios) * method.monotone
    share = np.full(len(outcomes), 1 / recipe.draws)
    additive, levels = fit_additive(
        columns, outcomes, share, groups, sign[: len(features)], method.penalty
    )
    gaps = fit_gaps(additive, inputs, columns, np.tile(stands_for, recipe.draws))

    # Weighting deaths against survivors removes a stratum's intercept for any kind of learner.
    weight = np.exp((groups @ levels).clip(-2, 2) * (0.5 - outcomes))
    if method.smote:
        columns, outcomes = smote(columns, outcomes, seed=job.seed)
        weight = np.append(weight, np.ones(len(outcomes) - len(weight)))
    lesson = Lesson(
        columns=columns,
        died=outcomes,
        weight=weight / weight.mean(),
        copies=recipe.draws,
        signs=sign,
        method=method,
        steps=recipe.steps,
        seed=job.seed,
    )
    originals = {kind: MEMBERS[kind](lesson) for kind in kinds}
    sample = columns[:: -(-len(columns) // VERIFIED_ROWS)]
    others = {kind: trained.verified(sample) for kind, trained in originals.items()}
    members = Members(inputs, additive, gaps, others)
    return Fitted(features, ratios, members, originals, filled[: len(died)], died)
