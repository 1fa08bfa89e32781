"""A bandit instance: named arms with known costs and a law for their rewards."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .alignment import aligned
from .checks import Arm, InputError, by_cost, real_number, shown, whole_number
from .files import tables
from .files.origins import LOST, STATED, Origin
from .frozen import Frozen, lock

ARGUMENTS = ("names", "means", "costs", "sigma", "trials")  # The arguments that are also attributes.


class Law(NamedTuple):
    """Every arm's distribution, end to end, as the simulator reads them."""

    values: np.ndarray
    cumulative: np.ndarray  # The probability of each value, and of those before it in its arm.
    starts: np.ndarray  # Where each arm starts, and where the last ends.
    widest: int  # The most values in one arm.


class Instance(Frozen):
    """Arms, given in any order and kept cheapest first.

    Rewards are coin flips, unless there is a `sigma`; `from_distributions` takes any other finite law. Dicts and
    pandas Series are matched by their labels. Each argument is also an attribute, in cost order. An instance cannot be
    changed: make a new one.

    Args:
        means: Each arm's mean reward, from 0 to 1.
        costs: Each arm's cost of a pull, at least 0.
        names: All text or all integers. By default an arm's name is its position in the input.
        sigma: The standard deviation of Gaussian rewards.
        trials: The number of observations behind each mean, if they were measured.
    """

    names: tuple[Arm, ...]
    means: np.ndarray
    costs: np.ndarray
    sigma: float | None
    trials: np.ndarray | None
    distributions: tuple[np.ndarray, ...]  # For each arm, its rewards in row 0 and their probabilities in row 1.
    origin: Origin  # How its rewards came about. More is known if it was read from a log or a sheet.

    def __init__(
        self,
        means: Iterable[float],
        costs: Iterable[float],
        names: Iterable[Arm] | None = None,
        *,
        sigma: float | None = None,
        trials: Iterable[int] | None = None,
        # The other ways to make an instance pass these two.
        _distributions: Sequence[np.ndarray] | None = None,
        _origin: Origin = STATED,
    ) -> None:
        names, means, costs, trials = aligned(names, means=means, costs=costs, trials=trials)  # Lists, in one order.
        arms, sorted_costs, order = by_cost(range(len(means)) if names is None else names, costs)

        def cheapest_first(argument: str, entries: Sequence[Any]) -> list[tuple[Arm, Any]]:
            """Each arm's name, with its entry of an argument."""
            _check_length(argument, entries, len(arms))
            return [(arm, entries[position]) for arm, position in zip(arms, order, strict=True)]

        sorted_means = np.array([_mean(arm, mean) for arm, mean in cheapest_first("means", means)])
        sorted_trials = None
        if trials is not None:
            sorted_trials = np.array([_trials(arm, count) for arm, count in cheapest_first("trials", trials)])
        if _distributions is None:
            distributions = tuple(np.array([[1, 0], [mean, 1 - mean]]) for mean in sorted_means)  # Coin flips.
        else:
            distributions = tuple(rows for _, rows in cheapest_first("values", _distributions))
        self._keep(
            names=arms,
            means=sorted_means,
            costs=sorted_costs,
            sigma=None if sigma is None else real_number("sigma", sigma, low=1e-12),
            trials=sorted_trials,
            distributions=distributions,
            origin=_origin,
        )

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
        if not isinstance(values, Mapping | pd.Series):
            values = list(values)  # It is read twice.
        _, rewards = aligned(None, values=values)
        has_list_per_arm = len(rewards) > 0 and np.ndim(rewards[0]) > 0
        # `aligned` returns the names and then its other arguments, each as a list in the order of the names.
        if has_list_per_arm:
            names, rewards, chances, costs, trials = aligned(
                names, values=values, probabilities=probabilities, costs=costs, trials=trials
            )
        else:
            names, chances, costs, trials = aligned(names, probabilities=probabilities, costs=costs, trials=trials)
            rewards = [rewards] * len(chances)
        arms = range(len(chances)) if names is None else names
        _check_length("values", rewards, len(arms))
        _check_length("probabilities", chances, len(arms))
        distributions = [_distribution(*own) for own in zip(arms, rewards, chances, strict=True)]
        means = [min((rows[0] * rows[1]).sum(), 1) for rows in distributions]  # Rounding may give a little over 1.
        return cls(means, costs, names, trials=trials, _distributions=distributions)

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
        return instance._with_origin(origin)

    @property
    def values(self) -> np.ndarray:
        """The possible rewards, in one row per arm, padded with zeros. They do not apply to Gaussian arms."""
        return pd.DataFrame([values for values, _ in self.distributions]).fillna(0).to_numpy()

    @property
    def probabilities(self) -> np.ndarray:
        """The chance of each of `values`."""
        return pd.DataFrame([chances for _, chances in self.distributions]).fillna(0).to_numpy()

    @cached_property
    def law(self) -> Law:
        """`distributions`, as the simulator reads them."""
        values, cumulative, starts = [], [], [0]
        for rewards, chances in self.distributions:
            sums = chances.cumsum()
            values.append(rewards)
            cumulative.append(sums / sums[-1])  # So that it ends at exactly 1.
            starts.append(starts[-1] + len(rewards))
        widest = max(len(rewards) for rewards in values)
        law = Law(np.concatenate(values), np.concatenate(cumulative), np.array(starts), widest)
        lock(law)
        return law

    @cached_property
    def is_binary(self) -> bool:
        """Whether every reward is 0 or 1."""
        return self.sigma is None and bool(np.isin(self.law.values, (0, 1)).all())

    def to_frame(self) -> pd.DataFrame:
        """The columns arm, mean and cost, cheapest first."""
        return pd.DataFrame({"arm": self.names, "mean": self.means, "cost": self.costs})

    def to_dict(self) -> dict[str, Any]:
        """Plain lists that hold the instance, but not its origin; `from_dict` reverses it."""
        saved: dict[str, Any] = {
            "names": list(self.names),
            "means": self.means.tolist(),
            "costs": self.costs.tolist(),
            "sigma": self.sigma,
            "trials": None if self.trials is None else self.trials.tolist(),
        }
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
        distributions = [np.array(rows) for rows in zip(saved["values"], saved["probabilities"], strict=True)]
        arguments = {name: saved[name] for name in ARGUMENTS}
        return cls(**arguments, _distributions=distributions, _origin=LOST)

    def _with_origin(self, origin: Origin) -> Self:
        """The same arms, with another record of how their rewards came about."""
        arguments = {name: getattr(self, name) for name in ARGUMENTS}
        return type(self)(**arguments, _distributions=self.distributions, _origin=origin)

    def _identity(self) -> list[Any]:
        """What two equal instances share. Rounding does not count, nor do values that have no chance."""
        possible = [rows[:, rows[1] > 0].round(12).tolist() for rows in self.distributions]
        trials = None if self.trials is None else self.trials.tolist()
        return [self.names, self.means.round(12).tolist(), self.costs.tolist(), self.sigma, trials, possible]

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self._identity() == other._identity()

    def __repr__(self) -> str:
        return f"<Instance of {len(self)} arms, from {self.names[0]!r} (cheapest) to {self.names[-1]!r}>"


