"""`decide`, and the `Verdict` that it returns."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ...checks import Arm, InputError, brief, whole_number
from ...constraints import Constraint
from ...files.headers import missing_trials
from ...instance import Instance
from ...prose import wrapped
from ...simulator.results import Problem
from . import sentences
from .chances import DRAWS, feasible_in, instance_draws, shares_optimal
from .findings import Findings, find
from .plan import arms_to_test, make_plan, trials_for_certainty
from .table import make_table

MOST_DRAWS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """What `decide` returns. It prints as a few sentences, and `table` has the numbers for each arm.

    However often you look, the chance of ever being told wrongly that an arm is safe, or that the verdict is certain,
    is at most `delta`.
    """

    findings: Findings

    @property
    def arm(self) -> Arm | None:
        """The arm to use now. It is the cheapest that is safe, or that looks feasible and is not ruled out. Failing
        that, it is the best-looking one that is not ruled out. It is None if no arm looks like meeting a fixed
        threshold, or if there is no reward to judge by. If the verdict is withheld, it is the known reference, or else
        None."""
        return self.findings.arm

    @property
    def certain(self) -> bool:
        """Whether `arm` is proven to be the optimal arm."""
        return self.findings.certain

    @property
    def safe(self) -> Arm | None:
        """The cheapest arm that is proven good enough, or None."""
        return self.findings.safe

    @property
    def threshold(self) -> float:
        """The threshold, by the observed means."""
        return self.findings.threshold

    @property
    def caveats(self) -> list[str]:
        """A few sentences for each thing that the verdict rests on. Usually there is none."""
        return [caveat.worded() for caveat in self.findings.caveats]

    @property
    def withheld(self) -> bool:
        """Whether a caveat shows a bias, or the rows are in doubt. Then nothing is certain, and only a known reference
        is safe."""
        return self.findings.withheld

    @property
    def paired(self) -> bool:
        """Whether the arms were compared task by task."""
        return self.findings.paired

    def worst_loss(self, arm: Arm) -> float:
        """The `worst_loss` of the `arm` of this name, without working out the whole table."""
        if arm not in self.arms:
            raise InputError(f"arm {arm!r} is none of {brief(self.arms)}")
        return self.findings.worst_loss(self.arms.index(arm))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row an arm, cheapest first: `arm`, `cost`, `trials` and `mean`; its interval, `low` to `high`; its
        `status`, which is "ruled out", "open" or "optimal"; its `chance` of being optimal; whether it is `safe`; its
        `worst_loss`, the least α at which it would be safe (NaN with a fixed threshold); its `chance_feasible`; and
        its `one_look_loss`, a tighter bound that holds only if the evaluation's size was fixed beforehand.
        If the verdict is withheld, every arm is open and has no chances."""
        return make_table(self.findings)

    @cached_property
    def trials_needed(self) -> float:
        """The trials of each arm, in all, for the verdict to be certain if the outcomes kept their shares. New
        outcomes vary, so that gives about an even chance. It is infinite at a tie, or if the verdict is withheld."""
        return trials_for_certainty(self.findings)

    @cached_property
    def to_test(self) -> list[Arm]:
        """The arms whose results can still change the answer, cheapest first. If the verdict is paired, the
        cheapest safe arm is among them. Run them all on the same new tasks."""
        return arms_to_test(self.findings)

    @cached_property
    def next_run(self) -> pd.DataFrame:
        """One step, to a safe switch first and certainty after: the `tasks` to add to each `arm`, and their `cost`.
        Take the tasks that most of these arms have run first, then those of any other arm, then new ones, and never
        choose by outcomes. It is empty if the verdict is certain or withheld."""
        return make_plan(self.findings).run

    @property
    def paragraphs(self) -> list[str]:
        """What to use; whether that is safe; whether something cheaper might do; what to run next; the caveats."""
        return sentences.paragraphs(self.findings)

    @property
    def advice(self) -> str:
        """What to use, and what that saves."""
        return sentences.advice(self.findings)

    def __repr__(self) -> str:
        return "\n".join(map(wrapped, self.paragraphs))

    # The question that was asked, and the columns of `table` that take no time to work out.

    @property
    def constraint(self) -> Constraint:
        return self.findings.constraint

    @property
    def delta(self) -> float:
        return self.findings.delta

    @property
    def arms(self) -> tuple[Arm, ...]:
        return self.findings.arms

    @property
    def costs(self) -> np.ndarray:
        return self.findings.costs

    @property
    def trials(self) -> np.ndarray:
        return self.findings.trials

    @property
    def means(self) -> np.ndarray:
        return self.findings.means

    @property
    def low(self) -> np.ndarray:
        return self.findings.intervals.low

    @property
    def high(self) -> np.ndarray:
        return self.findings.intervals.high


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
    Problem.checked(instance, constraint, 1)  # Only to check the types of the first two.
    if instance.sigma is not None:
        raise InputError("a verdict needs `trials` of rewards in [0, 1], and not Gaussian arms")
    if instance.trials is None:
        raise missing_trials("a verdict needs `trials`, the number of rewards behind each mean.", instance.origin)
    played = slice(constraint.gates(instance.names).stop)
    findings = find(
        arms=instance.names[played],
        costs=instance.costs[played],
        trials=instance.trials[played],
        means=instance.means[played],
        constraint=constraint,
        delta=delta,
        draw=partial(instance_draws, instance),
        origin=instance.origin,
    )
    return Verdict(findings)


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
