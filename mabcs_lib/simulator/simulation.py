"""`simulate` for one problem, and `sweep` for a grid of them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from itertools import product
from operator import length_hint
from typing import Any

import numpy as np
import pandas as pd

from ..checks import InputError, jsonable, one_or_many, plain, refuse_many_rows, refuse_repeats, whole_number
from ..constraints import Constraint
from ..instance import Instance
from ..policies.registry import PolicyLike, as_recipe
from .results import REGRETS, Problem, Result
from .runs import Experiment, run_all
from .summaries import SHARED


def simulate(
    instance: Instance,
    constraint: Constraint,
    policies: PolicyLike | Iterable[PolicyLike],
    horizon: float,
    runs: int = 25,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    checkpoints: Iterable[float] | None = None,
    progress: bool | None = None,
) -> Result:
    """Run some policies on one problem, many times.

    Args:
        instance: The true arms.
        constraint: What is good enough.
        policies: One or more. Each is a built-in name, as listed under `make_policy`; a subclass of `Policy`; or what
            `compiled_policy` or `with_options` returned.
        horizon: The pulls in a run.
        runs: The runs of each policy.
        seed: A run's random stream depends only on this, the policy's label and the run's number.
        n_jobs: The number of workers, as in joblib. −1 is one for each core, or none for a small job.
        checkpoints: The times at which regret is kept, beside the horizon. By default there are about 100, half of them
            evenly spaced and half on a log scale.
        progress: Whether to show a progress bar. By default it shows in a terminal or a live notebook.

    Returns:
        The runs.
    """
    problem = Problem.checked(instance, constraint, horizon)
    experiment = _experiment([problem], policies, runs, seed, checkpoints, independent=False)
    (result,) = run_all(experiment, n_jobs, progress)
    return result


def sweep(
    instances: Instance | Sequence[Instance] | Mapping[Any, Instance],
    constraints: Constraint | Sequence[Constraint],
    policies: PolicyLike | Iterable[PolicyLike],
    horizon: float | Sequence[float],
    runs: int = 25,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    paired: bool = False,
    independent: bool = True,
    over_time: bool = False,
    yardsticks: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Simulate every *problem*: each combination of an instance, a constraint and a horizon.

    Args:
        instances: One, a list, or a dict by name.
        constraints: One or a list.
        policies: As for `simulate`.
        horizon: One or a list.
        runs: The runs of each policy on each problem.
        seed: As for `simulate`.
        n_jobs: As for `simulate`.
        paired: Whether the n-th instance goes with the n-th constraint only.
        independent: Whether each problem has random streams of its own, which go by its position in the sweep.
            Otherwise a run equals the same run of `simulate`, and the problems share their luck, so cannot be pooled.
        over_time: Whether a run has a row for each checkpoint `t`. Only its regrets vary between those rows.
        yardsticks: Whether each problem gains the rows of `Result.yardsticks`.
        progress: As for `simulate`.

    Returns:
        A row a run: `instance` (its key or position), `variant`, `alpha`, `reference` (as text), `threshold`,
        `cheapest_is_optimal`, `horizon` and `luck`, which is the same for problems that have the same random streams;
        and then the columns of `Result.outcomes`. The `variant` of a constraint of your own is its repr.
    """
    named = _named(instances)
    rules = _listed("constraints", constraints)
    horizons = _listed("horizon", horizon)
    if paired and len(named) != len(rules):
        raise InputError(f"paired needs as many instances as constraints, not {len(named)} and {len(rules)}")
    pairs = zip(named, rules, strict=True) if paired else product(named, rules)
    keys, problems = [], []
    for (key, instance), constraint in pairs:
        for length in horizons:
            keys.append(key)
            problems.append(Problem.checked(instance, constraint, length))

    described = [_described(constraint) for constraint in rules]
    checkpoints: list[float] | None = None if over_time else []  # The usual ones, or only the horizon.
    results = run_all(_experiment(problems, policies, runs, seed, checkpoints, independent), n_jobs, progress)

    parts = []
    for position, (key, result) in enumerate(zip(keys, results, strict=True)):
        luck = f"{result.seed}/{position if independent else SHARED}"
        parts.append(_rows(key, result, over_time, luck))
        if yardsticks:
            parts.append(_rows(key, result.yardsticks, over_time, luck))
    table = pd.concat(parts, ignore_index=True).astype({"final_arm": str})
    settings = {
        "instances": [{"key": key, **instance.to_dict()} for key, instance in named],
        "constraints": described,
        "paired": paired,
        "independent": independent,
        "policies": results[0].policies,
        "seed": results[0].seed,
        "versions": results[0].versions,
    }
    table.attrs["mabcs"] = json.dumps(settings, default=jsonable)  # As text, because pandas deep-copies attrs.
    return table


