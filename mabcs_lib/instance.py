"""A bandit instance: named arms with known costs and a law for their rewards."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from .checks import Arm, by_cost, real_number, whole_number


class Instance:
    """Arms, given in any order and kept cheapest first.

    Rewards are Bernoulli, or Gaussian with deviation `sigma` if that is given; `from_distributions` takes any other
    finite law. Without `names`, an arm's name is its position in the input. `trials` is the number of observations
    behind each mean, and only `bootstrap_optimal_arm` needs it.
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
        means = list(means)
        self.names, self.costs, self._order = by_cost(range(len(means)) if names is None else names, list(costs))
        self.means = np.array([real_number(f"the mean of arm {a!r}", m, 0, 1) for a, m in self._sorted("means", means)])
        self.sigma = None if sigma is None else real_number("sigma", sigma, low=1e-12)
        self.trials: np.ndarray | None = None
        if trials is not None:
            counts = self._sorted("trials", trials)
            self.trials = np.array([whole_number(f"the trials of arm {a!r}", n) for a, n in counts])
        # One row an arm, padded with zeros. They describe the rewards unless `sigma` is set.
        self.values = np.tile([1.0, 0.0], (len(self), 1))
        self.probabilities = np.column_stack([self.means, 1 - self.means])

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
        chances = [list(row) for row in probabilities]
        values = list(values)
        supports = values if values and np.ndim(values[0]) else [values] * len(chances)
        instance = cls([0] * len(chances), costs, names, trials=trials)
        instance.values, instance.probabilities = np.zeros((2, len(chances), max(map(len, chances))))
        for i, (arm, support) in enumerate(instance._sorted("values", supports)):
            row = [real_number(f"a probability of arm {arm!r}", p, 0, 1) for p in chances[instance._order[i]]]
            if len(row) != len(support) or abs(sum(row) - 1) > 1e-9:
                raise ValueError(
                    f"arm {arm!r} needs {len(support)} probabilities that sum to 1, not {len(row)} with sum {sum(row)}"
                )
            instance.values[i, : len(row)] = [real_number(f"a reward of arm {arm!r}", x, 0, 1) for x in support]
            instance.probabilities[i, : len(row)] = row
        instance.means = (instance.values * instance.probabilities).sum(axis=1).clip(0, 1)
        return instance

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **columns: str) -> "Instance":
        """An instance from a table with one row an arm (arm, mean, cost) or one row a pull (arm, reward, cost).

        Keywords name other columns, as in `arm="model", cost="usd"`. data/README.md has the formats.
        """
        from .datasets.tables import instance_from_frame  # That module builds on this one.

        return instance_from_frame(frame, columns)

    def to_frame(self) -> pd.DataFrame:
        """The columns arm, mean and cost, cheapest first."""
        return pd.DataFrame({"arm": self.names, "mean": self.means, "cost": self.costs})

    def to_dict(self) -> dict[str, Any]:
        """Plain lists that hold the whole instance; `from_dict` reverses it."""
        fields = ("names", "means", "costs", "sigma", "trials", "values", "probabilities")
        return {field: np.asarray(getattr(self, field), dtype=object).tolist() for field in fields}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """The instance that `to_dict` described."""
        instance = cls(saved["means"], saved["costs"], saved["names"], sigma=saved["sigma"], trials=saved["trials"])
        instance.values, instance.probabilities = np.array(saved["values"]), np.array(saved["probabilities"])
        return instance

    def _sorted(self, name: str, column: Iterable[Any]) -> list[tuple[Arm, Any]]:
        """Pair each arm with its entry of a column that is in input order."""
        entries = list(column)
        if len(entries) != len(self):
            raise ValueError(f"{name} has {len(entries)} entries for {len(self)} arms")
        return [(arm, entries[i]) for arm, i in zip(self.names, self._order, strict=True)]

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"<Instance of {len(self)} arms, from {self.names[0]!r} (cheapest) to {self.names[-1]!r}>"
