"""Pulls in flight, silent arms, exclusions and evidence."""

import sys
import warnings
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from helpers import new_policy
from hypothesis import given, settings
from hypothesis import strategies as st

import mabcs_lib as mabcs

MODELS = mabcs.Instance([0.62, 0.85, 0.91], [1, 4, 20], ["small", "medium", "large"], trials=[50_000] * 3)
MEANS, COSTS = (dict(zip(MODELS.names, column.tolist(), strict=True)) for column in (MODELS.means, MODELS.costs))
BEST, AS_LARGE = mabcs.SubsidizedBest(0.1), mabcs.KnownReference("large", 0.1)
BUILT_IN = [(name, c) for c in (BEST, AS_LARGE, mabcs.FixedThreshold(0.8)) for name in mabcs.policies_for(c)]
every_built_in = pytest.mark.parametrize(("name", "constraint"), BUILT_IN, ids=str)


class Stubborn(mabcs.Policy):
    """A reader's rule, which asks for one arm until that has answered 200 times."""

    def next_block(self):
        if (self.received < 200).any():
            return (self.received < 200).argmax(), 1
        return (self.means >= self.constraint.threshold_for(self.arms, self.means)).argmax(), 100


def serve(policy, requests, is_graded=lambda arm, t: True, batch=1, means=MEANS, seed=0):
    """The arms chosen."""
    rng, chosen = np.random.default_rng(seed), []
    for t in range(0, requests, batch):
        chosen += [policy.select() for _ in range(batch)]
        for arm in chosen[t:]:
            if is_graded(arm, t):
                policy.update(arm, float(rng.random() < means[arm]))
    return chosen


def status(policy, arm):
    return policy.to_frame().set_index("arm").loc[arm, "status"]


@pytest.mark.parametrize(("name", "constraint"), [*BUILT_IN, (Stubborn, BEST)], ids=str)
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


@pytest.mark.parametrize(("name", "constraint"), [*BUILT_IN, (Stubborn, BEST)], ids=str)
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


@every_built_in
def test_evidence_follows_its_arm_through_new_prices_and_pools(name, constraint):
    workers = [mabcs.make_policy(name, COSTS, constraint, 10_000, seed, evidence=MODELS) for seed in (0, 1)]
    own = Counter(arm for worker in workers for arm in serve(worker, 50))
    start = MODELS.to_frame().assign(trials=50_000)
    pooled = pd.concat([start, *(worker.evidence(loaded=False) for worker in workers)])
    policy = mabcs.make_policy(name, COSTS | {"small": 10, "new": 2}, constraint, 10_000, evidence=pooled)
    known = mabcs.policy_from_json(policy.to_json()).evidence().set_index("arm")
    assert known["trials"].to_dict() == {arm: 50_000 + own[arm] for arm in COSTS}
    assert known["mean"].to_dict() == pytest.approx(MEANS, abs=0.01)
    assert policy.evidence(loaded=False).empty


def test_late_rewards_of_retired_and_dearer_arms_are_dropped():
    costs, constraint = {"medium": 4, "large": 20}, mabcs.KnownReference("medium")
    policy = mabcs.policy_from_json(mabcs.make_policy("cs-imed", costs, constraint, evidence=MODELS).to_json())
    before = policy.to_json()
    policy.update("small", 1)
    policy.update("large", 1)
    assert policy.to_json() == before
    assert policy.evidence()["arm"].tolist() == ["medium", "large"]
    with pytest.raises(ValueError, match="'zz'"):
        policy.update("zz", 1)


def test_thompson_sampling_counts_the_successes_of_a_block():
    rows = pd.DataFrame({"arm": ["small"], "trials": [10], "mean": [0.625]})
    successes = [mabcs.make_policy("cs-ts", COSTS, BEST, seed=s, evidence=rows).successes[0] for s in range(400)]
    assert (set(successes), np.mean(successes)) == ({6, 7}, pytest.approx(6.25, abs=0.07))


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (mabcs.Instance([0.5], [1]), "instance with trials"),
        (pd.DataFrame({"arm": ["small"], "mean": [0.5]}), r"lacks \['trials'\]"),
        (pd.DataFrame({"arm": ["small"], "trials": [2.5], "mean": [0.5]}), "trials of arm 'small'.*2.5"),
        (pd.DataFrame({"arm": ["small"], "trials": [2], "mean": [50]}), "mean of arm 'small'.*50"),
    ],
)
def test_bad_evidence_is_named(evidence, message):
    with pytest.raises(ValueError, match=message):
        mabcs.make_policy("cs-imed", COSTS, BEST, evidence=evidence)


