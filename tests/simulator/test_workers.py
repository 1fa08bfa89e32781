import os
import subprocess
import sys
import time

import joblib
import psutil
import pytest
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs
from mabcs_lib.policies.baselines import CSUCB
from tests.helpers import THREE_ARMS
from tests.simulator.helpers import BEST, simulate, small_sweep


@pytest.mark.slow
def test_a_users_policy_runs_in_parallel_and_a_subclass_keeps_its_own_rule():
    class Dearest(CSUCB):
        def next_block(self):
            return len(self.arms) - 1, 7

    result = simulate(THREE_ARMS, BEST, [Dearest, mabcs.with_options("cs-etc", "short", m=1)], 1000, n_jobs=2)
    assert result.counts[0].tolist() == [[0, 0, 1000]] * 3
    assert result.summary().index.tolist() == ["Dearest", "short"]


@pytest.mark.slow
def test_a_small_job_starts_no_worker_and_imports_no_plots_or_solvers():
    script = """
import sys, psutil, mabcs_lib as mabcs
mabcs.simulate(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.2), ["pe-cs", "cs-ts", "cs-imed"], 100_000)
print(psutil.Process().children(), {"matplotlib", "scipy.optimize", "scipy.stats"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] set()\n"


@pytest.mark.slow
def test_a_dask_cluster_gives_identical_results():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        table = small_sweep()
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert_frame_equal(table, small_sweep(n_jobs=1))


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_joblibs_multiprocessing_back_end_gives_identical_results():
    with joblib.parallel_config(backend="multiprocessing"):
        table = small_sweep(n_jobs=2)
    assert_frame_equal(table, small_sweep(n_jobs=1))


@pytest.mark.parametrize("n_jobs", [-1, 2])
def test_a_large_job_runs_under_the_sequential_back_end_with_a_bar(n_jobs, monkeypatch):
    monkeypatch.setattr(mabcs.simulator.workers, "START_UP", 0)
    players = set()

    class Notes(mabcs.Policy):
        def next_block(self):
            players.add(os.getpid())
            return 0, 10

    with joblib.parallel_config(backend="sequential"):
        result = mabcs.simulate(THREE_ARMS, BEST, Notes, 100, runs=4, n_jobs=n_jobs, progress=True)
    assert result.counts.tolist() == [[[100, 0, 0]] * 4] and players == {os.getpid()}
