"""The baselines of Sinha et al. (2021), and UCB for a fixed threshold. Each decides anew at every pull."""

import math
from typing import ClassVar

import numpy as np

from ..checks import Block, real_number
from ..compiler import compiled
from ..constraints import FixedThreshold, KnownReference, SubsidizedBest, first_feasible
from ..intervals import cheapest_reaching, largest
from .index import IndexPolicy


class CSUCB(IndexPolicy):
    """Pull the first arm whose upper confidence bound is at least g times the highest upper bound of a gate."""

    name = "cs-ucb"
    variants: ClassVar[tuple[type, ...]] = (KnownReference, SubsidizedBest)
    needs_horizon = True

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        upper = np.minimum(means + np.sqrt(2 * math.log(self.horizon) / counts), 1)
        return first_feasible(upper, self.constraint.threshold_for(self.arms, upper)), 1


class CSETC(CSUCB):
    """Explore each arm m·⌈(T/K)^(2/3)⌉ times, then act as CS-UCB does, but against the highest lower bound."""

    name = "cs-etc"
    variants = (SubsidizedBest,)

    def start(self, m: float = 5) -> None:
        # Rounded first, so that an exact power such as 8000^(2/3) is not lifted by floating-point error.
        base = math.ceil(round((self.horizon / len(self.arms)) ** (2 / 3), 9))
        self.quota = math.ceil(real_number("m", m, low=1e-9) * base)

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        radii = np.sqrt(2 * math.log(self.horizon) / counts)
        lower, upper = np.maximum(means - radii, 0), np.minimum(means + radii, 1)
        return first_feasible(upper, self.constraint.threshold_for(self.arms, lower)), 1


class FTUCB(IndexPolicy):
    """Pull the first arm whose upper confidence bound meets the threshold, or a random arm if none does."""

    name = "ft-ucb"
    variants = (FixedThreshold,)

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        upper = means + np.sqrt(2 * math.log(self.received.sum() + 1) / counts)
        arm = first_feasible(upper, self.constraint.threshold_for(self.arms, upper))
        return (arm if arm < len(self.arms) else int(self.rng.integers(len(self.arms)))), 1


class CSTS(IndexPolicy):
    """Thompson sampling: draw a mean for every arm from its posterior, and pull the first that is feasible by those."""

    name = "cs-ts"
    variants = (SubsidizedBest,)
    max_horizon = 10**10  # Beyond this, rounding in the log-gamma function would bias the simulator's shortcut.
    _state = ("successes",)

    def start(self) -> None:
        self.successes = np.zeros(len(self.arms), dtype=np.int64)

    def observe(self, arm: int, pulls: int, reward_sum: float) -> None:
        super().observe(arm, pulls, reward_sum)
        whole, remainder = divmod(reward_sum, 1)  # What is left over is a success with that probability.
        self.successes[arm] += int(whole) + (self.rng.random() < remainder)

    def estimates(self) -> np.ndarray:
        return self.successes / np.maximum(self.received, 1)

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        # Beta(a, b) as a ratio of gammas: the very numbers that rng.beta would draw, in less time.
        return _first_by_draws(self.rng.standard_gamma(_posteriors(counts, means)), self.constraint.factor), 1


@compiled
def _posteriors(counts: np.ndarray, means: np.ndarray) -> np.ndarray:
    """A row an arm: 1 + successes, and 1 + failures."""
    return np.column_stack((1 + counts * means, 1 + counts - counts * means))


@compiled
def _first_by_draws(gammas: np.ndarray, g: float) -> int:
    draws = gammas[:, 0] / (gammas[:, 0] + gammas[:, 1])
    return cheapest_reaching(draws, g * largest(draws))
