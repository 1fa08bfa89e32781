import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, THREE_ARMS, every_policy
from tests.simulator.helpers import BEST, simulate, small_sweep

MANY_ARMS = mabcs.Instance([0.5] * 5000, [1] * 5000)


@st.composite
def problems(draw):
    """Few distinct values, so that ties and means of exactly 0 and 1 are common."""
    means = draw(st.lists(st.sampled_from([0, 0.3, 0.72, 0.9, 1]) | st.floats(0, 1), min_size=1, max_size=5))
    costs = draw(st.lists(st.integers(0, 6), min_size=len(means), max_size=len(means)))
    names, alpha = list("vwxyz"[: len(means)]), draw(st.sampled_from([0, 0.2, 0.9]))
    variants = [
        mabcs.KnownReference(draw(st.sampled_from(names)), alpha),
        mabcs.FixedThreshold((1 - alpha) * max(means)),
    ]
    constraint = draw(st.sampled_from([mabcs.SubsidizedBest(alpha), *variants]))
    return means, costs, names, constraint, draw(st.integers(1, 4) | st.integers(1, 5000))


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(problems())
def test_invariants_of_every_policy(problem):
    means, costs, names, constraint, horizon = problem
    instance, policies = mabcs.Instance(means, costs, names), mabcs.policies_for(constraint)
    result = simulate(instance, constraint, policies, horizon, runs=1)
    assert (result.pulls.groupby("policy")["pulls"].sum() == horizon).all()
    assert (np.diff(result.curves, prepend=0) >= 0).all()
    per_arm = result.pulls.merge(constraint.gaps(instance), on="arm")
    for kind in ("cost_regret", "quality_regret"):
        expected = (per_arm["pulls"] * per_arm[kind]).groupby(per_arm["policy"], sort=False).sum()
        np.testing.assert_allclose(result.final[kind], expected, atol=1e-9)
    assert not result.counts[..., constraint.gates(instance.names).stop :].any()
    if len(set(costs)) == len(costs):
        backwards = mabcs.Instance(means[::-1], costs[::-1], names[::-1])
        assert_frame_equal(simulate(backwards, constraint, policies, horizon, runs=1).pulls, result.pulls)


@every_policy
def test_every_policy_finds_the_optimal_arm_from_star_like_rewards(name, constraint):
    chances = [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7], [0.1, 0.1, 0.8]]
    instance = mabcs.Instance.from_distributions([0.2, 0.6, 1], chances, [1, 2, 3], ["a", "b", "c"])
    assert instance.means == pytest.approx([0.36, 0.84, 0.88])
    assert (simulate(instance, constraint, name, 1e5).outcomes["final_arm"] == "b").all()


@every_policy
def test_only_elimination_policies_take_gaussian_arms(name, constraint):
    instance = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, sigma=2)
    if name.startswith("pe"):
        assert (simulate(instance, constraint, name, 1e12).outcomes["final_arm"] == "b").all()
    else:
        with pytest.raises(ValueError, match=f"{name}.*Gaussian"):
            simulate(instance, constraint, name, 100)


