"""Many runs over all cores: `simulate` for one problem, and `sweep` for a grid of them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import product
from typing import Any

import joblib
import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from .checks import MAX_ROWS, jsonable, plain, refuse_repeats, whole_number
from .constraints import Constraint
from .engine import play
from .instance import Instance
from .notebook import someone_is_watching
from .policies.base import Policy
from .policies.registry import PolicyLike, Recipe, as_recipe, make_policy
from .results import Problem, Result

CHUNKS_PER_WORKER = 32
Job = tuple[Problem, np.ndarray, Recipe, int]  # With its checkpoints and the run's number.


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
    horizon; by default at about 100 times, half of them evenly spaced and half on a log scale. `n_jobs` is joblib's.
    A progress bar shows in a terminal or a live notebook, unless `progress` says otherwise.
    """
    problem = Problem.checked(instance, constraint, horizon)
    return _run([problem], policies, runs, seed, n_jobs, checkpoints, progress)[0]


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
    over_time: bool = False,
    yardsticks: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Simulate every combination of instance, constraint and horizon, and return one table with a row a run.

    With `paired`, the n-th instance goes with the n-th constraint only. A run equals the same run of `simulate`.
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
    results = _run([problem for _, problem in cells], policies, runs, seed, n_jobs, None if over_time else [], progress)
    parts = [
        _cell_rows(key, result, over_time)
        for (key, _), simulated in zip(cells, results, strict=True)
        for result in ([simulated, simulated.yardsticks] if yardsticks else [simulated])
    ]
    table = pd.concat(parts, ignore_index=True)
    # As text, because pandas deep-copies attrs at every step.
    table.attrs["mabcs"] = json.dumps(
        {
            "instances": [{"key": key, **instance.to_dict()} for key, instance in named],
            "constraints": [constraint.to_dict() for constraint in rules],
            "paired": paired,
            "policies": results[0].policies,
            "seed": results[0].seed,
        },
        default=jsonable,
    )
    return table


def _cell_rows(key: Any, result: Result, over_time: bool) -> pd.DataFrame:
    rows = result.outcomes.astype({"final_arm": str})
    if over_time:
        rows = rows.drop(columns=["cost_regret", "quality_regret"]).merge(result.regret, on=["policy", "run"])
        rows["total_regret"] = rows["cost_regret"] + rows["quality_regret"]
    solution = result.constraint.solve(result.instance)
    cell = {
        "instance": [key] * len(rows),
        "variant": result.constraint.variant,
        "alpha": getattr(result.constraint, "alpha", math.nan),
        "reference": str(getattr(result.constraint, "reference", "")),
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


def _run(
    problems: list[Problem],
    policies: PolicyLike | Iterable[PolicyLike],
    runs: int,
    seed: int,
    n_jobs: int,
    checkpoints: Iterable[float] | None,
    progress: bool | None,
) -> list[Result]:
    recipes = [as_recipe(policy) for policy in _listed("policies", policies)]
    refuse_repeats("the labels of policies", [recipe.label for recipe in recipes])
    runs, seed = whole_number("runs", runs), whole_number("seed", seed, 0, math.inf)
    times = [_checkpoints(problem.horizon, checkpoints) for problem in problems]
    rows = sum(len(recipes) * runs * max(len(t), len(p.instance)) for p, t in zip(problems, times, strict=True))
    if rows > MAX_ROWS:
        raise ValueError(f"the result would hold {rows:,} rows, over the limit of {MAX_ROWS:,}: ask for fewer runs")
    for problem, recipe in product(problems, recipes):  # Refuse a bad cell before any work starts.
        problem.constraint.solve(problem.instance)
        _new_policy(problem, recipe, seed, 0)

    described = [{"label": r.label, "policy": r.policy_class.name, "options": r.options} for r in recipes]
    results = [Result.empty(problem, described, runs, seed, t) for problem, t in zip(problems, times, strict=True)]
    shape = (len(problems), len(recipes), runs)
    total = math.prod(shape)
    # Dealt like cards, so that every chunk holds its share of the slow policies and cells.
    chunks = min(total, max(CHUNKS_PER_WORKER * joblib.effective_n_jobs(n_jobs), total // 1000))

    def places(chunk: int) -> list[list[int]]:
        return np.transpose(np.unravel_index(np.arange(chunk, total, chunks), shape)).tolist()

    work = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)(
        joblib.delayed(_play_chunk)(chunk, [(problems[c], times[c], recipes[p], r) for c, p, r in places(chunk)], seed)
        for chunk in range(chunks)
    )
    visible = someone_is_watching() if progress is None else progress
    with closing(work), tqdm(total=total, unit="run", leave=False, disable=not visible) as bar:
        for chunk, played in work:
            for (cell, policy, run), record in zip(places(chunk), played, strict=True):
                result = results[cell]
                result.curves[policy, run], result.counts[policy, run], result.final_arms[policy, run] = record
            bar.update(len(played))
    return results


def _new_policy(problem: Problem, recipe: Recipe, seed: int, run: int) -> Policy:
    instance = problem.instance
    stream = np.random.SeedSequence(seed, spawn_key=(run, *recipe.label.encode()))
    costs = dict(zip(instance.names, instance.costs.tolist(), strict=True))
    return make_policy(recipe, costs, problem.constraint, problem.horizon, stream, sigma=instance.sigma)


def _play_chunk(chunk: int, jobs: list[Job], seed: int) -> tuple[int, list[tuple[np.ndarray, np.ndarray, int]]]:
    """For each job: both regrets at the checkpoints, the final counts, and the arm most pulled in the last tenth."""
    played = []
    for problem, checkpoints, recipe, run in jobs:
        last_tenth = problem.horizon * 9 // 10
        times = np.union1d(checkpoints, [max(last_tenth, 1)])
        pulls = play(_new_policy(problem, recipe, seed, run), problem.instance, times)
        late = pulls[-1] - (pulls[times.searchsorted(last_tenth)] if last_tenth else 0)
        played.append((problem.regret(pulls[times.searchsorted(checkpoints)]), pulls[-1].copy(), int(late.argmax())))
    return chunk, played
