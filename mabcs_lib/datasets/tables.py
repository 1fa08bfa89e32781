"""Users' tables and logs, as people really save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..checks import real_number
from ..instance import Instance
from .cells import parse_number

COUNTS = ["trials", "successes"]
ROLES = ("arm", "mean", "reward", "cost", *COUNTS)
TITLE_ROWS = 50  # How far down the header may stand.
PAPER_LINE = re.compile(r"^[ \t]*arm_(reward|cost)_array[ \t]*:([^#\n]*)", re.MULTILINE)


def read_instance(path: Path, encoding: str, columns: Mapping[str, str]) -> Instance:
    """The instance in a file. Every error names the file."""
    try:
        text = path.read_text(encoding=encoding)
        if arrays := dict(PAPER_LINE.findall(text)):
            return _from_paper_arrays(arrays)
        return instance_from_frame(*_read_table(text, columns))
    except UnicodeError as error:
        mend = "save it as CSV in UTF-8, or name its encoding, as in encoding='cp1252' or encoding='utf-16'"
        raise ValueError(f"{path}: this is not {encoding.removesuffix('-sig')} text ({error}); {mend}") from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from error


def _from_paper_arrays(arrays: dict[str, str]) -> Instance:
    for key in {"reward", "cost"} - arrays.keys():
        raise ValueError(f"there is no line 'arm_{key}_array: ...'; add it")
    means, costs = (arrays[key].strip(" \t[],").split(",") for key in ("reward", "cost"))
    return Instance(means, costs)  # type: ignore[arg-type]


def _find_columns(header: Iterable[Any], columns: Mapping[str, str]) -> dict[str, int]:
    """The position of each role's column, ignoring case and outer spaces. A column that the caller names wins."""
    if unknown := columns.keys() - set(ROLES):
        raise ValueError(f"{min(unknown)!r} is not a column that can be named; those are {list(ROLES)}")
    labels = [str(label).strip().casefold() for label in header]
    named = {role: str(label).strip().casefold() for role, label in columns.items()}
    defaults = {role: role for role in ROLES} | {"arm": "arm" if "arm" in labels else "name"}
    wanted = {role: label for role, label in defaults.items() if label not in named.values()} | named
    for role in {"mean", "reward", "successes"} - named.keys() if named.keys() & {"mean", "reward"} else ():
        wanted.pop(role, None)
    found = {role: labels.index(label) for role, label in wanted.items() if label in labels}
    has_rewards = found.keys() & {"mean", "reward"} or found.keys() >= {"trials", "successes"}
    if not (has_rewards and found.keys() >= {"arm", "cost", *named}):
        return {}
    for label in (labels[position] for position in found.values() if labels.count(labels[position]) > 1):
        raise ValueError(f"two columns are called {label!r}; rename one")
    return found


def _no_header(seen: Any, columns: Mapping[str, str]) -> ValueError:
    given = f" (you named {dict(columns)})" if columns else ""
    return ValueError(
        f"the header must have the columns arm (or name), cost, and mean or reward{given}, but it is {seen!r}; "
        "rename the columns, or name them as in arm='model', mean='score', cost='usd'"
    )


def _read_table(text: str, columns: Mapping[str, str]) -> tuple[pd.DataFrame, Mapping[str, str]]:
    """The cells as text, indexed by line number. The delimiter is the one under which a line is a header."""
    top = text.split("\n", TITLE_ROWS)[:TITLE_ROWS]
    for number, line in enumerate(top):
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if _find_columns(header, columns):
                body = text.split("\n", number + 1)[number + 1 :]
                return _read_rows("".join(body), delimiter, header, number + 1), columns
    raise _no_header(max(top, key=lambda line: len(re.findall("[,;\t|]", line)))[:200], columns)


def _numbered_rows(body: str, delimiter: str, offset: int) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote left open would otherwise swallow the rows below it.
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = offset + 1
    try:
        for row in reader:
            yield number, row
            number = offset + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"row {number} has a quote that does not close at the end of its cell ({error})") from error


