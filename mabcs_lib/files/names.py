"""Arms' names, as people give them and as messages show them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from unicodedata import normalize

from ..checks import Arm, InputError, brief

Name = TypeVar("Name")


def spelling(name: object) -> str:
    """The text by which names are matched: 101 is "101", a no-break space is a space, and é has one form."""
    return normalize("NFC", str(name)).replace("\xa0", " ").strip()


def unmatched(given: Iterable[Name], arms: Iterable[object]) -> list[Name]:
    """The names that no arm has."""
    known = set(map(spelling, arms))
    return [name for name in given if spelling(name) not in known]


def refuse_strangers(strangers: Sequence[object], argument: str, arms: Sequence[object]) -> None:
    """Raise if an argument has names that match no arm, since a slip in one would change the answer."""
    if strangers:
        raise InputError(f"{argument} has {brief(strangers)}, which is none of the arms {brief(arms)}")


def without(arms: Sequence[Name], exclude: Sequence[Arm]) -> list[Name]:
    """The arms that are not excluded."""
    refuse_strangers(unmatched(exclude, arms), "exclude", arms)
    return unmatched(arms, exclude)


def repriced(costs: Mapping[Arm, float], prices: Mapping[Arm, float]) -> dict[Arm, float]:
    """Each arm's given price, or else its cost. Only a list that prices every arm may have names to spare."""
    if unmatched(costs, prices):
        refuse_strangers(unmatched(prices, costs), "costs", list(costs))
    given = {spelling(arm): price for arm, price in prices.items()}
    return {arm: given.get(spelling(arm), cost) for arm, cost in costs.items()}


def listed(arms: Sequence[object], most: int = 4) -> str:
    """Some names for a sentence. Semicolons separate them, since a name may hold a comma."""
    names = "; ".join(map(str, arms[:most]))
    return names if len(arms) <= most else f"{names}; and {len(arms) - most} more"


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
