"""`simulate` for one problem, and `sweep` for a grid of them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..checks import MAX_ROWS, InputError, jsonable, one_or_many, plain, refuse_repeats, whole_number
from ..constraints import Constraint
from ..instance import Instance
from ..policies.registry import PolicyLike, Recipe, as_recipe
from . import workers
from .results import REGRETS, Problem, Result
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
    recipes = _recipes(policies)
    (result,) = _empty_results([problem], recipes, runs, seed, checkpoints)
    workers.fill([result], recipes, n_jobs, False, progress)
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
    """Simulate every combination, or *cell*, of instance, constraint and horizon.

    Args:
        instances: One, a list, or a dict by name.
        constraints: One or a list.
        policies: As for `simulate`.
        horizon: One or a list.
        runs: The runs of each policy in each cell.
        seed: As for `simulate`.
        n_jobs: As for `simulate`.
        paired: Whether the n-th instance goes with the n-th constraint only.
        independent: Whether each cell has random streams of its own, which go by its position in the sweep. Otherwise a
            run equals the same run of `simulate`, and the cells share their luck, so they cannot be pooled.
        over_time: Whether a run has a row for each checkpoint `t`. Only its regrets vary between those rows.
        yardsticks: Whether each cell gains the rows of `Result.yardsticks`.
        progress: As for `simulate`.

    Returns:
        A row a run: `instance` (its key or position), `variant`, `alpha`, `reference` (as text), `threshold`,
        `cheapest_is_optimal`, `horizon` and `luck`, which is the same for cells that have the same random streams; and
        then the columns of `Result.outcomes`.
    """
    named = _listed(
        "instances", instances.items() if isinstance(instances, Mapping) else enumerate(one_or_many(instances))
    )
    if odd := [key for key, _ in named if not isinstance(plain(key), str | int | float)]:
        raise InputError(f"the keys of instances must be text or numbers, not {odd}")
    rules = _listed("constraints", constraints)
    if paired and len(named) != len(rules):
        raise InputError(f"paired needs as many instances as constraints, not {len(named)} and {len(rules)}")
    pairs = zip(named, rules, strict=True) if paired else product(named, rules)
    cells = [
        (key, Problem.checked(instance, constraint, length))
        for ((key, instance), constraint), length in product(pairs, _listed("horizon", horizon))
    ]
    recipes = _recipes(policies)
    results = _empty_results([problem for _, problem in cells], recipes, runs, seed, None if over_time else [])
    workers.fill(results, recipes, n_jobs, independent, progress)
    parts = []
    for cell, ((key, _), result) in enumerate(zip(cells, results, strict=True)):
        luck = f"{result.seed}/{cell if independent else SHARED}"
        for outcome in [result, result.yardsticks] if yardsticks else [result]:
            parts.append(_cell_rows(key, outcome, over_time, luck))
    table = pd.concat(parts, ignore_index=True).astype({"final_arm": str})
    settings = {
        "instances": [{"key": key, **instance.to_dict()} for key, instance in named],
        "constraints": [constraint.to_dict() for constraint in rules],
        "paired": paired,
        "independent": independent,
        "policies": results[0].policies,
        "seed": results[0].seed,
        "versions": results[0].versions,
    }
    table.attrs["mabcs"] = json.dumps(settings, default=jsonable)  # As text, because pandas deep-copies attrs.
    return table


def _cell_rows(key: Any, result: Result, over_time: bool, luck: str) -> pd.DataFrame:
    rows = result.outcomes
    if over_time:
        rows = rows.drop(columns=REGRETS).merge(result.regret, on=["policy", "run"])
        rows["total_regret"] = rows[REGRETS].sum(axis=1)
    threshold, optimal, *_ = result.constraint.solve(result.instance)
    settings = result.constraint.to_dict()
    cell = dict(
        instance=key,
        variant=settings["variant"],
        alpha=settings.get("alpha", math.nan),
        reference=str(settings.get("reference", "")),
        threshold=threshold,
        cheapest_is_optimal=optimal == 0,
        horizon=result.horizon,
        luck=luck,
    )
    return pd.concat([pd.DataFrame(cell, rows.index), rows], axis=1)


def _listed(name: str, values: Any) -> list[Any]:
    listed = one_or_many(values)
    if not listed:
        raise InputError(f"{name} must not be empty")
    return listed


def _checkpoints(horizon: int, times: Iterable[float] | None) -> np.ndarray:
    if times is None:
        spaced = np.concatenate([np.geomspace(1, horizon, 50), np.linspace(horizon / 50, horizon, 50)])
        return np.unique(spaced.round().clip(1, horizon).astype(np.int64))
    return np.unique([horizon, *(whole_number("a checkpoint", t, high=horizon) for t in times)])


def _recipes(policies: PolicyLike | Iterable[PolicyLike]) -> list[Recipe]:
    recipes = [as_recipe(policy) for policy in _listed("policies", policies)]
    refuse_repeats("the labels of policies", [recipe.label for recipe in recipes])
    return recipes


def _empty_results(problems: list[Problem], recipes: list[Recipe], runs: int, seed: int, kept: Any) -> list[Result]:
    """Results that are yet to be filled, with the checkpoints `kept`, unless they would be too large."""
    runs = whole_number("runs", runs)
    seed = whole_number("seed", seed, 0, math.inf)
    cells = [(problem, _checkpoints(problem.horizon, kept)) for problem in problems]
    sizes = [(len(times), len(problem.instance)) for problem, times in cells]
    table_rows = len(recipes) * runs * sum(map(max, sizes))  # A run has a row for each checkpoint, or each arm.
    one_run = max(map(math.prod, sizes))  # While it is played, it has a count for each checkpoint and arm.
    rows = max(table_rows, one_run)
    if rows > MAX_ROWS:
        raise InputError(f"that needs {rows:,} rows, over the limit of {MAX_ROWS:,}: ask for fewer runs or checkpoints")
    described = [{"label": r.label, "policy": r.policy_class.name, "options": r.options} for r in recipes]
    return [Result.empty(problem, described, runs, seed, times) for problem, times in cells]
