"""From an evaluation to a decision."""

import math
from functools import partial

import pandas as pd

from ..paper.checks import whole_number
from ..paper.constraints import Constraint
from ..paper.instance import Instance
from ..paper.simulator.results import Problem
from .chances import DRAWS, instance_draws, shares_optimal
from .verdict import Verdict


def decide(instance: Instance, constraint: Constraint, delta: float = 0.01) -> Verdict:
    """Which arm to use, and whether that is certain at the risk `delta`. Arms after a known reference are left out.

    The guarantee needs each arm's rewards to be independent draws with one mean.
    """
    Problem.checked(instance, constraint, 1)
    if instance.trials is None or instance.sigma is not None:
        raise ValueError(
            "a verdict needs `trials`, the number of rewards in [0, 1] behind each mean; not Gaussian arms"
        )
    played = slice(constraint.gates(instance.names).stop)
    columns = (instance.names[played], instance.costs[played], instance.trials[played], instance.means[played])
    return Verdict(*columns, constraint, delta, partial(instance_draws, instance))


def bootstrap_optimal_arm(
    instance: Instance, constraint: Constraint, resamples: int = DRAWS, seed: int = 0
) -> pd.Series:
    """The chances of `decide`, likeliest first, for the arms that have any."""
    arms, seed = decide(instance, constraint).arms, whole_number("seed", seed, 0, math.inf)
    shares = shares_optimal(instance_draws(instance, whole_number("resamples", resamples), seed), arms, constraint)
    chances = pd.Series(shares, [*arms, "(none is feasible)"], name="share").rename_axis("arm")
    return chances[chances > 0].sort_values(ascending=False, kind="stable")
