"""Small tables that compare policies, from the rows of a sweep."""

import numpy as np
import pandas as pd

from ..paper.checks import real_number, whole_number
from ..paper.simulator.rows import PROBLEM, YARDSTICKS, at_horizon, comparable, present, summarize


def intervals(
    table: pd.DataFrame,
    value: str,
    by: str | list[str] = "policy",
    confidence: float = 0.95,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """For each group of runs: the mean of `value`, its percentile bootstrap interval, the worst run and the count."""
    keys, resamples = [by] if isinstance(by, str) else by, whole_number("resamples", resamples)
    tail = (1 - real_number("confidence", confidence, 0, 1)) / 2
    groups = comparable(table, keys).groupby(by, sort=False, dropna=False)[value]
    summary = groups.agg(mean="mean", worst="max", runs="size")
    summary[["low", "high"]] = np.stack(groups.apply(_bootstrap, tail, resamples, seed).to_list())
    return summary[["mean", "low", "high", "worst", "runs"]].reset_index()


def _bootstrap(values: pd.Series, tail: float = 0.025, resamples: int = 1000, seed: int = 0) -> np.ndarray:
    # Every group gets the same stream, so a band is smooth in time and does not depend on the other groups.
    rng, step = np.random.default_rng(seed), max(1, 10**6 // len(values))
    parts = (rng.choice(values.to_numpy(), (min(step, left), len(values))) for left in range(resamples, 0, -step))
    return np.quantile(np.concatenate([part.mean(axis=1) for part in parts]), [tail, 1 - tail])


def side_by_side(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """The total_regret, worst_run and wrong_arm of `summarize`, with a row for each value of `by` in a sweep and a
    column for each policy. The index also has `easy`: whether the cheapest arm is optimal."""
    runs = table[~table["policy"].isin(YARDSTICKS)].rename(columns={"cheapest_is_optimal": "easy"})
    summary = summarize(runs, [by, "easy"]).reset_index()
    return summary.pivot_table(["total_regret", "worst_run", "wrong_arm"], [by, "easy"], "policy", sort=False)


def _distinct_runs(table: pd.DataFrame) -> pd.DataFrame:
    """A row a run. Joined sweeps repeat their yardsticks, but any other run that stands twice is another problem's."""
    runs = at_horizon(table).drop(columns="t", errors="ignore")
    if "run" in runs:
        runs = runs.drop_duplicates()
        if runs.duplicated(present(runs, [*PROBLEM, "horizon", "policy", "run"])).any():
            raise ValueError("two runs have one number: give joined sweeps their own values of 'instance' or of 'run'")
    return runs


def regret_by_problem(table: pd.DataFrame) -> pd.DataFrame:
    """Mean total regret, with a row a problem and a column a policy."""
    keys = present(table, PROBLEM)
    runs = _distinct_runs(comparable(table, keys)).fillna({"alpha": -1})
    return runs.pivot_table("total_regret", keys, "policy", sort=False)


def head_to_head(table: pd.DataFrame, ours: str) -> pd.DataFrame:
    """For each other policy in a sweep of many instances, its mean total regret over that of `ours`: the ratio's
    geometric mean, least and greatest value; `loses`, the share of instances on which `ours` has more regret; and `low`
    and `high`, a 95% interval for the geometric mean from resampling the instances. That needs `independent=True`."""
    means, rows = regret_by_problem(table), {}
    if ours not in means:
        raise ValueError(f"ours must be one of the table's policies, {list(means)}: {ours!r}")
    for rival in means.columns.drop(ours):
        ratios = (means[rival] / means[ours]).dropna()
        with np.errstate(divide="ignore", invalid="ignore"):  # A policy may have no regret at all.
            logs = np.log(ratios)
            ends = np.exp(_bootstrap(logs)) if len(logs) else (np.nan, np.nan)
            rows[rival] = [np.exp(logs.mean()), ratios.min(), ratios.max(), (ratios < 1).mean(), *ends]
    columns = ["geometric_mean", "least", "greatest", "loses", "low", "high"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("policy")


def savings(table: pd.DataFrame, against: str = "always best") -> pd.DataFrame:
    """Mean spend and reward by horizon and policy, and their shares of a yardstick's.

    `table` is a sweep of one problem over horizons, with yardsticks. A policy `pays` where on average it spends less
    than the yardstick and its reward per pull, exploration included, meets the threshold. `runs_paying` is the share
    of runs that do so.
    """
    if against not in table["policy"].to_numpy():
        raise ValueError(f"against must be one of the table's policies, {list(table['policy'].unique())}: {against!r}")
    runs = _distinct_runs(table)
    fixed = runs[runs["policy"].isin(YARDSTICKS)]  # Their rates tell instances of one name apart.
    rates = fixed[["spend", "reward"]].div(fixed["horizon"], axis=0).groupby(fixed["policy"])
    if len(runs[present(runs, PROBLEM)].drop_duplicates()) > 1 or not np.allclose(rates.min(), rates.max(), atol=0):
        raise ValueError("savings needs a sweep of one instance under one constraint")
    means = runs.groupby(["horizon", "policy"], sort=False)[["spend", "reward"]].mean()
    usual = means.xs(against, level="policy")

    def pays(rows: pd.DataFrame) -> pd.Series:
        good_enough = rows["reward"] / rows["horizon"] >= table["threshold"].iloc[0] - 1e-9
        return good_enough & (rows["spend"] < rows["horizon"].map(usual["spend"]) * (1 - 1e-12))

    saved = means.join(means.div(usual, level="horizon").add_suffix("_share")).reset_index()
    by_run = runs.assign(pays=pays).groupby(["horizon", "policy"], sort=False)["pays"].mean()
    return saved.assign(pays=pays, runs_paying=by_run.to_numpy())


def break_even(saved: pd.DataFrame) -> pd.Series:
    """From the table of `savings`: the least horizon from which each policy pays at every horizon, or NaN."""
    simulated = saved[~saved["policy"].isin(YARDSTICKS)]
    backwards = simulated.sort_values("horizon", ascending=False)
    paying = backwards[backwards.groupby("policy")["pays"].cummin()]
    least = paying.groupby("policy")["horizon"].min().astype(float)
    return least.reindex(simulated["policy"].unique()).rename("pays_from")
