import numpy as np
import pytest

from tests import plain
from tests.helpers import CONSTRAINTS, THREE_ARMS, largest_z_score, new_policy, step_through

RUNS = 10_000


@pytest.mark.slow
def test_live_thompson_sampling_matches_a_plain_loop_on_fractional_rewards():
    tape, horizon = np.tile(THREE_ARMS.means[:, None], 100), 100
    live = [
        step_through(new_policy("cs-ts", THREE_ARMS, CONSTRAINTS[0], horizon, seed), tape, [horizon])[0]
        for seed in range(1000)
    ]
    theirs = plain.cs_ts_compiled(np.random.default_rng(0), THREE_ARMS.means, 0.8, horizon, RUNS)
    assert largest_z_score(np.array(live), theirs) < 4
