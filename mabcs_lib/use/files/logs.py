"""A log, with a row a pull, as each arm's law of rewards and a record of how they came about."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...paper.checks import Arm, brief
from .advice import ColumnError
from .headers import SURELY_TASKS, Header
from .names import spelling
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
    origin = _note_unnamed(origin, graded, header)

    if "category" in log:
        graded = graded.assign(category=graded["category"].fillna("(blank)").map(spelling))
    if "task" in log:
        texts = graded["task"].map(_task_text)
        numbers, _ = pd.factorize(texts)
        task_names = pd.Index(graded["task"][~texts.duplicated().to_numpy()], tupleize_cols=False)
        tries = graded.assign(task=numbers).groupby(["task", "arm"], sort=False)
        kinds = {"category": ("category", "first")} if "category" in log else {}
        graded = tries.agg(tries=("reward", "size"), reward=("reward", "mean"), **kinds).reset_index()
        origin = origin._replace(tasks=graded, task_names=task_names)
    if "category" in log:
        origin = origin._replace(categories=graded)

    by_arm = dict(list(graded.groupby("arm", sort=False)["reward"]))
    laws: dict[str, Any] = {"values": [], "probabilities": [], "trials": []}
    for arm in names:
        values, counts = np.unique(by_arm[arm], return_counts=True)
        laws["values"].append(values[::-1])  # Highest first, as for a coin. Seeded runs depend on the order.
        laws["probabilities"].append(counts[::-1] / counts.sum())
        laws["trials"].append(counts.sum())
    return laws, origin


def _task_text(task: Any) -> str:
    """The text by which tasks are matched. So 7, 7.0 and "7" are one, and a list of messages is a task too."""
    return spelling(int(task) if isinstance(task, float) and task.is_integer() else task)


def _note_unnamed(origin: Origin, graded: pd.DataFrame, header: Header) -> Origin:
    """Record the columns that look like tasks or categories, but were not named."""
    for position in header.unnamed[::-1]:  # The first column comes last, and so is the one that stays.
        label = str(header.labels[position]).strip()
        folded = label.casefold()
        if folded == "category":
            origin = origin._replace(category_column=label)
            continue
        cells = graded[["arm", position]].dropna().astype({position: str})
        is_shared = cells[position].duplicated().any()
        if is_shared and (repeating_arms := set(cells["arm"][cells.duplicated()])):
            if SURELY_TASKS.fullmatch(folded):
                origin = origin._replace(repeats=[(label, repeating_arms), *origin.repeats])
            continue
        # Values that no arms share may be the ids of requests, and never displace a column that pairs them.
        is_likely = is_shared or (folded.startswith("task") and not origin.task_column)
        if is_likely and not header.arms and len(cells) == len(graded):  # A sheet is paired already.
            origin = origin._replace(task_column=label)
    return origin
