"""Numbers as a spreadsheet or a person writes them."""

import math
import re
import sys
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import pandas as pd

from ...paper.checks import ROUNDING, real_number

CURRENCY = re.compile(r"^(US\$|USD|EUR|GBP|[$€£¥₹])|(USD|EUR|GBP|[$€£¥₹])$")
GRADES = dict.fromkeys(["true", "yes", "pass", "passed", "correct"], 1.0)
GRADES |= dict.fromkeys(["false", "no", "fail", "failed", "incorrect"], 0.0)
UNKNOWN = {"n/a", "#n/a", "na", "nan", "null", "none", "-", "–", "—", "?"}
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'])\d{3}(?P<more>\1\d{3})*(?P<fraction>(?!\1)[.,]\d+)?")
COUNTS = ("trials", "successes")


def parse_column(cells: pd.Series, role: str, table_has_commas: bool, may_be_unknown: bool) -> pd.Series:
    """A column as floats, with NaN for an empty cell."""
    with suppress(ValueError, TypeError):  # The usual case, quickly: plain numbers, all in range.
        plain = cells.astype(float)
        most = 1 if role in ("mean", "reward") else sys.float_info.max
        if not table_has_commas and role not in COUNTS and plain.between(0, most).sum() == cells.count():
            return plain
    distinct = cells.dropna().drop_duplicates()
    marks = {"."}  # The decimal marks that the column shows.
    if table_has_commas:
        marks = {_decimal_mark(_bare(cell)) for cell in distinct if isinstance(cell, str)} - {""}
    numbers = []
    for row, cell in distinct.items():
        try:
            is_unknown = may_be_unknown and isinstance(cell, str) and cell.casefold() in UNKNOWN
            numbers.append(math.nan if is_unknown else _checked(cell, role, marks))
        except ValueError as error:
            raise ValueError(f"row {row}, column {cells.name!r}: {error}") from error
    return cells.map(pd.Series(numbers, distinct, float)).astype(float)


def _checked(cell: Any, role: str, marks: set[str]) -> float:
    number = _parsed(cell, role, marks) if isinstance(cell, str) else cell
    if role not in ("mean", "reward"):
        return real_number("the value", number, low=0)
    if not -ROUNDING <= (number := real_number("the value", number)) <= 1 + ROUNDING:
        fault = "is above 1; write a percentage with its sign, as in 74.2%, or" if number > 1 else "is below 0;"
        raise ValueError(f"{cell} {fault} rescale to [0, 1]")
    return min(max(number, 0.0), 1.0)


def _bare(cell: str) -> str:
    return CURRENCY.sub("", "".join(cell.split()))


def _decimal_mark(text: str) -> str:
    """The mark that this number shows to be decimal, if any. "1,234" shows none."""
    grouped = GROUPED.fullmatch(text)
    if grouped and not grouped["fraction"]:
        return {",": ".", ".": ","}.get(grouped[1], "") if grouped["more"] else ""
    return "".join(re.findall("[.,]", text)[-1:])


def _parsed(cell: str, role: str, marks: set[str]) -> float:
    """The value of text such as 0.74, 74.2%, $0.46, 0,46 €, 1,234.50 or PASS."""
    if cell.casefold() in GRADES:
        return GRADES[cell.casefold()]
    text = _bare(cell)
    if (grouped := GROUPED.fullmatch(text)) and role not in ("mean", "reward"):
        mark = grouped[1]
        if grouped["fraction"] or grouped["more"] or mark == "'" or role in COUNTS or marks == {",", "."} - {mark}:
            text = text.replace(mark, "")
        elif marks != {mark}:
            raise ValueError(f"{cell!r} is ambiguous; write {text.replace(mark, '')} or {text.replace(mark, '.')}0")
    try:  # In decimal, so that 74.2% is exactly 0.742.
        return float(Decimal(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1))
    except InvalidOperation:
        raise ValueError(f"{cell!r} is not a number; write it as in 0.74, 74%, $0.46 or PASS") from None
