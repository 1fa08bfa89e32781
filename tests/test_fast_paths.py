"""Every shortcut agrees with making one pull at a time: exactly where it can, and else in distribution."""

import numba
import numpy as np
import plain
import pytest
from helpers import CONSTRAINTS, THREE_ARMS, largest_z_score, new_policy, reward_tape, step_through
from scipy import stats

import mabcs_lib as mabcs
from mabcs_lib.policies import CSIMED
from mabcs_lib.simulator import engine, loops, thompson

DETERMINISTIC = [(name, c) for c in CONSTRAINTS for name in mabcs.policies_for(c) if name != "cs-ts"]
RUNS = 10_000


def random_problem(seed, variant):
    rng = np.random.default_rng(seed)
    instance = mabcs.Instance(rng.uniform(0.05, 1, 5), np.sort(rng.random(5)))
    alpha = rng.choice([0, 0.1, 0.3])
    return instance, {
        "subsidized best": mabcs.SubsidizedBest(alpha),
        "known reference": mabcs.KnownReference(3, alpha),
        "fixed threshold": mabcs.FixedThreshold(0.9 * instance.means.max()),
    }[variant]


@pytest.mark.parametrize(("name", "like"), DETERMINISTIC, ids=str)
def test_the_simulator_makes_the_same_pulls_as_stepping_on_a_tape(name, like, monkeypatch):
    """The run loops are uncompiled here, so that they can read the tape. The rules that they call stay compiled."""
    for loop in ("run_confidence", "run_threshold", "run_imed", "run_lucb", "_pull"):
        monkeypatch.setattr(loops, loop, getattr(loops, loop).py_func)
    horizon, checkpoints = 6000, np.array([1, 2, 7, 100, 999, 3000, 6000])
    for seed in range(6):
        instance, constraint = random_problem(seed, like.variant)
        tape, used = reward_tape(instance.means, horizon, seed), [0] * len(instance)

        def read(arm, pulls, tape=tape, used=used):
            used[arm] += pulls
            return float(tape[arm, used[arm] - pulls : used[arm]].sum())

        monkeypatch.setattr(engine, "_reward_sums", lambda *_, read=read: read)
        monkeypatch.setattr(loops, "draw_sum", lambda rng, law, arm, pulls, read=read: read(arm, pulls))
        options = {"m": 1} if name == "cs-etc" else {}
        fast, slow = (new_policy(name, instance, constraint, horizon, **options) for _ in range(2))
        assert mabcs.play(fast, instance, checkpoints).tolist() == step_through(slow, tape, checkpoints)


@pytest.mark.parametrize("horizon", [1, 5, 70, 1030, 20_000])
@pytest.mark.parametrize(
    ("name", "kappa"), [("pe", 0), ("pe-asym", 99), ("pe-asym", 1), ("pe-cs", 0), ("pe-cs-asym", 5), ("pe-cs-asym", 1)]
)
def test_elimination_follows_a_plain_reading_of_the_pseudocode(name, kappa, horizon):
    for seed in range(4):
        instance, constraint = random_problem(seed, "subsidized best" if "cs" in name else "known reference")
        tape, counts, sums = reward_tape(instance.means, horizon, seed), np.zeros(5, int), np.zeros(5)
        reference = getattr(constraint, "reference", None)
        arms = plain.elimination_arms(counts, sums, constraint.factor, horizon, reference, kappa)
        policy = new_policy(name, instance, constraint, horizon, **({"kappa": 1} if kappa == 1 else {}))
        for _, arm in zip(range(horizon), arms, strict=False):
            assert policy.select() == arm
            policy.update(arm, tape[arm, counts[arm]])
            sums[arm] += tape[arm, counts[arm]]
            counts[arm] += 1


@pytest.mark.parametrize("name", ["cs-imed", "cs-lucb"])
@pytest.mark.parametrize("like", CONSTRAINTS, ids=str)
def test_our_policies_follow_a_plain_reading_of_their_definitions(name, like):
    for seed in range(3):
        instance, constraint = random_problem(seed, like.variant)
        policy, rng = new_policy(name, instance, constraint, None), np.random.default_rng(seed)
        gates = list(range(len(policy.arms)))[constraint.gates(policy.arms)]
        settings = (gates, constraint.factor, getattr(constraint, "threshold", 0))
        for _ in range(300):
            counts, sums = policy.received, policy.reward_sums
            if name == "cs-imed":
                arm = plain.imed_arm(counts, sums, policy.costs, *settings, doubt=1.15)
            else:
                arm = plain.lucb_arm(counts, sums, *settings, delta=0.01)
            pulls = 1 + counts[arm] // 20
            assert policy.next_block() == (arm, pulls)
            blur = rng.uniform(0.9, 1) if name == "cs-imed" else 1  # A numerical search cannot reproduce exact ties.
            policy.observe(arm, pulls, rng.binomial(pulls, instance.means[arm]) * blur)


