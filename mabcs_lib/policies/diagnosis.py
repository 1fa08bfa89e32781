"""Finding what is wrong with a reader's compiled function, by running it as plain Python too.

Python fails at the right line, where Numba often does not, but only if it reaches that line. So both are tried at
many made-up states.
"""

import re
import sys
from collections.abc import Callable, Iterator
from numbers import Integral
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from ..checks import InputError
from .faults import Line, cause_of, fault, readers_line

TIMES = 8  # States are made up at so many times, from the first choice to the last,
TRIES = 8  # and there are so many at each.
ADVICE = "Keep to numbers, NumPy arrays and `rng`. A rule that needs more can subclass Policy instead."

Rule = Callable[[Any, np.random.Generator], Any]  # Its first argument is a `Seen`.


class State(NamedTuple):
    """The pulls so far, and each arm's count and mean."""

    t: int
    counts: np.ndarray
    means: np.ndarray


def made_up_states(arms: int, horizon: int) -> Iterator[State]:
    """Random states of a run, from its start to its end. They are the same every time."""
    rng = np.random.default_rng(0)
    times = np.geomspace(arms, max(horizon, arms), TIMES, dtype=int)
    for t in times.repeat(TRIES).tolist():
        shares = rng.dirichlet(np.ones(arms))
        counts = 1 + rng.multinomial(t - arms, shares)
        means = rng.binomial(counts, rng.random(arms)) / counts
        yield State(t, counts.astype(float), means)


def outcome(rule: Rule, seen: object, seed: int) -> object:
    """What the rule returns, or the error that it raises."""
    try:
        with np.errstate(all="ignore"):
            return rule(seen, np.random.default_rng(seed))
    except Exception as error:
        return error


def is_infinity(error: Exception) -> bool:
    """Whether this is Python refusing 1 / 0 or log(0), which are rightly infinite when compiled."""
    is_of_logarithm = isinstance(error, ValueError) and re.search("math domain|expected a (pos|nonneg)", str(error))
    return isinstance(error, ZeroDivisionError) or bool(is_of_logarithm)


def differ(compiled: object, in_python: object) -> bool:
    """Whether two outcomes at one state show that compiling changed a rule."""
    if isinstance(in_python, Exception):
        return not is_infinity(in_python) and not isinstance(compiled, Exception)
    return isinstance(in_python, Integral) and compiled != in_python


def wrong_type(returned: object, arms: int) -> str | None:
    """What is wrong with the type of a rule's result, if anything is."""
    if isinstance(returned, bool | np.bool_):
        return "must return a position, not a boolean; np.argmax gives the first True"
    if isinstance(returned, Integral):
        return None
    demand = f"must return a position, an integer from 0 to {arms - 1}"
    if returned is None:
        return f"{demand}, not None; add a return for when no arm passes"
    if isinstance(returned, np.ndarray):
        return f"{demand}, not an array; np.argmax gives the position of its largest entry, or of its first True"
    return f"{demand}, not {returned!r}"


def is_slip(in_python: object) -> bool:
    """Whether an outcome is wrong in any state. Other errors, or None, may come of a state that no run reaches."""
    if isinstance(in_python, Exception):
        return isinstance(in_python, NameError | AttributeError | TypeError)
    return not isinstance(in_python, Integral | None)


def fault_in_python(name: str, rule: Rule, seen: object, seed: int, arms: int) -> InputError | None:
    """The fault that the plain rule shows in this state, if it shows one."""
    returned = outcome(rule, seen, seed)
    if isinstance(returned, Exception):
        line = readers_line(returned)
        return fault(name, line, cause_of(returned)) if line and not is_infinity(returned) else None
    if complaint := wrong_type(returned, arms):
        return fault(name, _line_of_return(rule, seen, seed), f"{name} {complaint}")
    return None


def _line_of_return(rule: Rule, seen: object, seed: int) -> Line:
    """The line at which the rule returns, in this state."""
    numbers = []

    def note_return(frame: FrameType, event: str, value: object) -> None:
        if event == "return" and frame.f_code is rule.__code__:
            numbers.append(frame.f_lineno)

    usual = sys.getprofile()
    sys.setprofile(note_return)
    try:
        outcome(rule, seen, seed)
    finally:
        sys.setprofile(usual)
    return Line(rule.__code__.co_filename, numbers[-1])


def fault_in_numba(name: str, rule: Rule, error: object) -> InputError:
    """Numba's long message about the plain `rule`, cut down to its cause and its line."""
    without_preamble = re.sub(r"^(Failed in .*\n)+", "", str(error)).strip()
    first_line, _, _ = without_preamble.partition("\n")
    cause = f"Numba: {first_line}\n{ADVICE}"
    numbers = re.findall(r"(?:, line |Raised from .* \()(\d+)", str(error))  # Its last place is in the rule itself.
    code = rule.__code__
    if not numbers or int(numbers[-1]) == code.co_firstlineno:  # That is the decorator's line, and blames no step.
        return InputError(f"{name} fails.\n{cause}")
    return fault(name, Line(code.co_filename, int(numbers[-1])), cause)
