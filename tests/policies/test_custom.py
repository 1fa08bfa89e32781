"""A reader's rule as one compiled function."""

import random
import runpy
import warnings

import joblib
import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib import progress
from tests.helpers import CONSTRAINTS, THREE_ARMS, largest_z_score, new_policy, reward_tape, step_through
from tests.policies.helpers import BEST, pulls_of, without_a_file

SOURCE = """
def rotation(seen, rng):
    return (seen.t // STEP) % len(seen.counts)
"""


@mabcs.compiled_policy
def my_ucb(seen, rng):
    upper = np.minimum(seen.means + np.sqrt(2 * np.log(seen.horizon) / seen.counts), 1)
    return np.argmax(upper >= seen.g * upper[seen.first_gate :].max())


@mabcs.compiled_policy
def greedy(seen, rng):
    if rng.random() < 0.1:
        return rng.integers(0, len(seen.counts))
    is_fixed = seen.first_gate == len(seen.means)
    bar = seen.threshold if is_fixed else seen.g * seen.means[seen.first_gate :].max()
    return np.argmax(seen.means >= bar)


@pytest.mark.slow
def test_three_lines_match_the_built_in_in_distribution():
    instance = mabcs.Instance([0.42, 0.6, 0.85], [1, 2, 3])
    ours, theirs = mabcs.simulate(instance, BEST, [my_ucb, "cs-ucb"], 1500, 10_000, n_jobs=1, checkpoints=[]).counts
    assert theirs.std(axis=0).max() > 1
    assert largest_z_score(ours, theirs) < 4


@pytest.mark.parametrize("constraint", CONSTRAINTS[:2], ids=str)
def test_live_it_makes_the_built_ins_very_pulls(constraint):
    tape = reward_tape(THREE_ARMS.means, 2000, 0)
    ours, theirs = (new_policy(rule, THREE_ARMS, constraint, 2000) for rule in (my_ucb, "cs-ucb"))
    assert step_through(ours, tape, [5, 100, 2000]) == step_through(theirs, tape, [5, 100, 2000])


LAWS = {
    "gaussian": mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, sigma=2),
    "finite": mabcs.Instance.from_distributions([0.2, 0.9], [[0.6, 0.4], [0.2, 0.8], [0.1, 0.9]], [1, 2, 3], "abc"),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_the_loop_plays_what_python_would_across_batches(law, constraint, monkeypatch):
    """A subclass gets no compiled loop, and draws from the same stream."""
    monkeypatch.setattr(mabcs.simulator.engine, "BLOCKS_PER_BATCH", 700)
    slow = type("greedy", (greedy,), {})
    fast, slow = (mabcs.simulate(LAWS[law], constraint, rule, 2000, 2, n_jobs=1) for rule in (greedy, slow))
    assert fast.counts.min() > 30 and fast.regret.equals(slow.regret)


@pytest.mark.slow
def test_a_function_without_a_file_is_the_same_over_workers_and_keeps_its_variables():
    rotation, variables = without_a_file(SOURCE, "rotation", STEP=50_000)
    variables["STEP"] = 1
    for n_jobs in (1, 2):
        table = mabcs.sweep(THREE_ARMS, BEST, mabcs.with_options(rotation, "mine"), 120_000, 2, n_jobs=n_jobs)
        assert table[["policy", "spend"]].to_numpy().tolist() == [["mine", 49_998 + 2 * 50_001 + 3 * 20_001]] * 2
    redefined, _ = without_a_file(SOURCE, "rotation", STEP=1)
    assert mabcs.simulate(THREE_ARMS, BEST, redefined, 300, 1).counts.tolist() == [[[100, 100, 100]]]


@pytest.mark.slow
def test_it_runs_on_dask():
    distributed = pytest.importorskip("distributed")
    alone = mabcs.simulate(THREE_ARMS, BEST, greedy, 500, 3, n_jobs=1)
    cluster = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.Client(**cluster), joblib.parallel_config(backend="dask"):
        assert mabcs.simulate(THREE_ARMS, BEST, greedy, 500, 3).regret.equals(alone.regret)


def test_it_is_served_saved_and_loaded():
    unbroken, restarted = (new_policy(greedy, THREE_ARMS, BEST, None) for _ in range(2))
    for request in range(200):
        restarted = mabcs.policy_from_json(restarted.to_json(), greedy)
        arm = unbroken.select(exclude="a" if request % 9 == 0 else None)
        assert arm == restarted.select(exclude="a" if request % 9 == 0 else None) and (request % 9 or arm != "a")
        if request % 5:
            for policy in (unbroken, restarted):
                policy.update(arm, THREE_ARMS.means["abc".index(arm)])
    assert unbroken.to_frame()["pulls"].idxmax() == 1
    with pytest.raises(ValueError, match="horizon of 'my_ucb'"):
        new_policy(my_ucb, THREE_ARMS, BEST, None)


