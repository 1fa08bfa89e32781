"""Figures of simulated runs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from ..bootstrap import intervals
from ..results import REGRETS
from ..summaries import YARDSTICKS, at_horizon
from .style import DASHES, label, legend, line_keys, literal, log_axis, palette, panels

EASY = "#f3e9c6"


def _band_note(table: pd.DataFrame) -> str:
    return f"mean of {table['run'].nunique()} runs, with its 95% bootstrap interval" if "run" in table else ""


def _draw_lines(ax: Axes, summary: pd.DataFrame, x: str, y: str, colours: dict, dashes: dict = DASHES) -> None:
    for name, line in summary.sort_values(x).groupby("policy", sort=False):
        marker = "o" if len(line) < 20 and name not in dashes else None
        ax.plot(line[x], line[y], color=colours[name], ls=dashes.get(name, "-"), marker=marker, ms=3.5)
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
    bar = rates.drop_duplicates("horizon").assign(policy="threshold", **{spend: np.nan, reward: sweep["threshold"]})
    figure = curves(rates, "horizon", [spend, reward], title, log="x", limits=bar)
    figure.axes[0].set_yscale(scale)
    return figure


def final_regret(sweep: pd.DataFrame, x: str, title: str = "", xlabel: str | None = None) -> Figure:
    """Every run's final regret across a grid. Yardsticks are lines; cells whose cheapest arm is optimal are shaded."""
    sweep = at_horizon(sweep)
    cells = list(sweep[x].unique())
    sweep = sweep.assign(place=sweep[x].map(cells.index))
    runs, fixed = sweep[~sweep["policy"].isin(YARDSTICKS)], sweep[sweep["policy"].isin(YARDSTICKS)]
    colours = palette(sweep["policy"])
    lanes = list(runs["policy"].unique())
    across = runs["policy"].map(lanes.index) + 0.2 + 0.6 * (runs["run"] + 0.5) / runs["run"].nunique()
    runs = runs.assign(place=runs["place"] - 0.42 + 0.84 * across / len(lanes))
    easy = sweep.loc[sweep["cheapest_is_optimal"], "place"].unique()

    figure, axes = panels(2, 1, 6.2, title, sharex=True)
    for ax, kind in zip(axes, REGRETS, strict=True):
        for place in easy:
            ax.axvspan(place - 0.5, place + 0.5, color=EASY, alpha=0.6, lw=0, zorder=0)
        for name, rows in fixed.groupby("policy"):
            ax.hlines(rows[kind], rows["place"] - 0.45, rows["place"] + 0.45, colours[name], DASHES[name], lw=1.1)
        dots = {"s": 11, "linewidth": 0, "alpha": 0.75, "legend": False, "zorder": 3}
        sns.scatterplot(runs, x="place", y=kind, hue="policy", palette=colours, ax=ax, **dots)
        ax.set(xlim=(-0.5, len(cells) - 0.5), xlabel=xlabel or label(x), ylabel=label(kind))
        ax.set_xticks(range(len(cells)), [f"{cell:g}" if isinstance(cell, float) else literal(cell) for cell in cells])
        ax.grid(visible=False, axis="x")
        log_axis(ax, "y", sweep[kind])
    shading = {"cheapest arm is optimal": Patch(color=EASY)} if len(easy) else {}
    legend(figure, line_keys(colours) | shading, f"a dot for each of {runs['run'].nunique()} runs")
    return figure


def cost_against_quality(sweep: pd.DataFrame, title: str = "") -> Figure:
    """Each run's final quality regret against its cost regret, in a panel for each policy."""
    runs = at_horizon(sweep).loc[lambda rows: ~rows["policy"].isin(YARDSTICKS)]
    colours = palette(runs["policy"])
    figure, axes = panels(1, len(colours), 3.6, title, sharex=True, sharey=True)
    for ax, (name, rows) in zip(axes, runs.groupby("policy", sort=False), strict=True):
        sns.scatterplot(rows, x=REGRETS[0], y=REGRETS[1], color=colours[name], s=16, linewidth=0, alpha=0.5, ax=ax)
        ax.set(title=f"{literal(name)}: {len(rows)} runs", xlabel=label(REGRETS[0]), ylabel=label(REGRETS[1]))
        log_axis(ax, "x", runs[REGRETS[0]])
        log_axis(ax, "y", runs[REGRETS[1]])
        ax.locator_params("x", numticks=4)
    return figure


def pulls_by_arm(pulls: pd.DataFrame, title: str = "", xlabel: str = "mean pulls") -> Figure:
    """Mean pulls of each arm, from the columns policy, arm and pulls. Arms are drawn cheapest first."""
    means = pulls.groupby(["arm", "policy"], sort=False)["pulls"].mean().reset_index()
    names, colours = list(means["arm"].unique()), palette(means["policy"])
    figure, (ax,) = panels(1, 1, 1.9 + 0.22 * len(names), title)
    keys = {}
    for index, (name, rows) in enumerate(means.groupby("policy", sort=False)):
        marker = "osD^vPX"[index % 7]
        (keys[name],) = ax.plot(rows["pulls"], rows["arm"].map(names.index), marker, color=colours[name], alpha=0.8)
    ax.set_yticks(range(len(names)), [literal(name) for name in names])
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel=xlabel, ylabel="arm, cheapest first")
    log_axis(ax, "x", means["pulls"])
    legend(figure, keys, f"mean of {pulls['run'].nunique()} runs" if "run" in pulls else None)
    return figure


def head_to_head(duels: dict[str, pd.DataFrame], ours: str, title: str = "") -> Figure:
    """A panel for each named sweep of two policies: a dot is an instance, placed by both mean total regrets."""
    figure, axes = panels(1, len(duels), 4, title)
    for ax, (heading, sweep) in zip(axes, duels.items(), strict=True):
        means = sweep.pivot_table("total_regret", "instance", "policy").clip(lower=0.1)
        (rival,) = means.columns.drop(ours)
        sns.scatterplot(means, x=rival, y=ours, color=palette([rival])[rival], s=16, linewidth=0, alpha=0.7, ax=ax)
        span = (means.min(axis=None) / 2, means.max(axis=None) * 2)
        ax.plot(span, span, color="black", lw=1)
        ax.set(xscale="log", yscale="log", xlim=span, ylim=span, title=literal(heading))
        ax.set(xlabel=f"{literal(rival)}: mean total regret", ylabel=f"{literal(ours)}: mean total regret")
    return figure
