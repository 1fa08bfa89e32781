"""Every run of every policy on some problems: each with a random stream of its own, and gathered into results."""

import math
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from ..checks import InputError
from ..constraints import Solution
from ..files.origins import STATED
from ..instance import Instance
from ..policies.base import Policy
from ..policies.custom import CompiledPolicy
from ..policies.registry import Recipe, is_built_in
from ..progress import Report, run_bar, stoppably
from . import workers
from .engine import compiled_loop, first_blocks, play, play_to
from .guards import guarded, refuse_streams_in_options
from .parcel import Code, DidNotArrive, Parcel
from .results import REGRETS, Problem, Result, regret_of

SECONDS_PER_ARM = 3e-5  # Roughly what a run takes for each arm, apart from its pulls.
SECONDS_IN_PYTHON = 1e-6  # And for each arm and pull, if a reader's class decides at every pull.
SHORT_RUN = 1000  # Enough pulls, after one of each arm, to compile a policy's loop.
FIRST_PROBLEM = 256  # In the key of a stream, no byte of a label is this large.
TRIAL = np.random.SeedSequence(0)  # For whatever is played only as a check.


class Experiment(NamedTuple):
    """What is to be run."""

    problems: list[Problem]
    checkpoints: list[np.ndarray]  # For each problem, the times at which regret is kept.
    recipes: list[Recipe]
    runs: int
    seed: int
    independent: bool  # Whether each problem has random streams of its own.

    @property
    def shape(self) -> tuple[int, int, int]:
        """How many runs, problems and policies there are. Jobs go in that order, so that their batches are alike."""
        return self.runs, len(self.problems), len(self.recipes)

    def stream(self, run: int, problem: int, policy: int) -> np.random.SeedSequence:
        """The random stream of a run of the policy at this position, on the problem at this position."""
        key = [run, *self.recipes[policy].label.encode()]
        if self.independent:
            key.append(FIRST_PROBLEM + problem)
        return np.random.SeedSequence(self.seed, spawn_key=key)


class Job(NamedTuple):
    """One run, as a worker is given it."""

    parcel: Parcel
    run: int
    problem: int  # The position of its constraint in the parcel,
    policy: int  # and of its policy.
    instance: Instance
    solution: Solution
    horizon: int
    checkpoints: np.ndarray
    stream: np.random.SeedSequence


class Record(NamedTuple):
    """What is kept of one run."""

    regret: np.ndarray  # Cost and quality regret, a row each, at the checkpoints.
    counts: np.ndarray  # The pulls of each arm.
    final_arm: int  # The arm most pulled in the last tenth.


class FailedInWorker(Exception):
    """A fault in a reader's policy. Its arguments are the message, and the job's run, problem and policy."""


def run_all(experiment: Experiment, n_jobs: int, progress: bool | None) -> list[Result]:
    """A result for each problem."""
    problems, recipes = experiment.problems, experiment.recipes
    seconds = 0.0
    for problem, recipe in product(problems, recipes):
        policy = _checked_policy(problem, recipe)  # A bad pair is refused before any worker starts.
        seconds += experiment.runs * _seconds_of_a_run(policy, problem)
    longest = max(problems, key=lambda problem: problem.horizon)
    for recipe in recipes:
        _try_out(recipe, longest)

    parcel = Parcel(Code(recipes, [problem.constraint for problem in problems]))
    n_workers = workers.count_workers(n_jobs, math.prod(experiment.shape), seconds)
    if n_workers > 1 and parcel.pack():
        with suppress(DidNotArrive):
            return _run_on(n_workers, experiment, parcel, progress)
    # The work is small, or the reader's code could not be sent to the workers.
    return _run_on(1, experiment, parcel, progress)


def _run_on(n_workers: int, experiment: Experiment, parcel: Parcel, progress: bool | None) -> list[Result]:
    """The results, from so many workers."""
    problems = _without_origins(experiment.problems)
    solutions = [problem.constraint.solve(problem.instance) for problem in problems]

    def job(run: int, problem: int, policy: int) -> Job:
        instance, _, horizon = problems[problem]
        stream = experiment.stream(run, problem, policy)
        checkpoints = experiment.checkpoints[problem]
        return Job(parcel, run, problem, policy, instance, solutions[problem], horizon, checkpoints, stream)

    jobs = (job(*place) for place in np.ndindex(experiment.shape))
    total = math.prod(experiment.shape)
    work = _play if n_workers == 1 else _play_in_worker
    try:
        with run_bar(total, progress) as report:
            records = workers.spread(work, jobs, total, n_workers, report)
            with closing(records):  # An interrupt then stops the workers too.
                return _gathered(experiment, records, report)
    except FailedInWorker as failure:
        message, place = failure.args
    # A run failed in a worker, which has no source code to quote. Played here, it fails with the reader's own line.
    _play(job(*place), None)
    raise InputError(message)  # In case it fails only in a worker.


