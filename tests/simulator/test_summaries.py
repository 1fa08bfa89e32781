import tracemalloc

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


def test_intervals_match_the_normal_approximation():
    values = np.random.default_rng(0).normal(10, 2, 400)
    row = mabcs.intervals(pd.DataFrame({"policy": "p", "x": values}), "x").iloc[0]
    assert (row["mean"], row["worst"], row["runs"]) == (pytest.approx(values.mean()), values.max(), 400)
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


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
    verdict = mabcs.head_to_head(RUNS, "ours").loc["theirs"].to_dict()
    assert verdict == pytest.approx(
        {"geometric_mean": 2, "least": 0.5, "greatest": 8, "loses": 0.5, "low": 0.5, "high": 8}
    )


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


def test_intervals_of_many_runs_need_little_memory():
    tracemalloc.start()
    mabcs.intervals(pd.DataFrame({"policy": "p", "x": np.arange(200_000.0)}), "x", resamples=200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
