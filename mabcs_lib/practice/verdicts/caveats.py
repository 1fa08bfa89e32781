"""Signs that an evaluation was not fair. No test can show that one was. Notebook 13 lists them, with their remedies.

For the page's sake, no caveat says arm or trial. A line of pandas in one is for the reader's own table, called `log`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from ...checks import Arm
from ...files.headers import Columns, Spelling, as_keywords
from ...files.lookalikes import BLANK
from ...files.origins import Doubt, Live, Log, Lost, Origin, RivalKeys
from .differences import LEAST_GAP, LEAST_PART, means_differ, mixes_differ, part_differs_from_rest, shares_differ
from .proofs import Tasks

LEAST_GAP_IN_FLIGHT = 0.1  # In the shares of live pulls that are answered, while the others may only be late.
MOST_WAITS = 2  # Pulls cannot all be late if more are unanswered than so many times the longest wait.
MOST_EXTRA_ROWS = 1.1  # One arm's rows a task, over another's.
SMALL_GAP = 0.01  # The share of the tasks that an advised arm may lack without a condition.


class Caveat(NamedTuple):
    """Something that a verdict rests on."""

    text: str
    withholds: bool = False  # Whether the data shows a bias, or can be read in two ways, so that nothing is proven.
    allows_stopping: bool = False
    is_about_gaps: bool = False  # Whether it is that of `fair_gaps`, which depends on the arm that is advised.
    choices: Sequence[tuple[Columns, str]] = ()  # Columns that the reader may name, each with when that is right.

    def worded(self, spell: Spelling = as_keywords) -> str:
        """The text, with any choices as the reader would write them."""
        return " ".join([self.text, *(f"Use {spell(columns)} {when}." for columns, when in self.choices)])


def find_caveats(origin: Origin, arms: Sequence[Arm], tasks: Tasks | None) -> list[Caveat]:
    """The caveats on a verdict among these arms, gravest first, but for that of `fair_gaps`."""
    found: list[Caveat] = []
    if isinstance(origin, Lost):
        text = "This comes from a saved result, which does not record how its rewards came about. Use the log itself."
        found.append(Caveat(text, withholds=True))
    if isinstance(origin, Live):
        found += _unanswered(origin, arms)
    if isinstance(origin, Log):
        if origin.doubt is not None:
            found.append(_rows_in_doubt(origin.doubt, origin))
        found += _uneven_rows(origin, arms)
        found += _ungraded(origin, arms)
        found += _failed_calls(origin, arms)
    if tasks is not None:
        found += _unfair_gaps(tasks, arms)
        found += _retries(tasks, arms)
        found += _unlike_tries(tasks, arms)
    if origin.categories is not None:
        found += _unlike_mixes(origin.categories, arms)
    return sorted(found, key=lambda caveat: not caveat.withholds)


# What the rows are


def _rows_in_doubt(doubt: Doubt, log: Log) -> Caveat:
    """The readings of a log whose ids leave its tasks in doubt, and how to choose each."""
    if isinstance(doubt, RivalKeys):
        text = f"The columns {doubt.keys} each look like tasks, but they pair the rows differently."
        by_key = [({"task": column}, f"if rows with the same {column!r} are the same task") for column in doubt.keys]
        return Caveat(text, withholds=True, choices=[*by_key, ({"task": False}, "if the rows are separate requests")])
    text = (
        f"The column {doubt.repeating[0]!r} looks like tasks, but {doubt.repeats:,} of the {doubt.rows:,} rows of "
        f"{doubt.arm} repeat an earlier value in it. If they are runs at several settings, put the setting in the "
        "model's name."
    )
    choices: list[tuple[Columns, str]] = []
    for column in doubt.repeating:
        choices.append(({"task": column}, f"if rows with the same {column!r} are tries of one task, which count once"))
    for column in doubt.keys:
        choices.append(({"task": column}, f"if each {column!r} is a task of its own"))
    choices.append(({"task": False}, "if they are separate requests, which each count"))
    if log.categories is None:
        choices.append(({"category": BLANK}, "if a column has categories, as when ids restart in each"))
    return Caveat(text, withholds=True, choices=choices)


def _uneven_rows(log: Log, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """A caveat if one arm has over a tenth more rows per task than another.

    Several rows of one task may be tries, an agent's calls or a stale run, and each of those is merged differently.
    """
    if log.rows_per_task is None:
        return
    rows_per_task = log.rows_per_task[list(arms)]
    if rows_per_task.max() <= MOST_EXTRA_ROWS * rows_per_task.min():
        return
    text = (
        f"{rows_per_task.idxmax()} has {rows_per_task.max():.3g} rows a task, but {rows_per_task.idxmin()} has "
        f"{rows_per_task.min():.3g}. Make one row of each task"
    )
    if log.is_sheet:
        yield Caveat(f"{text}.", withholds=True)
        return
    task_column = rows_per_task.name
    keys = [task_column, *(log.columns[role] for role in ("category", "arm") if role in log.columns)]
    how_to_merge = {log.columns["reward"]: "last"}
    if "cost" in log.columns:
        how_to_merge[log.columns["cost"]] = "sum"
    text += (
        ". Every row needs an id, and scores and costs must be plain numbers. "
        f"Then, in pandas, start from by = log.groupby({keys}, dropna=False). "
        f"For an agent's calls or for retries: by.agg({how_to_merge}). For a run that was resumed: by.last(). "
        f"For separate tries: by[{list(how_to_merge)}].mean()."
    )
    yield Caveat(text, withholds=True)


def _retries(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """The tasks that were tried again may be the ones that failed."""
    table = tasks.table
    has_fewest = table["tries"] == table.groupby("arm")["tries"].transform("min")
    if has_fewest.all():
        return
    sizes, part_means, _ = _moments(table[has_fewest])
    counts, means, variances = _moments(table)
    is_biased = means_differ(part_means - means, sizes, variances)
    arm = int(np.argmax(is_biased if is_biased.any() else sizes < counts))
    text = (
        f"Tasks have unequal numbers of tries: {arms[arm]} scores {part_means[arm]:.3f} on the {sizes[arm]:,.0f} with "
        f"the fewest, and {means[arm]:.3f} on all {counts[arm]:,.0f}. If failures were retried, keep one row a task: "
        "the first try, or the last with the cost of them all."
    )
    yield Caveat(text, withholds=bool(is_biased.any()))


def _unlike_tries(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Tries of one task are alike. Rows that are not may be metrics, filters or retries."""
    for arm, rows in tasks.table[tasks.table["tries"] > 1].groupby("arm"):
        changes = rows["last"] - rows["first"]
        if means_differ(changes.mean(), len(changes), changes.var(ddof=0)):
            text = (
                f"On {len(rows):,} tasks with several rows, {arms[arm]} scores {rows['first'].mean():.3f} in the first "
                f"and {rows['last'].mean():.3f} in the last. They may be metrics, filters or retries, and not like "
                "tries. Keep the one row of each task that counts."
            )
            yield Caveat(text, withholds=True)
            return


