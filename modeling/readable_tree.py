"""A small decision tree that a clinician can follow by eye. It is not part of the blend."""

from collections.abc import Mapping

from modeling.assessment import TreePath, TreeStep
from modeling.datafiles import Strict


class Leaf(Strict):
    patients: int
    probability: float


class Split(Strict):
    feature: str
    threshold: float
    above_if_missing: bool
    at_or_below: "Split | Leaf"
    above: "Split | Leaf"


def follow(node: Split | Leaf, values: Mapping[str, float]) -> TreePath:
    steps = []
    while isinstance(node, Split):
        value = values.get(node.feature)
        above = node.above_if_missing if value is None else value > node.threshold
        steps.append(TreeStep(node.feature, node.threshold, above, recorded=value is not None))
        node = node.above if above else node.at_or_below
    return TreePath(tuple(steps), node.probability)
