"""The paper's policies: Pairwise Elimination (PE), and PE-CS, which first finds the best arm and then runs PE."""

import math
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..checks import whole_number
from ..constraints import KnownReference, SubsidizedBest
from .base import FOREVER, Block, Policy


def schedule(horizon: int, sigma: float | None = None) -> list[tuple[int, float]]:
    """The quota τ(w) and the radius β(w) of each round w, for as long as ln(T Δ̃²) is positive."""
    scale = 1 if sigma is None else 2 * sigma
    rounds = []
    gap = 1.0
    while (log_term := math.log(horizon * gap**2)) > 0:
        quota = math.ceil(scale**2 * 2 * log_term / gap**2)
        rounds.append((quota, scale * math.sqrt(log_term / (2 * quota))))
        gap /= 2
    return rounds


class PE(Policy):
    """Test each arm against the reference, cheapest first, and keep the first that passes.

    The reference may use the smaller radius of a round up to `kappa` ahead of the candidate's; None is unlimited.
    """

    name = "pe"
    variants: ClassVar[tuple[type, ...]] = (KnownReference,)
    needs_horizon = True
    allows_gaussian = True
    _replans = True
    _state: ClassVar[tuple[str, ...]] = ("rounds", "reference", "candidate", "chosen", "history")

    def start(self, kappa: int | None = 0) -> None:
        self.schedule = [list(entry) for entry in schedule(self.horizon, self.sigma)]
        self.kappa = len(self.schedule) if kappa is None else whole_number("kappa", kappa, low=0)
        self.rounds = np.zeros(len(self.arms), dtype=np.int64)
        self.reference = len(self.arms) - 1
        self.candidate = 0
        self.chosen: int | None = None
        self.history: list[list[Any]] = []

    def next_block(self) -> Block:
        arm, reference = self.candidate, self.reference
        if self.chosen is None and (arm == reference or self.rounds[arm] == len(self.schedule)):
            self.chosen = reference  # No cheaper arm is left, or no round.
        if self.chosen is not None:
            return self.chosen, FOREVER

        # Step 1: pull the arm, then the reference, up to their quotas.
        w = self.rounds.item(arm)
        reference_round = min(self.rounds.item(reference), w + self.kappa, len(self.schedule) - 1)
        quotas = np.zeros(len(self.arms), dtype=np.int64)
        quotas[arm], radius = self.schedule[w]
        quotas[reference], reference_radius = self.schedule[reference_round]
        if block := self._fill(quotas):
            return block

        means, g = self.means.tolist(), self.constraint.factor
        low, high = means[arm] - radius, means[arm] + radius
        bar_low, bar_high = g * (means[reference] - reference_radius), g * (means[reference] + reference_radius)
        if bar_high < low:  # Step 2: the arm is surely feasible.
            verdict, self.chosen = "accepted", arm
        elif high < bar_low:  # Step 3: it is surely not.
            verdict, self.candidate = "eliminated", arm + 1
        else:  # Step 4: look closer.
            verdict, self.rounds[arm] = "undecided", w + 1
            self.rounds[reference] = max(self.rounds[reference], w + 1)
        self.history.append([int(self.sent.sum()), self.arms[arm], w, low, high, bar_low, bar_high, verdict])
        return self.candidate, 1

    def _fill(self, quotas: np.ndarray) -> Block | None:
        """The pulls that the cheapest arm under its quota lacks, or None if every quota is met."""
        if self._server.is_behind():
            return self._server.fill(quotas)
        arm = int((self.sent < quotas).argmax())
        missing = quotas.item(arm) - self.sent.item(arm)
        return (arm, missing) if missing > 0 else self.least_sent_below(quotas)

    def verdicts(self) -> pd.DataFrame:
        """Every comparison with the reference so far: the arm's interval, the threshold's interval and the verdict."""
        columns = ["t", "arm", "round", "low", "high", "threshold_low", "threshold_high", "verdict"]
        return pd.DataFrame(self.history, columns=columns)

    def statuses(self) -> list[str]:
        words = ["eliminated" if arm < self.candidate else "untested" for arm in range(len(self.arms))]
        words[self.candidate] = "under test" if self.chosen is None else "undecided"
        words[self.reference] = "reference"
        if self.chosen is not None:
            words[self.chosen] = "chosen"
        return words


class PECS(PE):
    """Identify the best arm by successive elimination, then run PE against it, keeping every sample and round."""

    name = "pe-cs"
    variants = (SubsidizedBest,)
    _state = (*PE._state, "active", "searching")

    def start(self, kappa: int | None = 0) -> None:
        super().start(kappa)
        self.active = np.ones(len(self.arms), dtype=bool)
        self.searching = True

    def next_block(self) -> Block:
        while self.searching:
            current_round = self.rounds.item(self.active.argmax())  # The active arms share one.
            if current_round == len(self.schedule):
                self._end_search()
                break
            quota, radius = self.schedule[current_round]
            if block := self._fill(self.active * quota):
                return block
            means = self.means
            self.active &= means + radius > means[self.active].max() - radius
            if self.active.sum() > 1:
                self.rounds[self.active] += 1
            else:
                self._end_search()
        return super().next_block()

    def _end_search(self) -> None:
        self.reference = int(np.where(self.active, self.means, -np.inf).argmax())
        self.searching = False

    def statuses(self) -> list[str]:
        if self.searching:
            return ["may be best" if active else "not best" for active in self.active]
        return super().statuses()


class AsymmetricPE(PE):
    """PE in which the reference keeps the highest round that it has reached."""

    name = "pe-asym"

    def start(self, kappa: int | None = None) -> None:
        super().start(kappa)


class AsymmetricPECS(PECS):
    """PE-CS in which the best arm may be up to five rounds ahead of the candidate."""

    name = "pe-cs-asym"

    def start(self, kappa: int | None = 5) -> None:
        super().start(kappa)
