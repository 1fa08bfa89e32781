"""A number as a spreadsheet or a person writes it."""

import re
from decimal import Decimal, InvalidOperation

CURRENCY = re.compile(r"^(US\$|USD|EUR|GBP|[$€£¥₹])|(USD|EUR|GBP|[$€£¥₹])$")
TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'])\d{3}(?:\1\d{3})*(?P<fraction>(?!\1)[.,]\d+)?")


def parse_number(cell: str, table_has_commas: bool, is_count: bool = False) -> float:
    """The value of text such as 0.74, 74.2%, $0.46, 0,46 €, 1,234.50 or TRUE.

    "1,234" is refused, since it may be above a thousand or below two. So is "1.234" in a table that has decimal
    commas. A count has no fraction, so there both are read as thousands.
    """
    if cell.casefold() in TRUTH:
        return TRUTH[cell.casefold()]
    text = CURRENCY.sub("", "".join(cell.split()))
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%")
    if scale == 1 and (grouped := GROUPED.fullmatch(text)):
        mark = grouped[1]
        if grouped["fraction"] or text.count(mark) > 1 or mark == "'" or is_count:
            text = text.replace(mark, "")
        elif table_has_commas:
            raise ValueError(f"{cell!r} is ambiguous; write {text.replace(mark, '')} or {text.replace(mark, '.')}0")
    try:
        return float(Decimal(text.replace(",", ".")) / scale)  # In decimal, so that 74.2% is exactly 0.742.
    except InvalidOperation:
        raise ValueError(f"{cell!r} is not a number; write it as in 0.74, 74% or $0.46") from None
