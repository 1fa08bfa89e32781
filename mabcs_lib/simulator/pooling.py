"""Which rows of a table of runs may be averaged together.

An *experiment* is one problem at one horizon. A sweep's column `luck` names its random streams: two that have the
same luck drew the same random numbers, so their runs are not independent.
"""

from collections.abc import Sequence

import pandas as pd

from ..checks import InputError, brief

PROBLEM = ["instance", "variant", "alpha", "reference", "threshold"]  # The columns of a sweep that name a problem.
MEASURES = ["cost_regret", "quality_regret", "total_regret", "spend", "reward", "pulls"]  # What came of a run.


def present(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those of the columns that the table has."""
    return [column for column in dict.fromkeys(columns) if column in table]


def group_numbers(table: pd.DataFrame, by: Sequence[str]) -> pd.Series:
    """The number of each row's group, in the order in which they first appear. A missing value makes a group too."""
    if not by:
        return pd.Series(0, table.index)
    return table.groupby(list(by), sort=False, dropna=False).ngroup()


def with_columns(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The table, which must have these columns. Total regret is added if it is asked for and can be worked out."""
    has_both_regrets = "cost_regret" in table and "quality_regret" in table
    if "total_regret" in columns and "total_regret" not in table and has_both_regrets:
        table = table.assign(total_regret=table["cost_regret"] + table["quality_regret"])
    for column in columns:
        if column not in table:
            raise InputError(
                f"the table has no column {column!r}, only {brief(list(table))}. Of a result's tables, `outcomes` has "
                "the most columns, and a sweep has those and its settings"
            )
    return table


def at_horizon(table: pd.DataFrame) -> pd.DataFrame:
    """The last row of each run, of a table in which some runs may have a row for each time `t`."""
    if "t" not in table:
        return table
    keys = present(table, [*PROBLEM, "horizon", "policy"])
    last_time = table.groupby(keys, sort=False, dropna=False)["t"].transform("max") if keys else table["t"].max()
    is_last = table["t"] == last_time
    is_only_row = table["t"].isna()  # From a plain sweep that was joined to one over time.
    return table[is_last | is_only_row]


def without_copies(table: pd.DataFrame, by: Sequence[str] = (), value: str | None = None) -> pd.DataFrame:
    """The table with each run once in each group `by`. Joined sweeps of one seed repeat the runs that they share.

    `value` is a column in which a copy must agree too, beside the usual ones.
    """
    if "run" not in table:
        return table
    run_keys = present(table, [*by, *PROBLEM, "horizon", "luck", "policy", "run"])
    is_repeated = table.duplicated(run_keys)
    if not is_repeated.any():
        return table
    measures = MEASURES if value is None else [*MEASURES, value]
    is_copy = table.duplicated(present(table, [*run_keys, *measures]))
    if "luck" not in table:
        # A result's tables do not name their seed. If a policy has two runs of one number that differ, it was run with
        # two seeds, and then two of its runs that agree do so by chance.
        differs = is_repeated & ~is_copy
        has_two_seeds = table["policy"].isin(table.loc[differs, "policy"]) if "policy" in table else differs.any()
        is_copy &= ~has_two_seeds
    return table[~is_copy]


def comparable(table: pd.DataFrame, by: Sequence[str], value: str | None = None) -> pd.DataFrame:
    """The rows to average within the groups `by`: one a run, unless `by` has `t`. Mixed horizons are refused."""
    if "horizon" in table:
        horizons = table[present(table, [*by, "horizon"])].dropna(subset="horizon").drop_duplicates()
        if group_numbers(horizons, by).duplicated().any():
            raise InputError(
                "the column 'horizon' has several values, which cannot be averaged: keep one, or group by it"
            )
    rows = table if "t" in by else at_horizon(table)
    return without_copies(rows, by, value)


def refuse_shared_luck(table: pd.DataFrame, by: Sequence[str]) -> None:
    """Raise if one of the groups `by` has two experiments with the same luck. Their runs err together."""
    if "luck" not in table:
        return
    experiments = table[present(table, [*by, *PROBLEM, "luck"])].drop_duplicates()
    if experiments.duplicated([*by, "luck"]).any():
        raise InputError(
            "these experiments shared their random streams, so they cannot be pooled: run them in one sweep with "
            "independent=True, or give each sweep a seed of its own"
        )
    if "run" in table:  # Two experiments may also have one name, as when two sweeps both call their instance 0.
        runs = table.dropna(subset="luck")
        if runs.duplicated(present(runs, [*by, "luck", "policy", "run"])).any():
            raise InputError(
                "two runs have one number and one random stream, but differ, so they cannot be pooled: group by what "
                "tells them apart, or give each sweep a seed of its own"
            )


def _with_tidy_problems(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its problems named in one way, so that a sweep that was read from CSV matches a fresh one."""
    table = table.copy()
    if "reference" in table:  # `read_csv` turns "" into NaN, and "2" into 2.
        table["reference"] = table["reference"].astype("string").fillna("").astype(str)
    for column in present(table, ["alpha", "threshold"]):  # It may also change a number's last digit.
        table[column] = table[column].round(12)
    return table


def distinct_runs(table: pd.DataFrame) -> pd.DataFrame:
    """A row a run. Joined sweeps repeat their yardsticks, but any other run that stands twice is another problem's."""
    runs = without_copies(_with_tidy_problems(at_horizon(table)))
    if "run" in runs and runs.duplicated(present(runs, [*PROBLEM, "horizon", "policy", "run"])).any():
        raise InputError("two runs have one number: give joined sweeps their own values of 'instance' or of 'run'")
    return runs
