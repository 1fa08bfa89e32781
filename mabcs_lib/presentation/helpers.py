"""Small helpers for the notebooks: parameters as papermill passes them, and computed sentences."""

import ast
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ..paper.checks import Arm, real_number, whole_number

LINE_WIDTH = 110


def numbers(name: str, value: Any) -> list[float]:
    """A list of floats from a list, a single number, or text such as "[0.1, 0.2]"."""
    items = value.strip("[]() ,").split(",") if isinstance(value, str) else value
    return [real_number(name, item) for item in (items if hasattr(items, "__iter__") else [items])]


def mapping(name: str, value: Any) -> dict[Any, Any]:
    """A dict from a dict, from None, or from text such as "{'arm': 'model'}"."""
    try:
        return dict((ast.literal_eval(value) if isinstance(value, str) else value) or {})
    except (ValueError, SyntaxError, TypeError):
        raise ValueError(f"{name} must be a dict, such as {{'a': 1}}, not {value!r}") from None


def arm_named(name: Any, arms: Sequence[Arm]) -> Any:
    """The arm that is written like `name`. On a command line, the name "7" and the number 7 look the same."""
    alike = [arm for arm in arms if str(arm) == str(name)]
    if isinstance(name, float):  # papermill has read 3.10 as 3.1.
        for arm in arms:
            with suppress(ValueError):
                if float(arm) == name and arm not in alike:
                    alike.append(arm)
    if len(alike) > 1:
        raise ValueError(f"{name} may be any of the arms {alike}; pass it as text, with papermill's -r")
    return alike[0] if alike else name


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
    print("\n\n".join(textwrap.fill(" ".join(text.split()), LINE_WIDTH, break_on_hyphens=False) for text in paragraphs))


def percent(share: float) -> str:
    """A setting such as α as a percentage, not rounded: 0.025 is 2.5%."""
    return f"{100 * float(share):g}%"


def share_of(amount: float, usual: float) -> str:
    """How an amount compares with the usual one, in words that are true whichever is larger."""
    if not usual or round(amount / usual, 2) == 1:
        return "higher" if amount > usual == 0 else "about the same"
    return f"{1 - amount / usual:.0%} lower" if amount < usual else f"{amount / usual - 1:,.0%} higher"
