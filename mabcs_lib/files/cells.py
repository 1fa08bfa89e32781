"""Numbers as a spreadsheet or a person writes them. A mark that can mean two things is settled or refused."""

import math
import re
import sys
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

import pandas as pd

from ..checks import ROUNDING, real_number, unit_reward

CURRENCY = re.compile(r"^(US\$|USD|EUR|GBP|[$€£¥₹])|(USD|EUR|GBP|[$€£¥₹])$")
# Rewards in words, in lower case. The letters are Inspect's: incorrect, no answer, partial and correct.
FAILS = ("false", "no", "fail", "failed", "incorrect", "i", "n", "❌", "✗", "✘")
PASSES = ("true", "yes", "pass", "passed", "correct", "c", "✅", "✓", "✔")
GRADES = dict.fromkeys(FAILS, 0.0) | {"p": 0.5} | dict.fromkeys(PASSES, 1.0)
AS_EMOJI = "\ufe0f"  # An unseen character that may follow a tick.
UNKNOWN = re.compile("(?i)#?n/a|na|nan|null|none|[-–—?]")
# A number whose first mark may separate its thousands: 1,234 or 1.234.567 or 1,234.5.
GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,'])\d{3}(?P<more>\1\d{3})*(?P<fraction>(?!\1)[.,]\d+)?")
OTHER_MARK = {".": ",", ",": "."}
COUNTS = ("trials", "successes")
SHARES = ("mean", "reward")


class Marks(NamedTuple):
    """The marks that a cell's column, and its whole table, show to be decimal; and what its number is out of."""

    column: set[str]
    table: set[str]
    out_of: float = 1


def decimal_marks(cells: pd.Series) -> set[str]:
    """The marks that some cell of a column shows to be decimal."""
    texts = [cell for cell in cells.to_numpy() if isinstance(cell, str)]
    shown = set()
    for mark, other in OTHER_MARK.items():
        may_show_it = (text for text in texts if mark in text or text.count(other) > 1)
        if any(_decimal_mark(text) == mark for text in may_show_it):
            shown.add(mark)
    return shown


def _decimal_mark(cell: str) -> str | None:
    """The mark that this number shows to be decimal. "1,234" shows none, and "1,234,567" shows the point."""
    text = _bare(cell)
    grouped = GROUPED.fullmatch(text)
    if grouped and not grouped["fraction"]:
        return OTHER_MARK.get(grouped["mark"]) if grouped["more"] else None
    return "," if text.rfind(",") > text.rfind(".") else "."


def _bare(cell: str) -> str:
    """A number without its spaces and currency."""
    return CURRENCY.sub("", "".join(cell.split()))


def read_column(cells: pd.Series, role: str, marks: Marks, may_be_unknown: bool) -> pd.Series:
    """A column as floats, with NaN for an empty cell."""
    if "," not in marks.table and role not in COUNTS:
        with suppress(ValueError, TypeError):  # The usual case, quickly: plain numbers, all in range.
            numbers = cells.astype(float) / marks.out_of
            most = 1 if role in SHARES else sys.float_info.max
            if numbers.between(0, most).sum() == cells.count():
                return numbers
    distinct = cells.dropna().drop_duplicates()
    parsed = []
    for row, cell in distinct.items():
        try:
            is_unknown = may_be_unknown and isinstance(cell, str) and UNKNOWN.fullmatch(cell)
            parsed.append(math.nan if is_unknown else _checked(cell, role, marks))
        except ValueError as error:
            raise ValueError(f"row {row}, column {cells.name!r}: {error}") from error
    return cells.map(pd.Series(parsed, distinct, float)).astype(float)


def refuse_lone_p(scores: pd.DataFrame) -> None:
    """Raise if some grade is P and none is C or I, since only beside those is it known to mean partial."""
    words = {cell.lower() for cell in set(scores.to_numpy().ravel()) if isinstance(cell, str)}
    if "p" in words and "c" not in words and "i" not in words:
        raise ValueError("the grade P may be a pass, or Inspect's partial; write PASS for a pass, or 50% for partial")


def _checked(cell: object, role: str, marks: Marks) -> float:
    """A cell's number, refused unless it is in range for its role."""
    value = parse_text(cell, role, marks) if isinstance(cell, str) else real_number("the value", cell) / marks.out_of
    if role not in SHARES or math.isinf(value):
        return real_number("the value", value, low=0)
    if value > 1 + ROUNDING:
        raise ValueError(
            f"{cell} is above {marks.out_of:g}; say what the scores are out of, as in out_of=100 or out_of=5, "
            "or write a percentage with its sign, as in 74.2%"
        )
    return unit_reward("the value", value)


def parse_text(cell: str, role: str, marks: Marks) -> float:
    """The value of text such as 0.74, 74.2%, $0.46, 0,46 €, 1,234.50 or PASS."""
    word = cell.lower().removesuffix(AS_EMOJI)
    if word in GRADES and role != "cost":
        return GRADES[word]
    text = _bare(cell)
    grouped = GROUPED.fullmatch(text)
    if grouped and role not in SHARES:
        mark = grouped["mark"]
        is_plainly_grouped = grouped["fraction"] or grouped["more"] or mark == "'"
        if is_plainly_grouped or _separates_thousands(cell, mark, role, marks):
            text = text.replace(mark, "")
    scale = Decimal(100 if text.endswith("%") else marks.out_of)
    try:  # In decimal, so that 74.2% is exactly 0.742.
        return float(Decimal(text.removesuffix("%").replace(",", ".")) / scale)
    except InvalidOperation:
        raise ValueError(f"{cell!r} is not a number; write it as in 0.74, 74%, $0.46 or PASS") from None


def _separates_thousands(cell: str, mark: str, role: str, marks: Marks) -> bool:
    """Whether the one mark of a number such as 1,250 or 1.250 separates its thousands, and is not decimal."""
    text = _bare(cell)
    if len(marks.column) == 1:
        return mark not in marks.column
    if role in COUNTS:
        if len(marks.table) == 1:
            return mark not in marks.table
        if not text.endswith(".000"):  # A count has no fraction, but a program may write 400 as 400.000.
            return True
    elif mark == "." and "," not in marks.table and "€" not in cell:
        return False
    decimal = text.replace(mark, ".")
    raise ValueError(f"{cell!r} is ambiguous; write {text.replace(mark, '')} or {decimal}0")
