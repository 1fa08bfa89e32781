"""What every policy shares: its counts, and the block of pulls that its rule returns."""

import inspect
import math
from collections.abc import Iterable, Mapping
from operator import index
from typing import Any, ClassVar

import numpy as np

from ...use import reports, saving
from ...use.serving import Server
from ..checks import MAX_HORIZON, Arm, Block, by_cost, real_number, whole_number
from ..constraints import VARIANTS, Constraint

FOREVER = MAX_HORIZON


class Policy:
    """A rule for choosing arms. It sees costs and rewards, never the true means.

    A subclass writes `next_block`, and `start` if it has options or state of its own. Inside a policy an arm is its
    position in `arms`, cheapest first; with a known reference, `arms` ends at the reference. `sent`, `received`,
    `reward_sums` and `means` are arrays by position, and `rng` is the policy's random stream.

    The horizon only sets a policy's constants. Called more often than that, it goes on by the same rule.
    """

    name: ClassVar[str]  # The label in tables and plots; by default the class's name.
    variants: ClassVar[tuple[type[Constraint], ...]] = VARIANTS
    needs_horizon: ClassVar[bool] = False
    max_horizon: ClassVar[int] = MAX_HORIZON
    allows_gaussian: ClassVar[bool] = False
    _state: ClassVar[tuple[str, ...]] = ()  # What a built-in policy saves, beside the counts. Yours saves everything.
    _replans: ClassVar[bool] = False  # Whether a block may be dropped, because the rule would make up for it.

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(
        self,
        costs: Mapping[Arm, float],
        constraint: Constraint,
        horizon: float | None = None,
        seed: int | np.random.SeedSequence | None = None,
        sigma: float | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(constraint, self.variants):
            fitting = " or ".join(kind.__name__ for kind in self.variants)
            raise ValueError(f"policy {self.name!r} takes a constraint of type {fitting}, not {constraint!r}")
        if sigma is not None and not self.allows_gaussian:
            raise ValueError(f"policy {self.name!r} needs rewards in [0, 1], so it refuses Gaussian arms")
        if not hasattr(costs, "items"):
            raise ValueError(f"costs must map each arm's name to its cost, not {costs!r}")
        valid = list(inspect.signature(self.start).parameters) if options else []
        if unknown := options.keys() - valid:
            raise ValueError(f"policy {self.name!r} has no option {min(unknown)!r}; its options are {valid}")
        if seed is not None and not isinstance(seed, np.random.SeedSequence):
            seed = whole_number("seed", seed, 0, math.inf)
        self.horizon = 0  # Stays 0 for a policy that runs without one.
        if horizon is not None or self.needs_horizon:
            self.horizon = whole_number(f"the horizon of {self.name!r}", horizon, high=self.max_horizon)

        names, sorted_costs, _ = by_cost(costs.keys(), [cost for _, cost in costs.items()])
        gates = constraint.gates(names)
        self.arms, self.costs, self.first_gate = names[: gates.stop], sorted_costs[: gates.stop], gates.start
        self.constraint, self.options = constraint, options
        self.sigma = None if sigma is None else real_number("sigma", sigma, low=1e-12)
        self.rng = np.random.default_rng(seed)
        self._all_costs = dict(zip(names, sorted_costs.tolist(), strict=True))
        self._terms, self._server = constraint.terms(self.arms), Server(self)
        self._loaded: dict[Arm, tuple[int, float]] = {}  # The trials and reward sums that it was started with.
        self._settings = {*vars(self), "_settings"}  # Every later attribute is state.

        self.sent = np.zeros(len(self.arms), dtype=np.int64)
        self.received = np.zeros(len(self.arms), dtype=np.int64)
        self.reward_sums = np.zeros(len(self.arms))
        self.block_arm, self.block_left = 0, 0
        self.start(**options)

    def start(self) -> None:
        """Take the options and set up state: numbers, text, lists, dicts with text keys and NumPy arrays."""

    def next_block(self) -> Block:
        """An arm's position, and how many times to pull it whatever it returns."""
        raise NotImplementedError(f"{type(self).__name__} must define next_block()")

    def observe(self, arm: int, pulls: int, reward_sum: float) -> None:
        """Count the rewards of some pulls of the arm at this position."""
        self.received[arm] += pulls
        self.reward_sums[arm] += reward_sum

    @property
    def means(self) -> np.ndarray:
        """The empirical means; 0 for an arm without a reward."""
        return self.reward_sums / np.maximum(self.received, 1)

    def least_sent_below(self, quota: int | np.ndarray) -> Block | None:
        """One pull of the least-sent arm that has fewer rewards than its quota, if there is one."""
        short = (self.received < quota).nonzero()[0]
        return (int(short[self.sent[short].argmin()]), 1) if len(short) else None

    def checked_block(self) -> Block:
        """`next_block`, refused unless it can be played."""
        block = self.next_block()
        try:
            arm, pulls = map(index, block)
            if 0 <= arm < len(self.arms) and pulls >= 1:
                return arm, pulls
        except (TypeError, ValueError):
            pass
        raise ValueError(
            f"next_block() of policy {self.name!r} must return two integers, a position from 0 to "
            f"{len(self.arms) - 1} and at least 1 pull, not {block!r}"
        )

    def select(self, exclude: Arm | Iterable[Arm] | None = None) -> Arm:
        """The name of the arm to pull now, other than those in `exclude`. Earlier pulls need not have been answered."""
        return self.arms[self._server.select(exclude)]

    def update(self, arm: Arm, reward: float) -> None:
        """Report one reward of the named arm, at any time and in any order. One that was never selected counts too."""
        self._server.update(arm, reward)

    # No rule needs these, so they are written in `use/`.
    statuses = reports.statuses
    to_frame = reports.to_frame
    evidence = reports.evidence
    decide = reports.decide
    to_json = saving.policy_to_json
