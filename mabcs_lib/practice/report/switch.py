"""A verdict, seen from the model in use: whether to switch, to what, and in which units to say so."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...checks import Arm, InputError, real_number, whole_number
from ...files.origins import Log, Origin
from ...instance import Instance
from ..own_file import OwnFile, constraint_from
from ..verdicts.sentences import amount
from ..verdicts.verdict import decide

FEW_TASKS = 10  # A category with fewer gets no range.
ALARM = 3  # Standard errors by which a loss must pass the margin. It is high, since there are many categories.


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

    def __init__(
        self,
        own: OwnFile,
        reference: Arm | None = None,
        alpha: float = 0.1,
        points: float | None = None,
        threshold: float | None = None,
        delta: float = 0.01,
        volume: float | str = 1_000_000,
        currency: str | None = None,
    ) -> None:
        models = own.arms
        if models.trials is None:
            remedy = own.spell({"trials": "n"})
            raise InputError(f"the page needs the number of tasks behind each score. Name its column, as in {remedy}")
        self.own = own
        self.reference = reference
        self.currency = currency
        self.volume = whole_number("volume", volume)

        # What losses are measured from, and in which unit.
        self.present = _model_in_use(models, reference)
        self.is_fixed = threshold is not None
        self.baseline = _baseline(models, self.present, threshold)
        self.in_points = points is not None and not self.is_fixed
        self.scale = self.baseline if self.in_points else 1  # From a share of the baseline to the page's unit.
        if self.in_points:
            most_points = 99.999 * self.baseline  # Just short of the whole score.
            alpha = real_number("points", points, 0, most_points) / 100 / self.baseline

        constraint = constraint_from(models, alpha, reference, threshold)
        self.margin = 1 - constraint.factor
        self.verdict = decide(models, constraint, delta)
        self.table = self._table()
        self.present_fails = self.table["loss"][self.present] > 0
        self.answer, self.candidate = self._answer()
        self.shared = _tasks_of_all(models.origin, self.verdict.arms)
        self.is_like_for_like = self.verdict.paired or self.shared == self.table["trials"].min()

    def _table(self) -> pd.DataFrame:
        table = self.verdict.table.set_index("arm")
        table["loss"] = 1 - table["mean"] / self.baseline
        table["bill"] = self.volume * table["cost"]
        if self.verdict.withheld:
            table[["loss", "worst_loss"]] = np.nan
        elif self.is_fixed:  # Then the worst loss is how far an interval reaches below the threshold.
            table["worst_loss"] = (1 - table["low"] / self.baseline).clip(lower=0)
        else:  # To keep the model in use loses nothing, even if another is truly the best.
            table.loc[self.present, ["worst_loss", "safe"]] = (0, True)
        return table

    def _answer(self) -> tuple[str, Arm | None]:
        verdict = self.verdict
        cheaper = self.table[self.table["cost"] < self.table["cost"][self.present]]
        if verdict.withheld:
            return "cannot tell", None
        if verdict.safe in cheaper.index:
            return "yes", verdict.safe
        if verdict.arm in cheaper.index:
            passes_one_look = cheaper["one_look_loss"][verdict.arm] <= self.margin
            return ("probably" if passes_one_look else "not yet"), verdict.arm
        if self.present_fails:
            return "fails", None
        if cheaper.empty:
            return "cheapest", None
        if (cheaper["status"] == "ruled out").all():
            return "no", None
        return "too few", None

    def loss(self, share: float) -> str:
        """A share of the baseline, in the page's one unit for losses."""
        if np.isnan(share):
            return "–"
        return f"{round(100 * share * self.scale, 2):z.3g}{' points' if self.in_points else '%'}"

    def money(self, money: float) -> str:
        """An amount, after the currency if there is one."""
        currency = str(self.currency or "")
        return (f"{currency} " if currency.isalpha() else currency) + amount(money)


def _model_in_use(models: Instance, reference: Arm | None) -> Arm:
    """The reference, or else the model that scored best."""
    gates = constraint_from(models, 0, reference, None).gates(models.names)
    return models.names[gates][models.means[gates].argmax()]


def _baseline(models: Instance, present: Arm, threshold: float | None) -> float:
    """The score from which losses are measured."""
    if threshold is None:
        score = models.means[models.names.index(present)]
        source = f"reference, {present!r},"
    else:
        score = real_number("threshold", threshold, 0, 1)
        source = "threshold"
    if score == 0:
        raise InputError(f"losses are measured from the score of the {source} so that must be above 0")
    return score


def _tasks_of_all(origin: Origin, models: Sequence[Arm]) -> int | None:
    """How many tasks all of these models ran, or None if the file does not say."""
    if origin.tasks is None:
        has_unshared_ids = isinstance(origin, Log) and origin.has_ids
        return 0 if has_unshared_ids else None
    theirs = origin.tasks[origin.tasks["arm"].isin(models)]
    models_a_task = theirs["task"].value_counts()
    return int((models_a_task == len(models)).sum())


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
    if switch.verdict.paired:
        both = new.merge(old[["task", "reward"]], on="task", suffixes=("", "_old"))
        drops = (both["reward_old"] - both["reward"]).groupby(both["category"])
        old_rewards = both.groupby("category")["reward_old"]
        tasks = drops.size()
        gap = drops.mean()
        variance = drops.var(ddof=0) / tasks
    else:
        new_rewards = new.groupby("category")["reward"]
        old_rewards = old.groupby("category")["reward"]
        tasks = new_rewards.size()
        gap = old_rewards.mean() - new_rewards.mean()
        variance = new_rewards.var(ddof=0) / tasks + old_rewards.var(ddof=0) / old_rewards.size()
    variance += 1 / tasks**2  # This keeps a few like outcomes from looking exact.

    whole = switch.baseline if switch.in_points else old_rewards.mean().replace(0, np.nan)
    table = pd.DataFrame({"tasks": tasks, "loss": gap / whole, "error": np.sqrt(variance) / whole}).dropna()
    table["is_alarming"] = table["loss"] - ALARM * table["error"] > switch.margin
    table["is_large"] = (table["tasks"] >= FEW_TASKS) & (table["error"] < 0.5)
    return table.sort_values(["is_large", "loss"], ascending=False)
