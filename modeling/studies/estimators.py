"""The one set of estimators that the four studies draw on, by the names that reports show."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, OneClassSVM
from xgboost import XGBClassifier

from modeling.arrays import expit
from modeling.errors import InputError
from modeling.evaluation.metrics import Array
from modeling.training.methods import information_gain_tree, smote

# Kernel and neighbour methods take time with the square of the rows, so they learn from a sample.
MOST_PAIRWISE_ROWS = 15_000


@dataclass
class Mlp:
    penalty: float
    seed: int

    def fit(self, matrix: Array, died: Array) -> None:
        # TensorFlow is slow to import, and two of the studies do without it.
        from modeling.training import networks

        free = np.zeros(matrix.shape[1])
        weights = np.ones(len(died))
        network = networks.fit_mlp(
            matrix, died, weights, free, units=512, penalty=self.penalty, seed=self.seed, steps=300
        )
        self.decision_function = lambda rows: networks.predict(network, rows)[:, 0]


@dataclass
class Autoencoder:
    seed: int

    def fit(self, matrix: Array, died: Array) -> None:
        from modeling.training import networks

        units = max(1, matrix.shape[1] // 2)
        network = networks.fit_autoencoder(matrix, matrix, units=units, seed=self.seed)
        self.reconstruct: Callable[[Array], Array] = lambda rows: networks.predict(network, rows)

    def decision_function(self, matrix: Array) -> Array:
        """Low for an unusual patient, as from scikit-learn's detectors."""
        return -np.asarray(((self.reconstruct(matrix) - matrix) ** 2).mean(axis=1))


@dataclass(frozen=True)
class Recipe:
    build: Callable[[Any, int], Any]  # from a setting and a seed
    settings: Sequence[Any] = (None,)  # what tuning chooses among; the first is the default
    reads_gaps: bool = False
    pairwise: bool = False
    detector: bool = False  # learns from survivors only, and scores how unusual a patient is


RECIPES = {
    "Logistic regression": Recipe(lambda c, _: LogisticRegression(C=c, max_iter=1000), [1, 100]),
    "Generalised linear model": Recipe(
        lambda c, seed: LogisticRegression(
            C=c, l1_ratio=0.5, solver="saga", tol=1e-3, max_iter=1000, random_state=seed
        ),
        [0.1, 0.02],
    ),
    "Naive Bayes": Recipe(lambda floor, _: GaussianNB(var_smoothing=floor), [1e-9, 0.1]),
    "Decision tree": Recipe(lambda depth, seed: information_gain_tree(seed, depth), [4, 8]),
    "Random forest": Recipe(
        lambda leaf, seed: RandomForestClassifier(min_samples_leaf=leaf, random_state=seed),
        [3, 10],
        reads_gaps=True,
    ),
    "XGBoost": Recipe(
        lambda depth, seed: XGBClassifier(
            n_estimators=150, learning_rate=0.05, max_depth=depth, subsample=0.8, random_state=seed
        ),
        [2, 4],
        reads_gaps=True,
    ),
    "LightGBM": Recipe(
        lambda leaves, seed: LGBMClassifier(
            n_estimators=150, learning_rate=0.05, num_leaves=leaves, random_state=seed, verbose=-1
        ),
        [4, 16],
        reads_gaps=True,
    ),
    "SVM": Recipe(
        lambda c, _: CalibratedClassifierCV(SVC(C=c), cv=2, ensemble=False), [1, 0.2], pairwise=True
    ),
    "KNN": Recipe(lambda k, _: KNeighborsClassifier(k), [15, 5], pairwise=True),
    "MLP": Recipe(Mlp, [0.003, 0.03]),
    "Autoencoder": Recipe(lambda _, seed: Autoencoder(seed), detector=True),
    "One-class SVM": Recipe(lambda *_: OneClassSVM(nu=0.1), pairwise=True, detector=True),
    "Isolation forest": Recipe(lambda _, seed: IsolationForest(random_state=seed), detector=True),
    "Local outlier factor": Recipe(
        lambda *_: LocalOutlierFactor(novelty=True), pairwise=True, detector=True
    ),
}


@dataclass(frozen=True)
class Fitted:
    recipe: Recipe
    prepare: Callable[[Array], Array]
    model: Any

    def score(self, matrix: Array) -> Array:
        return self.score_prepared(self.prepare(matrix))

    def score_prepared(self, rows: Array) -> Array:
        """A probability of death or, from a detector, how unusual each patient is."""
        if self.recipe.detector:
            return -np.asarray(self.model.decision_function(rows))
        if hasattr(self.model, "predict_proba"):
            return np.asarray(self.model.predict_proba(rows)[:, 1], float)
        return expit(self.model.decision_function(rows))

    @property
    def cutoff(self) -> float:
        """The library's own, above which it predicts a death."""
        return 0.0 if self.recipe.detector else 0.5


def fit(
    name: str, matrix: Array, died: Array, *, seed: int, setting: int = 0, oversample: bool = False
) -> Fitted:
    """Scaling, imputation and SMOTE all learn from these rows alone."""
    recipe = RECIPES[name]
    if recipe.detector:
        matrix, died = matrix[died == 0], died[died == 0]
    keep_gaps = recipe.reads_gaps and not oversample
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    prepare = make_pipeline("passthrough" if keep_gaps else imputer, StandardScaler())
    model = recipe.build(recipe.settings[setting], seed)
    with warnings.catch_warnings(), np.errstate(invalid="ignore"):
        # Tables of flags hold many equal rows, of which the local outlier factor warns each time.
        warnings.filterwarnings("ignore", "Duplicate values")
        rows = prepare.fit_transform(matrix)
        if oversample:
            rows, died = smote(rows, died, seed=seed)
        if recipe.pairwise and len(rows) > MOST_PAIRWISE_ROWS:
            sample = np.random.default_rng(seed).permutation(len(rows))[:MOST_PAIRWISE_ROWS]
            rows, died = rows[sample], died[sample]
        model.fit(rows, died)
    return Fitted(recipe, prepare.transform, model)


def folds(died: Array, count: int, seed: int) -> list[tuple[Array, Array]]:
    rarer = np.bincount(died, minlength=2).min()
    if rarer < count:
        raise InputError(
            f"{count} folds each need a death and a survivor, and there are {rarer} of one. "
            "Give more patients, or ask for fewer splits."
        )
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(died, died))


def trials(
    name: str, matrix: Array, died: Array, *, seed: int, oversample: bool = False
) -> list[Array]:
    """For tuning inside a training fold: each setting's out-of-fold scores on its rows."""
    scores = [np.empty(len(died)) for _ in RECIPES[name].settings]
    for train, test in folds(died, 3, seed):
        for setting, score in enumerate(scores):
            fitted = fit(
                name, matrix[train], died[train], seed=seed, setting=setting, oversample=oversample
            )
            score[test] = fitted.score(matrix[test])
    return scores
