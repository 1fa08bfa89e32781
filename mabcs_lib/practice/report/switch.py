"""A verdict, seen from the model in use: whether to switch, to what, and in which units to say so."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...checks import Arm, InputError, real_number, whole_number
from ...files.origins import Log
from ..own_file import OwnFile, constraint_from
from ..verdicts.sentences import amount
from ..verdicts.verdict import decide

FEW_TASKS = 10  # A category with fewer gets no range.
ALARM = 3  # Standard errors by which a loss must pass the margin. It is high, since there are many categories.


@dataclass
class Switch:
    """The arguments are a reader's file and notebook 16's parameters.

    Attributes:
        present: The model in use, or else the one that scored best.
        baseline: The score from which losses are measured: that model's, or a fixed threshold.
        table: The verdict's table by model, with each one's observed `loss` and monthly `bill`.
        answer: "cannot tell", "yes", "probably", "not yet", "fails", "cheapest", "no" or "too few".
        shared: The tasks that all the models ran, or None if the file does not name its tasks.
        candidate: The cheaper model that the answer is about, or None.
    """

    own: OwnFile
    reference: Any = None
    alpha: Any = 0.1
    points: Any = None
    threshold: Any = None
    delta: Any = 0.01
    volume: Any = 1_000_000
    currency: Any = None

    def __post_init__(self) -> None:
        models = self.own.arms
        if models.trials is None:
            remedy = self.own.spell({"trials": "n"})
            raise InputError(f"the page needs the number of tasks behind each score. Name its column, as in {remedy}")
        scores = models.to_frame().set_index("arm")["mean"]
        gates = constraint_from(models, 0, self.reference, None).gates(models.names)
        self.present: Arm = scores.iloc[gates].idxmax()
        self.is_fixed = self.threshold is not None
        baseline = real_number("threshold", self.threshold, 0, 1) if self.is_fixed else scores[self.present]
        self.baseline = baseline
        if not baseline:
            source = "threshold" if self.is_fixed else f"reference, {self.present!r},"
            raise InputError(f"losses are measured from the score of the {source} so that must be above 0")

        self.in_points = self.points is not None and not self.is_fixed
        self.scale = baseline if self.in_points else 1  # From a share of the baseline to the page's unit.
        if self.in_points:
            self.alpha = real_number("points", self.points, 0, 99.999 * baseline) / 100 / baseline
        constraint = constraint_from(models, self.alpha, self.reference, self.threshold)
        self.verdict = verdict = decide(models, constraint, self.delta)
        self.margin = 1 - constraint.factor

        self.volume = whole_number("volume", self.volume)
        table = verdict.table.set_index("arm")
        self.table = table = table.assign(loss=1 - table["mean"] / baseline, bill=self.volume * table["cost"])
        if verdict.withheld:
            table[["loss", "worst_loss"]] = np.nan
        elif self.is_fixed:  # Then the worst loss is how far an interval reaches below the threshold.
            table["worst_loss"] = (1 - table["low"] / baseline).clip(lower=0)
        else:  # To keep the model in use loses nothing, even if another is truly the best.
            table.loc[self.present, ["worst_loss", "safe"]] = (0, True)
        self.present_fails = table["loss"][self.present] > 0
        self.answer, self.candidate = self._answer()

        self.shared = 0 if isinstance(models.origin, Log) and models.origin.has_ids else None
        if (tasks := models.origin.tasks) is not None:
            self.shared = (tasks["task"][tasks["arm"].isin(table.index)].value_counts() == len(table)).sum()
        self.is_like_for_like = verdict.paired or self.shared == table["trials"].min()

    def _answer(self) -> tuple[str, Arm | None]:
        verdict = self.verdict
        cheaper = self.table[self.table["cost"] < self.table["cost"][self.present]]
        if verdict.withheld:
            return "cannot tell", None
        if verdict.safe in cheaper.index:
            return "yes", verdict.safe
        if verdict.arm in cheaper.index:
            return "probably" if cheaper["one_look_loss"][verdict.arm] <= self.margin else "not yet", verdict.arm
        if self.present_fails:
            return "fails", None
        if cheaper.empty:
            return "cheapest", None
        return "no" if (cheaper["status"] == "ruled out").all() else "too few", None

    def loss(self, share: float) -> str:
        """A share of the baseline, in the page's one unit for losses."""
        if np.isnan(share):
            return "–"
        return f"{round(100 * share * self.scale, 2):z.3g}{' points' if self.in_points else '%'}"

    def money(self, money: float) -> str:
        """An amount, after the currency if there is one."""
        currency = str(self.currency or "")
        return (f"{currency} " if currency.isalpha() else currency) + amount(money)


def by_category(switch: Switch) -> pd.DataFrame:
    """A row a category, worst first: `tasks`, the `loss` and its standard `error`, and whether it `is_alarming`.

    These are ordinary estimates, and prove nothing. A category comes last unless it `is_large` enough for a range.
    In per cent, a loss is a share of the category's own score. The table is empty if there is nothing to compare.
    """
    rows = switch.own.arms.origin.categories
    if rows is None or switch.candidate is None:
        return pd.DataFrame({"is_alarming": []}, dtype=bool)
    new = rows[rows["arm"] == switch.candidate]
    old = new.assign(reward=switch.baseline) if switch.is_fixed else rows[rows["arm"] == switch.present]
    if switch.verdict.paired:  # Then the candidate's rewards become its gains, task by task.
        new = new.merge(old[["task", "reward"]], on="task", suffixes=("", "_old"))
        old = new.assign(reward=new["reward_old"])
        new["reward"] -= old["reward"]
    own, usual = (side.groupby("category")["reward"] for side in (new, old))

    gap = -own.mean()
    variance = (own.var(ddof=0) + 1 / own.size()) / own.size()  # The 1/n keeps a few like outcomes from looking exact.
    if not switch.verdict.paired:
        gap += usual.mean()
        variance += usual.var(ddof=0) / usual.size()
    whole = switch.baseline if switch.in_points else usual.mean().replace(0, np.nan)
    table = pd.DataFrame({"tasks": own.size(), "loss": gap / whole, "error": np.sqrt(variance) / whole}).dropna()
    table["is_alarming"] = table["loss"] - ALARM * table["error"] > switch.margin
    table["is_large"] = (table["tasks"] >= FEW_TASKS) & (table["error"] < 0.5)
    return table.sort_values(["is_large", "loss"], ascending=False)
