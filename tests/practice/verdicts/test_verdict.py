import math

import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, THREE_ARMS, words
from tests.practice.verdicts.helpers import evaluated

BEST = CONSTRAINTS[0]


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_trials_needed_is_the_least_that_is_certain(constraint):
    early = mabcs.decide(evaluated(20), constraint)
    assert (early.arm, early.certain) == ("b", False)
    digits = len(str(early.trials_needed))
    assert f"If each had about {round(early.trials_needed, 2 - digits):,} trials" in words(early)
    assert not mabcs.decide(evaluated(early.trials_needed - 1), constraint).certain
    settled = mabcs.decide(evaluated(early.trials_needed), constraint)
    released = ["arm", "cost", "trials", "mean", "low", "high", "status", "chance"]
    assert list(settled.table) == [*released, "safe", "worst_loss", "chance_feasible", "one_look_loss"]
    assert settled.table["status"].tolist() == ["ruled out", "optimal", "open"]
    assert "Use b" in words(settled) and "33.3% less than c" in words(settled) and "That is certain" in words(settled)


def test_ties_and_hopeless_thresholds():
    tied = mabcs.decide(evaluated(10**9, [0.72, 0.9], [1, 2]), BEST)
    assert (tied.arm, tied.certain, tied.trials_needed) == ("a", False, math.inf)
    hopeless = mabcs.decide(evaluated(5000), mabcs.FixedThreshold(0.95))
    assert (hopeless.arm, hopeless.certain, set(hopeless.table["status"])) == (None, True, {"ruled out"})
    assert words(hopeless).startswith("No arm")


def test_arms_after_the_reference_are_left_out_and_what_has_no_verdict_is_refused():
    assert mabcs.decide(evaluated(50), mabcs.KnownReference("b")).table["arm"].tolist() == ["a", "b"]
    for arms, cause in [(THREE_ARMS, "needs `trials`"), (mabcs.Instance([0.5], [1], sigma=1, trials=[5]), "Gaussian")]:
        with pytest.raises(ValueError, match=cause):
            mabcs.decide(arms, BEST)
    with pytest.raises(ValueError, match=r"delta.*0"):
        mabcs.decide(evaluated(5), BEST, delta=0)


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_a_policy_decides_as_its_evidence_does(constraint):
    costs = dict(zip(THREE_ARMS.names, THREE_ARMS.costs, strict=True))
    blank = mabcs.make_policy("cs-lucb", costs, constraint).decide()
    assert (blank.arm, blank.certain) == (None, False)
    assert "First try a; b; c" in words(blank)
    live = mabcs.make_policy("cs-ts" if constraint == BEST else "cs-imed", costs, constraint, evidence=evaluated(30))
    pd.testing.assert_frame_equal(live.decide().table, mabcs.decide(evaluated(30), constraint).table, atol=0.03)


def test_cs_lucb_decides_at_its_own_risk():
    policy = mabcs.make_policy("cs-lucb", {"a": 1}, BEST, delta=0.2)
    assert (policy.decide().delta, policy.decide(0.05).delta) == (0.2, 0.05)
