"""Which column of a table holds what."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..checks import MOST_NAMES, Arm, InputError
from .lookalikes import all_like, find_remedy, looks_like, may_be_a_sheet
from .names import spelling
from .origins import Origin, Stated

ROLES = ("arm", "mean", "reward", "cost", "trials", "successes", "task", "category")
LABELS_OF_ROWS = ("task", "category")  # These say what a row is about, and hold no number.
GRADE_LABELS = ("status", "score")
NUMBER = re.compile(r"\W*\d[\d\W]*")  # With any marks and signs.
MOST_SHOWN = 200  # Characters of a header, in a message.
Columns = Mapping[str, str | bool]  # A label for each role, as in {"arm": "model"}. That of "task" may be False.
Spelling = Callable[[Columns], str]


def as_keywords(columns: Columns) -> str:
    """Columns as a call names them: arm='model', cost='usd'."""
    return ", ".join(f"{role}={label!r}" for role, label in columns.items())


@dataclass(eq=False)
class ColumnError(InputError):
    """A fault that naming some `columns` would fix. They stay data, as a call and a notebook spell them otherwise."""

    lead: str  # The message, which those columns end.
    columns: Columns

    def __str__(self) -> str:
        return f"{self.lead} {as_keywords(self.columns)}"


def missing_trials(lead: str, origin: Origin) -> ColumnError:
    """The error for a table of means without their trials."""
    like_trials = origin.like_trials if isinstance(origin, Stated) else ()
    remedy = find_remedy(["trials"], [], like_trials)
    return ColumnError(" ".join([lead, *remedy.notes, "If a column holds them, name it, as in"]), remedy.columns)


class Header(NamedTuple):
    """A row of labels, and what its columns hold, by position."""

    labels: list[Hashable]
    roles: dict[str, int]
    arms: dict[Arm, int]  # Only a sheet has a column for each arm.
    lacks: dict[str, str]  # For each role, or each arm of a sheet, that has no column: what a message calls it.
    has_no_tasks: bool  # Whether the caller said so, by task=False.

    @property
    def needed(self) -> list[int]:
        """The columns that make the instance."""
        return [*self.roles.values(), *self.arms.values()]

    @property
    def spare(self) -> dict[int, str]:
        """The label of each other column that has one."""
        needed = set(self.needed)
        labels = enumerate(map(_on_one_line, self.labels))
        return {position: label for position, label in labels if label and position not in needed}

    @property
    def like_tasks(self) -> list[int]:
        """The columns that look like tasks, unless the caller has said what the tasks are."""
        if "task" in self.roles or self.has_no_tasks:
            return []
        return [position for position, label in self.spare.items() if looks_like("task", label)]

    @property
    def like_trials(self) -> dict[int, str]:
        """The label of each column that looks like trials, unless a row is one reward."""
        if "mean" not in self.roles:
            return {}
        return {position: label for position, label in self.spare.items() if looks_like("trials", label)}

    @property
    def positions(self) -> list[int]:
        """The columns that are read. The first may call a row a total."""
        return sorted({0, *self.needed, *self.like_tasks, *self.like_trials})

    @property
    def columns(self) -> dict[str, str]:
        """The label of each role's column."""
        return {role: self.label(role) for role in self.roles}

    def label(self, role: str) -> str:
        """That of the column which has this role."""
        return str(self.labels[self.roles[role]]).strip()

    def has_or_resembles(self, kind: str) -> bool:
        """Whether some column is, or looks like, one of an "arm", a "score", a "cost" or "trials"."""
        roles = ("mean", "reward", "successes") if kind == "score" else (kind,)
        return any(role in self.roles for role in roles) or bool(all_like(kind, list(self.spare.values())))

    def check(self) -> None:
        """Refuse a header that lacks a column, has one twice, or has answers where grades should be."""
        labels = [_folded(label) for label in self.labels]
        if not any(labels):
            raise ValueError("it is empty, without even a header")
        if self.lacks:
            raise _error_for_lacks(self)
        for position in self.needed:
            if labels.count(labels[position]) > 1:
                raise ValueError(f"two columns are called {labels[position]!r}; rename one")
        following = [*labels[1:], ""]
        if self.arms and all(following[position].startswith(GRADE_LABELS) for position in self.arms.values()):
            raise ValueError(
                "each arm's column is followed by a status or a score, so it seems to hold answers, not grades; "
                "keep only each arm's column of scores, under the arm's name"
            )


def _on_one_line(label: Hashable) -> str:
    return " ".join(spelling(label).split())  # A label may be wrapped within its cell.


def _folded(label: Hashable) -> str:
    return _on_one_line(label).casefold()


