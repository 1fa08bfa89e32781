from dataclasses import dataclass

import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib import bounds
from mabcs_lib.policies import CSUCB
from tests.helpers import THREE_ARMS, new_policy


def test_a_tie_with_the_threshold_is_feasible():
    assert 0.8 * 0.9 > 0.72
    assert mabcs.SubsidizedBest(0.2).optimal_arm(mabcs.Instance([0.72, 0.9], [1, 2])) == 0


def test_optimal_by_alpha_agrees_with_the_constraint_on_both_sides_of_each_step():
    for instance in (THREE_ARMS, mabcs.load_instance("aider"), mabcs.Instance([0.5, 0.5, 0.9], [1, 1, 2])):
        steps = mabcs.optimal_by_alpha(instance)["arm"]
        assert [mabcs.SubsidizedBest(alpha).optimal_arm(instance) for alpha in steps.index] == list(steps)
        assert [mabcs.SubsidizedBest(a - 1e-9).optimal_arm(instance) for a in steps.index[1:]] == list(steps)[:-1]


FOUR = mabcs.Instance([0.55, 0.70, 0.82, 0.90], [1, 2, 3, 4], trials=[100] * 4)


class WithinPoints(mabcs.SubsidizedBest):
    def threshold_given(self, best):
        return best - self.alpha


class NearReference(mabcs.KnownReference):
    def threshold_given(self, best):
        return best - self.alpha


class AboveMedian(mabcs.SubsidizedBest):
    def threshold_for(self, arms, means):
        return np.median(means)


@dataclass(frozen=True)
class ShareOfMean(mabcs.Constraint):
    share: float

    def gates(self, arms):
        return slice(0, len(arms))

    def threshold_for(self, arms, means):
        return self.share * means.mean()


class TryThenTrust(mabcs.Policy):
    def next_block(self):
        if self.received.min() == 0:
            return self.received.argmin(), 10_000
        return np.argmax(self.means >= self.constraint.threshold_for(self.arms, self.means)), self.horizon


POINTS = WithinPoints(0.21)


@pytest.mark.parametrize(
    ("constraint", "policies"), [(POINTS, ["pe-cs", "pe-cs-asym"]), (NearReference(3, 0.21), ["pe", "pe-asym"])]
)
def test_elimination_and_the_regrets_honour_a_threshold_of_ones_own(constraint, policies):
    """A share of 21% would make the third arm optimal."""
    assert mabcs.policies_for(constraint) == policies
    outcomes = mabcs.simulate(FOUR, constraint, policies, 1e8, runs=5).outcomes
    assert (outcomes["final_arm"] == 1).all() and not outcomes["wrong_arm"].any()
    assert new_policy(policies[0], FOUR, constraint, 1000, evidence=FOUR).received.tolist() == [100] * 4


def run(policy, constraint=POINTS):
    return mabcs.simulate(FOUR, constraint, policy, 1000, runs=1)


@pytest.mark.parametrize(
    "use",
    [
        *(lambda _, name=name: run(name) for name in ("cs-ucb", "cs-ts", "cs-etc", "cs-imed", "cs-lucb")),
        lambda _: run(type("Mine", (CSUCB,), {})),
        lambda _: run(mabcs.compiled_policy(lambda seen, rng: 0)),
        lambda _: bounds.upper_bound(FOUR, POINTS, 1000),
        lambda _: bounds.paper_lower_bound(FOUR, POINTS),
        lambda _: bounds.tight_lower_bound(FOUR, POINTS),
        lambda _: bounds.imed_bound(FOUR, POINTS),
        lambda _: bounds.lucb_bound(FOUR, POINTS),
        lambda _: mabcs.decide(FOUR, POINTS),
        lambda _: mabcs.bootstrap_optimal_arm(FOUR, POINTS),
        lambda _: new_policy("pe-cs", FOUR, POINTS, 1000).decide(),
        lambda _: new_policy("pe-cs", FOUR, POINTS, 1000).to_json(),
        lambda _: mabcs.sweep_settings(mabcs.sweep(FOUR, POINTS, "pe-cs", 1000, 1)),
        lambda path: mabcs.save_results(run("pe-cs"), path),
        lambda path: mabcs.save_results(mabcs.sweep(FOUR, POINTS, "pe-cs", 1000, 1), path),
    ],
)
def test_whatever_knows_only_g_refuses_it_by_name(use, tmp_path):
    with pytest.raises(ValueError, match="WithinPoints"):
        use(tmp_path / "saved.parquet")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("constraint", "optimal"), [(AboveMedian(0), 2), (ShareOfMean(0.9), 1)])
def test_only_a_readers_policy_takes_a_threshold_that_depends_on_any_mean(constraint, optimal):
    assert mabcs.policies_for(constraint) == []
    with pytest.raises(ValueError, match=type(constraint).__name__):
        run("pe-cs", constraint)
    table = mabcs.sweep(FOUR, constraint, TryThenTrust, 1e6, 2, n_jobs=1, yardsticks=True)
    assert table["final_arm"][:2].tolist() == [str(optimal)] * 2 and set(table["variant"]) == {repr(constraint)}


def test_in_a_sweep_two_settings_of_ones_own_constraint_are_two_problems():
    table = mabcs.sweep(FOUR, [WithinPoints(0.1), POINTS], "pe-cs", 1000, 1)
    assert table["variant"].tolist() == ["WithinPoints(alpha=0.1)", "WithinPoints(alpha=0.21)"]
    assert table["threshold"].tolist() == pytest.approx([0.8, 0.69])
    hidden = WithinPoints(0.1)
    hidden.margin = 2
    with pytest.raises(ValueError, match="dataclass"):
        mabcs.sweep(FOUR, hidden, "pe-cs", 1000, 1)


def test_a_threshold_that_falls_as_the_best_rises_is_refused():
    falling = type("Falling", (mabcs.KnownReference,), {"threshold_given": lambda self, best: 1 - best})
    with pytest.raises(ValueError, match="must not fall"):
        run("pe", falling(3))
