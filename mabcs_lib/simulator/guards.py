"""What a simulation does for a reader's own code: short errors, and results that a seed repeats."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from typing import Any

import numpy as np

from ..checks import InputError
from ..policies.faults import cause_of, fault, readers_line
from ..policies.freezing import STREAMS
from ..policies.registry import Recipe, is_built_in


@contextmanager
def guarded(recipe: Recipe, stream: np.random.SeedSequence) -> Iterator[None]:
    """Meanwhile, the global random streams follow this run's, and an error is told by the reader's own line."""
    try:
        with nullcontext() if is_built_in(recipe.policy_class) else _global_streams_from(stream):
            yield
    except InputError:
        raise
    except Exception as error:
        line = readers_line(error)
        if line is None:
            raise
        raise fault(recipe.label, line, cause_of(error)) from None


@contextmanager
def _global_streams_from(stream: np.random.SeedSequence) -> Iterator[None]:
    """A class may draw from `np.random` or `random`, as SciPy and pandas do. The caller's states are put back."""
    numpy_state = np.random.get_state()  # noqa: NPY002
    python_state = random.getstate()
    words = stream.generate_state(8)
    np.random.seed(words[:4])  # noqa: NPY002
    random.seed(words[4:].tobytes())
    try:
        yield
    finally:
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)


def refuse_streams_in_options(recipe: Recipe) -> None:
    """Each run gets a copy of the options, so a random stream among them would give every run the same luck."""
    parts: dict[int, Any] = {}  # Copying lists every object inside the options here.
    deepcopy(recipe.options, parts)
    if any(isinstance(part, STREAMS) for part in parts.values()):
        raise InputError(f"the options of {recipe.label!r} hold a random stream; draw from self.rng in its place")
