"""Signs that an evaluation was not fair. No test can show that one was. Notebook 13 lists them, with their remedies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from ...checks import Arm
from ...files.headers import Columns, Spelling, as_keywords
from ...files.origins import Live, Log, Lost, Origin
from .proofs import Tasks

# Two figures differ if chance cannot explain their gap, and if it is large enough to matter.
STANDARD_ERRORS = 5
LEAST_GAP = 0.01
LEAST_GAP_IN_TRAFFIC = 0.1  # In the shares of a category, or of the live pulls that are answered.
MOST_EXTRA_ROWS = 1.1  # One arm's rows a task, over another's.
LEAST_PART = 30  # The mean of fewer tasks shows nothing: one failure among them may be many standard errors.


class Caveat(NamedTuple):
    """Something that a verdict rests on."""

    text: str
    withholds: bool = False  # Whether the data shows a bias, so that nothing is proven.
    allows_stopping: bool = False
    columns: Columns | None = None  # To name, as the remedy that ends the text.

    def worded(self, spell: Spelling = as_keywords) -> str:
        """The text, with its remedy as the reader would write it."""
        return f"{self.text} {spell(self.columns)}." if self.columns else self.text


def find_caveats(origin: Origin, arms: Sequence[Arm], tasks: Tasks | None, paired: bool = False) -> list[Caveat]:
    """The caveats on a verdict among these arms, gravest first. For the page's sake, none says arm or trial."""
    if isinstance(origin, Lost):
        text = "This comes from a saved result, which does not record how its rewards came about. Use the log itself."
        return [Caveat(text, withholds=True)]
    found: list[Caveat] = []
    if isinstance(origin, Log) and origin.rows_a_task is not None:
        found += _uneven_rows(origin.rows_a_task[list(arms)])
    if isinstance(origin, Log) and origin.task_column and not tasks:
        text = (
            f"The column {origin.task_column!r} repeats values under one name, so rows may not be separate tasks."
            " If it holds categories, name it as the category. If it holds tasks, say so:"
        )
        found.append(Caveat(text, withholds=True, columns={"task": origin.task_column}))
    if isinstance(origin, Log):
        found += _ungraded(origin, arms)
    if isinstance(origin, Live):
        found += _unanswered(origin, arms)
    if tasks:
        found += [*_gaps(tasks, arms), *_retries(tasks, arms), *_unlike_tries(tasks, arms)]
    if origin.categories is not None and not paired:
        found += _routing(origin.categories, arms)
    return sorted(found, key=lambda caveat: not caveat.withholds)


def _differ(gap: ndarray, variance: ndarray, least: float = LEAST_GAP) -> ndarray:
    return (abs(gap) > least) & (gap**2 > STANDARD_ERRORS**2 * variance)


def _means_differ(gaps: ndarray, sizes: ndarray | int, variances: ndarray) -> ndarray:
    """Whether each arm's gap in means, on a part of its tasks, is a real one."""
    return (sizes >= LEAST_PART) & _differ(gaps, variances / sizes)


def _shares_differ(parts: ndarray, wholes: ndarray, least: float) -> bool:
    """Whether some two arms' shares differ."""
    shares = parts / wholes
    for arm in range(len(shares)):
        pooled = (parts + parts[arm]) / (wholes + wholes[arm])
        variance = pooled * (1 - pooled) * (1 / wholes + 1 / wholes[arm])
        if _differ(shares - shares[arm], variance, least).any():
            return True
    return False


