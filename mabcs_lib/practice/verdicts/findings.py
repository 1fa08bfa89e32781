"""What some rewards prove about their arms, and what they suggest. The table, the plan and the words all read this."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy import ndarray

from ...checks import Arm
from ...confidence import risk
from ...constraints import Constraint, KnownReference, best_looking
from ...files.origins import Origin
from .caveats import Caveat, fair_gaps, find_caveats
from .chances import feasible_in, shares_optimal
from .proofs import IntervalTest, PairedTest, Tasks


@dataclass(frozen=True, eq=False)
class Findings:
    """The record that `find` makes. Every array is by arm, cheapest first."""

    # What was given.
    arms: tuple[Arm, ...]
    costs: ndarray
    trials: ndarray
    means: ndarray  # NaN for an arm that has no reward.
    constraint: Constraint
    delta: float
    draw: Callable[[], ndarray]  # It makes the bootstrap's draws, which take time and are seldom needed.
    origin: Origin

    # What was found.
    is_gate: ndarray
    tasks: Tasks | None  # Where they are known, even if the arms shared too few to be compared on them.
    intervals: IntervalTest
    test: IntervalTest | PairedTest  # The one that the verdict goes by.
    caveats: tuple[Caveat, ...]
    withheld: bool
    is_safe: ndarray
    certain: bool
    threshold: float  # By the observed means. It is below 0 while no gate has a reward.
    chosen: int | None  # The position of the arm to use now.

    @property
    def arm(self) -> Arm | None:
        """The arm to use now."""
        return None if self.chosen is None else self.arms[self.chosen]

    @property
    def safe(self) -> Arm | None:
        """The cheapest safe arm."""
        position = first_true(self.is_safe)
        return None if position is None else self.arms[position]

    @property
    def is_tried(self) -> ndarray:
        """Whether each arm has a reward."""
        return self.trials > 0

    @property
    def is_cheaper_and_open(self) -> ndarray:
        """Whether each arm comes before the chosen one, and is not ruled out."""
        is_open = ~self.test.ruled_out
        if self.chosen is not None:
            is_open[self.chosen :] = False
        return is_open

    @property
    def paired(self) -> bool:
        """Whether the arms were compared task by task."""
        return isinstance(self.test, PairedTest)

    @property
    def allows_stopping(self) -> bool:
        """Whether no caveat is grave."""
        return all(caveat.allows_stopping for caveat in self.caveats)

    @cached_property
    def chances(self) -> pd.DataFrame:
        """Each arm's chance of being `optimal`, and of being `feasible`. They are NaN if the verdict is withheld."""
        feasible = feasible_in(self.draw(), self.arms, self.constraint)
        chances = pd.DataFrame({"optimal": shares_optimal(feasible)[:-1], "feasible": feasible.mean(axis=0)})
        return chances * math.nan if self.withheld else chances

    def worst_loss(self, arm: int) -> float:
        """The least α at which the arm at this position would be safe. It is NaN with a fixed threshold."""
        if not self.is_gate.any():
            return math.nan
        if self.withheld and not self.is_safe[arm]:
            return 1.0
        return self.test.worst_loss(arm)


def find(
    arms: tuple[Arm, ...],
    costs: ndarray,
    trials: ndarray,
    means: ndarray,
    constraint: Constraint,
    delta: float,
    draw: Callable[[], ndarray],
    origin: Origin,
) -> Findings:
    """Judge some arms by their rewards. The arguments are the first fields of `Findings`."""
    delta = risk(delta)
    terms = constraint.terms(arms)
    is_gate = np.arange(len(arms)) >= terms.first_gate
    is_tried = trials > 0

    # Test task by task where the arms shared enough tasks, and otherwise by the intervals.
    intervals = IntervalTest(trials, means, terms, delta)
    test: IntervalTest | PairedTest = intervals
    tasks = None if origin.tasks is None else Tasks(origin.tasks, arms)
    if tasks is not None:
        shared = tasks.overlaps(terms.first_gate)
        if shared is not None:
            test = PairedTest(tasks, shared, terms, delta)

    caveats = find_caveats(origin, arms, tasks)
    withheld = any(caveat.withholds for caveat in caveats)
    if withheld:  # Nothing is proven, but a known reference is always as good as itself.
        is_safe = is_gate & isinstance(constraint, KnownReference)
        certain = False
    else:
        is_safe = test.safe
        certain = is_settled(is_safe, test.ruled_out, is_gate)

    threshold = constraint.threshold_for(arms, np.where(is_tried, means, -np.inf))
    if certain or withheld:
        chosen = first_true(is_safe)
    else:
        can_judge = threshold >= 0
        is_open = is_tried & ~test.ruled_out & can_judge
        chosen = _arm_for_now(arms, means, constraint, is_safe & is_tried, is_open, is_gate)
    if tasks is not None and not withheld:
        caveats += fair_gaps(tasks, arms, advised=chosen)

    return Findings(
        arms=arms,
        costs=costs,
        trials=trials,
        means=np.where(is_tried, means, np.nan),
        constraint=constraint,
        delta=delta,
        draw=draw,
        origin=origin,
        is_gate=is_gate,
        tasks=tasks,
        intervals=intervals,
        test=test,
        caveats=tuple(caveats),
        withheld=withheld,
        is_safe=is_safe,
        certain=certain,
        threshold=threshold,
        chosen=chosen,
    )


def is_settled(is_safe: ndarray, is_ruled_out: ndarray, is_gate: ndarray) -> bool:
    """Whether the answer is certain: the cheapest arm that is not ruled out is safe."""
    candidate = first_true(~is_ruled_out)
    if candidate is not None:
        return bool(is_safe[candidate])
    # Every arm may miss a fixed threshold. But the best gate is always good enough, so with gates a test has erred.
    has_fixed_threshold = not is_gate.any()
    return has_fixed_threshold


def _arm_for_now(
    arms: tuple[Arm, ...], means: ndarray, constraint: Constraint, is_safe: ndarray, is_open: ndarray, is_gate: ndarray
) -> int | None:
    """The arm to use while the answer is not certain. An arm is open if it can be judged and is not ruled out."""
    cheapest_safe = first_true(is_safe)
    cheapest_that_looks_feasible = constraint.looks_optimal(arms, means, is_open)
    choices = [arm for arm in (cheapest_safe, cheapest_that_looks_feasible) if arm is not None]
    if choices:
        return min(choices)
    if is_gate.any() and is_open.any():  # With gates some arm is good enough, so take the likeliest.
        return best_looking(means, is_open)
    return None


def first_true(marks: ndarray) -> int | None:
    """The position of the first, and so the cheapest, arm that is marked True."""
    first = int(marks.argmax())
    return first if marks[first] else None
