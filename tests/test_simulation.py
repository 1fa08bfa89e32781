import re
import subprocess
import sys
import time

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from helpers import CONSTRAINTS, THREE_ARMS, every_policy
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs
from mabcs_lib.policies.baselines import CSUCB
from mabcs_lib.policies.pairwise import schedule

BEST = CONSTRAINTS[0]
MANY_ARMS = mabcs.Instance([0.5] * 5000, [1] * 5000)


def simulate(*arguments, **options):
    return mabcs.simulate(*arguments, **{"runs": 3, "n_jobs": 1} | options)


@st.composite
def problems(draw):
    """Few distinct values, so that ties and means of exactly 0 and 1 are common."""
    means = draw(st.lists(st.sampled_from([0, 0.3, 0.72, 0.9, 1]) | st.floats(0, 1), min_size=1, max_size=5))
    costs = draw(st.lists(st.integers(0, 6), min_size=len(means), max_size=len(means)))
    names, alpha = list("vwxyz"[: len(means)]), draw(st.sampled_from([0, 0.2, 0.9]))
    variants = [
        mabcs.KnownReference(draw(st.sampled_from(names)), alpha),
        mabcs.FixedThreshold((1 - alpha) * max(means)),
    ]
    constraint = draw(st.sampled_from([mabcs.SubsidizedBest(alpha), *variants]))
    return means, costs, names, constraint, draw(st.integers(1, 4) | st.integers(1, 5000))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(problems())
def test_invariants_of_every_policy(problem):
    means, costs, names, constraint, horizon = problem
    instance, policies = mabcs.Instance(means, costs, names), mabcs.policies_for(constraint)
    result = simulate(instance, constraint, policies, horizon, runs=1)
    assert (result.pulls.groupby("policy")["pulls"].sum() == horizon).all()
    assert (np.diff(result.curves, prepend=0) >= 0).all()
    per_arm = result.pulls.merge(constraint.gaps(instance), on="arm")
    for kind in ("cost_regret", "quality_regret"):
        expected = (per_arm["pulls"] * per_arm[kind]).groupby(per_arm["policy"], sort=False).sum()
        np.testing.assert_allclose(result.final[kind], expected, atol=1e-9)
    assert not result.counts[..., constraint.gates(instance.names).stop :].any()
    if len(set(costs)) == len(costs):
        backwards = mabcs.Instance(means[::-1], costs[::-1], names[::-1])
        assert_frame_equal(simulate(backwards, constraint, policies, horizon, runs=1).pulls, result.pulls)


def test_tables_have_their_documented_columns():
    result = simulate(THREE_ARMS, BEST, ["pe-cs", "cs-ts"], 1000)
    assert list(result.regret) == ["policy", "run", "t", "cost_regret", "quality_regret"]
    assert list(result.final) == ["policy", "run", "cost_regret", "quality_regret"]
    assert list(result.pulls) == ["policy", "run", "arm", "pulls"]
    assert len(result.pulls) == 2 * 3 * 3
    assert_frame_equal(result.regret.query("t == 1000").drop(columns="t").reset_index(drop=True), result.final)


@pytest.mark.parametrize(
    ("means", "costs", "alpha", "arm"), [([0.9, 0.5], [1, 10], 0.1, 0), ([0.7, 0.7, 0.9], [5, 1, 10], 0.6, 1)]
)
def test_pe_cs_settles_on_the_optimal_arm(means, costs, alpha, arm):
    result = simulate(mabcs.Instance(means, costs), mabcs.SubsidizedBest(alpha), "pe-cs", 5000, runs=20)
    assert (result.outcomes["final_arm"] == arm).all()


def test_a_tie_with_the_threshold_is_feasible():
    assert 0.8 * 0.9 > 0.72
    assert mabcs.SubsidizedBest(0.2).optimal_arm(mabcs.Instance([0.72, 0.9], [1, 2])) == 0


def test_an_arm_without_regret_is_not_a_wrong_arm():
    outcomes = simulate(mabcs.toy_instance(0.6), BEST, "pe-cs", 100).yardsticks.outcomes
    assert outcomes["final_arm"].tolist() == [0, 2]
    assert outcomes["wrong_arm"].tolist() == [True, False]
    assert outcomes["quality_regret"].tolist() == pytest.approx([16, 0])
    assert outcomes["spend"].tolist() == pytest.approx([5, 90])


