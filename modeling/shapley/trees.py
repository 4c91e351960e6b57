"""Exact Shapley values of trees, with each ratio recomputed from its parts.

Inputs are grouped: a ratio with its two parts, or one input alone. A group has four corners,
as its first and its second input come from the patient or the reference. A leaf is reached when
each group on its path lies in a box, which is a truth table over those corners. If every input
is the patient's with chance t, the leaf's chance is a product of polynomials in t, and a Shapley
value is the integral of a partial derivative (Owen, 1972). Gauss-Legendre nodes give it exactly.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from modeling.arrays import Floats, Indices
from modeling.members.trees import Trees

Interval = tuple[int, float, float]  # a column, from, and up to but not including
EVERYWHERE: Interval = (0, -np.inf, np.inf)
CORNER_BITS = np.array([1, 2, 4, 8], dtype=np.uint8)  # neither, second, first, both
TABLES = 16


def leaves(trees: Trees) -> Iterator[tuple[float, Iterable[Interval]]]:
    children, column = trees.children.tolist(), trees.column.tolist()
    threshold, value = trees.threshold.tolist(), trees.value.tolist()
    pending: list[tuple[int, dict[int, Interval]]] = [(root, {}) for root in trees.roots.tolist()]
    while pending:
        node, path = pending.pop()
        left, right = children[node]
        if left == node:
            yield value[node], path.values()
            continue
        split, cut = column[node], threshold[node]
        _, low, high = path.get(split, EVERYWHERE)
        pending.append((left, {**path, split: (split, low, min(high, cut))}))
        pending.append((right, {**path, split: (split, max(low, cut), high)}))


def padded(rows: Iterable[Iterable[int]]) -> Indices:
    """Ragged lists as the columns of a matrix, filled out with entry 0."""
    lists = [list(row) for row in rows]
    width = max(1, *map(len, lists))
    return np.array([row + [0] * (width - len(row)) for row in lists]).T.copy()


class TreeExplainer:
    def __init__(self, members: Iterable[tuple[float, Trees]], first: Indices, second: Indices):
        """Members come with their weights. `first` and `second` give each column's group."""
        intervals = {EVERYWHERE: 0}
        boxes: dict[tuple[int, ...], int] = {(0,): 0}
        paths: dict[tuple[int, ...], float] = {(): 0.0}  # leaves with the same path are one
        group = first.tolist()
        for weight, trees in members:
            for value, limits in leaves(trees):
                by_group: dict[int, list[int]] = {}
                for limit in sorted(limits):
                    index = intervals.setdefault(limit, len(intervals))
                    by_group.setdefault(group[limit[0]], []).append(index)
                path = tuple(boxes.setdefault(tuple(box), len(boxes)) for box in by_group.values())
                paths[path] = paths.get(path, 0.0) + weight * value

        column, low, high = zip(*intervals, strict=True)
        self.column = np.array(column)
        self.low, self.high = np.array(low, np.float32), np.array(high, np.float32)
        self.boxes, self.paths = padded(boxes), padded(paths)
        self.values = np.array(list(paths.values()))
        self.first, self.second = (part[self.column[self.boxes[0]]] for part in (first, second))

        degrees = 1 + (self.first != self.second)
        degrees[0] = 0
        nodes, weights = np.polynomial.legendre.leggauss(degrees[self.paths].sum(0).max() // 2 + 1)
        t, weights = (nodes + 1) / 2, weights / 2
        holds = (np.arange(TABLES)[:, None] & CORNER_BITS) > 0
        self.chance = holds @ np.array([(1 - t) ** 2, t * (1 - t), t * (1 - t), t**2])
        by_first = holds @ np.array([t - 1, -t, 1 - t, t])
        by_second = holds @ np.array([t - 1, 1 - t, -t, t])
        # A derivative swaps one factor of the product. Table 0 belongs to leaves never reached.
        divisor = np.where(self.chance > 0, self.chance, 1)
        self.swap_first = (by_first / divisor * weights).T
        self.swap_second = (by_second / divisor * weights).T

    def contributions(self, corners: Floats, inputs: int) -> Floats:
        """`corners` holds the columns at the four corners."""
        at = corners.astype(np.float32).take(self.column, axis=1)
        inside = CORNER_BITS @ ((at >= self.low) & (at < self.high)).view(np.uint8)
        box_tables = np.bitwise_and.reduce(inside.take(self.boxes))
        tables = box_tables.take(self.paths)
        reachable = np.flatnonzero(tables.all(axis=0))
        tables = tables.take(reachable, axis=1).astype(np.intp)
        paths = self.paths.take(reachable, axis=1).ravel()

        leaf = self.chance.take(tables, axis=0).prod(axis=0) * self.values[reachable, None]
        cell = (tables + np.arange(0, TABLES * len(reachable), TABLES)).ravel()
        result = np.zeros(inputs)
        for swap, player in ((self.swap_first, self.first), (self.swap_second, self.second)):
            by_box = np.bincount(paths, (leaf @ swap).take(cell), len(box_tables))
            result += np.bincount(player, by_box, inputs)
        return result
