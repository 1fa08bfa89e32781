"""A verdict, seen from the model in use: whether to switch, to what, and in which units to say so."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...checks import Arm, InputError, real_number, whole_number
from ...constraints import SLACK
from ...files.headers import missing_trials
from ...files.origins import Log, Origin
from ...instance import Instance
from ..own_file import OwnFile, constraint_from
from ..verdicts.caveats import Caveat, fair_gaps, tasks_lacking
from ..verdicts.proofs import Tasks
from ..verdicts.sentences import amount
from ..verdicts.verdict import decide

MOST_ROWS = 10  # In a table, so that the page fits one sheet.
MOST_NEAREST = 3  # The cheaper models that are named when none will do.


class Switch:
    """The arguments are a reader's file and notebook 16's parameters.

    Attributes:
        present: The model in use, or else the one that scored best.
        baseline: The score from which losses are measured: that model's, or a fixed threshold.
        table: The verdict's table by model, with each one's monthly `bill` and observed `loss`. That is from its
            `score`, `against` the baseline, on so many `tasks`. In a paired verdict they are those that it shares with
            the model in use.
        answer: "cannot tell", "yes", "probably", "not yet", "fails", "cheapest", "no" or "too few".
        shared: The tasks that all the models ran, or None if the file does not name its tasks.
        candidate: The cheaper model that the answer is about, or None.
        advised: The model that the answer names in place of the one in use. It may cost more, if that one fails.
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
            error = missing_trials("the page needs the number of tasks behind each score.", models.origin)
            raise InputError(f"{error.lead} {own.spell(error.columns)}")
        self.own = own
        self.reference = reference
        self.currency = currency
        self.volume = whole_number("volume", volume)

        # What losses are measured from, and in which unit.
        self.present = _model_in_use(models, reference)
        self.is_fixed = threshold is not None
        self.baseline = _baseline(models, self.present, threshold)
        self.measure = "shortfall" if self.is_fixed else "loss"
        self.in_points = points is not None and not self.is_fixed
        self.scale = self.baseline if self.in_points else 1  # From a share of the baseline to the page's unit.
        if self.in_points:
            most_points = 99.999 * self.baseline  # Just short of the whole score.
            alpha = real_number("points", points, 0, most_points) / 100 / self.baseline

        constraint = constraint_from(models, alpha, reference, threshold)
        self.margin = 1 - constraint.factor
        self.verdict = decide(models, constraint, delta)
        self.table = self._table()
        self.present_looks_short = self.is_fixed and self.table["loss"][self.present] > SLACK
        self.answer, self.candidate = self._answer()
        self.advised = self.verdict.arm if self.answer == "fails" else self.candidate

        if self.candidate is not None and self.verdict.paired:  # Show the two on the same tasks.
            self.table.loc[self.present, "score"] = self.table["against"][self.candidate]

        # What the answer rests on.
        self.shared = _tasks_of_all(models.origin, self.verdict.arms)
        self.lacking = self._lacking()
        self.assumes_random_tasks = self._assumes_random_tasks()
        self.caveats = self._caveats()
        self.has_grave_caveat = any(not (caveat.allows_stopping or caveat.is_about_gaps) for caveat in self.caveats)

    def _table(self) -> pd.DataFrame:
        table = self.verdict.table.set_index("arm")
        table["bill"] = self.volume * table["cost"]
        tasks = self.verdict.findings.tasks
        if tasks is not None and self.verdict.paired:
            table[["tasks", "score", "against"]] = _on_shared_tasks(tasks, self._position(self.present))
        else:
            table = table.assign(tasks=table["trials"], score=table["mean"], against=self.baseline)
        whole = self.baseline if self.in_points else table["against"].replace(0, np.nan)
        table["loss"] = (table["against"] - table["score"]) / whole

        if self.verdict.withheld:
            table[["loss", "worst_loss"]] = np.nan
        elif self.is_fixed:  # Then the worst loss is how far an interval reaches below the threshold.
            table["worst_loss"] = (1 - table["low"] / self.baseline).clip(lower=0)
        else:  # To keep the model in use loses nothing, even if another is truly the best.
            table.loc[self.present, ["worst_loss", "safe"]] = (0, True)
        return table

    def _position(self, model: Arm) -> int:
        return self.verdict.arms.index(model)

    def _cheaper(self) -> pd.DataFrame:
        return self.table[self.table["cost"] < self.table["cost"][self.present]]

    def _answer(self) -> tuple[str, Arm | None]:
        """The first answer that applies, with the cheaper model that it is about."""
        verdict = self.verdict
        proven = verdict.safe  # The cheapest model that is proven good enough.
        cheaper = self._cheaper()
        if verdict.withheld:
            return "cannot tell", None
        if proven in cheaper.index:
            return "yes", proven
        if verdict.arm in cheaper.index:
            # That is a weaker proof, which holds only if the number of tasks was fixed beforehand.
            passes_one_look = cheaper["one_look_loss"][verdict.arm] <= self.margin
            return ("probably" if passes_one_look else "not yet"), verdict.arm
        if self.is_fixed and self.table["status"][self.present] == "ruled out":
            return "fails", None
        if self.present_looks_short:
            return "too few", None  # To tell whether the model in use fails.
        if cheaper.empty:
            return "cheapest", None
        if (cheaper["status"] == "ruled out").all():
            return "no", None
        return "too few", None  # To rule out every cheaper model.

    def _lacking(self) -> int:
        """How many tasks of the model in use the advised one is known to lack. A small gap counts as 0."""
        if self.advised is None or self.shared is None:
            return 0
        tasks = self.verdict.findings.tasks
        if tasks is None:  # The file has ids, and the models share none.
            return self.table["trials"][self.present]
        return tasks_lacking(tasks, self._position(self.advised), self._position(self.present))

    def _assumes_random_tasks(self) -> bool:
        """Whether only the reader can know that the models met the same kind of task."""
        if self.answer in ("cannot tell", "cheapest") or len(self.table) == 1:
            return False
        if self.shared is None:
            return True
        if self.advised is not None:
            return self.lacking > 0
        return not self.verdict.paired and self.shared < self.table["trials"].min()

    def _caveats(self) -> list[Caveat]:
        """The verdict's, but with any gaps seen from the advised model, which may not be the verdict's own pick."""
        findings = self.verdict.findings
        if findings.tasks is None or findings.withheld:
            return list(findings.caveats)
        advised = None if self.advised is None else self._position(self.advised)
        gaps = fair_gaps(findings.tasks, findings.arms, advised, replaced=self._position(self.present))
        return [*(caveat for caveat in findings.caveats if not caveat.is_about_gaps), *gaps]

    def nearest_cheaper(self) -> list[Arm]:
        """The few cheaper models that lose least, nearest first."""
        return list(self._cheaper()["loss"].dropna().nsmallest(MOST_NEAREST).index)

    def tasks_a_model(self) -> str:
        """How many tasks the models ran, in words that are true of each."""
        fewest, most = self.table["trials"].min(), self.table["trials"].max()
        span = count_of_tasks(most) if fewest == most else f"{fewest:,} to {count_of_tasks(most)}"
        return f"{span} a model"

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


def _on_shared_tasks(tasks: Tasks, present: int) -> np.ndarray:
    """A row a model: the tasks that it shares with the one at this position, and the score of each on them."""
    rows = tasks.table.assign(against=tasks.of_arm(present)[tasks.numbers]).dropna(subset="against")
    by_model = rows.groupby("arm")
    return np.column_stack([by_model.size(), by_model["reward"].mean(), by_model["against"].mean()])


def _tasks_of_all(origin: Origin, models: Sequence[Arm]) -> int | None:
    """How many tasks all of these models ran, or None if the file does not say."""
    if origin.tasks is None:
        return 0 if isinstance(origin, Log) and origin.shares_no_task else None
    theirs = origin.tasks[origin.tasks["arm"].isin(models)]
    models_a_task = theirs["task"].value_counts()
    return int((models_a_task == len(models)).sum())


def count_of_tasks(count: float) -> str:
    """As in "1 task" or "2,000 tasks"."""
    return "1 task" if count == 1 else f"{count:,.0f} tasks"


def out_of_100(score: float) -> str:
    """A mean reward, as the page shows it."""
    return f"{100 * score:.1f}"
