"""Made-up instances: the paper's small families, and random ones."""

import numpy as np

from .checks import whole_number
from .constraints import Constraint, KnownReference, SubsidizedBest
from .instance import Instance


def toy_instance(cheapest_mean: float) -> Instance:
    """The paper's four-arm family, used with α = 0.2.

    Args:
        cheapest_mean: The mean of the cheapest arm, which is feasible from 0.76 up.

    Returns:
        That arm at a cost of 0.05, and arms of means 0.81, 0.95 and 0.80 at costs of 0.9, 0.9 and 1.
    """
    return Instance([cheapest_mean, 0.81, 0.95, 0.80], [0.05, 0.9, 0.9, 1])


def two_arm_instance(free_mean: float) -> Instance:
    """The family of Sinha et al., used with α = 0.1.

    Args:
        free_mean: The mean of the arm that costs nothing, which is feasible from 0.45 up.

    Returns:
        The arm "free", and the arm "paid", which has a mean of 0.5 and costs 1.
    """
    return Instance([free_mean, 0.5], [0, 1], ["free", "paid"])


def hard_problems(count: int, seed: int, known_reference: bool = False) -> tuple[list[Instance], list[Constraint]]:
    """Random instances whose cheapest arm is not feasible, each with its constraint, for `sweep(..., paired=True)`.

    All draws are uniform: 2 to 15 arms, means from 0.2 to 0.98, costs from 0 to 1 and α from 0.02 to 0.3.

    Args:
        count: How many problems to draw.
        seed: The seed of the draws.
        known_reference: Whether the most expensive arm is the reference. Otherwise the best arm sets the threshold.

    Returns:
        The instances, and their constraints in the same order.
    """
    rng = np.random.default_rng(seed)
    count = whole_number("count", count)
    instances: list[Instance] = []
    constraints: list[Constraint] = []
    while len(instances) < count:
        arms = rng.integers(2, 16)
        instance = Instance(means=rng.uniform(0.2, 0.98, arms), costs=rng.random(arms))
        alpha = rng.uniform(0.02, 0.3)
        constraint = KnownReference(instance.names[-1], alpha) if known_reference else SubsidizedBest(alpha)
        if constraint.solve(instance).optimal > 0:
            instances.append(instance)
            constraints.append(constraint)
    return instances, constraints
