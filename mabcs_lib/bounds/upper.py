"""The upper bounds on the expected regret of PE (Theorem 3.2) and PE-CS, term by term. Both are reconstructed."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..checks import whole_number
from ..constraints import SLACK, Constraint, KnownReference, Solution, SubsidizedBest
from ..instance import Instance

Payments = dict[str, tuple[float, float]]  # What is paid for, and its cost and quality regret.


class UpperBound(NamedTuple):
    """Upper bounds on expected regret.

    Attributes:
        cost: The bound on cost regret.
        quality: The bound on quality regret.
        terms: Both bounds split by what they pay for, with a row a term and the columns cost and quality.
    """

    cost: float
    quality: float
    terms: pd.DataFrame


def upper_bound(instance: Instance, constraint: Constraint, horizon: float) -> UpperBound:
    """The paper's upper bound on the expected regret of its policy, as we reconstructed it.

    Args:
        instance: Arms with rewards in [0, 1].
        constraint: A known reference gives the bound for PE, and a subsidized best reward that for PE-CS.
        horizon: The number of pulls, T.

    Returns:
        The bounds on cost and quality regret, with their terms. A tie can make them infinite.
    """
    if not isinstance(constraint, KnownReference | SubsidizedBest):
        raise ValueError(f"the paper has upper bounds for KnownReference and SubsidizedBest, not {constraint!r}")
    constraint.refuse_overrides("a bound")
    if instance.sigma is not None:
        raise ValueError("the paper's upper bounds are for rewards in [0, 1], not for Gaussian arms")
    horizon = whole_number("horizon", horizon)
    solution = constraint.solve(instance)
    if isinstance(constraint, KnownReference):
        terms = _pe_terms(solution, constraint.gates(instance.names).start, horizon)
    else:
        terms = _pe_cs_terms(solution, instance.means, horizon)
    table = pd.DataFrame.from_dict(terms, orient="index", columns=["cost", "quality"], dtype=float)
    cost, quality = table.sum()
    return UpperBound(cost, quality, table.rename_axis("pays for"))


def _over_square(constant: float, gap: float) -> float:
    """The constant over the gap squared, which is infinite at a tie."""
    return constant / gap**2 if abs(gap) > SLACK else math.inf


def _settle(gap: float, horizon: int) -> float:
    """S(x): the pulls that settle a gap x."""
    return 1 + _over_square(32 * math.log(max(horizon * gap**2, math.e)), gap)


def _times(gap: float, pulls: float) -> float:
    """The regret of some pulls: 0 for an arm that has no gap, however many they are."""
    return gap * pulls if gap > 0 and pulls else 0.0


def _episode_terms(solution: Solution, reference: int, last: int, horizon: int, rejection: float) -> Payments:
    """What PE's episodes pay, when they test the arms up to position `last` against the `reference`.

    `rejection` bounds the expected pulls that are wasted because the optimal arm a* is wrongly rejected.
    """
    optimal = solution.optimal
    gaps = solution.quality_gaps
    cost, quality = solution.regret_per_pull
    cheaper = gaps[:optimal]  # The quality gaps of the arms before a*.
    later = slice(optimal + 1, last + 1)

    # The episodes share the reference's pulls, so it gets those of the longest.
    longest_episode = max(_settle(gap, horizon) for gap in gaps[: optimal + 1])
    proper_cost = _times(cost[reference], longest_episode)
    proper_quality = sum(gap * _settle(gap, horizon) for gap in cheaper)

    wrong_ending_cost = _times(cost[reference], sum(43 / cheaper**2))
    wrong_ending_quality = sum(43 / cheaper)

    rejection_cost = _times(cost[reference], rejection) + _times(cost[later].max(initial=0), rejection)
    rejection_quality = _times(quality[later].max(initial=0), rejection)
    return {
        "ending properly": (proper_cost, proper_quality),
        "an earlier episode ending wrongly": (wrong_ending_cost, wrong_ending_quality),
        "wrongly rejecting the optimal arm": (rejection_cost, rejection_quality),
    }


def _pe_terms(solution: Solution, reference: int, horizon: int) -> Payments:
    """PE's episodes alone. No arm after the reference is pulled."""
    rejection = _over_square(43, solution.quality_gaps[solution.optimal])
    return _episode_terms(solution, reference, reference, horizon, rejection)


def _pe_cs_terms(solution: Solution, means: np.ndarray, horizon: int) -> Payments:
    """PE's episodes with the best arm as the reference, and the first stage, which finds that arm."""
    optimal = solution.optimal
    best = int(means.argmax())
    cost, quality = solution.regret_per_pull
    behind = means[best] - means  # Δ_i.
    others = [arm for arm in range(len(means)) if arm != best]
    smallest = min(behind[others], default=math.inf)  # Δ_min.

    rejection = 0.0  # M, as notebook 07 calls it.
    if optimal != best:
        rejection = _over_square(32, behind[optimal]) + _over_square(43, solution.quality_gaps[optimal])
    misidentification = _over_square(11, smallest) + sum(_over_square(32, gap) for gap in behind[others])  # B
    more_expensive = {arm: _settle(behind[arm], horizon) for arm in others if arm > optimal}  # S(Δ_i) on H

    terms = _episode_terms(solution, best, len(means) - 1, horizon, rejection)
    episodes_cost, episodes_quality = terms["ending properly"]
    # The stages share the best arm's pulls, so it costs the larger of their needs and not the sum.
    best_cost = max(episodes_cost, _times(cost[best], _settle(smallest, horizon)))
    terms["ending properly"] = (
        best_cost + sum(_times(cost[arm], pulls) for arm, pulls in more_expensive.items()),
        episodes_quality + sum(_times(quality[arm], pulls) for arm, pulls in more_expensive.items()),
    )
    terms["stage one ending wrongly"] = _times(cost.max(), misidentification), _times(quality.max(), misidentification)
    return terms
