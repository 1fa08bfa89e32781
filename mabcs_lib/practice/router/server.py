"""How a router chooses, given exclusions, pulls in flight and silent arms.

The *rule* is the policy's own way of choosing. A pull is *in flight* until its reward comes. An arm is *silent* if its
rewards have stopped coming, and a *probe* is a rare request that is sent to it all the same.

- When every reward comes at once and nothing is excluded, each choice is the rule's own.
- An excluded arm is never chosen.
- A silent arm gets only probes, unless nothing else is left. A silent reference gets every request.
- No rule is shown a mean that has not come: a pull in flight adds to an arm's count, never to its rewards.
"""

import warnings
from collections.abc import Iterable

import numpy as np

from ...checks import Arm, Block, checked_block, one_or_many, real_number, shown, unit_reward
from ...confidence import all_intervals, next_to_pull
from ...constraints import KnownReference, Terms, best_looking
from ...policies.base import IndexPolicy, Policy
from ...policies.pairwise import PE
from .traffic import Traffic

PROBE_EVERY = 500  # Requests between probes of the silent arms. Where few pulls are answered they come sooner,
MOST_PROBES = 100  # but never more often than this, so that they take at most 1% of the traffic.
CHECK_EVERY = 16  # Requests between tries of another arm while nothing at all is answered: soon known, and cheap.
STUCK_LEAD = 100  # A lead over all other arms together that no even spread of opening pulls would give.
MOST_STRETCH = 10  # Where few pulls are answered, a block is stretched to bring its rewards, by at most this factor.
LONGEST_BLOCK = 200  # A late reward must not have to wait out a long block.
KNOWN = 1e12  # A count that leaves no doubt.
NOTHING = 1e-9  # A mean that takes an arm out of the running.
RISK = 0.01  # That of CS-LUCB, which serves while the rule cannot.

Loaded = dict[Arm, tuple[int, float]]  # The trials and the reward sum of each arm that a policy was started with.


