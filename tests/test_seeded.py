"""Seeded simulations and live choices of every policy, against those recorded from version 0.4.0."""

import warnings
import zlib
from collections import deque

import numpy as np

import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS, every_policy, new_policy, reference_cases

MEANS = dict(zip(THREE_ARMS.names, THREE_ARMS.means, strict=True))
KNOWN = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, trials=[30] * 3)
STARS = mabcs.Instance.from_distributions([0.2, 0.9], [[0.6, 0.4], [0.2, 0.8], [0.1, 0.9]], [1, 2, 3], "abc")
TRAFFIC = {
    "at once": {},
    "late": {"delay": 150},
    "lost": {"graded": 0.3, "delay": 5},
    "silent": {"silent": "b"},
    "excluded": {"excluding": 0.2, "delay": 3},
    "warm": {"evidence": KNOWN, "graded": 0.8, "excluding": 0.05},
}


def served(name, constraint, delay=0, graded=1, silent=None, excluding=0, evidence=None):
    """A checksum of 3,000 choices, with a restart from JSON every 700, and each arm's pulls."""
    router = new_policy(name, THREE_ARMS, constraint, 20_000, evidence=evidence)
    due, chosen = deque(), []
    for t, (luck, grading, outage, which) in enumerate(np.random.default_rng(0).random((3000, 4))):
        if t % 700 == 0:
            router = mabcs.policy_from_json(router.to_json())
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            arm = router.select("abc"[int(3 * which)] if outage < excluding else None)
        chosen.append(arm)
        due.append(arm if grading < graded and not (arm == silent and 200 < t < 2000) else None)
        if len(due) > delay and (answered := due.popleft()):
            router.update(answered, luck < MEANS[answered])
    return [zlib.crc32("".join(chosen).encode()), *map(chosen.count, "abc")]


def record(name, constraint):
    runs = [mabcs.simulate(arms, constraint, name, 200_000, runs=3, seed=1, n_jobs=1) for arms in (THREE_ARMS, STARS)]
    live = {kind: served(name, constraint, **options) for kind, options in TRAFFIC.items()}
    return {"simulated": [result.counts[0].tolist() for result in runs]} | live


@every_policy
def test_seeded_runs_and_live_choices_are_as_recorded(name, constraint):
    assert record(name, constraint) == reference_cases("seeded.json")[f"{name}, {constraint.variant}"]
