"""A file's cells as a table, indexed by row number. The format goes by the suffix, and any other file is text."""

import csv
import gzip
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from .headers import Header, likeliest

TITLE_ROWS = 50  # How far down the header may stand.
DELIMITERS = ",;\t|"
PAPER_LINE = re.compile(r"^[ \t]*arm_(reward|cost)_array[ \t]*:([^#\n]*)", re.MULTILINE)
MARKDOWN_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
HeaderReader = Callable[[list[Any]], Header]


def read_cells(path: Path, encoding: str, read_header: HeaderReader) -> pd.DataFrame:
    """The table in a file. Names are text in every format."""
    name = path.name.lower()
    if name.endswith((".xlsx", ".xlsm", ".xls", ".ods")):
        grid = pd.read_excel(path, header=None, dtype=object, na_filter=False, engine="calamine")
        top = [read_header(row) for row in grid.head(TITLE_ROWS).to_numpy().tolist() or [[]]]
        row = likeliest(top)
        table = grid.iloc[row + 1 :].set_axis(top[row].labels, axis=1)
    elif name.endswith(".parquet"):
        table = pd.read_parquet(path)
        table = _flattened(table.reset_index(drop=table.index.name in (None, *table.columns)))
    else:
        with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding=encoding) as lines:
            if not name.removesuffix(".gz").endswith((".jsonl", ".ndjson")):
                return _read_text(lines, read_header)
            table = _read_json_lines(lines)
    if (names := read_header(list(table.columns)).roles.get("arm")) is not None:
        table.isetitem(names, table.iloc[:, names].map(str, na_action="ignore"))
    return table.set_axis(table.index + 1)


def _read_json_lines(lines: Any) -> pd.DataFrame:
    parts = pd.read_json(lines, lines=True, chunksize=50_000, dtype=False, convert_dates=False, precise_float=True)
    try:
        return pd.concat([pd.DataFrame(), *map(_flattened, parts)], ignore_index=True)
    except UnicodeError:
        raise
    except ValueError as error:
        raise ValueError(f"this is not JSON Lines, with one whole object on each line ({error})") from error


def _flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Nested fields as columns, such as usage.cost."""
    for name in list(table.columns[table.dtypes == "object"]):
        if nested := {row: cell for row, cell in table[name].items() if isinstance(cell, dict)}:
            table = table.join(_flattened(pd.DataFrame(list(nested.values()), list(nested))).add_prefix(f"{name}."))
            table = table.drop(columns=name)
    return table


def _read_text(lines: Iterator[str], read_header: HeaderReader) -> pd.DataFrame:
    """The delimiter is the one under which a line is a header. Only the columns in use are kept."""
    csv.field_size_limit(2**31 - 1)
    top = list(islice(lines, TITLE_ROWS)) or [""]
    splits = (csv.reader([line.rstrip("\n")], delimiter=d, skipinitialspace=True) for line in top for d in DELIMITERS)
    headers = [read_header(next(split)) for split in splits]
    found = likeliest(headers)
    header = headers[found]
    line, delimiter = divmod(found, len(DELIMITERS))
    if header.lacks and (arrays := dict(PAPER_LINE.findall("".join(chain(top, lines))))):
        return _from_paper_arrays(arrays)
    header.check()

    # Strict, because a quote left open would otherwise swallow the rows below it.
    body, positions = chain(top[line + 1 :], lines), header.positions
    reader = csv.reader(body, delimiter=DELIMITERS[delimiter], skipinitialspace=True, strict=True)
    width = max(position for position, label in enumerate(header.labels) if label.strip()) + 1
    rows, number = {}, line + 2
    try:
        for row in reader:
            if "".join(row[width:]).strip():
                mend = f"put quotes round a name or a number that holds {DELIMITERS[delimiter]!r}"
                raise ValueError(f"row {number} has more cells than the header; {mend}")
            # Logs that were joined end to end repeat the header.
            if row != header.labels and not (number == line + 2 and MARKDOWN_RULE.fullmatch("".join(row))):
                rows[number] = tuple([row[position] if position < len(row) else "" for position in positions])
            number = line + reader.line_num + 2
    except csv.Error as error:
        raise ValueError(f"row {number} has a quote that does not close at the end of its cell ({error})") from error
    return pd.DataFrame(list(rows.values()), list(rows), [header.labels[i] for i in positions], dtype=object)


def _from_paper_arrays(arrays: dict[str, str]) -> pd.DataFrame:
    if missing := {"reward", "cost"} - arrays.keys():
        raise ValueError(f"there is no line 'arm_{min(missing)}_array: ...'; add it")
    means, costs = (arrays[key].strip(" \t[],").split(",") for key in ("reward", "cost"))
    if len(means) != len(costs):
        raise ValueError(f"arm_cost_array has {len(costs)} entries for {len(means)} arms")
    return pd.DataFrame({"arm": range(len(means)), "mean": means, "cost": costs})
