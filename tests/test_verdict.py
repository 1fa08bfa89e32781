import math

import numpy as np
import pandas as pd
import pytest
from helpers import CONSTRAINTS, OUTCOMES, THREE_ARMS, needs_outcomes, words
from scipy import stats

import mabcs_lib as mabcs
from mabcs_lib import confidence
from mabcs_lib.practice.verdicts import proofs

BEST = CONSTRAINTS[0]


def evaluated(trials, means=THREE_ARMS.means, costs=THREE_ARMS.costs):
    return mabcs.Instance(means, costs, list("abc")[: len(means)], trials=[trials] * len(means))


@pytest.mark.parametrize(
    ("successes", "trials", "ends"),
    [(3, 3, (0.04936, 1)), (371, 500, (0.64138, 0.82788)), (74_200, 100_000, (0.73457, 0.74934))],
)
def test_intervals_match_the_reference(successes, trials, ends):
    arms = mabcs.Instance([successes / trials] * 24, range(24), trials=[trials] * 24)
    assert mabcs.decide(arms, BEST).table.loc[0, ["low", "high"]].tolist() == pytest.approx(ends, abs=1e-5)


def test_an_interval_ends_where_the_evidence_reaches_its_level():
    for count in (1, 7, 1e4, 1e9):
        for mean in (0, 1e-9, 0.01, 0.5, 0.999, 1):
            low, high = confidence.interval(float(count), float(mean), 5, 0.01)
            assert 0 <= low <= mean <= high <= 1
            for end in (end for end in (low, high) if 1e-8 < end < 1 - 1e-8):
                level = math.log(10 * math.sqrt(count) / 0.01)
                assert count * mabcs.bounds.divergence(mean, end) == pytest.approx(level, rel=1e-3)


def wrong_verdicts(runs, delta):
    """The share of runs that are ever certain and wrong, with a look after every batch. The cheap arm barely fails."""
    rng, wrong, constraint = np.random.default_rng(0), 0, mabcs.FixedThreshold(0.501)
    trials = np.unique(np.geomspace(5, 20_000, 120).astype(int))
    for _ in range(runs):
        sums = rng.binomial(np.diff(trials, prepend=0)[:, None], [0.5, 0.9]).cumsum(axis=0)
        looks = (
            mabcs.decide(evaluated(n, s / n, [1, 2]), constraint, delta) for n, s in zip(trials, sums, strict=True)
        )
        wrong += any(look.certain and look.arm != "b" for look in looks)
    return wrong / runs


def test_looking_again_and_again_is_safe_but_not_with_ordinary_intervals(monkeypatch):
    assert wrong_verdicts(200, 0.05) <= 0.05

    def ordinary(counts, means, delta):
        radius = stats.norm.isf(delta / 2) * np.sqrt(0.25 / counts)
        return means - radius, means + radius

    monkeypatch.setattr(proofs, "all_intervals", ordinary)
    assert wrong_verdicts(200, 0.05) > 0.05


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


@pytest.mark.parametrize("means", [[0.88, 0.92], [0.92, 0.88]])
def test_the_better_of_two_arms_of_one_cost_is_named(means):
    decided = mabcs.decide(evaluated(500, means, [1, 1]), BEST)
    assert decided.arm == "a"
    assert ("b costs the same and looks better" in words(decided)) == (means[1] > means[0])


def test_arms_after_the_reference_are_left_out_and_what_has_no_verdict_is_refused():
    assert mabcs.decide(evaluated(50), mabcs.KnownReference("b")).table["arm"].tolist() == ["a", "b"]
    for arms in (THREE_ARMS, mabcs.Instance([0.5], [1], sigma=1, trials=[5])):
        with pytest.raises(ValueError, match=r"trials.*Gaussian"):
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


def test_three_passes_of_three_are_no_certainty_and_both_functions_give_the_same_chances():
    arms, constraint = evaluated(3, [1, 1], [1, 2]), mabcs.FixedThreshold(0.8)
    shares = mabcs.bootstrap_optimal_arm(arms, constraint, seed="0")  # As papermill may pass it.
    assert shares["a"] == pytest.approx(stats.beta(3.5, 0.5).sf(0.8), abs=0.015)
    assert shares[["a", "b"]].tolist() == mabcs.decide(arms, constraint).table["chance"].tolist()
    assert mabcs.bootstrap_optimal_arm(evaluated(10**6), BEST).to_dict() == {"b": 1.0}


@pytest.mark.parametrize(("rows", "options"), [(40, {}), (400, {}), (400, {"task": "id"}), (12_000, {"task": "id"})])
def test_every_shortcut_gives_the_chances_of_the_plain_bayesian_bootstrap(rows, options):
    rng = np.random.default_rng(0)
    scores = rng.beta(8, 2, rows)
    bar = scores.mean() - 0.8 * scores.std() / rows**0.5
    weights = rng.standard_gamma([*np.ones(rows), 0.5, 0.5], (1500, rows + 2))
    expected = (weights @ [*scores, 1, 0] / weights.sum(axis=1) >= bar).mean()
    log = mabcs.Instance.from_frame(
        pd.DataFrame({"arm": "a", "reward": scores, "cost": 1, "id": range(rows)}), **options
    )
    assert mabcs.decide(log, mabcs.FixedThreshold(bar)).table["chance"][0] == pytest.approx(expected, abs=0.04)


@needs_outcomes
@pytest.mark.parametrize(("dropped", "chances"), [([], (0.68, 0.99)), (["task"], (0.51, 0.89))])
def test_chances_on_swe_bench_match_the_reference(dropped, chances):
    log = mabcs.Instance.from_frame(pd.read_csv(OUTCOMES).drop(columns=dropped), arm="model", cost="cost_usd")
    constraints = (mabcs.KnownReference("Claude 4.5 Sonnet (20250929)", 0.05), mabcs.SubsidizedBest(0.05))
    found = [mabcs.decide(log, c).table.set_index("arm")["chance"] for c in constraints]
    assert [chance["Gemini 3 Pro Preview (2025-11-18)"] for chance in found] == pytest.approx(chances, abs=0.02)


def test_each_sentence_is_true_at_the_edges():
    assert "Something no dearer might do" in words(mabcs.decide(evaluated(100, [0.7, 0.9], [1, 1]), BEST))
    assert "99.9% less" in words(mabcs.decide(evaluated(100, [0.89, 0.9], [1e-5, 1]), BEST))
    costs, fixed = {"a": 1, "b": 2, "c": 3}, mabcs.FixedThreshold(0.5)
    assert words(mabcs.make_policy("cs-lucb", costs, fixed).decide()).startswith("There is no reward yet")
    known = pd.DataFrame({"arm": ["b"], "trials": [500], "mean": [0.8]})
    assert mabcs.make_policy("cs-lucb", costs, fixed, evidence=known).decide().paragraphs[-2].endswith("First try a.")
