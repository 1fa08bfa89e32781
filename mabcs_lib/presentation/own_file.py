"""A reader's own file and constraint, from the parameters that several notebooks share."""

import ast
import re
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..paper.checks import InputError, one_or_many
from ..paper.constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest
from ..paper.instance import Instance
from ..use.files.advice import ColumnError, Columns
from ..use.files.bundled import load_instance
from ..use.verdicts.sentences import paragraphs
from ..use.verdicts.verdict import Verdict
from .helpers import arm_named, mapping, say

COLUMN_KEYWORD = re.compile(r"\b(arm|mean|reward|cost|task)=('[^']*')")


class OwnFile(NamedTuple):
    """A reader's instance, what to tell them of how it was read, and the columns that they named."""

    arms: Instance
    remarks: list[str]
    columns: Columns


def as_parameter(columns: Columns) -> str:
    """Columns as a notebook's reader names them."""
    return f"columns = {columns}"


def read_own(instance: Any, columns: Any, costs: Any, exclude: Any, encoding: str, name_tasks: bool) -> OwnFile:
    """`load_own`, but its remarks are returned and not printed."""
    if isinstance(exclude, str) and exclude.startswith(("[", "(")):
        with suppress(ValueError, SyntaxError):  # A name may start so too.
            exclude = ast.literal_eval(exclude)
    left_out = [] if exclude is None else one_or_many(exclude)
    load = partial(load_instance, instance, encoding=encoding, costs=mapping("costs", costs), exclude=left_out)
    columns = mapping("columns", columns)
    remarks = []
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            arms = load(**columns)
            column = arms.origin.task_column if arms.origin else None
            if name_tasks and column and column.casefold() != "id":
                arms = load(**columns, task=column)
                remarks.append(f"The column {column!r} was taken to name the tasks, since no model repeats one.")
    except ColumnError as error:
        raise InputError(f"{error.lead} {as_parameter(error.columns)}") from None
    remarks += dict.fromkeys(f"Warning: {warning.message}." for warning in caught)
    return OwnFile(arms, remarks, columns)


def load_own(
    instance: str | Path,
    columns: Any,
    costs: Any = None,
    exclude: Any = None,
    encoding: str = "utf-8-sig",
    name_tasks: bool = False,
) -> Instance:
    """`load_instance`, from a notebook's parameters. A fault or a warning is told briefly, and in their terms.

    Args:
        instance: A file's path, or a bundled name.
        columns: The reader's names for its columns, as a dict or the text of one.
        costs: Prices by arm, likewise, or None.
        exclude: An arm to leave out, a list of them, or the text of a list.
        encoding: That of a text file.
        name_tasks: Whether to name a column called `task` or `task_id`, if no arm repeats a value in it, and say so.

    Returns:
        The instance.
    """
    own = read_own(instance, columns, costs, exclude, encoding, name_tasks)
    for remark in own.remarks:
        say(remark)
    return own.arms


def say_verdict(verdict: Verdict) -> None:
    """Print a verdict, with any remedy in a notebook's terms.

    Args:
        verdict: What `decide` returned.
    """
    say(*paragraphs(verdict, as_parameter))


def constraint_from(arms: Instance, alpha: Any, reference: Any, threshold: Any) -> Constraint:
    """What is good enough, from a notebook's parameters.

    Args:
        arms: The instance.
        alpha: The share of reward that may be given up.
        reference: The arm to compare with. None compares with the best.
        threshold: A fixed threshold, which goes ahead of both, or None.

    Returns:
        The constraint.
    """
    if threshold is not None:
        return FixedThreshold(threshold)
    if reference is not None:
        return KnownReference(arm_named(reference, arms.names), alpha)
    return SubsidizedBest(alpha)


def as_parameters(advice: str) -> str:
    """Advice for a notebook's reader, who names a column in the parameter `columns`, and not by a keyword.

    Args:
        advice: A message or a verdict's sentence, with words such as `arm='model'`.

    Returns:
        The same, with words such as `columns = {'arm': 'model'}`.
    """
    return COLUMN_KEYWORD.sub(r"columns = {'\1': \2}", advice)
