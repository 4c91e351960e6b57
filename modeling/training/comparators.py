"""Plain models on the same inputs and splits, which the ensemble has to beat."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer
from xgboost import XGBClassifier

from modeling.arrays import Floats, Indices, expit
from modeling.training.fitting import thinned


def plain_models(
    table: pd.DataFrame,
    features: Sequence[str],
    splits: Iterable[tuple[Indices, Indices]],
    seed: int,
) -> dict[str, Floats]:
    matrix, died = table.reindex(columns=features).to_numpy(float), table["died"].to_numpy()
    logistic, boosted = np.full((2, len(table)), np.nan)
    for train, test in splits:
        weight = thinned(died[train], seed)
        rows, weight = train[weight > 0], weight[weight > 0]
        known = ~np.isnan(matrix[rows]).all(axis=0)
        fill = make_pipeline(SimpleImputer(strategy="median"), PowerTransformer())
        seen, unseen = fill.fit_transform(matrix[rows][:, known]), matrix[test][:, known]
        unseen = fill.transform(unseen)
        linear = LogisticRegression(C=0.1, max_iter=1000).fit(seen, died[rows], weight)
        trees = XGBClassifier(
            n_estimators=250, learning_rate=0.04, max_depth=3, n_jobs=1, random_state=seed
        ).fit(seen, died[rows], sample_weight=weight)
        logistic[test] = linear.decision_function(unseen)
        boosted[test] = trees.predict(unseen, output_margin=True)
    return {
        "Logistic regression": expit(logistic),
        "Plain blend of XGBoost and logistic regression": expit((logistic + boosted) / 2),
    }
