"""How an instance's rewards came about, which its counts and means do not show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...paper.checks import Arm

MANY_TASKS = 10_000  # More tasks than this are dealt into groups, which keeps the bootstrap quick.
GROUPS = 1000


class Origin(NamedTuple):
    """What a verdict rests on. It stays with the instance that was read: evidence and saved results do not carry it."""

    rows: pd.Series  # Each arm's rows in a log, or its pulls on live traffic.
    graded: pd.Series  # Those of them that have a reward.
    is_live: bool = False
    free: Sequence[Arm] = ()  # The arms whose logged costs are all 0.
    repeats: Sequence[tuple[str, set[Arm]]] = ()  # Each unnamed column that looks like tasks, and where it repeats.
    task_column: str | None = None  # Such a column that does not repeat, and so could be named as it is.
    tasks: pd.DataFrame | None = None  # Where tasks are known: arm, task (a number), tries, and their mean reward.
    task_names: pd.Index | None = None  # By number.
    category_column: str | None = None  # A column that looks like categories, and was not named.
    categories: pd.DataFrame | None = None  # Where they are named: each reward's arm and category, and any task.
    has_evidence: bool = False  # Whether a live policy was started from some.


def sums_and_counts(tasks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Reward sums and counts from `Origin.tasks`, with a row a task, or a group of tasks, and a column an arm."""
    groups = tasks["task"].to_numpy()
    if groups.max() >= MANY_TASKS:
        groups = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % GROUPS
    rewards = tasks.assign(task=groups).groupby(["task", "arm"], sort=False)["reward"]
    return rewards.sum().unstack(fill_value=0), rewards.size().unstack(fill_value=0)
