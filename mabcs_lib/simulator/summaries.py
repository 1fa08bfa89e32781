"""Small tables that compare the policies of a result or a sweep."""

import numpy as np
import pandas as pd

from ..checks import one_or_many, real_number, whole_number
from .pooling import PROBLEM, comparable, distinct_runs, group_numbers, present, refuse_shared_luck, with_columns
from .uncertainty import bootstrap_t, interval_of_mean

YARDSTICKS = ["always cheapest", "always best", "always reference"]
SHARED = "shared"  # A sweep's `luck` is its seed, a slash, and then this or the problem's number.
ROUNDING = 1e-14  # A mean over a run may be off by this share, through rounding alone.
LEAST_SAVING = 1e-12  # As a share. It is well above ROUNDING, so a loss that is too small to see never pays.


def summarize(table: pd.DataFrame, by: str | list[str] | None = None) -> pd.DataFrame:
    """Each policy's regret at the horizon.

    Args:
        table: A sweep, or a result's `outcomes`.
        by: Columns to group by, beside the policy.

    Returns:
        The mean `cost_regret`, `quality_regret` and `total_regret`; `worst_run`, the highest total regret; and
        `wrong_arm`, the share of runs that end on an arm that adds regret.
    """
    groups = [*one_or_many(by or []), "policy"]
    table = with_columns(table, [*groups, "cost_regret", "quality_regret", "total_regret", "wrong_arm"])
    rows = comparable(table, groups)
    if "luck" in rows:
        # Joined sweeps of one seed share their luck too. They are let through, since a mean claims no precision.
        is_shared_within_sweep = rows["luck"].str.endswith(SHARED)
        refuse_shared_luck(rows[is_shared_within_sweep], groups)
    runs = rows.groupby(groups, sort=False, dropna=False)
    means = runs[["cost_regret", "quality_regret", "total_regret"]].mean()
    return means.assign(worst_run=runs["total_regret"].max(), wrong_arm=runs["wrong_arm"].mean())


