import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib.simulator import engine, loops
from tests.helpers import (
    CONSTRAINTS,
    THREE_ARMS,
    new_policy,
    random_problem,
    reward_tape,
    step_through,
)
from tests.simulator.helpers import BEST, simulate

DETERMINISTIC = [(name, c) for c in CONSTRAINTS for name in mabcs.policies_for(c) if name != "cs-ts"]


@pytest.mark.parametrize(("name", "like"), DETERMINISTIC, ids=str)
def test_the_simulator_makes_the_same_pulls_as_stepping_on_a_tape(name, like, monkeypatch):
    """The run loops are uncompiled here, so that they can read the tape. The rules that they call stay compiled."""
    for loop in ("run_confidence", "run_threshold", "run_imed", "run_lucb", "_pull"):
        monkeypatch.setattr(loops, loop, getattr(loops, loop).py_func)
    horizon, checkpoints = 6000, np.array([1, 2, 7, 100, 999, 3000, 6000])
    for seed in range(6):
        instance, constraint = random_problem(seed, like.variant)
        tape, used = reward_tape(instance.means, horizon, seed), [0] * len(instance)

        def read(arm, pulls, tape=tape, used=used):
            used[arm] += pulls
            return float(tape[arm, used[arm] - pulls : used[arm]].sum())

        monkeypatch.setattr(engine, "_reward_sums", lambda *_, read=read: read)
        monkeypatch.setattr(loops, "draw_sum", lambda rng, law, arm, pulls, read=read: read(arm, pulls))
        options = {"m": 1} if name == "cs-etc" else {}
        fast, slow = (new_policy(name, instance, constraint, horizon, **options) for _ in range(2))
        assert mabcs.play(fast, instance, checkpoints).tolist() == step_through(slow, tape, checkpoints)


@pytest.mark.parametrize("block", [(0, 0), (3, 1), (-1, 1), ("a", 1), (0, 1.5), 0, None])
def test_a_block_that_cannot_be_played_is_refused(block):
    class Broken(mabcs.Policy):
        def next_block(self):
            return block

    with pytest.raises(ValueError, match="'Broken' must return two integers"):
        simulate(THREE_ARMS, BEST, Broken, 10)


GAUSSIAN = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, sigma=1)


@pytest.mark.parametrize("name", ["pe-cs", "cs-ucb"])
def test_checkpoints_may_be_a_list_in_any_order(name):
    rising, shuffled = (
        mabcs.play(new_policy(name, THREE_ARMS, CONSTRAINTS[0], 1000), THREE_ARMS, times)
        for times in (np.array([2, 500, 1000]), [1e3, 2, 500, 2])
    )
    assert rising.sum(axis=1).tolist() == [2, 500, 1000] and (shuffled == rising[[2, 0, 1, 0]]).all()


@pytest.mark.parametrize(
    ("name", "instance", "checkpoints", "message"),
    [
        ("cs-ucb", GAUSSIAN, None, "refuses Gaussian arms"),
        ("pe-cs", GAUSSIAN, None, "sigma=1"),
        ("cs-ucb", THREE_ARMS, [1001], "checkpoint.*not 1001"),
        ("cs-ucb", THREE_ARMS, [-1], "checkpoint.*not -1"),
        ("cs-ucb", THREE_ARMS, range(10**9), "fewer runs or checkpoints"),
        ("cs-ts", mabcs.Instance([0.5] * 6, range(6), "abcdef"), None, "instance's arms.*'f'"),
    ],
)
def test_play_refuses_what_does_not_fit_the_policy(name, instance, checkpoints, message):
    with pytest.raises(ValueError, match=message):
        mabcs.play(new_policy(name, THREE_ARMS, CONSTRAINTS[0], 1000), instance, checkpoints)
