"""What a policy knows of its arms. Each function is a method of `Policy`."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..paper.constraints import SLACK, first_feasible
from .chances import beta_draws
from .verdict import Verdict

COLUMNS = ["arm", "trials", "mean"]


def evidence(policy: Any, loaded: bool = True) -> pd.DataFrame:
    """arm, trials and mean, for `make_policy(evidence=)`. `loaded=False` leaves out what it was started with."""
    seen = dict(zip(policy.arms, zip(policy.received.tolist(), policy.reward_sums.tolist(), strict=True), strict=True))
    rows = []
    for arm in policy._all_costs:
        start = policy._loaded.get(arm, (0, 0.0))
        trials, total = np.subtract(seen.get(arm, start), 0 if loaded else start)
        if trials > 0:
            rows.append((arm, trials, total / trials if policy.sigma else min(max(total / trials, 0), 1)))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"trials": "int64", "mean": float})


def statuses(policy: Any) -> list[str]:
    """A word or two on each arm. By default, how it stands against the threshold if the means were exact."""
    known, threshold = policy.received > 0, policy.constraint.threshold_for(policy.arms, policy.means) - SLACK
    words = np.where(policy.means >= threshold, "looks feasible", "looks infeasible")
    words[np.arange(len(words)) == first_feasible(np.where(known, policy.means, -np.inf), threshold)] = "looks optimal"
    return np.where(known, words, "no reward yet").tolist()


def to_frame(policy: Any) -> pd.DataFrame:
    """Each arm's pulls, rewards, mean, status and 95% interval (Wilson's). Only `decide` is safe to stop on."""
    count, z = np.where(policy.received > 0, policy.received, np.nan), 1.96
    centre = mean = policy.reward_sums / count
    if policy.sigma is None:
        centre = (policy.reward_sums + z**2 / 2) / (count + z**2)
        radius = z * np.sqrt(count * mean * (1 - mean) + z**2 / 4) / (count + z**2)
    else:  # Gaussian arms get the normal interval.
        radius = z * policy.sigma / np.sqrt(count)
    status = ["silent" if arm in policy._server.traffic.silent else word for arm, word in enumerate(policy.statuses())]
    rows = pd.DataFrame({"arm": policy.arms, "cost": policy.costs, "pulls": policy.sent, "rewards": policy.received})
    return rows.assign(mean=mean, low=centre - radius, high=centre + radius, status=status)


def decide(policy: Any, delta: float = 0.01) -> Verdict:
    """The verdict on the rewards so far. It is safe to ask as often as you like."""
    if policy.sigma is not None:
        raise ValueError("a verdict needs rewards in [0, 1], not Gaussian arms")
    trials, means = policy.received.copy(), policy.means
    draws = partial(beta_draws, trials, means)
    return Verdict(policy.arms, policy.costs, trials, means, policy.constraint, delta, draws)