@every_policy
def test_every_policy_finds_the_optimal_arm_from_star_like_rewards(name, constraint):
    chances = [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7], [0.1, 0.1, 0.8]]
    instance = mabcs.Instance.from_distributions([0.2, 0.6, 1], chances, [1, 2, 3], ["a", "b", "c"])
    assert instance.means == pytest.approx([0.36, 0.84, 0.88])
    assert (simulate(instance, constraint, name, 1e5).outcomes["final_arm"] == "b").all()


@every_policy
def test_only_elimination_policies_take_gaussian_arms(name, constraint):
    instance = mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, THREE_ARMS.names, sigma=2)
    if name.startswith("pe"):
        assert (simulate(instance, constraint, name, 1e12).outcomes["final_arm"] == "b").all()
    else:
        with pytest.raises(ValueError, match=f"{name}.*Gaussian"):
            simulate(instance, constraint, name, 100)


def test_the_schedule_by_hand():
    assert [quota for quota, _ in schedule(300)] == [12, 35, 94, 198, 82]
    assert schedule(300, sigma=1)[0] == (46, pytest.approx(2 * np.sqrt(np.log(300) / 92)))


def test_a_run_depends_on_seed_policy_and_number_alone():
    def rows(policies, **options):
        return simulate(THREE_ARMS, BEST, policies, 3000, seed=7, **options).final.query(
            "policy == 'cs-ts' and run < 3"
        )

    alone = rows(["cs-ts"])
    assert alone["cost_regret"].nunique() == 3
    for other in (rows(["cs-ts"], n_jobs=2), rows(["pe-cs", "cs-ts"], runs=5), rows(["cs-ts"], checkpoints=[17])):
        assert_frame_equal(other.reset_index(drop=True), alone)
    assert not simulate(THREE_ARMS, BEST, "cs-ts", 3000, seed=8).final.equals(alone)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 0), "horizon.*not 0"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 2.5), "horizon.*not 2.5"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", float("inf")), "horizon.*not inf"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 1e16), "horizon.*1,000,000,000,000,000"),
        (lambda: simulate(THREE_ARMS, BEST, "cs-ts", 1e12), "horizon of 'cs-ts'.*10,000,000,000"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 1e6, runs=1e7), "rows, over the limit"),
        (lambda: simulate(MANY_ARMS, BEST, "pe-cs", 1e5, checkpoints=range(1, 10**5)), "fewer runs or checkpoints"),
        (lambda: simulate(THREE_ARMS, BEST, mabcs.with_options("cs-imed", "x", doubt=0.5), 10), "doubt.*0.5"),
        (lambda: simulate(THREE_ARMS, BEST, mabcs.with_options("cs-lucb", "x", delta=1), 10), "delta.*1"),
        (lambda: simulate(THREE_ARMS, BEST, "pe-cs", 10, seed=-1), "seed.*-1"),
        (lambda: simulate(THREE_ARMS, BEST, "pe", 10), "'pe' does not fit.*'pe-cs'"),
        (lambda: simulate(THREE_ARMS, BEST, "ucb", 10), "'cs-ucb'.*not 'ucb'"),
        (lambda: simulate(THREE_ARMS, BEST, [], 10), "policies must not be empty"),
        (lambda: simulate(THREE_ARMS, BEST, ["cs-ts", "cs-ts"], 10), "'cs-ts' is repeated"),
        (lambda: simulate(THREE_ARMS, BEST, mabcs.with_options("pe-cs", "x", m=1), 10), "no option 'm'.*kappa"),
        (lambda: simulate(THREE_ARMS, mabcs.KnownReference("z"), "pe", 10), "'z'.*'a', 'b', 'c'"),
        (lambda: simulate(THREE_ARMS, mabcs.FixedThreshold(0.9), "ft-ucb", 10), "no arm meets the threshold 0.9"),
        (lambda: simulate("movielens", BEST, "pe-cs", 10), "instance must be an Instance"),
        (lambda: mabcs.SubsidizedBest(1), "alpha.*not 1"),
        (lambda: mabcs.KnownReference("a", -0.1), "alpha.*not -0.1"),
        (lambda: mabcs.Instance([1.2], [1]), "mean.*not 1.2"),
        (lambda: mabcs.Instance([0.5], [float("nan")]), "cost.*not nan"),
        (lambda: mabcs.Instance([0.5], [-1]), "cost.*not -1"),
        (lambda: mabcs.Instance([0.5, 0.5], [1]), "costs has 1 entries for 2 arms"),
        (lambda: mabcs.Instance([0.5, 0.5], [1, 2], ["a", "a"]), "'a' is repeated"),
        (lambda: mabcs.Instance([0.5] * 10_001, [1] * 10_001), "number of arms.*10,000"),
        (lambda: mabcs.Instance.from_distributions([0, 1], [[0.5, 0.6]], [1]), "sum to 1"),
        (lambda: mabcs.Instance.from_distributions([0, 5], [[0.5, 0.5]], [1]), "reward.*not 5"),
        (lambda: mabcs.sweep([THREE_ARMS], CONSTRAINTS, "cs-imed", 10, paired=True), "not 1 and 3"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_users_policy_runs_in_parallel_and_a_subclass_keeps_its_own_rule():
    class Dearest(CSUCB):
        def next_block(self):
            return len(self.arms) - 1, 7

    result = simulate(THREE_ARMS, BEST, [Dearest, mabcs.with_options("cs-etc", "short", m=1)], 1000, n_jobs=2)
    assert result.counts[0].tolist() == [[0, 0, 1000]] * 3
    assert result.summary().index.tolist() == ["Dearest", "short"]


@pytest.mark.parametrize("block", [(0, 0), (3, 1), (-1, 1), ("a", 1), (0, 1.5), 0, None])
def test_a_block_that_cannot_be_played_is_refused(block):
    class Broken(mabcs.Policy):
        def next_block(self):
            return block

    with pytest.raises(ValueError, match="'Broken' must return two integers"):
        simulate(THREE_ARMS, BEST, Broken, 10)


def small_sweep(**options):
    instances = {x: mabcs.toy_instance(x) for x in (0.6, 0.9)}
    constraints = [BEST, mabcs.KnownReference(2, 0.1)]
    return mabcs.sweep(instances, constraints, ["cs-ucb", "cs-imed"], [500, 2000], runs=3, seed=4, **options)


def test_a_sweep_holds_the_runs_of_simulate_if_its_cells_share_their_luck():
    table = small_sweep(n_jobs=1, independent=False)
    assert len(table) == 2 * 2 * 2 * 2 * 3
    assert (table["cheapest_is_optimal"] == (table["instance"] == 0.9)).all()
    cell = table.query("instance == 0.6 and reference == '2' and horizon == 2000").reset_index(drop=True)
    alone = simulate(mabcs.toy_instance(0.6), mabcs.KnownReference(2, 0.1), ["cs-ucb", "cs-imed"], 2000, seed=4)
    assert_frame_equal(cell[list(alone.final)], alone.final)
    by = ["instance", "variant", "horizon"]
    assert_frame_equal(
        mabcs.summarize(small_sweep(n_jobs=1, over_time=True, independent=False), by), mabcs.summarize(table, by)
    )


def test_independent_cells_have_their_own_streams_on_any_number_of_workers():
    def regrets(**options):
        table = mabcs.sweep([THREE_ARMS] * 2, BEST, "cs-ts", 3000, runs=5, **options)
        return table.pivot_table("total_regret", "run", "instance")

    assert regrets(independent=False)[0].equals(regrets(independent=False)[1])
    assert not regrets()[0].equals(regrets()[1])
    assert_frame_equal(regrets(n_jobs=1), regrets(n_jobs=2))


def test_a_small_job_starts_no_worker_and_imports_no_plots_or_solvers():
    script = """
import sys, psutil, mabcs_lib as mabcs
mabcs.simulate(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.2), ["pe-cs", "cs-ts", "cs-imed"], 100_000)
print(psutil.Process().children(), {"matplotlib", "scipy.optimize", "scipy.stats"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] set()\n"


def test_series_are_matched_by_their_labels():
    means, costs = pd.Series({"a": 0.5, "b": 0.8, "c": 0.85}), pd.Series({"c": 3, "a": 1, "b": 2})
    for names in (means.index, costs.index, ["b", "c", "a"]):
        assert mabcs.Instance(means, costs, names) == THREE_ARMS
    shuffled = THREE_ARMS.to_frame().iloc[[2, 0, 1]]
    assert mabcs.Instance(shuffled["mean"], shuffled["cost"], shuffled["arm"]) == THREE_ARMS


def test_a_dask_cluster_gives_identical_results():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        table = small_sweep()
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert_frame_equal(table, small_sweep(n_jobs=1))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_ends_a_long_simulation_and_its_workers(n_jobs):
    """The process outlives the interrupt, as a kernel does. The deadlines only keep a failure from hanging."""
    script = f"""
import signal, mabcs_lib as mabcs
signal.signal(signal.SIGINT, signal.default_int_handler)
problem = mabcs.toy_instance(0.75), mabcs.SubsidizedBest(0.2)
run = lambda horizon: mabcs.simulate(*problem, "cs-ts", horizon, runs=500, n_jobs={n_jobs})
run(100)
try:
    print("running", flush=True)
    run(1e10)
except KeyboardInterrupt:
    print("stopped", flush=True)
input()
"""
    with psutil.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"running\n"
        time.sleep(1)
        workers = [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]
        assert len(workers) == (2 if n_jobs == 2 else 0)
        process.send_signal(2)
        try:
            assert psutil.wait_procs(workers, timeout=60)[1] == []
            assert process.communicate(b"\n", timeout=60)[0] == b"stopped\n"
        finally:
            if process.is_running():
                process.kill()


def test_no_worker_goes_on_computing_after_its_caller_is_terminated():
    script = """
import mabcs_lib as mabcs
problem = mabcs.toy_instance(0.75), mabcs.SubsidizedBest(0.2)
run = lambda horizon: mabcs.simulate(*problem, "cs-ts", horizon, runs=500, n_jobs=2)
run(100)
print("running", flush=True)
run(1e10)
"""
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"running\n"
        time.sleep(1)
        workers = [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]
        process.terminate()
    left = [worker for worker in psutil.wait_procs(workers, timeout=10)[1] if worker.status() != psutil.STATUS_ZOMBIE]
    for worker in left:
        worker.kill()
    assert len(workers) == 2 and left == []


def test_joblibs_multiprocessing_back_end_gives_identical_results():
    with joblib.parallel_config(backend="multiprocessing"):
        table = small_sweep(n_jobs=2)
    assert_frame_equal(table, small_sweep(n_jobs=1))


def test_the_bars_clock_moves_during_one_long_step_and_gives_no_estimate(capsys):
    class Slow(mabcs.Policy):
        def next_block(self):
            time.sleep(2.5)
            return 0, 1

    simulate(THREE_ARMS, BEST, Slow, 1, runs=1, progress=True)
    shown = "".join(capsys.readouterr())
    assert len(set(re.findall(r"0%\|.*?\[(\d\d:\d\d)\]", shown))) > 1 and "<" not in shown


def test_intervals_match_the_normal_approximation():
    values = np.random.default_rng(0).normal(10, 2, 400)
    row = mabcs.intervals(pd.DataFrame({"policy": "p", "x": values}), "x").iloc[0]
    assert (row["mean"], row["worst"], row["runs"]) == (pytest.approx(values.mean()), values.max(), 400)
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_a_policy_pays_from_the_horizon_after_its_last_failure():
    rows = [("p", 10, 5, 9), ("p", 100, 50, 60), ("p", 1000, 500, 800)]
    rows += [("q", t, 2 * t, t) for t in (10, 100, 1000)] + [("always best", t, t, 0.9 * t) for t in (10, 100, 1000)]
    table = pd.DataFrame(rows, columns=["policy", "horizon", "spend", "reward"])
    saved = mabcs.savings(table.assign(instance=0, variant="", threshold=0.75))
    assert saved.query("policy == 'p'")["spend_share"].tolist() == [0.5] * 3
    assert mabcs.break_even(saved).fillna(-1).to_dict() == {"p": 1000, "q": -1}


@pytest.mark.parametrize("name", ["swe-bench", "movielens-stars"])
def test_an_instances_arrays_are_read_only(name):
    loaded = mabcs.load_instance(name)
    for instance in (loaded, mabcs.Instance.from_dict(loaded.to_dict())):
        for array in (instance.means, instance.costs, instance.trials, instance.distributions[0]):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0.89
