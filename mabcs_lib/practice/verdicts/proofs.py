"""The two tests that prove an arm safe or rule it out: by intervals, and task by task. Notebook 14 derives both.

The second goes by betting (Waudby-Smith and Ramdas, 2024).
Ten gamblers each stake a fixed share of their wealth, on every shared task, that a difference between two arms'
rewards is positive. If its mean is not, their mean wealth seldom gets large, however often one looks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy import ndarray

from ...checks import Arm
from ...compiler import compiled
from ...confidence import all_intervals
from ...constraints import Terms

STAKES = 0.9 / 2 ** np.arange(10)
BETS_PER_LOG = 32  # A product is quicker than a sum of logarithms, and one of so few factors cannot overflow.
LEAST_SHARED = 0.25  # An arm that shares less of its tasks with every gate is better judged by the intervals.
MOST_PAIRS = 1_000_000  # Of an arm and a gate. Each pair keeps twenty numbers.
BISECTIONS = 30  # They find a worst loss to nine decimals.


@dataclass
class IntervalTest:
    """What the intervals prove. `safe` and `ruled_out` are by arm."""

    trials: ndarray
    means: ndarray
    terms: Terms
    delta: float

    def __post_init__(self) -> None:
        self.low, self.high = all_intervals(self.trials.astype(float), self.means, self.delta)
        self.is_gate = np.arange(len(self.low)) >= self.terms.first_gate
        gate_lows = self.is_gate * self.low  # These are 0 for an arm that is no gate.
        self.gate_highs = self.is_gate * self.high

        # An arm's rival is the other gate whose interval reaches highest.
        *_, second, highest = sorted([0, *self.gate_highs])
        self.rival_highs: ndarray = np.where(self.gate_highs == highest, second, highest)
        self.safe = self.low >= self.terms.threshold(self.rival_highs)
        self.ruled_out = self.high < self.terms.threshold(max(gate_lows))

    def if_each_had(self, trials: int, keeps_more: bool = False) -> tuple[ndarray, ndarray]:
        """`safe` and `ruled_out`, if each arm that was tried had so many rewards, at its present mean.

        With `keeps_more`, an arm that has more rewards than that keeps them.
        """
        counts = np.where(self.trials > 0, trials, 0)
        if keeps_more:
            counts = np.maximum(counts, self.trials)
        grown = replace(self, trials=counts)
        return grown.safe, grown.ruled_out

    def unproven(self, arm: int) -> ndarray:
        """The gates against which the arm is not yet safe, with the arm itself perhaps among them."""
        return np.flatnonzero(self.is_gate & (self.low[arm] < self.terms.threshold(self.gate_highs)))

    def worst_loss(self, arm: int) -> float:
        """The least α at which the arm would be safe."""
        rival = self.rival_highs[arm]
        return 1 - self.low[arm] / rival if rival > self.low[arm] else 0.0


class Tasks:
    """The rewards of some arms by task, end to end: those of arm i run from `starts[i]` to `starts[i + 1]`."""

    def __init__(self, table: pd.DataFrame, arms: Sequence[Arm]) -> None:
        positions = pd.Index(arms).get_indexer(table["arm"])  # It is −1 for an arm that is left out.
        table = table.assign(arm=positions)[positions >= 0].sort_values("arm", kind="stable")
        self.table = table
        self.numbers, distinct = pd.factorize(table["task"])  # Each row's task, numbered from 0.
        self.total = len(distinct)
        self.rewards = table["reward"].to_numpy()
        self.starts = table["arm"].searchsorted(np.arange(len(arms) + 1))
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
        starts = self.starts[:-1]
        return np.add.reduceat(is_shared, starts), np.add.reduceat(is_shared * self.rewards, starts)

    def overlaps(self, first_gate: int) -> ndarray | None:
        """The tasks that each arm (a row) shares with each gate (a column), or None if they cannot be paired."""
        arms = range(len(self.counts))
        gates = arms[first_gate:]
        if not 0 < len(arms) * len(gates) <= MOST_PAIRS:
            return None
        shared = np.transpose([self.shared_with(gate)[0] for gate in gates])
        fewer = np.minimum.outer(self.counts, self.counts[first_gate:])
        is_other = np.not_equal.outer(arms, gates)
        has_partner = (is_other & (shared >= LEAST_SHARED * fewer)).any(axis=1)
        is_only_gate = ~is_other.any(axis=1)
        can_be_paired = shared.all() and (has_partner | is_only_gate).all()
        return shared if can_be_paired else None

    def bet(self, arm: int, own_weight: float, gates: ndarray, gate_weight: float) -> ndarray:
        """Each gambler's log wealth, with a row a gate, from betting on own_weight·X_arm + gate_weight·X_gate."""
        own = own_weight * self.of_arm(arm)
        return _log_wealth(own, gates, gate_weight, self.starts, self.numbers, self.rewards)


