"""CS-LUCB, this project's policy with a guarantee. Notebook 14 proves it."""

from typing import Any

from numpy import ndarray

from ..checks import Block
from ..compiler import inlined
from ..intervals import Terms, all_intervals, cheapest_reaching, largest, risk, standing
from .index import GROWTH, IndexPolicy


class CSLUCB(IndexPolicy):
    """Pull the cheapest arm that is not ruled out, or its rival, until the verdict is certain at the risk `delta`."""

    name = "cs-lucb"
    quota = 0

    def start(self, delta: float = 0.01) -> None:
        self.delta = risk(delta)

    def decide(self, delta: float | None = None) -> Any:
        """The verdict so far, by default at this policy's own risk."""
        return super().decide(self.delta if delta is None else delta)

    def choose(self, counts: ndarray, means: ndarray) -> Block:
        arm = choice(counts, *all_intervals(counts, means, self.delta), self._terms)
        return arm, 1 + int(self.received[arm]) // GROWTH


@inlined
def choice(counts: ndarray, low: ndarray, high: ndarray, terms: Terms) -> int:
    """The arm to pull."""
    candidate, rival, certain = standing(low, high, terms)
    if candidate == len(counts):
        return cheapest_reaching(high, largest(high))
    return candidate if certain or rival < 0 or counts[candidate] <= counts[rival] else rival
