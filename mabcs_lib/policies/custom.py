"""A reader's own rule, written as one function and played at compiled speed. Notebook 17 shows how."""

import linecache
import re
import traceback
from collections.abc import Callable
from numbers import Integral
from operator import call
from types import CodeType, FunctionType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numba import NumbaError, UnsupportedBytecodeError

from ..checks import Block, InputError, shown
from ..constraints import HOOKS
from ..progress import stoppably
from .base import IndexPolicy
from .freezing import Freezer, is_readers

TIMES = 8  # A spot check tries so many times, from the first choice to the last,
TRIES = 8  # and so many made-up states at each.
LONG_RUN = 10**9  # Stands in for the horizon of a policy that has none.


class Seen(NamedTuple):
    """What the function of a `compiled_policy` is shown. Arrays are by arm, cheapest first, and cannot be changed.

    Attributes:
        counts: Each arm's pulls, as floats. Every arm has at least one.
        means: Each arm's mean reward so far.
        costs: Each arm's cost.
        t: The pulls so far.
        horizon: The pulls in all. It is None for a live policy that was given none.
        g: 1 − α, or 1 with a fixed threshold.
        first_gate: The arms from this position on can set the threshold. With a fixed threshold there are none.
        threshold: The fixed threshold, or 0.
        sigma: The standard deviation of Gaussian rewards, or 0 for rewards from 0 to 1.
    """

    counts: np.ndarray
    means: np.ndarray
    costs: np.ndarray
    t: int
    horizon: int | None
    g: float
    first_gate: int
    threshold: float
    sigma: float


class CompiledPolicy(IndexPolicy):
    """The parent of every class that `compiled_policy` makes."""

    allows_gaussian = True
    _ignored_hooks = HOOKS  # It knows only g = 1 − α.
    _seconds_per_pull = 5e-9  # Set low, since each worker must compile the function before it is of any use.
    function: ClassVar[Any]  # The reader's, which Numba compiles on first use,
    in_python: ClassVar[Any]  # and the same as plain Python.

    def seen(self, counts: np.ndarray, means: np.ndarray) -> Seen:
        """What the function is shown, when the arms have these `counts` and `means`."""
        arrays = [np.broadcast_to(array, array.shape) for array in (counts, means, self.costs)]  # Read-only views.
        horizon = self.horizon or None  # Which fails just the rules that use it.
        return Seen._make([*arrays, int(self.sent.sum()), horizon, *self._terms, self.sigma or 0.0])

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        seen = self.seen(counts, means)
        try:
            position = self.function(seen, self.rng)
        except Exception as error:
            raise self.explained(error, seen) from None
        return self.checked_position(position), 1

    def checked_position(self, position: Any) -> int:
        """What the function returned, refused unless that `position` is an arm's."""
        last = len(self.arms) - 1
        if isinstance(position, bool) or not isinstance(position, Integral) or not 0 <= int(position) <= last:
            hint = "; add a return for when no arm passes" if position is None else ""
            raise InputError(f"{self.name} must return a position, an integer from 0 to {last}, not {position!r}{hint}")
        return int(position)

    def spot_check(self) -> None:
        """Refuse a function that does not compile, or that differs from plain Python at some made-up states."""
        arms = len(self.arms)
        rng = np.random.default_rng(0)
        times = np.geomspace(arms, max(self.horizon or LONG_RUN, arms), TIMES, dtype=int)
        for seed, t in enumerate(times.repeat(TRIES).tolist()):
            counts = 1.0 + rng.multinomial(t - arms, rng.dirichlet(np.ones(arms)))
            means = rng.binomial(counts.astype(int), rng.random(arms)) / counts
            seen = self.seen(counts, means)._replace(t=t)
            in_python = _outcome(self.in_python, seen, seed)  # First, since Stop cannot end a compiled endless loop.
            if isinstance(in_python, bool | np.bool_):
                raise InputError(f"{self.name} must return a position, not a boolean; np.argmax gives the first True")
            run = call if seed else stoppably  # Only the first state compiles, and a thread for each would be slow.
            compiled = run(_outcome, self.function, seen, seed)
            if isinstance(compiled, NumbaError | UnsupportedBytecodeError):
                raise self.explained(compiled, seen)
            if _differ(compiled, in_python):
                raise InputError(
                    f"at a made-up state with t = {t:,}, {self.name} gives {shown(compiled)} when compiled, but "
                    f"{shown(in_python)} in Python. Compiled integers overflow, and their negative powers are 0, so "
                    "write float(seen.t) ** 4. To break ties alike, sort with kind='mergesort'"
                )

    def explained(self, error: Exception, seen: Seen) -> InputError:
        """The compiled function's `error` on what it has `seen`, cut down to its cause and the line at fault."""
        if not self.horizon and not isinstance(_outcome(self.function, seen._replace(horizon=LONG_RUN), 0), Exception):
            return InputError(f"{self.name} uses the horizon, so give it one")
        for seed in range(TIMES * TRIES):  # Python knows the line better, if chance takes it there.
            fault = _outcome(self.in_python, seen, seed)
            if fault is None:
                self.checked_position(fault)
            if isinstance(fault, Exception) and not isinstance(fault, ZeroDivisionError):  # That gives inf, compiled.
                frames = traceback.walk_tb(fault.__traceback__)
                *_, (frame, number) = (place for place in frames if is_readers(place[0].f_globals.get("__name__")))
                return self._fault(frame.f_code, number, f"{type(fault).__name__}: {fault}")
        code = self.in_python.__code__
        cause = re.sub(r"^(Failed in .*\n)+", "", str(error)).strip().partition("\n")[0]
        numbers = re.findall(r"(?:, line |Raised from .* \()(\d+)", str(error))  # Its last place is in the function.
        advice = "Keep to numbers, NumPy arrays and `rng`. A rule that needs more can subclass Policy instead."
        return self._fault(code, int(numbers[-1]) if numbers else code.co_firstlineno, f"Numba: {cause}\n{advice}")

    def _fault(self, code: CodeType, number: int, cause: str) -> InputError:
        line = linecache.getline(code.co_filename, number).strip()  # Empty if the function has no source file.
        return InputError(f"{self.name} fails at line {number}: {line}\n{cause}")


