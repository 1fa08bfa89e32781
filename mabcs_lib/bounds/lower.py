"""Lower bounds on any consistent policy, per ln T: the paper's Theorems 3.1 and 3.3."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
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


def pulls_to_show(divergences: float | np.ndarray, gaps: float | np.ndarray) -> np.ndarray:
    """The pulls that gather one unit of evidence: infinite where there is no gap to find."""
    with np.errstate(divide="ignore"):
        return np.where(np.abs(gaps) > SLACK, 1 / divergences, np.inf)


def pull_bound(instance: Instance, solution: Solution, pulls: np.ndarray) -> PullBound:
    """These pulls by name, with their regret."""
    regrets = solution.regret_per_pull.sum(axis=0)
    has_regret = regrets > 0  # The other arms add nothing, even if their pulls are infinite.
    regret = float((pulls[has_regret] * regrets[has_regret]).sum())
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
    if sigma is None:
        sigma = instance.sigma or 1
    variance = real_number("sigma", sigma, low=1e-12) ** 2
    return lower_bound(instance, constraint, partial(_least_pulls, variance=variance))


def lower_bound(
    instance: Instance, constraint: Constraint, least_pulls: Callable[[Instance, Constraint], np.ndarray]
) -> PullBound:
    """The bound that `least_pulls` gives, when it is shown arms of equal cost with the higher mean first.

    An arm that costs as much as the optimal one then comes after it, and need not be refuted. So the bound does not
    depend on the order in which the arms were listed.
    """
    constraint.refuse_overrides("a bound")
    names = instance.names
    gates = range(len(names))[constraint.gates(names)]
    # Of arms that are wholly alike, a gate comes first, and then they go by name.
    order = sorted(range(len(names)), key=lambda arm: (-instance.means[arm], arm not in gates, names[arm]))
    reordered_names = [names[arm] for arm in order]
    # A new instance sorts by cost again, and equal costs keep this order.
    reordered = Instance(instance.means[order], instance.costs[order], reordered_names, sigma=instance.sigma)
    bound = pull_bound(reordered, constraint.solve(reordered), least_pulls(reordered, constraint))
    return bound._replace(pulls=bound.pulls.loc[list(instance.names)])


def _least_pulls(instance: Instance, constraint: Constraint, variance: float) -> np.ndarray:
    solution = constraint.solve(instance)
    optimal = solution.optimal
    gaps = solution.quality_gaps
    means = instance.means
    g = constraint.factor

    def needed(gap: float | np.ndarray) -> np.ndarray:
        """2σ²/Δ²: the pulls, per ln T, that show a gap Δ."""
        return pulls_to_show(np.square(gap) / (2 * variance), gap)

    pulls = np.zeros_like(means)
    pulls[:optimal] = needed(gaps[:optimal])  # Each cheaper arm must be shown to be infeasible.
    if isinstance(constraint, KnownReference):  # The reference must be known well enough to judge every arm up to a*.
        pulls[constraint.gates(instance.names)] = g**2 * needed(gaps[: optimal + 1]).max()
        pulls[optimal] = 0
    elif isinstance(constraint, SubsidizedBest):  # Each later arm must be shown not to lift the threshold above a*.
        pulls[optimal + 1 :] = g**2 * needed(means[optimal] - g * means[optimal + 1 :])
        best = int(means.argmax())
        if 0 < optimal < best:
            smallest_gap = gaps[:optimal].min()
            lead = means[best] - np.delete(means, best).max()
            if smallest_gap <= g * lead + SLACK:  # A fall of the best arm alone could make a cheaper arm feasible.
                pulls[best] = max(pulls[best], g**2 * float(needed(smallest_gap)))
    return pulls
