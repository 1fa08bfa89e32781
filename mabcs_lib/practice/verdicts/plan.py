"""What to run next: on which arms, on how many tasks, and to what end."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from ...checks import MAX_HORIZON, Arm
from ...constraints import best_looking
from .findings import Findings, first_true, is_settled
from .proofs import PairedTest

# The tasks needed are a rough number, so they are not all bought at once.
MOST_GROWTH = 2  # A run at most doubles the tasks that its arms have in common,
MOST_CATCH_UP = 20  # or multiplies them by this, to catch up with the fullest of them.
LEAST_TASKS = 20  # It adds at least so many,
LEAST_SHARE = 10  # and at least a tenth.

Goal = Callable[[ndarray, ndarray], bool]  # Whether it is met, given which arms are safe and which are ruled out.


class Plan(NamedTuple):
    """A run, and what it is for."""

    run: pd.DataFrame  # arm, tasks and cost.
    is_for_safety: bool  # Its goal is to make the chosen arm safe. Otherwise it is certainty.
    needed: float  # The tasks in all for that goal.


def make_plan(findings: Findings) -> Plan:
    """One step, to a safe switch first and to certainty after."""
    chosen = findings.chosen
    if chosen is not None and not findings.is_safe[chosen]:
        is_for_safety = True
        is_wanted = _with_cheapest_safe(_needed_for_safety(findings, chosen), findings)
        needed = _trials_for(lambda is_safe, _: is_safe[chosen], findings)
    else:
        is_for_safety = False
        is_wanted = _can_change_the_answer(findings)
        needed = trials_for_certainty(findings)

    tasks = np.zeros(len(findings.arms), int)
    if not findings.certain and not findings.withheld:
        tasks[is_wanted] = _tasks_to_add(findings, np.flatnonzero(is_wanted), needed)
    run = pd.DataFrame({"arm": findings.arms, "tasks": tasks, "cost": tasks * findings.costs})
    return Plan(run[tasks > 0].reset_index(drop=True), is_for_safety, needed)


def arms_to_test(findings: Findings) -> list[Arm]:
    """The arms whose results can still change the answer, cheapest first."""
    return [findings.arms[position] for position in np.flatnonzero(_can_change_the_answer(findings))]


def trials_for_certainty(findings: Findings) -> float:
    """The trials of each arm, in all, for the verdict to be certain if the outcomes kept their shares."""
    return _trials_for(partial(is_settled, is_gate=findings.is_gate), findings)


def _can_change_the_answer(findings: Findings) -> ndarray:
    """Whether each arm's results can."""
    every_arm = np.ones(len(findings.arms), bool)
    if findings.certain:
        return ~every_arm
    if findings.withheld:
        return every_arm
    is_wanted = findings.is_cheaper_and_open
    if is_wanted.any() and findings.is_gate.any():  # Those arms are judged against the best gate.
        is_wanted[best_looking(np.nan_to_num(findings.means), findings.is_gate)] = True
    chosen = findings.chosen
    if chosen is not None and not findings.is_safe[chosen]:
        is_wanted |= _needed_for_safety(findings, chosen)
    # Tests on different tasks may rule out every arm between them.
    return _with_cheapest_safe(is_wanted, findings) if is_wanted.any() else every_arm


def _with_cheapest_safe(is_wanted: ndarray, findings: Findings) -> ndarray:
    """A page names the cheapest safe arm. So where tasks are shared it runs too, and is left with no gap in them."""
    safe = first_true(findings.is_safe)
    if safe is None or not findings.paired:
        return is_wanted
    return is_wanted | (np.arange(len(is_wanted)) == safe)


def _needed_for_safety(findings: Findings, arm: int) -> ndarray:
    """Marks the arm at this position, and each gate against which it is not yet safe."""
    is_wanted = np.zeros(len(findings.arms), bool)
    is_wanted[arm] = True
    is_wanted[findings.test.unproven(arm)] = True
    return is_wanted


def _trials_for(goal: Goal, findings: Findings) -> float:
    """The fewest trials of each arm at which a goal would be met."""

    def is_enough(trials: int) -> bool:
        # While uncertain, an arm keeps any more trials that it has. Once certain, we ask how few would have done.
        is_safe, is_ruled_out = findings.test.if_each_had(trials, keeps_more=not findings.certain)
        return goal(is_safe, is_ruled_out)

    if findings.withheld or not is_enough(MAX_HORIZON):
        return math.inf
    return bisect_left(range(MAX_HORIZON), True, key=is_enough)


def _tasks_to_add(findings: Findings, arms: ndarray, needed: float) -> ndarray:
    """How many tasks each of the arms at these positions should run."""
    counts = findings.trials[arms]
    if not isinstance(findings.test, PairedTest):
        total = _total_after_run(counts.min(), counts.max(), needed)
        return (total - counts).clip(min=0)
    has_run = np.isfinite([findings.test.tasks.of_arm(arm) for arm in arms])  # A row an arm, and a column a task.
    total = _total_after_run(has_run.all(axis=0).sum(), counts.max(), needed)
    most_run_first = np.argsort(-has_run.sum(axis=0), kind="stable")
    already_run = has_run[:, most_run_first[:total]].sum(axis=1)
    return total - already_run


def _total_after_run(common: int, fullest: int, needed: float) -> int:
    """The tasks that the arms should have in common after the run."""
    most = max(MOST_GROWTH * common, min(fullest, MOST_CATCH_UP * common))
    least = common + max(common / LEAST_SHARE, LEAST_TASKS)
    return math.ceil(max(min(needed, most), least))
