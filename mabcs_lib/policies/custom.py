"""A reader's own rule, written as one function and played at compiled speed. Notebook 17 shows how."""

from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numba import NumbaError, UnsupportedBytecodeError

from ..checks import Block, InputError, shown
from ..constraints import HOOKS
from ..frozen import read_only
from ..progress import stoppably
from .base import IndexPolicy
from .diagnosis import differ, fault_in_numba, fault_in_python, is_slip, made_up_states, outcome, wrong_type
from .freezing import Freezer

RETRIES = 64  # Of the state at which a function failed, since it may reach the faulty line only by chance.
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
    function: ClassVar[staticmethod]  # The reader's, which Numba compiles on first use,
    in_python: ClassVar[staticmethod]  # and the same as plain Python.

    def seen(self, counts: np.ndarray, means: np.ndarray) -> Seen:
        """What the function is shown, when the arms have these `counts` and `means`."""
        terms = self._terms
        return Seen(
            counts=read_only(counts),
            means=read_only(means),
            costs=read_only(self.costs),
            t=int(self.sent.sum()),
            horizon=self.horizon or None,  # None fails just the rules that use it.
            g=terms.g,
            first_gate=terms.first_gate,
            threshold=terms.fixed,
            sigma=self.sigma or 0.0,
        )

    def choose(self, counts: np.ndarray, means: np.ndarray) -> Block:
        seen = self.seen(counts, means)
        try:
            position = self.function(seen, self.rng)
        except Exception as error:
            raise self.explained(error, seen) from None
        return self.checked_position(position), 1

    def checked_position(self, position: Any) -> int:
        """What the function returned, refused unless that `position` is an arm's."""
        arms = len(self.arms)
        if complaint := wrong_type(position, arms):
            raise InputError(f"{self.name} {complaint}")
        if not 0 <= position < arms:
            raise InputError(f"{self.name} must return a position, an integer from 0 to {arms - 1}, not {position}")
        return int(position)

    def spot_check(self) -> None:
        """Refuse a function that does not compile, or that differs from plain Python at some made-up states."""
        states = self._made_up()
        # Python goes first, since Stop cannot end a compiled endless loop.
        by_python = [outcome(self.in_python, seen, seed) for seed, seen in enumerate(states)]
        first = stoppably(outcome, self.function, states[0], 0)  # This call compiles.

        # Numba types the whole function at once, so it may fail over a line that Python reaches only in a later state.
        gives_positions = wrong_type(first, len(self.arms)) is None
        for seed, (seen, in_python) in enumerate(zip(states, by_python, strict=True)):
            is_boolean = isinstance(in_python, bool | np.bool_)  # Compiled, it may pass for 0 or 1.
            if is_boolean or (is_slip(in_python) and not gives_positions):
                raise self.explained(first, seen, seeds=[seed])
        if isinstance(first, NumbaError | UnsupportedBytecodeError | AttributeError):
            raise self.explained(first, states[0])

        for seed, (seen, in_python) in enumerate(zip(states, by_python, strict=True)):
            compiled = outcome(self.function, seen, seed)
            if differ(compiled, in_python):
                raise InputError(
                    f"at a made-up state with t = {seen.t:,}, {self.name} gives {shown(compiled)} when compiled, but "
                    f"{shown(in_python)} in Python. Compiled integers overflow, and their negative powers are 0, so "
                    "write float(seen.t) ** 4. To break ties alike, sort with kind='mergesort'"
                )

    def explained(self, error: object, seen: Seen, seeds: Iterable[int] = range(RETRIES)) -> InputError:
        """The compiled function's `error`, cut down to its cause and the line at fault.

        Python knows that line best, so it is tried on what was `seen`, with a random stream from each of the `seeds`.
        """
        if not self.horizon and isinstance(error, Exception):
            with_horizon = outcome(self.function, seen._replace(horizon=LONG_RUN), 0)
            if not isinstance(with_horizon, Exception):
                return InputError(f"{self.name} uses the horizon, so give it one")
        for seed in seeds:
            if found := fault_in_python(self.name, self.in_python, seen, seed, len(self.arms)):
                return found
        return fault_in_numba(self.name, self.in_python, error)

    def _made_up(self) -> list[Seen]:
        states = made_up_states(len(self.arms), self.horizon or LONG_RUN)
        return [self.seen(state.counts, state.means)._replace(t=state.t) for state in states]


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
