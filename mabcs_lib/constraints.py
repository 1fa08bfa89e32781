"""The three variants of "good enough": each gives a threshold, an optimal arm and the gaps to it.

The *gates* are the arms whose means can set the threshold: the reference, every arm, or none.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from .checks import Arm, InputError, plain, real_number
from .instance import Instance

SLACK = 1e-12  # A tie with the threshold is feasible, and must survive rounding.
HOOKS = ("threshold_given", "threshold_for", "gates", "factor")  # By these, a subclass can change what is good enough.


def first_feasible(means: np.ndarray, threshold: float) -> int:
    """The position of the first, and so the cheapest, arm that reaches the threshold; `len(means)` if none does."""
    arm = 0
    while arm < len(means) and means[arm] < threshold:
        arm += 1
    return arm


def best_looking(means: np.ndarray, among: np.ndarray) -> int:
    """The position of the highest mean among the arms marked True; the cheapest on a tie."""
    return int(np.where(among, means, -np.inf).argmax())


class Terms(NamedTuple):
    """A threshold as numbers, for Numba's loops: the larger of `fixed`, and g times the best gate's mean."""

    g: float
    first_gate: int  # The gates run from this position to the last arm that is played.
    fixed: float  # 0, unless the threshold is a fixed one.

    def threshold(self, best: float | np.ndarray) -> Any:
        """The threshold when the best gate has this mean. An array of means gives an array of thresholds."""
        return np.maximum(self.fixed, self.g * best)


class Solution(NamedTuple):
    """What someone who knew the means would know. Arrays are in cost order, and the gaps keep their sign."""

    threshold: float
    optimal: int
    cost_gaps: np.ndarray
    quality_gaps: np.ndarray

    @property
    def regret_per_pull(self) -> np.ndarray:
        """Two rows: the cost regret and the quality regret of one pull of each arm."""
        return np.maximum([self.cost_gaps, self.quality_gaps], 0)


class Constraint(ABC):
    """A rule for the least mean reward that is good enough.

    The *gates* are the arms whose means can set that threshold. In every method, `arms` is the arms' names, `means`
    their means, both cheapest first, and `instance` is an `Instance`.

    For a notion of your own, subclass a variant and write `threshold_given`. The regrets, PE, PE-CS and your own
    subclasses of `Policy` honour that. Whatever knows only g = 1 − α refuses it.
    """

    variant: ClassVar[str]
    alpha: float

    @abstractmethod
    def gates(self, arms: Sequence[Arm]) -> slice:
        """The positions of the arms that can set the threshold. No arm after the slice's end is ever pulled."""

    @property
    def factor(self) -> float:
        """g = 1 − α, the share of the gate's mean that an arm must reach."""
        return 1 - self.alpha

    def threshold_given(self, best: float) -> float:
        """The threshold when the `best` of the gates has this mean. It must not fall as that rises.

        PE calls it with the ends of a confidence interval, which may be a little outside 0 to 1.
        """
        return self.factor * best

    def threshold_for(self, arms: Sequence[Arm], means: np.ndarray) -> float:
        """The threshold if the arms had these means."""
        best = means[self.gates(arms)].max(initial=-np.inf)
        return self.threshold_given(float(best))

    def terms(self, arms: Sequence[Arm]) -> Terms:
        """The threshold as three numbers. A constraint of your own has no such form, and is refused."""
        self.refuse_overrides("a verdict, like any use of terms(),")
        fixed = self.threshold_given(0.0)  # The part that no mean affects.
        return Terms(self.factor, self.gates(arms).start, fixed)

    def overridden_hooks(self) -> list[str]:
        """The methods by which a constraint of your own differs from its variant. A built-in one has none."""
        if type(self) in VARIANTS:
            return []
        parent = next((kind for kind in VARIANTS if isinstance(self, kind)), Constraint)
        return [hook for hook in HOOKS if getattr(type(self), hook) is not getattr(parent, hook)]

    def refuse_overrides(self, user: str, ignored: Sequence[str] = HOOKS) -> None:
        """Raise if this constraint changes one of the methods that are `ignored` by some `user`, which is named."""
        for hook in self.overridden_hooks():
            if hook in ignored:
                raise InputError(
                    f"{user} cannot honour the constraint {type(self).__name__}, which has a {hook} of its own. "
                    "Your own subclasses of Policy can honour any constraint, and PE and PE-CS a threshold_given"
                )

    def looks_optimal(self, arms: Sequence[Arm], means: np.ndarray, among: np.ndarray) -> int | None:
        """The position of the cheapest arm, of those that `among` marks True, that these means make feasible."""
        looks_feasible = among & (means >= self.threshold_for(arms, means) - SLACK)
        return int(looks_feasible.argmax()) if looks_feasible.any() else None

    def solve(self, instance: Instance) -> Solution:
        """The threshold, the optimal arm's position and the gaps."""
        threshold = real_number("the constraint's threshold", self.threshold_for(instance.names, instance.means))
        quality_gaps = threshold - instance.means
        quality_gaps[abs(quality_gaps) <= SLACK] = 0
        optimal = first_feasible(instance.means, threshold - SLACK)
        if optimal == len(instance):
            raise InputError(f"no arm meets the threshold {threshold:g}: the best mean is {instance.means.max():g}")
        return Solution(threshold, optimal, instance.costs - instance.costs[optimal], quality_gaps)

    def optimal_arm(self, instance: Instance) -> Arm:
        """The name of the cheapest feasible arm."""
        return instance.names[self.solve(instance).optimal]

    def gaps(self, instance: Instance) -> pd.DataFrame:
        """The instance's table, with whether each arm is feasible and the regret of one pull of it."""
        solution = self.solve(instance)
        cost, quality = solution.regret_per_pull
        return instance.to_frame().assign(feasible=quality == 0, cost_regret=cost, quality_regret=quality)

    def to_dict(self) -> dict[str, Any]:
        """The variant and its arguments; `constraint_from_dict` reverses it."""
        self.refuse_overrides("a saved file")
        return {"variant": self.variant, **asdict(self)}  # type: ignore[call-overload]


