"""Figures of means along an axis, with their bands."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.typing import LineStyleType
from pandas.api.types import is_numeric_dtype

from ..checks import InputError, one_or_many, real_number
from ..simulator.pooling import with_columns
from ..simulator.results import REGRETS
from ..simulator.summaries import YARDSTICKS, intervals
from .colours import DASHES, Look, line_keys, line_looks
from .labels import label, literal, run_count
from .style import legend, log_axis, panels, with_table

SPAN = 1000  # Regret over time is drawn from a thousandth of the horizon on.
WIDTHS = (2.5, 50)  # The least and the most inches that its four panels can be given.
BOUND_DASHES: list[LineStyleType] = [(0, (7, 2)), "-.", ":"]  # Long dashes, dashes with dots, and dots.


def _band_note(summary: pd.DataFrame, table: pd.DataFrame) -> str:
    """What the legend says of the bands, from the `intervals` that were drawn of a table. Bounds are no runs."""
    is_simulated = summary["policy"].isin(table["policy"]) & ~summary["policy"].isin(YARDSTICKS)
    counts = summary.loc[is_simulated, "runs"]
    if "run" not in table or counts.empty:
        return ""
    if counts.max() == 1:
        return "1 run, so no interval"
    return f"mean of {run_count(counts)}, with its approximate 95% interval"


def _log_x_axis(ax: Axes, x: pd.Series) -> None:
    """A log scale, if it can show every x. With a 0 it is linear near 0, or throughout if the rest are alike."""
    if not is_numeric_dtype(x):
        return
    sizes = x[x != 0].abs()
    if x.min() > 0:
        ax.set_xscale("log")
    elif sizes.max() > 100 * sizes.min():
        ax.set_xscale("symlog", linthresh=sizes.min())


def _draw_lines(ax: Axes, summary: pd.DataFrame, x: str, y: str, looks: dict[str, Look]) -> None:
    """A line a policy, from the table of `intervals`. A line of means gets its band."""
    for name, line in summary.sort_values(x).groupby("policy", sort=False):
        # Hollow marks at staggered places show both of two lines that coincide.
        offset = 0.2 * list(looks).index(name) / len(looks)
        spacing = None if len(line) < 20 else (offset, 0.2)  # Every point, or one in each fifth of the panel.
        ax.plot(line[x], line[y], markevery=spacing, **looks[name])
        if y == "mean":
            # Half white, so that the line shows against its band even in EPS, which has no transparency.
            pale = (np.array(to_rgb(looks[name]["color"])) + 1) / 2
            ax.fill_between(line[x], line["low"], line["high"], color=tuple(pale), alpha=0.4, lw=0)


def regret_over_time(regret: pd.DataFrame, title: str = "", width: float | None = None) -> Figure:
    """Cost and quality regret against time.

    Args:
        regret: A result's `regret`.
        title: The figure's title.
        width: The figure's width in inches, such as 3.3 for a journal's column. By default it fills a notebook.

    Returns:
        A figure of four panels: the means with their approximate 95% bands above, and the worst run at each time below.
        Both axes are logarithmic, so regret that grows in proportion to time is a straight, rising line.
    """
    figure, axes = panels(2, 2, 6, title, sharex=True, sharey="col")
    looks = line_looks(regret["policy"])
    shown = regret[regret["t"] >= regret["t"].max() / SPAN]
    summaries = []
    for kind, above, below in zip(REGRETS, axes[:2], axes[2:], strict=True):
        summary = intervals(shown, kind, ["policy", "t"])
        _draw_lines(above, summary, "t", "mean", looks)
        _draw_lines(below, summary, "t", "worst", looks)
        above.set(title=label(kind).replace(" (", "\n("), xscale="log")  # The unit gets a line of its own.
        below.set_xlabel(label("t"))
        log_axis(above, "y", summary[["mean", "worst"]].stack())
        summaries.append(summary.assign(panel=kind))
    drawn = pd.concat(summaries)
    axes[0].set_ylabel("mean")
    axes[2].set_ylabel("worst run at t")
    legend(figure, line_keys(looks), _band_note(drawn, regret))
    if width is not None:
        width = real_number("width", width, *WIDTHS)
        figure.set_figwidth(width)
        legend_height = figure.legends[0].get_window_extent().height / figure.dpi  # It depends on the width.
        figure.set_figheight(2.4 + 0.3 * width + legend_height)
    return with_table(figure, drawn)


class _Panel(NamedTuple):
    """What one panel of `curves` draws."""

    heading: object
    rows: pd.DataFrame
    column: str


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
    """Each policy's mean of one column against another, with its approximate 95% band.

    Args:
        table: A sweep, or any table with the columns policy, `x` and `y`.
        x: The column along the x axis, such as "horizon".
        y: The column to average, or several for a panel each.
        title: The figure's title.
        log: The axes that have a log scale: "xy", "x", "y" or "". One that must show 0 is linear there.
        limits: A table with the same columns, which is drawn dashed. It is for bounds.
        by: A column with a panel for each of its values. Only the first `y` is then drawn.

    Returns:
        A figure with a line a policy in each panel.
    """
    columns = one_or_many(y)[:1] if by else one_or_many(y)
    table = with_columns(table, ["policy", x, *columns])
    if table[x].isna().any():
        raise InputError(f"some rows have no {x!r}, and so no place on the x axis: leave them out, or choose another x")
    both = pd.concat([table, limits])
    if by:
        contents = [_Panel(heading, rows, columns[0]) for heading, rows in both.groupby(by, sort=False, dropna=False)]
    else:
        contents = [_Panel("", both, column) for column in columns]
    bounds = [] if limits is None else limits["policy"].unique()
    dashes = DASHES | dict(zip(bounds, cycle(BOUND_DASHES)))
    looks = line_looks(both["policy"], dashes)

    figure, axes = panels(1, len(contents), 4.4, title)
    summaries = []
    for ax, (heading, rows, column) in zip(axes, contents, strict=True):
        finite = rows[np.isfinite(rows[column].astype(float))]
        summary = intervals(finite, column, ["policy", x])
        _draw_lines(ax, summary, x, "mean", looks)
        ax.set(xlabel=label(x), ylabel=label(column), title=literal(heading))
        if "x" in log:
            _log_x_axis(ax, summary[x])
        if "y" in log:
            log_axis(ax, "y", summary["mean"])
        summaries.append(summary.assign(panel=heading if by else column))
    drawn = pd.concat(summaries)
    legend(figure, line_keys(looks), _band_note(drawn, table))
    return with_table(figure, drawn)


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
    rates = sweep.copy()
    rates[spend] = sweep["spend"] / sweep["horizon"]
    rates[reward] = sweep["reward"] / sweep["horizon"]
    threshold = rates.drop_duplicates("horizon").assign(policy="threshold")
    threshold[spend] = np.nan  # So it is drawn in the reward's panel only.
    threshold[reward] = threshold["threshold"]
    figure = curves(rates, "horizon", [spend, reward], title, log="x", limits=threshold)
    if scale == "log" and rates[spend].min() <= 0:  # A free arm has no place on a plain log scale.
        log_axis(figure.axes[0], "y", rates[spend])
    else:
        figure.axes[0].set_yscale(scale)
    return figure
