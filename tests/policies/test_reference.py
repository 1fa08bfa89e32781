"""Agreement with the authors' code, independent prototypes and plain readings. tests/README.md has the sources."""

import numpy as np
import pytest

import mabcs_lib as mabcs
from tests import plain
from tests.helpers import (
    CONSTRAINTS,
    new_policy,
    random_problem,
    reference_cases,
    reward_tape,
    step_through,
)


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


@pytest.mark.parametrize("case", reference_cases("traces.json"), ids=lambda c: f"{c['policy']}, tape {c['tape_seed']}")
def test_pulls_match_the_authors_code_exactly(case):
    alpha, reference = case["alpha"], case["reference"]
    constraint = mabcs.SubsidizedBest(alpha) if reference is None else mabcs.KnownReference(reference, alpha)
    policy = new_policy(case["policy"], mabcs.Instance(case["means"], case["costs"]), constraint, case["horizon"])
    tape = reward_tape(case["means"], case["horizon"], case["tape_seed"])
    assert step_through(policy, tape, map(int, case["pulls_at"])) == list(case["pulls_at"].values())


@pytest.mark.slow
@pytest.mark.parametrize("case", reference_cases("thompson.json"), ids=lambda case: f"{len(case['means'])} arms")
def test_thompson_sampling_matches_the_authors_code_in_distribution(case):
    instance = mabcs.Instance(case["means"], case["costs"])
    pulls = mabcs.simulate(instance, mabcs.SubsidizedBest(case["alpha"]), "cs-ts", case["horizon"], 1000).counts[0]
    error = np.sqrt(np.square(case["sd_pulls"]) / case["runs"] + pulls.var(axis=0) / len(pulls))
    assert (abs(pulls.mean(axis=0) - case["mean_pulls"]) < 4 * error).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "alpha", "policy", "their_runs", "cost", "quality"),
    [
        ("movielens", 0.05, "pe-cs", 2000, (10_672, 2_475), (14_150, 1_691)),
        ("movielens", 0.10, "pe-cs", 2000, (248_199, 43_784), (2_580, 576)),
        ("movielens", 0.25, "pe-cs", 2000, (164_194, 28_045), (0, 0)),
        ("goodreads", 0.05, "pe-cs", 2000, (249_803, 93_989), (807, 182)),
        ("goodreads", 0.10, "pe-cs", 2000, (87_145, 15_545), (29, 17)),
        ("goodreads", 0.25, "pe-cs", 2000, (87_553, 14_858), (0, 0)),
        ("movielens", 0.05, "cs-ucb", 12, (72_022, 315), None),
        ("movielens", 0.10, "cs-ucb", 12, (3_580_309, 972), None),
        ("movielens", 0.25, "cs-ucb", 12, (3_582_144, 14_884), None),
        ("goodreads", 0.05, "cs-ucb", 12, (2_445_303, 2_303), None),
        ("goodreads", 0.10, "cs-ucb", 12, (2_445_282, 1_577), None),
        ("goodreads", 0.25, "cs-ucb", 12, (2_445_634, 2_206), None),
        ("movielens", 0.0, "pe", 2000, (246_378, 91_756), (3_242, 1_207)),
    ],
)
def test_regret_at_the_papers_scale(name, alpha, policy, their_runs, cost, quality):
    instance = mabcs.load_instance(name)
    constraint = mabcs.KnownReference(instance.names[10], alpha) if policy == "pe" else mabcs.SubsidizedBest(alpha)
    final = mabcs.simulate(instance, constraint, policy, 5e6, runs=40 if policy == "cs-ucb" else 300).final
    for ours, theirs in ((final["cost_regret"], cost), (final["quality_regret"], quality)):
        if theirs:
            mean, deviation = theirs
            error = np.sqrt(deviation**2 / their_runs + ours.var() / len(ours))
            assert abs(ours.mean() - mean) <= 4 * error + 0.5  # The table is rounded to whole numbers.
