"""A log, with a row a pull, as each arm's law of rewards and a record of how they came about."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..checks import Arm, brief
from .headers import ColumnError, Header
from .origins import Log
from .task_ids import Ids, as_text, find_doubt, read_ids, shared_keys


def read_log(
    log: pd.DataFrame, costs: Mapping[Arm, float], header: Header, priced: Sequence[Arm]
) -> tuple[dict[str, Any], Log]:
    """The arguments of `Instance.from_distributions`, but for names and costs, and the instance's origin.

    Each arm's rewards are drawn from its own graded rows. The rows of one task and arm are one reward.
    """
    names = list(costs)
    _check(log, names, header)
    if header.arms:  # A sheet's empty cell is a task that was not tried.
        log = log.dropna(subset="reward")
    log = log.reset_index(drop=True)
    if "category" in log:
        as_given = as_text(log["category"].fillna("(blank)"))
        log["category"] = as_given.groupby(as_given.str.casefold()).transform("first")

    id_columns = _id_columns(log, header)
    is_named = "task" in header.roles
    doubt = None if is_named else find_doubt(id_columns)
    task_ids = _task_ids(id_columns, is_named)
    if task_ids is not None:
        log["task"] = task_ids.numbers
    elif header.arms:
        log["task"] = log["row"]
    else:
        log = log.drop(columns="task", errors="ignore")
    has_tasks = "task" in log
    rewards = _one_reward_a_task(log) if has_tasks else log.dropna(subset="reward")

    # Unnamed ids that repeat often may be tasks too. Then their rows are counted, though they are not merged.
    counted = next((ids for ids in id_columns if is_named or ids.repeats_often), None)
    origin = Log(
        columns=header.columns,
        priced=priced,
        tasks=rewards if has_tasks else None,
        categories=rewards if "category" in log else None,
        rows=log["arm"].value_counts(),
        graded=log.groupby("arm")["reward"].count(),
        task_column=None if task_ids is None else task_ids.column,
        has_ids=bool(id_columns) or header.has_no_tasks,
        shares_no_task=bool(id_columns) and not has_tasks,
        doubt=doubt,
        rows_per_task=None if counted is None else (counted.rows / counted.distinct).rename(counted.column),
        costless=_costless_rows(log, costs, priced) if "cost" in log else None,
        category_costs=log.groupby(["arm", "category"])["cost"].mean() if {"cost", "category"} <= set(log) else None,
    )
    return _laws(rewards, names), origin


def _check(log: pd.DataFrame, names: Sequence[Arm], header: Header) -> None:
    """Refuse a log whose rows may stand for several rewards, or that has none for some arm."""
    if "trials" in log and (log["trials"] != 1).any():
        raise ColumnError(
            "each row of a log is one reward, but this one has a column of trials. Drop that, unless a row holds a "
            "mean. Then keep one row an arm, and name that column:",
            {"mean": header.label("reward")},
        )
    graded = set(log["arm"][log["reward"].notna()].unique())
    ungraded = [arm for arm in names if arm not in graded]
    if ungraded:
        shown = brief(ungraded)
        raise ValueError(f"there is no reward for {shown}; grade some of their rows, or pass exclude={shown}")


def _id_columns(log: pd.DataFrame, header: Header) -> list[Ids]:
    """The column that was named as the tasks, or else each that looks like tasks and is not empty."""
    if "task" in header.roles:
        return [read_ids(log, log["task"], header.label("task"))]
    filled = [position for position in header.like_tasks if log[position].notna().any()]
    return [read_ids(log, log[position], str(header.labels[position]).strip()) for position in filled]


def _task_ids(id_columns: list[Ids], is_named: bool) -> Ids | None:
    """The column that holds the tasks. A key that no arms share holds only the ids of requests, even if it is named."""
    if is_named and not id_columns[0].is_key:
        return id_columns[0]
    keys = shared_keys(id_columns)
    return keys[0] if keys else None


def _one_reward_a_task(log: pd.DataFrame) -> pd.DataFrame:
    """A row for each task and arm: its number of tries; its mean, first and last reward; and any category."""
    tries = log.dropna(subset="reward").groupby(["task", "arm"], sort=False)
    tasks = tries["reward"].agg(tries="size", reward="mean", first="first", last="last")
    if "category" in log:
        tasks["category"] = tries["category"].first()
    return tasks.reset_index()


def _costless_rows(log: pd.DataFrame, costs: Mapping[Arm, float], priced: Sequence[Arm]) -> pd.DataFrame | None:
    """By arm, how its rows without a cost score against the others. `Log.costless` lists the columns."""
    is_costless = log["reward"].notna() & ~(log["cost"] > 0)
    if not is_costless.any():
        return None
    costless = log["reward"].where(is_costless).groupby(log["arm"])
    paid = log["reward"].mask(is_costless).groupby(log["arm"])
    every = log.groupby("arm")["reward"]
    paid_costs = log["cost"].where(log["cost"] > 0).groupby(log["arm"]).mean()
    paid_costs.update({arm: costs[arm] for arm in priced})
    columns = {
        "is_cheapest": paid_costs == paid_costs.min(),
        "rows": costless.count(),
        "mean": costless.mean(),
        "paid_mean": paid.mean(),
        "whole_mean": every.mean(),
        "whole_variance": every.var(ddof=0),
    }
    return pd.DataFrame(columns)


def _laws(rewards: pd.DataFrame, names: Sequence[Arm]) -> dict[str, Any]:
    """Each arm's distinct rewards, their shares and their number."""
    by_arm = dict(list(rewards.groupby("arm", sort=False)["reward"]))
    values, shares, trials = [], [], []
    for arm in names:
        distinct, counts = np.unique(by_arm[arm], return_counts=True)
        values.append(distinct[::-1])  # Highest first, as for a coin. Seeded runs depend on the order.
        shares.append(counts[::-1] / counts.sum())
        trials.append(counts.sum())
    return {"values": values, "probabilities": shares, "trials": trials}
