import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib.policies.pairwise import schedule
from tests import plain
from tests.helpers import (
    new_policy,
    random_problem,
    reward_tape,
)
from tests.simulator.helpers import simulate


@pytest.mark.parametrize("horizon", [1, 5, 70, 1030, 20_000])
@pytest.mark.parametrize(
    ("name", "kappa"), [("pe", 0), ("pe-asym", 99), ("pe-asym", 1), ("pe-cs", 0), ("pe-cs-asym", 5), ("pe-cs-asym", 1)]
)
def test_elimination_follows_a_plain_reading_of_the_pseudocode(name, kappa, horizon):
    for seed in range(4):
        instance, constraint = random_problem(seed, "subsidized best" if "cs" in name else "known reference")
        tape, counts, sums = reward_tape(instance.means, horizon, seed), np.zeros(5, int), np.zeros(5)
        reference = getattr(constraint, "reference", None)
        arms = plain.elimination_arms(counts, sums, constraint.factor, horizon, reference, kappa)
        policy = new_policy(name, instance, constraint, horizon, **({"kappa": 1} if kappa == 1 else {}))
        for _, arm in zip(range(horizon), arms, strict=False):
            assert policy.select() == arm
            policy.update(arm, tape[arm, counts[arm]])
            sums[arm] += tape[arm, counts[arm]]
            counts[arm] += 1


@pytest.mark.parametrize(
    ("means", "costs", "alpha", "arm"), [([0.9, 0.5], [1, 10], 0.1, 0), ([0.7, 0.7, 0.9], [5, 1, 10], 0.6, 1)]
)
def test_pe_cs_settles_on_the_optimal_arm(means, costs, alpha, arm):
    result = simulate(mabcs.Instance(means, costs), mabcs.SubsidizedBest(alpha), "pe-cs", 5000, runs=20)
    assert (result.outcomes["final_arm"] == arm).all()


def test_the_schedule_by_hand():
    assert [quota for quota, _ in schedule(300)] == [12, 35, 94, 198, 82]
    assert schedule(300, sigma=1)[0] == (46, pytest.approx(2 * np.sqrt(np.log(300) / 92)))
