"""A subclass's settings count, or are refused."""

import pytest

import mabcs_lib as mabcs
from mabcs_lib.policies import CSETC, CSIMED, CSLUCB, PECS, IndexPolicy
from tests.helpers import THREE_ARMS, new_policy
from tests.policies.helpers import BEST
from tests.simulator.helpers import simulate


class SetsItsHorizon(PECS):
    def start(self):
        self.horizon = 10_000
        super().start()


@pytest.mark.parametrize("kind", [SetsItsHorizon, type("Mine", (PECS,), {"horizon": 10_000})])
def test_a_horizon_of_the_policys_own_is_refused(kind):
    with pytest.raises(ValueError, match="make_schedule"):
        simulate(THREE_ARMS, BEST, kind, 5e6)


@pytest.mark.parametrize(("option", "message"), [("horizon", "make_schedule"), ("sigma", "sigma is not an option")])
def test_an_argument_of_every_policy_is_no_option(option, message):
    with pytest.raises(ValueError, match=message):
        mabcs.with_options("pe-cs", "x", **{option: 1e4})


def test_a_run_has_the_callers_length_if_the_policy_changes_its_horizon_later():
    class Doubling(mabcs.Policy):
        def next_block(self):
            self.horizon = 0
            return 2, 1

    assert simulate(THREE_ARMS, BEST, Doubling, 40_000, runs=1).counts.tolist() == [[[0, 0, 40_000]]]


@pytest.mark.parametrize(
    ("parent", "option", "value"), [(PECS, "kappa", 5), (CSETC, "m", 1), (CSIMED, "doubt", 2), (CSLUCB, "delta", 0.1)]
)
def test_an_option_as_a_class_attribute_is_refused(parent, option, value):
    with pytest.raises(ValueError, match=rf"with_options\(Mine, label, {option}="):
        new_policy(type("Mine", (parent,), {option: value}), THREE_ARMS, BEST, 1000)


def test_a_class_attribute_that_is_passed_on_counts_and_an_option_may_share_an_attributes_name():
    class Passes(PECS):
        kappa = None

        def start(self):
            super().start(self.kappa)

    class Patient(IndexPolicy):
        def start(self, quota=7):
            self.quota = quota

    assert new_policy(Passes, THREE_ARMS, BEST, 1000).kappa == len(mabcs.policies.schedule(1000))
    assert new_policy(Patient, THREE_ARMS, BEST, 1000).quota == 7


class Wide(mabcs.Policy):
    width = 1

    def start(self, width=1):
        self.width = width


@pytest.mark.parametrize(("parent", "name"), [(Wide, "width"), (CSETC, "quota"), (PECS, "sigma")])
def test_any_class_attribute_that_the_parent_would_replace_is_refused(parent, name):
    with pytest.raises(ValueError, match=f"Mine.{name} would be ignored"):
        new_policy(type("Mine", (parent,), {name: 2}), THREE_ARMS, BEST, 1000)


def test_play_has_the_callers_length_too():
    policy = new_policy("pe-cs", THREE_ARMS, BEST, 1000).policy
    policy.horizon = 10
    assert mabcs.play(policy, THREE_ARMS).sum() == 1000


def test_each_run_has_its_own_copy_of_the_options():
    class Notes(mabcs.Policy):
        def start(self, notes):
            self.notes = notes

        def next_block(self):
            self.notes.append(0)
            return len(self.notes) % 3, 10

    notes = []
    result = simulate(THREE_ARMS, BEST, mabcs.with_options(Notes, "x", notes=notes), 10)
    assert result.counts.tolist() == [[[0, 10, 0]] * 3]
    assert notes == [] == result.policies[0]["options"]["notes"]