def _outcome(function: Callable[..., Any], seen: Seen, seed: Any) -> Any:
    """What the function returns, or the error that it raises."""
    try:
        with np.errstate(all="ignore"):
            return function(seen, np.random.default_rng(seed))
    except Exception as error:
        return error


def _differ(compiled: Any, in_python: Any) -> bool:
    """Whether two outcomes show that compiling changed a rule."""
    if not isinstance(in_python, Exception):
        return isinstance(in_python, Integral) and compiled != in_python
    # Python refuses 1 / 0 and log(0), which are rightly infinite when compiled. Its other faults are of integers.
    is_infinity = isinstance(in_python, ZeroDivisionError | ValueError) and "integer" not in str(in_python)
    return not is_infinity and not isinstance(compiled, Exception)


def compiled_policy(function: Callable[[Seen, np.random.Generator], Any]) -> type[CompiledPolicy]:
    """Turn a rule that decides pull by pull into a policy, which Numba compiles. Use it as a decorator.

    The policy pulls each arm once, and then asks the function before every pull. It takes every variant and every law
    of rewards. It may call plain helpers. Outside variables and helpers keep the values that they have now.
    Before a simulation or live use it is compared with plain Python at some states, and refused if the two differ.

    Args:
        function: Takes a `Seen` and a NumPy random generator, and returns the position of the arm to pull.

    Returns:
        A subclass of `Policy`, named after the function, that goes wherever a policy does.
    """
    if not isinstance(function, FunctionType) or function.__code__.co_argcount != 2:
        raise ValueError(f"function must be a plain function of two arguments, seen and rng, not {function!r}")
    freezer = Freezer(compiles=False)
    members = {
        "in_python": staticmethod(freezer.freeze(function)),
        "function": staticmethod(Freezer(compiles=True).freeze(function)),
        "needs_horizon": "horizon" in freezer.attributes,
        "__module__": function.__module__ or "__main__",
        "__doc__": function.__doc__,
    }
    return type(function.__name__, (CompiledPolicy,), members)
