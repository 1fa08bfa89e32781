"""Figures that set the runs of several policies side by side."""

from itertools import cycle

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..simulator.results import REGRETS
from ..simulator.summaries import YARDSTICKS, at_horizon, comparable, regret_by_problem
from .style import DASHES, MARKERS, label, legend, line_keys, literal, log_axis, palette, panels, tick

EASY = "#f3e9c6"  # The shade of a cell whose cheapest arm is optimal.


def final_regret(sweep: pd.DataFrame, x: str, title: str = "", xlabel: str | None = None) -> Figure:
    """Every run's final regret across a grid. Yardsticks are lines; cells whose cheapest arm is optimal are shaded.

    Args:
        sweep: The table that `mabcs_lib.sweep` returns.
        x: The column that the sweep varies, such as "alpha".
        title: The figure's title.
        xlabel: The label of the x axis, or None for the column's own.

    Returns:
        A figure with cost regret above and quality regret below, and a dot a run.
    """
    sweep = comparable(sweep, [x])
    cells = list(sweep[x].unique())
    sweep = sweep.assign(place=sweep[x].map(cells.index))
    is_yardstick = sweep["policy"].isin(YARDSTICKS)
    runs = sweep[~is_yardstick]
    colours = palette(sweep["policy"])

    # The middle 0.84 of a cell is split into a lane a policy, and its runs are spread over the middle 0.6 of that lane.
    lanes = list(runs["policy"].unique())
    across = runs["policy"].map(lanes.index) + 0.2 + 0.6 * (runs["run"] + 0.5) / runs["run"].nunique()
    runs = runs.assign(place=runs["place"] - 0.42 + 0.84 * across / len(lanes))
    easy = sweep.loc[sweep["cheapest_is_optimal"], "place"].unique()

    figure, axes = panels(2, 1, 6.2, title, sharex=True)
    for ax, kind in zip(axes, REGRETS, strict=True):
        for place in easy:
            ax.axvspan(place - 0.5, place + 0.5, color=EASY, alpha=0.6, lw=0, zorder=0)
        for name, rows in sweep[is_yardstick].groupby("policy"):
            ax.hlines(rows[kind], rows["place"] - 0.45, rows["place"] + 0.45, colours[name], DASHES[name], lw=1.1)
        dots = {"s": 11, "linewidth": 0, "alpha": 0.75, "legend": False, "zorder": 3}
        sns.scatterplot(runs, x="place", y=kind, hue="policy", palette=colours, ax=ax, **dots)
        ax.set(xlim=(-0.5, len(cells) - 0.5), xlabel=xlabel or label(x), ylabel=label(kind))
        ax.set_xticks(range(len(cells)), [f"{cell:g}" if isinstance(cell, float) else tick(cell) for cell in cells])
        ax.grid(visible=False, axis="x")
        log_axis(ax, "y", sweep[kind])
    shading = {"cheapest arm is optimal": Patch(color=EASY)} if len(easy) else {}
    legend(figure, line_keys(colours, marks=False) | shading, f"a dot for each of {runs['run'].nunique()} runs")
    return figure


def cost_against_quality(sweep: pd.DataFrame, title: str = "") -> Figure:
    """Each run's final quality regret against its cost regret.

    Args:
        sweep: The table that `mabcs_lib.sweep` returns. Its yardsticks are left out.
        title: The figure's title.

    Returns:
        A figure with a panel a policy, and a dot a run.
    """
    runs = at_horizon(sweep)
    runs = runs[~runs["policy"].isin(YARDSTICKS)]
    cost, quality = REGRETS
    colours = palette(runs["policy"])
    figure, axes = panels(1, len(colours), 3.6, title, sharex=True, sharey=True)
    for ax, (name, rows) in zip(axes, runs.groupby("policy", sort=False), strict=True):
        sns.scatterplot(rows, x=cost, y=quality, color=colours[name], s=16, linewidth=0, alpha=0.5, ax=ax)
        ax.set(title=f"{literal(name)}: {len(rows)} runs", xlabel=label(cost), ylabel=label(quality))
        log_axis(ax, "x", runs[cost])
        log_axis(ax, "y", runs[quality])
        ax.locator_params("x", numticks=4)
    return figure


def pulls_by_arm(pulls: pd.DataFrame, title: str = "", xlabel: str = "mean pulls") -> Figure:
    """Each policy's mean pulls of each arm.

    Args:
        pulls: A result's `pulls`, or any table with the columns policy, arm and pulls, cheapest arm first.
        title: The figure's title.
        xlabel: The label of the x axis.

    Returns:
        A figure with a row an arm, and a mark a policy.
    """
    means = pulls.groupby(["arm", "policy"], sort=False)["pulls"].mean().reset_index()
    names = list(means["arm"].unique())
    colours = palette(means["policy"])
    figure, (ax,) = panels(1, 1, 1.9 + 0.22 * len(names), title)
    keys = {}
    markers = cycle(MARKERS)
    for name, rows in means.groupby("policy", sort=False):
        places = rows["arm"].map(names.index)
        (keys[name],) = ax.plot(rows["pulls"], places, next(markers), color=colours[name], mfc="none", mew=1.5)
    ax.set_yticks(range(len(names)), [tick(name) for name in names])
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel=xlabel, ylabel="arm, cheapest first")
    log_axis(ax, "x", means["pulls"])
    legend(figure, keys, f"mean of {pulls['run'].nunique()} runs" if "run" in pulls else None)
    return figure


def head_to_head(duels: dict[str, pd.DataFrame], ours: str, title: str = "") -> Figure:
    """One policy's mean total regret against a rival's, instance by instance.

    Args:
        duels: For each panel's heading, a sweep of many instances with two policies: `ours` and a rival.
        ours: The label of the policy on the y axis.
        title: The figure's title.

    Returns:
        A figure with a panel a sweep, and a dot an instance. Below the diagonal, `ours` has less regret.
    """
    figure, axes = panels(1, len(duels), 4, title)
    for ax, (heading, sweep) in zip(axes, duels.items(), strict=True):
        means = regret_by_problem(sweep).reset_index(drop=True).clip(lower=0.1)  # A log axis has no room for 0.
        (rival,) = means.columns.drop(ours)
        sns.scatterplot(means, x=rival, y=ours, color=palette([rival])[rival], s=16, linewidth=0, alpha=0.7, ax=ax)
        span = (means.min(axis=None) / 2, means.max(axis=None) * 2)
        ax.plot(span, span, color="black", lw=1)
        ax.set(xscale="log", yscale="log", xlim=span, ylim=span, title=literal(heading))
        ax.set(xlabel=f"{literal(rival)}: mean total regret", ylabel=f"{literal(ours)}: mean total regret")
    return figure
