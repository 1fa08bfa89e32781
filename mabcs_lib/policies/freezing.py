"""A copy of a reader's function that keeps today's values of all that it reaches, helpers included.

Numba reads outside values when it first compiles, which may be later, and in another process.
"""

import builtins
import dis
import random
from collections.abc import Iterator
from copy import deepcopy
from inspect import ismodule
from itertools import pairwise
from types import CellType, CodeType, FunctionType
from typing import Any

import numba
import numpy as np

from ..checks import InputError
from .faults import is_readers

OPTIONS = {"nopython": True, "error_model": "numpy", "boundscheck": True}
STREAMS = (random.Random, np.random.RandomState, np.random.Generator)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """The bytecode of a function, and of its inner functions and comprehensions."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


class Freezer:
    """Makes such copies, compiled or plain. `attributes` gathers the names of the attributes that they read."""

    def __init__(self, compiles: bool) -> None:
        self.compiles = compiles
        self.copies: dict[FunctionType, Any] = {}  # So that a helper may call itself.
        self.attributes: set[str] = set()

    def freeze(self, value: Any) -> Any:
        """The value as it is now."""
        function = getattr(value, "py_func", value)  # A helper with `@numba.njit` keeps its plain function there.
        if isinstance(function, FunctionType) and is_readers(function.__module__):
            if function in self.copies:
                return self.copies[function]
            return self._copy(function, value)
        if type(value) is tuple:
            return tuple(map(self.freeze, value))
        return deepcopy(value) if isinstance(value, np.ndarray | tuple) else value

    def _copy(self, function: FunctionType, original: Any) -> Any:
        """A new function with the same code, whose outside variables are its own.

        `original` is the function, or what Numba made of it, whose options and signatures are kept.
        """
        code = function.__code__
        variables = {"__name__": function.__module__, "__builtins__": builtins}  # The copy's global variables,
        cells = {name: CellType() for name in code.co_freevars}  # and those of the functions round it.
        defaults = self.freeze(function.__defaults__)
        copy: Any = FunctionType(code, variables, argdefs=defaults, closure=tuple(cells.values()))
        if self.compiles:
            options = getattr(original, "targetoptions", OPTIONS)
            copy = numba.jit(copy, locals=getattr(original, "locals", {}), **options)
        self.copies[function] = copy

        # Only now are they filled in, since a helper may refer back to this function.
        for name, value in self._outside(function).items():
            if name in cells:
                cells[name].cell_contents = self.freeze(value)
            else:
                variables[name] = self.freeze(value)
        has_fixed_signatures = not getattr(original, "_can_compile", True)
        if self.compiles and has_fixed_signatures:
            for signature in original.nopython_signatures:
                copy.compile(signature)
            copy.disable_compile()
        return copy

    def _outside(self, function: FunctionType) -> dict[str, Any]:
        """The outside values that a function reads, by name. Those that cannot be frozen are refused."""
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        empty = CellType()  # As for a variable that is yet to be set.
        values = {name: cell.cell_contents for name, cell in cells if cell != empty}
        for step, following in pairwise(_instructions(function.__code__)):
            name = step.argval
            if step.opname == "LOAD_ATTR":
                self.attributes.add(name)
            if step.opname == "LOAD_GLOBAL" and name in function.__globals__:
                values[name] = function.__globals__[name]
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):  # The following step may read an attribute of it.
                _check_reading(function.__name__, values.get(name), following.argval)
        return values


def _check_reading(rule: str, value: object, attribute: object) -> None:
    """Refuse a value, or this attribute of it, that could give other results from the same seed."""
    if ismodule(value) and is_readers(value.__name__) and not callable(getattr(value, str(attribute), None)):
        raise InputError(f"{rule} reads {value.__name__}.{attribute}, which may change; put it in a variable first")
    if value is np:
        value = getattr(np, str(attribute), None)
    owner = getattr(value, "__self__", value)  # A function such as np.random.rand is a method of a stream.
    if value is np.random or value is random or isinstance(owner, STREAMS):
        raise InputError(f"{rule} draws from a random stream that no seed reaches; use its rng")
