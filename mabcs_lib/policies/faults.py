"""Whose code is whose, and errors that point to the reader's own line."""

import linecache
import sys
import traceback
from typing import NamedTuple

from ..checks import InputError

# Numba knows the functions of these as they are, or not at all.
LIBRARIES = sys.stdlib_module_names | {"mabcs_lib", "numba", "numpy", "scipy"}


class Line(NamedTuple):
    """A place in some code."""

    file: str
    number: int


def fault(policy: str, line: Line, cause: str) -> InputError:
    """A short error in a reader's policy: its name, the line at fault, and the cause."""
    text = linecache.getline(line.file, line.number).strip()  # Empty if the code has no source file.
    return InputError(f"{policy} fails at line {line.number}: {text}\n{cause}")


def is_readers(module: str | None) -> bool:
    """Whether the module of this name may hold the reader's own code."""
    package, _, _ = str(module).partition(".")
    return package not in LIBRARIES


def is_installed(file: str) -> bool:
    """Whether a file belongs to an installed package."""
    return "site-packages" in file or "dist-packages" in file


def readers_line(error: BaseException) -> Line | None:
    """The last line of the reader's own that an error passed through, if there is one."""
    found = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if is_readers(frame.f_globals.get("__name__")) and not is_installed(file):
            found = Line(file, number)
    return found


def cause_of(error: BaseException) -> str:
    """The last line of an error's traceback."""
    return f"{type(error).__name__}: {error}"