def _named(instances: Instance | Sequence[Instance] | Mapping[Any, Instance]) -> list[tuple[Any, Instance]]:
    """Each instance with its key, or else with its position."""
    pairs = instances.items() if isinstance(instances, Mapping) else enumerate(one_or_many(instances))
    named = _listed("instances", pairs)
    if odd := [key for key, _ in named if not isinstance(plain(key), str | int | float)]:
        raise InputError(f"the keys of instances must be text or numbers, not {odd}")
    return named


def _described(constraint: Constraint) -> dict[str, Any]:
    """A constraint's variant and arguments. A reader's own has its repr as its variant, to tell its settings apart."""
    if not constraint.overridden_hooks():
        return constraint.to_dict()
    shown = {field.name for field in fields(constraint) if field.repr} if is_dataclass(constraint) else None
    if shown is None or not vars(constraint).keys() <= shown:
        raise InputError(
            f"in a sweep, the constraint {type(constraint).__name__} must be a dataclass whose settings are all fields"
        )
    return {**vars(constraint), "variant": repr(constraint)}


def _rows(key: str | float, result: Result, over_time: bool, luck: str) -> pd.DataFrame:
    """One problem's part of a sweep: the columns that name the problem, beside the outcomes of its runs."""
    rows = result.outcomes
    if over_time:
        rows = rows.drop(columns=REGRETS).merge(result.regret, on=["policy", "run"])
        rows["total_regret"] = rows[REGRETS].sum(axis=1)
    threshold, optimal, *_ = result.constraint.solve(result.instance)
    settings = _described(result.constraint)
    problem = dict(
        instance=key,
        variant=settings["variant"],
        alpha=settings.get("alpha", math.nan),
        reference=str(settings.get("reference", "")),
        threshold=threshold,
        cheapest_is_optimal=optimal == 0,
        horizon=result.horizon,
        luck=luck,
    )
    return pd.concat([pd.DataFrame(problem, rows.index), rows], axis=1)


def _listed(name: str, values: Any) -> list[Any]:
    listed = one_or_many(values)
    if not listed:
        raise InputError(f"{name} must not be empty")
    return listed


def _checkpoints(horizon: int, times: Iterable[float] | None) -> np.ndarray:
    """Rising times that end at the horizon: those given, or else about 100."""
    if times is None:
        spaced = np.concatenate([np.geomspace(1, horizon, 50), np.linspace(horizon / 50, horizon, 50)])
        return np.unique(spaced.round().clip(1, horizon).astype(np.int64))
    return np.unique([horizon, *(whole_number("a checkpoint", t, high=horizon) for t in times)])


def _experiment(
    problems: list[Problem],
    policies: PolicyLike | Iterable[PolicyLike],
    runs: int,
    seed: int,
    checkpoints: Iterable[float] | None,
    independent: bool,
) -> Experiment:
    """A caller's arguments, checked."""
    recipes = [as_recipe(policy) for policy in _listed("policies", policies)]
    refuse_repeats("the labels of policies", [recipe.label for recipe in recipes])
    runs = whole_number("runs", runs)
    seed = whole_number("seed", seed, 0, math.inf)
    # Once before the checkpoints are read, since range(10**9) would take minutes, and once after.
    _refuse_too_many_rows(problems, [length_hint(checkpoints)] * len(problems), len(recipes) * runs)
    times = [_checkpoints(problem.horizon, checkpoints) for problem in problems]
    _refuse_too_many_rows(problems, [len(own) for own in times], len(recipes) * runs)
    return Experiment(problems, times, recipes, runs, seed, independent)


def _refuse_too_many_rows(problems: list[Problem], checkpoint_counts: list[int], runs_per_problem: int) -> None:
    """Refuse an experiment that would not fit in memory, either in its results or while one run is played."""
    result_rows = 0
    counts_in_a_run = 0
    for problem, checkpoints in zip(problems, checkpoint_counts, strict=True):
        arms = len(problem.instance)
        # A result's longest table has a row for each checkpoint of a run, or for each arm.
        result_rows += runs_per_problem * max(checkpoints, arms)
        counts_in_a_run = max(counts_in_a_run, checkpoints * arms)  # Each arm's pulls at each checkpoint.
    refuse_many_rows(max(result_rows, counts_in_a_run))
