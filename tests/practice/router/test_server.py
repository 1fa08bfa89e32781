"""Pulls in flight, silent arms and exclusions."""

import warnings
from collections import Counter, deque

import numpy as np
import pytest

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, THREE_ARMS, every_policy, new_policy
from tests.practice.router.helpers import (
    AS_LARGE,
    BEST,
    BUILT_IN_CASES,
    COSTS,
    MEANS,
    MODELS,
    THREE_MEANS,
    Stubborn,
    every_built_in,
    serve,
)

NEAR_BEST = CONSTRAINTS[0]


def test_pulls_in_flight_fill_quotas_but_decide_nothing():
    policy = new_policy("pe-cs", THREE_ARMS, NEAR_BEST, 100_000)
    arms = [policy.select() for _ in range(300)]
    assert [arms.count(arm) for arm in "abc"] == [100, 100, 100]
    table = policy.to_frame()
    assert table["status"].tolist() == ["may be best"] * 3
    assert table["mean"].isna().all()


@every_policy
def test_rewards_may_come_late_out_of_order_or_never(name, constraint):
    policy, rng = new_policy(name, THREE_ARMS, constraint, 40_000), np.random.default_rng(0)
    delivered = dict.fromkeys(THREE_MEANS, 0.0)
    for _ in range(800):
        batch = [policy.select() for _ in range(50)]
        for arm in rng.permutation(batch)[:40]:
            reward = float(rng.random() < THREE_MEANS[arm])
            delivered[arm] += reward
            policy.update(arm, reward)
    table = policy.to_frame().set_index("arm")
    assert (table["mean"] * table["rewards"]).to_dict() == pytest.approx(delivered)
    assert (table["pulls"].sum(), table["rewards"].sum()) == (40_000, 32_000)
    assert batch.count("b") > 25
    assert table.loc["b", "status"] in ("chosen", "looks optimal")


def status(policy, arm):
    return policy.to_frame().set_index("arm").loc[arm, "status"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "constraint"), [*BUILT_IN_CASES, (Stubborn, BEST)], ids=str)
@pytest.mark.parametrize(("silent", "after"), [("small", 0), ("medium", 0), ("medium", 500), ("large", 0)])
def test_a_silent_arm_is_set_aside_and_taken_back(name, constraint, silent, after):
    policy = new_policy(name, MODELS, constraint, 30_000)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        share = serve(policy, 30_000, lambda arm, t: arm != silent or t < after).count(silent) / 30_000
    assert share > 0.98 if (silent, constraint) == ("large", AS_LARGE) else share <= 0.02
    if policy.sent[MODELS.names.index(silent)] - policy.received[MODELS.names.index(silent)] > 30:
        assert [f"{silent!r} is silent" in str(warning.message) for warning in caught] == [True]
        assert status(policy, silent) == "silent"
    serve(policy, 600)
    assert status(policy, silent) != "silent"


@pytest.mark.filterwarnings("ignore:arm 'medium' is silent")
@pytest.mark.parametrize("name", ["cs-imed", "cs-lucb", "cs-ts", "pe-cs"])
@pytest.mark.parametrize(("share", "batch"), [(1, 1), (0.05, 1), (1, 100)])
def test_when_the_chosen_arm_falls_silent_the_next_good_one_serves_until_it_returns(name, share, batch):
    policy, rng = mabcs.make_policy(name, COSTS, BEST, 30_000, seed=0, evidence=MODELS), np.random.default_rng(1)
    chosen = serve(policy, 12_000, lambda arm, t: (arm != "medium" or t < 3000) and rng.random() < share, batch)
    assert chosen[2000:3000].count("medium") > 900
    assert chosen[6000:].count("large") > 5800
    assert serve(policy, 4000)[-1000:].count("medium") > 900


@every_built_in
@pytest.mark.filterwarnings("error:arm .* is silent")
@pytest.mark.parametrize(("share", "batch", "delay"), [(0.05, 1, 0), (0.05, 1000, 0), (1, 1000, 0), (1, 1, 1000)])
def test_rewards_that_are_only_sparse_or_late_silence_no_arm(name, constraint, share, batch, delay):
    policy, rng, queue = new_policy(name, MODELS, constraint, 8000), np.random.default_rng(0), deque()
    for t in range(1, 8001):
        queue.append(policy.select())
        while t % batch == 0 and len(queue) > delay:
            arm = queue.popleft()
            if rng.random() < share:
                policy.update(arm, float(rng.random() < MEANS[arm]))
    assert "silent" not in policy.to_frame()["status"].tolist()


@pytest.mark.filterwarnings("error:arm .* is silent")
def test_an_outage_of_all_grading_silences_no_arm():
    chosen = serve(new_policy("cs-imed", MODELS, BEST, None), 12_000, lambda arm, t: not 5000 <= t < 10_000)
    assert chosen[5000:10_000].count("medium") > 4800


