"""Each arm's rewards by task, for the paired test and the caveats."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy import ndarray

from ...paper.checks import Arm
from ..files.origin import Origin


class Tasks:
    """The rewards of some arms by task, end to end: those of arm i run from `starts[i]` to `starts[i + 1]`."""

    def __init__(self, table: pd.DataFrame, arms: Sequence[Arm]) -> None:
        table = table.assign(arm=pd.Index(arms).get_indexer(table["arm"]))
        self.table = table[table["arm"] >= 0].sort_values("arm", kind="stable")
        self.numbers, distinct = pd.factorize(self.table["task"].to_numpy())
        self.total = len(distinct)
        self.rewards = self.table["reward"].to_numpy()
        self.starts = self.table["arm"].searchsorted(np.arange(len(arms) + 1))
        self.counts = np.diff(self.starts)

    def of_arm(self, arm: int) -> ndarray:
        """The arm's reward on every task, or NaN where it has none."""
        rows = slice(self.starts[arm], self.starts[arm + 1])
        rewards = np.full(self.total, np.nan)
        rewards[self.numbers[rows]] = self.rewards[rows]
        return rewards

    def shared_with(self, arm: int) -> tuple[ndarray, ndarray]:
        """How many tasks each arm shares with this one, and its sum of rewards on them."""
        is_shared = np.isfinite(self.of_arm(arm))[self.numbers]
        return np.add.reduceat(is_shared, self.starts[:-1]), np.add.reduceat(is_shared * self.rewards, self.starts[:-1])


def tasks_of(origin: Origin | None, arms: Sequence[Arm]) -> Tasks | None:
    """The rewards of these arms by task, if tasks are known."""
    return Tasks(origin.tasks, arms) if origin and origin.tasks is not None else None
