"""Lower bounds on any consistent policy, per ln T: the paper's (Theorems 3.1 and 3.3) and the tight one."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linprog, minimize_scalar
from scipy.special import rel_entr

from ..checks import real_number
from ..constraints import SLACK, Constraint, KnownReference, Solution, SubsidizedBest
from ..instance import Instance


class PullBound(NamedTuple):
    """A bound on the pulls of each arm. A lower bound is per ln T, and claims nothing of the optimal arm.

    Attributes:
        pulls: The pulls by the arm's name, cheapest first.
        regret: Their total regret, cost plus quality.
    """

    pulls: pd.Series
    regret: float


def divergence(p: float | np.ndarray, q: float | np.ndarray, sigma: float | None = None) -> Any:
    """The Kullback–Leibler divergence d(p, q): the evidence in one pull of an arm of mean p that its mean is not q.

    Args:
        p: The true mean, or an array of them.
        q: The other mean, or an array of them.
        sigma: The standard deviation of Gaussian rewards, or None for coin flips.

    Returns:
        The divergence in nats: a number, or an array if `p` or `q` is one.
    """
    if sigma is not None:
        return (p - q) ** 2 / (2 * sigma**2)
    q = np.clip(q, 0, 1)
    return np.maximum(rel_entr(p, q) + rel_entr(1 - p, 1 - q), 0)


def _reciprocal(divergences: Any, gaps: Any) -> np.ndarray:
    """The pulls that gather one unit of evidence: infinite where there is no gap to find."""
    with np.errstate(divide="ignore"):
        return np.where(abs(gaps) > SLACK, 1 / divergences, np.inf)


def pull_bound(instance: Instance, solution: Solution, pulls: np.ndarray) -> PullBound:
    """These pulls by name, with their regret."""
    weights = solution.regret_per_pull.sum(axis=0)
    regret = float((pulls[weights > 0] * weights[weights > 0]).sum())
    return PullBound(pd.Series(pulls, instance.names, name="pulls").rename_axis("arm"), regret)


def paper_lower_bound(instance: Instance, constraint: Constraint, sigma: float | None = None) -> PullBound:
    """The paper's lower bound on any consistent policy, which is for Gaussian arms.

    Args:
        instance: The arms.
        constraint: A known reference gives Theorem 3.1, a subsidized best reward Theorem 3.3 (reconstructed), and a
            fixed threshold the classical bound.
        sigma: The rewards' standard deviation. None is the instance's, or else 1.

    Returns:
        The least pulls of each arm and their total regret, both per ln T.
    """
    solution = constraint.solve(instance)
    optimal = solution.optimal
    gaps = solution.quality_gaps
    means = instance.means
    g = constraint.factor
    if sigma is None:
        sigma = instance.sigma or 1
    variance = real_number("sigma", sigma, low=1e-12) ** 2

    def needed(gap: Any) -> np.ndarray:
        """2σ²/Δ²: the pulls, per ln T, that show a gap Δ."""
        return _reciprocal(np.square(gap) / (2 * variance), gap)

    pulls = np.zeros_like(means)
    pulls[:optimal] = needed(gaps[:optimal])
    if isinstance(constraint, KnownReference):
        pulls[constraint.gates(instance.names)] = g**2 * needed(gaps[: optimal + 1]).max()
        pulls[optimal] = 0
    elif isinstance(constraint, SubsidizedBest):
        pulls[optimal + 1 :] = g**2 * needed(means[optimal] - g * means[optimal + 1 :])
        best = int(means.argmax())
        if 0 < optimal < best:
            smallest_gap = gaps[:optimal].min()
            lead = means[best] - np.delete(means, best).max()
            if smallest_gap <= g * lead + SLACK:  # A fall of the best arm alone could make a cheaper arm feasible.
                pulls[best] = max(pulls[best], g**2 * float(needed(smallest_gap)))
    return pull_bound(instance, solution, pulls)


def tight_lower_bound(instance: Instance, constraint: Constraint) -> PullBound:
    """The Graves–Lai bound on total regret, with the allocation that attains it. It is ours, not the paper's.

    Args:
        instance: The arms. They count as Gaussian if it has a `sigma`, and otherwise as coin flips of its means.
        constraint: What is good enough, in any of the three variants.

    Returns:
        The pulls of each arm in that allocation and their total regret, both per ln T.
    """
    solution = constraint.solve(instance)
    optimal = solution.optimal
    means = instance.means
    sigma = instance.sigma
    g = constraint.factor
    gates = np.zeros_like(means, dtype=bool)
    gates[constraint.gates(instance.names)] = True

    least = np.zeros_like(means)
    danger = means[optimal] / g  # A gate above this would make the optimal arm infeasible.
    if sigma is not None or danger < 1 - SLACK:
        least[gates] = _reciprocal(divergence(means[gates], danger, sigma), means[gates] - danger)
    alone = 1 / divergence(means[:optimal], solution.threshold, sigma)  # A cheaper arm may rise to the threshold.
    least[:optimal] = np.maximum(least[:optimal], alone)
    least[optimal] = np.inf  # Its mean counts as known, as does that of any arm with unbounded pulls.
    pulls = _refute_cheaper_arms(instance, solution, g, gates, least)
    pulls[optimal] = 0
    return pull_bound(instance, solution, pulls)


def _refute_cheaper_arms(
    instance: Instance, solution: Solution, g: float, gates: np.ndarray, least: np.ndarray
) -> np.ndarray:
    """The cheapest pulls, at least `least`, that rule out every meeting of a cheaper arm with a falling threshold.

    There is a linear constraint for each level x to which the gates might fall. They are added as cutting planes.
    """
    means = instance.means
    known = np.isinf(least)
    floors = least[~known]  # Only the arms whose means are not known enter the linear program.
    lowest = means[gates & known].max(initial=0)
    highest = solution.threshold / g
    if not gates.any() or solution.optimal == 0 or lowest >= highest - SLACK:
        return least

    def evidence(arm: int, x: float) -> np.ndarray:
        """What a pull of each arm says against this story: the gates fall to x, and `arm` rises to g·x."""
        row = np.where(gates & ~known & (means > x), divergence(means, x, instance.sigma), 0)
        row[arm] = divergence(means[arm], g * x, instance.sigma)
        return row[~known]

    def total_evidence(x: float, arm: int, pulls: np.ndarray) -> float:
        return float((evidence(arm, x) * pulls).sum())

    # The levels x to try for each cheaper arm. They stay just inside 0 and 1, where a Bernoulli divergence is infinite.
    high = min(highest, 1 - 1e-9)
    lows = {}
    for arm in range(solution.optimal):
        low = max(means[arm] / g, lowest, 1e-9)
        if low < high and not known[arm]:
            lows[arm] = low
    rows = [evidence(arm, low) for arm, low in lows.items()]
    weights = solution.regret_per_pull.sum(axis=0)[~known]
    weights = weights / weights.max() + 1e-9  # So that an arm without regret gets no more pulls than help.
    # The solver drops tiny coefficients, so count pulls in units of the most that any one constraint asks.
    unit = max(floors.max(), 1.0)
    limits = [(floor / unit, None) for floor in floors]
    pulls = floors
    while rows:
        # The least regret at which every row gathers one unit of evidence. The solver takes "at most", hence the signs.
        answer = linprog(weights, -unit * np.array(rows), -np.ones(len(rows)), bounds=limits)
        if not answer.success:
            raise ValueError(f"the gaps of this instance are too small to solve for the bound: {answer.message}")
        pulls = np.maximum(answer.x * unit, floors)
        before = len(rows)
        for arm, low in lows.items():  # Add the level that these pulls refute least, unless they do refute it.
            options = {"xatol": 1e-6 * (high - low)}
            weakest = minimize_scalar(total_evidence, bounds=(low, high), args=(arm, pulls), options=options)
            if weakest.fun < 1 - 1e-6:
                rows.append(evidence(arm, weakest.x))
        if len(rows) == before:
            break
    least[~known] = pulls
    return least
