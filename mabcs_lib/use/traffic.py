"""Bookkeeping for rewards that come late or never. Time is counted in requests, so there is no timeout to set."""

import math
from dataclasses import dataclass, field

import numpy as np

OVERDUE = 20  # An arm is overdue when it owes this many rewards, at the rate at which pulls are answered.
MEMORY = 0.98  # That rate, and the longest gap, are taken over about the last 50 deliveries of rewards.


@dataclass
class Traffic:
    """What has been sent and answered. The lists are by arm, and every time is a value of `clock`."""

    in_flight: list[float]  # Pulls whose reward may still come.
    unanswered: list[int]  # Pulls since the arm's last reward,
    first_sent: list[int]  # and the time of the first of them.
    last_sent: list[int]
    overdue_at: list[int]
    silent: list[int] = field(default_factory=list)  # The positions of the arms that are set aside.
    clock: int = 0
    answered_at: int = 0  # The latest delivery of rewards,
    quiet_from: int = 0  # and the one before it.
    longest_gap: float = 0.0  # Between recent deliveries. It fades, so that an outage of all grading is forgotten.
    longest_delay: int = 0  # The longest that a reward took while others came, or before any had.
    answers: float = 0.0  # Recent rewards,
    answered_pulls: float = 0.0  # and the pulls that it took to get them.

    @classmethod
    def none_yet(cls, arms: int) -> "Traffic":
        """The record of a new policy with so many arms."""
        return cls([0] * arms, [0] * arms, [0] * arms, [0] * arms, [0] * arms)

    @property
    def share(self) -> float:
        """ρ, the share of pulls that are answered. It is 1 until a reward has come."""
        return self.answers / self.answered_pulls if self.answers < self.answered_pulls else 1.0

    @property
    def longest_wait(self) -> float:
        """How long a reward may take."""
        return max(self.longest_gap, self.longest_delay)

    def send(self, arm: int) -> None:
        """Note a pull."""
        if self.in_flight[arm] and self.last_sent[arm] < self._lost_before():
            self.in_flight[arm] = 0
        self.clock += 1
        self.in_flight[arm] += 1
        if not self.unanswered[arm]:
            self.first_sent[arm] = self.overdue_at[arm] = self.clock
        elif not self.is_overdue(arm):
            self.overdue_at[arm] = self.clock
        self.unanswered[arm] += 1
        self.last_sent[arm] = self.clock

    def answer(self, arm: int) -> None:
        """Note the reward of a pull."""
        if self.answered_at < self.clock:
            self.quiet_from, self.answered_at = self.answered_at, self.clock
            self.longest_gap *= MEMORY
            self.answers, self.answered_pulls = MEMORY * self.answers, MEMORY * self.answered_pulls
        if arm in self.silent:  # Its lost pulls say nothing of how the others are answered.
            self.silent.remove(arm)
            self.in_flight[arm] = 0
        else:
            self.longest_gap = max(self.longest_gap, self.clock - max(self.quiet_from, self.first_sent[arm]))
            delay = self.quiet_from - self.last_sent[arm] if self.quiet_from else self.clock - self.first_sent[arm]
            self.longest_delay = max(self.longest_delay, delay)
            self.answers += 1
            self.answered_pulls += self.unanswered[arm]
        self.in_flight[arm] = max(self.in_flight[arm] - 1 / self.share, 0)
        self.unanswered[arm] = 0

    def _lost_before(self) -> float:
        """An arm that was last pulled before this time has nothing more to come."""
        return min(self.answered_at, self.clock - self.longest_wait)

    def expected(self) -> np.ndarray:
        """The rewards that each arm's pulls in flight should bring."""
        return self.share * np.where(np.array(self.last_sent) >= self._lost_before(), self.in_flight, 0)

    def is_overdue(self, arm: int) -> bool:
        """Whether the arm owes many rewards. They may only be late."""
        return self.unanswered[arm] * self.share >= OVERDUE

    def is_oddly_quiet(self) -> bool:
        """Whether no arm has answered for longer than delay and chance explain."""
        return self.clock - self.answered_at > self.longest_wait + OVERDUE / self.share

    def review(self) -> list[int]:
        """After a delivery of rewards, work out which arms are silent. Returns those that were not before."""
        if self.answered_at < self.clock or not any(self.unanswered) or max(self.unanswered) < OVERDUE:
            return []
        before, self.silent = self.silent, []
        for arm, missed in enumerate(self.unanswered):
            # Minus the log of the chance that every recent reward would miss this arm's pulls.
            surprise = self.answers * math.log1p(missed / max(self.answered_pulls, self.answers, 1))
            had_time = self.answered_at - self.overdue_at[arm] > self.longest_wait
            stays_silent = arm in before and surprise >= OVERDUE / 2
            if stays_silent or (surprise >= OVERDUE and had_time):
                self.silent.append(arm)
        return [arm for arm in self.silent if arm not in before]
