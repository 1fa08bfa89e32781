"""Small tables that compare the policies of a result or a sweep."""

import numpy as np
import pandas as pd

from ..checks import one_or_many, real_number, whole_number
from .pooling import PROBLEM, comparable, distinct_runs, present, refuse_shared_luck

YARDSTICKS = ["always cheapest", "always best", "always reference"]
SHARED = "shared"  # A sweep's `luck` is its seed, a slash, and then this or the cell's number.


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
    if "luck" in table:
        # Joined sweeps of one seed share their luck too. They are let through, since a mean claims no precision.
        is_shared_within_sweep = table["luck"].str.endswith(SHARED)
        refuse_shared_luck(table[is_shared_within_sweep], groups)
    runs = comparable(table, groups).groupby(groups, sort=False, dropna=False)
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
    """The mean of each group of runs, with its percentile bootstrap interval.

    Args:
        table: Runs: a sweep, or a result's `final`, `outcomes` or `regret`.
        value: The column to average, such as "cost_regret".
        by: The column or columns to group by. Without "t" among them, only each run's last row counts.
        confidence: The interval's level.
        resamples: How many times to resample the runs.
        seed: The seed of the resampling.

    Returns:
        A row a group, with the columns of `by`, and mean, low, high, worst (the largest value) and runs.
    """
    keys = one_or_many(by)
    resamples = whole_number("resamples", resamples)
    tail = (1 - real_number("confidence", confidence, 0, 1)) / 2
    refuse_shared_luck(table, keys)
    groups = comparable(table, keys).groupby(by, sort=False, dropna=False)[value]
    low, high = np.transpose(groups.apply(_bootstrap, tail, resamples, seed).to_list())
    return groups.agg(["mean"]).assign(low=low, high=high, worst=groups.max(), runs=groups.size()).reset_index()


def _bootstrap(values: pd.Series, tail: float = 0.025, resamples: int = 1000, seed: int = 0) -> np.ndarray:
    """The two ends of an interval for the mean, which leaves out a share `tail` of the resampled means on each side."""
    # Every group gets the same stream, so a band is smooth in time and does not depend on the other groups.
    rng = np.random.default_rng(seed)
    batch = max(1, 10**6 // len(values))  # Draw about a million values at a time, to bound the memory.
    means: list[float] = []
    for left in range(resamples, 0, -batch):
        resampled = rng.choice(values, size=(min(batch, left), len(values)))
        means.extend(resampled.mean(axis=1))
    return np.quantile(means, [tail, 1 - tail])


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
    summary = summarize(runs, [by, "easy"])
    return summary.pivot_table(["total_regret", "worst_run", "wrong_arm"], [by, "easy"], "policy", sort=False)


def regret_by_problem(table: pd.DataFrame) -> pd.DataFrame:
    """Mean total regret, with a row a problem and a column a policy."""
    keys = present(table, PROBLEM)
    runs = distinct_runs(comparable(table, keys))
    runs = runs.fillna({"alpha": -1})  # A fixed threshold has no α, and a pivot drops rows that lack a key.
    return runs.pivot_table("total_regret", keys, "policy", sort=False)


def head_to_head(table: pd.DataFrame, ours: str) -> pd.DataFrame:
    """Each other policy's mean total regret over that of `ours`, instance by instance.

    Args:
        table: A sweep of many instances. It is refused if they shared their luck.
        ours: The label of the policy that the others are measured against.

    Returns:
        A row for each other policy. The columns are the ratio's geometric_mean, least and greatest value; loses, the
        share of instances on which `ours` has more regret; and low and high, a 95% interval for the geometric mean
        from resampling the instances.
    """
    means = regret_by_problem(table)
    refuse_shared_luck(table, ["policy"])
    if ours not in means:
        raise ValueError(f"ours must be one of the table's policies, {list(means)}: {ours!r}")
    ratios = means.drop(columns=ours).div(means[ours], axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):  # A policy may have no regret at all.
        logs = np.log(ratios)
        ends = logs.apply(lambda column: _bootstrap(column.dropna()) if column.count() else [np.nan] * 2)
        summary = np.exp(logs.mean()).to_frame("geometric_mean")
    low, high = np.exp(ends.to_numpy())
    loses = (ratios < 1).sum() / ratios.count()
    return summary.assign(least=ratios.min(), greatest=ratios.max(), loses=loses, low=low, high=high)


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
    if against not in table["policy"].to_numpy():
        raise ValueError(f"against must be one of the table's policies, {list(table['policy'].unique())}: {against!r}")
    runs = distinct_runs(table)
    _refuse_several_problems(runs)
    keys = ["horizon", "policy"]
    means = runs.groupby(keys, sort=False)[["spend", "reward"]].mean()
    usual = means.xs(against, level="policy")

    def pays(rows: pd.DataFrame) -> pd.Series:
        """Whether each row is good enough and cheaper. The tiny margins keep rounding from deciding a tie."""
        good_enough = rows["reward"] / rows["horizon"] >= table["threshold"].iloc[0] - 1e-9
        cheaper = rows["spend"] < rows["horizon"].map(usual["spend"]) * (1 - 1e-12)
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
