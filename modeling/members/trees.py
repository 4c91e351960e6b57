"""Members made of trees whose leaves add up to log-odds: XGBoost and the random forest."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Indices

ROWS_AT_ONCE = 512  # keeps the rows x trees work arrays in the processor's cache


@dataclass(frozen=True)
class Trees:
    """All nodes in one table. A leaf is its own child, so every walk takes `depth` steps."""

    roots: Indices
    column: Indices
    threshold: Floats  # float32, as both libraries compare; a value below it goes left
    children: Indices  # nodes x (left, right)
    value: Floats
    depth: Indices

    def log_odds(self, columns: Floats) -> Floats:
        result = np.empty(len(columns))
        for start in range(0, len(columns), ROWS_AT_ONCE):
            rows = columns[start : start + ROWS_AT_ONCE].astype(np.float32)
            first = np.arange(0, rows.size, rows.shape[1])[:, None]
            nodes = self.roots
            for _ in range(self.depth.item()):
                right = rows.take(first + self.column.take(nodes)) >= self.threshold.take(nodes)
                nodes = self.children.take(2 * nodes + right)
            result[start : start + ROWS_AT_ONCE] = self.value.take(nodes).sum(axis=-1)
        return result
