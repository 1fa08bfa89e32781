"""Signs that an evaluation was not fair. No test can show that one was. Notebook 13 lists them, with their remedies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from ...paper.checks import Arm
from ..files.advice import Columns, Spelling, as_keywords
from ..files.names import listed
from ..files.origin import Origin
from .by_task import Tasks

# Two figures differ if chance cannot explain their gap, and if it is large enough to matter.
STANDARD_ERRORS = 5
LEAST_GAP_IN_MEANS = 0.01
LEAST_GAP_IN_SHARES = 0.1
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
    """The caveats on a verdict among these arms. Notebook 16 shows them too, so they say neither arm nor trial."""
    found = [*_ungraded(origin, arms)]
    if tasks:
        found += [*_gaps(tasks, arms), *_retries(tasks, arms)]
    if origin.categories is not None and not paired:
        found += _routing(origin.categories, arms)
    for column, repeating_arms in origin.repeats:
        if repeating_arms.isdisjoint(arms):
            continue
        text = (
            f"The column {column!r} repeats a value under one name, but each row was counted as a task of its own. "
            "If it holds categories, name the column of tasks, or drop it. Otherwise name it:"
        )
        found.append(Caveat(text, withholds=True, columns={"task": column}))
    if free := [arm for arm in arms if arm in origin.free]:
        found.append(
            Caveat(f"Every logged cost of {listed(free)} is 0. Give the true price with costs={{name: price}}.")
        )
    return found


def _differ(gap: ndarray, variance: ndarray, least: float) -> ndarray:
    return (abs(gap) > least) & (gap**2 > STANDARD_ERRORS**2 * variance)


def _means_differ(part_means: ndarray, sizes: ndarray, means: ndarray, variances: ndarray) -> ndarray:
    """Whether each arm's mean on a part of its tasks differs from its mean on all."""
    return (sizes >= LEAST_PART) & _differ(part_means - means, variances / sizes, LEAST_GAP_IN_MEANS)


def _shares_differ(parts: ndarray, wholes: ndarray) -> bool:
    """Whether some two arms' shares differ."""
    shares = parts / wholes
    for arm in range(len(shares)):
        pooled = (parts + parts[arm]) / (wholes + wholes[arm])
        variance = pooled * (1 - pooled) * (1 / wholes + 1 / wholes[arm])
        if _differ(shares - shares[arm], variance, LEAST_GAP_IN_SHARES).any():
            return True
    return False


def _routing(rewards: pd.DataFrame, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Requests may have been routed by their kind."""
    counts = rewards[rewards["arm"].isin(arms)].groupby(["category", "arm"]).size().unstack(fill_value=0)
    totals = counts.sum()
    shares = counts / totals
    for category, row in shares[shares.max(axis=1) > LEAST_GAP_IN_SHARES].iterrows():  # No other can differ.
        if _shares_differ(counts.loc[category].to_numpy(), totals.to_numpy()):
            text = (
                f"The category {category} is {row.max():.0%} of the tasks of {row.idxmax()}, but {row.min():.0%} of "
                f"those of {row.idxmin()}. Run them on the same tasks, or decide for each category apart."
            )
            yield Caveat(text, withholds=True)
            return


def _ungraded(origin: Origin, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Rewards that are missing may be the bad ones."""
    used = [arm for arm in arms if origin.rows[arm]]
    rows = origin.rows[used].to_numpy()
    graded = origin.graded[used].to_numpy()
    shares = graded / rows
    if (shares == 1).all():
        return
    is_biased = _shares_differ(graded, rows)
    missing = "pulls are unanswered" if origin.is_live else "rows are ungraded"
    text = f"{(rows - graded).sum():,} of {rows.sum():,} {missing}."
    if is_biased:
        least, most = shares.argmin(), shares.argmax()
        text += (
            f" {used[least]} has a reward for {shares[least]:.0%} of its own, and {used[most]} for {shares[most]:.0%}."
        )
    if origin.is_live:
        text += (
            " Failures that come later than successes flatter an arm until they arrive, and the counts show only some"
            " such cases. Wait for them, and report a timeout as 0."
        )
    else:
        text += " If those are failures, score them 0, as with fillna(0). If they were left out at random, drop them."
    yield Caveat(text, is_biased)


def _gaps(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """The tasks that an arm skipped may be the hard ones."""
    fewest = tasks.counts.argmin()
    if tasks.counts[fewest] == tasks.total:
        return
    text = f"Not all ran the same tasks: {arms[fewest]} ran {tasks.counts[fewest]:,} of {tasks.total:,}."
    means, variances = _moments(tasks)
    for other in range(len(arms)):
        shared, sums = tasks.shared_with(other)
        sizes = np.maximum(shared, 1)
        is_fuller = tasks.counts >= tasks.counts[other]
        is_biased = is_fuller & _means_differ(sums / sizes, sizes, means, variances)
        if is_biased.any():
            arm = int(is_biased.argmax())
            text += (
                f" {arms[arm]} scores {sums[arm] / shared[arm]:.3f} on the {shared[arm]:,} that it shares with"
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
    least_tried = table[has_fewest].groupby("arm")["reward"]
    sizes = least_tried.size().to_numpy()
    part_means = least_tried.mean().to_numpy()
    means, variances = _moments(tasks)
    is_biased = _means_differ(part_means, sizes, means, variances)
    arm = int(np.argmax(is_biased if is_biased.any() else sizes < tasks.counts))
    text = (
        f"Tasks have unequal numbers of tries: {arms[arm]} scores {part_means[arm]:.3f} on the {sizes[arm]:,} with the "
        f"fewest, and {means[arm]:.3f} on all {tasks.counts[arm]:,}. If failures were retried, keep one row a task: "
        "the first try, or the last with the cost of them all."
    )
    yield Caveat(text, bool(is_biased.any()))


def _moments(tasks: Tasks) -> tuple[ndarray, ndarray]:
    """Each arm's mean and variance over all of its tasks."""
    rewards = tasks.table.groupby("arm")["reward"]
    return rewards.mean().to_numpy(), rewards.var(ddof=0).to_numpy()
