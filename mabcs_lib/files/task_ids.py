"""Which rows of a log are the same task. Tasks are found unasked, but rows are never merged unasked.

A column of ids is a *key* if no arm repeats a value in it, and is *shared* if two arms have a value in common.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .origins import Doubt, RepeatedIds, RivalKeys

MOST_REPEATS = 0.4  # The share of an arm's rows that may repeat an earlier value, beside a key.
MOST_SHARED = 0.5  # The share of an arm's values that may be another arm's too, where no key is shared.


class Ids(NamedTuple):
    """A column that holds tasks, or looks as if it does. Each Series is by arm."""

    column: str
    numbers: np.ndarray  # A number for each row's id, in order of first appearance.
    rows: pd.Series
    distinct: pd.Series  # The arm's distinct ids,
    shared: pd.Series  # and those of them that another arm has too.

    @property
    def repeats(self) -> pd.Series:
        """The rows that repeat an earlier id of their arm."""
        return self.rows - self.distinct

    @property
    def is_key(self) -> bool:
        return not self.repeats.any()

    @property
    def is_shared(self) -> bool:
        return bool(self.shared.any())

    @property
    def repeats_often(self) -> bool:
        return bool((self.repeats > MOST_REPEATS * self.rows).any())

    @property
    def is_mostly_shared(self) -> bool:
        return bool((self.shared > MOST_SHARED * self.distinct).any())


def as_text(cells: pd.Series) -> pd.Series:
    """The text by which tasks and categories are matched. So 7, 7.0 and "7" are one, and a list is a task too."""
    places, distinct = pd.factorize(cells.astype(str), use_na_sentinel=False)  # Each text is tidied only once.
    tidy = distinct.str.normalize("NFC").str.replace("\xa0", " ").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return pd.Series(tidy[places], cells.index)


def read_ids(log: pd.DataFrame, cells: pd.Series, column: str) -> Ids:
    """The ids in these `cells` of a log. A row with a blank is a task of its own.

    A sheet has a column for each arm, so each of its rows became several of the log's. Their column `row` ties them.
    """
    arms, names = pd.factorize(log["arm"])
    numbers, distinct = pd.factorize(as_text(cells))
    is_blank = numbers < 0
    rows = log["row"].to_numpy() if "row" in log else np.arange(len(log))
    numbers[is_blank] = len(distinct) + rows[is_blank]

    if "category" in log:
        with_category = _joined(numbers, pd.factorize(log["category"])[0])
        ids_restart = _count_pairs(with_category, arms) > _count_pairs(numbers, arms)
        if ids_restart:  # Some arm has one id under two categories.
            numbers = with_category
    numbers, _ = pd.factorize(numbers)  # From 0 up, with no gaps.

    is_first = ~pd.Series(_joined(numbers, arms)).duplicated().to_numpy()  # The first row of each id and arm.
    arms_an_id = np.bincount(numbers[is_first])
    is_shared = is_first & (arms_an_id[numbers] > 1)

    def count_by_arm(of_rows: np.ndarray) -> pd.Series:
        return pd.Series(np.bincount(of_rows, minlength=len(names)), names)

    return Ids(column, numbers, count_by_arm(arms), count_by_arm(arms[is_first]), count_by_arm(arms[is_shared]))


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each distinct pair, from 0 up."""
    numbers, _ = pd.factorize(first * (second.max() + 1) + second)
    return numbers


def _count_pairs(first: np.ndarray, second: np.ndarray) -> int:
    """How many distinct pairs there are."""
    return int(_joined(first, second).max()) + 1


def shared_keys(columns: list[Ids]) -> list[Ids]:
    """The columns that can hold the tasks, if none was named. The first of them does."""
    return [ids for ids in columns if ids.is_key and ids.is_shared]


def find_doubt(columns: list[Ids]) -> Doubt | None:
    """Why these columns, of which none was named, leave it open what a row is. None if they do not."""
    keys = shared_keys(columns)
    repeating = [ids for ids in columns if not ids.is_key]
    if len(repeating) == len(columns):
        doubtful = repeating
    elif keys:
        doubtful = [ids for ids in repeating if ids.repeats_often]
    else:  # One row that stands twice must not turn an evaluation into traffic.
        doubtful = [ids for ids in repeating if ids.repeats_often or ids.is_mostly_shared]
    if not doubtful:
        # Of two keys that disagree, one may only number the rows of each run.
        keys_agree = all(np.array_equal(ids.numbers, keys[0].numbers) for ids in keys)
        return None if keys_agree else RivalKeys([ids.column for ids in keys])
    first = doubtful[0]
    arm = (first.repeats / first.rows).idxmax()
    return RepeatedIds(
        repeating=[ids.column for ids in doubtful],
        keys=[ids.column for ids in keys],
        arm=arm,
        repeats=first.repeats[arm],
        rows=first.rows[arm],
    )
