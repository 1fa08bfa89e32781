"""The paper's policies: Pairwise Elimination (PE; its Algorithm 1 and Function 1), and PE-CS (its Algorithm 2).

PE tests one arm at a time, the *candidate*, against the reference. That test is the arm's *episode*. PE-CS first finds
the best arm, and then runs PE against it.

`next_block` is called again after every block of pulls, so it always starts from the top and skips the steps that are
done. Notebooks 02 and 03 go through the steps.

The counts, the means and `_fill`, which pulls arms up to their quotas, are in `base.py`.
"""

import math
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..checks import Block, whole_number
from ..constraints import KnownReference, SubsidizedBest, best_looking
from .base import FOREVER, Limit, Policy


def schedule(horizon: int, sigma: float | None = None) -> list[tuple[int, float]]:
    """The rounds of PE. Round w looks for a gap of Δ̃ = 2^−w, for as long as ln(T Δ̃²) is positive.

    Args:
        horizon: T, the number of pulls.
        sigma: The standard deviation of Gaussian rewards. None means rewards from 0 to 1.

    Returns:
        For each round, the quota of samples τ(w) and the radius β(w) of an interval.
    """
    scale = 1 if sigma is None else 2 * sigma  # Rewards from 0 to 1 vary no more than Gaussians with σ = ½.
    rounds = []
    guess = 1.0  # At the gap.
    while (log_term := math.log(horizon * guess**2)) > 0:
        quota = math.ceil(scale**2 * 2 * log_term / guess**2)
        radius = scale * math.sqrt(log_term / (2 * quota))
        rounds.append((quota, radius))
        guess /= 2
    return rounds


class PE(Policy):
    """Pairwise Elimination, "pe": test each arm against the reference, cheapest first, and keep the first that passes.

    It needs a known reference and a horizon. With the option `kappa`, the reference may use the smaller radius of a
    round up to that many ahead of the candidate's. The default, 0, is the symmetric form, and None is unlimited.
    """

    name = "pe"
    variants: ClassVar[tuple[type, ...]] = (KnownReference,)
    needs_horizon = True
    allows_gaussian = True

    def start(self, kappa: int | None = 0) -> None:
        self.schedule = [list(entry) for entry in schedule(self.horizon, self.sigma)]
        self.kappa = len(self.schedule) if kappa is None else whole_number("kappa", kappa, low=0)
        self.rounds = np.zeros(len(self.arms), dtype=np.int64)  # The round that each arm has reached.
        self.reference = len(self.arms) - 1  # Arms that cost more are not in `arms`.
        self.candidate = 0  # The arm under test.
        self.chosen: int | None = None  # The arm to play to the end.
        self.history: list[list[Any]] = []  # The rows of `verdicts`.

    def next_block(self) -> Block:
        arm = self.candidate
        reference = self.reference
        if self.chosen is None and (arm == reference or self.rounds[arm] == len(self.schedule)):
            self.chosen = reference  # No cheaper arm is left. Our own rule does the same if no round is.
        if self.chosen is not None:
            return self.chosen, FOREVER

        # Step 1: pull the arm, then the reference, up to their quotas.
        w = self.rounds.item(arm)
        # The reference has the highest round of any episode, which is at least w. It may use one up to κ ahead of w.
        last_round = len(self.schedule) - 1
        reference_round = min(self.rounds.item(reference), w + self.kappa, last_round)
        quota, radius = self.schedule[w]
        reference_quota, reference_radius = self.schedule[reference_round]
        quotas = np.zeros(len(self.arms), dtype=np.int64)
        quotas[arm] = quota
        quotas[reference] = reference_quota
        if block := self._fill(quotas):
            return block

        # The arm's interval, and that of the threshold: g times the reference's interval.
        means = self.means.tolist()
        low, high = means[arm] - radius, means[arm] + radius
        threshold_low = self.constraint.threshold_given(means[reference] - reference_radius)
        threshold_high = self.constraint.threshold_given(means[reference] + reference_radius)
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
            current_round = self.rounds.item(self.active.argmax())  # The active arms share one.
            if current_round == len(self.schedule):  # The rounds have run out.
                self._end_search()
                break
            quota, radius = self.schedule[current_round]
            if block := self._fill(np.where(self.active, quota, 0)):
                return block
            means = self.means
            highest_low = means[self.active].max() - radius
            self.active &= means + radius > highest_low  # An arm stays if its interval reaches above that.
            if self.active.sum() > 1:
                self.rounds[self.active] += 1
            else:
                self._end_search()
        return super().next_block()  # Stage two.

    def _end_search(self) -> None:
        self.reference = best_looking(self.means, self.active)
        self.searching = False

    def statuses(self) -> list[str]:
        if self.searching:
            return ["may be best" if active else "not best" for active in self.active]
        return super().statuses()

    def _state_limits(self) -> dict[str, Limit]:
        return {**super()._state_limits(), "active": True, "searching": True}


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
