"""Small helpers for the notebooks: parameters as papermill passes them, and computed sentences."""

import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from .checks import Arm, real_number, whole_number

__all__ = [
    "arm_named",
    "ladder",
    "numbers",
    "paper_scale",
    "reference_arm",
    "say",
    "someone_is_watching",
    "whole_number",
]


def numbers(name: str, value: Any) -> list[float]:
    """A list of floats from a list, a single number, or text such as "[0.1, 0.2]"."""
    items = value.strip("[]() ,").split(",") if isinstance(value, str) else value
    return [real_number(name, item) for item in (items if hasattr(items, "__iter__") else [items])]


def arm_named(name: Any, arms: Sequence[Arm]) -> Any:
    """The arm that is written like `name`. On a command line, the name "7" and the number 7 look the same."""
    return {str(arm): arm for arm in arms}.get(str(name), name)


def reference_arm(reference: Any, arms: Sequence[Arm]) -> Arm:
    """The arm of this name, or else the one at this position in cost order."""
    if (arm := arm_named(reference, arms)) in arms:
        return arm
    if str(reference).isdecimal() and int(reference) < len(arms):
        return arms[int(reference)]
    raise ValueError(
        f"reference must be a position from 0 to {len(arms) - 1} or one of {list(arms)}, not {reference!r}"
    )


def ladder(low: float, horizon: Any, steps: tuple[int, ...] = (1, 3)) -> list[int]:
    """Round horizons from `low` up, such as 1,000, 3,000 and 10,000, that end with `horizon` itself."""
    high = whole_number("horizon", horizon)
    rungs = [step * 10**power for power in range(len(str(high))) for step in steps]
    return [rung for rung in rungs if low <= rung < high] + [high]


def paper_scale(horizon: Any, runs: Any, seed: Any) -> Callable[[float, int], dict[str, Any]]:
    """A function from the paper's horizon and runs to the arguments of `sweep`. A reader's values, if any, win."""
    return lambda paper_horizon, paper_runs: {
        "horizon": paper_horizon if horizon is None else horizon,
        "runs": paper_runs if runs is None else runs,
        "seed": seed,
    }


def say(*paragraphs: str) -> None:
    """Print conclusions as wrapped plain text, which nbval compares and no front end mistakes for mathematics."""
    print("\n\n".join(textwrap.fill(" ".join(text.split()), 110, break_on_hyphens=False) for text in paragraphs))


def someone_is_watching() -> bool:
    """Whether this is a terminal or a live notebook. papermill and nbval tell the kernel that nobody can type."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()
