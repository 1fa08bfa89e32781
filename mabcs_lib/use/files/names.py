"""Arms' names, as people give them and as messages show them."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

from ...paper.checks import brief


def spelling(name: Any) -> str:
    """The text by which names are matched: 101 is "101", a no-break space is a space, and é has one form."""
    return normalize("NFC", str(name)).replace("\xa0", " ").strip()


def unmatched(given: Iterable[Any], arms: Iterable[Any]) -> list[Any]:
    """The names that no arm has."""
    known = set(map(spelling, arms))
    return [name for name in given if spelling(name) not in known]


def miscased(given: Iterable[Any], arms: Sequence[Any]) -> list[Any]:
    """The names that no arm has, but for their case. Other strangers may be meant, as in a long list of prices."""
    folded = {spelling(arm).casefold() for arm in arms}
    return [name for name in unmatched(given, arms) if spelling(name).casefold() in folded]


def warn_of(strangers: list[Any], argument: str, arms: Sequence[Any]) -> None:
    """Say that these names in an argument had no effect."""
    if strangers:
        text = f"{argument} has {brief(strangers)}, which is none of the names {brief(arms)}"
        warnings.warn(text, stacklevel=4)


def listed(arms: Sequence[Any], most: int = 4) -> str:
    """Some names for a sentence. Semicolons part them, since a name may hold a comma."""
    names = "; ".join(map(str, arms[:most]))
    return names if len(arms) <= most else f"{names}; and {len(arms) - most} more"
