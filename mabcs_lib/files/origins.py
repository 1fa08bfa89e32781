"""How some rewards came about, which is what a verdict on them rests on.

An origin stays with the instance that was read: evidence and saved results do not carry it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..checks import Arm


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    """One of the four kinds below. Only a `Log` can know its tasks or its categories.

    Attributes:
        columns: The label of the column that was read for each role. It is empty if no table was read.
        priced: The arms whose costs were given by `costs=`, and not read.
        tasks: A row for each `task` (a number) and `arm`, with its graded `tries`, their mean `reward`, and the rewards
            of the `first` and the `last`. None if the tasks are not known.
        categories: A row for each `reward`, with its `arm`, its `category` and any `task`. None if they are not known.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    priced: Sequence[Arm] = ()
    tasks: pd.DataFrame | None = None
    categories: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Stated(Origin):
    """Means that were only stated, as in a list or a table of arms."""

    like_trials: Sequence[str] = ()  # The columns that look like trials, and were not named as such.


class Lost(Origin):
    """An instance that was saved, and so has lost the record of its origin."""


class RivalKeys(NamedTuple):
    """Several columns could hold a log's tasks, and they pair its rows differently."""

    keys: list[str]


class RepeatedIds(NamedTuple):
    """A log's ids repeat, so its rows can be read in more than one way."""

    repeating: list[str]  # The columns that look like tasks, but in which an arm repeats values.
    keys: list[str]  # Those in which none does, and arms share values.
    arm: Arm  # The arm that repeats most in the first repeating column,
    repeats: int  # its rows that repeat an earlier value,
    rows: int  # and all of its rows.


Doubt = RivalKeys | RepeatedIds


@dataclass(frozen=True, eq=False, kw_only=True)
class Log(Origin):
    """A log or a sheet.

    Attributes:
        rows: The number of rows, by arm.
        graded: The number that have a reward, by arm.
        task_column: The column that holds the tasks, if one does.
        has_ids: Whether some column looks like tasks, or the reader said which does, or that none does.
        shares_no_task: Whether there are such columns, and yet no tasks to compare the arms on.
        doubt: None, unless the reader must say what the rows are.
        rows_per_task: By arm, where a task may have several rows. The Series is named after the column that it goes by.
        costless: By arm, its graded `rows` whose cost is 0 or blank and their `mean`; the `paid_mean` of the others;
            the `whole_mean` and `whole_variance` of all; and whether it `is_cheapest`, even by the rows that have a
            cost. None if there is no such row.
        category_costs: The mean cost of a row, by arm and category, if there are both.
    """

    rows: pd.Series
    graded: pd.Series
    task_column: str | None
    has_ids: bool
    shares_no_task: bool
    doubt: Doubt | None
    rows_per_task: pd.Series | None
    costless: pd.DataFrame | None
    category_costs: pd.Series | None

    @property
    def is_sheet(self) -> bool:
        """Whether each arm had a column of its own."""
        return "arm" not in self.columns


@dataclass(frozen=True, eq=False, kw_only=True)
class Live(Origin):
    """A router's traffic. Each array is by position, and leaves out any evidence that the router was started with."""

    pulls: np.ndarray
    unanswered: np.ndarray  # The pulls that have no reward yet.
    longest_wait: float  # For a reward, as far as the router has seen. It is counted in requests.
    has_evidence: bool


STATED = Stated()
LOST = Lost()
