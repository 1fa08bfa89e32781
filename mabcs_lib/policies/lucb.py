"""CS-LUCB, this project's policy with a guarantee. Notebook 14 proves it."""

from numpy import ndarray

from ..checks import Block
from ..confidence import GROWTH, all_intervals, next_to_pull, risk
from ..constraints import HOOKS, VARIANTS
from .base import IndexPolicy


class CSLUCB(IndexPolicy):
    """CS-LUCB, "cs-lucb": pull the cheapest arm that is not ruled out, or its rival, until the verdict is certain.

    It fits all three variants and needs no horizon. Its option `delta`, 0.01 by default, is the risk that its
    guarantee fails.
    """

    name = "cs-lucb"
    variants = VARIANTS
    quota = 0
    _ignored_hooks = HOOKS  # It knows only g = 1 − α.

    def start(self, delta: float = 0.01) -> None:
        self.delta = risk(delta)

    def choose(self, counts: ndarray, means: ndarray) -> Block:
        low, high = all_intervals(counts, means, self.delta)
        arm = next_to_pull(counts, low, high, self._terms)
        return arm, 1 + int(self.received[arm]) // GROWTH
