"""Small helpers for the notebooks: parameters as papermill passes them, a reader's file, and computed sentences."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..checks import whole_number
from ..files.names import arm_named
from ..progress import someone_is_watching
from .helpers import ladder, paper_scale, percent, say, share_of
from .parameters import mapping, numbers, reference_arm
from .routing import draw_scores, model_in_use

if TYPE_CHECKING:
    from ..practice.own_file import constraint_from
    from .own_file import load_own, read_own, say_verdict

__all__ = [
    "arm_named",
    "constraint_from",
    "draw_scores",
    "ladder",
    "load_own",
    "mapping",
    "model_in_use",
    "numbers",
    "paper_scale",
    "percent",
    "read_own",
    "reference_arm",
    "say",
    "say_verdict",
    "share_of",
    "someone_is_watching",
    "whole_number",
]

# These need `practice/`, so each is imported from its module when it is first used.
_LATER = {
    "constraint_from": "..practice.own_file",
    "load_own": ".own_file",
    "read_own": ".own_file",
    "say_verdict": ".own_file",
}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATER[name], __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_LATER]