def _error_for_lacks(header: Header) -> ValueError:
    """What a header lacks, with the one remedy for all of it."""
    seen = ",".join(map(str, header.labels))[:MOST_SHOWN]
    fault = f"the header lacks {'; and '.join(header.lacks.values())}. It is {seen!r}"
    spare = list(header.spare.values())
    lacking = [role for role in header.lacks if role in ROLES]
    if not lacking:
        return ValueError(fault)

    arms = [label for label in spare if not looks_like("task", label)]
    has_arm_column = "arm" in header.roles and _folded(header.label("arm")) != "name"  # A name may be a task's.
    has_numbers = header.roles.keys() - {"arm", *LABELS_OF_ROWS}
    if "mean" in lacking and not has_arm_column and not has_numbers and may_be_a_sheet(arms):
        prices = ", ".join(f"{arm!r}: price" for arm in arms[:MOST_NAMES])
        return ValueError(
            f"{fault}. If a row is an arm or a request, give its columns those names. If a row is a task, and each "
            f"arm has a column, give the price of each arm, as in costs={{{prices}}}"
        )
    remedy = find_remedy(lacking, header.roles, spare)
    return ColumnError(" ".join([f"{fault}.", *remedy.notes, "Name yours, as in"]), remedy.columns)


def read_header(cells: Iterable[Hashable], columns: Columns, costs: Mapping[Arm, float]) -> Header:
    """Match labels to roles, ignoring case and outer spaces. `columns` has the labels that the caller named."""
    refuse_unknown_roles(columns)
    has_no_tasks = columns.get("task") is False
    named = {role: label for role, label in columns.items() if not (role == "task" and has_no_tasks)}
    cells = list(cells)
    labels = [_folded(cell) for cell in cells]
    roles = _find_roles(labels, named)
    lacks = {role: f"the column {label!r}, given as {role}" for role, label in named.items() if role not in roles}
    has_rewards = "mean" in roles or "reward" in roles or ("trials" in roles and "successes" in roles)

    arms = {arm: labels.index(_folded(arm)) for arm in costs if _folded(arm) in labels}
    has_arm_column = "arm" in named or ("arm" in roles and has_rewards)
    if arms and not has_arm_column:  # A sheet.
        roles = {role: roles[role] for role in LABELS_OF_ROWS if role in roles}
        lacks |= {f"arm {arm}": f"a column for {arm!r}, which is in costs" for arm in costs if arm not in arms}
        return Header(cells, roles, arms, lacks, has_no_tasks)

    if "arm" not in roles:
        lacks.setdefault("arm", "a column arm")
    if not has_rewards and "mean" not in named and "reward" not in named:
        if "successes" in roles:
            lacks.setdefault("trials", "a column trials")
        elif "successes" not in named:
            lacks["mean"] = "a column mean or reward"
    if "cost" not in roles and not costs:
        lacks.setdefault("cost", "a column cost (that of one task, never a total; or pass costs={name: price})")
    return Header(cells, roles, {}, lacks, has_no_tasks)


def refuse_unknown_roles(columns: Columns) -> None:
    """Raise if a keyword is no role."""
    unknown = columns.keys() - set(ROLES)
    if unknown:
        raise InputError(f"{min(unknown)!r} is not a column that can be named; those are {list(ROLES)}")


def _find_roles(labels: list[str], columns: Columns) -> dict[str, int]:
    """The position of each role's column: the one that the caller named, or else the one with its usual label."""
    named = {role: _folded(label) for role, label in columns.items()}
    roles = {}
    for role, label in (_usual_labels(labels, named) | named).items():
        if label in labels:
            roles[role] = labels.index(label)

    # Rewards have one source. Unless the caller says otherwise, means go ahead of rewards, and both of successes.
    if "mean" in roles and "reward" not in named:
        roles.pop("reward", None)
    if ("mean" in roles or "reward" in roles) and "successes" not in named:
        roles.pop("successes", None)
    return roles


def _usual_labels(labels: list[str], named: dict[str, str]) -> dict[str, str]:
    """The label by which each role is found unasked. Tasks are not among them, since they go by their values too."""
    usual = {role: role for role in ROLES if role != "task"}
    has_means = any(role in named or role in labels for role in ("mean", "successes"))
    is_log = "reward" in named or "reward" in labels or (all_like("task", labels) and not has_means)
    name_may_be_a_metric = is_log and all_like("arm", labels)
    if "arm" not in labels and not name_may_be_a_metric:
        usual["arm"] = "name"
    if "mean" in named or "reward" in named:
        del usual["mean"], usual["reward"]
    return {role: label for role, label in usual.items() if label not in named.values()}


def likeliest(headers: list[Header]) -> int:
    """Which of some rows is the header: the first that lacks nothing, or else the one that comes nearest."""
    for row, header in enumerate(headers):
        if not header.lacks and not _is_row_of_a_table(header, above=headers[:row]):
            return row
    nearness = [_nearness(header) for header in headers]
    return nearness.index(max(nearness))


def _is_row_of_a_table(header: Header, above: list[Header]) -> bool:
    """Whether what passes for a sheet's header, since it has an arm's name, is a row under a table's header."""
    has_a_number = any(NUMBER.fullmatch(label) for label in header.spare.values())
    return bool(header.arms) and has_a_number and any(map(_may_head_a_table, above))


def _may_head_a_table(header: Header) -> bool:
    return len(header.labels) > 1 and header.has_or_resembles("arm") and header.has_or_resembles("score")


def _nearness(header: Header) -> tuple[int, int]:
    """How many columns have a role or look the part of one, and then how many there are."""
    kinds = sum(header.has_or_resembles(kind) for kind in ("arm", "score", "cost", "trials"))
    resembling = kinds if _may_head_a_table(header) else 0
    return max(len(header.needed), resembling), len(header.labels)
