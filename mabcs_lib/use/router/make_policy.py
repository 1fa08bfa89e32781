"""A policy for live traffic: new, started from evidence, or restored from JSON."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...paper.checks import Arm, InputError
from ...paper.constraints import Constraint, constraint_from_dict
from ...paper.instance import Instance
from ...paper.policies.base import Policy
from ...paper.policies.custom import CompiledPolicy
from ...paper.policies.registry import BUILT_IN, PolicyLike, as_recipe
from ..files.names import unmatched
from ..verdicts.by_task import tasks_of
from ..verdicts.caveats import find_caveats
from .saved_policies import parsed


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
    """A policy for live traffic.

    Args:
        policy: One of "pe", "pe-asym", "pe-cs", "pe-cs-asym", "cs-ucb", "cs-ts", "cs-etc", "ft-ucb", "cs-imed" and
            "cs-lucb"; or a subclass of `Policy`; or what `compiled_policy` or `with_options` returned.
        costs: Each arm's cost, by name.
        constraint: What is good enough.
        horizon: The number of requests. The elimination policies, "cs-ucb" and "cs-etc" need it.
        seed: The seed of the policy's random stream. None is a fresh one.
        sigma: The standard deviation of Gaussian rewards. None means rewards from 0 to 1.
        evidence: What is known already: an instance with trials, or a table like `Policy.evidence()`. An arm in it
            that is not in `costs` is retired. Only trials and means are taken, so the policy's verdicts know nothing
            of shared tasks or of the instance's caveats. An instance whose own verdict is withheld is refused.
        **options: `kappa` for the elimination policies, `m` for "cs-etc", `doubt` for "cs-imed" and `delta` for
            "cs-lucb". The classes in `mabcs_lib.policies` explain them.

    Returns:
        The policy, ready for `select` and `update`.
    """
    recipe = as_recipe(policy)
    if evidence is not None and "evidence" in inspect.signature(recipe.policy_class.start).parameters:
        options["evidence"] = evidence  # Your subclass has an option of that name.
        evidence = None
    made = recipe.build(costs, constraint, horizon, seed, sigma, **options)
    if isinstance(made, CompiledPolicy):
        made.spot_check()
    if isinstance(evidence, Instance) and evidence.trials is not None:
        _refuse_bias(evidence, made)
        evidence = evidence.to_frame().assign(trials=evidence.trials)
    if isinstance(evidence, pd.DataFrame):
        made.start_from(evidence)
    elif evidence is not None:
        raise ValueError(f"evidence must be an instance with trials, or a table of arm, trials and mean: {evidence!r}")
    made._server  # noqa: B018  Made now, so that two threads cannot each make one.
    return made


def _refuse_bias(evidence: Instance, policy: Policy) -> None:
    unused = unmatched(evidence.names, policy.arms)
    arms = [arm for arm in evidence.names if arm not in unused]
    if evidence.origin and arms:
        tasks = tasks_of(evidence.origin, arms)
        paired = tasks is not None and tasks.overlaps(0) is not None
        for caveat in find_caveats(evidence.origin, arms, tasks, paired):
            if caveat.withholds:
                raise InputError(f"evidence is refused, since a verdict on it would be withheld. {caveat.worded()}")


def policy_to_json(policy: Policy) -> str:
    """The same as `Policy.to_json`.

    Args:
        policy: The policy to save.

    Returns:
        Its text.
    """
    return Policy.to_json(policy)


def policy_from_json(text: str, policy_class: type[Policy] | None = None) -> Policy:
    """The policy that `Policy.to_json` saved.

    Args:
        text: The JSON, of this release or an earlier one.
        policy_class: The class, for a policy of your own, since the text holds no code.

    Returns:
        A policy that goes on exactly as the saved one would have.
    """
    try:
        saved = parsed(text)
        policy_class = policy_class or BUILT_IN.get(saved["policy"])
        if policy_class is None or policy_class.name != saved["policy"]:
            raise ValueError(f"the text holds the policy {saved['policy']!r}: pass its class as policy_class")
        costs = dict(saved["costs"])
        constraint = constraint_from_dict(saved["constraint"])
        policy = policy_class(costs, constraint, saved["horizon"], sigma=saved["sigma"], **saved["options"])
        policy.resume_from(saved)
    except (json.JSONDecodeError, AttributeError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"the text is not a whole saved policy ({type(error).__name__}: {error})") from error
    return policy
