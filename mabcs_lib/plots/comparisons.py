"""Figures that set the runs of several policies side by side."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..checks import InputError
from ..simulator.pooling import at_horizon, comparable, group_numbers, with_columns, without_copies
from ..simulator.results import REGRETS
from ..simulator.summaries import YARDSTICKS, regret_by_problem
from .colours import COLOURS, DASHES, Look, line_keys, line_looks, looks
from .labels import label, literal, run_count, tick
from .style import arm_rows, legend, log_axis, panels, with_table

DOTS: Look = {"s": 18, "lw": 0, "alpha": 0.7, "zorder": 3}
EASY = "#f3e9c6"  # The shade of a setting whose cheapest arm is optimal.
LANES_WIDTH = 0.84  # The share of a setting's room that the policies' lanes fill,
DOTS_WIDTH = 0.6  # and the share of a lane that its dots fill.


def final_regret(sweep: pd.DataFrame, x: str, title: str = "", xlabel: str | None = None) -> Figure:
    """Every run's final regret across a grid. Yardsticks are lines. A shade means that the cheapest arm is optimal.

    Args:
        sweep: The table that `mabcs_lib.sweep` returns.
        x: The column that the sweep varies, such as "alpha".
        title: The figure's title.
        xlabel: The label of the x axis, or None for the column's own.

    Returns:
        A figure with cost regret above and quality regret below, and a dot a run.
    """
    columns = list(dict.fromkeys(["policy", x, "run", *REGRETS, "cheapest_is_optimal"]))
    sweep = comparable(with_columns(sweep, columns), [x])
    sweep = sweep.assign(place=group_numbers(sweep, [x]))  # The settings stand at 0, 1, 2 and so on.
    settings = sweep.drop_duplicates("place")[x]
    is_easy = sweep.groupby("place")["cheapest_is_optimal"].all()
    easy_places = is_easy.index[is_easy]

    figure, axes = panels(2, 1, 6.2, title, sharex=True)
    for ax, kind in zip(axes, REGRETS, strict=True):
        for place in easy_places:
            ax.axvspan(place - 0.5, place + 0.5, color=EASY, alpha=0.6, lw=0, zorder=0)
        _draw_runs(ax, sweep, kind)
        ax.set(xlim=(-0.5, len(settings) - 0.5), xlabel=xlabel or label(x), ylabel=label(kind))
        ax.set_xticks(range(len(settings)), [_setting_label(setting) for setting in settings])
        ax.grid(visible=False, axis="x")
        ax.label_outer()
        log_axis(ax, "y", sweep[kind])
    shading = {"cheapest arm is optimal": Patch(color=EASY)} if len(easy_places) else {}
    keys = line_keys(line_looks(sweep["policy"])) | shading
    counts = sweep[~sweep["policy"].isin(YARDSTICKS)].groupby(["policy", "place"]).size()
    legend(figure, keys, f"a mark for each of {run_count(counts)}" if len(counts) else "")
    return with_table(figure, sweep[columns])


def _setting_label(setting: object) -> str:
    if pd.isna(setting):  # As the α of a fixed threshold.
        return "none"
    return f"{setting:g}" if isinstance(setting, float) else tick(setting)


def _draw_runs(ax: Axes, sweep: pd.DataFrame, column: str) -> None:
    """Around each `place`, a lane of dots for each policy. A yardstick, such as always cheapest, is a line across."""
    policy_looks = looks(sweep["policy"])
    lanes = [name for name in policy_looks if name not in YARDSTICKS]
    for name, rows in sweep.groupby("policy", sort=False):
        places = rows["place"]
        if name in YARDSTICKS:
            ax.hlines(rows[column], places - 0.45, places + 0.45, COLOURS[name], DASHES[name], lw=1.1)
            continue
        lane_width = LANES_WIDTH / len(lanes)
        lane_centre = (lanes.index(name) + 0.5) * lane_width - LANES_WIDTH / 2
        runs = rows.groupby("place")["run"]
        evenly_spread = (runs.cumcount() + 0.5) / runs.transform("size") - 0.5  # From −½ to ½.
        offset = DOTS_WIDTH * lane_width * evenly_spread
        ax.scatter(places + lane_centre + offset, rows[column], **policy_looks[name], **DOTS)


def cost_against_quality(sweep: pd.DataFrame, title: str = "") -> Figure:
    """Each run's final quality regret against its cost regret.

    Args:
        sweep: The table that `mabcs_lib.sweep` returns. Its yardsticks are left out.
        title: The figure's title.

    Returns:
        A figure with a panel a policy, and a dot a run.
    """
    runs = without_copies(at_horizon(sweep))
    runs = runs[~runs["policy"].isin(YARDSTICKS)]
    cost, quality = REGRETS
    policies = looks(runs["policy"])
    figure, axes = panels(1, len(policies), 3.6, title, sharex=True, sharey=True)
    for ax, (name, look) in zip(axes, policies.items(), strict=True):
        rows = runs[runs["policy"] == name]
        ax.scatter(rows[cost], rows[quality], **look, **DOTS)
        ax.set(title=f"{literal(look['label'])}: {len(rows):,} runs", xlabel=label(cost), ylabel=label(quality))
        ax.label_outer()
        log_axis(ax, "x", runs[cost])
        log_axis(ax, "y", runs[quality])
        ax.locator_params("x", numticks=4)
    return with_table(figure, runs[["policy", *REGRETS]])


def pulls_by_arm(pulls: pd.DataFrame, title: str = "", xlabel: str = "mean pulls") -> Figure:
    """Each policy's mean pulls of each arm.

    Args:
        pulls: A result's `pulls`, or any table with the columns policy, arm and pulls, cheapest arm first.
        title: The figure's title.
        xlabel: The label of the x axis.

    Returns:
        A figure with a row an arm, and a mark a policy.
    """
    runs = without_copies(pulls, ["arm"]).groupby(["arm", "policy"], sort=False)["pulls"]
    means = runs.mean().reset_index()
    names = list(means["arm"].unique())
    figure, (ax,) = panels(1, 1, 1.9 + 0.22 * len(names), title)
    marks = line_looks(means["policy"])
    for name, rows in means.groupby("policy", sort=False):
        marks[name].update(linestyle="", markeredgewidth=1.5)
        ax.plot(rows["pulls"], rows["arm"].map(names.index), **marks[name])
    arm_rows(ax, names, xlabel)
    log_axis(ax, "x", means["pulls"])
    legend(figure, line_keys(marks), f"mean of {run_count(runs.size())}" if "run" in pulls else "")
    return with_table(figure, means)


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
    tables = []
    for ax, (heading, sweep) in zip(axes, duels.items(), strict=True):
        means = regret_by_problem(sweep)
        if ours not in means or len(means.columns) != 2:
            raise InputError(f"each sweep must have {ours!r} and one rival, but {heading!r} has {list(means)}")
        (rival,) = means.columns.drop(ours)
        pair = looks([rival, ours])
        ax.scatter(means[rival], means[ours], **pair[rival], **DOTS)
        log_axis(ax, "x", means.stack())
        log_axis(ax, "y", means.stack())
        ax.plot(ax.get_xlim(), ax.get_ylim(), color="black", lw=1)  # The diagonal.
        ax.set_title(literal(heading))
        ax.set_xlabel(f"{literal(pair[rival]['label'])}: mean total regret")
        ax.set_ylabel(f"{literal(pair[ours]['label'])}: mean total regret")
        tables.append(means.stack().reset_index(name="total_regret").assign(panel=heading))
    return with_table(figure, pd.concat(tables))
