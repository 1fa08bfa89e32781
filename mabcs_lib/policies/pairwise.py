"""The paper's policies: Pairwise Elimination (PE; its Algorithm 1 and Function 1), and PE-CS (its Algorithm 2).

PE tests one arm at a time, the *candidate*, against the reference. That test is the arm's *episode*. PE-CS first finds
the best arm, and then runs PE against it.

`next_block` is called again after every block of pulls, so it always starts from the top and skips the steps that are
done. Notebooks 02 and 03 go through the steps.

To change the rounds or the intervals, override `make_schedule` or `interval`, as notebook 17 does.

The counts, the means and `_fill`, which pulls arms up to their quotas, are in `base.py`.
"""

import math
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..checks import Block, InputError, real_number, whole_number
from ..constraints import KnownReference, SubsidizedBest, best_looking
from .base import FOREVER, Limit, Policy

MOST_ROUNDS = 100_000


def schedule(horizon: int, sigma: float | None = None, *, shrink: float = 2) -> list[tuple[int, float]]:
    """The rounds of PE. Round w looks for a gap of Δ̃ = 2^−w, for as long as ln(T Δ̃²) is positive.

    Args:
        horizon: T, the number of pulls.
        sigma: The standard deviation of Gaussian rewards. None means rewards from 0 to 1.
        shrink: What each round divides Δ̃ by, in place of the paper's 2. It must be above 1.

    Returns:
        For each round, the quota of samples τ(w) and the radius β(w) of an interval.
    """
    shrink = real_number("shrink", shrink)
    if shrink <= 1 or math.log(horizon) / (2 * math.log(shrink)) > MOST_ROUNDS:
        raise InputError(f"shrink must be above 1, and by enough to give at most {MOST_ROUNDS:,} rounds, not {shrink}")
    noise = 1 if sigma is None else 2 * sigma  # Rewards from 0 to 1 vary no more than Gaussians with σ = ½.
    # More noise needs more samples. Less noise keeps them, or the rounds would end while a gap is still easy to see.
    more_samples = max(noise, 1) ** 2
    rounds = []
    gap_guess = 1.0  # Δ̃.
    while horizon * gap_guess**2 > 1:
        log_term = math.log(horizon * gap_guess**2)
        quota = math.ceil(more_samples * 2 * log_term / gap_guess**2)
        radius = noise * math.sqrt(log_term / (2 * quota))
        rounds.append((quota, radius))
        gap_guess /= shrink
    return rounds


def _checked_round(quota: int, radius: float) -> list[Any]:
    """A round of a schedule, as a list, since that can be saved."""
    quota = min(whole_number("a round's quota", quota, high=math.inf), FOREVER)  # More may not fit in an array.
    return [quota, real_number("a round's radius", radius, low=0)]


