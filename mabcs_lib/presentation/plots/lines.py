"""Figures of means along an axis, with their bands."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ...paper.simulator.results import REGRETS
from ..summaries import intervals
from .style import DASHES, label, legend, line_keys, literal, log_axis, palette, panels


def _band_note(table: pd.DataFrame) -> str:
    return f"mean of {table['run'].nunique()} runs, with its 95% bootstrap interval" if "run" in table else ""


def _draw_lines(ax: Axes, summary: pd.DataFrame, x: str, y: str, colours: dict, dashes: dict = DASHES) -> None:
    keys = line_keys(colours, dashes)
    for name, line in summary.sort_values(x).groupby("policy", sort=False):
        # Hollow marks of different shapes, at staggered places, show both of two lines that coincide.
        spacing = None if len(line) < 20 else (0.2 * list(keys).index(name) / len(keys), 0.2)
        marks = {"marker": keys[name].get_marker(), "markevery": spacing, "mfc": "none"}
        ax.plot(line[x], line[y], color=colours[name], ls=dashes.get(name, "-"), **marks)
        if y == "mean":
            ax.fill_between(line[x], line["low"], line["high"], color=colours[name], alpha=0.2, lw=0)


def regret_over_time(regret: pd.DataFrame, title: str = "") -> Figure:
    """Cost and quality regret against time: the mean with its band above, and the worst run below."""
    figure, axes = panels(2, 2, 6, title, sharex=True, sharey="col")
    colours = palette(regret["policy"])
    for kind, above, below in zip(REGRETS, axes[:2], axes[2:], strict=True):
        summary = intervals(regret, kind, ["policy", "t"])
        shown = summary[summary["t"] >= summary["t"].max() / 200]  # Earlier times are lost in the axis.
        for ax, statistic, heading in ((above, "mean", "mean"), (below, "worst", "worst run at each time")):
            _draw_lines(ax, summary, "t", statistic, colours)
            ax.set(title=heading, ylabel=label(kind))
            log_axis(ax, "y", pd.concat([shown["mean"], shown["worst"]]))
        below.set_xlabel(label("t"))
        below.xaxis.set_major_formatter(EngFormatter(sep=""))
    legend(figure, line_keys(colours), _band_note(regret))
    return figure


def curves(
    table: pd.DataFrame,
    x: str,
    y: str | Sequence[str],
    title: str = "",
    *,
    log: str = "xy",
    limits: pd.DataFrame | None = None,
    by: str | None = None,
) -> Figure:
    """Each policy's mean of `y` against `x`, with its band: a panel for each `y`, or for each value of `by`.

    `log` names the axes on a log scale. `limits` has the same columns, and is drawn dashed: it is for bounds.
    """
    both = pd.concat([table, limits])
    ys = [y] if isinstance(y, str) else list(y)
    parts = [(ys[0], rows, key) for key, rows in both.groupby(by, sort=False)] if by else [(k, both, "") for k in ys]
    figure, axes = panels(1, len(parts), 4.4, title)
    colours = palette(both["policy"])
    bounds = [] if limits is None else limits["policy"].unique()
    dashes = DASHES | {name: ((0, (7, 2)), "-.", ":")[index % 3] for index, name in enumerate(bounds)}
    for ax, (column, rows, heading) in zip(axes, parts, strict=True):
        finite = rows[np.isfinite(rows[column])]
        summary = intervals(finite, column, ["policy", x])
        _draw_lines(ax, summary, x, "mean", colours, dashes)
        ax.set(xlabel=label(x), ylabel=label(column), title=literal(heading), xscale="log" if "x" in log else "linear")
        if "y" in log:
            log_axis(ax, "y", summary["mean"])
    legend(figure, line_keys(colours, dashes), _band_note(table))
    return figure


def spend_and_reward(
    sweep: pd.DataFrame,
    title: str = "",
    spend: str = "cost per pull",
    reward: str = "mean reward",
    scale: str = "linear",
) -> Figure:
    """What a pull costs and earns on average, learning included, in a sweep of one problem over horizons."""
    rates = sweep.assign(**{spend: sweep["spend"] / sweep["horizon"], reward: sweep["reward"] / sweep["horizon"]})
    bar = rates.assign(policy="threshold", **{spend: np.nan, reward: sweep["threshold"]}).drop_duplicates("horizon")
    figure = curves(rates, "horizon", [spend, reward], title, log="x", limits=bar)
    figure.axes[0].set_yscale(scale)
    return figure
