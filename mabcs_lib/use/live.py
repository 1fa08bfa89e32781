"""A policy for live traffic: new, started from evidence, or restored from JSON."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..paper.checks import Arm, plain, real_number, unit_reward, whole_number
from ..paper.constraints import Constraint, constraint_from_dict
from ..paper.instance import Instance
from ..paper.policies.base import Policy
from ..paper.policies.registry import BUILT_IN, PolicyLike, as_recipe
from . import saving
from .reports import COLUMNS


def make_policy(
    policy: PolicyLike,
    costs: Mapping[Arm, float],
    constraint: Constraint,
    horizon: float | None = None,
    seed: int | np.random.SeedSequence | None = None,
    *,
    sigma: float | None = None,
    evidence: Instance | pd.DataFrame | None = None,
    **options: Any,
) -> Policy:
    """A policy ready for `select` and `update`.

    `costs` maps each arm's name to its cost. The elimination policies, `cs-ucb` and `cs-etc` need a `horizon`.
    `sigma` declares Gaussian rewards. `evidence` is an instance with trials, or a table like `Policy.evidence()`; an
    arm in it that is not in `costs` is retired. The options are `kappa` for the elimination policies, `m` for
    `cs-etc`, `doubt` for `cs-imed` and `delta` for `cs-lucb`.
    """
    recipe = as_recipe(policy)
    if evidence is not None and "evidence" in inspect.signature(recipe.policy_class.start).parameters:
        options["evidence"], evidence = evidence, None  # Your subclass has an option of that name.
    if isinstance(evidence, Instance) and evidence.trials is not None:
        evidence = evidence.to_frame().assign(trials=evidence.trials)
    if not isinstance(evidence, pd.DataFrame | None):
        raise ValueError(f"evidence must be an instance with trials, or a table of arm, trials and mean: {evidence!r}")
    made = recipe.build(costs, constraint, horizon, seed, sigma, **options)
    if evidence is not None:
        _load(made, evidence)
    return made


def _load(policy: Policy, rows: pd.DataFrame) -> None:
    """Start a new policy from a table of evidence. Rows of one arm are pooled."""
    if missing := [column for column in COLUMNS if column not in rows]:
        raise ValueError(f"evidence needs the columns {COLUMNS}, but lacks {missing}")
    checked_mean = unit_reward if policy.sigma is None else real_number
    for arm, trials, mean in rows[COLUMNS].itertuples(index=False):
        trials = whole_number(f"the trials of arm {arm!r} in evidence", trials, low=0)
        total = trials * checked_mean(f"the mean of arm {arm!r} in evidence", mean) if trials else 0.0
        earlier_trials, earlier_total = policy._loaded.get(arm, (0, 0.0))
        policy._loaded[plain(arm)] = (earlier_trials + trials, earlier_total + total)
    for position, arm in enumerate(policy.arms):
        trials, total = policy._loaded.get(arm, (0, 0.0))
        if trials:
            policy.sent[position] += trials
            policy.observe(position, trials, total)


def policy_from_json(text: str, policy_class: type[Policy] | None = None) -> Policy:
    """The policy that `to_json` saved. The text holds no code, so pass `policy_class` for a policy of your own."""
    try:
        saved = saving.parsed(text)
        policy_class = policy_class or BUILT_IN.get(saved["policy"])
        if policy_class is None or policy_class.name != saved["policy"]:
            raise ValueError(f"the text holds the policy {saved['policy']!r}: pass its class as policy_class")
        costs, constraint = dict(saved["costs"]), constraint_from_dict(saved["constraint"])
        policy = policy_class(costs, constraint, saved["horizon"], sigma=saved["sigma"], **saved["options"])
        saving.restore(policy, saved)
    except (json.JSONDecodeError, AttributeError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"the text is not a whole saved policy ({type(error).__name__}: {error})") from error
    return policy
