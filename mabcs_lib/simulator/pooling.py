"""Which rows of a table of runs may be averaged together.

A sweep has a *cell* for each problem and horizon. Its column `luck` names a cell's random streams: two cells with the
same luck drew the same random numbers, so their runs are not independent.
"""

from collections.abc import Sequence

import pandas as pd

PROBLEM = ["instance", "variant", "alpha", "reference", "threshold"]  # The columns of a sweep that name a problem.


def present(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those of the columns that the table has."""
    return [column for column in dict.fromkeys(columns) if column in table]


def at_horizon(table: pd.DataFrame) -> pd.DataFrame:
    """The last row of each run, of a table in which some runs may have a row for each time `t`."""
    if "t" not in table:
        return table
    keys = present(table, [*PROBLEM, "horizon", "policy"])
    last_time = table.groupby(keys, sort=False, dropna=False)["t"].transform("max") if keys else table["t"].max()
    is_last = table["t"] == last_time
    is_only_row = table["t"].isna()  # From a plain sweep that was joined to one over time.
    return table[is_last | is_only_row]


def comparable(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The rows to average within the groups `by`: one a run, unless `by` has `t`. Mixed horizons are refused."""
    if "horizon" in table:
        horizons_in_group = table.groupby(list(by), sort=False, dropna=False)["horizon"].nunique()
        if horizons_in_group.max() > 1:
            raise ValueError(
                "the column 'horizon' has several values, which cannot be averaged: keep one, or group by it"
            )
    return table if "t" in by else at_horizon(table)


def refuse_shared_luck(table: pd.DataFrame, by: Sequence[str]) -> None:
    """Raise if one of the groups `by` has two cells with the same luck. Their runs err together."""
    if "luck" not in table:
        return
    cells = table[present(table, [*by, *PROBLEM, "luck"])].drop_duplicates()
    if cells.duplicated([*by, "luck"]).any():
        raise ValueError(
            "these cells shared their random streams, so they cannot be pooled: run them in one sweep with "
            "independent=True, or give each sweep a seed of its own"
        )


def distinct_runs(table: pd.DataFrame) -> pd.DataFrame:
    """A row a run. Joined sweeps repeat their yardsticks, but any other run that stands twice is another problem's."""
    runs = at_horizon(table).drop(columns="t", errors="ignore")
    if "run" in runs:
        runs = runs.drop_duplicates()
        if runs.duplicated(present(runs, [*PROBLEM, "horizon", "policy", "run"])).any():
            raise ValueError("two runs have one number: give joined sweeps their own values of 'instance' or of 'run'")
    return runs
