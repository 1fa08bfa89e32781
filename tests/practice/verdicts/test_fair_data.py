"""Fair data gets its answer. Each function here makes an instance of one kind from a random generator."""

import heapq

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib.datasets import DATA
from mabcs_lib.practice.verdicts.differences import shares_differ
from tests.practice.verdicts.helpers import OPUS, SWE_COSTS

BEST = mabcs.SubsidizedBest(0.1)
PRICES = {"small": 1, "medium": 4, "large": 20}
SKILLS = {"small": 0.5, "medium": 0.3, "large": 0.2}  # A task's chance is its ease to this power.
SWE_SHEET = pd.read_csv(DATA / "swe-bench-tasks.csv").drop(columns="task").rename(columns={"repository": "category"})


def graded(rng, arms, ease, **columns):
    log = pd.DataFrame({"arm": arms, **columns})
    return log.assign(reward=rng.random(len(log)) < ease ** log["arm"].map(SKILLS), cost=log["arm"].map(PRICES))


def split_at_random(rng, size):
    """Each request's arm. No arm gets much under a tenth of them."""
    return rng.choice(list(PRICES), size, p=0.1 + 0.7 * rng.dirichlet([1, 1, 1]))


def drawn_unevenly(rng, kinds, size):
    weights = 1 / np.arange(1, kinds + 1)
    return rng.choice(kinds, size, p=weights / weights.sum())


def full_evaluation_with_categories(rng):
    tasks, kinds = rng.integers(50, 3000), rng.integers(2, 60)
    category = drawn_unevenly(rng, kinds, tasks)
    ease = rng.beta(2, 2, kinds)[category]
    parts = [graded(rng, arm, ease, task=range(tasks), category=category) for arm in PRICES]
    return mabcs.Instance.from_frame(pd.concat(parts))


def traffic_that_repeats_prompts(rng):
    """Each request has a chance, under 30%, of repeating the prompt of an earlier one."""
    size = rng.integers(1000, 10_000)
    prompts = np.arange(size)
    for row in np.flatnonzero(rng.random(size) < rng.uniform(0.02, 0.28)):
        prompts[row] = prompts[rng.integers(row + 1)]
    ease = rng.beta(2, 2, size)[prompts]
    log = graded(rng, split_at_random(rng, size), ease, request_id=range(size), prompt=prompts)
    return mabcs.Instance.from_frame(log)


def a_thousand_sparse_categories(rng):
    size = rng.integers(500, 10_000)
    category = drawn_unevenly(rng, 1000, size) if rng.random() < 0.5 else rng.integers(1000, size=size)
    log = graded(rng, split_at_random(rng, size), rng.beta(2, 2, 1000)[category], category=category)
    return mabcs.Instance.from_frame(log)


def a_fifth_of_calls_cached(rng):
    tasks = rng.integers(200, 5000)
    ease = rng.beta(2, 2, tasks)
    log = pd.concat([graded(rng, arm, ease, task=range(tasks)) for arm in PRICES], ignore_index=True)
    log.loc[(log["arm"] == "large") & (rng.random(len(log)) < 0.2), "cost"] = 0
    return mabcs.Instance.from_frame(log)


def grown_by_next_run(rng, constraint, steps=6):
    """Each instance on the way, from 200 resampled tasks of SWE-bench and their repositories."""
    truth = SWE_SHEET.iloc[rng.integers(500, size=200 * 2**steps)].reset_index(drop=True)
    has_run = pd.DataFrame(False, truth.index, list(SWE_COSTS))
    has_run.iloc[:200] = True
    for _ in range(steps):
        seen = truth[has_run.columns].where(has_run).assign(category=truth["category"])[has_run.any(axis=1)]
        instance = mabcs.Instance.from_frame(seen, costs=SWE_COSTS)
        yield instance
        run = mabcs.decide(instance, constraint).next_run
        if run.empty:
            return
        for arm, tasks in zip(run["arm"], run["tasks"], strict=True):  # Each arm has run a prefix of the tasks.
            has_run.loc[has_run.index[~has_run[arm]][:tasks], arm] = True


def looks_at_late_rewards(rng, policy, delay, requests=4000):
    """A router's verdict every 100 requests. `delay` gives the wait for the reward of a request."""
    means = {"small": 0.4, "medium": 0.85, "large": 0.9}
    router = mabcs.make_policy(policy, PRICES, BEST, requests, seed=int(rng.integers(2**32)))
    due = []
    for request in range(1, requests + 1):
        heapq.heappush(due, (request + delay(rng, request), router.select()))
        while due and due[0][0] <= request:
            _, arm = heapq.heappop(due)
            router.update(arm, float(rng.random() < means[arm]))
        if request % 100 == 37:
            yield router.decide()


KINDS = [
    full_evaluation_with_categories,
    traffic_that_repeats_prompts,
    a_thousand_sparse_categories,
    a_fifth_of_calls_cached,
]
DELAYS = {
    "fixed": lambda rng, request: 200,
    "exponential": lambda rng, request: rng.exponential(200),
    "in batches": lambda rng, request: -request % 500,
}


@pytest.mark.parametrize("make", KINDS)
def test_fair_data_has_no_caveat(make):
    assert [mabcs.decide(make(np.random.default_rng(seed)), BEST).caveats for seed in range(5)] == [[]] * 5


def test_following_the_next_run_is_never_withheld_and_leaves_no_gap_in_the_safe_arm():
    switches = 0
    constraint = mabcs.KnownReference(OPUS, 0.12)  # One model is soon safe, and cheaper ones stay open.
    for instance in grown_by_next_run(np.random.default_rng(0), constraint):
        verdict = mabcs.decide(instance, constraint)
        trials = dict(zip(verdict.arms, verdict.trials, strict=True))
        assert not verdict.withheld and trials[verdict.safe] == trials[OPUS]
        switches += verdict.safe != OPUS
    assert switches > 1


@pytest.mark.parametrize("delay", DELAYS)
def test_late_rewards_are_withheld_only_where_the_shares_differ_by_a_tenth(delay):
    for verdict in looks_at_late_rewards(np.random.default_rng(0), "cs-lucb", DELAYS[delay]):
        traffic = verdict.findings.origin
        pulls, unanswered = (counts[traffic.pulls > 0] for counts in (traffic.pulls, traffic.unanswered))
        assert verdict.withheld == shares_differ(pulls - unanswered, pulls, 0.1)
