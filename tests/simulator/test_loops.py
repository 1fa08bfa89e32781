import numba
import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib.policies import CSIMED
from mabcs_lib.simulator import loops
from tests import plain
from tests.helpers import largest_z_score

RUNS = 10_000


def test_cs_imeds_loop_plays_its_rule_on_many_close_arms_of_star_ratings():
    """A subclass gets no compiled loop, and draws from the same stream."""

    class Unhurried(CSIMED):
        name = "cs-imed"

    stars = mabcs.load_instance("movielens-stars")
    for constraint in (mabcs.SubsidizedBest(0.02), mabcs.SubsidizedBest(0.1), mabcs.FixedThreshold(0.73)):
        fast, slow = (mabcs.simulate(stars, constraint, rule, 1e7, runs=4, n_jobs=1) for rule in (CSIMED, Unhurried))
        assert (fast.counts == slow.counts).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "loop", "constraint", "level"),
    [
        ("cs-ucb", plain.cs_ucb, mabcs.SubsidizedBest(0.2), 0.8),
        ("cs-etc", plain.cs_etc, mabcs.SubsidizedBest(0.0), 1.0),
        ("ft-ucb", plain.ft_ucb, mabcs.FixedThreshold(0.8), 0.8),
    ],
)
def test_compiled_confidence_loops_match_plain_ones_in_distribution(name, loop, constraint, level):
    instance, horizon = mabcs.Instance([0.42, 0.6, 0.85], [1, 2, 3]), 1500
    ours = mabcs.simulate(instance, constraint, name, horizon, RUNS, checkpoints=[]).counts[0]
    loop = numba.njit(loop)
    repeat = numba.njit(lambda rng, means: [loop(rng, means, level, horizon, horizon) for _ in range(RUNS)])
    theirs = np.array(repeat(np.random.default_rng(0), instance.means))
    assert theirs.std(axis=0).max() > 1
    assert largest_z_score(ours, theirs) < 4


@pytest.mark.parametrize("pulls", [1, 5, 400])
def test_a_sum_of_finite_rewards_has_the_right_mean_and_variance(pulls):
    values, chances = np.array([0.1, 0.4, 0.9, 1.0, 0.0]), np.array([0.25, 0.0, 0.5, 0.25, 0.0])
    rng, law = np.random.default_rng(0), mabcs.Instance.from_distributions(values, [chances], [1]).law
    sums = np.array([loops.draw_sum(rng, law, 0, pulls) for _ in range(RUNS)])
    mean, variance = pulls * values @ chances, pulls * (values**2 @ chances - (values @ chances) ** 2)
    assert abs(sums.mean() - mean) < 4 * np.sqrt(variance / RUNS)
    assert sums.var() == pytest.approx(variance, rel=0.06)
