import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mabcs_lib as mabcs
from mabcs_lib.policies import BUILT_IN, CSIMED, PECS
from tests.helpers import CONSTRAINTS, TESTS, THREE_ARMS, every_policy, new_policy
from tests.practice.router.helpers import BEST, BUILT_IN_CASES, COSTS, MEANS, MODELS, THREE_MEANS, Stubborn

NEAR_BEST = CONSTRAINTS[0]


@every_policy
def test_saving_before_every_call_changes_no_choice_even_past_the_horizon(name, constraint):
    unbroken, restarted = (new_policy(name, THREE_ARMS, constraint, 300, seed=5) for _ in range(2))
    rng = np.random.default_rng(0)
    for _ in range(400):
        restarted = mabcs.policy_from_json(restarted.to_json())
        arm = restarted.select()
        assert arm == unbroken.select()
        restarted = mabcs.policy_from_json(restarted.to_json())
        reward = rng.beta(THREE_MEANS[arm], 1 - THREE_MEANS[arm])
        restarted.update(arm, reward)
        unbroken.update(arm, reward)
    assert restarted.to_json() == unbroken.to_json()


@pytest.mark.parametrize("version", [1, 2])
def test_saved_policies_open_whole_and_go_on_as_they_did(version):
    samples = json.loads((TESTS / "samples" / f"policies-{version}.json").read_text())
    assert {sample["saved"]["policy"] for sample in samples} == set(BUILT_IN) - ({"cs-lucb"} if version == 1 else set())
    for sample in samples:
        policy = mabcs.policy_from_json(json.dumps(sample["saved"]))
        for name, value in sample["saved"]["state"].items():
            owner = policy._server if name.startswith("block_") else policy
            assert np.array_equal(getattr(owner, name), value["ndarray"] if isinstance(value, dict) else value)
        if version == 2:
            assert json.loads(policy.to_json()) == sample["saved"]
        for arm in sample["next_arms"]:
            assert policy.select() == arm
            policy.update(arm, THREE_MEANS[arm])


class Counting(PECS):
    def start(self, kappa=0):
        super().start(kappa)
        self.blocks = 0

    def next_block(self):
        self.blocks += 1
        return super().next_block()


def opened_mid_block(kind):
    sample = json.loads((TESTS / "samples" / "policies-2-mid-block.json").read_text())[kind]
    assert sample["saved"]["state"]["block_left"] > 0
    return mabcs.policy_from_json(json.dumps(sample["saved"]), Counting if "subclass" in kind else None), sample


def next_arms(router, count):
    arms = ""
    for _ in range(count):
        arms += router.select()
        router.update(arms[-1], THREE_MEANS[arms[-1]])
    return arms


def test_a_subclass_saved_in_the_middle_of_a_block_goes_on_as_it_did():
    router, sample = opened_mid_block("subclass")
    assert json.loads(router.to_json()) == sample["saved"]
    assert not hasattr(router.policy, "block_left")
    assert next_arms(router, 600) == sample["next_arms"]


@pytest.mark.parametrize("kind", ["small sigma", "subclass, small sigma"])
def test_a_policy_saved_with_little_noise_ends_its_block_and_goes_on_with_todays_rounds(kind):
    router, sample = opened_mid_block(kind)
    state = sample["saved"]["state"]
    rounds = [list(entry) for entry in mabcs.policies.schedule(router.horizon, router.sigma)]
    assert router.schedule == rounds
    assert json.loads(router.to_json())["state"] == state | ({"schedule": rounds} if "schedule" in state else {})
    arms = next_arms(router, 600)
    assert arms[: state["block_left"]] == sample["next_arms"][: state["block_left"]] and arms != sample["next_arms"]


def test_a_schedule_that_a_subclass_changed_as_it_ran_is_kept():
    router = new_policy(Counting, THREE_ARMS, NEAR_BEST, 1000, sigma=0.1)
    router.policy.schedule = [[5, 0.5]]
    assert mabcs.policy_from_json(router.to_json(), Counting).schedule == [[5, 0.5]]


def test_a_subclass_of_cs_imed_saved_without_doubt_gets_the_default():
    class Mine(CSIMED):
        name = "cs-imed"

    samples = json.loads((TESTS / "samples" / "policies-1.json").read_text())
    text = json.dumps(next(sample["saved"] for sample in samples if sample["saved"]["policy"] == "cs-imed"))
    assert mabcs.policy_from_json(text, Mine).doubt == mabcs.policy_from_json(text).doubt == 1.15


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("costs", 1, 1), 40, "To change a price.*evidence="),
        (("state", "reward_sums", "ndarray", 0), None, "reward_sums cannot be"),
        (("state", "reward_sums", "ndarray", 0), -1, "reward_sums cannot be"),
        (("state", "reward_sums", "ndarray", 0), 1e6, "reward_sums cannot be"),
        (("state", "received", "ndarray", 0), None, "not a whole saved policy"),
        (("state", "sent", "ndarray"), [1, 2], r"sent cannot be \[1, 2\]"),
        (("state", "block_left"), -1, "block_left.*-1"),
        (("state", "block_arm"), 7, "block_arm.*7"),
        (("state", "candidate"), 3, "candidate.*3"),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_edited_state_is_refused(path, value, message, version):
    part = saved = json.loads((TESTS / "samples" / f"policies-{version}.json").read_text())[0]["saved"]
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(ValueError, match=message):
        mabcs.policy_from_json(json.dumps(saved))


