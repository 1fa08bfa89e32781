"""Arguments that have an entry for each arm, put in one order.

A list has no labels, so its entries go by position. A dict or a pandas Series has labels, and goes by those.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from .checks import Arm, InputError, brief

Labels = list[Any]


def aligned(names: Iterable[Arm] | None, **arguments: Iterable[Any] | None) -> list[Any]:
    """The names and then each argument, as lists in the order of the names. An argument that is None stays None."""
    arms = None if names is None else list(names)
    # The labels that say which arm is which, where they are not its name: a table's row numbers, say.
    name_labels = list(names.index) if isinstance(names, pd.Series) else None
    rows = name_labels
    lists = [arms]
    for argument, values in arguments.items():
        entries = None if values is None else _entries(values)
        labels = _labels(values)
        if entries is not None and labels is not None:
            if arms is not None and labels != name_labels and _are_names(values, labels, arms):
                entries = _in_order(argument, entries, labels, arms)
            else:
                rows = labels if rows is None else rows
                entries = _in_order(argument, entries, labels, rows)
        lists.append(entries)
    return lists


def _entries(values: Iterable[Any]) -> list[Any]:
    return list(values.values() if isinstance(values, Mapping) else values)


def _labels(values: Iterable[Any] | None) -> Labels | None:
    return list(values.keys()) if isinstance(values, Mapping | pd.Series) else None


def _are_names(values: Iterable[Any] | None, labels: Labels, arms: list[Arm]) -> bool:
    """Whether these labels are meant as the arms' names."""
    if isinstance(values, Mapping):
        return True
    are_row_numbers = labels == list(range(len(labels)))
    matches_a_name = not _folded(labels).isdisjoint(_folded(arms))  # One is enough, so that a slip is refused.
    return matches_a_name and not are_row_numbers


def _folded(labels: Labels) -> set[str]:
    return {str(label).strip().casefold() for label in labels}


def _in_order(argument: str, entries: list[Any], labels: Labels, wanted: Labels) -> list[Any]:
    """The entries, moved so that their labels are in the wanted order."""
    if labels == wanted:
        return entries
    by_label = dict(zip(labels, entries, strict=True))
    if len(by_label) != len(labels) or len(labels) != len(wanted) or by_label.keys() != set(wanted):
        raise InputError(
            f"the labels of {argument} are {brief(labels)}, which do not match {brief(wanted)}. "
            "Correct them, or pass a list to match by position"
        )
    return [by_label[label] for label in wanted]
