"""What a policy knows of its arms: loading it, listing it, and judging by it."""

from typing import Any

import numpy as np
import pandas as pd

from ..paper.checks import Arm, plain, real_number, unit_reward, whole_number
from ..paper.constraints import SLACK
from .chances import beta_draws
from .verdict import Verdict

Totals = dict[Arm, tuple[int, float]]  # Each arm's trials and reward sum.
COLUMNS = ["arm", "trials", "mean"]


def load(policy: Any, rows: pd.DataFrame) -> None:
    """Start a new policy from a table of evidence. Rows of one arm are pooled."""
    if missing := [column for column in COLUMNS if column not in rows]:
        raise ValueError(f"evidence needs the columns {COLUMNS}, but lacks {missing}")
    checked_mean = unit_reward if policy.sigma is None else real_number
    for arm, trials, mean in rows[COLUMNS].itertuples(index=False):
        trials = whole_number(f"the trials of arm {arm!r} in evidence", trials, low=0)
        total = trials * checked_mean(f"the mean of arm {arm!r} in evidence", mean) if trials else 0.0
        earlier_trials, earlier_total = policy._loaded.get(arm, (0, 0.0))
        policy._loaded[plain(arm)] = (earlier_trials + trials, earlier_total + total)
    for position, arm in enumerate(policy.arms):
        trials, total = policy._loaded.get(arm, (0, 0.0))
        if trials:
            policy.sent[position] += trials
            policy.observe(position, trials, total)


def table(policy: Any, loaded: bool) -> pd.DataFrame:
    """See `Policy.evidence`."""
    seen = dict(zip(policy.arms, zip(policy.received.tolist(), policy.reward_sums.tolist(), strict=True), strict=True))
    rows = []
    for arm in policy._all_costs:
        start = policy._loaded.get(arm, (0, 0.0))
        trials, total = np.subtract(seen.get(arm, start), 0 if loaded else start)
        if trials > 0:
            rows.append((arm, trials, total / trials if policy.sigma else min(max(total / trials, 0), 1)))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"trials": "int64", "mean": float})


def standings(policy: Any) -> list[str]:
    """See `Policy.statuses`."""
    known, threshold = policy.received > 0, policy.constraint.threshold_for(policy.arms, policy.means)
    feasible = known & (policy.means >= threshold - SLACK)
    words = np.where(feasible, "looks feasible", np.where(known, "looks infeasible", "no reward yet")).tolist()
    if feasible.any():
        words[feasible.argmax()] = "looks optimal"
    return words


def overview(policy: Any) -> pd.DataFrame:
    """See `Policy.to_frame`. Gaussian arms get the normal interval."""
    count, z = np.where(policy.received > 0, policy.received, np.nan), 1.96
    centre = mean = policy.reward_sums / count
    if policy.sigma is None:
        centre = (policy.reward_sums + z**2 / 2) / (count + z**2)
        radius = z * np.sqrt(count * mean * (1 - mean) + z**2 / 4) / (count + z**2)
    else:
        radius = z * policy.sigma / np.sqrt(count)
    status = ["silent" if arm in policy._server.traffic.silent else word for arm, word in enumerate(policy.statuses())]
    rows = pd.DataFrame({"arm": policy.arms, "cost": policy.costs, "pulls": policy.sent, "rewards": policy.received})
    return rows.assign(mean=mean, low=centre - radius, high=centre + radius, status=status)


def verdict(policy: Any, delta: float) -> Verdict:
    """See `Policy.decide`."""
    if policy.sigma is not None:
        raise ValueError("a verdict needs rewards in [0, 1], not Gaussian arms")
    trials, means = policy.received.copy(), policy.means
    return Verdict(
        policy.arms, policy.costs, trials, means, policy.constraint, delta, lambda: beta_draws(trials, means)
    )
