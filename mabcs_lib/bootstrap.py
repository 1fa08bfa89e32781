"""Uncertainty by resampling: of a mean over runs, and of which arm is optimal."""

from collections import Counter

import numpy as np
import pandas as pd

from .checks import real_number, whole_number
from .constraints import SLACK, Constraint
from .instance import Instance


def intervals(
    table: pd.DataFrame,
    value: str,
    by: str | list[str] = "policy",
    confidence: float = 0.95,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """For each group of runs: the mean of `value`, its percentile bootstrap interval, the worst run and the count."""
    tail, resamples = (1 - real_number("confidence", confidence, 0, 1)) / 2, whole_number("resamples", resamples)

    def ends(runs: pd.Series) -> np.ndarray:
        # Every group gets the same stream, so a band is smooth in time and does not depend on the other groups.
        means = np.random.default_rng(seed).choice(runs.to_numpy(), (resamples, len(runs))).mean(axis=1)
        return np.quantile(means, [tail, 1 - tail])

    groups = table.groupby(by, sort=False, dropna=False)[value]
    summary = groups.agg(mean="mean", worst="max", runs="size")
    summary[["low", "high"]] = np.stack(groups.apply(ends).to_list())
    return summary[["mean", "low", "high", "worst", "runs"]].reset_index()


def bootstrap_optimal_arm(
    instance: Instance, constraint: Constraint, resamples: int = 10_000, seed: int = 0
) -> pd.Series:
    """How often each arm is optimal when every arm's `trials` are drawn again, independently of the other arms."""
    if instance.trials is None or instance.sigma is not None:
        raise ValueError("the instance needs `trials`, the number of rewards in [0, 1] behind each mean")
    rng, resamples = np.random.default_rng(seed), whole_number("resamples", resamples)
    laws = zip(instance.trials, instance.values, instance.probabilities, strict=True)
    means = np.transpose([(rng.multinomial(n, p / p.sum(), resamples) * x).sum(axis=1) / n for n, x, p in laws])
    feasible = (row >= constraint.threshold_for(instance.names, row) - SLACK for row in means)
    wins = Counter(instance.names[row.argmax()] if row.any() else "(none is feasible)" for row in feasible)
    return pd.Series(dict(wins.most_common()), name="share").rename_axis("arm") / resamples
