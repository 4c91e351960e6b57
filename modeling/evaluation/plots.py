"""The plots of every report, as small SVG images. Series differ by dash or shape as well as hue."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.rcsetup import cycler

from modeling.evaluation.evaluate import Curve, NetBenefit, RiskGroup
from modeling.evaluation.metrics import Measure
from modeling.evaluation.report import Figure

# Okabe and Ito's palette, which holds for colour-blind readers.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#000000"]
GREY = "#8795a3"
STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.parse_math": False,  # a site's labels may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=["-", "--", "-.", ":"] * 2),
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "covid-risk",  # the same plot gives the same bytes
}


def plot(
    caption: str,
    draw: Callable[[Any], None],
    *,
    size: tuple[float, float] = (5.1, 3.9),
    grid: tuple[int, int] = (1, 1),
) -> Figure:
    """Run `draw` on fresh axes (an array of them, for a grid) in the reports' style."""
    svg = io.StringIO()
    with matplotlib.rc_context(STYLE):
        canvas = Canvas(figsize=size, layout="constrained")
        draw(canvas.subplots(*grid))
        canvas.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    compact = re.sub(r"\s+", " ", svg.getvalue())
    return Figure(caption, compact, wide=size[0] > 6)


def roc(curves: Mapping[str, Curve]) -> Figure:
    def draw(axes: Any) -> None:
        for name, curve in curves.items():
            axes.plot(*np.transpose(curve), label=name)
        axes.plot([0, 1], [0, 1], "-", color=GREY, linewidth=0.6)
        axes.set(xlabel="Share of survivors flagged", ylabel="Share of deaths flagged")
        axes.legend(loc="lower right")

    return plot("ROC curves. Nearer the top left is better; the diagonal is chance.", draw)


def calibration(series: Mapping[str, Sequence[RiskGroup]]) -> Figure:
    def draw(axes: Any) -> None:
        for (name, bins), marker in zip(series.items(), cycle("os^Dv")):
            observed, errors = _with_errors([group.observed for group in bins])
            predicted = [100 * group.predicted for group in bins]
            axes.errorbar(
                predicted, 100 * observed, 100 * errors, marker=marker, ms=4, lw=1, label=name
            )
        top = max(axes.get_xlim()[1], axes.get_ylim()[1])
        axes.plot([0, top], [0, top], "-", color=GREY, linewidth=0.6)
        axes.set(xlabel="Predicted risk (%)", ylabel="Died (%)", xlim=(0, top), ylim=(0, top))
        if len(series) > 1:
            axes.legend()

    caption = "Calibration, by risk group. Above the diagonal, more died than predicted."
    return plot(caption, draw)


def risk_by_outcome(bins: Sequence[RiskGroup]) -> Figure:
    def draw(axes: Any) -> None:
        deaths = np.array([group.deaths for group in bins])
        survivors = np.array([group.patients for group in bins]) - deaths
        at = np.arange(len(bins))
        axes.bar(at - 0.2, 100 * survivors / max(survivors.sum(), 1), 0.4, label="Survived")
        axes.bar(at + 0.2, 100 * deaths / max(deaths.sum(), 1), 0.4, label="Died", hatch="//")
        axes.set_xticks(at, [f"{100 * group.predicted:.2g}" for group in bins], fontsize=8)
        axes.set(xlabel="Mean predicted risk of the group (%)", ylabel="Share of the outcome (%)")
        axes.legend()

    return plot("Where deaths and survivors fall, by risk group.", draw)


def decision_curve(points: Sequence[NetBenefit]) -> Figure:
    def draw(axes: Any) -> None:
        at = [100 * point.threshold for point in points]
        benefit, (below, above) = (100 * part for part in _with_errors([p.model for p in points]))
        axes.plot(at, benefit, label="Act on this model")
        axes.fill_between(at, benefit - below, benefit + above, alpha=0.15, linewidth=0)
        axes.plot(at, [100 * point.everyone for point in points], label="Act on everyone")
        axes.plot(at, np.zeros(len(at)), label="Act on no one")
        top = max((benefit + above).max(), 0.1)
        axes.set_ylim(min(-0.15 * top, benefit.min()), 1.1 * top)
        axes.set(xlabel="Risk at which to act (%)", ylabel="Net deaths found per 100 patients")
        axes.legend()

    return plot("Net benefit. The model helps at thresholds where its line is the highest.", draw)


def intervals(caption: str, panels: Mapping[str, Mapping[str, Measure | None]]) -> Figure:
    """A panel for each measure, with a point and its interval for each name."""
    names = list(next(iter(panels.values())))

    def draw(grid: Any) -> None:
        for axes, (title, measures) in zip(np.ravel(grid), panels.items(), strict=True):
            values, errors = _with_errors(list(measures.values()))
            axes.errorbar(values, range(len(names)), xerr=errors, fmt="o", ms=4, linewidth=1)
            first = axes.get_subplotspec().is_first_col()
            axes.set_yticks(range(len(names)), names if first else [""] * len(names))
            axes.set(xlabel=title, ylim=(len(names) - 0.5, -0.5))
            axes.grid(color="#e3e8ed")

    size = (min(10.5, 2.9 + 2.2 * len(panels)), 0.8 + 0.24 * len(names))
    return plot(caption, draw, size=size, grid=(1, len(panels)))


def ranking(caption: str, label: str, values: Mapping[str, float], most: int = 20) -> Figure:
    names = sorted(values, key=values.__getitem__)[-most:]

    def draw(axes: Any) -> None:
        axes.barh(names, [values[name] for name in names])
        axes.set(xlabel=label, ylim=(-0.6, len(names) - 0.4))

    return plot(caption, draw, size=(5.1, 0.8 + 0.21 * len(names)))


def _with_errors(measures: Sequence[Measure | None]) -> tuple[Any, Any]:
    value, low, high = np.transpose(
        [(m.value, m.low, m.high) if m else (np.nan,) * 3 for m in measures]
    )
    return value, np.abs([value - low, high - value])
