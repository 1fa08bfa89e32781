"""Small helpers for the notebooks: parameters as papermill passes them, and computed sentences."""

import sys
import textwrap
from typing import Any

from .checks import real_number, whole_number

__all__ = ["numbers", "say", "someone_is_watching", "whole_number"]


def numbers(name: str, value: Any) -> list[float]:
    """A list of floats from a list, a single number, or text such as "[0.1, 0.2]"."""
    items = value.strip("[]() ,").split(",") if isinstance(value, str) else value
    return [real_number(name, item) for item in (items if hasattr(items, "__iter__") else [items])]


def say(*paragraphs: str) -> None:
    """Print conclusions as wrapped plain text, which nbval compares and no front end mistakes for mathematics."""
    print("\n\n".join(textwrap.fill(" ".join(text.split()), 110, break_on_hyphens=False) for text in paragraphs))


def someone_is_watching() -> bool:
    """Whether this is a terminal or a live notebook. papermill and nbval tell the kernel that nobody can type."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()
