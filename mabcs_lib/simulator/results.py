"""What a simulation returns, as tidy tables."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

import numba
import numpy as np
import pandas as pd

from ..checks import whole_number
from ..constraints import Constraint, KnownReference, Solution
from ..frozen import Frozen
from ..instance import Instance
from .summaries import YARDSTICKS, summarize

# Seeded results depend on these versions, so a result records them.
__version__ = "0.6.0"
VERSIONS = {"mabcs_lib": __version__, "numpy": np.__version__, "numba": numba.__version__}
REGRETS = ["cost_regret", "quality_regret"]


class Problem(NamedTuple):
    """What is to be solved, and for how many pulls."""

    instance: Instance
    constraint: Constraint
    horizon: int

    @classmethod
    def checked(cls, instance: Instance, constraint: Constraint, horizon: float) -> "Problem":
        """The problem that a caller's arguments describe."""
        if not isinstance(instance, Instance):
            raise ValueError(f"instance must be an Instance, such as load_instance returns, not {instance!r}")
        if not isinstance(constraint, Constraint):
            raise ValueError(f"constraint must be FixedThreshold, KnownReference or SubsidizedBest, not {constraint!r}")
        return cls(instance, constraint, whole_number("horizon", horizon))


def regret_of(pulls: np.ndarray, solution: Solution) -> np.ndarray:
    """Cost and quality regret, a row each, for each row of pull counts."""
    # No matrix product: its order of summation, and so its rounding, depends on the BLAS library.
    return (solution.regret_per_pull[:, None] * pulls).sum(axis=2)


class Result(Frozen):
    """What `simulate` returns. Read it through `regret`, `final`, `pulls`, `outcomes` and `summary`.

    It cannot be changed. Each table is made when you ask for it, and is yours: keep it in a variable to change it.

    Attributes:
        instance: The arms.
        constraint: What was good enough.
        horizon: The pulls in a run.
        seed: The seed of all the runs.
        checkpoints: The times at which regret was kept.
        curves: Regret, by policy, run, kind (cost, then quality) and checkpoint.
        counts: Pulls, by policy, run and arm.
        final_arms: The position of the arm most pulled in the last tenth, by policy and run.
    """

    instance: Instance
    constraint: Constraint
    horizon: int
    seed: int
    checkpoints: np.ndarray
    curves: np.ndarray
    counts: np.ndarray
    final_arms: np.ndarray
    _policies: list[dict[str, Any]]
    _versions: dict[str, str]
    _solution: Solution

    def __init__(
        self,
        instance: Instance,
        constraint: Constraint,
        horizon: int,
        seed: int,
        policies: list[dict[str, Any]],
        checkpoints: np.ndarray,
        curves: np.ndarray,
        counts: np.ndarray,
        final_arms: np.ndarray,
        versions: dict[str, str] = VERSIONS,
    ) -> None:
        self._keep(instance=instance, constraint=constraint, horizon=horizon, seed=seed)
        self._keep(checkpoints=checkpoints, curves=curves, counts=counts, final_arms=final_arms)
        self._keep(_policies=deepcopy(policies), _versions=dict(versions), _solution=constraint.solve(instance))

    @property
    def policies(self) -> list[dict[str, Any]]:
        """Each one's label, name and options."""
        return deepcopy(self._policies)

    @property
    def versions(self) -> dict[str, str]:
        """Those of this library, NumPy and Numba that ran it. It is empty if its file does not say."""
        return dict(self._versions)

    @property
    def problem(self) -> Problem:
        """What was solved."""
        return Problem(self.instance, self.constraint, self.horizon)

    def _keys(self, **inner: Iterable[Any]) -> dict[str, pd.Index]:
        """The first columns of a table with a row for each policy and run, and for each value of any inner column."""
        levels = {"policy": [policy["label"] for policy in self._policies], "run": range(self.counts.shape[1]), **inner}
        values = [pd.Index(level) for level in levels.values()]
        # For each level, the position of its value in every row. The last level changes fastest.
        grids = np.meshgrid(*(np.arange(len(level)) for level in values), indexing="ij")
        return {name: level[grid.ravel()] for name, level, grid in zip(levels, values, grids, strict=True)}

    @property
    def regret(self) -> pd.DataFrame:
        """policy, run, t, cost_regret and quality_regret, at the checkpoints."""
        cost = self.curves[:, :, 0].ravel()
        quality = self.curves[:, :, 1].ravel()
        return pd.DataFrame(dict(self._keys(t=self.checkpoints), cost_regret=cost, quality_regret=quality))

    @property
    def final(self) -> pd.DataFrame:
        """policy, run, cost_regret and quality_regret, at the horizon."""
        return self.outcomes[["policy", "run", *REGRETS]]

    @property
    def pulls(self) -> pd.DataFrame:
        """policy, run, arm and pulls, with a row for every arm."""
        return pd.DataFrame(dict(self._keys(arm=self.instance.names), pulls=self.counts.ravel()))

    @property
    def outcomes(self) -> pd.DataFrame:
        """`final`, and: total_regret; the run's spend and its expected reward; final_arm, the arm most pulled in the
        last tenth of the run; and wrong_arm, whether pulling that arm adds regret."""
        has_regret = self._solution.regret_per_pull.sum(axis=0) > 0
        cost = self.curves[:, :, 0, -1].ravel()
        quality = self.curves[:, :, 1, -1].ravel()
        final_arms = self.final_arms.ravel()
        columns = dict(
            cost_regret=cost,
            quality_regret=quality,
            total_regret=cost + quality,
            spend=(self.counts * self.instance.costs).sum(axis=2).ravel(),
            reward=(self.counts * self.instance.means).sum(axis=2).ravel(),
            final_arm=[self.instance.names[arm] for arm in final_arms],
            wrong_arm=has_regret[final_arms],
        )
        return pd.DataFrame(self._keys() | columns)

    @cached_property
    def yardsticks(self) -> "Result":
        """The result of never learning: always the cheapest arm, always the best, and always the reference if any."""
        arms = [0, int(self.instance.means.argmax())]
        if isinstance(self.constraint, KnownReference):
            arms.append(self.constraint.gates(self.instance.names).start)
        labels = [{"label": name} for name in YARDSTICKS[: len(arms)]]
        curves, counts, final_arms = [], [], []  # Each yardstick has a list of one run.
        for arm in arms:
            pulls = np.zeros((len(self.checkpoints), len(self.instance)), np.int64)
            pulls[:, arm] = self.checkpoints
            curves.append([regret_of(pulls, self._solution)])
            counts.append([pulls[-1]])
            final_arms.append([arm])
        return Result(
            *self.problem, self.seed, labels, self.checkpoints, np.array(curves), np.array(counts), np.array(final_arms)
        )

    def summary(self) -> pd.DataFrame:
        """A row a policy; see `summarize`."""
        return summarize(self.outcomes)

    def __repr__(self) -> str:
        labels = [policy["label"] for policy in self._policies]
        return f"<Result of {labels}: {self.counts.shape[1]} runs of {self.horizon:,} pulls, {self.constraint}>"
