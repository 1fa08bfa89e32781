"""A policy's rule on live traffic: exclusions, pulls in flight and silent arms. Notebook 15 shows them at work.

When every reward comes at once and nothing is excluded, none of this changes a choice.
"""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..paper.checks import Arm, Block, real_number, shown, unit_reward
from ..paper.constraints import SLACK, KnownReference, first_feasible
from .traffic import Traffic

PROBE_EVERY = 500  # Requests between probes of the silent arms; down to a fifth of that where few pulls are answered.
CHECK_EVERY = 16  # Requests between tries of another arm, while nothing at all is answered.
LONGEST_BLOCK = 200
KNOWN, NOTHING = 1e12, 1e-9  # A count that leaves no doubt, and a mean that takes an arm out of the running.


class Server:
    """Stands between a policy and its callers. Arms are positions here, but for the names that callers give."""

    def __init__(self, policy: Any) -> None:
        self.policy, self.positions = policy, {arm: position for position, arm in enumerate(policy.arms)}
        self.reference = len(policy.arms) - 1 if isinstance(policy.constraint, KnownReference) else None
        self.traffic = Traffic.none_yet(len(policy.arms))
        self.barred: set[int] = set()  # The arms that the latest request may not go to.

    def position(self, name: Arm) -> int | None:
        """The position of a named arm, or None for one that is retired or comes after the reference."""
        policy = self.policy
        if not (isinstance(name, (str, int, np.integer)) and (name in policy._all_costs or name in policy._loaded)):
            raise ValueError(f"arm {shown(name)} is not one that this policy knows; it plays {list(policy.arms)}")
        return self.positions.get(name)

    def update(self, name: Arm, reward: float) -> None:
        """See `Policy.update`."""
        policy, arm = self.policy, self.position(name)
        reward = unit_reward("reward", reward) if policy.sigma is None else real_number("reward", reward)
        if arm is None:
            return
        policy.observe(arm, 1, reward)
        if policy.sent.item(arm) < policy.received.item(arm):  # This policy did not send it.
            policy.sent[arm] = policy.received[arm]
        else:
            self.traffic.answer(arm)

    def select(self, exclude: Any) -> int:
        """See `Policy.select`."""
        policy, traffic = self.policy, self.traffic
        excluded = set() if exclude is None else self._excluded(exclude)
        for arm in traffic.review():
            mend = "it is the reference, so it gets every request" if arm == self.reference else "it gets only probes"
            warnings.warn(f"arm {policy.arms[arm]!r} is silent: until a reward of it comes, {mend}", stacklevel=3)

        silent = traffic.silent and [arm for arm in traffic.silent if arm not in excluded]
        if self.reference in silent:
            arm = self.reference
        elif silent and traffic.clock % int(PROBE_EVERY * max(traffic.share, 0.2)) == 0:
            arm = min(silent, key=traffic.last_sent.__getitem__)
        else:
            others_remain = len(silent) + len(excluded) < len(policy.arms)
            self.barred = excluded.union(silent) if silent and others_remain else excluded
            arm = self._from_rule(keep_block=not excluded)
        policy.sent[arm] += 1
        traffic.send(arm)
        return arm

    def _excluded(self, exclude: Any) -> set[int]:
        names = exclude if isinstance(exclude, Iterable) and not isinstance(exclude, str) else [exclude]
        excluded = {arm for name in names if (arm := self.position(name)) is not None}
        if len(excluded) == len(self.positions):
            raise ValueError(f"exclude leaves no arm to pull; this policy plays {list(self.positions)}")
        return excluded

    def _from_rule(self, keep_block: bool) -> int:
        """The next pull of the policy's block, or a stand-in for it."""
        policy, traffic = self.policy, self.traffic
        if policy.block_left == 0 or (policy._replans and policy.block_arm in self.barred):
            policy.block_arm, pulls = policy.checked_block()
            policy.block_left = pulls if keep_block or not policy._replans else 1
        policy.block_left -= 1
        arm = policy.block_arm
        # With one arm taking the traffic, only another's reward can tell its silence from a delay of all rewards.
        if traffic.clock % CHECK_EVERY == 0 and traffic.is_overdue(arm) and traffic.is_oddly_quiet():
            overdue = self.barred.union(filter(traffic.is_overdue, range(len(policy.arms))))
            is_stuck = 2 * traffic.unanswered[arm] > traffic.clock + 100  # Far ahead of all the others together.
            if len(overdue) < len(policy.arms) and (policy.received.any() or is_stuck):
                return self._stand_in(self._all_but(overdue))
        return self._stand_in(self._all_but(self.barred)) if arm in self.barred else arm

    def _all_but(self, arms: set[int]) -> np.ndarray:
        usable = np.ones(len(self.policy.arms), dtype=bool)
        usable[list(arms)] = False
        return usable

    def _least_sent(self, among: np.ndarray) -> int:
        return int(np.where(among, self.policy.sent, np.inf).argmin())

    def _stand_in(self, usable: np.ndarray) -> int:
        """The usable arm that looks optimal, or the best of them if none looks feasible."""
        policy, known = self.policy, self.policy.received > 0
        if self.reference is not None and usable[self.reference] and not known[self.reference]:
            return self.reference
        if not (usable & known).any():
            return self._least_sent(usable)
        means = np.where(usable & known, policy.means, -np.inf)
        threshold = policy.constraint.threshold_for(policy.arms, policy.means)
        return first_feasible(means, min(threshold, means.max()) - SLACK)

    def is_behind(self) -> bool:
        """Whether a built-in rule must reckon with unanswered pulls or barred arms, through `fill` or `choose`."""
        return bool(self.barred) or (self.traffic.clock > 0 and any(self.traffic.in_flight))

    def fill(self, quotas: np.ndarray) -> Block | None:
        """For PE and PE-CS: meet the quotas by pulls sent, then wait. None means that the rewards have come."""
        policy, usable = self.policy, self._all_but(self.barred)
        if (policy.received >= quotas).all():
            return None
        if (unsent := usable & (policy.sent < quotas)).any():
            arm = int(unsent.argmax())
            return arm, int(quotas[arm] - policy.sent[arm])
        counts = policy.received + self.traffic.expected() if policy.received.any() else policy.received
        short = usable & (counts < quotas)
        return (self._least_sent(short) if short.any() else self._stand_in(usable)), 1

    def choose(self) -> Block:
        """For the other policies: the rule's choice, with pulls in flight counted at each arm's present mean."""
        policy, usable = self.policy, self._all_but(self.barred)
        known, counts = policy.received > 0, policy.received + self.traffic.expected()
        if (usable & known).any():  # Then an arm whose first reward should be on its way can wait for it.
            usable &= known | (counts < 1) | (np.arange(len(known)) == self.reference)
        if (short := usable & (~known | (counts < policy.quota))).any():
            return self._least_sent(short), 1
        # An arm that cannot be pulled raises no doubt, but still sets the threshold, unless the rule asks for it.
        counts, means = np.where(usable, counts, KNOWN), np.where(known, policy.estimates(), NOTHING)
        arm, pulls = policy.choose(counts, means)
        while not usable[arm]:
            if arm == self.reference or means[arm] <= NOTHING:
                return self._stand_in(usable), 1
            means[arm] = NOTHING
            arm, pulls = policy.choose(counts, means)
        # A rule asks for rewards, which take more pulls. But a late reward must not have to wait out a long block.
        return arm, min(pulls * min(int(1 / self.traffic.share), 10), LONGEST_BLOCK)