def _check_length(argument: str, entries: Sequence[Any], arms: int) -> None:
    if len(entries) != arms:
        raise InputError(f"{argument} has {len(entries)} entries for {arms} arms")


def _mean(arm: Arm, mean: float) -> float:
    return real_number(f"the mean of arm {arm!r}", mean, 0, 1)


def _trials(arm: Arm, count: int) -> int:
    return whole_number(f"the trials of arm {arm!r}", count)


def _distribution(arm: Arm, values: ArrayLike, probabilities: ArrayLike) -> np.ndarray:
    """An arm's checked rewards in row 0, and their probabilities in row 1."""
    if np.size(values) == 0 or np.size(probabilities) == 0:
        raise InputError(f"arm {shown(arm)} needs at least one value, with its probability")
    rewards = _shares(f"a reward of arm {shown(arm)}", values)
    chances = _shares(f"a probability of arm {shown(arm)}", probabilities)
    if len(chances) != len(rewards) or abs(chances.sum() - 1) > 1e-9:
        raise InputError(f"arm {shown(arm)} needs {len(rewards)} probabilities that sum to 1, not {chances}")
    return np.array([rewards, chances])


def _shares(name: str, numbers: ArrayLike) -> np.ndarray:
    """Some numbers, refused unless all are from 0 to 1."""
    shares = np.array(numbers, float)
    for end in (shares.min(), shares.max()):  # These speak for all, of which a log may have a million.
        real_number(name, end, 0, 1)
    return shares
