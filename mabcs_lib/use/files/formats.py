"""A file's cells as a table, indexed by row number. The format goes by the suffix, and any other file is text."""

import gzip
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from pyarrow import parquet
from python_calamine import SheetTypeEnum, SheetVisibleEnum

from .headers import likeliest
from .tables import with_index_as_columns
from .text import TITLE_ROWS, HeaderReader, read_text

LINES_PER_CHUNK = 50_000  # Parsed lines take far more memory than a table does.


def read_cells(path: Path, encoding: str, read_header: HeaderReader) -> pd.DataFrame:
    """The table in a file. Names are text in every format."""
    name = path.name.lower()
    if re.search(r"\.(zip|bz2|xz|zst|tgz|tar(\.gz)?)$", name):
        raise ValueError("of compressed files, only .gz is read; unpack this one first")
    if name.endswith((".xlsx", ".xlsm", ".xls", ".ods")):
        table = _read_workbook(path, read_header)
    elif name.endswith(".parquet"):
        table = _read_parquet(path)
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
                return read_text(lines, read_header)
    names = read_header(list(table.columns)).roles.get("arm")
    if names is not None:
        table.isetitem(names, table.iloc[:, names].map(str, na_action="ignore"))
    return table.set_axis(table.index + 1)


def _read_workbook(path: Path, read_header: HeaderReader) -> pd.DataFrame:
    """The one visible sheet that has the columns."""
    tables = {}
    with pd.ExcelFile(path, engine="calamine") as workbook:
        for sheet in workbook.book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                grid = workbook.parse(sheet.name, header=None, dtype=object, na_filter=False)
                top = [read_header(row) for row in grid.head(TITLE_ROWS).to_numpy().tolist() or [[]]]
                row = likeliest(top)
                tables[sheet.name] = grid.iloc[row + 1 :].set_axis(top[row].labels, axis=1)
    headers = [read_header(table.columns) for table in tables.values()]
    fitting = [name for name, header in zip(tables, headers, strict=True) if not header.lacks]
    if len(fitting) > 1:
        raise ValueError(f"the sheets {fitting} all hold results; join them, or hide all but one")
    return list(tables.values())[likeliest(headers)]


def _read_parquet(path: Path) -> pd.DataFrame:
    stored = parquet.read_table(path)
    record = stored.schema.pandas_metadata or {}
    for column in record.get("columns", []):  # pandas cannot read back its own names for Arrow's nested types.
        if column["numpy_type"].endswith("[pyarrow]"):
            column["numpy_type"] = "object"
    stored = stored.replace_schema_metadata({"pandas": json.dumps(record)} if record else None)
    table = stored.to_pandas(maps_as_pydicts="lossy", integer_object_nulls=True)
    return _flattened(with_index_as_columns(table).reset_index(drop=True))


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


def _from_records(records: Any, rows: list[int] | None = None) -> pd.DataFrame:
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
