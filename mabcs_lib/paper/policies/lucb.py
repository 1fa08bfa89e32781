"""CS-LUCB, this project's policy with a guarantee. Notebook 14 proves it."""

from numpy import ndarray

from ..checks import Block
from ..intervals import all_intervals, risk
from ..intervals import next_to_pull as choice
from ..tuning import GROWTH
from .base import Verdict
from .index import IndexPolicy


class CSLUCB(IndexPolicy):
    """CS-LUCB, "cs-lucb": pull the cheapest arm that is not ruled out, or its rival, until the verdict is certain.

    It fits all three variants and needs no horizon. Its option `delta`, 0.01 by default, is the risk that its
    guarantee fails.
    """

    name = "cs-lucb"
    quota = 0

    def start(self, delta: float = 0.01) -> None:
        self.delta = risk(delta)

    def choose(self, counts: ndarray, means: ndarray) -> Block:
        low, high = all_intervals(counts, means, self.delta)
        arm = choice(counts, low, high, self._terms)
        return arm, 1 + int(self.received[arm]) // GROWTH

    def decide(self, delta: float | None = None) -> Verdict:
        """The verdict so far, by default at this policy's own risk `delta`."""
        return super().decide(self.delta if delta is None else delta)
