"""From an evaluation, or from a live policy's rewards, to a verdict."""

import math
from functools import partial

import numpy as np
import pandas as pd

from ...paper.checks import InputError, whole_number
from ...paper.constraints import Constraint
from ...paper.instance import Instance
from ...paper.policies.rule import Rule
from ...paper.simulator.results import Problem
from ..files.advice import ColumnError
from ..files.origin import Origin
from ..router.evidence import NOT_LOADED, Loaded
from .chances import DRAWS, beta_draws, instance_draws, shares_optimal
from .verdict import Verdict

MOST_DRAWS = 1_000_000


def decide(instance: Instance, constraint: Constraint, delta: float = 0.01) -> Verdict:
    """Which arm to use, whether that is safe, and what to test next.

    Arms are compared task by task where they shared tasks, and otherwise by their intervals. The guarantee needs the
    tasks, or each arm's rewards, to be independent draws from one source. The verdict's caveats say where the data
    itself casts doubt on that.

    Args:
        instance: An evaluation: a log, a sheet, or any instance with trials and rewards from 0 to 1.
        constraint: What is good enough. Arms after a known reference are left out.
        delta: The risk of ever being told wrongly that an arm is safe, or that the verdict is certain.

    Returns:
        The verdict, which prints as a few sentences.
    """
    Problem.checked(instance, constraint, 1)
    if instance.trials is None or instance.sigma is not None:
        needs = "a verdict needs `trials`, the number of rewards in [0, 1] behind each mean, and not Gaussian arms"
        raise ColumnError(f"{needs}. If a column holds them, name it, as in", {"trials": "n"})
    played = slice(constraint.gates(instance.names).stop)
    columns = (instance.names[played], instance.costs[played], instance.trials[played], instance.means[played])
    return Verdict(*columns, constraint, delta, partial(instance_draws, instance), instance.origin)


def bootstrap_optimal_arm(
    instance: Instance, constraint: Constraint, resamples: int = DRAWS, seed: int = 0
) -> pd.Series:
    """Each arm's chance of being optimal, by the Bayesian bootstrap. It is a guide, and no guarantee.

    Args:
        instance: An evaluation, as for `decide`. It is refused if its verdict is withheld.
        constraint: What is good enough.
        resamples: The number of draws, up to a million.
        seed: The seed of the draws. With the defaults, the chances are those of `decide`.

    Returns:
        The chances by arm, likeliest first, for the arms that have any.
    """
    verdict = decide(instance, constraint)
    if verdict.withheld:
        raise InputError(verdict.paragraphs[0])
    arms = verdict.arms
    resamples = whole_number("resamples", resamples, high=MOST_DRAWS)
    draws = instance_draws(instance, resamples, whole_number("seed", seed, 0, math.inf))
    shares = shares_optimal(draws, arms, constraint)
    chances = pd.Series(shares, [*arms, "(none is feasible)"], name="share").rename_axis("arm")
    return chances[chances > 0].sort_values(ascending=False, kind="stable")


def live_verdict(rule: Rule, loaded: Loaded, delta: float) -> Verdict:
    """See `Policy.decide`."""
    if rule.sigma is not None:
        raise ValueError("a verdict needs rewards in [0, 1], not Gaussian arms")
    trials = rule.received.copy()
    at_start = [loaded.get(arm, NOT_LOADED)[0] for arm in rule.arms]  # These say nothing of the share answered.
    origin = None
    if (rule.sent > trials).any() or any(at_start):
        pulls = pd.Series(np.maximum(rule.sent, trials) - at_start, rule.arms)
        origin = Origin(pulls, pd.Series(trials - at_start, rule.arms), is_live=True, has_evidence=any(at_start))
    draws = partial(beta_draws, trials, rule.means)
    return Verdict(rule.arms, rule.costs, trials, rule.means, rule.constraint, delta, draws, origin)