# Rewards that are missing, or are no rewards


def _ungraded(log: Log, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Rewards that are missing may be the bad ones."""
    rows = log.rows[list(arms)].to_numpy()
    graded = log.graded[list(arms)].to_numpy()
    if all(graded == rows):
        return
    is_biased = shares_differ(graded, rows)
    text = f"{(rows - graded).sum():,} of {rows.sum():,} rows are ungraded."
    if is_biased:
        text += _least_and_most_rewarded(pd.Series(graded / rows, arms))
    reward = log.columns["reward"]
    text += (
        f" If those are failures, score them 0, in pandas: log.fillna({{{reward!r}: 0}})."
        f" If they were left out at random, drop them: log.dropna(subset={reward!r})."
    )
    yield Caveat(text, withholds=is_biased)


def _unanswered(traffic: Live, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Rewards that have not come may be the bad ones."""
    unanswered = traffic.unanswered.sum()
    if unanswered == 0:
        return
    is_pulled = traffic.pulls > 0
    pulls = traffic.pulls[is_pulled]
    answered = pulls - traffic.unanswered[is_pulled]
    may_be_in_flight = unanswered <= MOST_WAITS * traffic.longest_wait
    is_biased = shares_differ(answered, pulls, LEAST_GAP_IN_FLIGHT if may_be_in_flight else LEAST_GAP)
    text = f"{unanswered:,} of {pulls.sum():,} pulls are unanswered."
    if is_biased:
        text += _least_and_most_rewarded(pd.Series(answered / pulls, pd.Index(arms)[is_pulled]))
    text += (
        " Failures that come later than successes flatter an arm until they arrive, and the counts show only some"
        " such cases. Wait for them, and report a timeout as 0."
    )
    yield Caveat(text, withholds=is_biased)


def _least_and_most_rewarded(shares: pd.Series) -> str:
    return (
        f" {shares.idxmin()} has a reward for {shares.min():.0%} of its own,"
        f" and {shares.idxmax()} for {shares.max():.0%}."
    )


def _failed_calls(log: Log, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """Calls that never ran, logged as failures at no cost, flatter every cheaper arm. Cached ones score as usual."""
    if log.costless is None:
        return
    costless = log.costless.loc[list(arms)]
    if costless["is_cheapest"].iloc[0]:  # Its failures flatter no other arm. Costs of 0 alone may have put it first.
        costless = costless.iloc[1:]
    differs = means_differ(costless["mean"] - costless["whole_mean"], costless["rows"], costless["whole_variance"])
    matters = costless["paid_mean"] - costless["whole_mean"] > LEAST_GAP
    few_but_all_failed = (costless["rows"] < LEAST_PART) & (costless["mean"] == 0)  # Too few to withhold a verdict.
    for arm, row in costless[(differs | few_but_all_failed) & matters].iterrows():
        is_other = f"log[{log.columns['arm']!r}].astype(str) != {str(arm)!r}"
        is_paid = f"log[{log.columns['cost']!r}].astype(str).str.contains('[1-9]')"  # It may be text, such as $0.02.
        others_or_paid = f"({is_other}) | {is_paid}"
        text = (
            f"{arm} scores {row['mean']:.3f} on its {row['rows']:,.0f} rows that have no cost, but "
            f"{row['paid_mean']:.3f} on the others. If those are calls that never ran, as under a rate limit, drop "
            f"them, in pandas: log[{others_or_paid}]. If they are true failures, fill in their cost."
        )
        yield Caveat(text, withholds=bool(differs[arm]))


# Which tasks each arm met


def _unfair_gaps(tasks: Tasks, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """The tasks that an arm skipped may be the hard ones."""
    counts = tasks.counts
    if counts.min() == tasks.total:
        return
    _, means, variances = _moments(tasks.table)
    for other in range(len(arms)):
        shared, sums = tasks.shared_with(other)
        shared_means = sums / np.maximum(shared, 1)
        is_fuller = counts >= counts[other]
        is_biased = is_fuller & part_differs_from_rest(shared_means - means, shared, counts, variances)
        if is_biased.any():
            arm = is_biased.argmax()
            text = (
                f"{_who_ran(tasks, arms, other)} {arms[arm]} scores {shared_means[arm]:.3f} on the {shared[arm]:,} that"
                f" it shares with {arms[other]}, but {means[arm]:.3f} on all of its own. Run each on the tasks that it"
                " lacks."
            )
            yield Caveat(text, withholds=True)
            return


def fair_gaps(tasks: Tasks, arms: Sequence[Arm], advised: int | None, replaced: int | None = None) -> Iterator[Caveat]:
    """The caveat on gaps in the tasks that show no bias. It is grave if they are in the `advised` arm.

    That arm should have run the tasks of the arm that it `replaced`, or with None every task.
    """
    if tasks.counts.min() == tasks.total:
        return
    text = _who_ran(tasks, arms, int(tasks.counts.argmin()))
    if tasks.counts.sum() == tasks.total:
        text += " They share none, so nothing shows that their tasks were alike. Run them on the same ones."
        yield Caveat(text, is_about_gaps=True)
        return
    unless = "unless a task was skipped for being hard, or left blank because it failed."
    lacking = 0 if advised is None else tasks_lacking(tasks, advised, replaced)
    if advised is not None and lacking:
        text = f"{_who_ran(tasks, arms, advised)} That is fair {unless} Run it on the {lacking:,} that it lacks."
    else:
        text += f" Dropping some from later runs, as advised, makes such gaps. They are fair {unless}"
    text += " A task-by-task proof uses only the shared tasks, so it may disagree with the means over all."
    yield Caveat(text, allows_stopping=not lacking, is_about_gaps=True)


def tasks_lacking(tasks: Tasks, arm: int, other: int | None) -> int:
    """How many of another arm's tasks, or with None of all, an arm has no grade for. A small gap counts as 0."""
    if other is None:
        wanted, had = tasks.total, tasks.counts[arm]
    else:
        shared, _ = tasks.shared_with(other)
        wanted, had = tasks.counts[other], shared[arm]
    lacking = int(wanted - had)
    return lacking if lacking > SMALL_GAP * wanted else 0


def _who_ran(tasks: Tasks, arms: Sequence[Arm], arm: int) -> str:
    return f"Not all ran the same tasks: {arms[arm]} ran {tasks.counts[arm]:,} of {tasks.total:,}."


def _unlike_mixes(rewards: pd.DataFrame, arms: Sequence[Arm]) -> Iterator[Caveat]:
    """An arm may have met only some kinds of task."""
    numbers, categories = pd.factorize(rewards["category"])
    rows_of = rewards.groupby("arm").indices

    def count_by_category(arm: Arm) -> ndarray:
        return np.bincount(numbers[rows_of[arm]], minlength=len(categories))

    fullest = max(reversed(arms), key=lambda arm: len(rows_of[arm]))  # On a tie, the most expensive.
    usual = count_by_category(fullest)
    for arm in arms:
        own = count_by_category(arm)
        if mixes_differ(own, usual):
            own_shares, usual_shares = own / own.sum(), usual / usual.sum()
            most, least = (own_shares - usual_shares).argmax(), (own_shares - usual_shares).argmin()
            text = (
                f"{arm} and {fullest} met different kinds of task. The category {categories[most]} is "
                f"{own_shares[most]:.1%} of the tasks of {arm}, but {usual_shares[most]:.1%} of those of {fullest}; "
                f"and {categories[least]} is {own_shares[least]:.1%}, but {usual_shares[least]:.1%}. Run them on the "
                "same tasks, or decide for each category apart."
            )
            yield Caveat(text, withholds=True)
            return


def _moments(table: pd.DataFrame) -> ndarray:
    """Each arm's number of these tasks, its mean on them and its variance."""
    rewards = table.groupby("arm")["reward"]
    return np.array([rewards.size(), rewards.mean(), rewards.var(ddof=0)])
