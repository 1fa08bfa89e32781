"""The baselines of Sinha et al. (2021), and UCB for a fixed threshold. Their rules are compiled, in `_kernels`."""

import math

import numpy as np

from ..checks import real_number
from ..constraints import FixedThreshold, KnownReference, SubsidizedBest
from . import _kernels, _thompson
from .base import Block, Policy


class CSUCB(Policy):
    """Pull the first arm whose upper confidence bound is at least g times the highest bound of a gate."""

    name = "cs-ucb"
    variants = (KnownReference, SubsidizedBest)
    needs_horizon = True

    def start(self) -> None:
        self.quota = 1

    def rule(self) -> tuple[float, float, int, int]:
        """The kernel's constants: g, √(2 ln T), the first gate, and +1 or −1 for the gates' upper or lower bounds."""
        return self.constraint.factor, math.sqrt(2 * math.log(self.horizon)), self.first_gate, +1

    def next_block(self) -> Block:
        # One pull, though the kernel knows a longer block: a late reward of another arm could change the choice.
        return self.least_sent_below(self.quota) or (
            _kernels.confidence_block(self.received, self.reward_sums, *self.rule())[0],
            1,
        )


class CSETC(CSUCB):
    """Explore each arm m·⌈(T/K)^(2/3)⌉ times, then act as CS-UCB does, but against the highest lower bound."""

    name = "cs-etc"
    variants = (SubsidizedBest,)  # type: ignore[assignment]

    def start(self, m: float = 5) -> None:
        # Rounded first, so that an exact power such as 8000^(2/3) is not lifted by floating-point error.
        base = math.ceil(round((self.horizon / len(self.arms)) ** (2 / 3), 9))
        self.quota = math.ceil(real_number("m", m, low=1e-9) * base)

    def rule(self) -> tuple[float, float, int, int]:
        return *super().rule()[:3], -1


class FTUCB(Policy):
    """Pull the first arm whose upper confidence bound meets the threshold, or a random arm if none does."""

    name = "ft-ucb"
    variants = (FixedThreshold,)

    def next_block(self) -> Block:
        if block := self.least_sent_below(1):
            return block
        threshold = self.constraint.threshold_for(self.arms, self.reward_sums)
        arm, _ = _kernels.threshold_block(self.received, self.reward_sums, threshold)
        return (arm if arm >= 0 else int(self.rng.integers(len(self.arms)))), 1


class CSTS(Policy):
    """Draw a mean for every arm from its posterior, and pull the first arm that is feasible by those draws."""

    name = "cs-ts"
    variants = (SubsidizedBest,)
    max_horizon = 10**10  # Beyond this, rounding in the log-gamma function would bias the simulator's shortcut.

    def start(self) -> None:
        self.successes = np.zeros(len(self.arms), dtype=np.int64)

    def observe(self, arm: int, pulls: int, reward_sum: float) -> None:
        super().observe(arm, pulls, reward_sum)
        # Blocks have one pull, so the sum is one reward, and counts as a success with that probability.
        self.successes[arm] += self.rng.random() < reward_sum

    def next_block(self) -> Block:
        if block := self.least_sent_below(1):
            return block
        draws = self.rng.beta(1.0 + self.successes, 1.0 + self.received - self.successes)
        return _thompson.choice(draws, self.constraint.factor), 1