@compiled
def _log_wealth(
    own: ndarray, gates: ndarray, gate_weight: float, starts: ndarray, numbers: ndarray, rewards: ndarray
) -> ndarray:
    """The loop of `Tasks.bet`. `own` is by task, and the last three arrays are those of `Tasks`."""
    logs = np.zeros((len(gates), len(STAKES)))
    wealth = np.ones(len(STAKES))
    for place, gate in enumerate(gates):
        last = starts[gate + 1] - 1
        for row in range(starts[gate], last + 1):
            difference = own[numbers[row]] + gate_weight * rewards[row]
            if not math.isnan(difference):
                for k, stake in enumerate(STAKES):
                    wealth[k] *= 1 + stake * difference
            if row % BETS_PER_LOG == 0 or row == last:
                for k in range(len(STAKES)):
                    logs[place, k] += math.log(wealth[k])
                    wealth[k] = 1
    return logs


class PairedTest:
    """What the shared tasks prove. `safe` and `ruled_out` are by arm, and `shared` is `Tasks.overlaps`."""

    def __init__(self, tasks: Tasks, shared: ndarray, terms: Terms, delta: float) -> None:
        arms = range(len(shared))
        self.tasks = tasks
        self.shared = shared[..., None]  # The last axis is the gambler's.
        self.gates = np.array(arms[terms.first_gate :])
        self.goal = 2 * max(len(arms) - 1, 1) / delta  # The mean wealth that counts as proof.
        self.is_itself = np.equal.outer(arms, self.gates)
        # The bets are on (X_arm − g·X_gate) / g, and on g·X_gate − X_arm. Neither can be below −1.
        self.bets_for = np.array([tasks.bet(arm, 1 / terms.g, self.gates, -1.0) for arm in arms])
        self.bets_against = np.array([tasks.bet(arm, -1.0, self.gates, terms.g) for arm in arms])
        self.safe, self.ruled_out = self.if_each_had(self.shared)

    def _is_proof(self, log_wealth: ndarray) -> ndarray:
        """Whether the gamblers' mean wealth, along the last axis, has reached the goal."""
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(log_wealth).mean(axis=-1) >= self.goal)

    def if_each_had(self, trials: int | ndarray, keeps_more: bool = False) -> tuple[ndarray, ndarray]:
        """`safe` and `ruled_out`, if each pair had so many tasks, with the outcomes in their present shares.

        With `keeps_more`, a pair that has more tasks than that keeps them.
        """
        scale = trials / self.shared  # Log wealth grows in proportion to the tasks.
        if keeps_more:
            scale = np.maximum(scale, 1)
        is_proven = self._is_proof(scale * self.bets_for) | self.is_itself
        is_disproven = self._is_proof(scale * self.bets_against)
        return np.all(is_proven, axis=1), np.any(is_disproven, axis=1)

    def unproven(self, arm: int) -> ndarray:
        """The gates against which the arm is not yet safe."""
        return self.gates[~self._is_proof(self.bets_for[arm]) & ~self.is_itself[arm]]

    def worst_loss(self, arm: int) -> float:
        """The least α at which the arm would be safe, by bisection."""
        gates = self.gates[~self.is_itself[arm]]
        low, high = 0.0, 1.0
        alpha = 0.0  # Tried first, so that no loss is exactly 0.
        for _ in range(BISECTIONS):
            is_proven = self._is_proof(self.tasks.bet(arm, 1 / (1 - alpha), gates, -1.0))
            if is_proven.all():
                high = alpha
            else:
                low = alpha
                gates = gates[~is_proven]  # The others hold at any larger α.
            alpha = (low + high) / 2
        return high