def _read_rows(body: str, delimiter: str, header: list[str], offset: int) -> pd.DataFrame:
    width = max(position for position, label in enumerate(header) if label.strip()) + 1
    rows = {}
    for number, row in _numbered_rows(body, delimiter, offset):
        if "".join(row[width:]).strip():
            raise ValueError(
                f"row {number} has more cells than the header; "
                f"put quotes round a name or a number that holds {delimiter!r}"
            )
        if row != header:  # Logs that were joined end to end repeat it.
            rows[number] = row[:width] + [""] * (width - len(row))
    return pd.DataFrame(list(rows.values()), list(rows), header[:width], dtype=object)


def instance_from_frame(frame: pd.DataFrame, columns: Mapping[str, str]) -> Instance:
    """The instance in a table of arms or a log of pulls. Errors cite a row by its index label."""
    found = _find_columns(frame.columns, columns)
    if not found:
        raise _no_header(list(frame.columns), columns)
    if "mean" in found or "reward" in found:
        found.pop("successes", None)
        found.pop("reward" if "mean" in found else "trials", None)
    labels = {role: frame.columns[position] for role, position in found.items()}
    cells = frame.iloc[:, list(found.values())].set_axis(list(found), axis=1).astype(object)
    cells = cells.map(lambda cell: (cell.strip() or None) if isinstance(cell, str) else cell).dropna(how="all")
    if cells.empty:
        raise ValueError("there are no rows under the header")
    for row, role in zip(*cells.isna().to_numpy().nonzero(), strict=True):
        raise ValueError(
            f"row {cells.index[row]}, column {labels[cells.columns[role]]!r} is empty; fill it in or delete the row"
        )

    numeric = cells.drop(columns="arm")
    fractions = pd.unique(numeric.drop(columns=COUNTS, errors="ignore").to_numpy().ravel())
    has_commas = any(cell.rfind(",") > cell.rfind(".") for cell in fractions if isinstance(cell, str))
    table = cells.assign(**{role: _numbers(cells[role], role, labels[role], has_commas) for role in numeric})
    if "reward" in table:
        return _from_log(table)
    for row, arm in table["arm"][table["arm"].duplicated()].items():
        raise ValueError(f"row {row} repeats the arm {arm!r}; keep one row an arm, or call a log's column 'reward'")
    means = table["mean"] if "mean" in table else table["successes"] / table["trials"]
    return Instance(means, table["cost"], table["arm"], trials=table.get("trials"))


def _numbers(cells: pd.Series, role: str, label: str, has_commas: bool) -> pd.Series:
    """A column as floats. Each distinct cell is parsed once, since a log repeats a few."""
    parsed = {}
    for row, cell in cells.drop_duplicates().items():
        try:
            number = parse_number(cell, has_commas, role in COUNTS) if isinstance(cell, str) else cell
            parsed[cell] = real_number("the value", number, low=0)
            if role in ("mean", "reward") and parsed[cell] > 1:
                raise ValueError(
                    f"{cell} is above 1; write a percentage with its sign, as in 74.2%, or rescale to [0, 1]"
                )
        except ValueError as error:
            raise ValueError(f"row {row}, column {label!r}: {error}") from error
    return cells.map(parsed.get).astype(float)


def _from_log(log: pd.DataFrame) -> Instance:
    """Each arm's rewards are drawn from its own logged values, and its cost is their mean cost."""
    arms = log.groupby("arm", sort=False)
    shares = [rewards.value_counts(normalize=True).sort_index(ascending=False) for _, rewards in arms["reward"]]
    costs = arms["cost"].mean().clip(arms["cost"].min(), arms["cost"].max())  # A constant cost stays exact.
    return Instance.from_distributions([s.index for s in shares], shares, costs, costs.index, trials=arms.size())
