"""A bandit instance: named arms with known costs and a law for their rewards."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .checks import Arm, InputError, by_cost, real_number, whole_number
from .files import tables
from .files.origins import LOST, STATED, Origin


class Law(NamedTuple):
    """Every arm's distribution, end to end, as the simulator reads them."""

    values: np.ndarray
    cumulative: np.ndarray  # The probability of each value, and of those before it in its arm.
    starts: np.ndarray  # Where each arm starts, and where the last ends.
    widest: int  # The most values in one arm.


class Instance:
    """Arms, given in any order and kept cheapest first.

    Rewards are coin flips, unless there is a `sigma`; `from_distributions` takes any other finite law. pandas Series
    that have the same labels are matched by label. Each argument is also an attribute, in cost order. The arrays
    are read-only: to change one, make a new instance.

    Args:
        means: Each arm's mean reward, from 0 to 1.
        costs: Each arm's cost of a pull, at least 0.
        names: All text or all integers. By default an arm's name is its position in the input.
        sigma: The standard deviation of Gaussian rewards.
        trials: The number of observations behind each mean, if they were measured.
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
        names, means, costs, trials = tables.aligned(names, means, costs, trials)  # As lists in one order.
        # `_order[k]` is the position in the input of the k-th cheapest arm.
        self.names, self.costs, self._order = by_cost(range(len(means)) if names is None else names, costs)
        named_means = self._sorted("means", means)
        self.means = np.array([real_number(f"the mean of arm {arm!r}", mean, 0, 1) for arm, mean in named_means])
        self.sigma = None if sigma is None else real_number("sigma", sigma, low=1e-12)
        self.trials: np.ndarray | None = None
        if trials is not None:
            counts = self._sorted("trials", trials)
            self.trials = np.array([whole_number(f"the trials of arm {arm!r}", count) for arm, count in counts])
        # For each arm, a row of rewards above a row of their probabilities. They hold unless `sigma` is set.
        self.distributions = [np.array([[1, 0], [mean, 1 - mean]]) for mean in self.means]
        self.origin: Origin = STATED  # How its rewards came about. More is known if it was read from a log or a sheet.
        self._lock()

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
        """Arms whose rewards take finitely many values.

        Args:
            values: The rewards, from 0 to 1: one list for all arms, or a list for each.
            probabilities: For each arm, the chance of each of its values.
            costs: As for `Instance`.
            names: As for `Instance`.
            trials: As for `Instance`.

        Returns:
            The instance.
        """
        rows = list(probabilities)
        values = list(values)
        has_own_values = values and np.ndim(values[0])
        supports = values if has_own_values else [values] * len(rows)
        instance = cls([0] * len(rows), costs, names, trials=trials)
        instance.means = instance.means.copy()  # The zeros only hold a place, and a copy can be written to.
        for position, (arm, support) in enumerate(instance._sorted("values", supports)):
            rewards = _shares(f"a reward of arm {arm!r}", support)
            chances = _shares(f"a probability of arm {arm!r}", rows[instance._order[position]])
            if len(chances) != len(rewards) or abs(chances.sum() - 1) > 1e-9:
                raise InputError(f"arm {arm!r} needs {len(rewards)} probabilities that sum to 1, not {chances}")
            instance.distributions[position] = np.array([rewards, chances])
            instance.means[position] = min((rewards * chances).sum(), 1)
        return instance._lock()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **options: Any) -> Self:
        """An instance from a table in memory.

        Args:
            frame: A table of arms, a log or a sheet, as in data/README.md. Named levels of its index count as columns.
            **options: `costs`, `exclude`, `out_of` and the names of columns, as for `load_instance`.

        Returns:
            The instance.
        """
        arguments, origin = tables.read_frame(frame, **options)
        instance = cls.from_distributions(**arguments) if "values" in arguments else cls(**arguments)
        instance.origin = origin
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
        values, chances = zip(*self.distributions, strict=True)
        cumulative = [sums / sums[-1] for sums in map(np.cumsum, chances)]  # So that each ends at exactly 1.
        sizes = np.array([0, *map(len, values)])
        return Law(np.concatenate(values), np.concatenate(cumulative), sizes.cumsum(), sizes.max())

    @cached_property
    def is_binary(self) -> bool:
        """Whether every reward is 0 or 1."""
        return bool(np.isin(self.law.values, (0, 1)).all())

    def to_frame(self) -> pd.DataFrame:
        """The columns arm, mean and cost, cheapest first."""
        return pd.DataFrame({"arm": self.names, "mean": self.means, "cost": self.costs})

    def to_dict(self) -> dict[str, Any]:
        """Plain lists that hold the instance, but not its origin; `from_dict` reverses it."""
        fields = ("names", "means", "costs", "sigma", "trials")
        saved = {field: np.asarray(getattr(self, field), dtype=object).tolist() for field in fields}
        saved["values"] = [values.tolist() for values, _ in self.distributions]
        saved["probabilities"] = [chances.tolist() for _, chances in self.distributions]
        return saved

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """The instance that `to_dict` described.

        Args:
            saved: What `to_dict` returned.

        Returns:
            The instance.
        """
        instance = cls(saved["means"], saved["costs"], saved["names"], sigma=saved["sigma"], trials=saved["trials"])
        instance.distributions = [np.array(rows) for rows in zip(saved["values"], saved["probabilities"], strict=True)]
        instance.origin = LOST
        return instance._lock()

    def _lock(self) -> Self:
        """Make the arrays read-only, since a change to one would not reach the others."""
        for array in (self.means, self.costs, self.trials, *self.distributions):
            if array is not None:
                array.flags.writeable = False
        return self

    def _sorted(self, name: str, entries: list[Any]) -> list[tuple[Arm, Any]]:
        """Pair each arm with its entry of a column that is in input order."""
        if len(entries) != len(self):
            raise InputError(f"{name} has {len(entries)} entries for {len(self)} arms")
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


def _shares(name: str, numbers: Any) -> np.ndarray:
    shares = np.array(numbers, float)
    for end in (shares.min(), shares.max()):  # These speak for all, of which a log may have a million.
        real_number(name, end, 0, 1)
    return shares