@pytest.mark.parametrize(("body", "shown"), [("3 * (seen.t > 2000)", "3"), ("-1", "-1"), ("0.0", "0.0")])
def test_a_position_that_is_no_arm_is_named(body, shown):
    wrong, _ = without_a_file(f"def wrong(seen, rng): return {body}", "wrong")
    with pytest.raises(ValueError, match=f"wrong must return a position.* 0 to 2, not {shown}$"):
        mabcs.simulate(THREE_ARMS, BEST, wrong, 5000, 1)


@pytest.mark.parametrize("body", ["np.max(seen.means >= seen.g * seen.means.max())", "seen.t > 9"])
def test_a_boolean_is_no_position(body):
    wrong, _ = without_a_file(f"def wrong(seen, rng): return {body}", "wrong")
    with pytest.raises(ValueError, match=r"not a boolean; np\.argmax"):
        mabcs.simulate(THREE_ARMS, BEST, wrong, 5000, 1)


def uses_a_method(seen, rng):
    counts = seen.counts
    return counts.tolist().index(1)


def changes_the_means(seen, rng):
    upper = seen.means
    upper += 1 / seen.counts
    return np.argmax(upper)


def misspells(seen, rng):
    first = 0
    return frist + first  # noqa: F821


def calls_a_stranger(seen, rng):
    radius = np.sqr(seen.counts)
    return np.argmax(radius)


def late_past_the_end(seen, rng):
    if seen.t > 3000 and rng.random() < 0.5:
        return int(seen.means[len(seen.means)])
    return 0


def unequal(values):
    return values + values[1:]


def adds_unequal_arrays(seen, rng):
    return np.argmax(unequal(seen.means))


def imports(seen, rng):
    import math

    return math.floor(0.5)


@pytest.mark.parametrize(
    ("function", "line", "cause"),
    [
        (uses_a_method, "tolist", "subclass Policy"),
        (imports, "import math", "subclass Policy"),
        (changes_the_means, "upper += 1", "read-only"),
        (misspells, "frist + first", "'frist' is not defined"),
        (calls_a_stranger, "np.sqr(", "no attribute 'sqr'"),
        (late_past_the_end, "seen.means[len", "index 3 is out of bounds"),
        (adds_unequal_arrays, "values + values[1:]", "shapes (3,) (2,)"),
    ],
)
def test_a_fault_gets_a_short_message_with_its_own_line(function, line, cause):
    with pytest.raises(ValueError, match=f"^{function.__name__} fails") as caught:
        mabcs.simulate(THREE_ARMS, BEST, mabcs.compiled_policy(function), 5000, 1)
    message = str(caught.value).splitlines()
    assert len(message) <= 3 and line in message[0] and cause in message[-1]


UNPACKED = "counts, means, costs, t, horizon, g, gate, threshold, sigma = seen"


@pytest.mark.parametrize(
    "source",
    [
        "def late(seen): return seen.t > seen.horizon / 2\ndef rule(seen, rng): return int(late(seen))",
        "def rule(seen, rng):\n def late(): return seen.t == seen.horizon\n return int(late())",
        "def rule(seen, rng): return np.argmax(np.array([n / seen.horizon for n in seen.counts]))",
        f"def rule(seen, rng):\n {UNPACKED}\n return int(t > horizon / 2)",
    ],
    ids=["helper", "inner function", "comprehension", "unpacked"],
)
def test_a_horizon_that_is_used_anywhere_must_be_given(source):
    with pytest.raises(ValueError, match="horizon"):
        new_policy(without_a_file(source, "rule")[0], THREE_ARMS, BEST, None)


def test_a_horizon_that_is_unpacked_but_not_used_is_not_needed():
    rule, _ = without_a_file(f"def rule(seen, rng):\n {UNPACKED}\n return t % len(means)", "rule")
    assert step_through(new_policy(rule, THREE_ARMS, BEST, None), np.ones((3, 9)), [9]) == [[3, 3, 3]]


