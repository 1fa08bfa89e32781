"""Argument checks, and the library's limits."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from operator import index
from typing import Any

import numpy as np

Arm = str | int
Block = tuple[int, int]  # An arm's position in cost order, and a number of pulls.

MAX_ARMS = 10_000
MAX_HORIZON = 10**15  # Counts stay exact as floats.
MAX_ROWS = 20_000_000
ROUNDING = 1e-6  # How far outside [0, 1] a computed reward, such as a cosine, may land.
MOST_NAMES = 20  # In a message.


class InputError(ValueError):
    """A fault in a reader's file or parameters. A notebook shows its message alone, since a traceback would bury it."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


def real_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`. Text such as "1e6" counts, since papermill passes it."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} must be a finite number, not {shown(value)}")
    if not low <= number <= high:
        if high == math.inf:
            raise InputError(f"{name} must be at least {low:g}, not {shown(value)}")
        raise InputError(f"{name} must be from {round(low, 3):zg} to {round(high, 3):g}, not {shown(value)}")
    return number


def unit_reward(name: str, value: Any) -> float:
    """`value` as a float from 0 to 1, forgiving a rounding error."""
    if isinstance(value, (int, float)) and 0 <= value <= 1:  # The usual case, quickly.
        return float(value)
    number = real_number(name, value, -ROUNDING, 1 + ROUNDING)
    return min(max(number, 0.0), 1.0)


def whole_number(name: str, value: Any, low: int = 1, high: float = MAX_HORIZON) -> int:
    """A checked whole number. 1e6, "1e6" and "1,000,000" are all a million.

    Args:
        name: What an error calls the value.
        value: A number, or text.
        low: The least that it may be.
        high: The most.

    Returns:
        The value as an int.
    """
    if type(value) is int and low <= value <= high:  # The usual case, quickly.
        return value
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(,\d{3})+", value):
        value = value.replace(",", "")
    is_exact = isinstance(value, Integral) or (isinstance(value, str) and value.strip().isdecimal())
    try:
        number = int(value) if is_exact else float(value)  # A float would round a long number, such as a seed.
    except (TypeError, ValueError):
        number = math.nan
    if isinstance(value, bool) or number % 1 != 0 or not low <= number <= high:
        span = f"from {low} to {high:,}" if high < math.inf else f"of at least {low}"
        raise InputError(f"{name} must be a whole number {span}, not {shown(value)}")
    return int(number)


def refuse_many_rows(rows: int) -> None:
    """Raise if a table of so many rows would not fit in memory."""
    if rows > MAX_ROWS:
        raise InputError(f"that needs {rows:,} rows, over the limit of {MAX_ROWS:,}: ask for fewer runs or checkpoints")


def checked_block(block: Any, name: str, arms: int) -> Block:
    """A block that the policy of this name returned, among so many arms. It is refused unless it can be played."""
    last = arms - 1
    try:
        arm, pulls = block
        arm = index(arm)  # This refuses whatever is not an integer.
        pulls = index(pulls)
        if 0 <= arm <= last and pulls >= 1:
            return arm, pulls
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"next_block() of policy {name!r} must return two integers, a position from 0 to {last} and at least "
        f"1 pull, not {block!r}"
    )


def shown(value: object) -> str:
    """The repr of a value, without NumPy's wrapper."""
    return repr(plain(value))


def brief(values: Sequence[object]) -> str:
    """The repr of a list, cut short if it is long."""
    first = repr([plain(value) for value in values[:MOST_NAMES]])
    return first if len(values) <= MOST_NAMES else f"{first} and {len(values) - MOST_NAMES:,} more"


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that it holds."""
    return value.item() if isinstance(value, np.generic) else value


def one_or_many(values: Any) -> list[Any]:
    """An argument such as `exclude`, as a list."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def jsonable(value: object) -> object:
    """For `json.dumps`: NumPy's values as Python's, and any other unknown value as its repr."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else repr(value)


def by_cost(names: Iterable[Any], costs: Sequence[Any]) -> tuple[tuple[Arm, ...], np.ndarray, np.ndarray]:
    """Checked names and costs, cheapest first, with each one's position in the input. Equal costs keep their order."""
    arms = [plain(name) for name in names]
    whole_number("the number of arms", len(arms), high=MAX_ARMS)
    if len(arms) != len(costs):
        raise InputError(f"costs has {len(costs)} entries for {len(arms)} arms")
    kinds = {type(arm) for arm in arms}
    if kinds != {str} and kinds != {int}:
        raise InputError(f"names must be all text or all integers, not {brief(arms)}")
    refuse_repeats("names", arms)
    priced = zip(arms, costs, strict=True)
    checked = np.array([real_number(f"the cost of arm {arm!r}", cost, low=0) for arm, cost in priced])
    order = np.argsort(checked, kind="stable")
    return tuple(arms[i] for i in order), checked[order], order


def refuse_repeats(name: str, values: Sequence[object]) -> None:
    """Raise if a value stands twice."""
    if len(set(values)) < len(values):
        repeated = next(value for value in values if values.count(value) > 1)
        raise InputError(f"{name} must differ, but {repeated!r} is repeated")
