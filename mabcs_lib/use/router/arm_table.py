"""A live policy's arms as a table."""

from collections.abc import Container

import numpy as np
import pandas as pd

from ...paper.policies.rule import Rule

Z = 1.96  # Standard errors on either side of a 95% interval.


def arm_table(rule: Rule, silent: Container[int]) -> pd.DataFrame:
    """See `Policy.to_frame`."""
    count = np.where(rule.received > 0, rule.received, np.nan)
    mean = rule.reward_sums / count
    if rule.sigma is None:  # Wilson's interval.
        centre = (rule.reward_sums + Z**2 / 2) / (count + Z**2)
        radius = Z * np.sqrt(count * mean * (1 - mean) + Z**2 / 4) / (count + Z**2)
    else:
        centre = mean
        radius = Z * rule.sigma / np.sqrt(count)
    status = ["silent" if arm in silent else word for arm, word in enumerate(rule.statuses())]
    rows = pd.DataFrame({"arm": rule.arms, "cost": rule.costs, "pulls": rule.sent, "rewards": rule.received})
    return rows.assign(mean=mean, low=centre - radius, high=centre + radius, status=status)
