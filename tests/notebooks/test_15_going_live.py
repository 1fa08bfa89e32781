"""What notebook 15 says in prose, and does not show by an experiment."""

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs

SWE = mabcs.load_instance("swe-bench")


def by_arm(instance, column):
    return instance.to_frame().set_index("arm")[column].to_dict()


def new_router(instance, alpha, evidence=None):
    return mabcs.make_policy("cs-imed", by_arm(instance, "cost"), mabcs.SubsidizedBest(alpha), evidence=evidence)


def serve(router, means, requests, rng):
    """The true mean of each arm chosen, when every request is graded at once."""
    solved = []
    for draw in rng.random(requests).tolist():
        arm = router.select()
        router.update(arm, draw < means[arm])
        solved.append(means[arm])
    return solved


def share_of_a_seldom_graded_optimal_arm(selects_all, seed):
    """Only 1% of the optimal arm's requests can be graded. The router starts from the true means."""
    means = by_arm(SWE, "mean")
    optimal = mabcs.SubsidizedBest(0.05).optimal_arm(SWE)
    router = new_router(SWE, 0.05, evidence=SWE)
    advised = router.decide().arm
    chosen = []
    for lot, draw in np.random.default_rng(seed).random((10_000, 2)).tolist():
        arm = router.select() if selects_all or lot < 0.01 else advised
        chosen.append(arm)
        if lot < 0.01 or (selects_all and arm != optimal):
            router.update(arm, draw < means[arm])
        if lot < 0.01 and not selects_all:
            advised = router.decide().arm
    return chosen.count(optimal) / len(chosen)


def test_a_seldom_graded_arm_keeps_its_traffic_if_only_graded_requests_go_through_select():
    with pytest.warns(UserWarning, match="is silent"):
        set_aside = [share_of_a_seldom_graded_optimal_arm(True, seed) for seed in range(5)]
    remedied = [share_of_a_seldom_graded_optimal_arm(False, seed) for seed in range(5)]
    assert min(set_aside) < 0.5
    assert min(remedied) > 0.9


def share_solved_by_four_workers(pools, seed):
    means = by_arm(SWE, "mean")
    rng = np.random.default_rng(seed)
    workers = [new_router(SWE, 0.05) for _ in range(4)]
    solved = []
    for _ in range(20):
        for worker in workers:
            solved += serve(worker, means, 250, rng)
        if pools:
            total = pd.concat([workers[0].evidence(), *(worker.evidence(loaded=False) for worker in workers[1:])])
            assert total["trials"].sum() == len(solved)
            workers = [new_router(SWE, 0.05, evidence=total) for _ in workers]
    return np.mean(solved)


@pytest.mark.slow
def test_workers_that_pool_count_each_grade_once_and_solve_more():
    pooled = np.mean([share_solved_by_four_workers(True, seed) for seed in range(3)])
    apart = np.mean([share_solved_by_four_workers(False, seed) for seed in range(3)])
    assert pooled > apart + 0.01


def test_one_policy_can_miss_the_threshold_on_hard_requests_where_a_policy_of_their_own_meets_it():
    """A model of mean μ solves μ² of the hard requests, and so many of the others that the average is μ."""
    means = by_arm(SWE, "mean")
    hard = {arm: mean**2 for arm, mean in means.items()}
    threshold = 0.85 * max(hard.values())
    rng = np.random.default_rng(0)
    with_one_policy = np.square(serve(new_router(SWE, 0.15), means, 30_000, rng))
    with_their_own = serve(new_router(SWE, 0.15), hard, 15_000, rng)
    assert np.mean(with_one_policy) < threshold < np.mean(with_their_own)
