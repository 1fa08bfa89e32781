"""The next run, the tasks needed and the one-look loss."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import CONSTRAINTS, words
from scipy import stats
from test_paired import GEMINI, SONNET, SWE, SWE_COSTS, SWE_TASKS, THREE, sheet

import mabcs_lib as mabcs

OPUS = "Claude 4.5 Opus medium (20251101)"
FIVE_POINTS = mabcs.KnownReference(OPUS, 0.05 / 0.744)


def run_of(verdict):
    return dict(zip(verdict.next_run["arm"], verdict.next_run["tasks"], strict=True))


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


def test_a_worst_loss_goes_by_the_arms_name():
    verdict = mabcs.decide(SWE, mabcs.KnownReference(SONNET))
    assert verdict.worst_loss(GEMINI) == pytest.approx(0.0576, abs=1e-4)
    with pytest.raises(ValueError, match="'medium' is none of"):
        verdict.worst_loss("medium")


def test_without_a_rival_the_one_look_loss_is_the_worst_loss():
    assert mabcs.decide(SWE, FIVE_POINTS).table["one_look_loss"].iloc[-1] == 0
    assert mabcs.decide(sheet([0.5, 1]), mabcs.SubsidizedBest(0)).table["one_look_loss"].tolist() == [0]
    assert mabcs.decide(SWE, mabcs.FixedThreshold(0.7)).table["one_look_loss"].isna().all()


def test_next_runs_match_the_reference():
    verdict = mabcs.decide(SWE, mabcs.KnownReference(SONNET, 0.05))
    assert run_of(verdict) == {GEMINI: 72, SONNET: 72}
    assert f"72 of {GEMINI}; 72 of {SONNET}. If each had about 570 shared tasks in all" in words(verdict)
    assert "the margin is 5%" in words(verdict)
    verdict = mabcs.decide(SWE, FIVE_POINTS)
    assert run_of(verdict) == {GEMINI: 500, OPUS: 500}
    assert verdict.next_run["cost"].sum() == pytest.approx(591, abs=0.5)


@pytest.mark.parametrize(("own", "expected"), [(200, {0: 1800}), (50, {0: 950}), (2000, {0: 2000, 1: 2000})])
def test_a_run_buys_no_task_twice_and_grows_by_steps(own, expected):
    rewards = np.tile([[1.0, 1]] * 8 + [[1, 0], [0, 1]], (200, 1))
    rewards[own:, 0] = np.nan
    assert run_of(mabcs.decide(sheet(rewards), mabcs.KnownReference(1, 0.005))) == expected


def test_without_tasks_a_run_evens_out_the_trials_and_is_empty_once_certain():
    def verdict(trials):
        return mabcs.decide(mabcs.Instance([0.5, 0.8, 0.85], [1, 2, 3], "abc", trials=trials), CONSTRAINTS[0])

    assert run_of(verdict([60, 5, 60])) == {"b": 55}
    assert run_of(verdict([500, 5, 60])) == {"b": 95, "c": 40}
    assert run_of(verdict([5, 5, 5])) == {"a": 20, "b": 20, "c": 20}
    assert list(verdict([9999] * 3).next_run) == ["arm", "tasks", "cost"] and run_of(verdict([9999] * 3)) == {}


def test_at_a_tie_the_run_comes_with_a_warning():
    tied = mabcs.decide(mabcs.Instance([0.72, 0.9], [1, 2], trials=[1000] * 2), CONSTRAINTS[0])
    assert tied.trials_needed == math.inf and run_of(tied) == {0: 1000, 1: 1000}
    assert "no run may settle it" in words(tied)


def follow_next_run(seed):
    """The bill after the first 200 resampled tasks, until a cheaper model is safe."""
    truth = SWE_TASKS.sample(40_000, replace=True, random_state=seed, ignore_index=True)
    has_run = pd.DataFrame(False, truth.index, truth.columns)
    has_run.iloc[:200] = True
    bill = 0
    while True:
        seen = truth.where(has_run)[has_run.any(axis=1)]
        verdict = mabcs.decide(mabcs.Instance.from_frame(seen, costs=SWE_COSTS), FIVE_POINTS)
        assert verdict.paired and not verdict.withheld
        if verdict.safe != OPUS:
            assert verdict.safe == GEMINI
            return bill
        bill += verdict.next_run["cost"].sum()
        for arm, tasks in run_of(verdict).items():  # Each arm has run a prefix, so the first it lacks are the most run.
            has_run.loc[has_run.index[~has_run[arm]][:tasks], arm] = True


def test_following_the_next_run_keeps_the_pairing_and_reaches_a_safe_switch():
    assert np.median([follow_next_run(seed) for seed in range(5)]) < 4000


def test_testing_further_keeps_the_pairing_and_brings_no_arm_back():
    rng, tasks, out = np.random.default_rng(0), SWE_TASKS, set()
    for _ in range(3):
        verdict = mabcs.decide(mabcs.Instance.from_frame(tasks, costs=SWE_COSTS), mabcs.SubsidizedBest(0.11))
        now_out = set(verdict.table.query("status == 'ruled out'")["arm"])
        assert verdict.paired and out <= now_out and now_out
        out = now_out
        tasks = pd.concat([tasks, SWE_TASKS.iloc[rng.integers(500, size=8000)][verdict.to_test]])


def test_an_arm_needs_many_shared_tasks_with_one_gate_only():
    rewards = np.ones((2100, 3))
    rewards[1100:, 0] = rewards[100:1100, 1] = np.nan
    assert mabcs.decide(sheet(rewards), mabcs.SubsidizedBest(0.1)).paired
    rewards[:100, 1] = np.nan
    assert not mabcs.decide(sheet(rewards), mabcs.SubsidizedBest(0.1)).paired


def test_the_tasks_needed_do_not_rule_an_arm_out_again():
    rewards = np.ones((3500, 3))
    rewards[::7, 0] = 0
    rewards[25:, 1] = np.nan
    with_poor, without = (mabcs.decide(sheet(rewards[:, k:]), mabcs.KnownReference(2 - k, 0.1)) for k in (0, 1))
    assert with_poor.table["status"][0] == "ruled out"
    assert without.trials_needed <= with_poor.trials_needed < 100
