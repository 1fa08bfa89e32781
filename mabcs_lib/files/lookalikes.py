"""The columns that look the part of a role. They are only ever offered, in a message, and never taken unasked.

A column is offered if it is the only one that looks the part. Otherwise all of them are listed, and none is chosen.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..checks import brief

BLANK = "your column"  # For the reader to fill in.
MODELS = "model|provider|system|variant|llm|engine"
# What people call a column of each kind. A label looks the part if one of these is found in it.
USUAL_WORDS = {
    "arm": MODELS,
    "score": "score|grade|pass|correct|solved|success|accura|result|quality",
    "cost": "cost|price|usd|dollar",
    "trials": "^(n|total|count|((n|num|number)[_ ]?(of[_ ])?)?(tasks|samples|runs|examples|questions))$",
    "task": "^((task|id|question|problem|prompt|request)([_ ]?id)?|(instance|example|sample|doc|item)[_ ]?id)$",
}
SCORES = ("mean", "reward", "successes")  # The roles of a column of scores.
COUNT_OF_PASSES = "^(passed|passes|correct|solved)$"
NO_COST_OF_A_TASK = "cumul|tok|per[_ ]?(1[km]|million)"  # A running sum, or the price of tokens.
TOTAL_COST = "total|sum"  # That is a task's own cost only where a row is one task.
SELDOM_RIGHT = "input|output|prompt|completion|answer|judge_?cost"  # Another cost, or the answer that was expected.


class Remedy(NamedTuple):
    """The columns to name, and a sentence for each blank among them that some columns might fill."""

    columns: dict[str, str]
    notes: list[str]


def _has(words: str, label: str) -> bool:
    return re.search(words, label, re.IGNORECASE) is not None


def looks_like(kind: str, label: str) -> bool:
    """Whether a label is like those of this kind of column, as usd is like "cost". Only `USUAL_WORDS` has kinds."""
    if kind == "arm" and (looks_like("score", label) or looks_like("cost", label)):  # As in model_score.
        return False
    if kind == "cost" and _has(NO_COST_OF_A_TASK, label):
        return False
    return kind in USUAL_WORDS and _has(USUAL_WORDS[kind], label)


def all_like(kind: str, labels: Sequence[str]) -> list[str]:
    """The labels that are like those of this kind of column."""
    return [label for label in labels if looks_like(kind, label)]


def may_be_a_sheet(spare: Sequence[str]) -> bool:
    """Whether some labels that have no role may be arms' names, since they are not those of a table or a log."""
    has_arm_column = any(_has(f"^({MODELS})([_ ]?(name|id))?$", label) for label in spare)
    has_score_column = len(all_like("score", spare)) == 1
    return bool(spare) and not (has_arm_column or has_score_column or all_like("cost", spare))


def find_remedy(lacking: Collection[str], found: Collection[str], spare: Sequence[str]) -> Remedy:
    """What to name, from the roles that are `lacking`, those that were `found`, and the labels that have no role."""
    row_is_an_arm = "trials" in found or ("reward" not in found and bool(all_like("trials", spare)))
    task_columns = [label for label in all_like("task", spare) if label.casefold() != "id"]  # Any table may have an id.
    row_is_a_task = not row_is_an_arm and ("task" in found or bool(task_columns))

    roles = list(lacking)
    if "mean" in roles and row_is_a_task:
        roles[roles.index("mean")] = "reward"
    elif "mean" in roles and row_is_an_arm and _are_counts(all_like("score", spare)):
        roles[roles.index("mean")] = "successes"
    if row_is_an_arm and "trials" not in found and "trials" not in roles:
        roles.append("trials")

    remedy = Remedy({}, [])
    for role in roles:
        candidates = _candidates(role, spare, row_is_an_arm)
        if len(candidates) == 1 and not _is_doubtful(role, candidates[0], row_is_a_task):
            remedy.columns[role] = candidates[0]
        else:
            remedy.columns[role] = BLANK
            if candidates:
                remedy.notes.append(_choice(role, candidates))
    if "mean" in roles and not row_is_an_arm:
        remedy.notes.append("If a row is one task, and not a whole evaluation, write reward in place of mean.")
    return remedy


def _are_counts(scores: list[str]) -> bool:
    return bool(scores) and all(_has(COUNT_OF_PASSES, label) for label in scores)


def _candidates(role: str, spare: Sequence[str], row_is_an_arm: bool) -> list[str]:
    """The labels that may fill a role."""
    labels = all_like("score" if role in SCORES else role, spare)
    if role == "cost" and row_is_an_arm:
        return [label for label in labels if not _has(TOTAL_COST, label)]
    if role == "arm" and "model" not in map(str.casefold, labels):  # Beside a provider, a name may be the model's.
        return labels + [label for label in spare if label.casefold() == "name"]
    return labels


def _is_doubtful(role: str, label: str, row_is_a_task: bool) -> bool:
    """Whether a label may well be wrong for a role, even if no other looks the part."""
    may_be_a_total = role == "cost" and _has(TOTAL_COST, label) and not row_is_a_task
    return may_be_a_total or (role != "task" and _has(SELDOM_RIGHT, label))


def _choice(role: str, candidates: list[str]) -> str:
    words = f"For {role}, see which of {brief(candidates)} is right, if any."
    if role == "cost":
        words += " It must be the whole cost of one task, so add up any parts first."
    return words
