"""Every run of every policy on some problems: each with a random stream of its own, and gathered into results."""

import math
from collections.abc import Iterable
from contextlib import closing
from itertools import product
from typing import NamedTuple

import numpy as np

from ..files.origins import STATED
from ..policies.base import Policy
from ..policies.custom import CompiledPolicy
from ..policies.registry import Recipe, is_built_in
from ..progress import Report, run_bar, stoppably
from . import workers
from .engine import compiled_loop, play, play_to
from .results import Problem, Result

SECONDS_PER_ARM = 3e-5  # Roughly what a run takes for each arm, apart from its pulls.
SECONDS_IN_PYTHON = 1e-6  # And for each arm and pull, if a reader's class decides at every pull.
SHORT_RUN = 1000  # Enough pulls, after one of each arm, to compile a policy's loop.
FIRST_PROBLEM = 256  # In the key of a stream, no byte of a label is this large.


class Experiment(NamedTuple):
    """What is to be run."""

    problems: list[Problem]
    checkpoints: list[np.ndarray]  # For each problem, the times at which regret is kept.
    recipes: list[Recipe]
    runs: int
    seed: int
    independent: bool  # Whether each problem has random streams of its own.

    def stream(self, run: int, problem: int, policy: int) -> np.random.SeedSequence:
        """The random stream of a run of the policy at this position, on the problem at this position."""
        key = [run, *self.recipes[policy].label.encode()]
        if self.independent:
            key.append(FIRST_PROBLEM + problem)
        return np.random.SeedSequence(self.seed, spawn_key=key)


class Record(NamedTuple):
    """What is kept of one run."""

    regret: np.ndarray  # Cost and quality regret, a row each, at the checkpoints.
    counts: np.ndarray  # The pulls of each arm.
    final_arm: int  # The arm most pulled in the last tenth.


def run_all(experiment: Experiment, n_jobs: int, progress: bool | None) -> list[Result]:
    """A result for each problem."""
    problems = _without_origins(experiment.problems)
    recipes = experiment.recipes
    # This builds each policy on each problem, so a bad pair is refused before any worker starts.
    seconds = experiment.runs * sum(_seconds_of_a_run(*pair) for pair in product(problems, recipes))
    _compile(problems, recipes)

    shape = (experiment.runs, len(problems), len(recipes))  # Run by run, so that batches of jobs are alike.
    total = math.prod(shape)
    jobs = (
        (problems[problem], experiment.checkpoints[problem], recipes[policy], experiment.stream(run, problem, policy))
        for run, problem, policy in np.ndindex(shape)
    )
    count = workers.count_workers(n_jobs, total, seconds)
    with run_bar(total, progress) as report, closing(workers.spread(_play_one, jobs, total, count, report)) as records:
        return _gathered(experiment, records, report)


def _gathered(experiment: Experiment, records: Iterable[Record], report: Report) -> list[Result]:
    """The results, from records that come run by run, then problem by problem, then policy by policy."""
    problems = experiment.problems
    size = (len(experiment.recipes), experiment.runs)
    curves = [np.zeros((*size, 2, len(times))) for times in experiment.checkpoints]
    counts = [np.zeros((*size, len(problem.instance)), np.int64) for problem in problems]
    final_arms = [np.zeros(size, np.int64) for _ in problems]
    places = np.ndindex(experiment.runs, len(problems), len(experiment.recipes))
    for (run, problem, policy), record in zip(places, records, strict=True):
        curves[problem][policy, run] = record.regret
        counts[problem][policy, run] = record.counts
        final_arms[problem][policy, run] = record.final_arm
        report(1)

    policies = [
        {"label": recipe.label, "policy": recipe.policy_class.name, "options": recipe.options}
        for recipe in experiment.recipes
    ]
    arrays = zip(experiment.checkpoints, curves, counts, final_arms, strict=True)
    return [Result(*problem, experiment.seed, policies, *own) for problem, own in zip(problems, arrays, strict=True)]


def _without_origins(problems: list[Problem]) -> list[Problem]:
    """The problems without their logs' tasks, which no run needs and every batch of jobs would carry."""
    distinct = {id(problem.instance): problem.instance for problem in problems}
    light = {key: instance._with_origin(STATED) for key, instance in distinct.items()}
    return [problem._replace(instance=light[id(problem.instance)]) for problem in problems]


def _seconds_of_a_run(problem: Problem, recipe: Recipe) -> float:
    """A rough guess, which only decides whether workers are worth starting."""
    problem.constraint.solve(problem.instance)
    policy = _new_policy(problem, recipe)
    is_known = is_built_in(type(policy)) or isinstance(policy, CompiledPolicy)
    per_pull = policy._seconds_per_pull if is_known else SECONDS_IN_PYTHON
    return len(problem.instance) * (SECONDS_PER_ARM + per_pull * problem.horizon)


def _compile(problems: list[Problem], recipes: list[Recipe]) -> None:
    """Check and compile each policy here, once, and not in each worker."""
    longest = max(problems, key=lambda problem: problem.horizon)
    short = longest._replace(horizon=len(longest.instance) + SHORT_RUN)
    for recipe in recipes:
        policy = _new_policy(longest, recipe)
        if isinstance(policy, CompiledPolicy):
            policy.spot_check()
        if compiled_loop(recipe.policy_class):
            stoppably(play, _new_policy(short, recipe), short.instance)


def _new_policy(problem: Problem, recipe: Recipe, stream: np.random.SeedSequence | int = 0) -> Policy:
    instance, constraint, horizon = problem
    costs = dict(zip(instance.names, instance.costs, strict=True))
    return recipe.build(costs, constraint, horizon, stream, instance.sigma)


def _play_one(
    problem: Problem, checkpoints: np.ndarray, recipe: Recipe, stream: np.random.SeedSequence, report: Report | None
) -> Record:
    """Play a run, counting its pulls at the checkpoints and at the start of its last tenth."""
    last_tenth = problem.horizon * 9 // 10
    times = np.union1d(checkpoints, [last_tenth])
    policy = _new_policy(problem, recipe, stream)
    pulls = play_to(problem.horizon, policy, problem.instance, times, report)
    at_checkpoints = pulls[times.searchsorted(checkpoints)]
    at_end = pulls[-1].copy()  # A view would keep the whole table alive.
    in_last_tenth = at_end - pulls[times.searchsorted(last_tenth)]
    return Record(problem.regret(at_checkpoints), at_end, int(in_last_tenth.argmax()))
