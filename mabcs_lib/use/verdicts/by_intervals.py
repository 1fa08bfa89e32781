"""Comparing arms by their intervals, as CS-LUCB does. It answers the same questions as `PairedTest`."""

import numpy as np
from numpy import ndarray

from ...paper.constraints import Terms
from ...paper.intervals import all_intervals


class IntervalTest:
    """What the intervals prove. `safe` and `ruled_out` are by arm."""

    def __init__(self, trials: ndarray, means: ndarray, terms: Terms, delta: float) -> None:
        self.trials = trials
        self.means = means
        self.terms = terms
        self.delta = delta
        self.low, self.high = all_intervals(trials.astype(float), means, delta)

        is_gate = np.arange(len(means)) >= terms.first_gate
        self.gate_highs = is_gate * self.high
        second, highest = np.sort(np.append(self.gate_highs, 0))[-2:].tolist()
        self.rival_highs = np.where(self.gate_highs == highest, second, highest)  # The highest of the other gates.
        self.safe = self.low >= np.maximum(terms.g * self.rival_highs, terms.fixed)
        self.ruled_out = self.high < max(terms.g * (is_gate * self.low).max(), terms.fixed)

    def if_each_had(self, trials: int, keeps_more: bool = False) -> tuple[ndarray, ndarray]:
        """`safe` and `ruled_out`, if each arm that was tried had so many rewards, at its present mean."""
        counts = np.maximum(trials * (self.trials > 0), keeps_more * self.trials)
        grown = IntervalTest(counts, self.means, self.terms, self.delta)
        return grown.safe, grown.ruled_out

    def unproven(self, arm: int) -> ndarray:
        """The gates against which the arm is not yet safe, with the arm itself perhaps among them."""
        return np.flatnonzero(self.terms.g * self.gate_highs > self.low[arm])

    def worst_loss(self, arm: int) -> float:
        """The least α at which the arm would be safe."""
        rival = self.rival_highs[arm]
        return 1 - self.low[arm] / rival if rival > self.low[arm] else 0.0