class PE(Policy):
    """Pairwise Elimination, "pe": test each arm against the reference, cheapest first, and keep the first that passes.

    It needs a known reference and a horizon. With the option `kappa`, the reference may be up to that many rounds
    ahead of the candidate, which narrows its interval. The default, 0, is the symmetric form, and None is unlimited.
    """

    name = "pe"
    variants: ClassVar[tuple[type, ...]] = (KnownReference,)
    needs_horizon = True
    allows_gaussian = True
    _ignored_hooks = ("threshold_for", "gates")  # Of the constraint, it asks only `threshold_given`.

    def start(self, kappa: int | None = 0) -> None:
        if hasattr(type(self), "schedule"):
            raise InputError(f"{type(self).__name__}.schedule would be ignored: override make_schedule")
        self.schedule = [_checked_round(quota, radius) for quota, radius in self.make_schedule() or []]
        if not self.schedule and self.horizon > 1:
            raise InputError(f"make_schedule() of {self.name!r} must return at least one round")
        self.kappa = len(self.schedule) if kappa is None else whole_number("kappa", kappa, low=0)
        self.rounds = np.zeros(len(self.arms), dtype=np.int64)  # The round that each arm has reached.
        self.reference = len(self.arms) - 1  # Arms that cost more are not in `arms`.
        self.candidate = 0  # The arm under test.
        self.chosen: int | None = None  # The arm to play to the end.
        self.history: list[list[Any]] = []  # The rows of `verdicts`.

    def make_schedule(self) -> list[tuple[int, float]]:
        """Each round's quota and radius, which are then kept as `schedule`. Override this for other rounds."""
        return schedule(self.horizon, self.sigma)

    def interval(self, arm: int, w: int) -> tuple[float, float]:
        """An arm's confidence interval, once it has its quota of samples. Override this for another interval.

        Args:
            arm: The arm's position.
            w: The round.

        Returns:
            The low end and the high end.
        """
        _, radius = self.schedule[w]
        mean = self._mean_of(arm)
        return mean - radius, mean + radius

    def next_block(self) -> Block:
        arm = self.candidate
        reference = self.reference
        if self.chosen is None and (arm == reference or self.rounds[arm] == len(self.schedule)):
            self.chosen = reference  # No cheaper arm is left, or the rounds ran out. That second rule is ours.
        if self.chosen is not None:
            return self.chosen, FOREVER

        w = self.rounds.item(arm)
        reference_w = self._reference_round(w)

        # Step 1: pull the arm, then the reference, up to their quotas.
        quotas = np.zeros(len(self.arms), dtype=np.int64)
        quotas[arm], _ = self.schedule[w]
        quotas[reference], _ = self.schedule[reference_w]
        if block := self._fill(quotas):
            return block

        low, high = self._checked_interval(arm, w)
        threshold_low, threshold_high = self._threshold_interval(reference_w)
        if threshold_high < low:  # Step 2: the arm is surely feasible.
            verdict = "accepted"
            self.chosen = arm
        elif high < threshold_low:  # Step 3: it is surely not.
            verdict = "eliminated"
            self.candidate = arm + 1
        else:  # Step 4: look closer.
            verdict = "undecided"
            self.rounds[arm] = w + 1
            self.rounds[reference] = max(self.rounds[reference], w + 1)
        t = int(self.sent.sum())
        self.history.append([t, self.arms[arm], w, low, high, threshold_low, threshold_high, verdict])
        return self.candidate, 1  # In the pseudocode on the authors' slides, every verdict ends with one pull.

    def _reference_round(self, w: int) -> int:
        """The reference's round when the candidate's is w: the highest that it has reached, but at most w + κ."""
        last_round = len(self.schedule) - 1
        return min(self.rounds.item(self.reference), w + self.kappa, last_round)

    def _checked_interval(self, arm: int, w: int) -> tuple[float, float]:
        ends = self.interval(arm, w)
        try:
            low, high = ends
            if low <= high:  # False of NaN too.
                return low, high
        except (TypeError, ValueError):
            pass
        raise InputError(f"interval() of {self.name!r} must return a low end and a high end, not {ends}")

    def _threshold_interval(self, w: int) -> tuple[float, float]:
        """The thresholds that the two ends of the reference's interval would set. In the paper, g times each end."""
        reference_low, reference_high = self._checked_interval(self.reference, w)
        low = self.constraint.threshold_given(reference_low)
        high = self.constraint.threshold_given(reference_high)
        if not low <= high:
            raise InputError(
                f"threshold_given must not fall as the best mean rises, but it is {low:g} at {reference_low:g} and "
                f"{high:g} at {reference_high:g}. If it is only meant for means from 0 to 1, clip them in it"
            )
        return low, high

    def verdicts(self) -> pd.DataFrame:
        """Every comparison with the reference so far: the arm's interval, the threshold's interval and the verdict."""
        columns = ["t", "arm", "round", "low", "high", "threshold_low", "threshold_high", "verdict"]
        return pd.DataFrame(self.history, columns=columns)

    def statuses(self) -> list[str]:
        words = ["eliminated" if arm < self.candidate else "untested" for arm in range(len(self.arms))]
        words[self.candidate] = "under test" if self.chosen is None else "undecided"  # For good: no round is left.
        words[self.reference] = "reference"
        if self.chosen is not None:
            words[self.chosen] = "chosen"
        return words

    def _state_limits(self) -> dict[str, Limit]:
        positions = dict.fromkeys(["reference", "candidate", "chosen"], len(self.arms) - 1)
        return {**super()._state_limits(), **positions, "rounds": len(self.schedule), "history": None}


class PECS(PE):
    """PE-CS, "pe-cs": find the best arm by successive elimination, then run PE against it.

    Stage two keeps every sample and round of stage one. It needs a subsidized best reward and a horizon, and takes the
    option `kappa` of `PE`.
    """

    name = "pe-cs"
    variants = (SubsidizedBest,)

    def start(self, kappa: int | None = 0) -> None:
        super().start(kappa)
        self.active = np.ones(len(self.arms), dtype=bool)  # The arms that may still be the best.
        self.searching = True  # Whether this is stage one.

    def next_block(self) -> Block:
        while self.searching:
            w = self.rounds.item(self.active.argmax())  # The active arms share one round.
            if w == len(self.schedule):  # The rounds have run out.
                self._end_search()
                break
            quota, _ = self.schedule[w]
            if block := self._fill(quota * self.active):  # The other arms have a quota of 0.
                return block
            self._drop_beaten_arms(w)
            if np.count_nonzero(self.active) > 1:
                self.rounds[self.active] = w + 1
            else:
                self._end_search()
        return super().next_block()  # Stage two.

    def _drop_beaten_arms(self, w: int) -> None:
        """An arm stays active only if its interval reaches above the highest low end, or if it has that end."""
        arms = self.active.nonzero()[0].tolist()
        lows, highs = zip(*[self._checked_interval(arm, w) for arm in arms], strict=True)
        highest_low = max(lows)
        leader = arms[lows.index(highest_low)]
        for arm, high in zip(arms, highs, strict=True):
            if high <= highest_low and arm != leader:
                self.active[arm] = False

    def _end_search(self) -> None:
        self.reference = best_looking(self.means, self.active)
        self.searching = False

    def statuses(self) -> list[str]:
        if self.searching:
            return ["may be best" if active else "not best" for active in self.active]
        return super().statuses()

    def _state_limits(self) -> dict[str, Limit]:
        return {**super()._state_limits(), "active": 1, "searching": 1}  # These two are booleans.


class AsymmetricPE(PE):
    """Asymmetric PE, "pe-asym": the reference keeps the highest round that it has reached. `kappa` is None."""

    name = "pe-asym"

    def start(self, kappa: int | None = None) -> None:
        super().start(kappa)


class AsymmetricPECS(PECS):
    """Asymmetric PE-CS, "pe-cs-asym": the best arm may be some rounds ahead of the candidate. `kappa` is 5."""

    name = "pe-cs-asym"

    def start(self, kappa: int | None = 5) -> None:
        super().start(kappa)
