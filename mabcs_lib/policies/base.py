"""What every policy has: arms, counts, and a rule that returns the next block of pulls.

A *block* is one arm and a number of pulls, which are made whatever they return. Whoever plays a policy repeats:

    arm, pulls = policy.next_block()
    policy.sent[arm] += pulls
    policy.observe(arm, pulls, reward_sum)  # The sum of those pulls' rewards.

`simulate` and `play` do that. `make_policy` wraps a policy, and adds the `select` and `update` of notebook 02.
"""

import inspect
import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ..checks import MAX_HORIZON, Arm, Block, InputError, by_cost, real_number, whole_number
from ..constraints import SLACK, Constraint
from .options import refuse_ignored_attributes

FOREVER = MAX_HORIZON  # The pulls of a block that lasts to the end of any run.
Limit = float | np.ndarray | None  # None where no simple limit holds.
HORIZON_ADVICE = "The horizon is the run's length. To give PE the rounds of another, override make_schedule"


class Policy:
    """A rule for choosing arms. It sees costs and rewards, never the true means.

    A subclass writes `next_block`, and `start` if it has options or state of its own. It may set `name`, its label in
    results; `variants`, the constraints that it takes; `needs_horizon`; and `allows_gaussian`. It should draw random
    numbers from `rng`, and ask `constraint.threshold_for` for the threshold.

    Inside a policy an arm is its position in `arms`, cheapest first. The horizon only sets a rule's constants: called
    more often than that, it goes on as before.

    Args:
        costs: Each arm's cost, by name.
        constraint: What is good enough.
        horizon: The number of pulls, for the policies that need it.
        seed: The seed of `rng`.
        sigma: The standard deviation of Gaussian rewards. None means rewards from 0 to 1.
        **options: The arguments of `start`.

    Attributes:
        arms: The names, cheapest first. With a known reference, they end at the reference.
        costs: Their costs.
        first_gate: The arms from this position on can set the threshold.
        sent: The pulls of each arm.
        received: How many rewards each arm has returned: its samples. This lags `sent` only if rewards come late,
            which in the paper they never do.
        reward_sums: The sum of each arm's rewards.
        rng: The policy's random stream.
    """

    name: ClassVar[str] = "Policy"  # By default the class's name.
    variants: ClassVar[tuple[type[Constraint], ...]] = (Constraint,)
    needs_horizon: ClassVar[bool] = False
    max_horizon: ClassVar[int] = MAX_HORIZON
    allows_gaussian: ClassVar[bool] = False
    _ignored_hooks: ClassVar[tuple[str, ...]] = ()  # It refuses a constraint that changes one of these methods.
    _seconds_per_pull: ClassVar[float] = 0.0  # Roughly, for each arm, in a simulation. Long blocks take next to none.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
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
        self._check_arguments(costs, constraint, sigma, options)
        self.constraint = constraint
        self.options = options
        self.sigma = None if sigma is None else real_number("sigma", sigma, low=1e-12)
        self.horizon = 0  # Stays 0 for a policy that runs without one.
        if horizon is not None or self.needs_horizon:
            self.horizon = whole_number(f"the horizon of {self.name!r}", horizon, high=self.max_horizon)
        if not isinstance(seed, np.random.SeedSequence | None):
            seed = whole_number("seed", seed, 0, math.inf)
        self.rng = np.random.default_rng(seed)

        names, sorted_costs, _ = by_cost(costs.keys(), [cost for _, cost in costs.items()])
        self.offered_costs = dict(zip(names, sorted_costs.tolist(), strict=True))  # Also of arms after a reference.
        gates = constraint.gates(names)  # A slice: the positions of the arms whose means can set the threshold.
        self.arms = names[: gates.stop]
        self.costs = sorted_costs[: gates.stop]
        self.first_gate = gates.start
        if not constraint.overridden_hooks():
            self._terms = constraint.terms(self.arms)  # For compiled code, which refuses any other constraint.

        self.sent = np.zeros(len(self.arms), dtype=np.int64)
        self.received = np.zeros_like(self.sent)
        self.reward_sums = np.zeros(len(self.arms))
        self.last_quotas: np.ndarray | None = None  # Noted by `_fill`, for a caller whose rewards come late.
        self._given_horizon = self.horizon  # A run's length, whatever becomes of the attribute `horizon`.
        self.start(**options)
        self._check_settings()

    def start(self) -> None:
        """Take the options and set up state: numbers, text, lists, dicts with text keys and NumPy arrays."""

    def next_block(self) -> Block:
        """An arm's position, and how many times to pull it whatever it returns."""
        raise NotImplementedError(f"{self.name} must define next_block()")

    def observe(self, arm: int, pulls: int, reward_sum: float) -> None:
        """Count some rewards.

        Args:
            arm: The arm's position.
            pulls: How many rewards there are.
            reward_sum: Their sum.
        """
        self.received[arm] += pulls
        self.reward_sums[arm] += reward_sum

    @property
    def means(self) -> np.ndarray:
        """The empirical means; 0 for an arm without a reward."""
        return self.reward_sums / np.maximum(self.received, 1)

    def _mean_of(self, arm: int) -> float:
        """One of `means`, without working out the others, unless a subclass has its own way to."""
        if type(self).means is not Policy.means:
            return self.means.item(arm)
        return self.reward_sums.item(arm) / (self.received.item(arm) or 1)

    def least_sent_below(self, quota: int | np.ndarray) -> Block | None:
        """One pull of the least-sent arm that has fewer rewards than `quota`, if there is one."""
        short = (self.received < quota).nonzero()[0]
        if not len(short):
            return None
        return int(short[self.sent[short].argmin()]), 1

    def _fill(self, quotas: np.ndarray) -> Block | None:
        """The pulls that the cheapest arm under its quota lacks, or None if every quota is met."""
        is_short = self.sent < quotas
        arm = int(is_short.argmax())  # The first True.
        self.last_quotas = quotas
        if is_short[arm]:
            return arm, quotas.item(arm) - self.sent.item(arm)
        return self.least_sent_below(quotas)  # None, unless the reward of some pull was lost.

    def statuses(self) -> list[str]:
        """A word or two on each arm. By default, how it stands against the threshold if the means were exact."""
        is_tried = self.received > 0
        threshold = self.constraint.threshold_for(self.arms, self.means)
        words = np.where(self.means >= threshold - SLACK, "looks feasible", "looks infeasible")
        optimal = self.constraint.looks_optimal(self.arms, self.means, is_tried)
        if optimal is not None:
            words[optimal] = "looks optimal"
        return np.where(is_tried, words, "no reward yet").tolist()

    def _state_limits(self) -> dict[str, Limit]:
        """What is saved of the policy: the attributes that change as it runs, each with its highest valid value."""
        return {"sent": math.inf, "received": math.inf, "reward_sums": None}

    def _check_settings(self) -> None:
        if self.horizon != self._given_horizon or hasattr(type(self), "horizon"):
            raise InputError(f"policy {self.name!r} sets its own horizon. {HORIZON_ADVICE}")
        refuse_ignored_attributes(self, self.options)

    def _check_arguments(self, costs: object, constraint: object, sigma: float | None, options: dict[str, Any]) -> None:
        if not isinstance(constraint, self.variants):
            fitting = " or ".join(kind.__name__ for kind in self.variants)
            raise ValueError(f"policy {self.name!r} takes a constraint of type {fitting}, not {constraint!r}")
        constraint.refuse_overrides(f"policy {self.name!r}", self._ignored_hooks)
        if sigma is not None and not self.allows_gaussian:
            raise ValueError(
                f"policy {self.name!r} needs rewards in [0, 1], so it refuses Gaussian arms. "
                "If a class of your own can take them, set allows_gaussian = True in it"
            )
        if not hasattr(costs, "items"):
            raise ValueError(f"costs must map each arm's name to its cost, not {costs!r}")
        valid = list(inspect.signature(self.start).parameters) if options else []
        if unknown := options.keys() - valid:
            raise ValueError(f"policy {self.name!r} has no option {min(unknown)!r}; its options are {valid}")


class IndexPolicy(Policy):
    """A policy that tries each arm in turn, and then chooses by counts and means alone. A subclass writes `choose`."""

    quota = 1  # The rewards that each arm needs before `choose` is asked.

    def estimates(self) -> np.ndarray:
        """The means that the rule goes by."""
        return self.means

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        """The rule: the next block, when the arms have these `counts` and estimated `means`."""
        raise NotImplementedError

    def next_block(self) -> Block:
        return self.least_sent_below(self.quota) or self.choose(self.received.astype(float), self.estimates())
