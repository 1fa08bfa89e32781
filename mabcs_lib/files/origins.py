"""How some rewards came about, which is what a verdict on them rests on.

An origin stays with the instance that was read: evidence and saved results do not carry it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    """One of the four kinds below. Only a `Log` can know its tasks or its categories.

    Attributes:
        tasks: A row for each `task` (a number) and `arm`, with its graded `tries`, their mean `reward`, and the rewards
            of the `first` and the `last`. None if the tasks are not known.
        categories: A row for each `reward`, with its `arm`, its `category` and any `task`. None if they are not known.
    """

    tasks: pd.DataFrame | None = None
    categories: pd.DataFrame | None = None


class Stated(Origin):
    """Means that were only stated, as in a list or a table of arms."""


class Lost(Origin):
    """An instance that was saved, and so has lost the record of its origin."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Log(Origin):
    """A log or a sheet. Each Series is by arm."""

    rows: pd.Series
    graded: pd.Series  # The rows that have a reward.
    task_column: str | None = None  # If it repeats its values and was not named, there are no `tasks`.
    rows_a_task: pd.Series | None = None  # Going by that column.
    has_ids: bool = False  # Whether any column looks like tasks, even if the arms share none of its values.


@dataclass(frozen=True, eq=False, kw_only=True)
class Live(Origin):
    """A router's traffic. Each array is by position, and leaves out any evidence that the router was started with."""

    pulls: np.ndarray
    unanswered: np.ndarray  # The pulls that have no reward yet.
    longest_wait: float  # For a reward, as far as the router has seen. It is counted in requests.
    has_evidence: bool


STATED = Stated()
LOST = Lost()
