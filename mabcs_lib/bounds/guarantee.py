"""The theorems of our two policies. Notebook 09 proves that of CS-IMED, and notebook 14 that of CS-LUCB."""

import math

import numpy as np

from ..checks import real_number
from ..confidence import GROWTH, LEAST_PRICE, risk
from ..constraints import SLACK, Constraint, Solution
from ..instance import Instance
from .lower import PullBound, pull_bound

LAST_BLOCK = 1 + 1 / GROWTH  # The factor by which an arm's last block may overshoot.
IMBALANCE = math.sqrt(1 + 1 / LEAST_PRICE)  # The most that CS-IMED pulls one side of a doubt, per pull of the other.


def _solved(instance: Instance, constraint: Constraint) -> Solution:
    """The solution of a problem that these theorems cover."""
    if instance.sigma is not None:
        raise ValueError("the guarantee is for rewards in [0, 1], not for Gaussian arms")
    constraint.refuse_overrides("a bound")
    return constraint.solve(instance)


def imed_bound(instance: Instance, constraint: Constraint, doubt: float = 1.15) -> PullBound:
    """The most that CS-IMED pulls each arm in expectation, per ln T. It is a limit, and holds at no given horizon.

    Args:
        instance: Arms with rewards in [0, 1].
        constraint: What is good enough, in any of the three variants.
        doubt: The policy's option of that name.

    Returns:
        Those pulls and their total regret. The pulls of the optimal arm are infinite. If it ties with a threshold that
        it does not set itself, the theorem says nothing, and so are those of every arm that can be played.
    """
    solution = _solved(instance, constraint)
    optimal = solution.optimal
    means = instance.means
    gates = constraint.gates(instance.names)
    constant = math.ceil(LAST_BLOCK * (1 + IMBALANCE) / 2) * real_number("doubt", doubt, low=1)

    gaps = np.full_like(means, math.inf)  # The theorem's γ.
    gaps[:optimal] = solution.quality_gaps[:optimal]
    for gate in range(max(gates.start, optimal + 1), gates.stop):
        gaps[gate] = means[optimal] - constraint.factor * means[gate]
        if means[gate] == means[gates].max():  # Cheaper arms are measured against a best gate.
            gaps[gate] = min([gaps[gate], *gaps[:optimal]])

    pulls = np.zeros_like(means)
    above_fixed_threshold = means[optimal] - constraint.terms(instance.names).fixed
    if gaps.min() > SLACK and above_fixed_threshold > SLACK:
        pulls = constant / gaps**2
    else:
        pulls[: gates.stop] = math.inf
    pulls[optimal] = math.inf
    return pull_bound(instance, solution, pulls)


def lucb_bound(instance: Instance, constraint: Constraint, delta: float = 0.01) -> PullBound:
    """The most that CS-LUCB pulls each arm, at any horizon and with a chance of at least 1 − `delta`.

    Args:
        instance: Arms with rewards in [0, 1].
        constraint: What is good enough, in any of the three variants.
        delta: The risk at which the policy runs.

    Returns:
        Those pulls and their total regret. The pulls of the optimal arm are infinite.
    """
    solution = _solved(instance, constraint)
    optimal = solution.optimal
    means = instance.means
    gates = constraint.gates(instance.names)
    log_term = math.log(2 * gates.stop / risk(delta))  # ln(2K/δ), for the K arms that can be pulled.

    def enough(radius: float) -> float:
        """N(x): the pulls that bring the confidence radius r(n) down to x, with the rest of their last block."""
        if radius <= SLACK:
            return math.inf
        n = 1.0
        for _ in range(60):  # Solve r(n) = x for n. Each step goes at least half the way, so 60 are plenty.
            n = max(1.0, (log_term + math.log(n) / 2) / (2 * radius**2))
        return 1 + LAST_BLOCK * n

    cheaper_gaps = solution.quality_gaps[:optimal]
    pulls = np.zeros_like(means)
    pulls[:optimal] = [enough(gap / 4) for gap in cheaper_gaps]
    pulls[optimal] = math.inf
    for gate in range(max(gates.start, optimal + 1), gates.stop):
        # A more expensive gate is pulled until the optimal arm is proven feasible against it.
        pulls[gate] = enough((means[optimal] - constraint.factor * means[gate]) / 4)
        if optimal > 0:
            # It is also pulled as the rival of cheaper arms, until they are ruled out or it is seen not to be the best.
            behind = means[gates].max() - means[gate]
            radius = max(cheaper_gaps.min() / 4, behind / 2)
            pulls[gate] = max(pulls[gate], enough(radius))
    return pull_bound(instance, solution, pulls)
