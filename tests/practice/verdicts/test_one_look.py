import numpy as np
import pytest
from scipy import stats

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS
from tests.practice.verdicts.helpers import FIVE_POINTS, SONNET, SWE, THREE, sheet


@pytest.mark.parametrize(
    ("constraint", "losses"),
    [(mabcs.SubsidizedBest(0.05), [0.2798, 0.2059, 0.0733]), (mabcs.KnownReference(SONNET), [0.2396, 0.1619, 0.0288])],
)
def test_one_look_losses_match_the_reference(constraint, losses):
    table = mabcs.decide(SWE, constraint).table.set_index("arm")
    assert table.loc[THREE, "one_look_loss"].tolist() == pytest.approx(losses, abs=0.0001)
    assert table["one_look_loss"].between(0, table["worst_loss"]).all()


def one_look(evaluation, delta=0.01):
    return mabcs.decide(evaluation, mabcs.KnownReference(1), delta).table["one_look_loss"][0]


def pair(both, only_arm, only_gate, neither):
    return sheet(np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [both, only_arm, only_gate, neither], axis=0))


@pytest.mark.parametrize(
    ("evaluation", "loss"),
    [
        (pair(30, 0, 0, 0), 0.142304),
        (pair(291, 0, 9, 0), 0.061593),
        (pair(80, 5, 10, 5), 0.168076),
        (pair(15_000, 900, 1000, 3100), 0.012618),
        (pair(0, 0, 0, 50), 1),
        (pair(0, 20, 0, 0), 0),
        (sheet(np.tile([[0.9, 1], [0.5, 0.6], [1, 0.8], [0.7, 0.7]], (25, 1))), 0.066096),
        (mabcs.Instance([340 / 400, 364 / 400], [1, 2], trials=[400, 400]), 0.125351),
        (mabcs.Instance([291 / 300, 1], [1, 2], trials=[300, 300]), 0.061593),
    ],
)
def test_one_look_losses_of_two_arms_match_the_reference(evaluation, loss):
    assert one_look(evaluation) == pytest.approx(loss, abs=1e-5)


@pytest.mark.parametrize("tasks", [3, 40])
def test_the_one_look_loss_of_distinct_scores_is_the_quantile_of_its_definition(tasks):
    rng = np.random.default_rng(0)
    rewards = rng.beta([5, 7], 2, (tasks, 2))
    weights = rng.standard_exponential((200_000, tasks + 1))
    ratios = weights[:, 1:] @ rewards[:, 0] / (weights[:, 1:] @ rewards[:, 1] + weights[:, 0])
    assert (ratios <= 1 - one_look(sheet(rewards), 0.05)).mean() == pytest.approx(0.05, abs=0.002)


def test_an_unpaired_gate_that_looks_worse_counts_if_it_has_few_trials():
    def loss(*gates):
        means, trials = zip((0.8, 5000), *gates, strict=True)
        arms = mabcs.Instance(means, range(len(means)), trials=trials)
        return mabcs.decide(arms, CONSTRAINTS[0], 0.01 * len(gates)).table["one_look_loss"][0]

    assert loss((0.85, 5000), (0.8, 20)) == pytest.approx(loss((0.8, 20))) != pytest.approx(loss((0.85, 5000)))


def test_the_one_look_loss_keeps_its_risk_where_failures_are_few_and_one_sided():
    """An exact sum, for a reference that never fails and an arm that fails 3 tasks in 100."""
    for tasks in (30, 100, 300):
        too_low = [failures for failures in range(10) if one_look(pair(tasks - failures, 0, failures, 0)) < 0.03]
        assert stats.binom.pmf(too_low, tasks, 0.03).sum() <= 0.01
    assert too_low == [0, 1, 2]


def test_without_a_rival_the_one_look_loss_is_the_worst_loss():
    assert mabcs.decide(SWE, FIVE_POINTS).table["one_look_loss"].iloc[-1] == 0
    assert mabcs.decide(sheet([0.5, 1]), mabcs.SubsidizedBest(0)).table["one_look_loss"].tolist() == [0]
    assert mabcs.decide(SWE, mabcs.FixedThreshold(0.7)).table["one_look_loss"].isna().all()
