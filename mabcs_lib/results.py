"""What a simulation returns, as tidy tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .checks import whole_number
from .constraints import Constraint, KnownReference
from .instance import Instance

REGRETS = ["cost_regret", "quality_regret"]
YARDSTICKS = ["always cheapest", "always best", "always reference"]


class Problem(NamedTuple):
    """What is to be solved, and for how many pulls."""

    instance: Instance
    constraint: Constraint
    horizon: int

    @classmethod
    def checked(cls, instance: Instance, constraint: Constraint, horizon: float) -> "Problem":
        if not isinstance(instance, Instance):
            raise ValueError(f"instance must be an Instance, such as load_instance returns, not {instance!r}")
        if not isinstance(constraint, Constraint):
            raise ValueError(f"constraint must be FixedThreshold, KnownReference or SubsidizedBest, not {constraint!r}")
        return cls(instance, constraint, whole_number("horizon", horizon))

    def regret(self, pulls: np.ndarray) -> np.ndarray:
        """Cost and quality regret, a row each, for each row of pull counts."""
        # No matrix product: its order of summation, and so its rounding, depends on the BLAS library.
        return (self.constraint.solve(self.instance).regret_per_pull[:, None] * pulls).sum(axis=2)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The runs of some policies on one problem. Read it through `regret`, `final`, `pulls` and `outcomes`."""

    instance: Instance
    constraint: Constraint
    horizon: int
    seed: int
    policies: list[dict[str, Any]]  # Each one's label, name and options.
    checkpoints: np.ndarray
    curves: np.ndarray  # By policy, run, kind of regret and checkpoint.
    counts: np.ndarray  # By policy, run and arm.
    final_arms: np.ndarray  # By policy and run.

    @classmethod
    def empty(
        cls, problem: Problem, policies: list[dict[str, Any]], runs: int, seed: int, checkpoints: np.ndarray
    ) -> Self:
        """A result whose arrays are yet to be filled."""
        size = (len(policies), runs)
        curves, counts = np.zeros((*size, 2, len(checkpoints))), np.zeros((*size, len(problem.instance)), np.int64)
        return cls(*problem, seed, policies, checkpoints, curves, counts, np.zeros(size, np.int64))

    def _rows(self, **inner: Any) -> pd.DataFrame:
        levels = {"policy": [policy["label"] for policy in self.policies], "run": range(self.counts.shape[1]), **inner}
        return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)

    @cached_property
    def regret(self) -> pd.DataFrame:
        """policy, run, t, cost_regret and quality_regret, at the checkpoints."""
        cost, quality = np.moveaxis(self.curves, 2, 0)
        return self._rows(t=self.checkpoints).assign(cost_regret=cost.ravel(), quality_regret=quality.ravel())

    @cached_property
    def final(self) -> pd.DataFrame:
        """policy, run, cost_regret and quality_regret, at the horizon."""
        cost, quality = self.curves[..., -1].reshape(-1, 2).T
        return self._rows().assign(cost_regret=cost, quality_regret=quality)

    @cached_property
    def pulls(self) -> pd.DataFrame:
        """policy, run, arm and pulls, with a row for every arm."""
        return self._rows(arm=list(self.instance.names)).assign(pulls=self.counts.ravel())

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """`final`, and: total_regret; the run's spend and its expected reward; final_arm, the arm most pulled in the
        last tenth of the run; and wrong_arm, whether pulling that arm adds regret."""
        has_regret = self.constraint.solve(self.instance).regret_per_pull.any(axis=0)
        return self.final.assign(
            total_regret=self.curves[..., -1].sum(axis=2).ravel(),
            spend=(self.counts * self.instance.costs).sum(axis=2).ravel(),
            reward=(self.counts * self.instance.means).sum(axis=2).ravel(),
            final_arm=[self.instance.names[arm] for arm in self.final_arms.ravel()],
            wrong_arm=has_regret[self.final_arms.ravel()],
        )

    @cached_property
    def yardsticks(self) -> "Result":
        """The result of never learning: always the cheapest arm, always the best, and always the reference if any."""
        arms = [0, int(self.instance.means.argmax())]
        if isinstance(self.constraint, KnownReference):
            arms.append(self.constraint.gates(self.instance.names).start)
        problem = Problem(self.instance, self.constraint, self.horizon)
        result = Result.empty(problem, [{"label": x} for x in YARDSTICKS[: len(arms)]], 1, self.seed, self.checkpoints)
        for row, arm in enumerate(arms):
            pulls = np.outer(self.checkpoints, np.arange(len(self.instance)) == arm)
            result.curves[row], result.counts[row], result.final_arms[row] = problem.regret(pulls), pulls[-1], arm
        return result

    def summary(self) -> pd.DataFrame:
        """A row a policy; see `summarize`."""
        return summarize(self.outcomes)

    def __repr__(self) -> str:
        labels = [policy["label"] for policy in self.policies]
        return f"<Result of {labels}: {self.counts.shape[1]} runs of {self.horizon:,} pulls, {self.constraint}>"


def summarize(table: pd.DataFrame, by: str | list[str] | None = None) -> pd.DataFrame:
    """For each policy, within the groups `by`, at the horizon: mean cost, quality and total regret, the total regret
    of the worst run, and the share of runs that end on a wrong arm. `table` is a sweep or a result's `outcomes`."""
    groups = [by] if isinstance(by, str) else by or []
    return at_horizon(table).groupby([*groups, "policy"], sort=False, dropna=False).agg(
        cost_regret=("cost_regret", "mean"),
        quality_regret=("quality_regret", "mean"),
        total_regret=("total_regret", "mean"),
        worst_run=("total_regret", "max"),
        wrong_arm=("wrong_arm", "mean"),
    )


def at_horizon(table: pd.DataFrame) -> pd.DataFrame:
    """The last row of each run, of a sweep that may have been made `over_time`."""
    return table[table["t"] == table["horizon"]] if "t" in table else table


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
    return paying.groupby("policy")["horizon"].min().reindex(simulated["policy"].unique()).rename("pays_from")
