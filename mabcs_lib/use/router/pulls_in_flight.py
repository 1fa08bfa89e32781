"""What each arm owes: its pulls in flight, and whether it has gone silent. `late_rewards.py` says what wait is normal.

- An arm is called silent only when another arm's reward comes, so an outage of all grading silences none.
- It must owe so many rewards that chance cannot explain it, and have owed them for longer than the longest wait.
- Its next reward takes it back.

An arm that is graded far more rarely than the others looks silent too.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...paper.checks import check_entries, whole_number
from .late_rewards import Delay

OVERDUE = 20  # Rewards that an arm owes, at the share that is answered. By chance none comes once in e^20 times.
STAYS_SILENT = OVERDUE / 2  # A lower bar for an arm that is silent already, so that it does not flicker.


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
        if delay.answered_at < self.clock or not any(self.unanswered) or max(self.unanswered) < OVERDUE:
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

    # The saved form. Its keys are part of the file format, whatever the fields are called.

    def to_dict(self) -> dict[str, Any]:
        """The record in JSON's types."""
        return {
            "in_flight": self.in_flight,
            "unanswered": self.unanswered,
            "first_sent": self.first_sent,
            "last_sent": self.last_sent,
            "overdue_at": self.overdue_at,
            "silent": self.silent,
            "clock": self.clock,
            "answered_at": self.delay.answered_at,
            "quiet_from": self.delay.quiet_from,
            "longest_gap": self.delay.longest_gap,
            "longest_delay": self.delay.longest_delay,
            "answers": self.delay.answers,
            "answered_pulls": self.delay.answered_pulls,
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any], arms: int) -> "Traffic":
        """The record that `to_dict` described, checked. No time or count of pulls can be past the clock."""
        clock = whole_number("the saved clock", saved["clock"], 0)

        def by_arm(key: str) -> Any:
            check_entries(key, saved[key], arms, high=clock)
            return saved[key]

        def number(key: str, most: float = clock) -> Any:
            check_entries(key, [saved[key]], 1, high=most)
            return saved[key]

        answers = number("answers", math.inf)
        delay = Delay(
            answered_at=number("answered_at"),
            quiet_from=number("quiet_from"),
            longest_gap=number("longest_gap"),
            longest_delay=number("longest_delay"),
            answers=answers,
            answered_pulls=number("answered_pulls", answers * (clock + 1)),
        )
        return cls(
            in_flight=by_arm("in_flight"),
            unanswered=by_arm("unanswered"),
            first_sent=by_arm("first_sent"),
            last_sent=by_arm("last_sent"),
            overdue_at=by_arm("overdue_at"),
            silent=sorted({whole_number("a saved silent arm", arm, 0, arms - 1) for arm in saved["silent"]}),
            clock=clock,
            delay=delay,
        )
