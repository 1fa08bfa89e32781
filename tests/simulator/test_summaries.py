import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs

RUNS = pd.DataFrame(
    [
        ("x", "ours", 1, False),
        ("x", "ours", 3, True),
        ("x", "theirs", 16, False),
        ("y", "ours", 10, False),
        ("y", "theirs", 5, False),
    ],
    columns=["instance", "policy", "total_regret", "wrong_arm"],
).assign(threshold=0.5, cost_regret=0, quality_regret=0, cheapest_is_optimal=False)


def test_a_policy_pays_from_the_horizon_after_its_last_failure():
    rows = [("p", 10, 5, 9), ("p", 100, 50, 60), ("p", 1000, 500, 800)]
    rows += [("q", t, 2 * t, t) for t in (10, 100, 1000)] + [("always best", t, t, 0.9 * t) for t in (10, 100, 1000)]
    table = pd.DataFrame(rows, columns=["policy", "horizon", "spend", "reward"])
    saved = mabcs.savings(table.assign(instance=0, variant="", threshold=0.75))
    assert saved.query("policy == 'p'")["spend_share"].tolist() == [0.5] * 3
    assert mabcs.break_even(saved).fillna(-1).to_dict() == {"p": 1000, "q": -1}


def test_side_by_side_has_the_mean_the_worst_run_and_the_share_of_wrong_arms():
    row = mabcs.side_by_side(RUNS, "instance").loc[("x", False)].xs("ours", level="policy")
    assert row.to_dict() == {"total_regret": 2, "worst_run": 3, "wrong_arm": 0.5}


def test_head_to_head_compares_means_instance_by_instance():
    row = mabcs.head_to_head(RUNS, "ours").loc["theirs"].drop(["low", "high"]).to_dict()
    assert row == pytest.approx({"geometric_mean": 2, "least": 0.5, "greatest": 8, "loses": 0.5, "left_out": 0})


def test_savings_count_the_runs_that_pay():
    rows = [("p", 50, 80), ("p", 50, 80), ("p", 50, 70), ("p", 100, 90), ("always best", 100, 90)]
    table = pd.DataFrame(rows, columns=["policy", "spend", "reward"]).assign(horizon=100, threshold=0.75)
    assert mabcs.savings(table)[["pays", "runs_paying"]].to_numpy().tolist() == [[True, 0.5], [False, 0]]


ALIKE = [mabcs.Instance([0.5 + step / 1000, 0.8], [0, 1]) for step in range(30)]


@pytest.mark.slow
def test_copies_of_a_policy_differ_by_chance_alone_in_a_default_sweep():
    copies = [mabcs.with_options("cs-lucb", f"copy {number}") for number in range(24)]
    table = mabcs.sweep(ALIKE, mabcs.FixedThreshold(0.7), copies, 2000, runs=2)
    duels = pd.concat(mabcs.head_to_head(table, copy.label) for copy in copies)
    assert ((duels["low"] > 1) | (duels["high"] < 1)).mean() < 0.15


def duel(theirs, ours):
    """The row of `head_to_head` for these mean regrets, an instance each."""
    table = pd.DataFrame({"theirs": theirs, "ours": ours}).rename_axis(index="instance", columns="policy")
    return mabcs.head_to_head(table.stack().dropna().reset_index(name="total_regret"), "ours").loc["theirs"]


def test_the_interval_of_a_ratio_is_that_of_its_logarithm_and_may_reach_below_one():
    logs = np.array([0.1, 0.2, 1.5])
    ends = mabcs.intervals(pd.DataFrame({"policy": "p", "x": logs - 9}), "x").loc[0, ["low", "high"]].astype(float) + 9
    row = duel(np.exp(logs), 1)
    assert row[["low", "high"]].tolist() == pytest.approx(np.exp(ends).tolist())
    assert row["low"] < 1


def test_one_instance_gives_a_ratio_and_no_interval():
    row = duel([1.27], [1])
    assert row["geometric_mean"] == pytest.approx(1.27)
    assert row[["low", "high"]].isna().all()


@pytest.mark.parametrize(("theirs", "ours", "loses"), [(0, 5, 2 / 9), (5, 0, 1 / 9), (0, 0, 1 / 9), (np.nan, 5, 1 / 8)])
def test_a_problem_without_a_ratio_is_left_out_and_counted(theirs, ours, loses):
    eight = duel(range(1, 9), [2] * 8)
    nine = duel([*range(1, 9), theirs], [2] * 8 + [ours])
    assert np.isfinite(nine).all()
    assert nine.to_dict() == pytest.approx(eight.to_dict() | {"left_out": 1, "loses": loses})


@pytest.mark.parametrize("cheap_mean", [0.1, 0.8, 0.899])
def test_with_no_subsidy_no_policy_pays_by_a_loss_too_small_to_see(cheap_mean):
    arms = mabcs.Instance([cheap_mean, 0.9], [1, 5])
    horizons = [1e9, 1e12, 1e14, 1e15]
    table = mabcs.sweep(arms, mabcs.SubsidizedBest(0), ["pe-cs", "cs-imed"], horizons, runs=3, yardsticks=True)
    assert not mabcs.savings(table)[["pays", "runs_paying"]].any(axis=None)


def test_an_arm_that_ties_the_threshold_pays_at_any_horizon():
    arms = mabcs.Instance([0.72, 0.9], [1, 5])
    table = mabcs.sweep(arms, mabcs.SubsidizedBest(0.2), "pe-cs", [7, 1e6, 1e15], runs=1, yardsticks=True)
    assert mabcs.savings(table).query("policy == 'always cheapest'")["pays"].tolist() == [True] * 3
