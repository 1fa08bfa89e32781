"""The guarantee of CS-LUCB. It is ours, and notebook 14 proves it."""

import math

import numpy as np

from ..constraints import SLACK, Constraint
from ..instance import Instance
from ..intervals import risk
from .lower import PullBound, pull_bound


def lucb_bound(instance: Instance, constraint: Constraint, delta: float = 0.01) -> PullBound:
    """The most pulls of each arm, and their total regret, at any horizon and with a chance of at least 1 − `delta`."""
    if instance.sigma is not None:
        raise ValueError("the guarantee is for rewards in [0, 1], not for Gaussian arms")
    solution, means, gates = constraint.solve(instance), instance.means, constraint.gates(instance.names)
    optimal, log_term = solution.optimal, math.log(2 * gates.stop / risk(delta))

    def enough(radius: float) -> float:
        """N(x). The n at which r(n) = x is a fixed point, and each step takes at least half the way to it."""
        if radius <= SLACK:
            return math.inf
        n = 1.0
        for _ in range(60):
            n = max(1.0, (log_term + math.log(n) / 2) / (2 * radius**2))
        return 1 + 1.05 * n

    pulls, cheaper_gaps = np.zeros(len(means)), solution.quality_gaps[:optimal]
    pulls[: optimal + 1] = [*(enough(gap / 4) for gap in cheaper_gaps), math.inf]
    for gate in range(max(gates.start, optimal + 1), gates.stop):
        pulls[gate] = enough((means[optimal] - constraint.factor * means[gate]) / 4)
        if optimal > 0:
            pulls[gate] = max(pulls[gate], enough(max(cheaper_gaps.min() / 4, (means[gates].max() - means[gate]) / 2)))
    return pull_bound(instance, solution, pulls)
