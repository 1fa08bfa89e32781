"""A table of arms, a log or a sheet, as the arguments of an instance. Errors cite a row by its index label."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..checks import MAX_ARMS, Arm, brief, one_or_many, real_number, refuse_repeats, whole_number
from .cells import OTHER_MARK, SHARES, Marks, decimal_marks, read_column, refuse_lone_p
from .headers import LABELS_OF_ROWS, ColumnError, Header, read_header
from .logs import read_log
from .names import repriced, spelling, unmatched, without
from .origins import Origin, Stated
from .summary_rows import refuse_doubtful_foot, without_summaries


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index's named levels as columns, since a `groupby` leaves the arms there."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def as_prices(costs: Mapping[Arm, float] | pd.Series | None) -> dict[Arm, float]:
    """The argument `costs`, as a dict."""
    if not isinstance(costs, Mapping | pd.Series | None):
        raise ValueError(f"costs must map each arm's name to its cost, not {costs!r}")
    return {} if costs is None else dict(costs)


def read_frame(
    frame: pd.DataFrame,
    costs: Mapping[Arm, float] | pd.Series | None = None,
    exclude: Iterable[Arm] = (),
    out_of: float | None = None,
    **columns: str | bool,
) -> tuple[dict[str, Any], Origin]:
    """The arguments of `Instance` or of `Instance.from_distributions`, and the origin."""
    frame = with_index_as_columns(frame.to_frame() if isinstance(frame, pd.Series) else frame)
    exclude = one_or_many(exclude)
    offered = as_prices(costs)
    prices = {arm: offered[arm] for arm in unmatched(offered, exclude)}
    header = read_header(frame.columns, columns, prices)
    header.check()

    cells = without_summaries(_filled_rows(frame, header), header)
    if header.arms:
        without([*offered, *unmatched(header.labels, offered)], exclude)  # Only to refuse a stray name.
    else:
        cells = _without_arms(cells, header.roles["arm"], exclude)
    if cells.empty:
        raise ValueError("there are no rows under the header")
    refuse_doubtful_foot(cells, header)
    top_score = real_number("out_of", 1 if out_of is None else out_of, low=1e-9)
    table = _parsed(cells, header, frame.attrs.get("has_semicolons", False), top_score)

    arm_costs = _arm_costs(table, header, prices)
    arguments: dict[str, Any] = {"names": list(arm_costs), "costs": arm_costs.values()}
    logged = set(unmatched(arm_costs, prices))
    priced = [arm for arm in arm_costs if arm not in logged]
    if "reward" in table:
        laws, origin = read_log(table, arm_costs, header, priced)
        return arguments | laws, origin

    repeats = table["arm"][table["arm"].duplicated()]
    if not repeats.empty:
        fault = f"row {repeats.index[0]} repeats the arm {repeats.iloc[0]!r}"
        if "trials" in table:
            raise ValueError(f"{fault}; keep one row an arm, with all of its trials")
        remedy = {"reward": header.label("mean")}
        raise ColumnError(f"{fault}; keep one row an arm, or name a log's rewards, as in", remedy)
    table = table.set_index("arm")
    means = table["mean"] if "mean" in table else table["successes"] / table["trials"]
    stated = Stated(columns=header.columns, priced=priced, like_trials=list(header.like_trials.values()))
    return arguments | {"means": means, "trials": table.get("trials")}, stated


def _filled_rows(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """The columns in use, by position, with their text stripped and without empty rows."""
    columns = {}
    for position in header.positions:
        tidy = spelling if position == header.roles.get("arm") else str.strip
        cells = frame.iloc[:, position].tolist()
        columns[position] = [(tidy(cell) or None) if isinstance(cell, str) else cell for cell in cells]
    # A row with neither an arm nor a grade is empty, even if it is a failed call that has a task or a cost.
    arms_and_grades = [position for role, position in header.roles.items() if role not in ("cost", *LABELS_OF_ROWS)]
    arms_and_grades += header.arms.values()
    return pd.DataFrame(columns, frame.index, dtype=object).dropna(how="all", subset=arms_and_grades)


def _without_arms(cells: pd.DataFrame, arm_column: int, exclude: list[Arm]) -> pd.DataFrame:
    """The rows of the arms that are not excluded, unless those arms are too many."""
    arms = list(cells[arm_column].unique())
    kept = without(arms, exclude)
    whole_number("the number of arms", len(kept), low=0, high=MAX_ARMS)
    refuse_repeats("the arms' names, whatever their case,", [str(arm).casefold() for arm in kept])
    return cells[cells[arm_column].isin(kept)]


def _parsed(cells: pd.DataFrame, header: Header, has_semicolons: bool, out_of: float) -> pd.DataFrame:
    """A column for each role, with numbers as floats, and any like tasks by position. A sheet becomes a log."""
    roles = {position: role for role, position in header.roles.items()}
    roles |= dict.fromkeys(header.arms.values(), "reward")
    numeric = [position for position, role in roles.items() if role not in ("arm", *LABELS_OF_ROWS)]
    marks = {position: decimal_marks(cells[position]) for position in numeric}
    table_marks: set[str] = set().union(*marks.values())
    if has_semicolons and not table_marks:  # Then either mark may be the decimal one.
        table_marks = set(OTHER_MARK)

    columns = {}
    for position, role in roles.items():
        column = cells[position].rename(header.labels[position])
        is_optional = role in ("reward", "cost", "category")
        if not is_optional and column.hasnans:
            row = column.isna().idxmax()
            raise ValueError(f"row {row}, column {column.name!r} is empty; fill it in or delete the row")
        if position in marks:
            notation = Marks(marks[position], table_marks, out_of if role in SHARES else 1)
            column = read_column(column, role, notation, is_optional)
        columns[position] = column
    scores = [position for position, role in roles.items() if role in SHARES]
    if any((columns[position] == 0.5).any() for position in scores):  # Otherwise there is no P to look for.
        refuse_lone_p(cells[scores])

    table: dict[str | int, pd.Series | np.ndarray] = {
        role: columns[position] for role, position in header.roles.items()
    }
    table.update(cells[header.like_tasks].items())
    if not header.arms:
        return pd.DataFrame(table)
    table["row"] = np.arange(len(cells))
    return pd.concat(pd.DataFrame(table | {"arm": arm, "reward": columns[i]}) for arm, i in header.arms.items())


def _arm_costs(table: pd.DataFrame, header: Header, prices: dict[Arm, float]) -> dict[Arm, float]:
    """Each arm's given price, or else its mean cost, in the order of the rows."""
    rows = table.reindex(columns=["arm", "cost"])
    by_arm = rows.groupby("arm", sort=False)["cost"]
    logged = by_arm.mean().clip(by_arm.min(), by_arm.max())  # A constant cost stays exact.
    is_unknown = logged.isna()
    if "reward" in table:  # Gateways log 0 or nothing for a model that they do not know. One blank shows nothing.
        paid = by_arm.agg(lambda costs: (costs > 0).sum())
        has_blank = by_arm.count() < by_arm.size()
        rows_that_count = by_arm.size() - has_blank.astype(int)
        is_unknown |= paid < rows_that_count / 2

    if unpriced := unmatched(logged.index[is_unknown], prices):
        place = "there is no cost column"
        if "cost" in header.roles:
            row = rows.index[(rows["arm"] == unpriced[0]) & ~(rows["cost"] > 0)][0]
            place = f"row {row}, column {header.label('cost')!r} is empty or 0"
        remedy = f"fill in the costs of {brief(unpriced)}, price them with costs={{name: price}}"
        raise ValueError(f"{place}; {remedy}, or leave them out with exclude={brief(unpriced)}")
    return repriced(logged.to_dict(), prices)
