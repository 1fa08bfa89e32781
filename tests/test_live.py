import copy
import json
import pickle

import numpy as np
import pytest
from helpers import CONSTRAINTS, TESTS, THREE_ARMS, every_policy, new_policy

import mabcs_lib as mabcs
from mabcs_lib.policies import BUILT_IN, CSIMED, CSUCB

MEANS = dict(zip(THREE_ARMS.names, THREE_ARMS.means, strict=True))
BEST = CONSTRAINTS[0]


def test_pulls_in_flight_fill_quotas_but_decide_nothing():
    policy = new_policy("pe-cs", THREE_ARMS, BEST, 100_000)
    arms = [policy.select() for _ in range(300)]
    assert [arms.count(arm) for arm in "abc"] == [100, 100, 100]
    table = policy.to_frame()
    assert table["status"].tolist() == ["may be best"] * 3
    assert table["mean"].isna().all()


@every_policy
def test_rewards_may_come_late_out_of_order_or_never(name, constraint):
    policy, rng = new_policy(name, THREE_ARMS, constraint, 40_000), np.random.default_rng(0)
    delivered = dict.fromkeys(MEANS, 0.0)
    for _ in range(800):
        batch = [policy.select() for _ in range(50)]
        for arm in rng.permutation(batch)[:40]:
            reward = float(rng.random() < MEANS[arm])
            delivered[arm] += reward
            policy.update(arm, reward)
    table = policy.to_frame().set_index("arm")
    assert (table["mean"] * table["rewards"]).to_dict() == pytest.approx(delivered)
    assert (table["pulls"].sum(), table["rewards"].sum()) == (40_000, 32_000)
    assert batch.count("b") > 25
    assert table.loc["b", "status"] in ("chosen", "looks optimal")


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


@every_policy
def test_saving_before_every_call_changes_no_choice_even_past_the_horizon(name, constraint):
    unbroken, restarted = (new_policy(name, THREE_ARMS, constraint, 300, seed=5) for _ in range(2))
    rng = np.random.default_rng(0)
    for _ in range(400):
        restarted = mabcs.policy_from_json(restarted.to_json())
        arm = restarted.select()
        assert arm == unbroken.select()
        restarted = mabcs.policy_from_json(restarted.to_json())
        reward = rng.beta(MEANS[arm], 1 - MEANS[arm])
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
            assert np.array_equal(getattr(policy, name), value["ndarray"] if isinstance(value, dict) else value)
        if version == 2:
            assert json.loads(policy.to_json()) == sample["saved"]
        for arm in sample["next_arms"]:
            assert policy.select() == arm
            policy.update(arm, MEANS[arm])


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


def test_a_router_shows_its_policys_attributes_and_can_be_copied():
    router = new_policy("cs-imed", THREE_ARMS, BEST, 100)
    router.doubt = 2
    assert isinstance(router.policy, CSIMED) and (router.policy.doubt, router.arms) == (2, ("a", "b", "c"))
    assert not {"select", "update", "decide", "to_json"} & set(dir(router.policy))
    for twin in (copy.deepcopy(router), pickle.loads(pickle.dumps(router))):
        assert (twin.select(), twin.sent.sum(), router.sent.sum()) == ("a", 1, 0)
    assert (mabcs.play(copy.deepcopy(router.policy), THREE_ARMS) == mabcs.play(router, THREE_ARMS)).all()


def test_gaussian_sums_may_be_negative():
    policy = new_policy("pe-cs", THREE_ARMS, BEST, 1000, sigma=1)
    policy.update(policy.select(), -3)
    assert mabcs.policy_from_json(policy.to_json()).evidence().to_numpy().tolist() == [["a", 1, -3]]


def test_a_rounding_error_in_a_reward_is_forgiven():
    policy = new_policy("cs-ts", THREE_ARMS, BEST, None)
    policy.update("a", 1.0000000000000002)
    assert policy.reward_sums[0] == 1


class Rotation(mabcs.Policy):
    def start(self, step=1):
        self.step, self.seen = step, {"arms": []}

    def next_block(self):
        self.seen["arms"].append(len(self.seen["arms"]) * self.step % len(self.arms))
        return self.seen["arms"][-1], 1


def test_a_users_policy_is_saved_with_its_state_and_options():
    policy = mabcs.make_policy(Rotation, {7: 3, 8: 2, 9: 1}, BEST, step=2)
    assert policy.select() == 9
    with pytest.raises(ValueError, match="'Rotation': pass its class"):
        mabcs.policy_from_json(policy.to_json())
    assert mabcs.policy_from_json(policy.to_json(), Rotation).select() == 7
    policy.seen = {1: 2}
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
        mabcs.policy_from_json(damage(new_policy("pe-cs", THREE_ARMS, BEST, 1000).to_json()))


def test_the_table_gives_wilsons_interval():
    policy = new_policy("cs-imed", THREE_ARMS, BEST, None)
    for reward in [1] * 8 + [0] * 2:
        policy.update("a", reward)
    row = policy.to_frame().iloc[0]
    assert row[["pulls", "mean", "low", "high"]].tolist() == pytest.approx([10, 0.8, 0.4902, 0.9433], abs=1e-4)


def test_a_missing_horizon_is_named():
    with pytest.raises(ValueError, match=r"horizon of 'pe-cs'.*None"):
        new_policy("pe-cs", THREE_ARMS, BEST, None)


def served_and_saved(name):
    known = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, trials=[10] * 3)
    policy = new_policy(name, THREE_ARMS, BEST, 1000, evidence=known)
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


def test_an_override_of_cs_ucbs_constants_takes_effect():
    class Greedy(CSUCB):
        def rule(self):
            g, _, first_gate, side = super().rule()
            return g, 0.0, first_gate, side

    policy = new_policy(Greedy, THREE_ARMS, BEST, 1000)
    for _ in range(100):
        arm = policy.select()
        policy.update(arm, MEANS[arm])
    assert policy.sent.tolist() == [1, 98, 1]


def test_a_readers_rule_that_forgets_its_evidence_still_opens():
    class Forgetful(CSIMED):
        def observe(self, arm, pulls, reward_sum):
            super().observe(arm, 1, reward_sum / pulls)

    known = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, trials=[10] * 3)
    text = new_policy(Forgetful, THREE_ARMS, BEST, None, evidence=known).to_json()
    assert mabcs.policy_from_json(text, Forgetful).received.tolist() == [1, 1, 1]
