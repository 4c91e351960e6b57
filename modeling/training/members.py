"""Fit the MLP, XGBoost, the forest and the SVM, and export each as plain arrays."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import RBFSampler
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from modeling.arrays import Floats, Indices, logit
from modeling.members.networks import FourierMachine, Network, Perceptron
from modeling.members.trees import Trees
from modeling.training.recipe import Method

AGREEMENT = 1e-5
# Keeps the log-odds of a leaf with no deaths, or no survivors, finite.
LEAF_SMOOTHING = 0.01
SMALLEST_LEAF = 20


@dataclass(frozen=True)
class Lesson:
    """What every member learns from: several filled copies of the training rows."""

    columns: Floats
    died: Floats
    weight: Floats  # about 1 for each row
    copies: int
    signs: Floats
    method: Method
    steps: int
    seed: int


@dataclass(frozen=True)
class Trained:
    exported: Network | Trees
    original: Callable[[Floats], Floats]  # the library's own log-odds

    def verified(self, columns: Floats) -> Network | Trees:
        must_agree(self.exported.log_odds(columns), self.original(columns))
        return self.exported


def must_agree(exported: Floats, original: Floats) -> None:
    error = np.abs(exported - original).max()
    if not error <= AGREEMENT:
        raise RuntimeError(f"Exported weights differ from the trained model by {error:.2g}")


def mlp(lesson: Lesson) -> Trained:
    from modeling.training import networks  # TensorFlow takes seconds to import

    model = networks.fit_mlp(
        lesson.columns,
        lesson.died,
        lesson.weight,
        lesson.signs,
        units=32,
        penalty=lesson.method.penalty * 12 * lesson.copies / len(lesson.died),
        seed=lesson.seed,
        steps=lesson.steps,
    )
    kernel, bias, output, intercept = model.get_weights()
    exported = Perceptron(kernel, bias, output[:, 0], np.array(intercept[0]))
    return Trained(exported, lambda columns: networks.predict(model, columns)[:, 0])


def svm(lesson: Lesson) -> Trained:
    # No constraint can hold an RBF kernel monotone, but a wide one bends little.
    waves = RBFSampler(
        gamma=0.1 / lesson.columns.shape[1], n_components=192, random_state=lesson.seed
    )
    machine = LinearSVC(C=0.5 / lesson.method.penalty / lesson.copies, intercept_scaling=5)
    model = make_pipeline(waves, machine)
    model.fit(lesson.columns, lesson.died, linearsvc__sample_weight=lesson.weight)
    output = machine.coef_[0] * (2 / waves.n_components) ** 0.5
    arrays = waves.random_weights_, waves.random_offset_, output, machine.intercept_[0]
    exported = FourierMachine(*(np.array(array, np.float32) for array in arrays))
    return Trained(exported, model.decision_function)


def xgboost(lesson: Lesson) -> Trained:
    rate = float(np.average(lesson.died, weights=lesson.weight))
    model = XGBClassifier(
        n_estimators=250,
        learning_rate=0.05,
        max_depth=lesson.method.depth,
        min_child_weight=3 * lesson.copies,
        reg_lambda=10 * lesson.copies,
        subsample=0.6,
        colsample_bynode=0.3,
        max_bin=48,
        base_score=rate,
        monotone_constraints=tuple(lesson.signs.astype(int).tolist()),
        n_jobs=1,
        random_state=lesson.seed,
    ).fit(lesson.columns, lesson.died, sample_weight=lesson.weight)
    booster = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    # The starting log-odds is a tree of one leaf. A leaf's value is stored as its condition.
    tables = [([-1], [-1], [0], [0.0], [logit(np.array(rate)).item()])] + [
        (
            tree["left_children"],
            tree["right_children"],
            tree["split_indices"],
            tree["split_conditions"],
            tree["split_conditions"],
        )
        for tree in booster["model"]["trees"]
    ]
    exported = joined(tables, lesson.method.depth)
    return Trained(exported, lambda columns: model.predict(columns, output_margin=True))


def forest(lesson: Lesson) -> Trained:
    """Its trees are averaged on log-odds, so that the leaves add up as XGBoost's do."""
    patients = len(lesson.died) // lesson.copies
    model = RandomForestClassifier(
        n_estimators=60,
        criterion="entropy",
        max_depth=7,
        max_leaf_nodes=40,
        min_samples_leaf=SMALLEST_LEAF,
        max_features=0.2,
        max_samples=patients,
        monotonic_cst=lesson.signs.astype(int),
        random_state=lesson.seed,
    ).fit(lesson.columns, lesson.died, sample_weight=lesson.weight)

    def share(died: Floats) -> Floats:
        smoothed = (died + LEAF_SMOOTHING) / (1 + 2 * LEAF_SMOOTHING)
        return logit(smoothed) / len(model.estimators_)

    def first_to_go_right(threshold: Floats) -> Floats:
        """scikit-learn sends a value left when it equals the threshold."""
        single = threshold.astype(np.float32)
        return np.where(single > threshold, single, np.nextafter(single, np.float32(np.inf)))

    def original(columns: Floats) -> Floats:
        shares = [share(tree.predict_proba(columns)[:, 1]) for tree in model.estimators_]
        return np.asarray(sum(shares))

    trees = [estimator.tree_ for estimator in model.estimators_]
    tables = [
        (
            tree.children_left,
            tree.children_right,
            tree.feature,
            first_to_go_right(tree.threshold),
            share(tree.value[:, 0, 1]),
        )
        for tree in trees
    ]
    return Trained(joined(tables, max(1, *(tree.max_depth for tree in trees))), original)


def joined(tables: Iterable[tuple[Iterable[float], ...]], depth: int) -> Trees:
    """Each table is a tree's left and right children (-1 at a leaf), columns, cuts and values."""
    trees = [np.array(table, dtype=float) for table in tables]
    sizes = [tree.shape[1] for tree in trees]
    roots: Indices = np.cumsum([0, *sizes[:-1]])
    left, right, column, threshold, value = np.hstack(trees)
    leaf, branches = left < 0, np.array([left, right])
    children = np.where(leaf, np.arange(len(leaf)), np.repeat(roots, sizes) + branches)
    return Trees(
        roots=roots,
        column=np.where(leaf, 0, column).astype(int),
        threshold=np.where(leaf, 0, threshold).astype(np.float32),
        children=children.T.astype(int, order="C"),
        value=np.where(leaf, value, 0),
        depth=np.array(depth),
    )


MEMBERS: dict[str, Callable[[Lesson], Trained]] = {
    "mlp": mlp,
    "xgboost": xgboost,
    "forest": forest,
    "svm": svm,
}
