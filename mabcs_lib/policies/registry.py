"""Policies by name, and policies with options under a label."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from ..checks import Arm, InputError
from ..constraints import VARIANTS, Constraint
from .base import HORIZON_ADVICE, Policy
from .baselines import CSETC, CSTS, CSUCB, FTUCB
from .imed import CSIMED
from .lucb import CSLUCB
from .pairwise import PE, PECS, AsymmetricPE, AsymmetricPECS

BUILT_IN: dict[str, type[Policy]] = {
    policy.name: policy
    for policy in (PE, AsymmetricPE, PECS, AsymmetricPECS, CSUCB, CSTS, CSETC, FTUCB, CSIMED, CSLUCB)
}


def is_built_in(policy_class: type[Policy]) -> bool:
    """Whether this is one of the library's own classes, and no subclass of one."""
    return policy_class in BUILT_IN.values()


@dataclass(frozen=True)
class Recipe:
    """A policy that is yet to be built.

    Attributes:
        policy_class: Its class.
        label: Its name in results.
        options: Its options.
    """

    policy_class: type[Policy]
    label: str
    options: dict[str, Any] = field(default_factory=dict)

    def build(self, costs: Mapping[Arm, float], constraint: Constraint, *arguments: Any, **options: Any) -> Policy:
        """A new policy. `costs`, `constraint`, the other `arguments` and the `options` are those of `Policy`."""
        if isinstance(constraint, VARIANTS) and not isinstance(constraint, self.policy_class.variants):
            raise InputError(
                f"policy {self.label!r} does not fit the {constraint.variant} variant; {policies_for(constraint)} do"
            )
        own_options = self.copied_options() | options  # So that no run can change what the next is given.
        return self.policy_class(costs, constraint, *arguments, **own_options)

    def copied_options(self) -> dict[str, Any]:
        """The options, sharing nothing that can be changed."""
        try:
            return deepcopy(self.options) if self.options else {}
        except TypeError as error:
            raise InputError(f"each run of {self.label!r} needs its own copy of the options, but {error}") from None


PolicyLike = str | type[Policy] | Recipe


def as_recipe(policy: PolicyLike) -> Recipe:
    """A policy in one form, however it was given.

    Args:
        policy: A built-in name, a subclass of `Policy` or the result of `with_options`.

    Returns:
        Its recipe.
    """
    found = BUILT_IN.get(policy) if isinstance(policy, str) else policy
    if isinstance(found, Recipe):
        return found
    if isinstance(found, type) and issubclass(found, Policy):
        return Recipe(found, found.name)
    raise InputError(f"policy must be a subclass of Policy or one of {list(BUILT_IN)}, not {policy!r}")


def with_options(policy: PolicyLike, label: str, **options: Any) -> Recipe:
    """A policy with options and a label of its own, as in `with_options("cs-etc", "cs-etc, m = 1", m=1)`.

    Args:
        policy: A built-in name or a policy's class.
        label: Its name in results. A label seeds its runs, so a new label gives new luck.
        **options: The policy's options. Each run gets its own copy of them.

    Returns:
        A recipe, which goes wherever a policy does.
    """
    if "horizon" in options:
        raise InputError(f"horizon is not an option. {HORIZON_ADVICE}")
    for argument in ("costs", "constraint", "seed", "sigma"):
        if argument in options:
            raise InputError(f"{argument} is not an option: a policy is given it by the simulation, or by make_policy")
    recipe = as_recipe(policy)
    return Recipe(recipe.policy_class, str(label), recipe.options | options)


def policies_for(constraint: Constraint) -> list[str]:
    """The built-in policies that fit a constraint. Of your own constraints, only PE and PE-CS can honour any.

    Args:
        constraint: What is good enough.

    Returns:
        Their names.
    """
    fitting = {name: policy for name, policy in BUILT_IN.items() if isinstance(constraint, policy.variants)}
    return [
        name for name, policy in fitting.items() if set(constraint.overridden_hooks()).isdisjoint(policy._ignored_hooks)
    ]