def _gathered(experiment: Experiment, records: Iterable[Record], report: Report) -> list[Result]:
    """The results, from records in the order of the jobs: the policy changes fastest, and the run slowest."""
    problems = experiment.problems
    size = (len(experiment.recipes), experiment.runs)
    curves = [np.zeros((*size, len(REGRETS), len(times))) for times in experiment.checkpoints]
    counts = [np.zeros((*size, len(problem.instance)), np.int64) for problem in problems]
    final_arms = [np.zeros(size, np.int64) for _ in problems]
    for (run, problem, policy), record in zip(np.ndindex(experiment.shape), records, strict=True):
        curves[problem][policy, run] = record.regret
        counts[problem][policy, run] = record.counts
        final_arms[problem][policy, run] = record.final_arm
        report(1)

    policies = [
        {"label": recipe.label, "policy": recipe.policy_class.name, "options": recipe.options}
        for recipe in experiment.recipes
    ]
    return [
        Result(
            instance=instance,
            constraint=constraint,
            horizon=horizon,
            seed=experiment.seed,
            policies=policies,
            checkpoints=experiment.checkpoints[problem],
            curves=curves[problem],
            counts=counts[problem],
            final_arms=final_arms[problem],
        )
        for problem, (instance, constraint, horizon) in enumerate(problems)
    ]


def _without_origins(problems: list[Problem]) -> list[Problem]:
    """The problems without their logs' tasks, which no run needs and every batch of jobs would carry."""
    distinct = {id(problem.instance): problem.instance for problem in problems if problem.instance.origin is not STATED}
    light = {key: instance._with_origin(STATED) for key, instance in distinct.items()}
    return [problem._replace(instance=light.get(id(problem.instance), problem.instance)) for problem in problems]


def _checked_policy(problem: Problem, recipe: Recipe) -> Policy:
    """A new policy, unless the problem has no optimal arm or the policy does not fit it."""
    with guarded(recipe, TRIAL):
        problem.constraint.solve(problem.instance)
        return _new_policy(problem, recipe)


def _seconds_of_a_run(policy: Policy, problem: Problem) -> float:
    """A rough guess, which only decides whether workers are worth starting."""
    is_known = is_built_in(type(policy)) or isinstance(policy, CompiledPolicy)
    per_pull = policy._seconds_per_pull if is_known else SECONDS_IN_PYTHON
    return len(problem.instance) * (SECONDS_PER_ARM + per_pull * problem.horizon)


def _try_out(recipe: Recipe, problem: Problem) -> None:
    """Check and compile a policy here, once, and not in each worker."""
    refuse_streams_in_options(recipe)
    if compiled_loop(recipe.policy_class):
        policy = _new_policy(problem, recipe)
        if isinstance(policy, CompiledPolicy):
            policy.spot_check()
        short = problem._replace(horizon=len(problem.instance) + SHORT_RUN)
        stoppably(play, _new_policy(short, recipe), short.instance)
    elif not is_built_in(recipe.policy_class) and _opening(recipe, problem) != _opening(recipe, problem):
        raise InputError(
            f"policy {recipe.label!r} played differently twice with one seed. Draw random numbers from self.rng, "
            "and keep its state in attributes that start() sets"
        )


def _opening(recipe: Recipe, problem: Problem) -> list[list[int]]:
    with guarded(recipe, TRIAL):
        return first_blocks(_new_policy(problem, recipe), problem.instance, problem.horizon)


def _new_policy(problem: Problem, recipe: Recipe, stream: np.random.SeedSequence = TRIAL) -> Policy:
    instance, constraint, horizon = problem
    costs = dict(zip(instance.names, instance.costs, strict=True))
    return recipe.build(costs, constraint, horizon, stream, instance.sigma)


def _play_in_worker(job: Job, report: Report | None) -> Record:
    try:
        return _play(job, report)
    except InputError as error:
        raise FailedInWorker(str(error), (job.run, job.problem, job.policy)) from None


def _play(job: Job, report: Report | None) -> Record:
    """Play a run, counting its pulls at the checkpoints and at the start of its last tenth."""
    code = job.parcel.open()
    recipe = code.recipes[job.policy]
    problem = Problem(job.instance, code.constraints[job.problem], job.horizon)
    last_tenth = job.horizon * 9 // 10
    # That time is put among the checkpoints for the run, and its row is taken out again afterwards.
    place = job.checkpoints.searchsorted(last_tenth)
    times = np.concatenate([job.checkpoints[:place], [last_tenth], job.checkpoints[place:]])
    with guarded(recipe, job.stream):
        pulls = play_to(job.horizon, _new_policy(problem, recipe, job.stream), job.instance, times, report)
    at_checkpoints = np.concatenate([pulls[:place], pulls[place + 1 :]])
    at_end = pulls[-1].copy()  # A view would keep the whole table alive.
    in_last_tenth = at_end - pulls[place]
    return Record(regret_of(at_checkpoints, job.solution), at_end, int(in_last_tenth.argmax()))
