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

from ...paper.constraints import Constraint
from ...paper.instance import Instance
from ...use.verdict import Verdict
from .style import COLOURS, WIDTH, legend, literal, panels, tick

STANDINGS = {"optimal": ("#000000", "*", 170), "feasible": ("#0072B2", "o", 45), "infeasible": ("#999999", "X", 45)}
THRESHOLD: dict[str, Any] = {"color": "#D55E00", "ls": "--"}


def _draw_standings(ax: Axes, instance: Instance, constraint: Constraint, x: Any, y: Any) -> dict[str, Any]:
    solution = constraint.solve(instance)
    standing = np.where(solution.quality_gaps <= 0, "feasible", "infeasible")
    standing[solution.optimal] = "optimal"
    keys = {
        name: ax.scatter(x[standing == name], y[standing == name], size, colour, marker=marker, lw=0, zorder=3)
        for name, (colour, marker, size) in STANDINGS.items()
    }
    return keys | {f"threshold {solution.threshold:.3f}": Line2D([], [], **THRESHOLD)}


def arms(instance: Instance, constraint: Constraint, title: str = "", figure: Figure | None = None) -> Figure:
    """Every arm by name, cheapest first: its mean against the threshold, and its cost."""
    figure = figure or plt.figure(layout="constrained")
    figure.set_size_inches(WIDTH, 1.9 + 0.2 * len(instance))
    figure.suptitle(literal(title), wrap=True)
    means, costs = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    rows = np.arange(len(instance))
    keys = _draw_standings(means, instance, constraint, instance.means, rows)
    means.axvline(constraint.solve(instance).threshold, **THRESHOLD)
    means.set_yticks(rows, [tick(name) for name in instance.names])
    means.set(ylim=(len(instance) - 0.4, -0.6), xlabel="mean reward", ylabel="arm, cheapest first")
    costs.barh(rows, instance.costs, color="#999999")
    costs.set_xlabel("cost of a pull")
    legend(figure, keys)
    return figure


def frontier(instance: Instance, constraint: Constraint, title: str = "", xlabel: str = "cost of a pull") -> Figure:
    """Mean against cost. The line joins the arms that beat every cheaper one: only they can be optimal."""
    figure, (ax,) = panels(1, 1, 5.2, title)
    keys = _draw_standings(ax, instance, constraint, instance.costs, instance.means)
    ax.axhline(constraint.solve(instance).threshold, **THRESHOLD)
    edge = np.flatnonzero(np.diff(np.maximum.accumulate(instance.means), prepend=-1) > 0)
    (keys["frontier"],) = ax.step(instance.costs[edge], instance.means[edge], where="post", color="#555555", lw=1)
    for number, arm in enumerate(edge, 1):
        ax.annotate(str(number), (instance.costs[arm], instance.means[arm]), (-9, 6), textcoords="offset points")
    names = [f"{number}  {tick(instance.names[arm])}" for number, arm in enumerate(edge, 1)]
    figure.set_figwidth(WIDTH)
    ax.annotate("\n".join(names), (1.02, 1), xycoords="axes fraction", va="top", fontsize="small", linespacing=1.8)
    ax.set(xscale="log" if instance.costs[0] > 0 else "linear", xlabel=xlabel, ylabel="mean reward")
    ax.margins(y=0.08)
    legend(figure, keys)
    return figure


def verdict(decided: Verdict, title: str = "") -> Figure:
    """Each arm's mean and interval, cheapest first, against the threshold and the range in which that may lie."""
    table, keys = decided.table, dict[str, Any]()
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
    """PE's `verdicts()`: a panel for each arm tested, with its interval and the threshold's in each round."""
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
    """The law of an arm's empirical mean as it is, and with its mean raised to the threshold, after so many pulls."""
    figure, axes = panels(1, len(pulls), 3.6, title, sharex=True)
    reach = 3.5 * sigma / np.sqrt(min(pulls))
    x = np.linspace(mean - reach, threshold + reach, 600)
    worlds = {"true instance": (mean, "#555555"), "confusable instance": (threshold, THRESHOLD["color"])}
    for ax, count in zip(axes, pulls, strict=True):
        densities = [np.vectorize(NormalDist(centre, sigma / count**0.5).pdf)(x) for centre, _ in worlds.values()]
        for density, (_, colour) in zip(densities, worlds.values(), strict=True):
            ax.plot(x, density, color=colour)
        ax.fill_between(x, np.minimum(*densities), color="#cccccc")
        ax.set(title=f"after {count:,} pulls", xlabel="the arm's empirical mean", yticks=[])
    axes[0].set_ylabel("density")
    keys: dict[str, Any] = {name: Line2D([], [], color=colour) for name, (_, colour) in worlds.items()}
    legend(figure, keys | {"overlap": Patch(color="#cccccc")})
    return figure
