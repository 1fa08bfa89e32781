import numpy as np
import pytest

import mabcs_lib as mabcs


def test_pe_cs_has_seven_times_the_regret_of_cs_lucb_on_hard_instances():
    table = mabcs.sweep(*mabcs.hard_problems(200, 0), ["pe-cs", "cs-lucb"], 1e6, 5, paired=True, independent=True)
    assert mabcs.head_to_head(table, "cs-lucb").loc["pe-cs", "geometric_mean"] >= 7


@pytest.mark.parametrize(
    ("name", "alpha", "mean", "deviation"),
    [
        ("movielens", 0.05, 10_580, 1_840),
        ("movielens", 0.10, 139_600, 34_700),
        ("movielens", 0.25, 3_680, 730),
        ("goodreads", 0.05, 201_100, 55_500),
        ("swe-bench", 0.05, 6_720, 1_270),
        ("swe-bench", 0.25, 12_200, 2_800),
    ],
)
def test_the_regret_of_cs_lucb(name, alpha, mean, deviation):
    runs = mabcs.simulate(mabcs.load_instance(name), mabcs.SubsidizedBest(alpha), "cs-lucb", 5e6, runs=300).outcomes
    assert abs(runs["total_regret"].mean() - mean) <= 4 * np.sqrt((deviation**2 + runs["total_regret"].var()) / 300)
