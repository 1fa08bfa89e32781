import pandas as pd
import pytest
from helpers import THREE_ARMS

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


def test_side_by_side_has_the_mean_the_worst_run_and_the_share_of_wrong_arms():
    row = mabcs.side_by_side(RUNS, "instance").loc[("x", False)].xs("ours", level="policy")
    assert row.to_dict() == {"total_regret": 2, "worst_run": 3, "wrong_arm": 0.5}


def test_head_to_head_compares_means_instance_by_instance():
    verdict = mabcs.head_to_head(RUNS, "ours").loc["theirs"].to_dict()
    assert verdict == pytest.approx({"geometric_mean": 2, "least": 0.5, "greatest": 8, "loses": 0.5})


def test_optimal_by_alpha_agrees_with_the_constraint_on_both_sides_of_each_step():
    for instance in (THREE_ARMS, mabcs.load_instance("aider"), mabcs.Instance([0.5, 0.5, 0.9], [1, 1, 2])):
        steps = mabcs.optimal_by_alpha(instance)["arm"]
        assert [mabcs.SubsidizedBest(alpha).optimal_arm(instance) for alpha in steps.index] == list(steps)
        assert [mabcs.SubsidizedBest(a - 1e-9).optimal_arm(instance) for a in steps.index[1:]] == list(steps)[:-1]
