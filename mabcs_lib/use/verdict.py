"""Which arm to use now, and whether that is settled."""

import math
import textwrap
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..paper.checks import MAX_HORIZON, Arm
from ..paper.constraints import SLACK, Constraint, KnownReference, first_feasible
from ..paper.intervals import all_intervals, risk, standing
from .chances import shares_optimal


@dataclass(eq=False, repr=False)
class Verdict:
    """What `decide` returns. It prints as a few sentences.

    `arm` is the first arm that is feasible by the observed means, or None. If `certain`, it is the optimal arm: however
    often you look, the chance of ever being told so wrongly is at most `delta`. `threshold` goes by the observed means.
    """

    arms: tuple[Arm, ...]
    costs: np.ndarray
    trials: np.ndarray
    means: np.ndarray
    constraint: Constraint
    delta: float
    _draws: Callable[[], np.ndarray]

    def __post_init__(self) -> None:
        self.delta, self._terms = risk(self.delta), self.constraint.terms(self.arms)
        self.low, self.high = all_intervals(self.trials.astype(float), self.means, self.delta)
        candidate, _, self.certain = standing(self.low, self.high, self._terms)
        self.means = np.where(self.trials > 0, self.means, np.nan)
        self.threshold = self.constraint.threshold_for(self.arms, np.nan_to_num(self.means, nan=-np.inf))
        judged = np.nan_to_num(self.means, nan=-1) if self.threshold >= 0 else np.full(len(self.arms), -1)
        self._position = candidate if self.certain else first_feasible(judged, max(self.threshold - SLACK, 0))
        self.arm = self.arms[self._position] if self._position < len(self.arms) else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """arm, cost, trials, mean, low, high, status, and the chance of being optimal; cheapest first."""
        status = np.where(self.high < self.constraint.threshold_for(self.arms, self.low), "ruled out", "open")
        if self.certain and self.arm is not None:
            status[self._position] = "optimal"
        chance = shares_optimal(self._draws(), self.arms, self.constraint)[:-1]
        table = pd.DataFrame({"arm": self.arms, "cost": self.costs, "trials": self.trials, "mean": self.means})
        return table.assign(low=self.low, high=self.high, status=status, chance=chance)

    @cached_property
    def trials_needed(self) -> float:
        """The trials of each arm, in all, for the verdict to be certain if the means stayed. Infinite at a tie."""

        def is_enough(trials: int) -> bool:
            counts = np.where(self.trials > 0, float(trials), 0)
            return standing(*all_intervals(counts, np.nan_to_num(self.means), self.delta), self._terms)[2]

        least = bisect_left(range(MAX_HORIZON), True, key=is_enough)
        return least if least < MAX_HORIZON else math.inf

    def __repr__(self) -> str:
        return "\n".join(textwrap.fill(text, 110, break_on_hyphens=False) for text in (self.advice, self.outlook))

    @property
    def advice(self) -> str:
        """What to use, by the means alone, and what that saves."""
        if self.arm is None:
            return "No arm looks good enough." if self.threshold >= 0 else "There is no reward yet to judge by."
        chosen, known = self._position, np.nan_to_num(self.means, nan=-1)
        if not self.trials[chosen]:
            return f"Use {self.arm}: no cheaper arm is on offer."
        words = f"Use {self.arm}: its mean is {known[chosen]:.3g}, against a threshold of {self.threshold:.3g}."
        is_named = isinstance(self.constraint, KnownReference)
        usual, role = (len(self.arms) - 1, "the reference") if is_named else (int(known.argmax()), "the best arm")
        if self.costs[usual] > self.costs[chosen]:
            words += f" It costs {1 - self.costs[chosen] / self.costs[usual]:.1%} less than {self.arms[usual]}, {role}."
        twin = np.where(self.costs == self.costs[chosen], known, -1).argmax()
        if known[twin] > known[chosen]:
            words += f" {self.arms[twin]} costs the same and looks better, at {known[twin]:.3g}."
        return words

    @property
    def outlook(self) -> str:
        """How sure that is, and what more to test."""
        at_risk = f"at a risk of {100 * self.delta:g}%"
        if self.certain:
            return f"That is certain, {at_risk}: you can stop testing."
        words = f"That is not certain {at_risk}."
        table, (g, first_gate, _), chosen = self.table, self._terms, self._position
        in_doubt = (table["status"] == "open") & (table.index <= chosen)
        if self.arm is not None:
            chance = table["chance"][chosen]
            words += f" Its chance of being optimal is {'over 99%' if chance > 0.99 else f'about {chance:.0%}'}."
            in_doubt |= (table.index >= first_gate) & (g * self.high > self.low[chosen])
        if self.trials_needed < math.inf:
            words += f" If the means stay as they are, {self.trials_needed:,} trials of each arm in all will settle it."
        elif not self.trials.all():
            return f"{words} First try {_listed(table['arm'][self.trials == 0])}."
        else:
            words += " A mean ties with the threshold, and no number of trials settles a tie."
        return f"{words} Test more of: {_listed(table[in_doubt].sort_values('chance', ascending=False)['arm'])}."


def _listed(arms: Iterable[Arm]) -> str:
    names = [str(arm) for arm in arms]
    return "; ".join(names[:4]) + (f"; and {len(names) - 4} more" if len(names) > 4 else "")
