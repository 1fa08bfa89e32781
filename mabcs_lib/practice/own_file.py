"""A reader's own file and constraint, from the parameters that several notebooks share."""

import ast
import json
import os
import shlex
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..checks import Arm, InputError, one_or_many
from ..constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest
from ..datasets import load_instance
from ..files.headers import ColumnError, Columns, Spelling
from ..instance import Instance

ON_COMMAND_LINE = "MABCS_ON_COMMAND_LINE"  # The runner sets this for its kernels.


class OwnFile(NamedTuple):
    """A reader's instance, its file's name, what to tell them of how it was read, and how they would name columns."""

    arms: Instance
    name: str
    remarks: list[str]
    spell: Spelling


def mapping(name: str, value: Any) -> dict[Any, Any]:
    """A parameter that holds a dict.

    Args:
        name: What an error calls it.
        value: A dict, None, or text such as "{'arm': 'model'}".

    Returns:
        The dict, which is empty for None.
    """
    try:
        return dict((ast.literal_eval(value) if isinstance(value, str) else value) or {})
    except (ValueError, SyntaxError, TypeError):
        raise InputError(f"{name} must be a dict, such as {{'a': 1}}, not {value!r}") from None


def arm_named(name: Any, arms: Sequence[Arm]) -> Any:
    """The arm that is written like a parameter. On a command line, the name "7" and the number 7 look the same.

    Args:
        name: The parameter.
        arms: The arms' names.

    Returns:
        That arm, or `name` itself if there is none.
    """
    alike = [arm for arm in arms if str(arm) == str(name)]
    if isinstance(name, float):  # papermill has read 3.10 as 3.1.
        for arm in arms:
            with suppress(ValueError):
                if float(arm) == name and arm not in alike:
                    alike.append(arm)
    if len(alike) > 1:
        raise InputError(f"{name} may be any of the arms {alike}; pass it as text, with papermill's -r")
    return alike[0] if alike else name


def as_parameter(given: Any, more: Columns) -> str:
    """The parameter `columns` as the reader should write it: what they have given, and some more."""
    kept = {role: label for role, label in mapping("columns", given).items() if label not in more.values()}
    columns = {**kept, **more}
    if os.environ.get(ON_COMMAND_LINE):
        return f"-p columns {shlex.quote(json.dumps(columns, ensure_ascii=False))}"
    return f"columns = {columns}"


def read_own(instance: Any, columns: Any, costs: Any, exclude: Any, encoding: str, out_of: Any) -> OwnFile:
    """A reader's file, for `Switch`. The arguments are those of `load_own`, whose remarks are kept and not printed."""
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
