"""Figures of a problem, and of verdicts on it."""

from statistics import NormalDist
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..constraints import Constraint, Solution
from ..instance import Instance
from .style import COLOURS, WIDTH, legend, literal, panels, tick

# The colour, marker and size of an arm's mark.
STANDINGS = {"optimal": ("#000000", "*", 170), "feasible": ("#0072B2", "o", 45), "infeasible": ("#999999", "X", 45)}
THRESHOLD: dict[str, Any] = {"color": "#D55E00", "ls": "--"}


def _draw_standings(ax: Axes, solution: Solution, x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    """Mark each arm as optimal, feasible or infeasible, and return the legend's keys."""
    standing = np.where(solution.quality_gaps <= 0, "feasible", "infeasible")
    standing[solution.optimal] = "optimal"
    keys = {
        name: ax.scatter(x[standing == name], y[standing == name], size, colour, marker=marker, lw=0, zorder=3)
        for name, (colour, marker, size) in STANDINGS.items()
    }
    return keys | {f"threshold {solution.threshold:.3f}": Line2D([], [], **THRESHOLD)}


def arms(instance: Instance, constraint: Constraint, title: str = "", figure: Figure | None = None) -> Figure:
    """Every arm by name, cheapest first: its mean against the threshold, and its cost.

    Args:
        instance: The arms.
        constraint: What is good enough.
        title: The figure's title.
        figure: An empty figure to draw in, or None for a new one.

    Returns:
        A figure with a row an arm: means on the left, and costs on the right.
    """
    solution = constraint.solve(instance)
    figure = figure or plt.figure(layout="constrained")
    figure.set_size_inches(WIDTH, 1.9 + 0.2 * len(instance))
    figure.suptitle(literal(title), wrap=True)
    means, costs = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    rows = np.arange(len(instance))
    keys = _draw_standings(means, solution, instance.means, rows)
    means.axvline(solution.threshold, **THRESHOLD)
    means.set_yticks(rows, [tick(name) for name in instance.names])
    means.set(ylim=(len(instance) - 0.4, -0.6), xlabel="mean reward", ylabel="arm, cheapest first")
    costs.barh(rows, instance.costs, color="#999999")
    costs.set_xlabel("cost of a pull")
    legend(figure, keys)
    return figure


def frontier(instance: Instance, constraint: Constraint, title: str = "", xlabel: str = "cost of a pull") -> Figure:
    """Mean against cost. The line joins the arms that beat every cheaper one: only they can be optimal.

    Args:
        instance: The arms.
        constraint: What is good enough.
        title: The figure's title.
        xlabel: The label of the cost's axis.

    Returns:
        A figure with a mark an arm. Those on the line are numbered, and named beside it.
    """
    solution = constraint.solve(instance)
    figure, (ax,) = panels(1, 1, 5.2, title)
    keys = _draw_standings(ax, solution, instance.costs, instance.means)
    ax.axhline(solution.threshold, **THRESHOLD)
    best_so_far = np.maximum.accumulate(instance.means)
    edge = np.flatnonzero(np.diff(best_so_far, prepend=-1) > 0)  # The arms at which it rises.
    (keys["frontier"],) = ax.step(instance.costs[edge], instance.means[edge], where="post", color="#555555", lw=1)
    names = []
    for number, arm in enumerate(edge, 1):
        ax.annotate(str(number), (instance.costs[arm], instance.means[arm]), (-9, 6), textcoords="offset points")
        names.append(f"{number}  {tick(instance.names[arm])}")
    figure.set_figwidth(WIDTH)
    ax.annotate("\n".join(names), (1.02, 1), xycoords="axes fraction", va="top", fontsize="small", linespacing=1.8)
    ax.set(xscale="log" if instance.costs[0] > 0 else "linear", xlabel=xlabel, ylabel="mean reward")
    ax.margins(y=0.08)
    legend(figure, keys)
    return figure


def verdict(decided: Any, title: str = "") -> Figure:
    """Each arm's mean and interval, cheapest first, against the threshold and the range in which that may lie.

    Args:
        decided: What `mabcs_lib.decide` or a policy's `decide` returned.
        title: The figure's title.

    Returns:
        A figure with a row an arm, marked as optimal, open or ruled out.
    """
    table = decided.table
    keys: dict[str, Any] = {}
    figure, (ax,) = panels(1, 1, 2.1 + 0.2 * len(table), title)
    for status, (colour, marker, size) in zip(("optimal", "open", "ruled out"), STANDINGS.values(), strict=True):
        rows = table[table["status"] == status]
        ax.hlines(rows.index, rows["low"], rows["high"], colour)
        keys[status] = ax.scatter(rows["mean"], rows.index, size, colour, marker=marker, lw=0, zorder=3)
    ends = [decided.constraint.threshold_for(decided.arms, end) for end in (decided.low, decided.high)]
    keys["threshold, by the means"] = ax.axvline(decided.threshold, **THRESHOLD)
    keys["its range"] = ax.axvspan(*ends, color=THRESHOLD["color"], alpha=0.15, lw=0)
    ax.set_yticks(table.index, [tick(name) for name in table["arm"]])
    ax.set(ylim=(len(table) - 0.4, -0.6), xlabel="mean reward", ylabel="arm, cheapest first")
    legend(figure, keys, f"intervals that all hold, at all times, at a risk of {100 * decided.delta:g}%")
    return figure


def episodes(verdicts: pd.DataFrame, title: str = "") -> Figure:
    """How PE decided, round by round.

    Args:
        verdicts: What `verdicts()` of a PE or PE-CS policy returned.
        title: The figure's title.

    Returns:
        A figure with a panel for each arm tested, which has its interval and the threshold's in each round.
    """
    figure, axes = panels(1, max(verdicts["arm"].nunique(), 1), 4.4, title, sharey=True)
    for ax, (arm, rounds) in zip(axes, verdicts.groupby("arm", sort=False), strict=False):
        ax.vlines(rounds["round"] - 0.15, rounds["low"], rounds["high"], COLOURS["pe"], lw=6)
        ax.vlines(rounds["round"] + 0.15, rounds["threshold_low"], rounds["threshold_high"], THRESHOLD["color"], lw=6)
        ax.set(title=f"{tick(arm)}: {rounds['verdict'].iloc[-1]}", xlabel="round w", xticks=rounds["round"])
        ax.set_xlim(rounds["round"].min() - 0.6, rounds["round"].max() + 0.6)
    axes[0].set_ylabel("mean reward")
    keys = {"the arm's interval": Patch(color=COLOURS["pe"]), "the threshold's": Patch(color=THRESHOLD["color"])}
    legend(figure, keys)
    return figure


def confusable(mean: float, threshold: float, sigma: float, pulls: list[int], title: str = "") -> Figure:
    """The law of an arm's empirical mean as it is, and with its mean raised to the threshold.

    Args:
        mean: The arm's true mean.
        threshold: The mean that it has in the confusable instance.
        sigma: The standard deviation of one reward.
        pulls: The numbers of pulls after which to draw the two laws.
        title: The figure's title.

    Returns:
        A figure with a panel for each number of pulls, in which the overlap of the two normal densities is shaded.
    """
    figure, axes = panels(1, len(pulls), 3.6, title, sharex=True)
    reach = 3.5 * sigma / np.sqrt(min(pulls))
    x = np.linspace(mean - reach, threshold + reach, 600)
    keys: dict[str, Any] = {}
    for ax, count in zip(axes, pulls, strict=True):
        density = np.vectorize(NormalDist(0, sigma / count**0.5).pdf)
        as_it_is = density(x - mean)
        raised = density(x - threshold)
        (keys["true instance"],) = ax.plot(x, as_it_is, color="#555555")
        (keys["confusable instance"],) = ax.plot(x, raised, color=THRESHOLD["color"])
        ax.fill_between(x, np.minimum(as_it_is, raised), color="#cccccc")
        ax.set(title=f"after {count:,} pulls", xlabel="the arm's empirical mean", yticks=[])
    axes[0].set_ylabel("density")
    legend(figure, keys | {"overlap": Patch(color="#cccccc")})
    return figure
