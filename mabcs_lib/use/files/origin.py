"""How an instance's rewards came about, which its counts and means do not show."""

from typing import NamedTuple

import numpy as np
import pandas as pd

MANY_TASKS = 10_000  # More tasks than this are dealt into groups, which keeps the bootstrap quick.
GROUPS = 1000


class Origin(NamedTuple):
    """What a verdict rests on. It stays with the instance that was read: evidence and saved results do not carry it."""

    rows: pd.Series | None = None  # Each arm's rows in a log, or its pulls on live traffic.
    graded: pd.Series | None = None  # Those of them that have a reward.
    # Where tasks are known, a row a task (a number) and arm: its graded tries, their mean reward, the first and last.
    tasks: pd.DataFrame | None = None
    task_column: str | None = None  # If it repeats its values and was not named, there are no `tasks`.
    rows_a_task: pd.Series | None = None  # By arm, going by that column.
    categories: pd.DataFrame | None = None  # Where they are known: each reward's arm and category, and any task.
    is_live: bool = False
    has_evidence: bool = False  # Whether a live policy was started from some.
    is_lost: bool = False  # Whether the instance was saved, and so has lost this record.


def sums_and_counts(tasks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Reward sums and counts from `Origin.tasks`, with a row a task, or a group of tasks, and a column an arm."""
    groups = tasks["task"].to_numpy()
    if groups.max() >= MANY_TASKS:
        groups = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % GROUPS
    rewards = tasks.assign(task=groups).groupby(["task", "arm"], sort=False)["reward"]
    return rewards.sum().unstack(fill_value=0), rewards.size().unstack(fill_value=0)