@dataclass(frozen=True)
class FixedThreshold(Constraint):
    """An arm is feasible if its mean is at least a known number.

    Args:
        threshold: That number, from 0 to 1.
    """

    threshold: float
    variant = "fixed threshold"
    factor = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "threshold", real_number("threshold", self.threshold, 0, 1))

    def gates(self, arms: Sequence[Arm]) -> slice:
        return slice(len(arms), len(arms))  # No gate. It ends after the last arm, so that all can be pulled.

    def threshold_given(self, best: float) -> float:
        return self.threshold


@dataclass(frozen=True)
class KnownReference(Constraint):
    """An arm is feasible if its mean is at least 1 − α times the unknown mean of a named arm.

    Args:
        reference: That arm's name. Arms that cost more are never pulled.
        alpha: The share of its reward that may be given up, from 0 to under 1.
    """

    reference: Arm
    alpha: float = 0.0
    variant = "known reference"

    def __post_init__(self) -> None:
        object.__setattr__(self, "reference", plain(self.reference))
        object.__setattr__(self, "alpha", _subsidy(self.alpha))

    def gates(self, arms: Sequence[Arm]) -> slice:
        if self.reference not in arms:
            raise InputError(f"reference {self.reference!r} is not an arm; the arms are {list(arms)}")
        position = arms.index(self.reference)
        return slice(position, position + 1)


@dataclass(frozen=True)
class SubsidizedBest(Constraint):
    """An arm is feasible if its mean is at least 1 − α times the best mean.

    Args:
        alpha: The share of the best reward that may be given up, from 0 to under 1.
    """

    alpha: float
    variant = "subsidized best"

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", _subsidy(self.alpha))

    def gates(self, arms: Sequence[Arm]) -> slice:
        return slice(0, len(arms))


VARIANTS: tuple[type[Constraint], ...] = (FixedThreshold, KnownReference, SubsidizedBest)


def constraint_from_dict(saved: dict[str, Any]) -> Constraint:
    """The constraint that `Constraint.to_dict` described."""
    arguments = dict(saved)
    kinds = {kind.variant: kind for kind in VARIANTS}
    variant = arguments.pop("variant")
    if variant not in kinds:
        raise InputError(f"the constraint {variant} is none of the three variants, so a record cannot hold its code")
    return kinds[variant](**arguments)


def optimal_by_alpha(instance: Instance) -> pd.DataFrame:
    """The arms that are optimal under some `SubsidizedBest`.

    Args:
        instance: The arms.

    Returns:
        A row for each, with its mean and cost, indexed by the least α at which it is optimal.
    """
    arms = instance.to_frame()
    best = instance.means.max() or 1.0
    best_of_cheaper = arms["mean"].cummax().shift(fill_value=-1)
    frontier = arms[arms["mean"] > best_of_cheaper]
    least_alpha = 1 - frontier["mean"] / best
    return frontier.set_index(least_alpha.rename("from α")).iloc[::-1]


def _subsidy(alpha: float) -> float:
    """A checked α."""
    if real_number("alpha", alpha, 0, 1) == 1:
        raise InputError(f"alpha must be below 1, not {alpha}")
    return float(alpha)
