"""Small helpers for the notebooks: parameters as papermill passes them, and computed sentences."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..checks import Arm, InputError, one_or_many, real_number, whole_number
from ..instance import Instance
from ..practice.own_file import arm_named, as_parameter, read_own
from ..practice.verdicts.sentences import LINE_WIDTH, paragraphs, wrapped
from ..practice.verdicts.verdict import Verdict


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


def ladder(low: float, horizon: Any, steps: tuple[int, ...] = (1, 3)) -> list[int]:
    """Round horizons for a sweep, such as 1,000, 3,000 and 10,000.

    Args:
        low: The least.
        horizon: The last, which is included even if it is not round.
        steps: The leading digits within each power of ten.

    Returns:
        The horizons, rising.
    """
    high = whole_number("horizon", horizon)
    rungs = [step * 10**power for power in range(len(str(high))) for step in steps]
    return [rung for rung in rungs if low <= rung < high] + [high]


def paper_scale(horizon: Any, runs: Any, seed: Any) -> Callable[[float, int], dict[str, Any]]:
    """The size of each of the paper's experiments, unless a reader has set another.

    Args:
        horizon: The reader's horizon, or None.
        runs: The reader's runs, or None.
        seed: The seed.

    Returns:
        A function from the paper's horizon and runs to the arguments `horizon`, `runs` and `seed` of `sweep`.
    """
    return lambda paper_horizon, paper_runs: {
        "horizon": paper_horizon if horizon is None else horizon,
        "runs": paper_runs if runs is None else runs,
        "seed": seed,
    }


def say(*paragraphs: str) -> None:
    """Print conclusions as wrapped plain text, which nbval compares and no front end mistakes for mathematics.

    Args:
        *paragraphs: The text. Its own line breaks are ignored.
    """
    print("\n\n".join(map(wrapped, paragraphs)))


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
    if name_tasks and origin.task_column and origin.tasks is not None:
        say(f"The tasks are those of the column {origin.task_column!r}.")
    return own.arms


def say_verdict(verdict: Verdict, columns: Any = None) -> None:
    """Print a verdict, with any remedy in a notebook's terms.

    Args:
        verdict: What `decide` returned.
        columns: The notebook's parameter of that name, which a remedy keeps.
    """
    say(*paragraphs(verdict, partial(as_parameter, columns)))


def unwrapped(printed: str) -> str:
    """Printed text without the line breaks that `say` put in, so that it can wrap to a screen."""

    def soft_break(found: re.Match[str]) -> str:
        line, next_word = found.groups()
        return f"{line} " if len(f"{line} {next_word}") > LINE_WIDTH else f"{line}\n"

    return re.sub(r"(.+)\n(?=(\S+))", soft_break, printed)


def percent(share: float) -> str:
    """A setting such as α, for a sentence.

    Args:
        share: The setting.

    Returns:
        It as a percentage, not rounded: 0.025 is "2.5%".
    """
    return f"{100 * float(share):g}%"


def share_of(amount: float, usual: float) -> str:
    """How an amount compares with the usual one.

    Args:
        amount: The amount.
        usual: The usual one.

    Returns:
        Words such as "36% lower", which are true whichever is larger.
    """
    if not usual or round(amount / usual, 2) == 1:
        return "higher" if amount > usual == 0 else "about the same"
    return f"{1 - amount / usual:.0%} lower" if amount < usual else f"{amount / usual - 1:,.0%} higher"
