"""The baselines of Sinha et al. (2021), and UCB for a fixed threshold. Each decides anew at every pull.

The simulator plays them by compiled loops, which the tests hold to these rules.
"""

import math
from typing import ClassVar

import numpy as np

from ..checks import Block, real_number
from ..compiler import compiled
from ..confidence import cheapest_reaching, largest
from ..constraints import HOOKS, FixedThreshold, KnownReference, SubsidizedBest, first_feasible
from .base import IndexPolicy, Limit


class CSUCB(IndexPolicy):
    """CS-UCB, "cs-ucb": pull the first arm whose upper confidence bound is at least g times a gate's highest.

    It needs a horizon, and a known reference or a subsidized best reward.
    """

    name = "cs-ucb"
    variants: ClassVar[tuple[type, ...]] = (KnownReference, SubsidizedBest)
    needs_horizon = True
    _ignored_hooks = HOOKS  # It knows only g = 1 − α.
    _seconds_per_pull = 1e-10

    def rule(self) -> tuple[float, float, int, int]:
        """The constants of `choose`: g, √(2 ln T), the first gate, and +1 or −1 for a gate's upper or lower bound."""
        return self.constraint.factor, math.sqrt(2 * math.log(self.horizon)), self.first_gate, +1

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        g, width, first_gate, side = self.rule()
        radii = width / np.sqrt(counts)
        upper = np.minimum(means + radii, 1)
        gate_bounds = upper if side > 0 else means - radii  # CS-UCB takes the upper ones, and CS-ETC the lower.
        return first_feasible(upper, g * gate_bounds[first_gate:].max()), 1


class CSETC(CSUCB):
    """CS-ETC, "cs-etc": explore each arm m·⌈(T/K)^(2/3)⌉ times, then act as CS-UCB, but against lower bounds.

    It needs a horizon and a subsidized best reward. The option `m` is 5 by default, as in the paper's experiments.
    """

    name = "cs-etc"
    variants = (SubsidizedBest,)
    _seconds_per_pull = 1e-11

    def start(self, m: float = 5) -> None:
        self.m = real_number("m", m, low=1e-9)
        # Rounded first, so that an exact power such as 8000^(2/3) is not lifted by floating-point error.
        base = math.ceil(round((self.horizon / len(self.arms)) ** (2 / 3), 9))
        self.quota = math.ceil(self.m * base)

    def rule(self) -> tuple[float, float, int, int]:
        g, width, first_gate, _ = super().rule()
        return g, width, first_gate, -1


class FTUCB(IndexPolicy):
    """FT-UCB, "ft-ucb": pull the first arm whose upper confidence bound meets a fixed threshold, or else any arm."""

    name = "ft-ucb"
    variants = (FixedThreshold,)
    _ignored_hooks = HOOKS  # It knows only g = 1 − α.
    _seconds_per_pull = 1e-10

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        upper = means + np.sqrt(2 * math.log(self.received.sum() + 1) / counts)
        arm = first_feasible(upper, self._terms.fixed)  # That is the threshold.
        if arm == len(self.arms):
            arm = int(self.rng.integers(len(self.arms)))
        return arm, 1


class CSTS(IndexPolicy):
    """Thompson sampling, "cs-ts": draw each arm's mean from its posterior, and pull the first that is then feasible.

    It needs a subsidized best reward.
    """

    name = "cs-ts"
    variants = (SubsidizedBest,)
    max_horizon = 10**10  # Beyond this, rounding in the log-gamma function would bias the simulator's shortcut.
    _ignored_hooks = HOOKS  # It knows only g = 1 − α.
    _seconds_per_pull = 1e-8

    def start(self) -> None:
        self.successes = np.zeros(len(self.arms), dtype=np.int64)

    def observe(self, arm: int, pulls: int, reward_sum: float) -> None:
        super().observe(arm, pulls, reward_sum)
        whole, remainder = divmod(reward_sum, 1)  # What is left over is a success with that probability.
        self.successes[arm] += int(whole) + (self.rng.random() < remainder)

    def estimates(self) -> np.ndarray:
        return self.successes / np.maximum(self.received, 1)

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        # These two lines make the very same choice, in less time, as:
        #     draws = rng.beta(1 + successes, 1 + failures)
        #     first_feasible(draws, g * draws.max())
        gammas = self.rng.standard_gamma(_posteriors(counts, means))
        return _first_by_draws(gammas, self.constraint.factor), 1

    def _state_limits(self) -> dict[str, Limit]:
        return {**super()._state_limits(), "successes": self.received}


@compiled
def _posteriors(counts: np.ndarray, means: np.ndarray) -> np.ndarray:
    """A row an arm: 1 + successes, and 1 + failures."""
    return np.column_stack((1 + counts * means, 1 + counts - counts * means))


@compiled
def _first_by_draws(gammas: np.ndarray, g: float) -> int:
    draws = gammas[:, 0] / (gammas[:, 0] + gammas[:, 1])
    return cheapest_reaching(draws, g * largest(draws))
