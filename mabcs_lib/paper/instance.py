"""A bandit instance: named arms with known costs and a law for their rewards."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..use.files import tables
from .checks import Arm, by_cost, real_number, whole_number

# Every arm's reward values, end to end; their cumulative probabilities; where each arm starts; the most in one arm.
Law = tuple[np.ndarray, np.ndarray, np.ndarray, int]


class Instance:
    """Arms, given in any order and kept cheapest first.

    Rewards are Bernoulli, or Gaussian with deviation `sigma` if that is given; `from_distributions` takes any other
    finite law. Without `names`, an arm's name is its position in the input. `trials` is the number of observations
    behind each mean, which a verdict needs. pandas Series that have the same labels are matched by label.
    """

    def __init__(
        self,
        means: Iterable[float],
        costs: Iterable[float],
        names: Iterable[Arm] | None = None,
        *,
        sigma: float | None = None,
        trials: Iterable[int] | None = None,
    ) -> None:
        names, means, costs, trials = tables.aligned(names, means, costs, trials)
        self.names, self.costs, self._order = by_cost(range(len(means)) if names is None else names, costs)
        self.means = np.array([real_number(f"the mean of arm {a!r}", m, 0, 1) for a, m in self._sorted("means", means)])
        self.sigma = None if sigma is None else real_number("sigma", sigma, low=1e-12)
        self.trials: np.ndarray | None = None
        if trials is not None:
            counts = self._sorted("trials", trials)
            self.trials = np.array([whole_number(f"the trials of arm {a!r}", n) for a, n in counts])
        # For each arm, a row of rewards above a row of their probabilities. They hold unless `sigma` is set.
        self.distributions = [np.array([[1, 0], [mean, 1 - mean]]) for mean in self.means]
        self.by_task: tuple[pd.DataFrame, pd.DataFrame] | None = None  # Reward sums and counts, where tasks are known.

    @classmethod
    def from_distributions(
        cls,
        values: Iterable[Any],
        probabilities: Iterable[Iterable[float]],
        costs: Iterable[float],
        names: Iterable[Arm] | None = None,
        *,
        trials: Iterable[int] | None = None,
    ) -> Self:
        """Arms whose rewards take finitely many `values` in [0, 1]: one list for all arms, or a list for each."""
        rows, values = list(probabilities), list(values)
        supports = values if values and np.ndim(values[0]) else [values] * len(rows)
        instance = cls([0] * len(rows), costs, names, trials=trials)
        for i, (arm, support) in enumerate(instance._sorted("values", supports)):
            rewards = _shares(f"a reward of arm {arm!r}", support)
            row = _shares(f"a probability of arm {arm!r}", rows[instance._order[i]])
            if len(row) != len(rewards) or abs(row.sum() - 1) > 1e-9:
                raise ValueError(f"arm {arm!r} needs {len(rewards)} probabilities that sum to 1, not {row}")
            instance.distributions[i], instance.means[i] = np.array([rewards, row]), min((rewards * row).sum(), 1)
        return instance

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **options: Any) -> Self:
        """An instance from a table of arms, a log or a sheet. The options are those of `load_instance`."""
        arguments, by_task = tables.read_frame(frame, **options)
        instance = cls(**arguments) if "means" in arguments else cls.from_distributions(**arguments)
        instance.by_task = by_task
        return instance

    @property
    def values(self) -> np.ndarray:
        """The possible rewards, with a row an arm, padded with zeros."""
        return pd.DataFrame([values for values, _ in self.distributions]).fillna(0).to_numpy()

    @property
    def probabilities(self) -> np.ndarray:
        """The chance of each of `values`."""
        return pd.DataFrame([chances for _, chances in self.distributions]).fillna(0).to_numpy()

    @cached_property
    def law(self) -> Law:
        """`distributions`, as the simulator reads them."""
        values, cumulative = zip(*((row, chances.cumsum()) for row, chances in self.distributions), strict=True)
        sizes = np.array([0, *map(len, values)])
        return np.concatenate(values), np.concatenate([c / c[-1] for c in cumulative]), sizes.cumsum(), sizes.max()

    @cached_property
    def is_binary(self) -> bool:
        """Whether every reward is 0 or 1."""
        return bool(np.isin(self.law[0], (0, 1)).all())

    def to_frame(self) -> pd.DataFrame:
        """The columns arm, mean and cost, cheapest first."""
        return pd.DataFrame({"arm": self.names, "mean": self.means, "cost": self.costs})

    def to_dict(self) -> dict[str, Any]:
        """Plain lists that hold the instance, but not its tasks; `from_dict` reverses it."""
        fields = ("names", "means", "costs", "sigma", "trials")
        values, chances = zip(*(rows.tolist() for rows in self.distributions), strict=True)
        saved = {field: np.asarray(getattr(self, field), dtype=object).tolist() for field in fields}
        return saved | {"values": list(values), "probabilities": list(chances)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """The instance that `to_dict` described."""
        instance = cls(saved["means"], saved["costs"], saved["names"], sigma=saved["sigma"], trials=saved["trials"])
        instance.distributions = [np.array(rows) for rows in zip(saved["values"], saved["probabilities"], strict=True)]
        return instance

    def _sorted(self, name: str, entries: list[Any]) -> list[tuple[Arm, Any]]:
        """Pair each arm with its entry of a column that is in input order."""
        if len(entries) != len(self):
            raise ValueError(f"{name} has {len(entries)} entries for {len(self)} arms")
        return [(arm, entries[i]) for arm, i in zip(self.names, self._order, strict=True)]

    def _identity(self) -> dict[str, Any]:
        possible = [rows[:, rows[1] > 0].tolist() for rows in self.distributions]  # Saved files may hold padding.
        return self.to_dict() | {"means": self.means.round(12).tolist(), "values": possible, "probabilities": None}

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self._identity() == other._identity()

    def __repr__(self) -> str:
        return f"<Instance of {len(self)} arms, from {self.names[0]!r} (cheapest) to {self.names[-1]!r}>"


def _shares(name: str, numbers: Iterable[Any]) -> np.ndarray:
    return np.array([real_number(name, number, 0, 1) for number in numbers])
