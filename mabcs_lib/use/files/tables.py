"""A table of arms, a log or a sheet, as the arguments of an instance. Errors cite a row by its index label."""

import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .cells import COUNTS, parse_column
from .headers import Header, read_header

TOTAL = re.compile(r"((?i:(grand |sub)?totals?|average|avg|overall)|Mean|MEAN|Sum|SUM)[.:]?")
MANY_TASKS, GROUPS = 10_000, 1000  # More tasks than this are dealt into groups, which keeps the bootstrap quick.


def aligned(names: Any, *columns: Any) -> list[Any]:
    """Names and columns as lists. Series with the same labels are put in one order: that of `names`, if it has them."""
    listed = None if names is None else list(names)
    series = [column for column in (names, *columns) if isinstance(column, pd.Series) and column.index.is_unique]
    orders = [listed] if listed and isinstance(listed[0], str) else []
    orders += [column.index for column in series]

    def in_order(column: Any) -> Any:
        if any(column is other for other in series):
            column = column.loc[next(o for o in orders if len(o) == len(column) and set(o) == set(column.index))]
        return None if column is None else list(column)

    return [listed, *map(in_order, columns)]


def read_frame(
    frame: pd.DataFrame, costs: Mapping[Any, float] | None = None, exclude: Iterable[Any] = (), **columns: str
) -> tuple[dict[str, Any], Any]:
    """The arguments of `Instance` or of `Instance.from_distributions`, and the instance's `by_task`."""
    left_out = {str(arm) for arm in ([exclude] if isinstance(exclude, str | int) else exclude)}
    prices = {arm: cost for arm, cost in as_prices(costs).items() if str(arm) not in left_out}
    header = read_header(frame.columns, columns, prices)
    header.check()
    cells = _cells(frame, header)
    if not header.arms:
        cells = cells[~cells[header.roles["arm"]].map(str).isin(left_out)] if left_out else cells
    if cells.empty:
        raise ValueError("there are no rows under the header")
    table = _parsed(cells, header)
    if "reward" not in table and len(repeats := table["arm"][table["arm"].duplicated()]):
        mend = "keep one row an arm, or call a log's column 'reward'"
        raise ValueError(f"row {repeats.index[0]} repeats the arm {repeats.iloc[0]!r}; {mend}")

    by_arm = table.reindex(columns=["arm", "cost"]).groupby("arm", sort=False)["cost"]
    own = by_arm.mean().clip(by_arm.min(), by_arm.max())  # A constant cost stays exact.
    given = {str(arm): cost for arm, cost in prices.items()}
    arms = {"names": list(own.index), "costs": [given.get(str(arm), cost) for arm, cost in own.items()]}
    if unpriced := own.index[pd.isna(arms["costs"])].tolist():
        place = "there is no cost column"
        if "cost" in header.roles:
            row = table.index[table["arm"] == unpriced[0]][0]
            place = f"row {row}, column {header.labels[header.roles['cost']]!r} is empty"
        mend = f"fill in a cost for each of {unpriced}, price them with costs={{name: price}}"
        raise ValueError(f"{place}; {mend}, or leave them out with exclude={unpriced}")
    if "reward" in table:
        return _from_log(table, arms)
    means = table["mean"] if "mean" in table else table["successes"] / table["trials"]
    return arms | {"means": list(means), "trials": list(table["trials"]) if "trials" in table else None}, None


def as_prices(costs: Any) -> dict[Any, Any]:
    """The argument `costs`, as a dict."""
    if not isinstance(costs, Mapping | pd.Series | None):
        raise ValueError(f"costs must map each arm's name to its cost, not {costs!r}")
    return {} if costs is None else dict(costs.items())


def _cells(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """The columns in use, by position, without empty rows and without a total at the foot."""
    columns = {position: frame.iloc[:, position].tolist() for position in header.positions}
    stripped = {i: [(c.strip() or None) if isinstance(c, str) else c for c in column] for i, column in columns.items()}
    cells = pd.DataFrame(stripped, frame.index, dtype=object)
    cells = cells.dropna(how="all", subset=[*header.roles.values(), *header.arms.values()])
    labels = cells[header.roles.get("arm", header.roles.get("task", 0))]
    totals = [name for name in labels.tail(3) if TOTAL.fullmatch(str(name)) and (labels == name).sum() == 1]
    if totals:
        warnings.warn(
            f"the row {totals} was left out, as a summary of the others; if it is not, rename it", stacklevel=5
        )
    return cells[~labels.isin(totals)] if totals else cells


def _parsed(cells: pd.DataFrame, header: Header) -> pd.DataFrame:
    """A column for each role, with numbers as floats. A sheet becomes a log."""
    roles = {position: role for role, position in header.roles.items()} | dict.fromkeys(header.arms.values(), "reward")
    numeric = {position: role for position, role in roles.items() if role not in ("arm", "task")}
    fractions = (
        cell for position, role in numeric.items() if role not in COUNTS for cell in cells[position].to_numpy()
    )
    has_commas = any("," in cell and cell.rfind(",") > cell.rfind(".") for cell in fractions if isinstance(cell, str))
    columns = {}
    for position, role in roles.items():
        column, is_optional = cells[position].rename(header.labels[position]), role in ("reward", "cost")
        if not is_optional and column.hasnans:
            raise ValueError(
                f"row {column.isna().idxmax()}, column {column.name!r} is empty; fill it in or delete the row"
            )
        columns[position] = parse_column(column, role, has_commas, is_optional) if position in numeric else column
    if not header.arms:
        return pd.DataFrame({role: columns[position] for role, position in header.roles.items()})
    tasks = columns[header.roles["task"]] if header.roles else np.arange(len(cells))
    return pd.concat(pd.DataFrame({"arm": a, "reward": columns[i], "task": tasks}) for a, i in header.arms.items())


def _from_log(log: pd.DataFrame, arms: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """Each arm's rewards are drawn from its own graded rows. The rows of one task and arm are one reward."""
    graded, by_task = log.dropna(subset="reward"), None
    if ungraded := sorted(set(arms["names"]) - set(graded["arm"].unique()), key=str):
        raise ValueError(f"there is no reward for {ungraded}; grade some of their rows, or pass exclude={ungraded}")
    if "task" in log:
        tasks, distinct = pd.factorize(graded["task"])
        graded = graded.groupby([tasks, "arm"], sort=False)["reward"].mean().rename_axis(["task", "arm"]).reset_index()
        if len(distinct) > MANY_TASKS:
            graded["task"] = np.random.default_rng(0).permutation(len(distinct))[graded["task"]] % GROUPS
        rewards = graded.groupby(["task", "arm"], sort=False)["reward"]
        by_task = (rewards.sum().unstack(fill_value=0), rewards.size().unstack(fill_value=0))
    tallies = {arm: np.unique(rows, return_counts=True) for arm, rows in graded.groupby("arm", sort=False)["reward"]}
    values, counts = ([tallies[arm][part][::-1] for arm in arms["names"]] for part in (0, 1))
    laws = {"values": values, "probabilities": [n / n.sum() for n in counts], "trials": [n.sum() for n in counts]}
    return arms | laws, by_task