def test_a_readers_own_option_called_evidence_reaches_it_by_with_options():
    class Mine(Stubborn):
        def start(self, evidence=0):
            self.evidence = evidence

    router = mabcs.make_policy(mabcs.with_options(Mine, "mine", evidence=3), COSTS, BEST)
    assert mabcs.policy_from_json(router.to_json(), Mine).policy.evidence == 3


STEPS = st.tuples(
    st.sampled_from(["answered", "late", "lost", "deliver", "restart", "bad"]),
    st.sampled_from([1, 3, 60]),
    st.sets(st.sampled_from(MODELS.names), max_size=2),
)


@pytest.mark.filterwarnings("ignore:arm .* is silent")
@pytest.mark.parametrize(("name", "constraint"), [*BUILT_IN, (Stubborn, BEST)], ids=str)
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(steps=st.lists(STEPS, min_size=8, max_size=25), is_warm=st.booleans())
def test_a_restart_never_changes_a_choice_and_bad_input_never_changes_the_state(name, constraint, steps, is_warm):
    evidence, rng, waiting = MODELS if is_warm else None, np.random.default_rng(0), []
    unbroken, restarted = (mabcs.make_policy(name, COSTS, constraint, 2000, 0, evidence=evidence) for _ in range(2))

    def deliver(arm):
        reward = rng.beta(MEANS[arm], 1 - MEANS[arm])
        unbroken.update(arm, reward)
        restarted.update(arm, reward)

    for step, count, excluded in steps:
        if step == "restart":
            restarted = mabcs.policy_from_json(restarted.to_json(), type(restarted.policy))
        elif step == "deliver":
            while waiting:
                deliver(waiting.pop(rng.integers(len(waiting))))
        elif step == "bad":
            for arguments in (("small", 2), ("small", None), ("zz", 1), ([], 1)):
                with pytest.raises(ValueError):
                    restarted.update(*arguments)
            for exclude in (MODELS.names, ["zz"]):
                with pytest.raises(ValueError):
                    restarted.select(exclude)
        else:
            for _ in range(count):
                arm = unbroken.select(excluded)
                assert arm == restarted.select(excluded) and arm not in excluded
                (deliver if step == "answered" else waiting.append if step == "late" else str)(arm)
        assert restarted.to_json() == unbroken.to_json()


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


def test_evidence_finds_its_arm_by_its_text_or_is_refused():
    known = mabcs.Instance([0.5, 0.9], [1, 5], ["101", "Big"], trials=[10, 20])
    assert mabcs.make_policy("cs-imed", {101: 1, 102: 5}, BEST, evidence=known).received.tolist() == [10, 0]
    with pytest.raises(ValueError, match=r"evidence has \['101', 'Big'\]"):
        mabcs.make_policy("cs-imed", COSTS, BEST, evidence=known)
    with pytest.raises(ValueError, match=r"evidence has \['Big'\]"):
        mabcs.make_policy("cs-imed", {"101": 1, "big": 5}, BEST, evidence=known)


@pytest.mark.parametrize("name", ["pe-cs", "cs-ts"])
def test_sixteen_threads_share_a_router(name):
    policy = mabcs.make_policy(name, COSTS, BEST, 100_000, seed=0)

    def work(thread):
        excluded = ["medium"] if thread % 4 == 0 else []
        for request, luck in enumerate(np.random.default_rng(thread).random(1500)):
            arm = policy.select(excluded)
            assert arm not in excluded
            policy.update(arm, luck < MEANS[arm])
            if request % 100 == 0:
                mabcs.policy_from_json(policy.to_json())

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(work, range(16)))
    finally:
        sys.setswitchinterval(usual)
    assert policy.sent.sum() == policy.received.sum() == 24_000
    assert policy.sent[0] < 1200  # One thread gives pe-cs 280 or 942 pulls of it.


def test_the_warning_for_a_rarely_graded_arm_names_the_remedy():
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="'medium' is silent.*only the requests that will be graded through select"):
        serve(new_policy("cs-imed", MODELS, BEST, None), 5000, lambda arm, t: arm != "medium" or rng.random() < 0.01)
