import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mabcs_lib as mabcs
from mabcs_lib.bounds import divergence, paper_lower_bound, tight_lower_bound, upper_bound
from tests.bounds.helpers import ADVENTURE, GOODREADS, MOVIELENS, WAR


def gaussian(instance, sigma=1):
    return mabcs.Instance(instance.means, instance.costs, instance.names, sigma=sigma)


@pytest.mark.parametrize(
    ("instance", "constraint", "bernoulli", "unit_variance", "paper"),
    [
        (MOVIELENS, mabcs.SubsidizedBest(0.05), 398.0, 2_157.8, 1_517.7),
        (MOVIELENS, mabcs.SubsidizedBest(0.10), 2_780.4, 15_836.1, 12_995.1),
        (MOVIELENS, mabcs.SubsidizedBest(0.25), 58.8, 543.8, 543.8),
        (GOODREADS, mabcs.SubsidizedBest(0.10), 178.5, 926.0, 926.0),
        (MOVIELENS, ADVENTURE, 5_681.4, 26_981.6, 22_000.0),
        (MOVIELENS, WAR, 107.4, 563.0, None),
    ],
)
def test_lower_bounds_match_the_reference(instance, constraint, bernoulli, unit_variance, paper):
    assert tight_lower_bound(instance, constraint).regret == pytest.approx(bernoulli, abs=0.06)
    assert tight_lower_bound(gaussian(instance), constraint).regret == pytest.approx(unit_variance, abs=0.06)
    assert paper is None or paper_lower_bound(instance, constraint).regret == pytest.approx(paper, abs=0.06)


def test_two_arms_by_hand():
    """Means 0.6 and 0.8, costs 1 and 3. At α = 0.5 the dear arm must be shown to be below 1.2, at 0.1 the cheap one
    below 0.72."""
    instance = mabcs.Instance([0.6, 0.8], [1, 3], sigma=1)
    assert tight_lower_bound(instance, mabcs.SubsidizedBest(0.5)).pulls.tolist() == pytest.approx([0, 2 / 0.4**2])
    assert tight_lower_bound(instance, mabcs.SubsidizedBest(0.5)).regret == pytest.approx(25)
    assert tight_lower_bound(instance, mabcs.SubsidizedBest(0.1)).regret == pytest.approx(2 / 0.12)
    coins = mabcs.Instance([0.6, 0.8], [1, 3])
    assert tight_lower_bound(coins, mabcs.SubsidizedBest(0.5)).regret == 0
    evidence = 0.6 * math.log(0.6 / 0.7) + 0.4 * math.log(0.4 / 0.3)
    assert tight_lower_bound(coins, mabcs.FixedThreshold(0.7)).regret == pytest.approx(0.1 / evidence)


def test_joint_evidence_by_hand():
    """With α = 0, refuting arm 0 against ℓ needs 1/z_0 + 1/z_ℓ ≤ Q²/2, which costs 2(√Q + √C)²/Q² at best."""
    instance = mabcs.Instance([0.4, 1.0, 0.5], [0, 1, 1.4], sigma=1)
    bound = tight_lower_bound(instance, mabcs.KnownReference(2))
    assert bound.regret == pytest.approx(2 * (0.1**0.5 + 0.4**0.5) ** 2 / 0.01, rel=1e-5)
    assert bound.pulls.tolist() == pytest.approx([600, 0, 300], rel=0.01)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.lists(st.tuples(st.integers(0, 20), st.integers(0, 5)), min_size=1, max_size=6),
    st.sampled_from([0, 0.1, 0.2, 0.5]),
    st.booleans(),
)
def test_the_tight_bound_is_never_below_the_papers_and_no_bound_is_nan(arms, alpha, known):
    instance = mabcs.Instance([mean / 20 for mean, _ in arms], [cost for _, cost in arms])
    constraint = mabcs.KnownReference(0, alpha) if known else mabcs.SubsidizedBest(alpha)
    tight, paper = tight_lower_bound(gaussian(instance, 0.5), constraint), paper_lower_bound(instance, constraint, 0.5)
    assert (tight.pulls >= paper.pulls * (1 - 1e-5)).all()
    assert tight.regret >= paper.regret * (1 - 1e-5)
    assert tight_lower_bound(instance, constraint).regret <= tight.regret * (1 + 1e-5)  # Pinsker's inequality.
    assert (upper_bound(instance, constraint, 1e4).terms >= 0).all(axis=None)


def test_ties_give_infinity_and_one_arm_gives_zero():
    tied, single = mabcs.Instance([0.8, 0.9, 0.9], [1, 2, 3]), mabcs.Instance([0.5], [1])
    assert upper_bound(tied, mabcs.SubsidizedBest(0.2), 1e6)[:2] == (math.inf, 0)
    assert paper_lower_bound(GOODREADS, mabcs.KnownReference("Genre 7")).regret == math.inf
    for constraint in (mabcs.SubsidizedBest(0), mabcs.KnownReference(0)):
        assert upper_bound(single, constraint, 100)[:2] == (0, 0)
        assert tight_lower_bound(single, constraint).regret == paper_lower_bound(single, constraint).regret == 0
    assert divergence(0.0, 0.5) == pytest.approx(math.log(2))


def test_the_papers_bound_takes_the_instances_sigma():
    arms, constraint = gaussian(MOVIELENS, 0.5), mabcs.SubsidizedBest(0.1)
    assert paper_lower_bound(arms, constraint).regret == pytest.approx(12_995.1 / 4, abs=0.06)


@pytest.mark.parametrize("bound", [paper_lower_bound, tight_lower_bound])
@pytest.mark.parametrize("means", [[0.69, 0.9], [0.9, 0.69]])
def test_an_arm_that_costs_as_much_as_the_optimal_one_need_not_be_refuted(bound, means):
    assert bound(mabcs.Instance(means, [1, 1]), mabcs.FixedThreshold(0.7)).regret == 0


@pytest.mark.parametrize("bound", [paper_lower_bound, tight_lower_bound])
@pytest.mark.parametrize(
    "constraint", [mabcs.SubsidizedBest(0.2), mabcs.KnownReference("b", 0.1), mabcs.KnownReference("c")], ids=str
)
@pytest.mark.parametrize("means", [[0.6, 0.81, 0.95, 0.8], [0.6, 0.7, 0.95, 0.8], [0.6, 0.9, 0.9, 0.8]])
def test_no_lower_bound_depends_on_the_order_of_the_rows(bound, constraint, means):
    costs, names = [0.05, 0.9, 0.9, 1], "abcd"
    forwards = bound(mabcs.Instance(means, costs, names), constraint)
    backwards = bound(mabcs.Instance(means[::-1], costs[::-1], names[::-1]), constraint)
    assert forwards.regret == backwards.regret > 0
    assert forwards.pulls.to_dict() == backwards.pulls.to_dict()
    assert ("".join(forwards.pulls.index), "".join(backwards.pulls.index)) == ("abcd", "acbd")
