"""Figures of a problem, and of verdicts on it."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.stats import norm

from ..constraints import Constraint
from ..instance import Instance
from .colours import COLOURS, Look
from .labels import tick
from .style import arm_rows, cost_axis, legend, panels, with_table

Mark = tuple[str, str, float]  # The colour, marker and size of an arm's mark.
STANDINGS = {"optimal": ("#000000", "*", 170), "feasible": ("#0072B2", "o", 45), "infeasible": ("#999999", "X", 45)}
ORANGE = "#D55E00"
VERDICT_MARKS = {"optimal": STANDINGS["optimal"], "open": STANDINGS["feasible"], "ruled out": STANDINGS["infeasible"]}
THRESHOLD: Look = {"color": ORANGE, "ls": "--"}


class Decided(Protocol):
    """What a figure needs of a `Verdict`, whose own module the plots must not import."""

    @property
    def table(self) -> pd.DataFrame: ...
    @property
    def constraint(self) -> Constraint: ...
    @property
    def threshold(self) -> float: ...
    @property
    def delta(self) -> float: ...


def draw_marks(
    ax: Axes, x: np.ndarray, y: np.ndarray, standings: np.ndarray | pd.Series, marks: Mapping[str, Mark]
) -> dict[str, Artist]:
    """Mark each arm by its standing, and return the legend's keys for the standings that occur."""
    keys: dict[str, Artist] = {}
    for standing, (colour, marker, size) in marks.items():
        has_standing = standings == standing
        if has_standing.any():
            keys[standing] = ax.scatter(x[has_standing], y[has_standing], size, colour, marker=marker, lw=0, zorder=3)
    return keys


def _standings(instance: Instance, constraint: Constraint) -> tuple[pd.DataFrame, float]:
    """The instance's table, with whether each arm is optimal, feasible or infeasible; and the threshold."""
    threshold, optimal, _, quality_gaps = constraint.solve(instance)
    standing = np.where(quality_gaps <= 0, "feasible", "infeasible")
    standing[optimal] = "optimal"
    return instance.to_frame().assign(standing=standing, threshold=threshold), threshold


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
    table, threshold = _standings(instance, constraint)
    height = 1.9 + 0.2 * len(table)
    figure, (left, right) = panels(1, 2, height, title, figure=figure, sharey=True, width_ratios=[2, 1])
    keys = draw_marks(left, instance.means, table.index, table["standing"], STANDINGS)
    keys[f"threshold {threshold:.3f}"] = left.axvline(threshold, **THRESHOLD)
    arm_rows(left, instance.names, "mean reward")
    right.barh(table.index, instance.costs, color="#999999")
    right.set_xlabel("cost of a pull")
    right.locator_params("x", nbins=3)
    legend(figure, keys)
    return with_table(figure, table)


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
    table, threshold = _standings(instance, constraint)
    means, costs = instance.means, instance.costs
    figure, (ax,) = panels(1, 1, 5.2, title)
    keys = draw_marks(ax, costs, means, table["standing"], STANDINGS)
    keys[f"threshold {threshold:.3f}"] = ax.axhline(threshold, **THRESHOLD)
    best_so_far = np.maximum.accumulate(means)
    is_on_edge = np.diff(best_so_far, prepend=-1) > 0
    keys["frontier"] = ax.step(costs[is_on_edge], means[is_on_edge], where="post", color="#555555", lw=1)[0]
    names = []
    for number, arm in enumerate(table[is_on_edge].itertuples(), 1):
        ax.annotate(str(number), (arm.cost, arm.mean), (-3, 5), textcoords="offset points", ha="right")
        names.append(f"{number}  {tick(arm.arm)}")
    ax.annotate("\n".join(names), (1.02, 1), xycoords="axes fraction", va="top", fontsize="small", linespacing=1.8)
    cost_axis(ax, costs)
    ax.set(xlabel=xlabel, ylabel="mean reward")
    ax.margins(y=0.08)
    legend(figure, keys)
    return with_table(figure, table.assign(on_frontier=is_on_edge))


def verdict(decided: Decided, title: str = "") -> Figure:
    """Each arm's mean and interval, cheapest first, against the threshold and the range in which that may lie.

    Args:
        decided: What `mabcs_lib.decide` or a policy's `decide` returned.
        title: The figure's title.

    Returns:
        A figure with a row an arm, marked as optimal, open or ruled out.
    """
    table = decided.table[["arm", "mean", "low", "high", "status"]]
    names = tuple(table["arm"].tolist())
    low = decided.constraint.threshold_for(names, table["low"].to_numpy())
    high = decided.constraint.threshold_for(names, table["high"].to_numpy())
    colours = {status: colour for status, (colour, _, _) in VERDICT_MARKS.items()}

    figure, (ax,) = panels(1, 1, 2.1 + 0.2 * len(table), title)
    ax.hlines(table.index, table["low"], table["high"], [colours[status] for status in table["status"]])
    keys = draw_marks(ax, table["mean"].to_numpy(), table.index, table["status"], VERDICT_MARKS)
    keys["threshold, by the means"] = ax.axvline(decided.threshold, **THRESHOLD)
    keys["its range"] = ax.axvspan(low, high, color=ORANGE, alpha=0.15, lw=0)
    arm_rows(ax, names, "mean reward")
    legend(figure, keys, f"intervals that all hold, at all times, at a risk of {100 * decided.delta:g}%")
    return with_table(figure, table.assign(threshold=decided.threshold, threshold_low=low, threshold_high=high))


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
        w = rounds["round"]
        ax.vlines(w - 0.15, rounds["low"], rounds["high"], COLOURS["pe"], lw=6)
        ax.vlines(w + 0.15, rounds["threshold_low"], rounds["threshold_high"], ORANGE, lw=6)
        ax.set(title=f"{tick(arm)}: {rounds['verdict'].iloc[-1]}", xlabel="round w", xticks=w)
        ax.set_xlim(w.min() - 0.6, w.max() + 0.6)
    axes[0].set_ylabel("mean reward")
    legend(figure, {"the arm's interval": Patch(color=COLOURS["pe"]), "the threshold's": Patch(color=ORANGE)})
    return with_table(figure, verdicts)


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
    keys: dict[str, Artist] = {}
    tables = []
    for ax, count in zip(axes, pulls, strict=True):
        standard_error = sigma / count**0.5
        as_it_is = norm.pdf(x, mean, standard_error)
        raised = norm.pdf(x, threshold, standard_error)
        keys["true instance"] = ax.plot(x, as_it_is, color="#555555")[0]
        keys["confusable instance"] = ax.plot(x, raised, color=ORANGE)[0]
        keys["overlap"] = ax.fill_between(x, np.minimum(as_it_is, raised), color="#cccccc")
        ax.set(title=f"after {count:,} pulls", xlabel="the arm's empirical mean", yticks=[])
        tables.append(pd.DataFrame({"mean": x, "true": as_it_is, "confusable": raised, "pulls": count}))
    axes[0].set_ylabel("density")
    legend(figure, keys)
    return with_table(figure, pd.concat(tables))
