"""CS-IMED: its closed forms against a numerical search, and the behaviour that notebook 09 promises."""

import numpy as np
import pytest
from helpers import CONSTRAINTS, THREE_ARMS
from scipy.optimize import minimize_scalar

import mabcs_lib as mabcs
from mabcs_lib.bounds import divergence
from mabcs_lib.paper.policies import imed


def least_evidence(counts, means, gates, g):
    def evidence(x):
        falling = [gate for gate in gates if means[gate] > x]
        return counts[0] * divergence(means[0], g * x) + sum(counts[j] * divergence(means[j], x) for j in falling)

    return minimize_scalar(evidence, bounds=(means[0] / g, means[gates[0]]), options={"xatol": 1e-12}).fun


def test_the_evidence_against_a_cheaper_arm_is_the_minimum_over_levels():
    rng = np.random.default_rng(0)
    for _ in range(200):
        counts, means, g = rng.integers(1, 5000, 6), rng.uniform(0.3, 0.99, 6), rng.uniform(0.6, 1)
        gates = 1 + np.argsort(-means[1:])
        means[0] = g * means[gates[0]] * rng.uniform(0.3, 0.99)
        evidence, _ = imed._refutation(counts, means, 0, gates[0], 1, g)
        assert evidence == pytest.approx(least_evidence(counts, means, gates, g), rel=1e-5)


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
    runs = mabcs.simulate(mabcs.load_instance("movielens"), mabcs.FixedThreshold(0.73), forms, 5e6, 500).outcomes
    regret = runs.groupby("policy")["total_regret"]
    assert regret.median()["cs-imed"] < 300
    assert regret.quantile(0.98)["2"] < regret.quantile(0.98)["1"] / 3
