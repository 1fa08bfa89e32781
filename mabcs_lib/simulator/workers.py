"""Many runs, spread over the cores. No result depends on how they are spread."""

import math
import os
import sys
from collections.abc import Callable
from contextlib import closing
from copy import copy
from functools import partial
from itertools import product
from operator import attrgetter
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from ..policies.base import Policy
from ..policies.custom import CompiledPolicy
from ..policies.registry import BUILT_IN, Recipe
from ..progress import BAR, someone_is_watching, stoppably, ticking
from .engine import compiled_loop, play
from .results import Problem, Result

BATCHES_PER_WORKER = 32
LARGEST_BATCH = 1000
START_UP = 2.0  # About the seconds that workers take to start. A job that looks shorter gets none.
SECONDS_PER_ARM = 3e-5  # Roughly, for a run, and then for each of its pulls:
SECONDS_PER_PULL = dict.fromkeys(BUILT_IN, 0.0) | {"cs-ts": 1e-8, "cs-ucb": 1e-10, "cs-etc": 1e-11, "ft-ucb": 1e-10}
OWN_CLASS = 1e-6  # The same for a reader's subclass,
OWN_FUNCTION = 5e-9  # and for a reader's function. That is set low, since each worker must compile it.
FIRST_CELL = 256  # In the key of a stream, no byte of a label is this large.


def fill(results: list[Result], recipes: list[Recipe], n_jobs: int, independent: bool, progress: bool | None) -> None:
    """Play every run of every result."""
    problems = [_light(result.problem) for result in results]
    runs = results[0].counts.shape[1]
    shape = (runs, len(results), len(recipes))  # Run by run, so that batches are alike.
    total = math.prod(shape)
    is_small = runs * _warm_up(problems, recipes) < START_UP or total == 1
    chosen, _ = joblib.parallel.get_active_backend()
    # Processes on this machine, and not Dask, say. joblib's own stand in for multiprocessing's, which cannot stream.
    is_local = isinstance(chosen, joblib.parallel.LokyBackend) or not chosen.supports_return_generator
    if is_small and is_local and n_jobs == -1:
        n_jobs = 1
    workers = joblib.effective_n_jobs(n_jobs)

    hidden = not (someone_is_watching() if progress is None else progress)
    screen = sys.stdout if "ipykernel" in sys.modules else sys.stderr  # As text: a widget would not survive a reload.
    bar = tqdm(total=total, unit="run", unit_scale=True, miniters=0, disable=hidden, file=screen, **BAR)

    def report(share: float) -> None:
        bar.update(share - bar.n % 1)  # Less the share of this run that it shows already.

    within_run: Callable[[float], None] | None = None  # A worker's run shows only when it ends.
    if workers == 1:
        within_run = report
    elif is_local and os.name == "posix":
        within_run = partial(_stop_if_orphaned, os.getpid())

    def job(run: int, cell: int, policy: int) -> Any:
        recipe = recipes[policy]
        key = [run, *recipe.label.encode()]
        if independent:
            key.append(FIRST_CELL + cell)
        stream = np.random.SeedSequence(results[cell].seed, spawn_key=key)
        return joblib.delayed(_play_one)(problems[cell], results[cell].checkpoints, recipe, stream, within_run)

    size = min(math.ceil(total / (BATCHES_PER_WORKER * workers)), LARGEST_BATCH)
    backend = "loky" if is_local else None
    pool = joblib.Parallel(
        n_jobs, backend, return_as="generator", batch_size=size, pre_dispatch=2 * size * workers, max_nbytes=None
    )
    with bar, ticking(), closing(pool(job(*place) for place in np.ndindex(shape))) as records:
        for (run, cell, policy), record in zip(np.ndindex(shape), records, strict=True):
            result = results[cell]
            result.curves[policy, run], result.counts[policy, run], result.final_arms[policy, run] = record
            report(1)


def _stop_if_orphaned(caller: int, _: float) -> None:
    """A caller that was killed cannot stop its workers."""
    if caller not in (os.getppid(), os.getpid()):
        os._exit(1)


def _light(problem: Problem) -> Problem:
    """The problem without its log's tasks, which would be sent with every batch."""
    instance = copy(problem.instance)
    instance.law = problem.instance.law  # Worked out once, however many cells share the instance.
    del instance.origin
    return problem._replace(instance=instance)


def _warm_up(problems: list[Problem], recipes: list[Recipe]) -> float:
    """Refuse a bad cell and compile, before any worker starts. Returns about the seconds for one run of everything."""
    seconds = 0.0
    for problem, recipe in product(problems, recipes):
        problem.constraint.solve(problem.instance)
        policy = _new_policy(problem, recipe)
        per_pull = OWN_FUNCTION if isinstance(policy, CompiledPolicy) else SECONDS_PER_PULL.get(policy.name, OWN_CLASS)
        seconds += len(problem.instance) * (SECONDS_PER_ARM + per_pull * problem.horizon)
    longest = max(problems, key=attrgetter("horizon"))
    short = longest._replace(horizon=len(longest.instance) + 1000)
    for recipe in recipes:
        if isinstance(policy := _new_policy(longest, recipe), CompiledPolicy):
            policy.spot_check()  # Once, and not in each worker.
        if compiled_loop(recipe.policy_class):
            stoppably(play, _new_policy(short, recipe), short.instance)
    return seconds


def _new_policy(problem: Problem, recipe: Recipe, stream: np.random.SeedSequence | int = 0) -> Policy:
    instance, constraint, horizon = problem
    costs = dict(zip(instance.names, instance.costs, strict=True))
    return recipe.build(costs, constraint, horizon, stream, instance.sigma)


def _play_one(
    problem: Problem,
    checkpoints: np.ndarray,
    recipe: Recipe,
    stream: np.random.SeedSequence,
    report: Callable[[float], None] | None,
) -> tuple:
    """Both regrets at the checkpoints, the final counts, and the arm most pulled in the last tenth."""
    last_tenth = problem.horizon * 9 // 10
    times = np.union1d(checkpoints, [max(last_tenth, 1)])
    pulls = play(_new_policy(problem, recipe, stream), problem.instance, times, report=report)
    early = pulls[times.searchsorted(last_tenth)] if last_tenth else 0
    late = pulls[-1] - early
    return problem.regret(pulls[times.searchsorted(checkpoints)]), pulls[-1].copy(), late.argmax()
