import math

import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib.bounds import imed_bound, lucb_bound
from tests.bounds.helpers import GOODREADS
from tests.helpers import CONSTRAINTS, THREE_ARMS


def test_the_guarantee_matches_the_reference_and_is_infinite_at_a_tie():
    bound = lucb_bound(mabcs.Instance([0.55, 0.78, 0.65, 0.9], [1, 2, 3, 4]), mabcs.SubsidizedBest(0.2))
    assert bound.pulls.tolist() == pytest.approx([3105, math.inf, 1273, 27_466], abs=0.6)
    assert bound.regret == pytest.approx(3105 * 0.17 + 1273 * 1.07 + 27_466 * 2, abs=2)
    assert lucb_bound(GOODREADS, mabcs.KnownReference("Genre 7")).pulls.tolist() == [math.inf, *[0] * 6, math.inf]


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["subsidized best", "known reference", "fixed threshold"])
def test_cs_lucb_stays_within_its_guarantee(variant):
    for instance, constraint in zip(*mabcs.hard_problems(60, 0, variant == "known reference"), strict=True):
        if variant == "fixed threshold":
            constraint = mabcs.FixedThreshold(constraint.solve(instance).threshold)
        careful = mabcs.with_options("cs-lucb", "cs-lucb", delta=1e-4)
        pulls = mabcs.simulate(instance, constraint, careful, 1e12, runs=3, checkpoints=[]).counts[0]
        assert (pulls <= lucb_bound(instance, constraint, 1e-4).pulls.to_numpy()).all()


def test_the_bound_arm_by_arm():
    arms = mabcs.Instance([0.55, 0.78, 0.65, 0.9], [1, 2, 3, 4])
    best = mabcs.SubsidizedBest(0.2)
    assert imed_bound(arms, best).pulls.tolist() == pytest.approx([238.75, np.inf, 102.07, 1916.67], abs=0.01)
    assert imed_bound(arms, best, doubt=2).pulls[0] == pytest.approx(12 / 0.17**2)
    by_reference = imed_bound(arms, mabcs.KnownReference(2, 0.1)).pulls.tolist()
    assert by_reference == pytest.approx([6.9 / 0.035**2, np.inf, 6.9 / 0.035**2, 0])
    assert imed_bound(arms, mabcs.FixedThreshold(0.7)).pulls.tolist() == pytest.approx([6.9 / 0.15**2, np.inf, 0, 0])


@pytest.mark.parametrize(
    ("constraint", "played"),
    [(mabcs.SubsidizedBest(0.2), 4), (mabcs.KnownReference(2, 0.2), 3), (mabcs.FixedThreshold(0.72), 4)],
    ids=str,
)
def test_at_a_tie_with_the_threshold_the_theorem_says_nothing(constraint, played):
    bound = imed_bound(mabcs.Instance([0.5, 0.72, 0.9, 0.3], [1, 2, 3, 4]), constraint)
    assert (bound.pulls.tolist(), bound.regret) == ([np.inf] * played + [0] * (4 - played), np.inf)


def test_the_bound_refuses_gaussian_arms_and_a_doubt_under_one():
    with pytest.raises(ValueError, match="Gaussian"):
        imed_bound(mabcs.Instance([0.5], [1], sigma=1), CONSTRAINTS[0])
    with pytest.raises(ValueError, match=r"doubt.*0\.5"):
        imed_bound(THREE_ARMS, CONSTRAINTS[0], 0.5)


@pytest.mark.parametrize("known_reference", [False, True])
@pytest.mark.parametrize("horizon", [1e9, 1e12])
def test_at_long_horizons_regret_is_under_the_bound(horizon, known_reference):
    problems = mabcs.hard_problems(60, 0, known_reference)
    table = mabcs.sweep(*problems, "cs-imed", horizon, 10, n_jobs=1, paired=True, independent=True)
    allowed = [imed_bound(*problem).regret * np.log(horizon) for problem in zip(*problems, strict=True)]
    shares = table.groupby("instance")["total_regret"].mean() / allowed
    assert shares.max() < 1
    assert shares.median() > 0.01
