"""Global SHAP plots. A mark is the mean of ten patients or more, where shap's own draw each one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from modeling.evaluation import groups, plots
from modeling.evaluation.report import Figure


class Effect(Struct, frozen=True):
    """One input's Shapley values among the patients who have it recorded."""

    feature: str
    importance: float  # mean absolute value
    values: list[float]  # each bin's mean input
    contributions: list[float]  # and its mean Shapley value


def effects(shapley: pd.DataFrame, inputs: pd.DataFrame) -> list[Effect]:
    """Largest first. The two tables have the same patients in the same order."""
    found = []
    for name in shapley:
        values, contributions = inputs[name].to_numpy(float), shapley[name].to_numpy(float)
        known = ~np.isnan(values + contributions)
        values, contributions = values[known], contributions[known]
        if bins := groups.quantile_bins(values, 8):
            means = (
                [float(column[rows].mean()) for rows in bins] for column in (values, contributions)
            )
            found.append(Effect(name, float(np.abs(contributions).mean()), *means))
    return sorted(found, key=lambda effect: -effect.importance)


def importance(found: list[Effect], labels: Mapping[str, str]) -> Figure:
    return plots.ranking(
        "How far each input moves the risk, on average, where it is recorded.",
        "Mean absolute SHAP value (log-odds)",
        {labels[effect.feature]: effect.importance for effect in found},
    )


def summary(title: str, found: list[Effect], labels: Mapping[str, str], scale: str) -> Figure:
    shown = found[:20]

    def draw(axes: Any) -> None:
        marks = np.array(
            [
                (contribution, row, np.sign(2 * rank + 1 - len(effect.values)))
                for row, effect in enumerate(shown)
                for rank, contribution in enumerate(effect.contributions)
            ]
        )
        axes.axvline(0, color=plots.GREY, linewidth=0.6)
        for side, marker, colour, label in [
            (-1, "v", plots.COLOURS[0], "Lower, or absent"),
            (0, ".", plots.GREY, "Middle, or all alike"),
            (1, "^", plots.COLOURS[1], "Higher, or present"),
        ]:
            at = marks[marks[:, 2] == side, :2]
            axes.plot(*at.T, marker, color=colour, ms=5, alpha=0.7, label=label)
        axes.set_yticks(range(len(shown)), [labels[effect.feature] for effect in shown])
        axes.set(xlabel=f"SHAP value ({scale})", ylim=(len(shown) - 0.4, -0.6))
        axes.figure.legend(loc="outside upper center", ncols=3)

    caption = f"{title}. Each mark is a group of patients; to the right, the risk is raised."
    return plots.plot(caption, draw, size=(5.1, 1.0 + 0.21 * len(shown)))


def dependence(found: list[Effect], labels: Mapping[str, str]) -> Figure:
    shown = found[:8]

    def draw(grid: Any) -> None:
        for axes in grid.flat[len(shown) :]:
            axes.remove()
        for axes, effect in zip(grid.flat, shown, strict=False):
            axes.axhline(0, color=plots.GREY, linewidth=0.6)
            axes.plot(effect.values, effect.contributions, "o-", ms=3)
            axes.set_xlabel(labels[effect.feature])
            axes.locator_params(nbins=4)
            if effect.values[-1] > 50 * effect.values[0] > 0:  # as most markers of inflammation are
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter("{x:g}")
        grid.flat[0].figure.supylabel("SHAP value (log-odds)", fontsize=9)

    caption = "The leading inputs: mean SHAP value by group of patients with similar values."
    return plots.plot(caption, draw, size=(10.5, 4.2), grid=(2, 4))
