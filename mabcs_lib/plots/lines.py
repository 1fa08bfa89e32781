"""Figures of means along an axis, with their bands."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ..simulator.results import REGRETS
from ..simulator.summaries import intervals
from .style import DASHES, label, legend, line_keys, literal, log_axis, palette, panels

BOUND_DASHES = ((0, (7, 2)), "-.", ":")  # Long dashes, dashes with dots, and dots.


def _band_note(table: pd.DataFrame) -> str:
    """What the legend says of the bands."""
    return f"mean of {table['run'].nunique()} runs, with its 95% bootstrap interval" if "run" in table else ""


def _draw_lines(ax: Axes, summary: pd.DataFrame, x: str, y: str, colours: dict, dashes: dict = DASHES) -> None:
    """A line a policy, from the table of `intervals`. A line of means gets its band."""
    keys = line_keys(colours, dashes)
    for name, line in summary.sort_values(x).groupby("policy", sort=False):
        # Hollow marks of different shapes, at staggered places, show both of two lines that coincide.
        offset = 0.2 * list(keys).index(name) / len(keys)
        spacing = None if len(line) < 20 else (offset, 0.2)  # Every point, or one in each fifth of the panel.
        marks = {"marker": keys[name].get_marker(), "markevery": spacing, "mfc": "none"}
        ax.plot(line[x], line[y], color=colours[name], ls=dashes.get(name, "-"), **marks)
        if y == "mean":
            ax.fill_between(line[x], line["low"], line["high"], color=colours[name], alpha=0.2, lw=0)


def regret_over_time(regret: pd.DataFrame, title: str = "") -> Figure:
    """Cost and quality regret against time.

    Args:
        regret: A result's `regret`.
        title: The figure's title.

    Returns:
        A figure of four panels: the means with their 95% bands above, and the worst runs below.
    """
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
    """Each policy's mean of one column against another, with its 95% band.

    Args:
        table: A sweep, or any table with the columns policy, `x` and `y`.
        x: The column along the x axis, such as "horizon".
        y: The column to average, or several for a panel each.
        title: The figure's title.
        log: The axes that have a log scale: "xy", "x", "y" or "".
        limits: A table with the same columns, which is drawn dashed. It is for bounds.
        by: A column with a panel for each of its values. Only the first `y` is then drawn.

    Returns:
        A figure with a line a policy in each panel.
    """
    both = pd.concat([table, limits])
    ys = [y] if isinstance(y, str) else list(y)
    if by:
        parts = [(ys[0], rows, heading) for heading, rows in both.groupby(by, sort=False)]
    else:
        parts = [(column, both, "") for column in ys]
    figure, axes = panels(1, len(parts), 4.4, title)
    colours = palette(both["policy"])
    bounds = [] if limits is None else limits["policy"].unique()
    dashes = DASHES | dict(zip(bounds, cycle(BOUND_DASHES)))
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
    """What a pull costs and earns on average, learning included.

    Args:
        sweep: A sweep of one problem over horizons.
        title: The figure's title.
        spend: The label of the cost's axis.
        reward: The label of the reward's axis.
        scale: The scale of the cost's axis: "linear" or "log".

    Returns:
        A figure with cost on the left, and reward with its threshold on the right, both against the horizon.
    """
    rates = sweep.assign(**{spend: sweep["spend"] / sweep["horizon"], reward: sweep["reward"] / sweep["horizon"]})
    bar = rates.drop_duplicates("horizon").assign(policy="threshold")
    bar[spend] = np.nan  # So the threshold is drawn in the reward's panel only.
    bar[reward] = bar["threshold"]
    figure = curves(rates, "horizon", [spend, reward], title, log="x", limits=bar)
    figure.axes[0].set_yscale(scale)
    return figure
