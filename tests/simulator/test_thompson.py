"""The shortcuts of CS-TS's compiled loop agree with drawing every posterior at every pull."""

import numba
import numpy as np
import pytest
from scipy import stats

from mabcs_lib.simulator import thompson
from tests import plain
from tests.helpers import largest_z_score

RUNS = 10_000


def fast_thompson(means, g, horizon):
    rng, out = np.random.default_rng(1), np.empty((horizon, 2), np.int64)
    counts, wins = np.ones((RUNS, len(means)), np.int64), (rng.random((RUNS, len(means))) < means).astype(np.int64)
    for run in range(RUNS):
        thompson.run(out, horizon - len(means), rng, means, counts[run], wins[run], g)
    return counts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("means", "alpha"), [([0.3, 0.62, 0.7], 0.25), ([0.72, 0.81, 0.95, 0.8], 0.2), ([0.05, 0.3, 0.1], 0.0)]
)
def test_the_thompson_shortcut_matches_a_plain_loop_in_distribution(means, alpha):
    means, horizon = np.array(means), 600
    theirs = plain.cs_ts_compiled(np.random.default_rng(0), means, 1 - alpha, horizon, RUNS)
    assert largest_z_score(fast_thompson(means, 1 - alpha, horizon), theirs) < 4


@pytest.mark.slow
def test_that_comparison_notices_a_bias_of_one_percent_in_g():
    means = np.array([0.72, 0.81, 0.95, 0.8])
    theirs = plain.cs_ts_compiled(np.random.default_rng(0), means, 0.8, 600, RUNS)
    assert largest_z_score(fast_thompson(means, 0.8 * 1.01, 600), theirs) > 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("counts", "means", "g"),
    [
        ([4e9, 3000, 300, 40], [0.70, 0.73, 0.75, 0.7], 0.85),  # Wide gates unseat the cheapest arm.
        ([3e4, 4e9, 4e4, 2e4], [0.700, 0.74, 0.785, 0.78], 0.9),  # A cheaper arm returns when the witness falls.
    ],
)
def test_late_in_a_run_the_thompson_shortcut_picks_each_arm_as_often_as_full_draws(counts, means, g):
    """Short runs seldom reach narrow posteriors, where nearly every draw is skipped. So start from such a state."""
    rng, means, counts = np.random.default_rng(0), np.array(means), np.array(counts, np.int64)
    wins, out, trials = (counts * means).astype(np.int64), np.empty((8, 2), np.int64), 100_000
    ours = np.zeros(len(means))
    for _ in range(trials):
        thompson.run(out, 1, rng, means, counts.copy(), wins.copy(), g)
        ours[out[0, 0]] += 1
    draws = rng.beta(1 + wins, 1 + counts - wins, (10 * trials, len(means)))
    theirs = np.bincount((draws >= g * draws.max(axis=1, keepdims=True)).argmax(axis=1), minlength=len(means))
    assert np.sort(theirs)[-2] > 10_000
    assert stats.chi2_contingency(np.array([ours, theirs])[:, theirs > 100]).pvalue > 1e-3


def test_an_envelope_covers_every_posterior_within_its_budget():
    rng = np.random.default_rng(0)
    for _ in range(300):
        a, b, budget = rng.integers(1, 10 ** rng.integers(1, 5, 3))
        edge = rng.uniform((a + budget) / (a + b + budget), 1)
        mass, slope = thompson._envelope(edge, float(a + budget), float(b))
        x = np.linspace(edge, 1, 50, endpoint=False)
        height = mass * slope * np.exp(slope * (x - edge)) / np.expm1(slope * (1 - edge))
        won = rng.integers(budget + 1)
        assert (stats.beta.pdf(x, a + won, b + rng.integers(budget - won + 1)) <= height * (1 + 1e-8) + 1e-290).all()


@numba.njit
def draws_outside_the_window(rng, arms, pulls):
    arm, draws = arms[0], []
    thompson._renew_envelopes(rng, arm, 0)
    while arm.alarm < pulls:
        draws.append(thompson._draw_at_ring(rng, arm))
        thompson._set_alarm(rng, arm, arm.alarm + 1)
    outside = np.array(draws)
    return outside[outside >= 0]


@pytest.mark.slow
@pytest.mark.parametrize(("a", "b", "reach"), [(8, 4, 1.7), (700, 300, 1.5), (3e6, 1e6, 3)])
def test_alarms_leave_a_window_as_often_as_the_posterior_does_and_land_where_it_does(a, b, reach):
    """A slightly wrong alarm rate moves the pulls too little for the comparisons above, so test it at the source."""
    posterior, arms = stats.beta(a, b), np.zeros(1, thompson.ARM_STATE)
    floor, ceiling = posterior.mean() + np.array([-reach, reach]) * posterior.std()
    arms[["a", "b", "floor", "ceiling", "log_scale"]] = a, b, floor, ceiling, np.nan
    tails, expected = posterior.cdf(floor) + posterior.sf(ceiling), 1_000_000
    draws = draws_outside_the_window(np.random.default_rng(0), arms, int(expected / tails))
    assert arms["wait"][0] > 0  # The arm is not simply drawn at every pull.
    assert abs(len(draws) - expected) < 4 * expected**0.5
    assert stats.kstest((posterior.cdf(draws) - (1 - tails) * (draws > ceiling)) / tails, "uniform").pvalue > 1e-3
