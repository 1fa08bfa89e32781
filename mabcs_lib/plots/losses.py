"""The figure of notebook 16: what each arm costs, and what it may lose."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os.path import commonprefix

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import PercentFormatter

from ..checks import Arm
from .problem import STANDINGS, THRESHOLD, draw_marks
from .style import cost_axis, panels, tick, with_table

# The colour, marker and size of an arm's mark.
LOOKS = {
    "the candidate": STANDINGS["optimal"],
    "proven good enough": STANDINGS["feasible"],
    "not proven": ("#E69F00", "D", 30),
    "ruled out": STANDINGS["infeasible"],
}
COLUMNS = ["arm", "cost", "loss", "worst_loss"]
WIDTH = 5.2  # Inches, so that it can be read on a phone.
LONGEST_NAME = 52  # The letters that fit in that width.
CONTEXT = 12  # The letters that are kept on either side of where long names differ.
ROOM = (0.07, 0.08)  # The width and height that a mark and its number need, as shares of the axes.
HALO = withStroke(linewidth=2.5, foreground="white")  # It keeps a number clear of a line or a mark behind it.


def losses(
    table: pd.DataFrame,
    alpha: float,
    pick: Arm | None,
    title: str = "",
    *,
    named: Mapping[Arm, str] | None = None,
    unit: str = "per cent",
    measure: str = "loss of quality",
) -> Figure:
    """Each arm's observed loss against its cost, with a line up to its worst loss.

    Args:
        table: A verdict's table, with a column `loss` added. Both losses are shares.
        alpha: The loss that is allowed.
        pick: The arm to mark, if any.
        title: The figure's title.
        named: The arms to number and name, each with a note to follow its name. By default it is the pick.
        unit: What a hundredth is called.
        measure: What a loss is called.

    Returns:
        The figure.
    """
    notes = {pick: ""} if named is None else named
    figure, (ax,) = panels(1, 1, 3.2 + 0.2 * len(notes), title, WIDTH)
    arms, costs, seen, worst = (table[column].to_numpy() for column in COLUMNS)
    is_out = table["status"] == "ruled out"
    standing = np.select([arms == pick, table["safe"], ~is_out, is_out], list(LOOKS), "")
    numbered = np.flatnonzero(table["arm"].isin(notes))
    allowed = ax.axhline(alpha, **THRESHOLD)
    points = np.column_stack([np.tile(costs, 2), np.concatenate([seen, worst])])
    ax.update_datalim(np.nan_to_num(points))
    cost_axis(ax, costs)
    places = _moved_apart(ax, costs, seen, numbered)

    colours = [LOOKS[name][0] for name in standing]
    ax.vlines(places, seen, worst, colours)
    ax.scatter(places, worst, color=colours, marker="_")
    keys = draw_marks(ax, places, seen, standing, LOOKS) | {"allowed": allowed}
    ax.legend(keys.values(), keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)

    names = {}
    for number, (arm, name) in enumerate(zip(numbered, _short_names(arms[numbered]), strict=True), 1):
        mark = (places[arm], seen[arm])
        ax.annotate(str(number), mark, (7, -3), textcoords="offset points", weight="bold", path_effects=[HALO])
        names[f"{number}  {name} {notes[arms[arm]]}"] = keys[standing[arm]]
    figure.legend(names.values(), names, loc="outside lower left", frameon=False, handletextpad=0)

    note = "" if np.array_equal(places, costs) else " (close marks are moved right)"
    ax.set(xlabel=f"cost of a request{note}", ylabel=f"{measure}, in {unit}")
    ax.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    return with_table(figure, table[COLUMNS].assign(standing=standing, allowed=alpha))


def _moved_apart(ax: Axes, costs: np.ndarray, seen: np.ndarray, numbered: np.ndarray) -> np.ndarray:
    """Where to draw each arm: at its cost, or further right if it is numbered and would cover another that is."""
    ax.autoscale_view()
    to_shares = ax.transScale + ax.transLimits  # Of the axes' width and height.
    marks = to_shares.transform(np.column_stack([costs, np.nan_to_num(seen)]))
    places = costs.astype(float)
    for count, arm in enumerate(numbered):
        earlier = marks[numbered[:count]]
        while (abs(earlier - marks[arm]) < ROOM).all(axis=1).any():
            marks[arm, 0] += ROOM[0] / 4
            places[arm], _ = to_shares.inverted().transform(marks[arm])
    return places


def _short_names(arms: Sequence[Arm] | np.ndarray) -> list[str]:
    """Names for the legend. Those that would look alike without their middles lose their common ends instead."""
    names = list(map(str, arms))
    short = [tick(name, LONGEST_NAME) for name in names]
    for text, count in Counter(short).items():
        if count > 1:
            alike = [place for place in range(len(names)) if short[place] == text]
            start = len(commonprefix([names[place] for place in alike]))
            end = len(commonprefix([names[place][::-1] for place in alike]))
            for place in alike:
                middle = names[place][max(start - CONTEXT, 0) : len(names[place]) - end + CONTEXT]
                short[place] = tick(f"…{middle}…", LONGEST_NAME)
    return short
