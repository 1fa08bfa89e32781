"""The next run: one step towards a goal. The tasks needed are a rough figure, so they are not all bought at once."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from .by_task import Tasks

MOST_GROWTH = 2  # A run at most doubles the tasks that its arms have in common,
MOST_CATCH_UP = 20  # or multiplies them by this, to catch up with the fullest of them.
LEAST_TASKS = 20  # It adds at least so many,
LEAST_SHARE = 10  # and at least a tenth.


class Plan(NamedTuple):
    """A run, and what it is for."""

    run: pd.DataFrame  # arm, tasks and cost.
    is_for_safety: bool  # Otherwise it is for certainty.
    needed: float  # The tasks in all for that goal.


def tasks_to_add(arms: np.ndarray, needed: float, trials: np.ndarray, tasks: Tasks | None) -> np.ndarray:
    """What each of the arms at these positions should run. `tasks` is None unless the verdict is paired."""
    counts = trials[arms]
    if tasks is None:
        return (_step(counts.min(), counts.max(), needed) - counts).clip(min=0)
    has_run = np.isfinite([tasks.of_arm(arm) for arm in arms])
    total = _step(has_run.all(axis=0).sum(), counts.max(), needed)
    most_run_first = np.argsort(-has_run.sum(axis=0), kind="stable")
    return total - has_run[:, most_run_first[:total]].sum(axis=1)


def _step(common: int, fullest: int, needed: float) -> int:
    """The tasks that the arms should have in common after the run."""
    most = max(MOST_GROWTH * common, min(fullest, MOST_CATCH_UP * common))
    least = common + max(common / LEAST_SHARE, LEAST_TASKS)
    return math.ceil(max(min(needed, most), least))
