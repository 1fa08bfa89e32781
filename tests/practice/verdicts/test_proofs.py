"""Verdicts on shared tasks: safety, the worst loss, and what to test next."""

import math

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib.confidence import standing
from mabcs_lib.practice.verdicts import proofs
from tests.helpers import CONSTRAINTS, words
from tests.practice.verdicts.helpers import SONNET, SWE, SWE_COSTS, SWE_TASKS, THREE, sheet


def plain_wealth(differences, floor):
    return np.mean([np.prod(1 + 0.9 / 2**k * differences / floor) for k in range(10)])


def test_two_arms_match_the_reference():
    outcomes = np.repeat([[1, 1], [0, 0], [1, 0], [0, 1]], [170, 16, 6, 8], axis=0)
    assert math.log(plain_wealth(outcomes[:, 0] - 0.9 * outcomes[:, 1], 0.9)) == pytest.approx(3.777, abs=1e-3)
    verdict = mabcs.decide(sheet(outcomes), mabcs.KnownReference(1, 0.1))
    assert (verdict.arm, verdict.safe, verdict.certain, verdict.to_test) == (0, 1, False, [0, 1])
    assert verdict.table["worst_loss"].tolist() == pytest.approx([0.1165, 0], abs=1e-4)
    assert mabcs.decide(sheet(outcomes), mabcs.KnownReference(1, 0.117)).certain


@pytest.mark.parametrize(
    ("constraint", "losses"),
    [(mabcs.SubsidizedBest(0.05), [0.3174, 0.2385, 0.0997]), (mabcs.KnownReference(SONNET), [0.2785, 0.1947, 0.0576])],
)
def test_worst_losses_on_swe_bench_match_the_reference(constraint, losses):
    table = mabcs.decide(SWE, constraint).table.set_index("arm")
    assert table.loc[THREE, "worst_loss"].tolist() == pytest.approx(losses, abs=1e-4)


@pytest.mark.parametrize(("alpha", "out", "tasks", "unpaired"), [(0.05, 16, 2060, 15_592), (0.25, 6, 2230, 9817)])
def test_arms_ruled_out_and_tasks_needed_match_the_reference(alpha, out, tasks, unpaired):
    verdict = mabcs.decide(SWE, mabcs.SubsidizedBest(alpha))
    assert (verdict.table["status"] == "ruled out").sum() == out
    assert verdict.trials_needed == pytest.approx(tasks, abs=5)
    assert mabcs.decide(mabcs.load_instance("swe-bench"), mabcs.SubsidizedBest(alpha)).trials_needed == unpaired


@pytest.mark.parametrize("seed", range(8))
def test_scores_with_gaps_follow_a_plain_reading_in_any_order_of_rows(seed):
    rng = np.random.default_rng(seed)
    scores = (rng.beta(4, 2, (400, 1)) + rng.normal(rng.uniform(-0.15, 0.1, 4), 0.1, (400, 4))).clip(0, 1)
    scores[rng.random(scores.shape) < 0.2] = np.nan
    verdict = mabcs.decide(sheet(scores), mabcs.SubsidizedBest(0.1))

    def proofs(arm, own, other, floor):
        differences = (own * scores[:, arm] + other * scores[:, gate] for gate in range(4) if gate != arm)
        return [plain_wealth(d[~np.isnan(d)], floor) >= 2 * 3 / 0.01 for d in differences]

    for arm, row in verdict.table.iterrows():
        assert row["safe"] == all(proofs(arm, 1, -0.9, 0.9))
        assert (row["status"] == "ruled out") == any(proofs(arm, -1, 0.9, 1))
        g = 1 - row["worst_loss"]
        assert all(proofs(arm, 1, -g, g))
        assert g == 1 or not all(proofs(arm, 1, -g - 1e-6, g + 1e-6))
    shuffled = mabcs.decide(sheet(rng.permutation(scores)), mabcs.SubsidizedBest(0.1))
    assert shuffled.table["worst_loss"].tolist() == pytest.approx(verdict.table["worst_loss"].tolist())


@pytest.mark.parametrize(("shared", "is_paired"), [(25, True), (24, False)])
def test_pairing_needs_a_quarter_of_the_tasks_in_common(shared, is_paired):
    rewards = np.ones((200 - shared, 2))
    rewards[100:, 0] = rewards[: 100 - shared, 1] = np.nan
    assert mabcs.decide(sheet(rewards), mabcs.SubsidizedBest(0.1)).paired == is_paired


