"""CS-IMED: against an independent prototype and its theorem, and the behaviour that notebook 09 promises."""

import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib.bounds import imed_bound
from tests.helpers import CONSTRAINTS, THREE_ARMS, new_policy, reward_tape, step_through

# The prototype's quartiles of total regret over 1,000 runs of 5e6 pulls, and its bound on regret per ln T.
PROTOTYPE = [
    ("movielens", mabcs.SubsidizedBest(0.05), (2360, 2830, 3590), 5463.7),
    ("movielens", mabcs.SubsidizedBest(0.1), (5900, 7980, 10_670), 55_195.2),
    ("movielens", mabcs.SubsidizedBest(0.25), (478, 539, 622), 3335.1),
    ("goodreads", mabcs.SubsidizedBest(0.05), (4860, 6750, 9390), 67_210.8),
    ("goodreads", mabcs.SubsidizedBest(0.1), (912, 1090, 1300), 3944.1),
    ("movielens", mabcs.KnownReference("Adventure"), (4690, 7700, 13_500), 75_900.0),
    ("movielens", mabcs.FixedThreshold(0.73), (103, 157, 330), 202.9),
]


@pytest.mark.parametrize(
    ("constraint", "pulls"),
    [
        (mabcs.SubsidizedBest(0.4), [739, 98892, 333, 12, 24]),
        (mabcs.KnownReference(4, 0.2), [1400, 91746, 6397, 7, 450]),
        (mabcs.FixedThreshold(0.58), [171, 99124, 703, 1, 1]),
    ],
    ids=str,
)
def test_on_a_tape_it_makes_the_prototypes_pulls(constraint, pulls):
    instance = mabcs.Instance([0.49, 0.6, 0.9, 0.88, 0.7], [0.1, 0.3, 0.6, 0.8, 1])
    policy = new_policy("cs-imed", instance, constraint, None)
    assert step_through(policy, reward_tape(instance.means, 100_000, 0), [100_000]) == [pulls]


@pytest.mark.parametrize(("name", "constraint", "quartiles", "bound"), PROTOTYPE, ids=str)
def test_its_quartiles_and_its_bound_are_the_prototypes(name, constraint, quartiles, bound):
    instance = mabcs.load_instance(name)
    regret = mabcs.simulate(instance, constraint, "cs-imed", 5e6, 400, n_jobs=1, checkpoints=[]).outcomes
    for share, quartile in zip((0.25, 0.5, 0.75), quartiles, strict=True):
        error = np.sqrt(share * (1 - share) * (1 / 400 + 1 / 1000))
        assert abs((regret["total_regret"] < quartile).mean() - share) < 4 * error
    assert imed_bound(instance, constraint).regret == pytest.approx(bound, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(("rival", "horizon", "least"), [("pe-cs", 1e6, 35), ("cs-ts", 1e5, 1.15)])
def test_on_hard_instances_its_rivals_have_more_regret(rival, horizon, least):
    table = mabcs.sweep(*mabcs.hard_problems(200, 0), [rival, "cs-imed"], horizon, 10, paired=True, independent=True)
    assert mabcs.head_to_head(table, "cs-imed").loc[rival, "geometric_mean"] >= least


@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_the_unit_of_cost_does_not_matter(constraint):
    in_cents = mabcs.Instance(THREE_ARMS.means, 128 * THREE_ARMS.costs, THREE_ARMS.names)
    runs = [mabcs.simulate(i, constraint, "cs-imed", 1e5, runs=5, n_jobs=1).counts for i in (THREE_ARMS, in_cents)]
    assert (runs[0] == runs[1]).all()


def test_tied_best_arms_stall_pe_cs_but_not_cs_imed():
    tied = mabcs.Instance([0.5, 0.75, 0.8, 0.8], [0.1, 0.2, 0.9, 1])
    summary = mabcs.simulate(tied, mabcs.SubsidizedBest(0.15), ["pe-cs", "cs-imed"], 1e7, n_jobs=1).summary()
    assert summary.loc["pe-cs", "total_regret"] > 1e6
    assert summary.loc["cs-imed", "total_regret"] < 1e4


def test_an_earlier_arm_of_equal_cost_is_still_found_to_be_the_best():
    instance = mabcs.Instance([0.6, 0.5], [1, 1])
    outcomes = mabcs.simulate(instance, mabcs.SubsidizedBest(0.05), "cs-imed", 1e8, runs=200, n_jobs=1).outcomes
    assert not outcomes["wrong_arm"].any()


def test_the_pulls_of_a_wrong_arm_grow_as_the_tight_bound_says():
    instance, constraint = mabcs.Instance([0.5, 0.8], [0, 1]), mabcs.FixedThreshold(0.6)
    undivided = mabcs.with_options("cs-imed", "cs-imed", doubt=1)
    pulls = [mabcs.simulate(instance, constraint, undivided, t, 200, n_jobs=1).counts[0, :, 0] for t in (1e9, 1e15)]
    per_log = (pulls[1].mean() - pulls[0].mean()) / np.log(1e6)
    assert per_log == pytest.approx(mabcs.bounds.tight_lower_bound(instance, constraint).pulls[0], rel=0.15)


def test_a_narrowly_feasible_arm_costs_the_median_run_little_and_doubt_thins_the_tail():
    forms = ["cs-imed", *(mabcs.with_options("cs-imed", str(doubt), doubt=doubt) for doubt in (1, 2))]
    runs = mabcs.simulate(mabcs.load_instance("movielens"), mabcs.FixedThreshold(0.73), forms, 5e6, 2000).outcomes
    regret = runs.groupby("policy")["total_regret"]
    assert regret.median()["cs-imed"] < 300
    assert regret.quantile(0.98)["2"] < regret.quantile(0.98)["1"] / 3
