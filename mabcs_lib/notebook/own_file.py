"""A reader's own file and its verdict, with every fault and remedy told in a notebook's terms."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

from ..checks import InputError
from ..datasets import load_instance
from ..files.headers import ColumnError
from ..files.origins import Log
from ..instance import Instance
from ..practice.own_file import OwnFile
from ..practice.verdicts.sentences import paragraphs
from ..practice.verdicts.verdict import Verdict
from .helpers import say
from .parameters import arm_list, as_parameter, mapping, with_parameters


def read_own(
    instance: Any, columns: Any, costs: Any, exclude: Any, encoding: str, out_of: Any, category: Any = None
) -> OwnFile:
    """A reader's file, for `Switch`. The arguments are those of `load_own`, whose remarks are kept and not printed.

    A `category` names the column of categories, as `columns` may.
    """
    prices = mapping("costs", costs)
    columns = mapping("columns", columns)
    labels = columns | {"category": category} if category else columns
    left_out = arm_list(exclude)
    spell = partial(as_parameter, columns)
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            arms = load_instance(instance, encoding=encoding, costs=prices, exclude=left_out, out_of=out_of, **labels)
    except ColumnError as error:
        raise InputError(f"{error.lead} {spell(error.columns)}") from None
    except InputError as error:
        raise InputError(with_parameters(str(error), left_out)) from None
    remarks = [f"Warning: {warning.message}." for warning in caught]
    return OwnFile(arms, Path(str(instance)).name, remarks, spell)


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
    if name_tasks and isinstance(origin, Log) and origin.task_column and origin.doubt is None:
        say(f"The tasks are those of the column {origin.task_column!r}.")
    return own.arms


def say_verdict(verdict: Verdict, columns: Any = None) -> None:
    """Print a verdict, with any remedy in a notebook's terms.

    Args:
        verdict: What `decide` returned.
        columns: The notebook's parameter of that name, which a remedy keeps.
    """
    say(*paragraphs(verdict.findings, partial(as_parameter, columns)))
