"""Which column of a table holds what."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

ROLES = ("arm", "mean", "reward", "cost", "trials", "successes", "task")


class Header(NamedTuple):
    """A row of labels, with the position of each role's column and, in a sheet, of each arm's."""

    labels: list[Any]
    roles: dict[str, int]
    arms: dict[Any, int]
    lacks: list[str]

    @property
    def positions(self) -> list[int]:
        """The columns that are read. A sheet's first may call a row a total."""
        return sorted({*self.roles.values(), *self.arms.values(), *([0] if self.arms else [])})

    def check(self) -> None:
        """Refuse a header that lacks a column, or has one twice."""
        labels = [_folded(label) for label in self.labels]
        if self.lacks:
            raise ValueError(
                f"the header lacks {' and '.join(self.lacks)}. It is {','.join(map(str, self.labels))[:200]!r}"
            )
        if twice := [labels[i] for i in (*self.roles.values(), *self.arms.values()) if labels.count(labels[i]) > 1]:
            raise ValueError(f"two columns are called {twice[0]!r}; rename one")


def _folded(label: Any) -> str:
    return str(label).strip().casefold()


def read_header(cells: Iterable[Any], columns: Mapping[str, str], costs: Mapping[Any, float] | None) -> Header:
    """Match labels to roles, ignoring case and outer spaces. A column that the caller names wins."""
    if unknown := columns.keys() - set(ROLES):
        raise ValueError(f"{min(unknown)!r} is not a column that can be named; those are {list(ROLES)}")
    cells = list(cells)
    labels, named = [_folded(cell) for cell in cells], {role: _folded(label) for role, label in columns.items()}
    # A task is never guessed, because naming it changes how rows count.
    defaults = {role: role for role in ROLES if role != "task"} | {"arm": "arm" if "arm" in labels else "name"}
    wanted = {role: label for role, label in defaults.items() if label not in named.values()} | named
    if named.keys() & {"mean", "reward"}:
        for role in {"mean", "reward", "successes"} - named.keys():
            wanted.pop(role, None)
    roles = {role: labels.index(label) for role, label in wanted.items() if label in labels}
    lacks = {role: f"the column {columns[role]!r}" for role in named if role not in roles}

    arms = {arm: labels.index(_folded(arm)) for arm in costs or () if _folded(arm) in labels}
    has_rewards = roles.keys() & {"mean", "reward"} or roles.keys() >= {"trials", "successes"}
    if costs and arms and "arm" not in named and not ("arm" in roles and has_rewards):
        absent = [f"a column for {arm!r}, which is in costs" for arm in costs if arm not in arms]
        return Header(cells, {"task": roles["task"]} if "task" in roles else {}, arms, [*lacks.values(), *absent])
    if "arm" not in roles:
        lacks.setdefault("arm", "a column arm or name (or name yours, as in arm='model')")
    if not has_rewards and not named.keys() & {"mean", "reward"}:
        lacks["mean"] = "a column mean or reward (or name yours, as in mean='score', or for a log reward='score')"
    if "cost" not in roles and not costs:
        lacks.setdefault("cost", "a column cost (or name yours, as in cost='usd', or pass costs={name: price, ...})")
    if roles.keys() & {"mean", "reward"}:
        roles.pop("successes", None)
        roles.pop("reward" if "mean" in roles else "trials", None)
    return Header(cells, roles, {}, list(lacks.values()))


def likeliest(headers: list[Header]) -> int:
    """Which of some rows is the header: the first that lacks nothing, or else the one that comes nearest."""
    for row, header in enumerate(headers):
        if not header.lacks:
            return row
    nearness = [(len(header.roles) + len(header.arms), len(header.labels)) for header in headers]
    return nearness.index(max(nearness))
