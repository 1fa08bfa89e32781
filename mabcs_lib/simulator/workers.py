"""Jobs, spread over the cores or a cluster by joblib. No result depends on how they are spread."""

import math
import os
from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import TypeVar

import joblib

from ..progress import Report
from .parcel import code_version

BATCHES_PER_WORKER = 32
LARGEST_BATCH = 1000
START_UP = 2.0  # About the seconds that workers take to start. Work that looks shorter gets none.

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def _is_local() -> bool:
    """Whether workers are processes on this machine, and not those of Dask, say.

    joblib's own processes stand in for those of multiprocessing, which cannot hand back results one by one.
    """
    backend, _ = joblib.parallel.get_active_backend()
    return isinstance(backend, joblib.parallel.LokyBackend) or not backend.supports_return_generator


def count_workers(n_jobs: int, jobs: int, seconds: float) -> int:
    """The workers for so many jobs, which would take one core about so many seconds. 1 is the caller's process."""
    is_small = seconds < START_UP or jobs == 1
    if is_small and n_jobs == -1 and _is_local():
        return 1
    return joblib.effective_n_jobs(n_jobs)


def spread(
    work: Callable[[Job, Report | None], Outcome], jobs: Iterable[Job], total: int, workers: int, report: Report
) -> Generator[Outcome, None, None]:
    """`work(job, report)` for each of the `total` jobs, in their order. Closing the generator stops the workers.

    A job calls its `report` now and then. A worker cannot reach the caller's, so it is given another, or None.
    """
    if workers == 1:
        return (work(job, report) for job in jobs)

    own_report: Report | None = None
    local: dict[str, object] = {}
    if _is_local():
        # loky keeps its workers from one call to the next, unless they were started with other arguments.
        local = {"backend": "loky", "initializer": _start, "initargs": (code_version(),)}
        if os.name == "posix":
            own_report = partial(_stop_if_orphaned, os.getpid())

    batch_size = min(math.ceil(total / (BATCHES_PER_WORKER * workers)), LARGEST_BATCH)
    pool = joblib.Parallel(
        workers,
        return_as="generator",
        batch_size=batch_size,
        pre_dispatch=2 * batch_size * workers,
        max_nbytes=None,  # Otherwise large arrays arrive as memory maps, for which Numba would compile again.
        **local,
    )
    return pool(joblib.delayed(work)(job, own_report) for job in jobs)


def _start(version: int) -> None:
    """Nothing needs doing when a worker starts. Only the argument matters."""


def _stop_if_orphaned(caller: int, share_done: float) -> None:
    """A caller that was killed cannot stop its workers, so each looks for it."""
    if caller not in (os.getppid(), os.getpid()):
        os._exit(1)
