"""The figure of notebook 16: what each arm costs, and what it may lose."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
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


def losses(
    table: pd.DataFrame,
    alpha: float,
    pick: Arm | None,
    title: str = "",
    *,
    named: Mapping[Arm, str] | None = None,
    unit: str = "per cent",
) -> Figure:
    """Each arm's observed loss against its cost, with a line up to its worst loss.

    Args:
        table: A verdict's table, with a column `loss` added. Both losses are shares.
        alpha: The loss that is allowed.
        pick: The arm to mark, if any.
        title: The figure's title.
        named: The arms to number and name, each with a note to follow its name. By default it is the pick.
        unit: What a hundredth is called.

    Returns:
        The figure.
    """
    notes = {pick: ""} if named is None else named
    figure, (ax,) = panels(1, 1, 3.2 + 0.2 * len(notes), title, WIDTH)
    arms, costs, seen, worst = (table[column].to_numpy() for column in COLUMNS)
    is_out = table["status"] == "ruled out"
    standing = np.select([arms == pick, table["safe"], ~is_out, is_out], list(LOOKS), "")
    colours = [LOOKS[name][0] for name in standing]
    ax.vlines(costs, seen, worst, colours)
    ax.scatter(costs, worst, color=colours, marker="_")
    keys = draw_marks(ax, costs, seen, standing, LOOKS)
    keys["allowed"] = ax.axhline(alpha, **THRESHOLD)
    ax.legend(keys.values(), keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)

    names = {}
    for number, place in enumerate(np.flatnonzero(table["arm"].isin(notes)), 1):
        ax.annotate(str(number), (costs[place], seen[place]), (6, -3), textcoords="offset points", weight="bold")
        names[f"{number}  {tick(arms[place], LONGEST_NAME)} {notes[arms[place]]}"] = keys[standing[place]]
    figure.legend(names.values(), names, loc="outside lower left", frameon=False, handletextpad=0)

    ax.set(xlabel="cost of a request", ylabel=f"loss of quality, in {unit}")
    cost_axis(ax, costs)
    ax.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    return with_table(figure, table[COLUMNS].assign(standing=standing, allowed=alpha))
