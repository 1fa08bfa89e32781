"""How likely each arm is to be optimal, by the Bayesian bootstrap (Rubin, 1981). A guide, and no guarantee.

Every observation gets an Exp(1) weight. Each arm also gets a reward of 1 and one of 0, with Gamma(½) weights, so that
3 passes of 3 are no certainty. A draw is a row of weighted means, with a column an arm.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...checks import Arm
from ...constraints import SLACK, Constraint
from ...instance import Instance

DRAWS = 10_000
DRAWS_PER_PART = 500  # This bounds the memory that the weights take.
MANY_TASKS = 10_000  # More tasks than this are dealt into groups, which keeps the bootstrap quick.
GROUPS = 1000
MANY_VALUES = 50  # An arm with more distinct rewards gets a Beta draw of the bootstrap's mean and variance.


def beta_draws(trials: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Draws for arms that are known only by their trials and means."""
    return np.random.default_rng(0).beta(trials * means + 0.5, trials * (1 - means) + 0.5, (DRAWS, len(means)))


def instance_draws(instance: Instance, count: int = DRAWS, seed: int = 0) -> np.ndarray:
    """Draws for an instance with trials. Where it knows its tasks, a task has one weight for all arms."""
    rng = np.random.default_rng(seed)
    if instance.origin.tasks is not None:
        return _task_draws(rng, instance.origin.tasks, instance.names, count)
    columns = []
    for trials, (values, shares) in zip(np.asarray(instance.trials), instance.distributions, strict=True):
        columns.append(_arm_draws(rng, values, trials * shares, count))
    return np.transpose(columns)


def _task_draws(rng: np.random.Generator, tasks: pd.DataFrame, arms: Sequence[Arm], count: int) -> np.ndarray:
    """Draws in which each group of tasks has one weight. Unless there are many tasks, each is a group of its own."""
    groups = tasks["task"].to_numpy()
    if groups.max() >= MANY_TASKS:
        shuffled = np.random.default_rng(0).permutation(groups.max() + 1)
        groups = shuffled[groups] % GROUPS
    totals = tasks.groupby([groups, "arm"], sort=False)["reward"].agg(["sum", "size"]).unstack(fill_value=0)
    sums = totals["sum"][list(arms)].to_numpy(float)  # A row a group, and a column an arm.
    counts = totals["size"][list(arms)].to_numpy(float)
    draws = []
    for start in range(0, count, DRAWS_PER_PART):
        weights = rng.standard_exponential((min(DRAWS_PER_PART, count - start), len(sums)))
        one, zero = rng.standard_gamma(0.5, (2, len(weights), len(arms)))
        draws.append((weights @ sums + one) / (weights @ counts + one + zero))
    return np.concatenate(draws)


def _arm_draws(rng: np.random.Generator, values: np.ndarray, counts: np.ndarray, draws: int) -> np.ndarray:
    """Draws of the mean of one arm, which has seen each of these rewards so many times."""
    values = np.append(values, [1, 0])
    counts = np.append(counts, [0.5, 0.5])
    if np.count_nonzero(counts) > MANY_VALUES:
        mean = np.average(values, weights=counts)
        variance = np.average((values - mean) ** 2, weights=counts)
        size = mean * (1 - mean) * (counts.sum() + 1) / variance - 1
        return rng.beta(mean * size, (1 - mean) * size, draws)
    weights = rng.standard_gamma(counts, (draws, len(counts)))  # Equal observations share one weight.
    return (weights * values).sum(axis=1) / weights.sum(axis=1)


def feasible_in(draws: np.ndarray, arms: Sequence[Arm], constraint: Constraint) -> np.ndarray:
    """Whether each of these arms (a column) is feasible in each draw (a row)."""
    terms = constraint.terms(arms)
    means = draws[:, : len(arms)]
    best_gates = means[:, terms.first_gate :].max(axis=1, initial=0, keepdims=True)
    return means >= terms.threshold(best_gates) - SLACK


def shares_optimal(feasible: np.ndarray) -> np.ndarray:
    """From `feasible_in`, the share of draws in which each arm is optimal, and last the share in which none is."""
    none = feasible.shape[1]
    winners = np.where(feasible.any(axis=1), feasible.argmax(axis=1), none)
    return np.bincount(winners, minlength=none + 1) / len(winners)
