"""Objects that cannot be changed once made. An edit would reach some of what depends on them, and not the rest."""

from typing import Any, NoReturn

import numpy as np


class Frozen:
    """Its attributes are set once, by `_keep`, and their arrays are read-only. The same holds for its copies."""

    def _keep(self, **attributes: Any) -> None:
        vars(self).update(attributes)
        for value in attributes.values():
            lock(value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._keep(**state)  # Copying and pickling make arrays that can be written to.

    def __setattr__(self, name: str, value: object) -> NoReturn:
        kind = type(self).__name__
        raise AttributeError(f"this {kind} cannot be changed once it is made: for another {name}, make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)


def lock(value: object) -> None:
    """Make an array read-only, or each array in a tuple."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif isinstance(value, tuple):
        for item in value:
            lock(item)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view of an array, through which it cannot be changed."""
    view = array.view()
    view.flags.writeable = False
    return view