def _routing(rewards: pd.DataFrame, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Requests may have been routed by their kind."""
    counts = rewards.groupby(["category", "arm"]).size().unstack(fill_value=0)[list(arms)]
    totals = counts.sum()
    shares = counts / totals
    for category, row in shares[shares.max(axis=1) > LEAST_GAP_IN_TRAFFIC].iterrows():  # No other can differ.
        if _shares_differ(counts.loc[category].to_numpy(), totals.to_numpy(), LEAST_GAP_IN_TRAFFIC):
            text = (
                f"The category {category} is {row.max():.0%} of the tasks of {row.idxmax()}, but {row.min():.0%} of "
                f"those of {row.idxmin()}. Run them on the same tasks, or decide for each category apart."
            )
            yield Caveat(text, withholds=True)
            return


def _ungraded(log: Log, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Rewards that are missing may be the bad ones."""
    rows = log.rows[list(arms)].to_numpy()
    graded = log.graded[list(arms)].to_numpy()
    if all(graded == rows):
        return
    is_biased = _shares_differ(graded, rows, LEAST_GAP)
    text = f"{(rows - graded).sum():,} of {rows.sum():,} rows are ungraded."
    if is_biased:
        text += _least_and_most_rewarded(pd.Series(graded / rows, arms))
    text += " If those are failures, score them 0, as with fillna(0). If they were left out at random, drop them."
    yield Caveat(text, is_biased)


def _unanswered(traffic: Live, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Rewards that have not come may be the bad ones."""
    if not traffic.unanswered.any():
        return
    is_pulled = traffic.pulls > 0
    pulls = traffic.pulls[is_pulled]
    answered = pulls - traffic.unanswered[is_pulled]
    is_biased = _shares_differ(answered, pulls, LEAST_GAP_IN_TRAFFIC)
    text = f"{traffic.unanswered.sum():,} of {pulls.sum():,} pulls are unanswered."
    if is_biased:
        text += _least_and_most_rewarded(pd.Series(answered / pulls, pd.Index(arms)[is_pulled]))
    text += (
        " Failures that come later than successes flatter an arm until they arrive, and the counts show only some"
        " such cases. Wait for them, and report a timeout as 0."
    )
    yield Caveat(text, is_biased)


def _least_and_most_rewarded(shares: pd.Series) -> str:
    return (
        f" {shares.idxmin()} has a reward for {shares.min():.0%} of its own,"
        f" and {shares.idxmax()} for {shares.max():.0%}."
    )


def _gaps(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """The tasks that an arm skipped may be the hard ones."""
    counts = tasks.counts
    if counts.min() == tasks.total:
        return
    text = f"Not all ran the same tasks: {arms[counts.argmin()]} ran {counts.min():,} of {tasks.total:,}."
    if counts.sum() == tasks.total:
        yield Caveat(
            f"{text} They share none, so nothing shows that their tasks were alike. Run them on the same ones."
        )
        return
    _, means, variances = _moments(tasks.table)
    for other in range(len(arms)):
        shared, sums = tasks.shared_with(other)
        sizes = np.maximum(shared, 1)
        part_means = sums / sizes
        is_fuller = counts >= counts[other]
        is_biased = is_fuller & _means_differ(part_means - means, sizes, variances)
        if is_biased.any():
            arm = is_biased.argmax()
            text += (
                f" {arms[arm]} scores {part_means[arm]:.3f} on the {shared[arm]:,} that it shares with"
                f" {arms[other]}, but {means[arm]:.3f} on all of its own. Run each on the tasks that it lacks."
            )
            yield Caveat(text, withholds=True)
            return
    text += (
        " Dropping some from later runs, as advised, makes such gaps. They are fair unless a task was skipped for"
        " being hard, or left blank because it failed."
        " A task-by-task proof uses only the shared tasks, so it may disagree with the means, which use all."
    )
    yield Caveat(text, allows_stopping=True)


def _retries(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """The tasks that were tried again may be the ones that failed."""
    table = tasks.table
    has_fewest = table["tries"] == table.groupby("arm")["tries"].transform("min")
    if has_fewest.all():
        return
    sizes, part_means, _ = _moments(table[has_fewest])
    counts, means, variances = _moments(table)
    is_biased = _means_differ(part_means - means, sizes, variances)
    arm = int(np.argmax(is_biased if is_biased.any() else sizes < counts))
    text = (
        f"Tasks have unequal numbers of tries: {arms[arm]} scores {part_means[arm]:.3f} on the {sizes[arm]:,.0f} with "
        f"the fewest, and {means[arm]:.3f} on all {counts[arm]:,.0f}. If failures were retried, keep one row a task: "
        "the first try, or the last with the cost of them all."
    )
    yield Caveat(text, bool(is_biased.any()))


def _uneven_rows(rows_a_task: pd.Series) -> Iterator[Caveat]:
    """Several rows of one task may be tries, an agent's calls or a stale run, and each needs another sum."""
    if rows_a_task.max() > MOST_EXTRA_ROWS * rows_a_task.min():
        text = (
            f"{rows_a_task.idxmax()} has {rows_a_task.max():.3g} rows a task, but {rows_a_task.idxmin()} has "
            f"{rows_a_task.min():.3g}. Make one row of each task, from by = log.groupby(['task', 'arm']). "
            "For an agent's calls or for retries: by.agg({'reward': 'last', 'cost': 'sum'}). "
            "For a run that was resumed: by.last(). For separate tries: by[['reward', 'cost']].mean()."
        )
        yield Caveat(text, withholds=True)


def _unlike_tries(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Tries of one task are alike. Rows that are not may be metrics, filters or retries."""
    for arm, rows in tasks.table[tasks.table["tries"] > 1].groupby("arm"):
        changes = rows["last"] - rows["first"]
        if _means_differ(changes.mean(), len(changes), changes.var(ddof=0)):
            text = (
                f"On {len(rows):,} tasks with several rows, {arms[arm]} scores {rows['first'].mean():.3f} in the first "
                f"and {rows['last'].mean():.3f} in the last. They may be metrics, filters or retries, and not like "
                "tries. Keep the one row of each task that counts."
            )
            yield Caveat(text, withholds=True)
            return


def _moments(table: pd.DataFrame) -> ndarray:
    """Each arm's number of these tasks, its mean on them and its variance."""
    rewards = table.groupby("arm")["reward"]
    return np.array([rewards.size(), rewards.mean(), rewards.var(ddof=0)])
