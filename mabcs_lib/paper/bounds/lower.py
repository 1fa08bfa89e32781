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
    """Pulls of each arm, and their total regret. A lower bound is per ln T, and claims nothing of the optimal arm."""

    pulls: pd.Series
    regret: float


LowerBound = PullBound


def divergence(p: Any, q: Any, sigma: float | None = None) -> Any:
    """The Kullback–Leibler divergence between arms of means p and q: Bernoulli, or Gaussian of deviation `sigma`."""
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
    return PullBound(pd.Series(pulls, pd.Index(instance.names, name="arm"), name="pulls"), regret)


def paper_lower_bound(instance: Instance, constraint: Constraint, sigma: float | None = None) -> PullBound:
    """Theorem 3.1, 3.3 (reconstructed) or the classical bound, for Gaussian arms of `sigma`: the instance's, or 1."""
    solution, means, g = constraint.solve(instance), instance.means, constraint.factor
    optimal, gaps = solution.optimal, solution.quality_gaps
    variance = real_number("sigma", (instance.sigma or 1) if sigma is None else sigma, low=1e-12) ** 2

    def needed(gap: Any) -> np.ndarray:
        return _reciprocal(np.square(gap) / (2 * variance), gap)

    pulls = np.zeros(len(means))
    pulls[:optimal] = needed(gaps[:optimal])
    if isinstance(constraint, KnownReference):
        pulls[constraint.gates(instance.names)] = g**2 * needed(gaps[: optimal + 1]).max()
        pulls[optimal] = 0
    elif isinstance(constraint, SubsidizedBest):
        pulls[optimal + 1 :] = g**2 * needed(means[optimal] - g * means[optimal + 1 :])
        best = int(means.argmax())
        if 0 < optimal < best and gaps[:optimal].min() <= g * (means[best] - np.delete(means, best).max()) + SLACK:
            pulls[best] = max(pulls[best], g**2 * float(needed(gaps[:optimal].min())))
    return pull_bound(instance, solution, pulls)


def tight_lower_bound(instance: Instance, constraint: Constraint) -> PullBound:
    """The Graves–Lai bound on total regret, with the allocation that attains it. It is ours, not the paper's.

    It is for Gaussian arms if the instance has a `sigma`, and otherwise for coin flips of the instance's means.
    """
    solution, means, g, sigma = constraint.solve(instance), instance.means, constraint.factor, instance.sigma
    optimal = solution.optimal
    gates = np.zeros(len(means), dtype=bool)
    gates[constraint.gates(instance.names)] = True

    least = np.zeros(len(means))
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
    means, known = instance.means, np.isinf(least)
    lowest, highest = means[gates & known].max(initial=0), solution.threshold / g
    if not gates.any() or solution.optimal == 0 or lowest >= highest - SLACK:
        return least

    def evidence(arm: int, x: float) -> np.ndarray:
        row = np.where(gates & ~known & (means > x), divergence(means, x, instance.sigma), 0)
        row[arm] = divergence(means[arm], g * x, instance.sigma)
        return row[~known]

    def total_evidence(x: float, arm: int, pulls: np.ndarray) -> float:
        return float((evidence(arm, x) * pulls).sum())

    # Just inside 0 and 1, where a Bernoulli divergence is infinite.
    spans = {arm: (max(means[arm] / g, lowest, 1e-9), min(highest, 1 - 1e-9)) for arm in range(solution.optimal)}
    spans = {arm: (low, high) for arm, (low, high) in spans.items() if low < high and not known[arm]}
    rows = [evidence(arm, low) for arm, (low, _) in spans.items()]
    weights = solution.regret_per_pull.sum(axis=0)[~known]
    weights = weights / weights.max() + 1e-9  # So that an arm without regret gets no more pulls than help.
    # The solver drops tiny coefficients, so count pulls in units of the most that any one constraint asks.
    unit = max(least[~known].max(), 1.0)
    pulls = least[~known]
    while rows:
        limits = [(floor / unit, None) for floor in least[~known]]
        answer = linprog(weights, -unit * np.array(rows), -np.ones(len(rows)), bounds=limits)
        if not answer.success:
            raise ValueError(f"the gaps of this instance are too small to solve for the bound: {answer.message}")
        pulls, before = np.maximum(answer.x * unit, least[~known]), len(rows)
        for arm, (low, high) in spans.items():
            options = {"xatol": 1e-6 * (high - low)}
            weakest = minimize_scalar(total_evidence, bounds=(low, high), args=(arm, pulls), options=options)
            if weakest.fun < 1 - 1e-6:
                rows.append(evidence(arm, weakest.x))
        if len(rows) == before:
            break
    least[~known] = pulls
    return least
