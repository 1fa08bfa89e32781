"""How functions are compiled: by Numba, on first use, and kept on disk where there is room."""

import sys
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event

from .progress import someone_is_watching

# Numba's cache misses a change to a called function in another file, so a cached function is named for all of them.
STAMP = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """The function as machine code. Its `py_func` is the original."""
    function.__qualname__ += f"_{STAMP:x}"
    jit = partial(njit, function, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return jit(cache=True)
    except RuntimeError:  # Neither the install nor the home folder can be written to.
        return jit()


inlined = partial(compiled, forceinline=True, _nrt=False)  # For inner loops: no reference counting, so no new arrays.


@cache
def _announce() -> None:
    if someone_is_watching():
        print("Compiling a policy. That takes a few seconds, the first time that each is used.", file=sys.stderr)


class _Announcer(event.Listener):
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__package__):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
