"""The upper bounds on the expected regret of PE (Theorem 3.2) and PE-CS, term by term. Both are reconstructed."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..checks import whole_number
from ..constraints import SLACK, Constraint, KnownReference, Solution, SubsidizedBest
from ..instance import Instance

Terms = dict[str, tuple[float, float]]  # What is paid for, and its cost and quality regret.


class UpperBound(NamedTuple):
    """Bounds on expected cost and quality regret. `terms` splits both by what they pay for."""

    cost: float
    quality: float
    terms: pd.DataFrame


def upper_bound(instance: Instance, constraint: Constraint, horizon: float) -> UpperBound:
    """The bound for PE with a known reference, or for PE-CS with a subsidized best reward."""
    if not isinstance(constraint, KnownReference | SubsidizedBest):
        raise ValueError(f"the paper has upper bounds for KnownReference and SubsidizedBest, not {constraint!r}")
    if instance.sigma is not None:
        raise ValueError("the paper's upper bounds are for rewards in [0, 1], not for Gaussian arms")
    horizon, solution = whole_number("horizon", horizon), constraint.solve(instance)
    if isinstance(constraint, KnownReference):
        terms = _pe_terms(solution, constraint.gates(instance.names).start, horizon)
    else:
        terms = _pe_cs_terms(solution, instance.means, horizon)
    table = pd.DataFrame.from_dict(terms, orient="index", columns=["cost", "quality"], dtype=float)
    return UpperBound(float(table["cost"].sum()), float(table["quality"].sum()), table.rename_axis("pays for"))


def _over_square(constant: float, gap: float) -> float:
    return constant / gap**2 if abs(gap) > SLACK else math.inf


def _settle(gap: float, horizon: int) -> float:
    """L(x): the pulls that settle a gap x."""
    return 1 + _over_square(32 * math.log(max(horizon * gap**2, math.e)), gap)


def _times(gap: float, pulls: float) -> float:
    """The regret of some pulls: 0 for an arm that has no gap, however many they are."""
    return gap * pulls if gap > 0 and pulls else 0.0


def _most(values: Iterable[float]) -> float:
    return max(values, default=0.0)


def _episode_terms(solution: Solution, reference: int, last: int, horizon: int, rejection: float) -> Terms:
    """What PE's episodes cost, when a* is wrongly rejected for `rejection` pulls and arms up to `last` follow."""
    optimal, gaps = solution.optimal, solution.quality_gaps
    cost, quality = solution.regret_per_pull
    cheaper, later = gaps[:optimal], slice(optimal + 1, last + 1)
    return {
        "ending properly": (
            _times(cost[reference], _most(_settle(gap, horizon) for gap in gaps[: optimal + 1])),
            sum(gap * _settle(gap, horizon) for gap in cheaper),
        ),
        "an earlier episode ending wrongly": (
            _times(cost[reference], sum(43 / cheaper**2)),
            sum(43 / cheaper),
        ),
        "wrongly rejecting the optimal arm": (
            _times(cost[reference], rejection) + _times(_most(cost[later]), rejection),
            _times(_most(quality[later]), rejection),
        ),
    }


def _pe_terms(solution: Solution, reference: int, horizon: int) -> Terms:
    rejection = _over_square(43, solution.quality_gaps[solution.optimal])
    return _episode_terms(solution, reference, reference, horizon, rejection)


def _pe_cs_terms(solution: Solution, means: np.ndarray, horizon: int) -> Terms:
    optimal, best = solution.optimal, int(means.argmax())
    cost, quality = solution.regret_per_pull
    behind = means[best] - means
    others = [arm for arm in range(len(means)) if arm != best]
    smallest = min(behind[others], default=math.inf)

    rejection = 0.0  # M
    if optimal != best:
        rejection = _over_square(32, behind[optimal]) + _over_square(43, solution.quality_gaps[optimal])
    misidentification = _over_square(11, smallest) + sum(_over_square(32, gap) for gap in behind[others])  # B
    dearer = {arm: _settle(behind[arm], horizon) for arm in others if arm > optimal}  # L(Δ_i) on H

    terms = _episode_terms(solution, best, len(means) - 1, horizon, rejection)
    episodes_cost, episodes_quality = terms["ending properly"]
    terms["ending properly"] = (
        max(episodes_cost, _times(cost[best], _settle(smallest, horizon)))
        + sum(_times(cost[arm], pulls) for arm, pulls in dearer.items()),
        episodes_quality + sum(_times(quality[arm], pulls) for arm, pulls in dearer.items()),
    )
    terms["stage one ending wrongly"] = _times(cost.max(), misidentification), _times(quality.max(), misidentification)
    return terms