class Server:
    """Stands between a policy and its callers. Arms are positions here, but for the names that callers give."""

    def __init__(self, policy: Policy, loaded: Loaded) -> None:
        self.policy = policy
        self.loaded = loaded
        self.replans = isinstance(policy, PE | IndexPolicy)  # Whether it makes up for a block that is cut short.
        self.positions = {arm: position for position, arm in enumerate(policy.arms)}
        self.reference = len(policy.arms) - 1 if isinstance(policy.constraint, KnownReference) else None
        self.traffic = Traffic.none_yet(len(policy.arms))
        self.barred: set[int] = set()  # The arms that the latest request may not go to.
        self.block_arm = 0  # The block under way: its arm,
        self.block_left = 0  # and how many of its pulls are still to be made.

    def position(self, name: Arm) -> int | None:
        """The position of a named arm, or None for one that is retired or comes after the reference."""
        is_name = isinstance(name, (str, int, np.integer))
        is_known = is_name and (name in self.policy.offered_costs or name in self.loaded)
        if not is_known:
            raise ValueError(f"arm {shown(name)} is not one that this policy knows; it plays {list(self.policy.arms)}")
        return self.positions.get(name)

    def update(self, name: Arm, reward: float) -> None:
        """See `Router.update`."""
        policy = self.policy
        arm = self.position(name)
        reward = unit_reward("reward", reward) if policy.sigma is None else real_number("reward", reward)
        if arm is None:
            return
        policy.observe(arm, 1, reward)
        if policy.sent.item(arm) < policy.received.item(arm):  # This policy did not send it.
            policy.sent[arm] = policy.received[arm]
        else:
            self.traffic.answer(arm)

    def select(self, exclude: Arm | Iterable[Arm] | None) -> Arm:
        """See `Router.select`."""
        excluded = set() if exclude is None else self._excluded(exclude)
        for arm in self.traffic.review():
            self._warn_of_silence(arm)
        arm = self._choose(excluded)
        self.policy.sent[arm] += 1
        self.traffic.send(arm)
        return self.policy.arms[arm]

    def _choose(self, excluded: set[int]) -> int:
        """The arm for this request. It also sets `barred`, which the steps below read."""
        self.barred = excluded
        if self.traffic.silent:
            silent = [arm for arm in self.traffic.silent if arm not in excluded]
            if self.reference is not None and self.reference in silent:  # Nothing can be judged without it.
                return self.reference
            if silent and self._is_time_to_probe():
                return min(silent, key=lambda arm: self.traffic.last_sent[arm])
            another_arm_is_left = len(silent) + len(excluded) < len(self.positions)
            if another_arm_is_left:
                self.barred = excluded.union(silent)
        if self.reference in excluded and not self.policy.received[self.reference]:
            return self._without_reference()
        return self._from_rule(is_one_off=bool(excluded))

    def _is_time_to_probe(self) -> bool:
        """Whether this request should try a silent arm, to see if it answers again."""
        period = max(int(PROBE_EVERY * self.traffic.delay.share), MOST_PROBES)
        return self.traffic.clock % period == 0

    def _excluded(self, exclude: Arm | Iterable[Arm]) -> set[int]:
        """The positions of the arms that a caller has excluded by name."""
        positions = [self.position(name) for name in one_or_many(exclude)]
        excluded = {arm for arm in positions if arm is not None}
        if len(excluded) == len(self.positions):
            raise ValueError(f"exclude leaves no arm to pull; this policy plays {list(self.positions)}")
        return excluded

    def _warn_of_silence(self, arm: int) -> None:
        effect = "it is the reference, so it gets every request" if arm == self.reference else "it gets only probes"
        warnings.warn(
            f"arm {self.policy.arms[arm]!r} is silent: until a reward of it comes, {effect}. If it is only graded more "
            "rarely than the others, send only the requests that will be graded through select",
            stacklevel=4,
        )

    def _without_reference(self) -> int:
        """With no threshold to go by, judge the usable arms against the best of them, as CS-LUCB would."""
        policy = self.policy
        policy.constraint.refuse_overrides("a router whose reference is excluded before it has any reward")
        usable = np.flatnonzero(self._usable())
        low, high = all_intervals(policy.received[usable].astype(float), policy.means[usable].clip(0, 1), RISK)
        every_arm_a_gate = Terms(policy.constraint.factor, first_gate=0, fixed=0.0)
        return int(usable[next_to_pull(policy.sent[usable], low, high, every_arm_a_gate)])

    def _from_rule(self, is_one_off: bool) -> int:
        """The next pull of the rule's block, or a stand-in for it. A one-off request starts no block for later ones."""
        if self.block_left == 0 or (self.replans and self.block_arm in self.barred):
            self.block_arm, pulls = checked_block(self._next_block(), self.policy.name, len(self.positions))
            self.block_left = 1 if is_one_off and self.replans else pulls
        self.block_left -= 1
        arm = self.block_arm
        if self.traffic.clock % CHECK_EVERY == 0 and self._may_be_silent(arm):
            overdue = [other for other in self.positions.values() if self.traffic.is_overdue(other)]
            others = self._usable(passed_over=overdue)
            if others.any():
                return self._stand_in(others)
        return self._stand_in(self._usable()) if arm in self.barred else arm

    def _may_be_silent(self, arm: int) -> bool:
        """With one arm taking the traffic, only another's reward can tell its silence from a delay of all rewards."""
        traffic = self.traffic
        if not traffic.is_overdue(arm) or not traffic.is_oddly_quiet():
            return False
        # Before the first reward no wait is known to be long, so only an arm that hogs the traffic is suspect.
        other_pulls = traffic.clock - traffic.unanswered[arm]
        return bool(self.policy.received.any()) or traffic.unanswered[arm] > other_pulls + STUCK_LEAD

    def _usable(self, passed_over: Iterable[int] = ()) -> np.ndarray:
        """Whether each arm is neither barred nor passed over."""
        usable = np.ones(len(self.positions), dtype=bool)
        usable[list(self.barred.union(passed_over))] = False
        return usable

    def _least_sent(self, among: np.ndarray) -> int:
        """The position of the arm with the fewest pulls, of those that `among` marks True; the cheapest on a tie."""
        return int(np.where(among, self.policy.sent, np.inf).argmin())

    def _stand_in(self, usable: np.ndarray) -> int:
        """The usable arm that looks optimal, or the best of them if none looks feasible."""
        policy = self.policy
        if self.reference is not None and usable[self.reference] and not policy.received[self.reference]:
            return self.reference
        tried = usable & (policy.received > 0)
        if not tried.any():
            return self._least_sent(usable)
        optimal = policy.constraint.looks_optimal(policy.arms, policy.means, tried)
        return best_looking(policy.means, tried) if optimal is None else optimal

    def _next_block(self) -> Block:
        """The policy's own block, unless there are pulls in flight or barred arms to reckon with."""
        policy = self.policy
        if not self.barred and not any(self.traffic.in_flight):
            return policy.next_block()
        keeps_index_rule = type(policy).next_block is IndexPolicy.next_block  # A subclass may have its own.
        if isinstance(policy, IndexPolicy) and keeps_index_rule:
            return self._consult(policy)
        # A policy that is filling quotas, the least pulls of each arm, notes them in `last_quotas` as it chooses.
        policy.last_quotas = None
        block = policy.next_block()
        quotas = policy.last_quotas
        if quotas is not None and (policy.received < quotas).any():
            return self._fill(quotas)
        return block

    def _fill(self, quotas: np.ndarray) -> Block:
        """Meet the quotas by pulls sent, and then wait for their rewards."""
        policy = self.policy
        usable = self._usable()
        unsent = usable & (policy.sent < quotas)
        if unsent.any():
            arm = int(unsent.argmax())
            return arm, int(quotas[arm] - policy.sent[arm])
        # Until a reward has come, nothing says that any will, so the traffic stays spread over these arms.
        expected = self.traffic.expected() if policy.received.any() else 0
        short = usable & (policy.received + expected < quotas)
        arm = self._least_sent(short) if short.any() else self._stand_in(usable)
        return arm, 1

    def _consult(self, policy: IndexPolicy) -> Block:
        """The index's choice, with pulls in flight counted at each arm's present mean."""
        usable = self._usable()
        is_tried = policy.received > 0
        counts = policy.received + self.traffic.expected()
        if (usable & is_tried).any():  # Then an arm whose first reward should be on its way can wait for it.
            can_wait = ~is_tried & (counts >= 1)
            if self.reference is not None:
                can_wait[self.reference] = False
            usable &= ~can_wait
        short = usable & (~is_tried | (counts < policy.quota))
        if short.any():
            return self._least_sent(short), 1

        # An arm that cannot be pulled raises no doubt, but still sets the threshold, unless the index asks for it.
        counts = np.where(usable, counts, KNOWN)
        means = np.where(is_tried, policy.estimates(), NOTHING)
        arm, pulls = policy.choose(counts, means)
        while not usable[arm]:
            if arm == self.reference or means[arm] <= NOTHING:
                return self._stand_in(usable), 1
            means[arm] = NOTHING
            arm, pulls = policy.choose(counts, means)
        stretch = min(int(1 / self.traffic.delay.share), MOST_STRETCH)
        return arm, min(pulls * stretch, LONGEST_BLOCK)
