"""A reader's own file and constraint, from the parameters that several notebooks share."""

import ast
import json
import os
import re
import shlex
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..paper.checks import InputError, one_or_many
from ..paper.constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest
from ..paper.instance import Instance
from ..use.files.advice import ColumnError, Columns, Spelling
from ..use.files.bundled import load_instance
from ..use.verdicts.sentences import paragraphs
from ..use.verdicts.verdict import Verdict
from .helpers import arm_named, mapping, say

ON_COMMAND_LINE = "MABCS_ON_COMMAND_LINE"  # The runner sets this for its kernels.
COLUMN_KEYWORD = re.compile(r"\b(arm|mean|reward|cost|task)=('[^']*')")


class OwnFile(NamedTuple):
    """A reader's instance, its file's name, what to tell them of how it was read, and how they would name columns."""

    arms: Instance
    name: str
    remarks: list[str]
    spell: Spelling


def as_parameter(given: Any, more: Columns) -> str:
    """The parameter `columns` as the reader should write it: what they have given, and some more."""
    kept = {role: label for role, label in mapping("columns", given).items() if label not in more.values()}
    columns = {**kept, **more}
    if os.environ.get(ON_COMMAND_LINE):
        return f"-p columns {shlex.quote(json.dumps(columns, ensure_ascii=False))}"
    return f"columns = {columns}"


def read_own(instance: Any, columns: Any, costs: Any, exclude: Any, encoding: str, out_of: Any) -> OwnFile:
    """`load_own`, but its remarks are returned and not printed."""
    if isinstance(exclude, str) and exclude.startswith(("[", "(")):
        with suppress(ValueError, SyntaxError):  # A name may start so too.
            exclude = ast.literal_eval(exclude)
    left_out = [] if exclude is None else one_or_many(exclude)
    options = {"encoding": encoding, "costs": mapping("costs", costs), "exclude": left_out, "out_of": out_of}
    spell = partial(as_parameter, columns)
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            arms = load_instance(instance, **options, **mapping("columns", columns))
    except ColumnError as error:
        raise InputError(f"{error.lead} {spell(error.columns)}") from None
    return OwnFile(arms, Path(str(instance)).name, [f"Warning: {warning.message}." for warning in caught], spell)


def load_own(
    instance: str | Path,
    columns: Any,
    costs: Any = None,
    exclude: Any = None,
    encoding: str = "utf-8-sig",
    name_tasks: bool = False,
    out_of: Any = None,
) -> Instance:
    """`load_instance`, from a notebook's parameters. A fault or a warning is told briefly, and in their terms.

    Args:
        instance: A file's path, or a bundled name.
        columns: The reader's names for its columns, as a dict or the text of one.
        costs: Prices by arm, likewise, or None.
        exclude: An arm to leave out, a list of them, or the text of a list.
        encoding: That of a text file.
        name_tasks: Whether to say which column holds the tasks.
        out_of: The top score, such as 100 or 5, or None for 1.

    Returns:
        The instance.
    """
    own = read_own(instance, columns, costs, exclude, encoding, out_of)
    for remark in own.remarks:
        say(remark)
    origin = own.arms.origin
    if name_tasks and origin and origin.task_column and origin.tasks is not None:
        say(f"The tasks are those of the column {origin.task_column!r}.")
    return own.arms


def say_verdict(verdict: Verdict, columns: Any = None) -> None:
    """Print a verdict, with any remedy in a notebook's terms.

    Args:
        verdict: What `decide` returned.
        columns: The notebook's parameter of that name, which a remedy keeps.
    """
    say(*paragraphs(verdict, partial(as_parameter, columns)))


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
