"""`simulate` for one problem, and `sweep` for a grid of them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..checks import MAX_ROWS, jsonable, plain, refuse_repeats, whole_number
from ..constraints import Constraint
from ..instance import Instance
from ..policies.registry import PolicyLike, Recipe, as_recipe
from . import workers
from .results import Problem, Result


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
    """Run each policy `runs` times for `horizon` pulls.

    A policy is a built-in name, a subclass of `Policy` or the result of `with_options`. A run's random stream depends
    only on `seed`, the policy's label and the run's number. Regret is kept at the times in `checkpoints` and at the
    horizon; by default at about 100 times, half of them evenly spaced and half on a log scale. `n_jobs` is joblib's,
    but by default a small job starts no workers. A progress bar shows in a terminal or a live notebook.
    """
    problem, recipes = Problem.checked(instance, constraint, horizon), _recipes(policies)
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
    independent: bool = False,
    over_time: bool = False,
    yardsticks: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Simulate every combination of instance, constraint and horizon, and return one table with a row a run.

    With `paired`, the n-th instance goes with the n-th constraint only. A run equals the same run of `simulate`,
    so all cells share their luck. `independent` gives each cell streams of its own: use it whenever you pool cells.
    The columns are those of `Result.outcomes`, after these: `instance` (its key or position), `variant`, `alpha`,
    `reference` (as text), `threshold`, `cheapest_is_optimal` and `horizon`. With `over_time` a run has a row for each
    checkpoint `t`, and only its regrets vary. With `yardsticks` each cell gains the rows of `Result.yardsticks`.
    """
    named = list(instances.items() if isinstance(instances, Mapping) else enumerate(_listed("instances", instances)))
    if not all(isinstance(plain(key), str | int | float) for key, _ in named):
        raise ValueError(f"the keys of instances must be text or numbers, not {[key for key, _ in named]}")
    rules = _listed("constraints", constraints)
    if paired and len(named) != len(rules):
        raise ValueError(f"paired needs as many instances as constraints, not {len(named)} and {len(rules)}")
    pairs = zip(named, rules, strict=True) if paired else product(_listed("instances", named), rules)
    cells = [
        (key, Problem.checked(instance, constraint, length))
        for ((key, instance), constraint), length in product(pairs, _listed("horizon", horizon))
    ]
    recipes = _recipes(policies)
    results = _empty_results([problem for _, problem in cells], recipes, runs, seed, None if over_time else [])
    workers.fill(results, recipes, n_jobs, independent, progress)
    parts = [
        _cell_rows(key, result, over_time)
        for (key, _), simulated in zip(cells, results, strict=True)
        for result in ([simulated, simulated.yardsticks] if yardsticks else [simulated])
    ]
    table = pd.concat(parts, ignore_index=True).astype({"final_arm": str})
    settings = {
        "instances": [{"key": key, **instance.to_dict()} for key, instance in named],
        "constraints": [constraint.to_dict() for constraint in rules],
        "paired": paired,
        "independent": independent,
        "policies": results[0].policies,
        "seed": results[0].seed,
    }
    table.attrs["mabcs"] = json.dumps(settings, default=jsonable)  # As text, because pandas deep-copies attrs.
    return table


def _cell_rows(key: Any, result: Result, over_time: bool) -> pd.DataFrame:
    rows = result.outcomes
    if over_time:
        rows = rows.drop(columns=["cost_regret", "quality_regret"]).merge(result.regret, on=["policy", "run"])
        rows["total_regret"] = rows["cost_regret"] + rows["quality_regret"]
    solution, settings = result.constraint.solve(result.instance), result.constraint.to_dict()
    cell = {
        "instance": [key] * len(rows),
        "variant": result.constraint.variant,
        "alpha": settings.get("alpha", math.nan),
        "reference": str(settings.get("reference", "")),
        "threshold": solution.threshold,
        "cheapest_is_optimal": solution.optimal == 0,
        "horizon": result.horizon,
    }
    return pd.concat([pd.DataFrame(cell), rows], axis=1)


def _listed(name: str, values: Any) -> list[Any]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not listed:
        raise ValueError(f"{name} must not be empty")
    return listed


def _checkpoints(horizon: int, times: Iterable[float] | None) -> np.ndarray:
    if times is None:
        spaced = np.concatenate([np.geomspace(1, horizon, 50), np.linspace(horizon / 50, horizon, 50)])
        return np.union1d(spaced.round().clip(1, horizon).astype(np.int64), [horizon])
    return np.unique([horizon, *(whole_number("a checkpoint", t, high=horizon) for t in times)])


def _recipes(policies: PolicyLike | Iterable[PolicyLike]) -> list[Recipe]:
    recipes = [as_recipe(policy) for policy in _listed("policies", policies)]
    refuse_repeats("the labels of policies", [recipe.label for recipe in recipes])
    return recipes


def _empty_results(problems: list[Problem], recipes: list[Recipe], runs: int, seed: int, kept: Any) -> list[Result]:
    """Results that are yet to be filled, with the checkpoints `kept`, unless they would be too large."""
    runs, seed = whole_number("runs", runs), whole_number("seed", seed, 0, math.inf)
    times = [_checkpoints(problem.horizon, kept) for problem in problems]
    sizes = [(len(t), len(problem.instance)) for problem, t in zip(problems, times, strict=True)]
    rows = max(len(recipes) * runs * sum(map(max, sizes)), *map(math.prod, sizes))
    if rows > MAX_ROWS:
        mend = "ask for fewer runs or checkpoints"
        raise ValueError(f"the result would need {rows:,} rows, over the limit of {MAX_ROWS:,}: {mend}")
    described = [{"label": r.label, "policy": r.policy_class.name, "options": r.options} for r in recipes]
    return [Result.empty(problem, described, runs, seed, t) for problem, t in zip(problems, times, strict=True)]
