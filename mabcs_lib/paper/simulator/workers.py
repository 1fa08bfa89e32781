"""Many runs, spread over the cores. No result depends on how they are spread."""

import math
import sys
from contextlib import closing
from itertools import product

import joblib
import numpy as np
from tqdm import tqdm

from ..policies.base import Policy
from ..policies.registry import BUILT_IN, Recipe
from ..progress import someone_is_watching
from .engine import LOOPS, play
from .results import Problem, Result

CHUNKS_PER_WORKER = 32
START_UP = 2.0  # About the seconds that workers take to start. A job that looks shorter gets none.
SECONDS_PER_ARM = 3e-5  # Roughly, for a run, and then for each of its pulls:
SECONDS_PER_PULL = dict.fromkeys(BUILT_IN, 0.0) | {"cs-ts": 1e-8, "cs-ucb": 1e-10, "cs-etc": 1e-11, "ft-ucb": 1e-10}
Job = tuple[Problem, np.ndarray, Recipe, np.random.SeedSequence]  # With its checkpoints and its random stream.


def fill(results: list[Result], recipes: list[Recipe], n_jobs: int, independent: bool, progress: bool | None) -> None:
    """Play every run of every result."""
    shape, problems = (len(results), *results[0].final_arms.shape), [result.problem for result in results]
    seconds = 0.0
    for problem, recipe in product(problems, recipes):  # Refuse a bad cell before any work starts.
        problem.constraint.solve(problem.instance)
        per_pull = SECONDS_PER_PULL.get(_new_policy(problem, recipe).name, 1e-6)
        seconds += shape[2] * len(problem.instance) * (SECONDS_PER_ARM + per_pull * problem.horizon)
    if n_jobs == -1 and seconds < START_UP and joblib.parallel.get_active_backend()[0].__module__.endswith("backends"):
        n_jobs = 1  # Unless the caller chose a backend, such as Dask.
    for recipe in (recipe for recipe in recipes if recipe.policy_class in LOOPS):
        # Compile here, once and with a word to the reader, and not in every worker.
        play(_new_policy(problems[0]._replace(horizon=len(problems[0].instance) + 1000), recipe), problems[0].instance)

    # Dealt like cards, so that every chunk holds its share of the slow policies and cells.
    total = math.prod(shape)
    chunks = min(total, max(CHUNKS_PER_WORKER * joblib.effective_n_jobs(n_jobs), total // 1000))

    def places(chunk: int) -> list[list[int]]:
        return np.transpose(np.unravel_index(np.arange(chunk, total, chunks), shape)).tolist()

    def job(cell: int, policy: int, run: int) -> Job:
        key = (run, *recipes[policy].label.encode(), *([256 + cell] if independent else []))  # No byte is that large.
        stream = np.random.SeedSequence(results[cell].seed, spawn_key=key)
        return problems[cell], results[cell].checkpoints, recipes[policy], stream

    work = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)(
        joblib.delayed(_play_chunk)(chunk, [job(*place) for place in places(chunk)]) for chunk in range(chunks)
    )
    hidden = not (someone_is_watching() if progress is None else progress)
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr  # As text: a widget would not survive a reload.
    with closing(work), tqdm(total=total, unit="run", leave=False, disable=hidden, file=stream) as bar:
        for chunk, played in work:
            for (cell, policy, run), record in zip(places(chunk), played, strict=True):
                result = results[cell]
                result.curves[policy, run], result.counts[policy, run], result.final_arms[policy, run] = record
            bar.update(len(played))


def _new_policy(problem: Problem, recipe: Recipe, stream: np.random.SeedSequence | int = 0) -> Policy:
    costs = dict(zip(problem.instance.names, problem.instance.costs.tolist(), strict=True))
    return recipe.build(costs, problem.constraint, problem.horizon, stream, problem.instance.sigma)


def _play_chunk(chunk: int, jobs: list[Job]) -> tuple[int, list[tuple[np.ndarray, np.ndarray, int]]]:
    """For each job: both regrets at the checkpoints, the final counts, and the arm most pulled in the last tenth."""
    played = []
    for problem, checkpoints, recipe, stream in jobs:
        last_tenth = problem.horizon * 9 // 10
        times = np.union1d(checkpoints, [max(last_tenth, 1)])
        pulls = play(_new_policy(problem, recipe, stream), problem.instance, times)
        late = pulls[-1] - (pulls[times.searchsorted(last_tenth)] if last_tenth else 0)
        played.append((problem.regret(pulls[times.searchsorted(checkpoints)]), pulls[-1].copy(), int(late.argmax())))
    return chunk, played
