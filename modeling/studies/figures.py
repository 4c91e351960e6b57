"""The plots that only the studies draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modeling.evaluation import metrics
from modeling.evaluation.metrics import Array
from modeling.evaluation.plots import COLOURS, GREY, plot
from modeling.evaluation.report import Figure

MOST_SURVIVORS_DRAWN = 500


def correlations(table: pd.DataFrame) -> Figure:
    matrix = table.loc[:, table.nunique() > 1].corr()

    def draw(axes: Any) -> None:
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
        axes.set_xticks(range(len(matrix)), matrix.index, rotation=90)
        axes.set_yticks(range(len(matrix)), matrix.index)
        axes.figure.colorbar(image, shrink=0.6, label="Correlation")

    side = 2.6 + 0.18 * len(matrix)
    return plot("Correlation of the inputs, and with death.", draw, size=(side + 0.9, side))


def thresholds(died: Array, error: Array, chosen: float) -> Figure:
    tried = np.unique([*np.quantile(error, np.linspace(0.5, 1, 100)), chosen])
    results = [metrics.classification(died, error >= threshold) for threshold in tried]

    def draw(axes: Any) -> None:
        axes.plot(tried, [result.precision for result in results], label="Precision")
        axes.plot(tried, [result.sensitivity for result in results], label="Recall")
        axes.plot(tried, [result.f1 for result in results], label="F1")
        axes.axvline(chosen, color=GREY, label=f"Chosen: {chosen:.2g}")
        _error_axis(axes, "x")
        axes.figure.legend(loc="outside upper center", ncols=4)

    return plot("Choosing the threshold, on the first split's validation patients.", draw)


def errors(died: Array, error: Array, threshold: float) -> Figure:
    def draw(axes: Any) -> None:
        for outcome, marker, label in [(0, ".", "Survived"), (1, "x", "Died")]:
            shown = error[died == outcome][:MOST_SURVIVORS_DRAWN]
            axes.plot(np.linspace(0, 1, len(shown)), shown, marker, ms=4, label=label)
        axes.axhline(threshold, color=GREY, label="Threshold")
        axes.set(xticks=[], xlabel="Patients, in random order")
        _error_axis(axes, "y")
        axes.figure.legend(loc="outside upper center", ncols=3)

    return plot(
        f"The same patients' errors, up to {MOST_SURVIVORS_DRAWN} of each outcome. "
        "Those above the line are flagged.",
        draw,
    )


def tree(caption: str, fitted: Any, questions: Sequence[tuple[str, str]]) -> Figure:
    """Drawn left to right, a leaf to a line. `questions` words each node's two branches."""
    nodes, lines = fitted.tree_, iter(range(fitted.get_n_leaves()))

    def draw(axes: Any) -> None:
        def place(node: int, depth: int) -> float:
            children = nodes.children_left[node], nodes.children_right[node]
            if children[0] < 0:
                line, risk = next(lines), nodes.value[node, 0, 1]
                text = f"{100 * risk:.1f}% of {nodes.n_node_samples[node]:,} died"
                high = risk > nodes.value[0, 0, 1]
                style = {"color": COLOURS[1], "weight": "bold"} if high else {}
                axes.text(depth + 0.03, line, text, va="center", **style)
                return line
            ends = [place(child, depth + 1) for child in children]
            corners = [depth + 1, depth, depth, depth + 1], np.repeat(ends, 2)
            axes.plot(*corners, "-", color=GREY, linewidth=0.8)
            for end, answer in zip(ends, questions[node], strict=True):
                axes.text(depth + 0.03, end - 0.08, answer, va="bottom", fontsize=8)
            return float(np.mean(ends))

        place(0, 0)
        axes.set(xlim=(-0.05, fitted.get_depth() + 0.75), ylim=(fitted.get_n_leaves() - 0.5, -1))
        axes.set_axis_off()

    return plot(caption, draw, size=(10.5, 0.6 + 0.3 * fitted.get_n_leaves()))


def _error_axis(axes: Any, which: str) -> None:
    axes.set(**{f"{which}scale": "log", f"{which}label": "Reconstruction error"})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")
