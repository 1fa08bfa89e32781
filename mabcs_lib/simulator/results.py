"""What a simulation returns, as tidy tables."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numba
import numpy as np
import pandas as pd

from ..checks import whole_number
from ..constraints import Constraint, KnownReference
from ..instance import Instance
from .summaries import YARDSTICKS, summarize

# Seeded results depend on these versions, so a result records them.
__version__ = "0.5.0"
VERSIONS = {"mabcs_lib": __version__, "numpy": np.__version__, "numba": numba.__version__}
REGRETS = ["cost_regret", "quality_regret"]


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
    """What `simulate` returns. Read it through `regret`, `final`, `pulls`, `outcomes` and `summary`.

    Attributes:
        instance: The arms.
        constraint: What was good enough.
        horizon: The pulls in a run.
        seed: The seed of all the runs.
        policies: Each one's label, name and options.
        checkpoints: The times at which regret was kept.
        curves: Regret, by policy, run, kind (cost, then quality) and checkpoint.
        counts: Pulls, by policy, run and arm.
        final_arms: The position of the arm most pulled in the last tenth, by policy and run.
        versions: Those of this library, NumPy and Numba that ran it. It is empty if its file does not say.
    """

    instance: Instance
    constraint: Constraint
    horizon: int
    seed: int
    policies: list[dict[str, Any]]
    checkpoints: np.ndarray
    curves: np.ndarray
    counts: np.ndarray
    final_arms: np.ndarray
    versions: dict[str, str] = field(default_factory=VERSIONS.copy)

    @classmethod
    def empty(
        cls, problem: Problem, policies: list[dict[str, Any]], runs: int, seed: int, checkpoints: np.ndarray
    ) -> Self:
        """A result of so many `runs` on a `problem`, whose arrays are yet to be filled."""
        size = (len(policies), runs)
        curves = np.zeros((*size, 2, len(checkpoints)))
        counts = np.zeros((*size, len(problem.instance)), np.int64)
        return cls(*problem, seed, policies, checkpoints, curves, counts, np.zeros(size, np.int64))

    @property
    def problem(self) -> Problem:
        """What was solved."""
        return Problem(self.instance, self.constraint, self.horizon)

    def _rows(self, **inner: Any) -> dict[str, Any]:
        """The columns that number the rows of a table: policy, run and any inner one."""
        levels = {"policy": [policy["label"] for policy in self.policies], "run": range(self.counts.shape[1]), **inner}
        places = np.indices(list(map(len, levels.values()))).reshape(len(levels), -1)
        return {name: pd.Index(levels[name])[place] for name, place in zip(levels, places, strict=True)}

    @cached_property
    def regret(self) -> pd.DataFrame:
        """policy, run, t, cost_regret and quality_regret, at the checkpoints."""
        cost, quality = np.moveaxis(self.curves, 2, 0).reshape(2, -1)
        return pd.DataFrame(self._rows(t=self.checkpoints)).assign(cost_regret=cost, quality_regret=quality)

    @cached_property
    def final(self) -> pd.DataFrame:
        """policy, run, cost_regret and quality_regret, at the horizon."""
        return self.outcomes[["policy", "run", *REGRETS]]

    @cached_property
    def pulls(self) -> pd.DataFrame:
        """policy, run, arm and pulls, with a row for every arm."""
        return pd.DataFrame(self._rows(arm=self.instance.names)).assign(pulls=self.counts.ravel())

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """`final`, and: total_regret; the run's spend and its expected reward; final_arm, the arm most pulled in the
        last tenth of the run; and wrong_arm, whether pulling that arm adds regret."""
        has_regret = self.constraint.solve(self.instance).regret_per_pull.sum(axis=0) > 0
        cost, quality = self.curves[..., -1].reshape(-1, 2).T
        final_arms = self.final_arms.ravel()
        columns = dict(
            self._rows(),
            cost_regret=cost,
            quality_regret=quality,
            total_regret=cost + quality,
            spend=(self.counts * self.instance.costs).sum(axis=2).ravel(),
            reward=(self.counts * self.instance.means).sum(axis=2).ravel(),
            final_arm=[self.instance.names[arm] for arm in final_arms],
            wrong_arm=has_regret[final_arms],
        )
        return pd.DataFrame(columns)

    @cached_property
    def yardsticks(self) -> "Result":
        """The result of never learning: always the cheapest arm, always the best, and always the reference if any."""
        arms = [0, self.instance.means.argmax()]
        if isinstance(self.constraint, KnownReference):
            arms.append(self.constraint.gates(self.instance.names).start)
        labels = [{"label": name} for name in YARDSTICKS[: len(arms)]]
        result = Result.empty(self.problem, labels, 1, self.seed, self.checkpoints)
        for row, arm in enumerate(arms):
            pulls = np.outer(self.checkpoints, np.arange(len(self.instance)) == arm)
            result.curves[row] = self.problem.regret(pulls)
            result.counts[row] = pulls[-1]
            result.final_arms[row] = arm
        return result

    def summary(self) -> pd.DataFrame:
        """A row a policy; see `summarize`."""
        return summarize(self.outcomes)

    def __repr__(self) -> str:
        labels = [policy["label"] for policy in self.policies]
        return f"<Result of {labels}: {self.counts.shape[1]} runs of {self.horizon:,} pulls, {self.constraint}>"
