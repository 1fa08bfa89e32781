"""Small tables that compare policies, from the rows of a sweep."""

import numpy as np
import pandas as pd

YARDSTICKS = ["always cheapest", "always best", "always reference"]


def summarize(table: pd.DataFrame, by: str | list[str] | None = None) -> pd.DataFrame:
    """For each policy, within the groups `by`, at the horizon: mean cost, quality and total regret, the total regret
    of the worst run, and the share of runs that end on a wrong arm. `table` is a sweep or a result's `outcomes`."""
    groups = [by] if isinstance(by, str) else by or []
    return (
        at_horizon(table)
        .groupby([*groups, "policy"], sort=False, dropna=False)
        .agg(
            cost_regret=("cost_regret", "mean"),
            quality_regret=("quality_regret", "mean"),
            total_regret=("total_regret", "mean"),
            worst_run=("total_regret", "max"),
            wrong_arm=("wrong_arm", "mean"),
        )
    )


def side_by_side(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """The total_regret, worst_run and wrong_arm of `summarize`, with a row for each value of `by` in a sweep and a
    column for each policy. The index also has `easy`: whether the cheapest arm is optimal."""
    runs = table[~table["policy"].isin(YARDSTICKS)].rename(columns={"cheapest_is_optimal": "easy"})
    summary = summarize(runs, [by, "easy"]).reset_index()
    statistics = ["total_regret", "worst_run", "wrong_arm"]
    return summary.pivot_table(statistics, [by, "easy"], "policy", sort=False)


def at_horizon(table: pd.DataFrame) -> pd.DataFrame:
    """The last row of each run, of a sweep that may have been made `over_time`."""
    return table[table["t"] == table["horizon"]] if "t" in table else table


def head_to_head(table: pd.DataFrame, ours: str) -> pd.DataFrame:
    """For each other policy in a sweep of many instances, its mean total regret over that of `ours`: the ratio's
    geometric mean, least and greatest value, and the share of instances on which `ours` has more regret."""
    means = at_horizon(table).pivot_table("total_regret", ["instance", "threshold"], "policy", sort=False)
    ratios = means.drop(columns=ours).div(means[ours], axis=0)
    geometric = ratios.apply(lambda ratio: np.exp(np.log(ratio).mean()))
    return pd.DataFrame(
        {"geometric_mean": geometric, "least": ratios.min(), "greatest": ratios.max(), "loses": (ratios < 1).mean()}
    )


def savings(table: pd.DataFrame, against: str = "always best") -> pd.DataFrame:
    """Mean spend and reward by horizon and policy, and their shares of a yardstick's.

    `table` is a sweep of one problem over horizons, with yardsticks. A policy `pays` where it spends less than the
    yardstick and its mean reward per pull, exploration included, meets the threshold.
    """
    if against not in table["policy"].to_numpy():
        raise ValueError(f"against must be one of the table's policies, {list(table['policy'].unique())}: {against!r}")
    if len(table[["instance", "variant", "threshold"]].drop_duplicates()) > 1:
        raise ValueError("savings needs a sweep of one instance under one constraint")
    means = table.groupby(["horizon", "policy"], sort=False)[["spend", "reward"]].mean()
    shares = means.div(means.xs(against, level="policy"), level="horizon").add_suffix("_share")
    per_pull = means["reward"] / means.index.get_level_values("horizon")
    good_enough = per_pull >= table["threshold"].iloc[0] - 1e-9
    return means.join(shares).assign(pays=(shares["spend_share"] < 1) & good_enough).reset_index()


def break_even(saved: pd.DataFrame) -> pd.Series:
    """From the table of `savings`: the least horizon from which each policy pays at every horizon, or NaN."""
    simulated = saved[~saved["policy"].isin(YARDSTICKS)]
    backwards = simulated.sort_values("horizon", ascending=False)
    paying = backwards[backwards.groupby("policy")["pays"].cummin()]
    least = paying.groupby("policy")["horizon"].min().astype(float)
    return least.reindex(simulated["policy"].unique()).rename("pays_from")
