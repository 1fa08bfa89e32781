"""A reader's policies and constraints, sent to a worker as the caller has them now.

A class from a module usually travels by name, so a worker would use whatever code it imported earlier, or whatever is
on the disk. Here the reader's modules travel whole, as a notebook's cells do.
"""

import sys
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import NamedTuple

import cloudpickle

from ..constraints import Constraint
from ..policies.faults import is_installed, is_readers
from ..policies.registry import Recipe

_SEEN_SPECS: dict[int, object] = {}  # By id. They are kept, so that no id is used twice.


class Code(NamedTuple):
    """All that may hold a reader's code."""

    recipes: list[Recipe]
    constraints: list[Constraint]  # By problem.


class DidNotArrive(Exception):
    """A worker could not unpack the code."""


class Parcel:
    """Some code, which is packed once however many jobs carry it."""

    def __init__(self, code: Code | None, packed: bytes = b"") -> None:
        self._code = code
        self._packed = packed

    def open(self) -> Code:
        """The code. In a worker, it is unpacked on first use."""
        return self._code or _unpacked(self._packed)

    def pack(self) -> bool:
        """Get ready to travel. Returns False if the code cannot, as when it holds a lock."""
        code = self.open()
        classes = {parent for recipe in code.recipes for parent in recipe.policy_class.__mro__}
        if any(map(_is_patched, classes)):
            return False
        attributes = [(kind, set(vars(kind))) for kind in classes if is_readers(kind.__module__)]
        modules = _readers_modules()
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            self._packed = cloudpickle.dumps((code, attributes))
        except Exception:  # Each kind of object refuses in its own way.
            return False
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return True

    def __reduce__(self) -> tuple[type["Parcel"], tuple[None, bytes]]:
        return Parcel, (None, self._packed)


@lru_cache(maxsize=1)  # Once for each simulation. An earlier one is not kept, since unpacking updates a class in place.
def _unpacked(packed: bytes) -> Code:
    try:
        code, attributes = cloudpickle.loads(packed)
    except Exception as error:
        raise DidNotArrive from error
    for kind, names in attributes:
        for name in vars(kind).keys() - names:
            if not name.startswith("_"):
                delattr(kind, name)  # It came with an earlier parcel, and the reader has deleted it since.
    return code


def _is_patched(kind: type) -> bool:
    """Whether a library's class has been given a reader's method. Such a class travels by name, without it."""
    methods = [value for value in vars(kind).values() if isinstance(value, FunctionType)]
    return not is_readers(kind.__module__) and any(is_readers(method.__module__) for method in methods)


def code_version() -> int:
    """A number that changes when a reader's module is imported or reloaded, which gives it a new spec.

    Workers are then started afresh, since a method may import a module for itself, or use a cached function of one.
    """
    specs = [module.__spec__ for module in _readers_modules()]
    _SEEN_SPECS.update({id(spec): spec for spec in specs})
    return len(_SEEN_SPECS)


def _readers_modules() -> list[ModuleType]:
    """The imported modules that are Python files of the reader's own, but for those that travel whole already."""
    already = cloudpickle.list_registry_pickle_by_value()
    found = []
    for name, module in list(sys.modules.items()):
        if isinstance(module, ModuleType) and is_readers(name) and name not in already:
            file = str(vars(module).get("__file__"))
            if file.endswith(".py") and not is_installed(file) and module.__name__ == name:
                found.append(module)
    return found