def test_a_fixed_threshold_and_too_many_pairs_go_by_the_intervals(monkeypatch):
    fixed = mabcs.decide(SWE, mabcs.FixedThreshold(0.6))
    assert not fixed.paired and fixed.table["worst_loss"].isna().all()
    assert (fixed.table["safe"] == (fixed.table["low"] >= 0.6)).all()
    monkeypatch.setattr(proofs, "MOST_PAIRS", 500)
    assert not mabcs.decide(SWE, mabcs.SubsidizedBest(0.1)).paired


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_without_tasks_the_verdict_is_that_of_cs_lucb_and_the_worst_loss_is_where_safety_starts(constraint):
    rng, certain = np.random.default_rng(0), []
    for _ in range(100):
        arms = mabcs.Instance(rng.uniform(0.5, 1, 3), [1, 2, 3], "abc", trials=rng.integers(1, 5000, 3))
        verdict = mabcs.decide(arms, constraint)
        certain.append(verdict.certain)
        assert verdict.certain == standing(verdict.low, verdict.high, constraint.terms(arms.names))[2]
        assert bool(verdict.to_test) != verdict.certain
        if not isinstance(constraint, mabcs.FixedThreshold):
            assert (verdict.table["safe"] == (verdict.table["worst_loss"] <= 0.2)).all()
    assert 10 < sum(certain) < 90


def test_a_safe_arm_is_used_even_if_its_total_looks_poor():
    rewards = np.repeat([[0.503, 0.5], [np.nan, 0.515]], 5000, axis=0)
    verdict = mabcs.decide(sheet(rewards), mabcs.KnownReference(1))
    assert verdict.means[0] < verdict.threshold and verdict.arm == verdict.safe == 0


def test_an_only_arm_loses_nothing():
    alone = mabcs.decide(sheet([0.5, 1]), mabcs.SubsidizedBest(0))
    assert (alone.safe, alone.certain, alone.table["worst_loss"][0]) == (0, True, 0)


def bill_until_certain(constraint, seed, only_to_test):
    """Start from 100 resampled tasks, and add a third each time."""
    rng, tasks, wanted = np.random.default_rng(seed), pd.DataFrame(), list(SWE.names)
    while wanted:
        new = SWE_TASKS.iloc[rng.integers(500, size=max(100, len(tasks) // 3))]
        tasks = pd.concat([tasks, new[wanted] if only_to_test else new])
        verdict = mabcs.decide(mabcs.Instance.from_frame(tasks, costs=SWE_COSTS), constraint)
        wanted = verdict.to_test
        assert len(tasks) < 100_000
    assert verdict.certain and verdict.arm == constraint.optimal_arm(SWE)
    return verdict.trials @ verdict.costs


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0.05, 0.25])
def test_running_only_to_test_reaches_the_right_verdict_for_far_less(alpha):
    bills = [[bill_until_certain(mabcs.SubsidizedBest(alpha), seed, only) for seed in range(7)] for only in (0, 1)]
    assert np.median(bills[0]) >= 2.5 * np.median(bills[1])


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_running_only_to_test_settles_totals_too(constraint):
    rng = np.random.default_rng(0)
    for _ in range(30):
        means = rng.choice([0.3, 0.5, 0.6, 0.82, 0.9], 3)
        trials, wins, wanted = np.zeros(3), np.zeros(3), list("abc")
        while wanted:
            more = np.isin(list("abc"), wanted) * (5 + trials // 4).astype(int)
            trials += more
            wins += rng.binomial(more, means)
            verdict = mabcs.decide(mabcs.Instance(wins / trials, [1, 2, 3], "abc", trials=trials), constraint)
            wanted = verdict.to_test
            assert trials.max() < 1e7
        assert verdict.certain


@pytest.mark.slow
def test_looking_after_every_batch_seldom_gives_a_wrong_safe_but_would_with_a_lower_goal(monkeypatch):
    """The cheap arm is just under the threshold. A goal of 1.5 in place of B = 20 shows that this test can fail."""

    def wrongly_safe(runs):
        rng, wrong = np.random.default_rng(0), 0
        for _ in range(runs):
            rewards = rng.random((1600, 2)) < [0.7199, 0.8]
            sizes = (25, 50, 100, 200, 400, 800, 1600)
            looks = (mabcs.decide(sheet(rewards[:size]), mabcs.KnownReference(1, 0.1), 0.1) for size in sizes)
            wrong += any(look.safe == 0 or (look.certain and look.arm == 0) for look in looks)
        return wrong / runs

    assert wrongly_safe(60) <= 0.1
    monkeypatch.setattr(proofs.PairedTest, "_is_proof", lambda _, logs: np.exp(logs).mean(axis=-1) >= 1.5)
    assert wrongly_safe(60) > 0.1


def test_with_gaps_the_tasks_needed_are_called_shared():
    rewards = np.tile([[1.0, 1]] * 4 + [[0, 0]], (200, 1))
    rewards[:375, 0] = rewards[625:, 1] = np.nan
    verdict = mabcs.decide(sheet(rewards), mabcs.KnownReference(1, 0.03))
    assert 250 < verdict.trials_needed < 625 and f"{round(verdict.trials_needed, -1)} shared tasks in all" in words(
        verdict
    )
    assert "uses only the shared tasks" in verdict.caveats[0]
