"""A file's cells as a table, indexed by row number.

The format goes by the suffix. Any other file is text: CSV and its kin, Markdown, or an instance of the paper's code.
"""

import csv
import gzip
import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet
from python_calamine import SheetTypeEnum, SheetVisibleEnum

from .headers import Header, likeliest

LINES_PER_CHUNK = 50_000  # Parsed lines take far more memory than a table does.
TITLE_ROWS = 50  # How far down the header may stand.
DELIMITERS = ",;\t|"
LONGEST_CELL = 2**31 - 1  # A column that is not used may hold whole prompts.
PAPER_LINE = re.compile(r"^[ \t]*arm_(reward|cost)_array[ \t]*:([^#\n]*)", re.MULTILINE)
MARKDOWN_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
MARKDOWN_STYLE = re.compile(r"^\s*(?:[*`]+|__)(.+?)(?:[*`]+|__)\s*$")  # Bold, italics or code, round a whole cell.
CLOSING_FENCE = ["```"]
HeaderReader = Callable[[Iterable[Hashable]], Header]


def read_cells(path: Path, encoding: str, read_header: HeaderReader) -> pd.DataFrame:
    """The table in a file. The arms' names are text, whatever the format."""
    name = path.name.lower()
    if re.search(r"\.(zip|bz2|xz|zst|tgz|tar(\.gz)?)$", name):
        raise ValueError("of compressed files, only .gz is read; unpack this one first")
    if re.search(r"\.(xls[xm]?|ods|parquet)\.gz$", name):
        raise ValueError("only text is read from a .gz; unpack this one first")
    if re.search(r"\.(xls[xm]?|ods)$", name):
        table = _read_workbook(path, read_header)
    elif name.endswith(".parquet"):
        table = _read_parquet(path, read_header)
    else:
        opener = gzip.open if name.endswith(".gz") else open
        suffix = Path(name.removesuffix(".gz")).suffix
        with opener(path, "rt", encoding=encoding) as file:
            lines = (line.removeprefix("\ufeff") for line in file)  # Files that were joined keep their marks.
            if suffix in (".jsonl", ".ndjson"):
                table = _read_json_lines(lines)
            elif suffix == ".json":
                table = _read_json("".join(lines))
            else:
                return read_text(lines, read_header)  # Its cells are text already, and its rows numbered.
    arm_column = read_header(list(table.columns)).roles.get("arm")
    if arm_column is not None:
        table.isetitem(arm_column, table.iloc[:, arm_column].map(str, na_action="ignore"))
    return table.set_axis(table.index + 1)  # Messages count rows from 1.


def _read_workbook(path: Path, read_header: HeaderReader) -> pd.DataFrame:
    """The one visible sheet that has the columns."""
    headers, tables = {}, []
    with pd.ExcelFile(path, engine="calamine") as workbook:
        for sheet in workbook.book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                grid = workbook.parse(sheet.name, header=None, dtype=object, na_filter=False)
                top = [read_header(row) for row in grid.to_numpy()[:TITLE_ROWS]] or [read_header([])]
                row = likeliest(top)
                headers[sheet.name] = top[row]
                tables.append(grid[row + 1 :].set_axis(top[row].labels, axis=1))
    fitting = [name for name, header in headers.items() if not header.lacks]
    if len(fitting) > 1:
        raise ValueError(f"the sheets {fitting} all hold results; join them, or hide all but one")
    if fitting:
        return tables[list(headers).index(fitting[0])]
    return tables[likeliest(list(headers.values()))]


def _read_parquet(path: Path, read_header: HeaderReader) -> pd.DataFrame:
    """Only the columns in use are converted, since pandas cannot take every type that another may have."""
    with path.open("rb") as file:  # Given a path, Arrow would read a colon as an address, and a=b as a column.
        stored = parquet.ParquetFile(file).read()
    columns: dict[str, pa.ChunkedArray] = {}
    for name, column in _index_first(stored).items():
        columns.update(_unnested(name, column))
    header = read_header(columns)
    header.check()  # Now, while a message can still list the columns that are not in use.
    table = {}
    for position in header.positions:
        label = str(header.labels[position])
        column = columns[label]
        if pa.types.is_temporal(column.type):  # Python's own times have no nanoseconds.
            column = column.cast(pa.string())
        table[label] = column.to_pandas(integer_object_nulls=True)
    return pd.DataFrame(table)