def intervals(
    table: pd.DataFrame,
    value: str,
    by: str | list[str] = "policy",
    confidence: float = 0.95,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """The mean of each group of runs, with an approximate confidence interval.

    The interval is a bootstrap-t, or Clopper and Pearson's for a column of booleans such as "wrong_arm". No interval
    can allow for a disaster that no run has met, so look at the worst run too. For one run, both ends are NaN.

    Args:
        table: Runs: a sweep, or a result's `final`, `outcomes` or `regret`. A run that stands twice counts once.
        value: The column to average, such as "cost_regret" or "total_regret".
        by: The column or columns to group by. Without "t" among them, only each run's last row counts.
        confidence: The interval's level.
        resamples: How many times to resample the runs.
        seed: The seed of the resampling.

    Returns:
        A row a group, with the columns of `by`, and mean, low, high, worst (the largest value) and runs (those
        that have a value).
    """
    keys = one_or_many(by)
    resamples = whole_number("resamples", resamples)
    confidence = real_number("confidence", confidence, 0, 1)
    rows = comparable(with_columns(table, [*keys, value]), keys, value)
    refuse_shared_luck(rows, keys)
    groups = rows.groupby(by, sort=False, dropna=False)[value]
    ends = [interval_of_mean(_known(values), confidence, resamples, seed) for _, values in groups]
    low, high = np.reshape(ends, (-1, 2)).T
    return groups.agg(["mean"]).assign(low=low, high=high, worst=groups.max(), runs=groups.count()).reset_index()


def _known(values: pd.Series) -> np.ndarray:
    """The values that are not missing. Booleans that stood beside a missing one get their type back."""
    return values.dropna().infer_objects().to_numpy()


def side_by_side(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """The policies of a sweep side by side, without its yardsticks.

    Args:
        table: A sweep.
        by: The column that the sweep varies, such as "alpha".

    Returns:
        The total_regret, worst_run and wrong_arm of `summarize`, with a row for each value of `by` and a column for
        each policy. The index also has `easy`: whether the cheapest arm is optimal.
    """
    runs = table[~table["policy"].isin(YARDSTICKS)].rename(columns={"cheapest_is_optimal": "easy"})
    summary = summarize(runs, [by, "easy"]).reset_index()
    return _by_policy(summary, [by, "easy"], ["total_regret", "worst_run", "wrong_arm"])


def _by_policy(table: pd.DataFrame, keys: list[str], values: str | list[str]) -> pd.DataFrame:
    """Mean values, with a row for each setting of the keys and a column for each policy.

    `pivot_table` alone would drop the rows that lack a key, as a fixed threshold lacks α. So it is given their numbers.
    """
    numbered = table.assign(row=group_numbers(table, keys))
    means = numbered.pivot_table(values, "row", "policy", sort=False)
    if not keys:
        return means
    settings = numbered.drop_duplicates("row").set_index("row").loc[means.index]
    return means.set_axis(settings.set_index(keys).index)


def regret_by_problem(table: pd.DataFrame) -> pd.DataFrame:
    """Mean total regret, with a row a problem and a column a policy."""
    keys = present(table, PROBLEM)
    runs = distinct_runs(comparable(with_columns(table, ["policy", "total_regret"]), keys))
    return _by_policy(runs, keys, "total_regret")


def head_to_head(table: pd.DataFrame, ours: str) -> pd.DataFrame:
    """Each other policy's mean total regret divided by that of `ours`, problem by problem. Above 1, `ours` wins.

    Args:
        table: A sweep of many problems, each an instance and a constraint. It is refused if they had the same random
            streams, as with `independent=False`.
        ours: The label of the policy that the others are measured against.

    Returns:
        A row for each other policy. Its columns are these.

        - `geometric_mean`, `least` and `greatest` are those of the ratios.
        - `loses` is the share of problems on which `ours` has more regret, of those on which both were run.
        - `low` and `high` are an approximate 95% interval for the geometric mean, which needs two problems.
        - `left_out` counts the problems that have no ratio, since one of the two had no regret or was not run.
    """
    means = regret_by_problem(table)
    refuse_shared_luck(distinct_runs(table), ["policy"])
    if ours not in means:
        raise ValueError(f"ours must be one of the table's policies, {list(means)}: {ours!r}")
    rows = {rival: _duel(means[rival], means[ours]) for rival in means if rival != ours}
    columns = ["geometric_mean", "least", "greatest", "loses", "low", "high", "left_out"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("policy")


def _duel(theirs: pd.Series, ours: pd.Series) -> dict[str, float]:
    """A row of `head_to_head`, from two policies' mean regret on each problem."""
    both_ran = theirs.notna() & ours.notna()
    has_ratio = (theirs > 0) & (ours > 0)
    ratios = theirs[has_ratio] / ours[has_ratio]
    logs = np.log(ratios)
    low, high = bootstrap_t(logs.to_numpy())
    return {
        "geometric_mean": np.exp(logs.mean()),
        "least": ratios.min(),
        "greatest": ratios.max(),
        "loses": (ours > theirs)[both_ran].mean(),
        "low": np.exp(low),
        "high": np.exp(high),
        "left_out": (~has_ratio).sum(),
    }


def savings(table: pd.DataFrame, against: str = "always best") -> pd.DataFrame:
    """What each policy spends and earns, against a yardstick.

    Args:
        table: A sweep of one problem over horizons, with `yardsticks=True`.
        against: The yardstick, or any other policy of the table.

    Returns:
        A row for each horizon and policy, with the mean spend and reward, and their shares of the yardstick's. A policy
        `pays` where on average it spends less than the yardstick and its reward per pull, exploration included, meets
        the threshold. `runs_paying` is the share of runs that do so.
    """
    table = with_columns(table, ["policy", "horizon", "threshold", "spend", "reward"])
    if against not in table["policy"].to_numpy():
        raise ValueError(f"against must be one of the table's policies, {list(table['policy'].unique())}: {against!r}")
    runs = distinct_runs(table)
    _refuse_several_problems(runs)
    keys = ["horizon", "policy"]
    means = runs.groupby(keys, sort=False)[["spend", "reward"]].mean()
    usual = means.xs(against, level="policy")
    threshold = table["threshold"].iloc[0]

    def pays(rows: pd.DataFrame) -> pd.Series:
        """Whether each row is good enough and cheaper. The tiny margins keep rounding from deciding a tie."""
        good_enough = rows["reward"] / rows["horizon"] >= threshold - ROUNDING * max(abs(threshold), 1)
        cheaper = rows["spend"] < rows["horizon"].map(usual["spend"]) * (1 - LEAST_SAVING)
        return good_enough & cheaper

    shares = means.div(usual, level="horizon").add_suffix("_share")
    saved = means.join(shares).reset_index()
    runs_paying = runs.assign(pays=pays(runs)).groupby(keys, sort=False)["pays"].mean()
    return saved.assign(pays=pays(saved), runs_paying=runs_paying.to_numpy())


def _refuse_several_problems(runs: pd.DataFrame) -> None:
    """Two joined sweeps may give their instances one name. A yardstick's spend and reward tell them apart."""
    problems = runs[present(runs, PROBLEM)].drop_duplicates()
    yardsticks = runs[runs["policy"].isin(YARDSTICKS)]
    per_pull = yardsticks[["spend", "reward"]].div(yardsticks["horizon"], axis=0)
    by_yardstick = per_pull.groupby(yardsticks["policy"])
    if len(problems) > 1 or not np.allclose(by_yardstick.min(), by_yardstick.max(), atol=0):
        raise ValueError("savings needs a sweep of one instance under one constraint")


def break_even(saved: pd.DataFrame) -> pd.Series:
    """The least horizon from which each policy pays at every longer one.

    Args:
        saved: The table that `savings` returns.

    Returns:
        That horizon by policy, or NaN for a policy that does not pay at the longest.
    """
    simulated = saved[~saved["policy"].isin(YARDSTICKS)]
    backwards = simulated.sort_values("horizon", ascending=False)
    pays_from_here_on = backwards.groupby("policy")["pays"].cummin()  # False from the first False on.
    least = backwards[pays_from_here_on].groupby("policy")["horizon"].min().astype(float)
    return least.reindex(simulated["policy"].unique()).rename("pays_from")