@pytest.mark.slow
def test_a_run_depends_on_seed_policy_and_number_alone():
    def rows(policies, **options):
        return simulate(THREE_ARMS, BEST, policies, 3000, seed=7, **options).final.query(
            "policy == 'cs-ts' and run < 3"
        )

    alone = rows(["cs-ts"])
    assert alone["cost_regret"].nunique() == 3
    for other in (rows(["cs-ts"], n_jobs=2), rows(["pe-cs", "cs-ts"], runs=5), rows(["cs-ts"], checkpoints=[17])):
        assert_frame_equal(other.reset_index(drop=True), alone)
    assert not simulate(THREE_ARMS, BEST, "cs-ts", 3000, seed=8).final.equals(alone)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 0), "horizon.*not 0"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 2.5), "horizon.*not 2.5"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", float("inf")), "horizon.*not inf"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 1e16), "horizon.*1,000,000,000,000,000"),
        (lambda: simulate(THREE_ARMS, BEST, "cs-ts", 1e12), "horizon of 'cs-ts'.*10,000,000,000"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 1e6, runs=1e7), "rows, over the limit"),
        (lambda: simulate(MANY_ARMS, BEST, "pe-cs", 1e5, checkpoints=range(1, 10**5)), "fewer runs or checkpoints"),
        (lambda: simulate(THREE_ARMS, BEST, mabcs.with_options("cs-imed", "x", doubt=0.5), 10), "doubt.*0.5"),
        (lambda: simulate(THREE_ARMS, BEST, mabcs.with_options("cs-lucb", "x", delta=1), 10), "delta.*1"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 10, seed=-1), "seed.*-1"),
        (lambda: simulate(THREE_ARMS, BEST, "pe", 10), "'pe' does not fit.*'pe-cs'"),
        (lambda: simulate(THREE_ARMS, BEST, "ucb", 10), "'cs-ucb'.*not 'ucb'"),
        (lambda: simulate(THREE_ARMS, BEST, [], 10), "policies must not be empty"),
        (lambda: simulate(THREE_ARMS, BEST, ["cs-ts", "cs-ts"], 10), "'cs-ts' is repeated"),
        (lambda: simulate(THREE_ARMS, BEST, mabcs.with_options("pe-cs", "x", m=1), 10), "no option 'm'.*kappa"),
        (lambda: simulate(THREE_ARMS, mabcs.KnownReference("z"), "pe", 10), "'z'.*'a', 'b', 'c'"),
        (lambda: simulate(THREE_ARMS, mabcs.FixedThreshold(0.9), "ft-ucb", 10), "no arm meets the threshold 0.9"),
        (lambda: simulate("movielens", BEST, "pe-cs", 10), "instance must be an Instance"),
        (lambda: mabcs.SubsidizedBest(1), "alpha.*not 1"),
        (lambda: mabcs.KnownReference("a", -0.1), "alpha.*not -0.1"),
        (lambda: mabcs.Instance([1.2], [1]), "mean.*not 1.2"),
        (lambda: mabcs.Instance([0.5], [float("nan")]), "cost.*not nan"),
        (lambda: mabcs.Instance([0.5], [-1]), "cost.*not -1"),
        (lambda: mabcs.Instance([0.5, 0.5], [1]), "costs has 1 entries for 2 arms"),
        (lambda: mabcs.Instance([0.5, 0.5], [1, 2], ["a", "a"]), "'a' is repeated"),
        (lambda: mabcs.Instance([0.5] * 10_001, [1] * 10_001), "number of arms.*10,000"),
        (lambda: mabcs.Instance.from_distributions([0, 1], [[0.5, 0.6]], [1]), "sum to 1"),
        (lambda: mabcs.Instance.from_distributions([[], [1]], [[], [1]], [1, 2]), "arm 0 needs at least one value"),
        (lambda: mabcs.Instance.from_distributions([0, 5], [[0.5, 0.5]], [1]), "reward.*not 5"),
        (lambda: mabcs.sweep([THREE_ARMS], CONSTRAINTS, "cs-imed", 10, paired=True), "not 1 and 3"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_sweep_holds_the_runs_of_simulate_if_its_cells_share_their_luck():
    table = small_sweep(n_jobs=1, independent=False)
    assert len(table) == 2 * 2 * 2 * 2 * 3
    assert (table["cheapest_is_optimal"] == (table["instance"] == 0.9)).all()
    cell = table.query("instance == 0.6 and reference == '2' and horizon == 2000").reset_index(drop=True)
    alone = simulate(mabcs.toy_instance(0.6), mabcs.KnownReference(2, 0.1), ["cs-ucb", "cs-imed"], 2000, seed=4)
    assert_frame_equal(cell[list(alone.final)], alone.final)
    by = ["instance", "variant", "horizon"]
    assert_frame_equal(
        mabcs.summarize(small_sweep(n_jobs=1, over_time=True, independent=False), by), mabcs.summarize(table, by)
    )


@pytest.mark.slow
def test_independent_cells_have_their_own_streams_on_any_number_of_workers():
    def regrets(**options):
        table = mabcs.sweep([THREE_ARMS] * 2, BEST, "cs-ts", 3000, runs=5, **options)
        return table.pivot_table("total_regret", "run", "instance")

    assert regrets(independent=False)[0].equals(regrets(independent=False)[1])
    assert not regrets()[0].equals(regrets()[1])
    assert_frame_equal(regrets(n_jobs=1), regrets(n_jobs=2))


def test_a_long_seed_in_text_is_that_very_seed():
    assert simulate(THREE_ARMS, BEST, "pe-cs", 10, seed="18446744073709551617").seed == 2**64 + 1


def test_too_many_checkpoints_are_refused_before_any_is_read():
    class Endless(list):
        def __len__(self):
            return 10**9

        def __iter__(self):
            pytest.fail("the checkpoints were read")

    for checkpoints in (Endless(), range(1, 10**9)):
        with pytest.raises(ValueError, match="fewer runs or checkpoints"):
            simulate(THREE_ARMS, BEST, "pe-cs", 1e9, checkpoints=checkpoints)
