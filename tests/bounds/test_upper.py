import pytest

import mabcs_lib as mabcs
from mabcs_lib.bounds import upper_bound
from tests.bounds.helpers import ADVENTURE, MOVIELENS


def test_upper_bounds_match_the_reference():
    assert upper_bound(MOVIELENS, ADVENTURE, 5e6)[:2] == pytest.approx((2_425_761, 33_260), abs=0.5)
    assert upper_bound(MOVIELENS, mabcs.SubsidizedBest(0.1), 5e6)[:2] == pytest.approx((2_757_689, 39_830), abs=0.5)


@pytest.mark.parametrize("policy", ["pe", "pe-cs"])
def test_mean_regret_stays_under_the_upper_bound_on_random_instances(policy):
    instances, constraints = mabcs.hard_problems(60, seed=0, known_reference=policy == "pe")
    table = mabcs.sweep(instances, constraints, policy, [1e4, 1e7, 1e12], runs=10, paired=True)
    for (index, horizon, _), row in mabcs.summarize(table, ["instance", "horizon"]).iterrows():
        bound = upper_bound(instances[index], constraints[index], horizon)
        assert row["cost_regret"] <= bound.cost
        assert row["quality_regret"] <= bound.quality
