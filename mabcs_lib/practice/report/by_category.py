"""What the candidate loses in each category, and what it costs to keep some on the model in use."""

import numpy as np
import pandas as pd

from ...checks import Arm
from ...files.origins import Log
from .switch import Switch

FEW_TASKS = 10  # A category with fewer gets no range.
WIDEST_ERROR = 0.5  # Nor does one whose loss has a larger standard error.
ALARM = 3  # Standard errors by which a loss must pass the margin. It is high, since there are many categories.


def by_category(switch: Switch) -> pd.DataFrame:
    """A row a category, worst first: `tasks`, the `loss` and its standard `error`, and whether it `is_alarming`.

    These are ordinary estimates, and prove nothing. A category comes last unless it `has_range`.
    In per cent, a loss is a share of the category's own score. The table is empty if there is nothing to compare.
    """
    rows = switch.own.arms.origin.categories
    if rows is None or switch.candidate is None:
        return pd.DataFrame({"is_alarming": []}, dtype=bool)
    new = rows[rows["arm"] == switch.candidate]
    old = new.assign(reward=switch.baseline) if switch.is_fixed else rows[rows["arm"] == switch.present]
    if switch.verdict.paired:
        both = new.merge(old[["task", "reward"]], on="task", suffixes=("", "_old"))
        drops = (both["reward_old"] - both["reward"]).groupby(both["category"])
        old_rewards = both.groupby("category")["reward_old"]
        tasks = drops.size()
        gap = drops.mean()
        variance = drops.var(ddof=0) / tasks
    else:
        new_rewards = new.groupby("category")["reward"]
        old_rewards = old.groupby("category")["reward"]
        tasks = new_rewards.size()
        gap = old_rewards.mean() - new_rewards.mean()
        variance = new_rewards.var(ddof=0) / tasks + old_rewards.var(ddof=0) / old_rewards.size()
    variance += 1 / tasks**2  # This keeps a few like outcomes from looking exact.

    whole = switch.baseline if switch.in_points else old_rewards.mean().replace(0, np.nan)
    table = pd.DataFrame({"tasks": tasks, "loss": gap / whole, "error": np.sqrt(variance) / whole}).dropna()
    table["is_alarming"] = table["loss"] - ALARM * table["error"] > switch.margin
    table["has_range"] = (table["tasks"] >= FEW_TASKS) & (table["error"] < WIDEST_ERROR)
    return table.sort_values(["has_range", "loss"], ascending=False)


def alarming(switch: Switch) -> pd.DataFrame:
    """The rows of `by_category` for the categories that the page advises keeping on the model in use."""
    return by_category(switch).query("is_alarming")


def saving_given_up(switch: Switch, candidate: Arm) -> float:
    """The part of the monthly saving that comes from the `alarming` categories."""
    origin = switch.own.arms.origin
    kept = alarming(switch).index
    if kept.empty or not isinstance(origin, Log) or origin.categories is None:
        return 0.0
    traffic = origin.categories["category"][origin.categories["arm"] == switch.present]
    shares = traffic.value_counts(normalize=True).reindex(kept, fill_value=0)

    def costs_of(model: Arm) -> pd.Series | float:
        """Its cost in each of those categories, where the file has that, or else its usual cost."""
        usual = switch.table["cost"][model]
        if origin.category_costs is None or model in origin.priced:
            return usual
        return origin.category_costs.xs(model).reindex(kept).fillna(usual)

    return switch.volume * (shares * (costs_of(switch.present) - costs_of(candidate))).sum()
