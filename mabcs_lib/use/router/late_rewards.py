"""How late rewards come, and what share of them come at all. It knows nothing of which arm is which.

Time is counted in requests, so there is no timeout to set. The rewards that come between two requests are one
*delivery*. This is what the estimate guarantees:

- If every reward comes at once, the share is 1 and the longest wait is 0.
- Only a reward changes it. An outage is learnt from when it ends.
- The longest wait covers the longest recent gap between deliveries, and the longest time that a reward was overtaken.
"""

from dataclasses import dataclass

MEMORY = 0.98  # The share and the longest gap are those of about the last 1 / (1 − 0.98) = 50 deliveries.


@dataclass
class Delay:
    """The estimate. Every time is a number of requests."""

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
