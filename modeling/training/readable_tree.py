"""Fit the small decision tree that is shown beside the ensemble."""

import numpy as np
import pandas as pd

from modeling.readable_tree import Leaf, Split
from modeling.training.fitting import Fitted
from modeling.training.methods import information_gain_tree

DEPTH = 4
SMALLEST_SHARE = 0.002


def fit_readable_tree(reference: pd.DataFrame, fitted: Fitted, seed: int) -> Split | Leaf:
    """Its leaves give the deaths observed in the reference population."""
    inputs, names = fitted.members.inputs, list(fitted.features)
    model = information_gain_tree(seed, DEPTH)
    smallest = max(model.min_samples_leaf, int(SMALLEST_SHARE * len(reference)))
    model.set_params(min_samples_leaf=smallest)
    tree = model.fit(inputs.filled(fitted.matrix(reference)), reference["died"]).tree_

    def node(index: int) -> Split | Leaf:
        if tree.children_left[index] < 0:
            patients = int(tree.n_node_samples[index])
            return Leaf(patients=patients, probability=round(float(tree.value[index, 0, 1]), 5))
        column, threshold = tree.feature[index], float(np.round(tree.threshold[index], 4))
        return Split(
            feature=names[column],
            threshold=threshold,
            above_if_missing=bool(inputs.typical[column] > threshold),
            at_or_below=node(tree.children_left[index]),
            above=node(tree.children_right[index]),
        )

    return node(0)
