"""Which column of a table holds what."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..checks import Arm, InputError
from .names import spelling

ROLES = ("arm", "mean", "reward", "cost", "trials", "successes", "task", "category")
LABELS_OF_ROWS = ("task", "category")  # These say what a row is about, and hold no number.
LIKE_TASKS = re.compile("(task|id|question|problem|prompt|request)([_ ]?id)?|(instance|example|sample|doc|item)[_ ]?id")
# What people call a column of each role. A guess is only ever offered, in a message.
USUAL_WORDS = {
    "arm": "model|provider|system|variant|llm|engine",
    "cost": "^(?!.*(total|sum|cumul|tok)).*(cost|price|usd|dollar)",  # Not that of a whole run, or of a token.
    "trials": "^(n|total|count|tasks|samples|runs)$",
    "successes": "^(passed|passes|correct|solved)$",
    "mean": "score|grade|pass|correct|solved|success|accura|result|quality",
}
GRADE_LABELS = ("status", "score")
MOST_SHOWN = 200  # Characters of a header, in a message.
Columns = Mapping[str, str]  # A label for each role, as in {"arm": "model"}.
Spelling = Callable[[Columns], str]


def as_keywords(columns: Columns) -> str:
    """Columns as a call names them: arm='model', cost='usd'."""
    return ", ".join(f"{role}={label!r}" for role, label in columns.items())


@dataclass(eq=False)
class ColumnError(InputError):
    """A fault that naming some `columns` would mend. They stay data, as a call and a notebook spell them otherwise."""

    lead: str  # The message, which those columns end.
    columns: Columns

    def __str__(self) -> str:
        return f"{self.lead} {as_keywords(self.columns)}"


class Header(NamedTuple):
    """A row of labels, and what its columns hold, by position."""

    labels: list[Hashable]
    roles: dict[str, int]
    arms: dict[Arm, int]  # Only a sheet has a column for each arm.
    lacks: list[str]
    unnamed: Sequence[int] = ()  # The columns that look like tasks, where none was named.
    remedy: Columns | None = None  # The columns that it lacks, as they seem to be called.

    @property
    def needed(self) -> list[int]:
        """The columns that make the instance."""
        return [*self.roles.values(), *self.arms.values()]

    @property
    def positions(self) -> list[int]:
        """The columns that are read. The first may call a row a total."""
        return sorted({0, *self.needed, *self.unnamed})

    def label(self, role: str) -> str:
        """That of the column which has this role."""
        return str(self.labels[self.roles[role]])

    def check(self) -> None:
        """Refuse a header that lacks a column, has one twice, or has answers where grades should be."""
        labels = [_folded(label) for label in self.labels]
        if not any(labels):
            raise ValueError("it is empty, without even a header")
        if self.lacks:
            seen = ",".join(map(str, self.labels))[:MOST_SHOWN]
            fault = f"the header lacks {'; and '.join(self.lacks)}. It is {seen!r}"
            raise ColumnError(f"{fault}. Name yours, as in", self.remedy) if self.remedy else ValueError(fault)
        for position in self.needed:
            if labels.count(labels[position]) > 1:
                raise ValueError(f"two columns are called {labels[position]!r}; rename one")
        following = [*labels[1:], ""]
        if self.arms and all(following[position].startswith(GRADE_LABELS) for position in self.arms.values()):
            raise ValueError(
                "each arm's column is followed by a status or a score, so it seems to hold answers, not grades; "
                "keep only each arm's column of scores, under the arm's name"
            )


def _folded(label: Hashable) -> str:
    return " ".join(spelling(label).casefold().split())  # A label may be wrapped within its cell.


def read_header(cells: Iterable[Hashable], columns: Mapping[str, str], costs: Mapping[Arm, float] | None) -> Header:
    """Match labels to roles, ignoring case and outer spaces. `columns` has the labels that the caller named."""
    if unknown := columns.keys() - set(ROLES):
        raise ValueError(f"{min(unknown)!r} is not a column that can be named; those are {list(ROLES)}")
    cells = list(cells)
    labels = [_folded(cell) for cell in cells]
    roles = _find_roles(labels, columns)
    lacks = {role: f"the column {label!r}, given as {role}" for role, label in columns.items() if role not in roles}
    has_rewards = roles.keys() & {"mean", "reward"} or roles.keys() >= {"trials", "successes"}

    arms = {arm: labels.index(_folded(arm)) for arm in costs or () if _folded(arm) in labels}
    has_arm_column = "arm" in columns or ("arm" in roles and has_rewards)
    if costs and arms and not has_arm_column:  # A sheet.
        roles = {role: roles[role] for role in LABELS_OF_ROWS if role in roles}
        lacks |= {f"arm {arm}": f"a column for {arm!r}, which is in costs" for arm in costs if arm not in arms}
    else:
        arms = {}
        if "arm" not in roles:
            lacks.setdefault("arm", "a column arm (or, if each arm has a column, pass costs={name: price})")
        if not has_rewards and not columns.keys() & {"mean", "reward"}:
            lacks["mean"] = "a column mean or reward"
        if "cost" not in roles and not costs:
            lacks.setdefault("cost", "a column cost (that of one task, never a total; or pass costs={name: price})")

    header = Header(cells, roles, arms, list(lacks.values()))
    unnamed = [] if "task" in roles else [place for place, label in enumerate(labels) if LIKE_TASKS.fullmatch(label)]
    unnamed = [position for position in unnamed if position not in header.needed]
    return header._replace(unnamed=unnamed, remedy=_guess(header, lacks) if lacks else None)


def _guess(header: Header, lacking: Iterable[str]) -> Columns:
    """A label for each role that is lacking, if one looks like it. If none does, an example."""
    spare = [spelling(label) for place, label in enumerate(header.labels) if place not in header.needed]
    found: dict[str, str] = {}
    for role, words in USUAL_WORDS.items():
        for label in sorted(spare, key=lambda label: "per" not in label.casefold()):  # cost_per_task comes first.
            if re.search(words, label, re.IGNORECASE):
                found.setdefault(role, label)
    wanted = list(lacking)
    if "mean" in wanted and "trials" in found.keys() | header.roles.keys():  # A row is an arm.
        wanted[wanted.index("mean")] = "successes" if "successes" in found else "mean"
        wanted.append("trials")
    elif "mean" in found and any(LIKE_TASKS.fullmatch(_folded(label)) for label in header.labels):  # A row is a task.
        found["reward"] = found["mean"]
        wanted = ["reward" if role == "mean" else role for role in wanted]
    remedy = {role: found[role] for role in wanted if role in found}
    return remedy or {role: "your column" for role in wanted if role in ROLES}


def _find_roles(labels: list[str], columns: Mapping[str, str]) -> dict[str, int]:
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
    is_log = "reward" in named or "reward" in labels
    has_models = any(re.search(USUAL_WORDS["arm"], label) for label in labels)
    name_may_be_a_metric = is_log and has_models
    if "arm" not in labels and not name_may_be_a_metric:
        usual["arm"] = "name"
    if "mean" in named or "reward" in named:
        del usual["mean"], usual["reward"]
    return {role: label for role, label in usual.items() if label not in named.values()}


def likeliest(headers: list[Header]) -> int:
    """Which of some rows is the header: the first that lacks nothing, or else the one that comes nearest."""
    for row, header in enumerate(headers):
        if not header.lacks:
            return row
    nearness = [(len(header.needed), len(header.labels)) for header in headers]
    return nearness.index(max(nearness))
