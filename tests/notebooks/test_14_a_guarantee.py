"""What notebook 14 says in prose, and does not show by an experiment."""

import pandas as pd
import pytest

import mabcs_lib as mabcs


def mean_regret(name, alpha, policies):
    instance = mabcs.load_instance(name)
    runs = mabcs.sweep(instance, mabcs.SubsidizedBest(alpha), policies, 1e6, n_jobs=1, independent=True)
    return runs.groupby("policy")["total_regret"].mean()


@pytest.mark.parametrize(
    ("name", "alpha"),
    [("movielens", 0.05), ("movielens", 0.1), ("movielens", 0.25), ("swe-bench", 0.05), ("swe-bench", 0.25)],
)
def test_cs_lucb_has_at_least_a_few_times_the_regret_of_cs_imed(name, alpha):
    regret = mean_regret(name, alpha, ["cs-lucb", "cs-imed"])
    assert regret["cs-lucb"] > 2.5 * regret["cs-imed"]


def test_at_the_papers_risk_cs_lucb_can_lose_to_pe_cs():
    strict = mabcs.with_options("cs-lucb", "strict", delta=1e-6)
    regret = mean_regret("movielens", 0.1, ["pe-cs", strict])
    assert regret["strict"] > regret["pe-cs"]


def test_the_worst_loss_holds_where_failures_are_few_and_one_sided():
    """The reference never fails, and the cheap arm fails 3 tasks in 100. Ordinary bounds are too low here."""
    for failures in range(10):
        sheet = pd.DataFrame({"cheap": [0] * failures + [1] * (100 - failures), "expensive": 1})
        evaluation = mabcs.Instance.from_frame(sheet, costs={"cheap": 1, "expensive": 2})
        table = mabcs.decide(evaluation, mabcs.KnownReference("expensive")).table.set_index("arm")
        assert table.loc["cheap", "worst_loss"] >= 0.03
