"""The rows of results that may be compared, and their summary."""

from collections.abc import Sequence

import pandas as pd

YARDSTICKS = ["always cheapest", "always best", "always reference"]
PROBLEM = ["instance", "variant", "alpha", "reference", "threshold"]  # The columns of a sweep that name a problem.
SHARED = "shared"  # A sweep's `luck` is its seed, a slash, and then this or the cell's number.


def present(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those of the columns that the table has."""
    return [column for column in dict.fromkeys(columns) if column in table]


def at_horizon(table: pd.DataFrame) -> pd.DataFrame:
    """The last row of each run, of a table in which some runs may have a row for each time `t`."""
    if "t" not in table:
        return table
    keys = present(table, [*PROBLEM, "horizon", "policy"])
    last = table.groupby(keys, sort=False, dropna=False)["t"].transform("max") if keys else table["t"].max()
    return table[(table["t"] == last).to_numpy() | table["t"].isna().to_numpy()]


def comparable(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The rows to average within the groups `by`: one a run, unless `by` has `t`. Mixed horizons are refused."""
    if "horizon" in table and table.groupby(list(by), sort=False, dropna=False)["horizon"].nunique().max() > 1:
        raise ValueError("the column 'horizon' has several values, which cannot be averaged: keep one, or group by it")
    return table if "t" in by else at_horizon(table)


def refuse_shared_luck(table: pd.DataFrame, by: Sequence[str], ending: str = "") -> None:
    """Raise if a group would pool cells that have the same `luck`, with this ending. Their runs err together."""
    if "luck" in table:
        cells = table[present(table, [*by, *PROBLEM, "luck"])].drop_duplicates()
        if cells[cells["luck"].str.endswith(ending)].duplicated([*by, "luck"]).any():
            raise ValueError(
                "these cells shared their random streams, so they cannot be pooled: run them in one sweep with "
                "independent=True, or give each sweep a seed of its own"
            )


def summarize(table: pd.DataFrame, by: str | list[str] | None = None) -> pd.DataFrame:
    """Each policy's regret at the horizon.

    Args:
        table: A sweep, or a result's `outcomes`.
        by: Columns to group by, beside the policy.

    Returns:
        The mean `cost_regret`, `quality_regret` and `total_regret`; `worst_run`, the highest total regret; and
        `wrong_arm`, the share of runs that end on an arm that adds regret.
    """
    groups = [by, "policy"] if isinstance(by, str) else [*(by or []), "policy"]
    refuse_shared_luck(table, groups, SHARED)  # Joined sweeps may have their means taken, which claim no precision.
    runs = comparable(table, groups).groupby(groups, sort=False, dropna=False)
    means = runs[["cost_regret", "quality_regret", "total_regret"]].mean()
    return means.assign(worst_run=runs["total_regret"].max(), wrong_arm=runs["wrong_arm"].mean())
