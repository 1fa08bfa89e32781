"""Rows at the foot of a table that sum up the others. One is left out only if its whole name is a summary's."""

import re
import warnings

import numpy as np
import pandas as pd

from .headers import Header

FOOT = 3  # How many of the last rows may be summaries.
KIND = r"(?i:(grand|sub|macro|micro|weighted|unweighted|overall|arithmetic|geometric|harmonic)[ -]?)"
# In lower case and alone, "mean", "sum" and "all" are likelier to be arms' names.
WORD = rf"({KIND}?(?i:totals?|average|avg|overall)|{KIND}(?i:mean)|Mean|MEAN|Sum|SUM|All)"
OF_ALL = r"(?i:\W+((of|over|across) )?all( \w+)?)"  # As in "Avg. (all models)".
SUMMARY = re.compile(rf"\W*{WORD}{OF_ALL}?\W*")
SHEETS_SUMMARY = re.compile(r"(?i)\W*(prices?|costs?|accuracy|score|(pass|success) rate)( \(.*\))?\W*")
# A short name that only has such a word in it, as "moving average" has, may be either.
MAY_BE_A_SUMMARY = re.compile(rf"(\S+ ){{0,2}}\W*({WORD}|(?i:\w+ mean))\W*( \S+){{0,3}}")
MAY_BE_A_RATE = re.compile(r"(?i)\w+ rate( \(.*\))?:?")  # In a sheet.
SIGN = re.compile("[%$€£¥₹]")


def without_summaries(cells: pd.DataFrame, header: Header) -> pd.DataFrame:
    """The rows, but for any of the last few that is called Total or the like."""
    labels = _row_labels(cells, header)
    is_kept = np.ones(len(cells), dtype=bool)
    for row in range(len(cells))[-FOOT:]:
        label = str(labels.iloc[row])
        is_called_so = SUMMARY.fullmatch(label) or (header.arms and SHEETS_SUMMARY.fullmatch(label))
        if is_called_so and _stands_once(labels, row):
            is_kept[row] = False
            warnings.warn(f"the row {label!r} was left out, as a summary; if it is not one, rename it", stacklevel=5)
    return cells[is_kept]


def refuse_doubtful_foot(cells: pd.DataFrame, header: Header) -> None:
    """Raise if the last row may be a summary, unless the first row looks just as much like one."""
    labels = _row_labels(cells, header)

    def has_the_word(row: int) -> bool:
        label = str(labels.iloc[row])
        is_found = MAY_BE_A_SUMMARY.fullmatch(label) or (header.arms and MAY_BE_A_RATE.fullmatch(label))
        return bool(is_found) and _stands_once(labels, row)

    def signs(row: int) -> set[str]:
        """In a sheet of grades, a currency or percent sign marks a row of prices or of rates."""
        grades = [str(cells[position].iloc[row]) for position in header.arms.values()]
        return set(SIGN.findall("".join(grades)))

    has_new_word = has_the_word(-1) and not has_the_word(0)
    has_new_sign = bool(signs(-1) - signs(0))
    if has_new_word or has_new_sign:
        raise ValueError(
            f"row {cells.index[-1]}, {labels.iloc[-1]!r}, may sum up the rows above it. If it does, delete it. "
            "If it does not, make it the first row"
        )


def _row_labels(cells: pd.DataFrame, header: Header) -> pd.Series:
    """What each row is called: by its arm, or a sheet's by its task, or else by its first cell."""
    position = header.roles.get("arm", header.roles.get("task", 0))
    return cells[position].where(cells[position].notna(), cells[0].to_numpy())


def _stands_once(labels: pd.Series, row: int) -> bool:
    return (labels == labels.iloc[row]).sum() == 1