def _index_first(stored: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The columns by name, after the named levels of any index that pandas wrote."""
    columns = dict(zip(stored.column_names, stored.columns, strict=True))
    levels = {}
    for level in (stored.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(level, dict):  # pandas stores only the ends of a range.
            if level["name"] is not None:
                numbers = range(level["start"], level["stop"], level["step"])
                levels[str(level["name"])] = pa.chunked_array([numbers], pa.int64())
        elif level.startswith("__index_level_"):  # It has no name.
            columns.pop(level, None)
        elif level in columns:
            levels[level] = columns[level]
    return levels | columns


def _unnested(name: str, column: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """A column under its name, or else each of its nested fields under a name such as usage.cost."""
    if pa.types.is_struct(column.type):
        for field, part in zip(column.type, column.flatten(), strict=True):
            yield from _unnested(f"{name}.{field.name}", part)
    elif pa.types.is_map(column.type):
        for key in column.combine_chunks().keys.unique():
            yield from _unnested(f"{name}.{key.as_py()}", compute.map_lookup(column, key, "last"))
    else:
        yield name, column


def _read_json(text: str) -> pd.DataFrame:
    try:
        return _from_records(json.loads(text))
    except ValueError as error:
        raise ValueError(
            f"this JSON is not a list of records ({error}). If each line is one, call the file .jsonl. Otherwise "
            "make a table of it, as with pandas.json_normalize, and pass that to Instance.from_frame"
        ) from error


def _read_json_lines(lines: Iterator[str]) -> pd.DataFrame:
    """Python's own parser keeps whole numbers whole, where that of pandas may round them."""
    numbered = ((row, line) for row, line in enumerate(lines) if not line.isspace())
    parts = [pd.DataFrame()]
    while chunk := dict(islice(numbered, LINES_PER_CHUNK)):
        rows = list(chunk)
        try:  # As one list, which is quicker than line by line.
            records = json.loads(f"[{','.join(chunk.values()).rstrip()}]")
        except json.JSONDecodeError as error:
            row = rows[error.lineno - 1] + 1
            raise ValueError(f"this is not JSON Lines, with one whole object a line: see row {row}") from error
        parts.append(_from_records(records, rows))
    return pd.concat(parts)


def _from_records(records: object, rows: list[int] | None = None) -> pd.DataFrame:
    if not isinstance(records, list) or set(map(type, records)) - {dict}:
        raise ValueError("each record must be a JSON object")
    return _flattened(pd.DataFrame(records, rows, dtype=object))


def _flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Nested fields as columns, such as usage.cost. A column keeps those of its cells that are not nested."""
    for name in list(table.columns[table.dtypes == "object"]):
        if dict in map(type, table[name].to_numpy()):
            nested = {row: cell for row, cell in table[name].items() if isinstance(cell, dict)}
            rest = table.pop(name).drop(list(nested)).dropna()
            table = table.join(_from_records(list(nested.values()), list(nested)).add_prefix(f"{name}."))
            if len(rest):
                table[name] = rest
    return table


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
    if header.lacks:  # It may be no table, but an instance of the paper's code.
        arrays = dict(PAPER_LINE.findall("".join(chain(top, lines))))
        if arrays:
            return _from_paper_arrays(arrays)
    header.check()
    _, lines_of_header = splits[found]
    end = line + lines_of_header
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
    """The rows under the header, each under the number of the line on which it starts."""
    # Strict, because a quote left open would otherwise swallow the rows below it.
    escape = "\\" if delimiter == "|" else None  # Markdown writes a bar within a cell so.
    reader = csv.reader(body, delimiter=delimiter, escapechar=escape, skipinitialspace=True, strict=True)
    width = max(position for position, label in enumerate(header.labels) if str(label).strip()) + 1
    positions = header.positions
    ignored = (header.labels, CLOSING_FENCE)  # Logs that were joined end to end repeat the header.
    rows = {}
    number = first_row
    try:
        for cells in reader:
            row = _unstyled(cells, delimiter)
            if "".join(row[width:]).strip():
                remedy = f"put quotes round a name or a number that holds {delimiter!r}"
                raise ValueError(f"row {number} has more cells than the header; {remedy}")
            next_number = first_row + reader.line_num
            spans_lines = next_number > number + 1
            if spans_lines and _holds_rows(row, delimiter):
                raise csv.Error("it takes in the rows below")
            is_rule = number == first_row and MARKDOWN_RULE.fullmatch("".join(row))
            if row not in ignored and not is_rule:
                rows[number] = tuple([row[position] if position < len(row) else "" for position in positions])
            number = next_number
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
    means, costs = (pd.Series(arrays[kind].strip(" \t[],").split(",")) for kind in ("reward", "cost"))
    return pd.DataFrame({"mean": means, "cost": costs}).reset_index(names="arm")
