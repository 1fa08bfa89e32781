"""What each arm owes, and whether it has gone silent. Time is counted in requests, so there is no timeout to set.

- An arm is called silent only when another arm's reward comes, so an outage of all grading silences none.
- It must owe so many rewards that chance cannot explain it, and have owed them for longer than the longest wait.
- Its next reward takes it back.

An arm that is graded far more rarely than the others looks silent too.
"""

import math
from dataclasses import dataclass, field

import numpy as np

OVERDUE = 20  # Rewards that an arm owes, at the share that is answered. By chance none comes once in e^20 times.
STAYS_SILENT = OVERDUE / 2  # A lower bar for an arm that is silent already, so that it does not flicker.
MEMORY = 0.98  # The share and the longest gap are those of about the last 1 / (1 − 0.98) = 50 deliveries.


@dataclass
class Delay:
    """How late rewards come, and what share of them come at all. Those between two requests are one *delivery*.

    - If every reward comes at once, the share is 1 and the longest wait is 0.
    - Only a reward changes it. An outage is learnt from when it ends.
    - The longest wait covers the longest recent gap between deliveries, and the longest that a reward was overtaken.
    """

    answered_at: int = 0  # The latest delivery,
    quiet_from: int = 0  # and the one before it.
    longest_gap: float = 0.0  # Between recent deliveries. It fades, so that an outage of all grading is forgotten.
    longest_delay: int = 0  # The longest that a reward took while others came, or before any had. It does not fade.
    answers: float = 0.0  # Recent rewards,
    answered_pulls: float = 0.0  # and the pulls that it took to get them.

    @property
    def share(self) -> float:
        """ρ, the share of pulls that are answered. It is 1 until a reward has come."""
        return self.answers / self.answered_pulls if self.answers < self.answered_pulls else 1.0

    @property
    def longest_wait(self) -> float:
        """How long a reward may take."""
        return max(self.longest_gap, self.longest_delay)

    def note_delivery(self, now: int) -> None:
        """Some reward has come. If it starts a new delivery, the older ones fade."""
        if self.answered_at < now:
            self.quiet_from = self.answered_at
            self.answered_at = now
            self.longest_gap *= MEMORY
            self.answers *= MEMORY
            self.answered_pulls *= MEMORY

    def learn(self, pulls: int, first_sent: int, last_sent: int) -> None:
        """That reward is for an arm that had so many pulls since its last one, between these two times."""
        gap = self.answered_at - max(self.quiet_from, first_sent)
        self.longest_gap = max(self.longest_gap, gap)
        overtaken_for = self.quiet_from - last_sent
        first_wait = self.answered_at - first_sent
        self.longest_delay = max(self.longest_delay, overtaken_for if self.quiet_from else first_wait)
        self.answers += 1
        self.answered_pulls += pulls


@dataclass
class Traffic:
    """What has been sent and answered. The lists are by arm, and every time is a value of `clock`."""

    in_flight: list[float]  # Pulls whose reward may still come.
    unanswered: list[int]  # Pulls since the arm's last reward,
    first_sent: list[int]  # and the time of the first of them.
    last_sent: list[int]
    overdue_at: list[int]  # When the arm became overdue, or until then its latest pull.
    silent: list[int] = field(default_factory=list)  # The positions of the arms that are set aside.
    clock: int = 0  # The requests so far.
    delay: Delay = field(default_factory=Delay)

    @classmethod
    def none_yet(cls, arms: int) -> "Traffic":
        """The record of a new policy with so many arms."""
        return cls([0.0] * arms, [0] * arms, [0] * arms, [0] * arms, [0] * arms)

    # Pulls in flight.

    def send(self, arm: int) -> None:
        """Note a pull."""
        if self.in_flight[arm] and self.last_sent[arm] < self._lost_before():
            self.in_flight[arm] = 0.0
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
        self.delay.note_delivery(self.clock)
        if arm in self.silent:  # Its lost pulls say nothing of how the others are answered.
            self.silent.remove(arm)
            self.in_flight[arm] = 0.0
        else:
            self.delay.learn(self.unanswered[arm], self.first_sent[arm], self.last_sent[arm])
            pulls_per_reward = 1 / self.delay.share
            self.in_flight[arm] = max(self.in_flight[arm] - pulls_per_reward, 0.0)
        self.unanswered[arm] = 0

    def _lost_before(self) -> float:
        """An arm that was last pulled before this time has nothing more to come."""
        return min(self.delay.answered_at, self.clock - self.delay.longest_wait)

    def expected(self) -> np.ndarray:
        """The rewards that each arm's pulls in flight should bring."""
        may_come = np.array(self.last_sent) >= self._lost_before()
        return self.delay.share * np.where(may_come, self.in_flight, 0)

    # Silence.

    def is_overdue(self, arm: int) -> bool:
        """Whether the arm owes many rewards. They may only be late."""
        return self.unanswered[arm] * self.delay.share >= OVERDUE

    def is_oddly_quiet(self) -> bool:
        """Whether no arm has answered for longer than delay and chance explain."""
        quiet_for = self.clock - self.delay.answered_at
        return quiet_for > self.delay.longest_wait + OVERDUE / self.delay.share

    def review(self) -> list[int]:
        """After a delivery of rewards, work out which arms are silent. Returns those that were not before."""
        delay = self.delay
        if delay.answered_at < self.clock or max(self.unanswered) < OVERDUE:
            return []
        before = self.silent
        self.silent = []
        for arm, missed in enumerate(self.unanswered):
            # Minus the log of the chance that every recent reward would miss this arm's pulls.
            surprise = delay.answers * math.log1p(missed / max(delay.answered_pulls, delay.answers, 1))
            had_time = delay.answered_at - self.overdue_at[arm] > delay.longest_wait
            stays_silent = arm in before and surprise >= STAYS_SILENT
            if stays_silent or (surprise >= OVERDUE and had_time):
                self.silent.append(arm)
        return [arm for arm in self.silent if arm not in before]
