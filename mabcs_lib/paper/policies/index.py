"""The shape of every policy but PE and PE-CS: try each arm, then choose by counts and means alone."""

import numpy as np

from ..checks import Block
from ..tuning import GROWTH as GROWTH
from .base import Policy


class IndexPolicy(Policy):
    """A subclass writes `choose`. Live, it is shown counts that include the pulls in flight."""

    quota = 1  # The rewards that each arm needs before `choose` is asked.
    _replans = True

    def estimates(self) -> np.ndarray:
        """The means that the rule goes by."""
        return self.means

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        """The rule: the next block, when the arms have these `counts` and estimated `means`."""
        raise NotImplementedError

    def next_block(self) -> Block:
        return self._consult(self.choose, self.estimates, self.quota)
