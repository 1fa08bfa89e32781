"""Delimited text as a table: CSV and its kin, Markdown, and the instance files of the paper's code."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, product
from typing import Any

import pandas as pd

from .headers import Header, likeliest

TITLE_ROWS = 50  # How far down the header may stand.
DELIMITERS = ",;\t|"
LONGEST_CELL = 2**31 - 1  # A column that is not used may hold whole prompts.
PAPER_LINE = re.compile(r"^[ \t]*arm_(reward|cost)_array[ \t]*:([^#\n]*)", re.MULTILINE)
MARKDOWN_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
MARKDOWN_STYLE = re.compile(r"^\s*(?:[*`]+|__)(.+?)(?:[*`]+|__)\s*$")  # Bold, italics or code, round a whole cell.
CLOSING_FENCE = ["```"]
HeaderReader = Callable[[list[Any]], Header]


def read_text(lines: Iterator[str], read_header: HeaderReader) -> pd.DataFrame:
    """The columns in use, indexed by row number."""
    usual_limit = csv.field_size_limit(LONGEST_CELL)  # The whole process shares this setting.
    try:
        return _read_table(lines, read_header)
    finally:
        csv.field_size_limit(usual_limit)


def _read_table(lines: Iterator[str], read_header: HeaderReader) -> pd.DataFrame:
    """The delimiter is the one under which a line is a header."""
    top = list(islice(lines, TITLE_ROWS)) or [""]
    guesses = list(product(range(len(top)), DELIMITERS))
    splits = [_split(top[line:], delimiter) for line, delimiter in guesses]
    headers = [read_header(cells) for cells, _ in splits]
    found = likeliest(headers)
    header = headers[found]
    line, delimiter = guesses[found]
    if header.lacks and (arrays := dict(PAPER_LINE.findall("".join(chain(top, lines))))):
        return _from_paper_arrays(arrays)
    header.check()
    end = line + splits[found][1]
    table = _read_rows(chain(top[end:], lines), header, delimiter, first_row=end + 1)
    table.attrs["has_semicolons"] = delimiter == ";"  # As where the comma is decimal.
    return table


def _split(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """The cells of the first row, and the lines that it takes, since a quoted cell may hold a line break."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return _unstyled(next(reader), delimiter), reader.line_num


def _unstyled(cells: list[str], delimiter: str) -> list[str]:
    return [MARKDOWN_STYLE.sub(r"\1", cell) for cell in cells] if delimiter == "|" else cells


def _read_rows(body: Iterable[str], header: Header, delimiter: str, first_row: int) -> pd.DataFrame:
    # Strict, because a quote left open would otherwise swallow the rows below it.
    escape = "\\" if delimiter == "|" else None  # Markdown writes a bar within a cell so.
    reader = csv.reader(body, delimiter=delimiter, escapechar=escape, skipinitialspace=True, strict=True)
    width = max(position for position, label in enumerate(header.labels) if label.strip()) + 1
    positions = header.positions
    ignored = (header.labels, CLOSING_FENCE)  # Logs that were joined end to end repeat the header.
    rows = {}
    number = first_row
    try:
        for cells in reader:
            row = _unstyled(cells, delimiter)
            if "".join(row[width:]).strip():
                mend = f"put quotes round a name or a number that holds {delimiter!r}"
                raise ValueError(f"row {number} has more cells than the header; {mend}")
            if first_row + reader.line_num > number + 1 and _holds_rows(row, delimiter):
                raise csv.Error("it takes in the rows below")
            is_rule = number == first_row and MARKDOWN_RULE.fullmatch("".join(row))
            if row not in ignored and not is_rule:
                rows[number] = tuple([row[position] if position < len(row) else "" for position in positions])
            number = first_row + reader.line_num
    except csv.Error as error:
        raise ValueError(f"row {number} has a quote that does not close at the end of its cell ({error})") from error
    return pd.DataFrame(list(rows.values()), list(rows), [header.labels[i] for i in positions], dtype=object)


def _holds_rows(row: list[str], delimiter: str) -> bool:
    """Whether a quoted cell has a row's delimiters for each line break. Prose may, if they are commas or semicolons."""
    text = "".join(row)
    return delimiter in "\t|" and text.count(delimiter) == (len(row) - 1) * text.count("\n")


def _from_paper_arrays(arrays: dict[str, str]) -> pd.DataFrame:
    if missing := {"reward", "cost"} - arrays.keys():
        raise ValueError(f"there is no line 'arm_{min(missing)}_array: ...'; add it")
    means = arrays["reward"].strip(" \t[],").split(",")
    costs = arrays["cost"].strip(" \t[],").split(",")
    if len(means) != len(costs):
        raise ValueError(f"arm_cost_array has {len(costs)} entries for {len(means)} arms")
    return pd.DataFrame({"arm": range(len(means)), "mean": means, "cost": costs})
