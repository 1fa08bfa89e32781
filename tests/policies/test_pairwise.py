import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib.policies.pairwise import PE, PECS, schedule
from tests import plain
from tests.helpers import (
    THREE_ARMS,
    new_policy,
    random_problem,
    reward_tape,
)
from tests.simulator.helpers import simulate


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


@pytest.mark.parametrize(
    ("means", "costs", "alpha", "arm"), [([0.9, 0.5], [1, 10], 0.1, 0), ([0.7, 0.7, 0.9], [5, 1, 10], 0.6, 1)]
)
def test_pe_cs_settles_on_the_optimal_arm(means, costs, alpha, arm):
    result = simulate(mabcs.Instance(means, costs), mabcs.SubsidizedBest(alpha), "pe-cs", 5000, runs=20)
    assert (result.outcomes["final_arm"] == arm).all()


def test_the_schedule_by_hand():
    assert [quota for quota, _ in schedule(300)] == [12, 35, 94, 198, 82]
    assert schedule(300, sigma=1)[0] == (46, pytest.approx(2 * np.sqrt(np.log(300) / 92)))


NEAR_BEST = mabcs.SubsidizedBest(0.2)


def like(parent, **members):
    """A subclass under its parent's label, and so with its parent's luck."""
    return type("Mine", (parent,), {"name": parent.name, **members})


def test_little_noise_keeps_the_quotas_and_narrows_the_radii():
    usual = schedule(10_000)
    assert schedule(10_000, sigma=0.01) == [(quota, pytest.approx(radius / 50)) for quota, radius in usual]


def test_pe_decides_alike_when_the_gap_and_the_noise_are_both_fifty_times_smaller():
    small, large = (
        simulate(mabcs.Instance([0.5 + 0.8 * sigma, 0.5], [1, 2], sigma=sigma), mabcs.KnownReference(1), "pe", 1e4)
        for sigma in (0.01, 0.5)
    )
    assert (small.final_arms == 0).all() and (small.counts == large.counts).all()


def test_a_finer_schedule_has_the_papers_rounds_among_its_own():
    assert schedule(10**6, shrink=2**0.25)[::4] == [(quota, pytest.approx(radius)) for quota, radius in schedule(10**6)]


@pytest.mark.parametrize("shrink", [1, 0.5, -2, 1 + 1e-12, float("nan")])
def test_a_shrink_that_gives_endless_rounds_is_refused(shrink):
    with pytest.raises(ValueError, match="shrink"):
        schedule(10**6, shrink=shrink)


def test_both_stages_use_the_subclasss_schedule_and_interval():
    asked = []

    def interval(self, arm, w):
        asked.append((self.searching, arm, w, self.received[arm]))
        return THREE_ARMS.means[arm] - 0.2 / 10**w, THREE_ARMS.means[arm] + 0.2 / 10**w

    mine = like(PECS, make_schedule=lambda self: [(7, 9.0), (70.0, 9.0)], interval=interval)
    policy = new_policy(mine, THREE_ARMS, NEAR_BEST, 1000)
    assert mabcs.play(policy, THREE_ARMS).tolist() == [[70, 860, 70]]
    stage_one = [(arm, w, samples) for searching, arm, w, samples in asked if searching]
    assert stage_one == [(arm, w, quota) for w, quota in enumerate([7, 70]) for arm in range(3)]
    assert policy.verdicts()["high"].tolist() == pytest.approx([0.52, 0.82])
    assert policy.verdicts()["threshold_low"].tolist() == pytest.approx([0.8 * 0.83] * 2)


def test_a_subclasss_own_means_are_the_centres_of_the_intervals():
    policy = new_policy(like(PECS, means=property(lambda self: np.array([0.9, 0.1, 0.1]))), THREE_ARMS, NEAR_BEST, 999)
    mabcs.play(policy, THREE_ARMS)
    assert policy.statuses()[0] == "chosen"


def test_the_best_arm_survives_intervals_of_no_width():
    policy = new_policy(
        like(PECS, interval=lambda self, arm, w: (THREE_ARMS.means[arm],) * 2), THREE_ARMS, NEAR_BEST, 999
    )
    mabcs.play(policy, THREE_ARMS)
    assert policy.statuses() == ["eliminated", "chosen", "reference"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"interval": lambda self, arm, w: (0, float("nan"))}, "interval.*nan"),
        ({"interval": lambda self, arm, w: (1, 0)}, r"interval.*not \(1, 0\)"),
        ({"interval": lambda self, arm, w: 0.1}, "interval.*not 0.1"),
        ({"make_schedule": lambda self: None}, "make_schedule.*at least one round"),
        ({"make_schedule": lambda self: [(2.5, 0.1)]}, "quota.*2.5"),
        ({"make_schedule": lambda self: [(0, 0.1)]}, "quota.*0"),
        ({"make_schedule": lambda self: [(2, float("nan"))]}, "radius.*nan"),
        ({"schedule": [(2, 0.1)]}, "make_schedule"),
    ],
)
@pytest.mark.parametrize(("parent", "constraint"), [(PECS, NEAR_BEST), (PE, mabcs.KnownReference("c"))])
def test_a_hook_that_returns_nonsense_is_refused(members, message, parent, constraint):
    with pytest.raises(ValueError, match=message):
        simulate(THREE_ARMS, constraint, like(parent, **members), 1000)


@pytest.mark.slow
def test_finer_rounds_and_kl_intervals_match_an_independent_trial():
    """The trial's means are rough, so they need agree only within a tenth."""

    class Fine(PECS):
        def make_schedule(self):
            return schedule(self.horizon, self.sigma, shrink=2**0.25)

    class KL(PECS):
        def interval(self, arm, w):
            level, mean = 2 * self.schedule[w][1] ** 2, self.means[arm]
            return 1 - mabcs.bounds.highest_mean(1 - mean, level), mabcs.bounds.highest_mean(mean, level)

    policies = [PECS, Fine, KL, type("Both", (Fine, KL), {})]
    result = simulate(mabcs.load_instance("movielens"), mabcs.SubsidizedBest(0.1), policies, 5e6, runs=100)
    assert result.summary()["total_regret"].tolist() == pytest.approx([250_000, 153_000, 209_000, 124_000], rel=0.1)
