"""What a switch loses in each category of task. These figures are ordinary estimates, and prove nothing."""

import numpy as np
import pandas as pd

from .switch import Switch

ALARM = 3  # Standard errors by which a loss must pass the margin. It is high, since there are many categories.


def by_category(switch: Switch) -> pd.DataFrame:
    """A row a category, worst first: `tasks`, the `loss` and its standard `error`, and whether it `is_alarming`.

    In per cent, a loss is a share of the category's own score. The table is empty if there is nothing to compare.
    """
    rows = getattr(switch.own.arms.origin, "categories", None)
    if rows is None or switch.candidate is None:
        return pd.DataFrame({"is_alarming": []}, dtype=bool)
    new = rows[rows["arm"] == switch.candidate]
    old = new.assign(reward=switch.baseline) if switch.is_fixed else rows[rows["arm"] == switch.present]
    if switch.verdict.paired:  # Then the candidate's rewards become its gains, task by task.
        new = new.merge(old[["task", "reward"]], on="task", suffixes=("", "_old"))
        old = new.assign(reward=new["reward_old"])
        new["reward"] -= old["reward"]
    own, usual = (side.groupby("category")["reward"] for side in (new, old))

    gap = -own.mean()
    variance = (own.var(ddof=0) + 1 / own.size()) / own.size()  # The 1/n keeps a few like outcomes from looking exact.
    if not switch.verdict.paired:
        gap += usual.mean()
        variance += usual.var(ddof=0) / usual.size()
    whole = switch.baseline if switch.in_points else usual.mean().replace(0, np.nan)
    table = pd.DataFrame({"tasks": own.size(), "loss": gap / whole, "error": np.sqrt(variance) / whole}).dropna()
    table["is_alarming"] = table["loss"] - ALARM * table["error"] > switch.margin
    return table.sort_values("loss", ascending=False, kind="stable")
