"""How functions are compiled: by Numba, on first use, and kept on disk where there is room."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from numba import njit
from numba.core import caching

PROSE = re.compile(rb'\s*(""".*?"""|#[^\n]*)', re.DOTALL)  # Docstrings and comments.

# Numba's cache misses a change to a called function in another file, so a cached function is named for the code of
# them all. Hidden files, such as an editor's locks, are not code.
_SOURCES = sorted(Path(__file__).parent.rglob("[!.]*.py"))
STAMP = zlib.crc32(b"".join(PROSE.sub(b"", path.read_bytes()) for path in _SOURCES))


class _OptionalCache(caching.FunctionCache):
    """Numba's cache, but a full or locked disk only costs the time to compile."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except (OSError, EOFError, UnpicklingError):
            with suppress(OSError):
                self.flush()  # A new index, in place of one that a full disk cut short.

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """The function as machine code. Its `py_func` is the original."""
    function.__qualname__ += f"_{STAMP:x}"
    settings: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, **options}
    kernel: Any = njit(function, **settings)
    with suppress(RuntimeError):  # Neither the install nor the home folder can be written to.
        kernel._cache = _OptionalCache(function)
    return kernel


inlined = partial(compiled, forceinline=True, _nrt=False)  # For inner loops: no reference counting, so no new arrays.