def test_gaussian_sums_may_be_negative():
    policy = new_policy("pe-cs", THREE_ARMS, NEAR_BEST, 1000, sigma=1)
    policy.update(policy.select(), -3)
    assert mabcs.policy_from_json(policy.to_json()).evidence().to_numpy().tolist() == [["a", 1, -3]]


class Rotation(mabcs.Policy):
    def start(self, step=1):
        self.step, self.seen = step, {"arms": []}

    def next_block(self):
        self.seen["arms"].append(len(self.seen["arms"]) * self.step % len(self.arms))
        return self.seen["arms"][-1], 1


def test_a_users_policy_is_saved_with_its_state_and_options():
    policy = mabcs.make_policy(Rotation, {7: 3, 8: 2, 9: 1}, NEAR_BEST, step=2)
    assert policy.select() == 9
    with pytest.raises(ValueError, match="'Rotation': pass its class"):
        mabcs.policy_from_json(policy.to_json())
    assert mabcs.policy_from_json(policy.to_json(), Rotation).select() == 7
    policy.policy.seen = {1: 2}
    with pytest.raises(ValueError, match="cannot save 'seen'"):
        policy.to_json()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-9], "not a whole saved policy"),
        (lambda text: "[]", "not a whole saved policy"),
        (lambda text: text.replace('"rounds"', '"other"'), "rounds"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "version 3"),
    ],
)
def test_damaged_or_newer_text_is_refused(damage, message):
    with pytest.raises(ValueError, match=message):
        mabcs.policy_from_json(damage(new_policy("pe-cs", THREE_ARMS, NEAR_BEST, 1000).to_json()))


def served_and_saved(name):
    known = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, trials=[10] * 3)
    policy = new_policy(name, THREE_ARMS, NEAR_BEST, 1000, evidence=known)
    for _ in range(20):
        policy.update(policy.select(), 1)
    return json.loads(policy.to_json())


@pytest.mark.parametrize("damage", [None, -1, "3", [], [1, 2], [7, 7, 7e9], float("nan"), {}, "gone"])
def test_every_field_of_saved_traffic_is_checked(damage):
    saved = served_and_saved("cs-imed")
    for key, value in saved["traffic"].items():
        is_harmless = (key, damage) in [("silent", []), ("silent", [1, 2]), ("silent", {})]
        traffic = saved["traffic"] | {key: damage}
        if damage == "gone":
            del traffic[key]
        if not is_harmless and damage != value:
            with pytest.raises(ValueError):
                mabcs.policy_from_json(json.dumps(saved | {"traffic": traffic}))


@pytest.mark.parametrize("entry", [[-1, 0], [10, 11], [10, -1], [10, None], [2.5, 1], [10**6, 1], [10], None])
def test_saved_evidence_is_checked(entry):
    with pytest.raises(ValueError):
        mabcs.policy_from_json(json.dumps(served_and_saved("cs-imed") | {"loaded": [["a", entry]]}))


@pytest.mark.parametrize(("name", "field"), [("cs-ts", "successes"), ("pe-cs", "rounds")])
def test_each_policys_own_state_is_checked(name, field):
    saved = served_and_saved(name)
    saved["state"][field]["ndarray"][0] = 1000
    with pytest.raises(ValueError, match=f"{field} cannot be"):
        mabcs.policy_from_json(json.dumps(saved))


def test_a_readers_rule_that_forgets_its_evidence_still_opens():
    class Forgetful(CSIMED):
        def observe(self, arm, pulls, reward_sum):
            super().observe(arm, 1, reward_sum / pulls)

    known = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, trials=[10] * 3)
    text = new_policy(Forgetful, THREE_ARMS, NEAR_BEST, None, evidence=known).to_json()
    assert mabcs.policy_from_json(text, Forgetful).received.tolist() == [1, 1, 1]


STEPS = st.tuples(
    st.sampled_from(["answered", "late", "lost", "deliver", "restart", "bad"]),
    st.sampled_from([1, 3, 60]),
    st.sets(st.sampled_from(MODELS.names), max_size=2),
)


@pytest.mark.filterwarnings("ignore:arm .* is silent")
@pytest.mark.parametrize(("name", "constraint"), [*BUILT_IN_CASES, (Stubborn, BEST)], ids=str)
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


def test_an_edited_setting_is_never_lost_in_saving():
    router = new_policy("cs-lucb", THREE_ARMS, NEAR_BEST, None)
    router.policy.delta = 1e-6
    with pytest.raises(ValueError, match=r"delta was changed.*evidence="):
        router.to_json()
