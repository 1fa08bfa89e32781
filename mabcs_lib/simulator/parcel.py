"""A reader's policies and constraints, sent to a worker as the caller has them now.

A class from a module usually travels by name, so a worker would use whatever code it imported earlier, or whatever is
on the disk. Here the reader's modules travel whole, as a notebook's cells do.
"""

import sys
from functools import lru_cache
from pickle import PicklingError
from types import ModuleType
from typing import NamedTuple

import cloudpickle

from ..constraints import Constraint
from ..policies.faults import is_installed, is_readers
from ..policies.registry import Recipe


class Code(NamedTuple):
    """All that may hold a reader's code."""

    recipes: list[Recipe]
    constraints: list[Constraint]  # By problem.


class Parcel:
    """Some code, which is packed once however many jobs carry it."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.packed = b""

    def pack(self) -> bool:
        """Get ready to travel. Returns False if the code holds something that cannot, such as a lock."""
        modules = _readers_modules()
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            self.packed = cloudpickle.dumps(self.code)
        except (PicklingError, TypeError):
            return False
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return True

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return _unpacked, (self.packed,)


@lru_cache(maxsize=1)  # Once for each simulation. An earlier one is not kept, since unpacking updates a class in place.
def _unpacked(packed: bytes) -> Parcel:
    parcel = Parcel(cloudpickle.loads(packed))
    parcel.packed = packed
    return parcel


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
