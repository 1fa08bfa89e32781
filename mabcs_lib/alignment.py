"""Arguments that have an entry for each arm, put in one order."""

from typing import Any

import pandas as pd


def aligned(names: Any, *columns: Any) -> list[Any]:
    """Names and columns as lists. Series with the same labels are put in one order: that of `names`, if it has them."""
    listed = None if names is None else list(names)
    orders = [listed] if listed and isinstance(listed[0], str) else []
    orders += [column.index for column in (names, *columns) if _has_labels(column)]

    lists = [listed]
    for column in columns:
        if _has_labels(column):
            labels = set(column.index)
            fitting = [order for order in orders if len(order) == len(labels) and set(order) == labels]
            column = column.loc[fitting[0]]  # Its own order fits, if no earlier one does.
        lists.append(None if column is None else list(column))
    return lists


def _has_labels(column: Any) -> bool:
    return isinstance(column, pd.Series) and column.index.is_unique
