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

# A *kernel* is a compiled function. Numba's cache notices a change to a kernel's own file, but not to a function or a
# constant that it takes from another. Those are all in these files, so each kernel is named for their code.
SHARED_FILES = ("compiler.py", "constraints.py", "confidence.py", "policies/imed.py", "simulator/loops.py")


def _stamp() -> int:
    """A checksum of the shared files' code."""
    package = Path(__file__).parent
    text = b"".join((package / name).read_bytes() for name in SHARED_FILES)
    return zlib.crc32(PROSE.sub(b"", text))


STAMP = _stamp()


class _OptionalCache(caching.FunctionCache):
    """Numba's cache, but a full or locked disk only costs the time to compile."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except (OSError, EOFError, UnpicklingError):  # A full disk cut a file short.
            self._forget()
            return None

    def save_overload(self, *arguments: Any) -> None:
        try:
            super().save_overload(*arguments)
        except OSError:  # Numba writes its index first, so that may now point to an older file, with other code.
            self._forget()

    def _forget(self) -> None:
        """Delete the index. Unlike writing an empty one, that needs no room on the disk."""
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """The function as machine code. Its `py_func` is the original."""
    function.__qualname__ += f"_{STAMP:x}"
    settings: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, **options}
    kernel: Any = njit(function, **settings)  # Numba's own types know nothing of `_cache`.
    with suppress(RuntimeError):  # Neither the install nor the home folder can be written to.
        kernel._cache = _OptionalCache(function)
    return kernel


inlined = partial(compiled, forceinline=True, _nrt=False)  # For inner loops: no reference counting, so no new arrays.
