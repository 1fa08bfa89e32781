"""Many runs, spread over the cores. No result depends on how they are spread."""

import math
import sys
from contextlib import closing
from itertools import product
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from ..policies.base import Policy
from ..policies.registry import BUILT_IN, Recipe
from ..progress import someone_is_watching
from .engine import LOOPS, play
from .results import Problem, Result

BATCHES_PER_WORKER = 32
START_UP = 2.0  # About the seconds that workers take to start. A job that looks shorter gets none.
SECONDS_PER_ARM = 3e-5  # Roughly, for a run, and then for each of its pulls:
SECONDS_PER_PULL = dict.fromkeys(BUILT_IN, 0.0) | {"cs-ts": 1e-8, "cs-ucb": 1e-10, "cs-etc": 1e-11, "ft-ucb": 1e-10}


def fill(results: list[Result], recipes: list[Recipe], n_jobs: int, independent: bool, progress: bool | None) -> None:
    """Play every run of every result."""
    shape = (results[0].counts.shape[1], len(results), len(recipes))  # Run by run, so that batches are alike.
    is_small = _warm_up([result.problem for result in results], recipes) * shape[0] < START_UP
    if is_small and n_jobs == -1 and isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.LokyBackend):
        n_jobs = 1  # Unless the caller chose a backend, such as Dask.

    def job(run: int, cell: int, policy: int) -> Any:
        key = (run, *recipes[policy].label.encode(), *([256 + cell] if independent else []))  # No byte is that large.
        stream = np.random.SeedSequence(results[cell].seed, spawn_key=key)
        return joblib.delayed(_play_one)(results[cell].problem, results[cell].checkpoints, recipes[policy], stream)

    total, workers = math.prod(shape), joblib.effective_n_jobs(n_jobs)
    size = min(math.ceil(total / (BATCHES_PER_WORKER * workers)), 1000)
    ahead = 2 * size * workers
    pool = joblib.Parallel(n_jobs, return_as="generator", batch_size=size, pre_dispatch=ahead, max_nbytes=None)
    hidden = not (someone_is_watching() if progress is None else progress)
    screen = sys.stdout if "ipykernel" in sys.modules else sys.stderr  # As text: a widget would not survive a reload.
    with closing(pool(job(*place) for place in np.ndindex(shape))) as played:
        records = tqdm(played, total=total, unit="run", leave=False, disable=hidden, file=screen)
        for (run, cell, policy), record in zip(np.ndindex(shape), records, strict=True):
            result = results[cell]
            result.curves[policy, run], result.counts[policy, run], result.final_arms[policy, run] = record


def _warm_up(problems: list[Problem], recipes: list[Recipe]) -> float:
    """Refuse a bad cell and compile, before any worker starts. Returns about the seconds for one run of everything."""
    seconds = 0.0
    for problem, recipe in product(problems, recipes):
        problem.constraint.solve(problem.instance)
        per_pull = SECONDS_PER_PULL.get(_new_policy(problem, recipe).name, 1e-6)
        seconds += len(problem.instance) * (SECONDS_PER_ARM + per_pull * problem.horizon)
    short = problems[0]._replace(horizon=len(problems[0].instance) + 1000)
    for recipe in recipes:
        if recipe.policy_class in LOOPS:
            play(_new_policy(short, recipe), short.instance)
    return seconds


def _new_policy(problem: Problem, recipe: Recipe, stream: np.random.SeedSequence | int = 0) -> Policy:
    costs = dict(zip(problem.instance.names, problem.instance.costs.tolist(), strict=True))
    return recipe.build(costs, problem.constraint, problem.horizon, stream, problem.instance.sigma)


def _play_one(problem: Problem, checkpoints: np.ndarray, recipe: Recipe, stream: np.random.SeedSequence) -> tuple:
    """Both regrets at the checkpoints, the final counts, and the arm most pulled in the last tenth."""
    last_tenth = problem.horizon * 9 // 10
    times = np.union1d(checkpoints, [max(last_tenth, 1)])
    pulls = play(_new_policy(problem, recipe, stream), problem.instance, times)
    late = pulls[-1] - (pulls[times.searchsorted(last_tenth)] if last_tenth else 0)
    return problem.regret(pulls[times.searchsorted(checkpoints)]), pulls[-1].copy(), late.argmax()