@pytest.mark.filterwarnings("ignore:arm 'medium' is silent")
@pytest.mark.parametrize("name", ["cs-imed", "cs-ts", "pe-cs"])
@pytest.mark.parametrize("is_caught_up", [False, True])
def test_an_old_outage_of_all_grading_does_not_hide_a_silent_arm(name, is_caught_up):
    policy = mabcs.make_policy(name, COSTS, BEST, 100_000, seed=0, evidence=MODELS)
    serve(policy, 1000)
    serve(policy, 10_000, lambda *_: is_caught_up, batch=10_000)
    serve(policy, 1000)
    assert serve(policy, 10_000, lambda arm, t: arm != "medium").count("medium") <= 200


@pytest.mark.filterwarnings("error:arm .* is silent")
@pytest.mark.parametrize(("name", "constraint"), [("cs-imed", BEST), ("pe-cs", BEST), ("pe", AS_LARGE)], ids=str)
def test_a_steady_delay_is_not_forgotten_while_one_arm_takes_the_traffic(name, constraint):
    policy, rng, queue = new_policy(name, MODELS, constraint, 60_000), np.random.default_rng(0), deque()
    for _ in range(60_000):
        queue.append(policy.select())
        if len(queue) > 300:
            arm = queue.popleft()
            policy.update(arm, float(rng.random() < MEANS[arm]))
    assert "silent" not in policy.to_frame()["status"].tolist()


@every_built_in
def test_a_new_arm_is_tried_but_not_flooded(name, constraint):
    policy = mabcs.make_policy(name, COSTS | {"new": 0.5}, constraint, 100_000, seed=0, evidence=MODELS)
    assert 1 <= [policy.select() for _ in range(1000)].count("new") <= 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("instance", "reference", "limit"),
    [("swe-bench", "Claude 4.5 Sonnet (20250929)", 1.3), ("aider", "gpt-5 (high)", 1.6)],
)
def test_late_grades_cost_cs_imed_little(instance, reference, limit):
    arms, constraint = mabcs.load_instance(instance), mabcs.KnownReference(reference, 0.05)
    means = dict(zip(arms.names, arms.means, strict=True))

    def served(batch, seed):
        policy, rng = new_policy("cs-imed", arms, constraint, None), np.random.default_rng([1, seed])
        return [means[arm] for arm in serve(policy, 30_000, lambda *_: rng.random() < 0.05, batch, means, seed)]

    prompt, late = (np.array([served(batch, seed) for seed in range(20)]) for batch in (10, 1000))
    prompt_regret, late_regret = (np.maximum(constraint.solve(arms).threshold - run, 0).sum() for run in (prompt, late))
    assert late_regret / prompt_regret <= limit
    assert np.median(late.reshape(20, 30, 1000).mean(axis=2).min(axis=1)) >= 0.4


@pytest.mark.parametrize(("name", "constraint"), [*BUILT_IN_CASES, (Stubborn, BEST)], ids=str)
def test_an_excluded_arm_is_passed_over_for_that_request_only(name, constraint):
    policy = mabcs.make_policy(name, COSTS, constraint, 20_000, seed=0, evidence=MODELS)
    serve(policy, 100)
    usual = Counter(serve(policy, 100)).most_common(1)[0][0]
    assert policy.select(exclude="medium") == "large"
    assert policy.select(exclude=["medium", "large"]) == "small"
    assert serve(policy, 20).count(usual) > 10
    with pytest.raises(ValueError, match="exclude leaves no arm"):
        policy.select(exclude=COSTS)
    with pytest.raises(ValueError, match="'zz'"):
        policy.select(exclude=["zz"])


def test_an_excluded_arm_still_sets_the_threshold():
    arms = mabcs.Instance([0.78, 0.85, 0.91], [1, 4, 20], MODELS.names, trials=[50_000] * 3)
    policy = mabcs.make_policy("cs-imed", COSTS, BEST, evidence=arms)
    assert policy.select(exclude=["large"]) == "medium"


@pytest.mark.parametrize("name", [*mabcs.policies_for(AS_LARGE), Stubborn])
@pytest.mark.parametrize("is_warm", [False, True])
def test_while_a_reference_with_no_reward_is_excluded_the_others_are_judged_against_their_best(name, is_warm):
    means = {"small": 0.4, "medium": 0.85}
    known = mabcs.Instance(means.values(), [1, 4], means, trials=[500] * 2) if is_warm else None
    for seed in range(10):
        policy = mabcs.make_policy(name, COSTS, AS_LARGE, 10_000, evidence=known)
        chosen = []
        for luck in np.random.default_rng(seed).random(1000):
            chosen.append(policy.select(exclude="large"))
            policy.update(chosen[-1], luck < means[chosen[-1]])
        assert chosen.count("medium") > 750
    assert "large" in serve(policy, 5000)


def test_the_warning_for_a_rarely_graded_arm_names_the_remedy():
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="'medium' is silent.*only the requests that will be graded through select"):
        serve(new_policy("cs-imed", MODELS, BEST, None), 5000, lambda arm, t: arm != "medium" or rng.random() < 0.01)
