"""The one-page report of notebook 16."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..paper.checks import Arm, whole_number
from ..use.verdicts.decide import decide
from ..use.verdicts.sentences import notes
from .helpers import percent
from .own_file import OwnFile, as_parameter, constraint_from

MOST_ROWS = 10
FEW_TASKS = 20  # A smaller category is shown only if there is no other.


def amount(money: float) -> str:
    """A sum of money, for a sentence."""
    return f"{money:,.0f}" if abs(money) >= 100 else f"{money:.3g}"


@dataclass
class Report:
    """A verdict, seen from the model in use. The arguments are notebook 16's parameters."""

    own: OwnFile
    reference: Any
    alpha: Any
    points: Any
    threshold: Any
    delta: Any
    volume: Any

    def __post_init__(self) -> None:
        models = self.own.arms
        self.requests = whole_number("volume", self.volume)
        scores = models.to_frame().set_index("arm")
        gates = constraint_from(models, self.alpha, self.reference, None).gates(models.names)
        self.present: Arm = scores.iloc[gates]["mean"].idxmax()
        self.baseline = float(scores.loc[self.present, "mean"] if self.threshold is None else self.threshold)
        has_points = self.points is not None and self.threshold is None
        margin = float(self.points) / 100 / self.baseline if has_points else self.alpha
        self.verdict = decide(models, constraint_from(models, margin, self.reference, self.threshold), self.delta)
        self.allowed = 1 - self.verdict.constraint.factor
        self.pick = self.verdict.arm
        self.is_a_change = self.pick not in (None, self.present) and not self.verdict.withheld

        table = self.verdict.table.set_index("arm")
        table["loss"] = 1 - table["mean"] / self.baseline
        if self.threshold is not None:  # Then the worst loss is how far an interval reaches below the threshold.
            table["worst_loss"] = 1.0 if self.verdict.withheld else (1 - table["low"] / self.baseline).clip(lower=0)
        self.table = table.assign(saving=self.requests * (scores.loc[self.present, "cost"] - table["cost"]))

    def _quality(self, share: float) -> str:
        return f"{100 * share:.3g}% ({100 * share * self.baseline:.3g} points)"

    def answer(self) -> str:
        """Whether to switch."""
        verdict, pick, present = self.verdict, self.pick, self.present
        if verdict.withheld:
            answer = "We cannot tell: the evaluation looks biased. See the caveats."
        elif pick is None:
            answer = "No: no model looks good enough."
        elif self.table.loc[pick, "saving"] < 0:
            answer = f"No: {present} looks too poor as it is. The cheapest model that looks good enough is {pick}."
        elif self.table.loc[pick, "saving"] == 0:
            answer = f"No: nothing cheaper than {present} {'is' if verdict.certain else 'looks'} good enough."
        elif self.table.loc[pick, "safe"]:
            answer = f"Yes: switch from {present} to {pick}. It is proven good enough."
        else:
            answer = f"Not yet: {pick} looks good enough to replace {present}, but that is not proven."
        if verdict.caveats and not verdict.withheld:
            answer += " Read the caveats first."
        if self.reference is None:
            answer += " (No model in use was named, so we take the one that scored best.)"
        return answer

    def details(self) -> list[str]:
        """What the switch saves, and what it may lose."""
        parts = []
        if self.is_a_change:
            row = self.table.loc[self.pick]
            direction = "saves" if row["saving"] >= 0 else "adds"
            seen = f"{self._quality(abs(row['loss']))} {'below' if row['loss'] > 0 else 'above'}"
            against = self.present if self.threshold is None else "the threshold"
            parts += [
                f"""On {self.requests:,} requests, switching {direction} {amount(abs(row["saving"]))} a month, in the
                file's unit of cost.""",
                f"""On {row["trials"]:,} trials, the pick scored {seen} {against}. At worst it loses
                {self._quality(row["worst_loss"])}, and we allow {self._quality(self.allowed)}.""",
            ]
        safe = self.verdict.safe
        if safe not in (None, self.pick) and self.table.loc[safe, "saving"] > 0:
            parts.append(f"{safe} is proven already, and saves {amount(self.table.loc[safe, 'saving'])} a month.")
        return parts

    def scores(self) -> pd.DataFrame:
        """The figures of the models that the text names."""
        named = [model for model in self.table.index if model in (self.pick, self.verdict.safe, self.present)]
        shares = self.table.loc[named, ["mean", "loss", "worst_loss"]].map("{:.1%}".format)
        shares = shares.set_axis(["score", "observed loss", "worst loss"], axis=1)
        return shares.assign(cost=self.table["cost"]).rename_axis(None)

    def next_step(self) -> tuple[str, pd.DataFrame | None]:
        """What to run next, and each model's part of the bill."""
        verdict = self.verdict
        if verdict.certain:
            return "Nothing: the answer is certain.", None
        if verdict.withheld:
            return "Mend the evaluation first, as the caveats say.", None
        to_test = self.table.loc[verdict.to_test]
        done = to_test["trials"].min()
        if verdict.paired and verdict.origin and (tasks := verdict.origin.tasks) is not None:
            done = (tasks.loc[tasks["arm"].isin(verdict.to_test), "task"].value_counts() == len(to_test)).sum()
        is_tie = verdict.trials_needed == math.inf
        more = 1000 if is_tie else max(verdict.trials_needed - done, 1)
        bills = (more * to_test["cost"]).rename("cost of the run").rename_axis(None)
        goal = "Only a further saving is in doubt. " if self.pick == verdict.safe and self.pick is not None else ""
        outlook = "That has about an even chance of settling it."
        if is_tie:
            outlook = "A score all but ties with the limit, so no run may settle it."
        words = f"""{goal}Run {len(bills)} of the models on the same {more:,} new tasks, at a cost of
        {amount(bills.sum())}. {outlook}"""
        if len(bills) > MOST_ROWS:
            others = pd.Series({f"{len(bills) - MOST_ROWS} more": bills.iloc[:-MOST_ROWS].sum()}, name=bills.name)
            bills = pd.concat([others, bills.iloc[-MOST_ROWS:]])
        return words, bills.to_frame()

    def caveats(self) -> list[str]:
        """What the answer rests on."""
        is_against_best = self.reference is None and self.threshold is None
        assumptions = f"""“Proven” and “at worst” hold at a risk of {percent(self.delta)}, if the tasks are like the
        real traffic, every model met the same kind of task, and the models do not change. Points are out of 100, at the
        observed scores. {"Worst losses are against whichever model is truly best." if is_against_best else ""}"""
        found = notes(self.verdict, as_parameter) or ["The data shows no sign of an unfair evaluation."]
        return [*found, *self.own.remarks, assumptions]

    def worst_categories(self, by_category: OwnFile) -> pd.DataFrame:
        """Where the pick does worst, from the same file with its categories named as the tasks."""
        origin: Any = by_category.arms.origin
        means = origin.tasks.pivot(index="task", columns="arm", values="reward")
        sizes = origin.tasks.pivot(index="task", columns="arm", values="tries")[self.pick]
        parts = pd.DataFrame({"trials": sizes, "in use": means[self.present], "the pick": means[self.pick]}).dropna()
        parts["points gained"] = 100 * (parts["the pick"] - parts["in use"])
        parts.index = origin.task_names[parts.index]
        large = parts[parts["trials"] >= FEW_TASKS]
        return (large if len(large) else parts).nsmallest(3, "points gained").astype({"trials": int})
