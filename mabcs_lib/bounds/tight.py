"""Our tight lower bound, per ln T, by the argument of Graves and Lai. Notebook 08 derives it.

A consistent policy must gather one unit of evidence, per ln T, against every *story*: other means, under which another
arm would be optimal. A pull's evidence is the divergence between the arm's true mean and its mean in the story. The
bound is the least regret at which every story is refuted, which is a linear program.

A *gate* is an arm whose mean can set the threshold, and g = 1 − α. A story's *level* x is the best gate's mean in it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog, minimize_scalar

from ..constraints import SLACK, Constraint, Solution
from ..instance import Instance
from .lower import PullBound, divergence, lower_bound, pulls_to_show

INSIDE = 1e-9  # Levels stay this far inside 0 and 1, where a divergence between coins is infinite.
TOLERANCE = 1e-6


def tight_lower_bound(instance: Instance, constraint: Constraint) -> PullBound:
    """The Graves–Lai bound on total regret, with the allocation that attains it. It is ours, not the paper's.

    Args:
        instance: The arms. They count as Gaussian if it has a `sigma`, and otherwise as coin flips of its means.
        constraint: What is good enough, in any of the three variants.

    Returns:
        The pulls of each arm in that allocation and their total regret, both per ln T.
    """
    return lower_bound(instance, constraint, _least_pulls)


def _least_pulls(instance: Instance, constraint: Constraint) -> np.ndarray:
    solution = constraint.solve(instance)
    optimal = solution.optimal
    means = instance.means
    sigma = instance.sigma
    g = constraint.factor
    gates = np.zeros_like(means, dtype=bool)
    gates[constraint.gates(instance.names)] = True

    least = np.zeros_like(means)  # The pulls that refute the stories in which only one arm moves.
    danger = means[optimal] / g  # A gate above this would make the optimal arm infeasible.
    if sigma is not None or danger < 1 - SLACK:
        least[gates] = pulls_to_show(divergence(means[gates], danger, sigma), means[gates] - danger)
    alone = 1 / divergence(means[:optimal], solution.threshold, sigma)  # A cheaper arm may rise to the threshold.
    least[:optimal] = np.maximum(least[:optimal], alone)
    least[optimal] = np.inf  # Its mean counts as known, as does that of any arm with unbounded pulls.
    pulls = _refute_cheaper_arms(instance, solution, g, gates, least)
    pulls[optimal] = 0
    return pulls


@dataclass(frozen=True)
class _Meeting:
    """The stories in which the gates fall to some level x, and one cheaper arm rises to meet them at g·x."""

    instance: Instance
    arm: int
    g: float
    gates: np.ndarray  # Whether each arm is a gate,
    is_unknown: np.ndarray  # and whether its mean is in doubt. Only those arms enter the linear program.
    low: float  # The range of x.
    high: float

    def evidence(self, x: float) -> np.ndarray:
        """What a pull of each unknown arm says against the story of level x."""
        means = self.instance.means
        must_fall = self.gates & (means > x)
        evidence = np.where(must_fall, divergence(means, x, self.instance.sigma), 0)
        evidence[self.arm] = divergence(means[self.arm], self.g * x, self.instance.sigma)
        return evidence[self.is_unknown]

    def unrefuted_level(self, pulls: np.ndarray) -> float | None:
        """The level against which these pulls have the least evidence, or None if they refute even that."""
        weakest = minimize_scalar(  # Each divergence is convex in x, so a local minimum is the least.
            lambda x: float((self.evidence(x) * pulls).sum()),
            bounds=(self.low, self.high),
            options={"xatol": TOLERANCE * (self.high - self.low)},
        )
        return weakest.x if weakest.fun < 1 - TOLERANCE else None


def _refute_cheaper_arms(
    instance: Instance, solution: Solution, g: float, gates: np.ndarray, least: np.ndarray
) -> np.ndarray:
    """The cheapest pulls, at least `least`, that refute every meeting of a cheaper arm with a falling threshold.

    There is a story for every level, which is too many. So solve for a few, add those that the answer fails to refute,
    and repeat until there are none. That is the method of cutting planes.
    """
    is_unknown = np.isfinite(least)
    lowest = instance.means[gates & ~is_unknown].max(initial=0)  # A gate whose mean is known cannot fall.
    highest = solution.threshold / g
    if not gates.any() or lowest >= highest - SLACK:
        return least

    meetings = []
    high = min(highest, 1 - INSIDE)
    for arm in range(solution.optimal):
        low = max(instance.means[arm] / g, lowest, INSIDE)
        if low < high and is_unknown[arm]:
            meetings.append(_Meeting(instance, arm, g, gates, is_unknown, low, high))

    pulls = least.copy()
    regrets = solution.regret_per_pull.sum(axis=0)
    stories: list[np.ndarray] = []
    unrefuted = [meeting.evidence(meeting.low) for meeting in meetings]
    while unrefuted:
        stories += unrefuted
        pulls[is_unknown] = _cheapest_pulls(np.array(stories), regrets[is_unknown], least[is_unknown])
        unrefuted = []
        for meeting in meetings:
            level = meeting.unrefuted_level(pulls[is_unknown])
            if level is not None:
                unrefuted.append(meeting.evidence(level))
    return pulls


def _cheapest_pulls(evidence: np.ndarray, regrets: np.ndarray, least: np.ndarray) -> np.ndarray:
    """The pulls of least regret, at least `least`, at which each row of `evidence` sums to one unit or more."""
    weights = regrets / regrets.max() + 1e-9  # So that an arm without regret gets no more pulls than help.
    unit = max(least.max(), 1.0)  # The solver drops tiny coefficients, so it counts pulls in large units.
    limits = [(pulls / unit, None) for pulls in least]
    # The solver takes "at most", hence the signs.
    answer = linprog(weights, -unit * evidence, -np.ones(len(evidence)), bounds=limits)
    if not answer.success:
        raise ValueError(f"the gaps of this instance are too small to solve for the bound: {answer.message}")
    return np.maximum(answer.x * unit, least)