def test_cs_imeds_loop_plays_its_rule_on_many_close_arms_of_star_ratings():
    """A subclass gets no compiled loop, and draws from the same stream."""

    class Unhurried(CSIMED):
        name = "cs-imed"

    stars = mabcs.load_instance("movielens-stars")
    for constraint in (mabcs.SubsidizedBest(0.02), mabcs.SubsidizedBest(0.1), mabcs.FixedThreshold(0.73)):
        fast, slow = (mabcs.simulate(stars, constraint, rule, 1e7, runs=4, n_jobs=1) for rule in (CSIMED, Unhurried))
        assert (fast.counts == slow.counts).all()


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


def fast_thompson(means, g, horizon):
    rng, out = np.random.default_rng(1), np.empty((horizon, 2), np.int64)
    counts, wins = np.ones((RUNS, len(means)), np.int64), (rng.random((RUNS, len(means))) < means).astype(np.int64)
    for run in range(RUNS):
        thompson.run(out, horizon - len(means), rng, means, counts[run], wins[run], g)
    return counts


@pytest.mark.parametrize(
    ("means", "alpha"), [([0.3, 0.62, 0.7], 0.25), ([0.72, 0.81, 0.95, 0.8], 0.2), ([0.05, 0.3, 0.1], 0.0)]
)
def test_the_thompson_shortcut_matches_a_plain_loop_in_distribution(means, alpha):
    means, horizon = np.array(means), 600
    theirs = plain.cs_ts_compiled(np.random.default_rng(0), means, 1 - alpha, horizon, RUNS)
    assert largest_z_score(fast_thompson(means, 1 - alpha, horizon), theirs) < 4


def test_that_comparison_notices_a_bias_of_one_percent_in_g():
    means = np.array([0.72, 0.81, 0.95, 0.8])
    theirs = plain.cs_ts_compiled(np.random.default_rng(0), means, 0.8, 600, RUNS)
    assert largest_z_score(fast_thompson(means, 0.8 * 1.01, 600), theirs) > 4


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


def test_live_thompson_sampling_matches_a_plain_loop_on_fractional_rewards():
    tape, horizon = np.tile(THREE_ARMS.means[:, None], 100), 100
    live = [
        step_through(new_policy("cs-ts", THREE_ARMS, CONSTRAINTS[0], horizon, seed), tape, [horizon])[0]
        for seed in range(1000)
    ]
    theirs = plain.cs_ts_compiled(np.random.default_rng(0), THREE_ARMS.means, 0.8, horizon, RUNS)
    assert largest_z_score(np.array(live), theirs) < 4


@pytest.mark.parametrize("pulls", [1, 5, 400])
def test_a_sum_of_finite_rewards_has_the_right_mean_and_variance(pulls):
    values, chances = np.array([0.1, 0.4, 0.9, 1.0, 0.0]), np.array([0.25, 0.0, 0.5, 0.25, 0.0])
    rng, law = np.random.default_rng(0), mabcs.Instance.from_distributions(values, [chances], [1]).law
    sums = np.array([loops.draw_sum(rng, law, 0, pulls) for _ in range(RUNS)])
    mean, variance = pulls * values @ chances, pulls * (values**2 @ chances - (values @ chances) ** 2)
    assert abs(sums.mean() - mean) < 4 * np.sqrt(variance / RUNS)
    assert sums.var() == pytest.approx(variance, rel=0.06)


@numba.njit
def draws_outside_the_window(rng, arms, pulls):
    arm, draws = arms[0], []
    thompson._renew_envelopes(rng, arm, 0)
    while arm.alarm < pulls:
        draws.append(thompson._draw_at_ring(rng, arm))
        thompson._set_alarm(rng, arm, arm.alarm + 1)
    outside = np.array(draws)
    return outside[outside >= 0]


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
