"""A log, with a row a pull, as each arm's law of rewards and a record of how they came about."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..checks import Arm, brief
from .headers import ColumnError, Header
from .origins import Log

MOST_REPEATS = 0.1  # The share of an arm's rows that may repeat an earlier value, in a column that was not named.


def read_log(log: pd.DataFrame, names: Sequence[Arm], header: Header) -> tuple[dict[str, Any], Log]:
    """The arguments of `Instance.from_distributions`, but for names and costs, and the instance's origin.

    Each arm's rewards are drawn from its own graded rows. The rows of one task and arm are one reward.
    """
    if "trials" in log and (log["trials"] != 1).any():
        raise ColumnError(
            "each row of a log is one reward, but this one has a column of trials. Drop that, unless a row holds a "
            "mean. Then keep one row an arm, and name that column:",
            {"mean": header.label("reward")},
        )
    graded = log.dropna(subset="reward")
    graded_rows = graded["arm"].value_counts()
    if ungraded := [arm for arm in names if arm not in graded_rows]:
        shown = brief(ungraded)
        raise ValueError(f"there is no reward for {shown}; grade some of their rows, or pass exclude={shown}")
    if header.arms:  # A sheet's empty cell is a task that was not tried.
        log = graded
    log = log.reset_index(drop=True)
    if "category" in log:
        names_as_given = _texts(log["category"].fillna("(blank)"))
        log = log.assign(category=names_as_given.groupby(names_as_given.str.casefold()).transform("first"))
    log, origin = _with_tasks(log, header, Log(rows=log["arm"].value_counts(), graded=graded_rows))

    graded = log.dropna(subset="reward")
    if "task" in log:
        tries = graded.groupby(["task", "arm"], sort=False)
        graded = tries["reward"].agg(tries="size", reward="mean", first="first", last="last")
        if "category" in log:
            graded["category"] = tries["category"].first()
        graded = graded.reset_index()
        origin = replace(origin, tasks=graded)
    if "category" in log:
        origin = replace(origin, categories=graded)

    by_arm = dict(list(graded.groupby("arm", sort=False)["reward"]))
    values, shares, trials = [], [], []
    for arm in names:
        distinct, counts = np.unique(by_arm[arm], return_counts=True)
        values.append(distinct[::-1])  # Highest first, as for a coin. Seeded runs depend on the order.
        shares.append(counts[::-1] / counts.sum())
        trials.append(counts.sum())
    return {"values": values, "probabilities": shares, "trials": trials}, origin


def _texts(cells: pd.Series) -> pd.Series:
    """The text by which tasks and categories are matched. So 7, 7.0 and "7" are one, and a list is a task too."""
    return cells.astype(str).str.normalize("NFC").str.replace("\xa0", " ").str.removesuffix(".0")


def _with_tasks(log: pd.DataFrame, header: Header, origin: Log) -> tuple[pd.DataFrame, Log]:
    """The log with its tasks as numbers, if they are named or can be found, and its origin with a record of them."""
    is_named = "task" in header.roles
    for position in [header.roles["task"]] if is_named else header.unnamed:
        numbers = _task_numbers(log, "task" if is_named else position)
        distinct = numbers.groupby(log["arm"]).nunique()
        found = replace(origin, task_column=str(header.labels[position]).strip(), rows_a_task=origin.rows / distinct)
        if not is_named and (distinct < (1 - MOST_REPEATS) * log.groupby("arm").size()).any():
            return log.drop(columns="task", errors="ignore"), found
        are_shared = distinct.sum() > numbers.nunique()  # Otherwise they may be the ids of requests.
        if is_named or (are_shared and not origin.task_column):
            log = log.assign(task=numbers)
            origin = found
        origin = replace(origin, has_ids=True)
    return log, origin


def _task_numbers(log: pd.DataFrame, column: str | int) -> pd.Series:
    """A number for each row's task, in order of first appearance."""
    ids, distinct = pd.factorize(_texts(log[column]))
    is_blank = ids < 0
    ids[is_blank] = len(distinct) + np.arange(is_blank.sum())  # Each blank is a task of its own.
    if "category" in log:
        categories_of_an_id = log.groupby(["arm", ids])["category"].nunique()
        if categories_of_an_id.max() > 1:  # The ids restart in each category.
            return log.groupby(["category", ids], sort=False).ngroup()
    return log.groupby(ids, sort=False).ngroup()
