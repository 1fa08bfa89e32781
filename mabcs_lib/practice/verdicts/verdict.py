"""`decide`: what some rewards prove about their arms, what they suggest, and what to run next.

`sentences.py` puts it into words.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...checks import MAX_HORIZON, Arm, InputError, brief, whole_number
from ...confidence import risk
from ...constraints import Constraint, KnownReference, best_looking
from ...files.headers import ColumnError
from ...files.origins import Origin
from ...instance import Instance
from ...prose import wrapped
from ...simulator.results import Problem
from . import sentences
from .caveats import find_caveats
from .chances import DRAWS, feasible_in, instance_draws, shares_optimal
from .proofs import IntervalTest, PairedTest, Tasks

MOST_DRAWS = 1_000_000

# The tasks needed are a rough figure, so they are not all bought at once.
MOST_GROWTH = 2  # A run at most doubles the tasks that its arms have in common,
MOST_CATCH_UP = 20  # or multiplies them by this, to catch up with the fullest of them.
LEAST_TASKS = 20  # It adds at least so many,
LEAST_SHARE = 10  # and at least a tenth.


class Plan(NamedTuple):
    """A run, and what it is for."""

    run: pd.DataFrame  # arm, tasks and cost.
    is_for_safety: bool  # Otherwise it is for certainty.
    needed: float  # The tasks in all for that goal.


@dataclass(eq=False, repr=False)
class Verdict:
    """What `decide` returns. It prints as a few sentences, and `table` has the figures for each arm.

    However often you look, the chance of ever being told wrongly that an arm is safe, or that the verdict is certain,
    is at most `delta`.

    Attributes:
        arm (str | int | None): The arm to use now. It is the cheapest that is safe, or that looks feasible and is not
            ruled out. Failing that, it is the best-looking one that is not ruled out. It is None if no arm looks like
            meeting a fixed threshold, or if there is no reward to judge by. If the verdict is withheld, it is the known
            reference, or else None.
        certain (bool): Whether `arm` is proven to be the optimal arm.
        safe (str | int | None): The cheapest arm that is proven good enough, or None.
        threshold (float): The threshold, by the observed means.
        caveats (list[str]): A few sentences for each thing that the verdict rests on. Usually there is none.
        withheld (bool): Whether a caveat shows a bias. Then nothing is certain, and only a known reference is safe.
        paired (bool): Whether the arms were compared task by task.
    """

    arms: tuple[Arm, ...]
    costs: np.ndarray
    trials: np.ndarray
    means: np.ndarray
    constraint: Constraint
    delta: float
    _draws: Callable[[], np.ndarray]
    origin: Origin

    def __post_init__(self) -> None:
        # Beside the attributes above, sentences and pages read `position`, that of `arm`; `is_tried` and `is_safe`,
        # by arm; `concerns`, the caveats as data; and `allows_stopping`, if none of those is grave.
        self.delta = risk(self.delta)
        self.is_tried = self.trials > 0
        self._weigh_evidence()
        self.withheld = any(caveat.withholds for caveat in self.concerns)
        self.allows_stopping = all(caveat.allows_stopping for caveat in self.concerns)
        self.caveats = [caveat.worded() for caveat in self.concerns]

        is_reference = self._is_gate & isinstance(self.constraint, KnownReference)
        self.is_safe = is_reference if self.withheld else self._test.safe
        self.safe = next(compress(self.arms, self.is_safe), None)
        self.certain = not self.withheld and self._is_settled(self.is_safe, self._test.ruled_out)

        self.threshold = self.constraint.threshold_for(self.arms, np.where(self.is_tried, self.means, -np.inf))
        self.position = self._choose()
        self.arm = None if self.position is None else self.arms[self.position]
        self.means = np.where(self.is_tried, self.means, np.nan)

    def _weigh_evidence(self) -> None:
        """Find the caveats, and test task by task where the arms shared enough tasks, or else by the intervals."""
        terms = self.constraint.terms(self.arms)
        self._is_gate = np.arange(len(self.arms)) >= terms.first_gate
        self._test: Any = IntervalTest(self.trials, self.means, terms, self.delta)
        self.low, self.high = self._test.low, self._test.high
        tasks = None if self.origin.tasks is None else Tasks(self.origin.tasks, self.arms)
        shared: Any = tasks and tasks.overlaps(terms.first_gate)
        self.paired = shared is not None
        if tasks and self.paired:
            self._test = PairedTest(tasks, shared, terms, self.delta)
        self._shared_tasks = tasks if self.paired else None
        self.concerns = find_caveats(self.origin, self.arms, tasks, self.paired)

    def _is_settled(self, safe: np.ndarray, ruled_out: np.ndarray) -> bool:
        """Whether the first arm that is not ruled out is safe. Only a fixed threshold can rightly rule out all."""
        return not self._is_gate.any() if ruled_out.all() else bool(safe[ruled_out.argmin()])

    def _choose(self) -> int | None:
        """The position of the arm to use now."""
        if self.certain or self.withheld:
            return min(np.flatnonzero(self.is_safe).tolist(), default=None)
        can_judge = self.threshold >= 0  # Not so while no gate has a reward.
        is_open = self.is_tried & ~self._test.ruled_out & can_judge
        choices = np.flatnonzero(self.is_safe & self.is_tried).tolist()
        if (by_means := self.constraint.looks_optimal(self.arms, self.means, is_open)) is not None:
            choices.append(by_means)
        if not choices and self._is_gate.any() and is_open.any():
            return best_looking(self.means, is_open)
        return min(choices, default=None)

    def worst_loss(self, arm: Arm) -> float:
        """The `worst_loss` of the `arm` of this name, without working out the whole table."""
        if arm not in self.arms:
            raise InputError(f"arm {arm!r} is none of {brief(self.arms)}")
        position = self.arms.index(arm)
        if not self._is_gate.any():
            return math.nan
        return 1.0 if self.withheld and not self.is_safe[position] else self._test.worst_loss(position)

    def _one_look_loss(self, arm: int, worst: float) -> float:
        from . import one_look  # SciPy is slow to import, and only the table needs it.

        if self.withheld or math.isnan(worst):
            return worst
        best_first = np.argsort(-self.means)
        gates = best_first[self._is_gate[best_first] & (best_first != arm)]
        chance = self.delta / max(len(self.arms) - 1, 1)
        if self._shared_tasks:
            tails = one_look.paired_tails(self._shared_tasks, arm, gates, chance)
        else:
            tails = one_look.unpaired_tails(self.trials, np.nan_to_num(self.means), arm, gates)
        return one_look.one_look_loss(tails, chance, worst)

    @cached_property
    def chances(self) -> pd.DataFrame:
        """Each arm's chance of being `optimal`, and of being `feasible`, by position."""
        feasible = feasible_in(self._draws(), self.arms, self.constraint)
        chances = pd.DataFrame({"optimal": shares_optimal(feasible)[:-1], "feasible": feasible.mean(axis=0)})
        return chances * math.nan if self.withheld else chances

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row an arm, cheapest first: `arm`, `cost`, `trials` and `mean`; its interval, `low` to `high`; its
        `status`, which is "ruled out", "open" or "optimal"; its `chance` of being optimal; whether it is `safe`; its
        `worst_loss`, the least α at which it would be safe (NaN with a fixed threshold); its `chance_feasible`; and
        its `one_look_loss`, a tighter bound that holds only if the evaluation's size was fixed beforehand.
        If the verdict is withheld, every arm is open and has no chances."""
        worst = [self.worst_loss(arm) for arm in self.arms]
        status = np.where(self._test.ruled_out & (not self.withheld), "ruled out", "open")
        if self.certain and self.position is not None:
            status[self.position] = "optimal"
        return pd.DataFrame({"arm": self.arms}).assign(
            cost=self.costs,
            trials=self.trials,
            mean=self.means,
            low=self.low,
            high=self.high,
            status=status,
            chance=self.chances["optimal"],
            safe=self.is_safe,
            worst_loss=worst,
            chance_feasible=self.chances["feasible"],
            one_look_loss=[self._one_look_loss(arm, loss) for arm, loss in enumerate(worst)],
        )

    @cached_property
    def trials_needed(self) -> float:
        """The trials of each arm, in all, for the verdict to be certain if the outcomes kept their shares. New
        outcomes vary, so that gives about an even chance. It is infinite at a tie, or if the verdict is withheld."""
        return self._needed_for(self._is_settled)

    def _needed_for(self, goal: Callable[[np.ndarray, np.ndarray], bool]) -> float:
        """The fewest trials of each arm at which a goal, judged by `safe` and `ruled_out`, would be met."""

        def is_enough(trials: int) -> bool:
            return goal(*self._test.if_each_had(trials, keeps_more=not self.certain))  # What was run is not undone.

        if self.withheld or not is_enough(MAX_HORIZON):
            return math.inf
        return bisect_left(range(MAX_HORIZON), True, key=is_enough)

    @property
    def is_cheaper_and_open(self) -> np.ndarray:
        """Whether each arm comes before `arm`, and is not ruled out."""
        is_open = ~self._test.ruled_out
        if self.position is not None:
            is_open[self.position :] = False
        return is_open

    @cached_property
    def to_test(self) -> list[Arm]:
        """The arms whose results can still change the answer, cheapest first. Run them all on the same new tasks."""
        if self.certain:
            return []
        chosen = self.position
        wanted = self.is_cheaper_and_open
        if wanted.any() and self._is_gate.any():
            wanted[best_looking(np.nan_to_num(self.means), self._is_gate)] = True
        if chosen is not None and not self.is_safe[chosen]:
            wanted[chosen] = True
            wanted[self._test.unproven(chosen)] = True
        # Tests on different tasks may rule out every arm between them.
        return list(self.arms if self.withheld or not wanted.any() else compress(self.arms, wanted))

    @cached_property
    def plan(self) -> Plan:
        """`next_run`; whether its goal is a safe `arm`, and not certainty; and the tasks in all for that goal."""
        chosen: Any = self.position
        is_for_safety = chosen is not None and not self.is_safe[chosen]
        if is_for_safety:
            arms = np.union1d(self._test.unproven(chosen), chosen)
            needed = self._needed_for(lambda safe, _: safe[chosen])
        else:
            arms = np.flatnonzero([arm in self.to_test for arm in self.arms])
            needed = self.trials_needed
        tasks = np.zeros(len(self.arms), int)
        if not self.certain and not self.withheld:
            tasks[arms] = tasks_to_add(arms, needed, self.trials, self._shared_tasks)
        run = pd.DataFrame({"arm": self.arms}).assign(tasks=tasks, cost=tasks * self.costs)
        return Plan(run[tasks > 0].reset_index(drop=True), is_for_safety, needed)

    @property
    def next_run(self) -> pd.DataFrame:
        """One step, to a safe switch first and certainty after: the `tasks` to add to each `arm`, and their `cost`.
        Take the tasks that most of these arms have run first, then those of any other arm, then new ones, and never
        choose by outcomes. It is empty if the verdict is certain or withheld."""
        return self.plan.run

    @property
    def paragraphs(self) -> list[str]:
        """What to use; whether that is safe; whether something cheaper might do; what to run next; the caveats."""
        return sentences.paragraphs(self)

    @property
    def advice(self) -> str:
        """What to use, and what that saves."""
        return sentences.advice(self)

    def __repr__(self) -> str:
        return "\n".join(map(wrapped, self.paragraphs))


def decide(instance: Instance, constraint: Constraint, delta: float = 0.01) -> Verdict:
    """Which arm to use, whether that is safe, and what to test next.

    Arms are compared task by task where they shared tasks, and otherwise by their intervals. The guarantee needs the
    tasks, or each arm's rewards, to be independent draws from one source. The verdict's caveats say where the data
    itself casts doubt on that.

    Args:
        instance: An evaluation: a log, a sheet, or any instance with trials and rewards from 0 to 1.
        constraint: What is good enough. Arms after a known reference are left out.
        delta: The risk of ever being told wrongly that an arm is safe, or that the verdict is certain.

    Returns:
        The verdict, which prints as a few sentences.
    """
    Problem.checked(instance, constraint, 1)
    if instance.trials is None or instance.sigma is not None:
        raise ColumnError(
            "a verdict needs `trials`, the number of rewards in [0, 1] behind each mean, and not Gaussian arms. "
            "If a column holds them, name it, as in",
            {"trials": "n"},
        )
    played = slice(constraint.gates(instance.names).stop)
    columns = (instance.names[played], instance.costs[played], instance.trials[played], instance.means[played])
    return Verdict(*columns, constraint, delta, partial(instance_draws, instance), instance.origin)


def bootstrap_optimal_arm(
    instance: Instance, constraint: Constraint, resamples: int = DRAWS, seed: int = 0
) -> pd.Series:
    """Each arm's chance of being optimal, by the Bayesian bootstrap. It is a guide, and no guarantee.

    Args:
        instance: An evaluation, as for `decide`. It is refused if its verdict is withheld.
        constraint: What is good enough.
        resamples: The number of draws, up to a million.
        seed: The seed of the draws. With the defaults, the chances are those of `decide`.

    Returns:
        The chances by arm, likeliest first, for the arms that have any.
    """
    verdict = decide(instance, constraint)
    if verdict.withheld:
        raise InputError(verdict.paragraphs[0])
    resamples = whole_number("resamples", resamples, high=MOST_DRAWS)
    draws = instance_draws(instance, resamples, whole_number("seed", seed, 0, math.inf))
    shares = shares_optimal(feasible_in(draws, verdict.arms, constraint))
    chances = pd.Series(shares, [*verdict.arms, "(none is feasible)"], name="share").rename_axis("arm")
    return chances[chances > 0].sort_values(ascending=False, kind="stable")


def tasks_to_add(arms: np.ndarray, needed: float, trials: np.ndarray, tasks: Tasks | None) -> np.ndarray:
    """What each of the arms at these positions should run. `tasks` is None unless the verdict is paired."""
    counts = trials[arms]
    if tasks is None:
        return (_step(counts.min(), counts.max(), needed) - counts).clip(min=0)
    has_run = np.isfinite([tasks.of_arm(arm) for arm in arms])
    total = _step(has_run.all(axis=0).sum(), counts.max(), needed)
    most_run_first = np.argsort(-has_run.sum(axis=0), kind="stable")
    return total - has_run[:, most_run_first[:total]].sum(axis=1)


def _step(common: int, fullest: int, needed: float) -> int:
    """The tasks that the arms should have in common after the run."""
    most = max(MOST_GROWTH * common, min(fullest, MOST_CATCH_UP * common))
    least = common + max(common / LEAST_SHARE, LEAST_TASKS)
    return math.ceil(max(min(needed, most), least))
