import copy
import pickle
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib.policies import CSIMED, CSUCB
from tests.helpers import CONSTRAINTS, THREE_ARMS, every_policy, new_policy
from tests.practice.router.helpers import (
    BEST,
    COSTS,
    MEANS,
    MODELS,
    THREE_MEANS,
    Stubborn,
    every_built_in,
    serve,
)

NEAR_BEST = CONSTRAINTS[0]


@every_policy
def test_a_bad_update_is_refused_and_changes_nothing(name, constraint):
    policy = new_policy(name, THREE_ARMS, constraint, 1000)
    policy.select()
    before = policy.to_json()
    for reward in (float("nan"), float("inf"), -0.1, 1.5, None, "good"):
        with pytest.raises(ValueError, match=f"reward.*{reward}"):
            policy.update("a", reward)
    with pytest.raises(ValueError, match=r"'zz'.*'a', 'b', 'c'"):
        policy.update("zz", 1)
    assert policy.to_json() == before


def test_a_router_shows_its_policys_attributes_and_can_be_copied():
    router = new_policy("cs-imed", THREE_ARMS, NEAR_BEST, 100, doubt=2)
    assert isinstance(router.policy, CSIMED) and (router.policy.doubt, router.arms) == (2, ("a", "b", "c"))
    assert not {"select", "update", "decide", "to_json"} & set(dir(router.policy))
    for twin in (copy.deepcopy(router), pickle.loads(pickle.dumps(router))):
        assert (twin.select(), twin.sent.sum(), router.sent.sum()) == ("a", 1, 0)
    assert (mabcs.play(copy.deepcopy(router.policy), THREE_ARMS) == mabcs.play(router, THREE_ARMS)).all()


def test_a_rounding_error_in_a_reward_is_forgiven():
    policy = new_policy("cs-ts", THREE_ARMS, NEAR_BEST, None)
    policy.update("a", 1.0000000000000002)
    assert policy.reward_sums[0] == 1


def test_the_table_gives_wilsons_interval():
    policy = new_policy("cs-imed", THREE_ARMS, NEAR_BEST, None)
    for reward in [1] * 8 + [0] * 2:
        policy.update("a", reward)
    row = policy.to_frame().iloc[0]
    assert row[["pulls", "mean", "low", "high"]].tolist() == pytest.approx([10, 0.8, 0.4902, 0.9433], abs=1e-4)


def test_a_missing_horizon_is_named():
    with pytest.raises(ValueError, match=r"horizon of 'pe-cs'.*None"):
        new_policy("pe-cs", THREE_ARMS, NEAR_BEST, None)


def test_an_override_of_cs_ucbs_constants_takes_effect():
    class Greedy(CSUCB):
        def rule(self):
            g, _, first_gate, side = super().rule()
            return g, 0.0, first_gate, side

    policy = new_policy(Greedy, THREE_ARMS, NEAR_BEST, 1000)
    for _ in range(100):
        arm = policy.select()
        policy.update(arm, THREE_MEANS[arm])
    assert policy.sent.tolist() == [1, 98, 1]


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


@pytest.mark.parametrize(("name", "value"), [("delta", 1e-6), ("constraint", mabcs.SubsidizedBest(0.5)), ("new", 1)])
def test_a_routers_settings_cannot_be_changed(name, value):
    router = mabcs.make_policy("cs-lucb", COSTS, BEST, delta=0.1)
    before = router.to_json()
    with pytest.raises(AttributeError, match=f"{name} cannot be changed.*evidence="):
        setattr(router, name, value)
    for array in (router.costs, router.sent, router.reward_sums):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9
    router.options["delta"] = router.offered_costs["small"] = 0.5
    assert router.to_json() == before


def test_a_copy_made_while_other_threads_serve_has_counts_that_agree():
    router = mabcs.make_policy("pe-cs", COSTS, BEST, 10**9)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(2) as pool:
            serving = [pool.submit(lambda: [router.update(router.select(), 1) for _ in range(20_000)]) for _ in "ab"]
            twins = [copier(router) for copier in [copy.deepcopy, copy.copy] * 50]
            [future.result() for future in serving]
    finally:
        sys.setswitchinterval(usual)
    assert len({twin.sent.sum() for twin in twins}) > 1
    for twin in twins:
        assert (twin.reward_sums == twin.received).all() and twin.sent.sum() == twin._server.traffic.clock
