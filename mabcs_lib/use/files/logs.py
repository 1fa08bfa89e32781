"""A log, with a row a pull, as each arm's law of rewards and a record of how they came about."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...paper.checks import Arm, brief
from .advice import ColumnError
from .headers import Header
from .origin import Origin


def read_log(log: pd.DataFrame, names: Sequence[Arm], header: Header) -> tuple[dict[str, Any], Origin]:
    """The arguments of `Instance.from_distributions`, but for names and costs, and the instance's origin.

    Each arm's rewards are drawn from its own graded rows. The rows of one task and arm are one reward.
    """
    if "trials" in log and (log["trials"] != 1).any():
        raise ColumnError(
            "each row of a log is one reward, but this one has a column of trials. Drop that, unless a row holds a "
            "mean. Then keep one row an arm, and name that column:",
            {"mean": header.labels[header.roles["reward"]]},
        )
    graded = log.dropna(subset="reward")
    graded_rows = graded["arm"].value_counts()
    if ungraded := [arm for arm in names if arm not in graded_rows]:
        shown = brief(ungraded)
        raise ValueError(f"there is no reward for {shown}; grade some of their rows, or pass exclude={shown}")
    # A sheet's empty cell is a task that was not tried.
    origin = Origin(graded_rows if header.arms else log["arm"].value_counts(), graded_rows)
    origin = _note_unnamed_tasks(origin, graded, header)

    if "task" in log:
        numbers, task_names = pd.factorize(graded["task"])
        tries = graded.assign(task=numbers).groupby(["task", "arm"], sort=False)["reward"]
        graded = tries.agg(tries="size", reward="mean").reset_index()
        origin = origin._replace(tasks=graded, task_names=task_names)

    by_arm = dict(list(graded.groupby("arm", sort=False)["reward"]))
    laws: dict[str, Any] = {"values": [], "probabilities": [], "trials": []}
    for arm in names:
        values, counts = np.unique(by_arm[arm], return_counts=True)
        laws["values"].append(values[::-1])  # Highest first, as for a coin. Seeded runs depend on the order.
        laws["probabilities"].append(counts[::-1] / counts.sum())
        laws["trials"].append(counts.sum())
    return laws, origin


def _note_unnamed_tasks(origin: Origin, graded: pd.DataFrame, header: Header) -> Origin:
    """Record a column that looks like tasks but was not named."""
    for position in header.unnamed[::-1]:  # The likeliest label comes last, and so is the one that stays.
        label = str(header.labels[position]).strip()
        cells = graded[["arm", position]].dropna().astype({position: str})
        is_shared = cells[position].duplicated().any()
        if is_shared and (repeating_arms := set(cells["arm"][cells.duplicated()])):
            origin = origin._replace(repeats=[(label, repeating_arms), *origin.repeats])
        elif not header.arms and len(cells) == len(graded) and (is_shared or label.casefold() != "id"):
            origin = origin._replace(task_column=label)  # A sheet is paired already, and an id may be a request's.
    return origin