@pytest.mark.parametrize("draw", ["np.random.random()", "random.random()", "rand()", "helper()", "mine.random()"])
def test_a_random_stream_other_than_rng_is_refused_even_in_a_rare_branch(draw):
    source = f"def helper(): return np.random.random()\ndef rule(seen, rng): return int({draw}) if seen.t < 0 else 0"
    with pytest.raises(ValueError, match="rng"):
        without_a_file(source, "rule", random=random, rand=np.random.rand, mine=np.random.default_rng())


@pytest.mark.parametrize("log_term", ["-np.log(seen.horizon**-2)", "np.log(seen.t**4)"])
@pytest.mark.parametrize("horizon", [60_000, 10**6])
def test_integers_that_compile_to_another_value_are_refused(log_term, horizon):
    upper = f"np.minimum(seen.means + np.sqrt({log_term} / seen.counts), 1)"
    source = f"def rule(seen, rng):\n upper = {upper}\n return np.argmax(upper >= seen.g * upper.max())"
    with pytest.raises(ValueError, match=r"rule gives .* when compiled"):
        mabcs.sweep(THREE_ARMS, BEST, without_a_file(source, "rule")[0], [100, horizon], 1)


def test_a_rate_of_exploring_that_compiles_to_zero_is_refused_live_too():
    rule, _ = without_a_file("def rule(seen, rng): return int(rng.random() < 100 * seen.t ** -1)", "rule")
    with pytest.raises(ValueError, match="gives 0 when compiled, but 1 in Python"):
        new_policy(rule, THREE_ARMS, BEST, None)


def test_a_division_by_zero_that_only_python_refuses_is_played():
    assert pulls_of(without_a_file("def rule(seen, rng): return int(1 / seen.sigma > 0)", "rule")[0]) == [0, 100, 0]


def test_rules_that_agree_with_python_get_no_warning():
    with warnings.catch_warnings(action="error"):
        for constraint in CONSTRAINTS[:2]:
            mabcs.simulate(THREE_ARMS, constraint, [my_ucb, greedy], 60_000, 1)


def test_a_loop_with_no_return_after_it_runs_until_no_arm_passes():
    source = "def rule(seen, rng):\n for arm in range(3):\n  if seen.counts[arm] < 500:\n   return arm"
    rule, _ = without_a_file(source, "rule")
    assert pulls_of(rule) == [100, 0, 0]
    with pytest.raises(ValueError, match="not None; add a return"):
        mabcs.simulate(THREE_ARMS, BEST, rule, 2000, 1)


def test_a_long_run_moves_its_bar_and_can_be_interrupted(monkeypatch):
    shares = []

    class Bar(progress.tqdm):
        def update(self, step):
            super().update(step)
            shares.append(self.n)
            if len(shares) == 5:
                raise KeyboardInterrupt  # Python has control between batches, and so would take a signal there.

    monkeypatch.setattr(progress, "tqdm", Bar)
    with pytest.raises(KeyboardInterrupt):
        mabcs.simulate(THREE_ARMS, BEST, greedy, 1e7, 1, progress=True)
    assert 0 < shares[0] < shares[1] < shares[4] < 0.1


def test_a_subclass_on_gaussian_arms_is_told_what_to_set():
    with pytest.raises(ValueError, match="allows_gaussian = True"):
        mabcs.simulate(LAWS["gaussian"], BEST, type("Mine", (mabcs.Policy,), {}), 10)


EPSILON_GREEDY = """import numpy as np
import mabcs_lib as mabcs

@mabcs.compiled_policy
def epsilon_greedy(seen, rng):
    arms = len(seen.means)
    if rng.random() < (arms / seen.t) ** (1 / 3):
        return rng.integers(0, arms)
    bar = seen.g * seen.means.max()
    return {}
"""


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("np.argmax(seen.means >= barr)", "'barr' is not defined"),
        ("np.argmx(seen.means >= bar)", "no attribute 'argmx'"),
        ("seen.means >= bar", "not an array"),
        ("np.flatnonzero(seen.means >= bar)", "not an array"),
        ("bar", "must return a position"),
    ],
)
def test_a_slip_in_a_line_that_the_first_pulls_never_reach_is_told_by_that_line(result, cause, tmp_path):
    path = tmp_path / "rule.py"
    path.write_text(EPSILON_GREEDY.format(result))
    rule = runpy.run_path(str(path))["epsilon_greedy"]
    with pytest.raises(ValueError, match=r"^epsilon_greedy fails") as caught:
        mabcs.simulate(THREE_ARMS, BEST, rule, 5000, 1)
    place, explanation = str(caught.value).splitlines()
    assert place.endswith(f"line 10: return {result}") and cause in explanation
