"""A notebook's parameters, from however they arrive: as Python values, or as text from papermill or a command line."""

import ast
import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..checks import Arm, InputError, one_or_many, real_number
from ..files.headers import Columns
from ..files.names import arm_named

ON_COMMAND_LINE = "MABCS_ON_COMMAND_LINE"  # The runner sets this for its kernels.
# In these parameters 3.10 is text, and not the number 3.1.
NAMES = ("reference", "instance", "exclude", "category", "currency", "figure_dir", "movielens_path")

TEXT = r"""'[^']*'|"[^"]*\""""
# A keyword in a message, with its value: a dict or a list, a number, or some text.
KEYWORD = re.compile(rf"""\b(costs|exclude|out_of|encoding)=([\[{{](?:{TEXT}|[^\]}}'"])*[\]}}]|\d+|{TEXT})""")


def from_command_line(name: str, text: str) -> Any:
    """The value that `-p name text` gives a parameter."""
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    is_grouped_number = isinstance(value, tuple) and not text.startswith("(")  # Python reads 1,000,000 as (1, 0, 0).
    is_misread_name = name in NAMES and not isinstance(value, str | None)
    return text if is_grouped_number or is_misread_name else value


def numbers(name: str, value: Any) -> list[float]:
    """A parameter that holds numbers.

    Args:
        name: What an error calls it.
        value: A list, a single number, or text such as "[0.1, 0.2]".

    Returns:
        The numbers.
    """
    items = value.strip("[]() ,").split(",") if isinstance(value, str) else value
    return [real_number(name, item) for item in one_or_many(items)]


def mapping(name: str, value: Any) -> dict[Any, Any]:
    """A parameter that holds a dict.

    Args:
        name: What an error calls it.
        value: A dict, None, or text such as "{'arm': 'model'}".

    Returns:
        The dict, which is empty for None.
    """
    if isinstance(value, str):
        with suppress(ValueError):  # A remedy for the command line is in JSON, whose false is not Python's.
            value = json.loads(value)
    try:
        return dict((ast.literal_eval(value) if isinstance(value, str) else value) or {})
    except (ValueError, SyntaxError, TypeError):
        raise InputError(f"{name} must be a dict, such as {{'a': 1}}, not {value!r}") from None


def arm_list(value: Any) -> list[Arm]:
    """A parameter that holds arms' names: None, one name, a list, or the text of a list."""
    if isinstance(value, str) and value.startswith(("[", "(")):
        with suppress(ValueError, SyntaxError):  # A name may start so too.
            value = ast.literal_eval(value)
    return [] if value is None else one_or_many(value)


def reference_arm(reference: Any, arms: Sequence[Arm]) -> Arm:
    """A reference arm from a parameter.

    Args:
        reference: An arm's name, or else its position in cost order, from 0.
        arms: The arms' names, cheapest first.

    Returns:
        The arm's name.
    """
    if (arm := arm_named(reference, arms)) in arms:
        return arm
    if str(reference).isdecimal() and int(reference) < len(arms):
        return arms[int(reference)]
    raise InputError(
        f"reference must be a position from 0 to {len(arms) - 1} or one of {list(arms)}, not {reference!r}"
    )


def as_parameter(given: Any, more: Columns) -> str:
    """The parameter `columns` as the reader should write it: what they have given, and some more."""
    kept = {role: label for role, label in mapping("columns", given).items() if label not in more.values()}
    columns = {**kept, **more}
    if os.environ.get(ON_COMMAND_LINE):
        return f"-p columns {shlex.quote(json.dumps(columns, ensure_ascii=False))}"
    return f"columns = {columns}"


def with_parameters(message: str, excluded: list[Arm]) -> str:
    """A message whose remedies, such as out_of=100, are written so that they can be pasted where the reader is."""

    def respelt(keyword: re.Match[str]) -> str:
        name, value = keyword.groups()
        if name == "exclude":  # It must keep the arms that are left out already.
            value = repr([*excluded, *arm_list(value)])
        return f"-p {name} {_quoted(value)}" if os.environ.get(ON_COMMAND_LINE) else f"{name}={value}"

    return KEYWORD.sub(respelt, message)


def _quoted(value: str) -> str:
    """A Python value as one word of a shell. Double quotes read best, where nothing in them is special."""
    if "'" in value and not re.search(r'["$`\\!]', value):
        return f'"{value}"'
    return shlex.quote(value)
