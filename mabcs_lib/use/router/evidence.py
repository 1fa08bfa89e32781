"""Evidence, a table of trials and means: into a new rule, and out of one that has served."""

import numpy as np
import pandas as pd

from ...paper.checks import Arm, plain, real_number, unit_reward, whole_number
from ...paper.policies.rule import Rule
from ..files.names import refuse_strangers, spelling, unmatched

COLUMNS = ["arm", "trials", "mean"]
Loaded = dict[Arm, tuple[int, float]]  # The trials and the reward sum of each arm that a rule was started with.
NOT_LOADED = (0, 0.0)


def load_evidence(rule: Rule, rows: pd.DataFrame) -> Loaded:
    """Start a new rule from a table of evidence. Rows of one arm are pooled."""
    if missing := [column for column in COLUMNS if column not in rows]:
        raise ValueError(f"evidence needs the columns {COLUMNS}, but lacks {missing}")
    checked_mean = unit_reward if rule.sigma is None else real_number
    arms = {spelling(arm): arm for arm in rule.offered_costs}  # A file's "101" is the arm 101.
    loaded: Loaded = {}
    for name, trials, mean in rows[COLUMNS].itertuples(index=False):
        arm = arms.get(spelling(name), plain(name))
        trials = whole_number(f"the trials of arm {arm!r} in evidence", trials, low=0)
        total = trials * checked_mean(f"the mean of arm {arm!r} in evidence", mean) if trials else 0.0
        earlier_trials, earlier_total = loaded.get(arm, NOT_LOADED)
        loaded[arm] = (earlier_trials + trials, earlier_total + total)

    # An arm that is not on offer is retired, unless that looks like a mistake.
    offered = list(rule.offered_costs)
    retired = unmatched(loaded, offered)
    folded = {name.casefold() for name in arms}
    miscased = [arm for arm in retired if spelling(arm).casefold() in folded]
    refuse_strangers(miscased if len(retired) < len(loaded) else retired, "evidence", offered)
    for position, arm in enumerate(rule.arms):
        trials, total = loaded.get(arm, NOT_LOADED)
        if trials:
            rule.sent[position] += trials
            rule.observe(position, trials, total)
    return loaded


def evidence_table(rule: Rule, loaded: Loaded, with_loaded: bool) -> pd.DataFrame:
    """See `Policy.evidence`."""
    rows = []
    for position, arm in enumerate(rule.offered_costs):
        start = loaded.get(arm, NOT_LOADED)
        is_played = position < len(rule.arms)
        now = (rule.received[position], rule.reward_sums[position]) if is_played else start
        trials, total = now if with_loaded else np.subtract(now, start)
        if trials > 0:
            mean = total / trials
            rows.append((arm, trials, mean if rule.sigma else min(max(mean, 0), 1)))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"trials": "int64", "mean": float})
