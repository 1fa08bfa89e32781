"""The next run, and the tasks needed."""

import math

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, words
from tests.practice.verdicts.helpers import FIVE_POINTS, GEMINI, OPUS, SONNET, SWE, SWE_COSTS, SWE_TASKS, sheet


def run_of(verdict):
    return dict(zip(verdict.next_run["arm"], verdict.next_run["tasks"], strict=True))


def test_a_worst_loss_goes_by_the_arms_name():
    verdict = mabcs.decide(SWE, mabcs.KnownReference(SONNET))
    assert verdict.worst_loss(GEMINI) == pytest.approx(0.0576, abs=1e-4)
    with pytest.raises(ValueError, match="'medium' is none of"):
        verdict.worst_loss("medium")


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


def test_the_cheapest_safe_arm_runs_too_where_tasks_are_shared():
    task = np.arange(2000)
    rewards = np.column_stack([task >= 370, task >= 220, task >= 200])
    paired = mabcs.decide(sheet(rewards), mabcs.KnownReference(2, 0.1))
    assert (paired.arm, paired.safe, paired.to_test, list(run_of(paired))) == (0, 1, [0, 1, 2], [0, 1, 2])
    apart = mabcs.decide(mabcs.Instance(paired.means, [1, 2, 3], trials=[4000] * 3), mabcs.KnownReference(2, 0.1))
    assert (apart.arm, apart.safe, apart.to_test, list(run_of(apart))) == (0, 1, [0, 2], [0, 2])
