"""A policy's options are the arguments of its `start`. A class attribute cannot set one, and must not seem to."""

from collections.abc import Iterable
from types import CodeType

import numpy as np

from ..checks import InputError

MISSING = object()


def option_owners(kind: type) -> dict[str, type]:
    """Each option of a policy's class or of its parents, with the earliest parent whose `start` takes it."""
    owners = {}
    for parent in kind.__mro__:
        code = _start_of(parent)
        if code:
            arguments = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]  # After `self`.
            owners.update(dict.fromkeys(arguments, parent))
    return owners


def refuse_ignored_attributes(policy: object, given_options: Iterable[str]) -> None:
    """Raise if a new policy's `start` has replaced a value that its class sets, as in `kappa = 5`."""
    kind = type(policy)
    if kind.__module__.startswith(__package__):  # A built-in one needs no check, and is made for every run.
        return
    options = option_owners(kind)
    suspects = _set_below_start(kind)
    for option, owner in options.items():
        is_set_by_subclass = getattr(kind, option, MISSING) is not getattr(owner, option, MISSING)
        if is_set_by_subclass and not _passes_on(kind, option):
            suspects.add(option)

    for name in suspects.intersection(vars(policy)).difference(given_options):
        if not np.array_equal(getattr(kind, name), vars(policy)[name]):
            remedy = "Set it in start(), after calling the parent's"
            if name in options:
                remedy = f"It is an option, so use with_options({kind.__name__}, label, {name}=...)"
            raise InputError(f"{kind.__name__}.{name} would be ignored. {remedy}")


def _passes_on(kind: type, option: str) -> bool:
    """Whether a class sets an attribute and uses it in its own `start`, as in `super().start(self.kappa)`."""
    setter = next(parent for parent in kind.__mro__ if option in vars(parent))
    code = _start_of(setter)
    return code is not None and option in code.co_names


def _start_of(kind: type) -> CodeType | None:
    """The code of the `start` that this very class defines."""
    return getattr(vars(kind).get("start"), "__code__", None)


def _set_below_start(kind: type) -> set[str]:
    """The attributes of those subclasses that have no set-up of their own, in which to make use of them."""
    names: set[str] = set()
    for parent in kind.__mro__:
        if "start" in vars(parent) or "__init__" in vars(parent):
            break
        names.update(vars(parent))
    return names
