"""Set-up that the tests of this folder share."""

import gzip

import pandas as pd

import mabcs_lib as mabcs

COSTS = {"007": 1, "large": 5}
ROWS = [("007", 1, 0.5, 1), ("007", 2, None, 1), ("007", 3, 1, 1), ("large", 1, 1, 4), ("large", 2, 0.1, 6)]
LOG = pd.DataFrame(ROWS, columns=["model", "id", "score", "usd"])
SHEET = pd.DataFrame({"name": ["x", "y", "z"], "007": [0.5, None, 1], "large": [1, 0.1, None]})
CLEAN_LOG = mabcs.Instance.from_distributions([[1, 0.5], [1, 0.1]], [[0.5, 0.5]] * 2, [1, 5], COSTS, trials=[2, 2])
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "CSV.GZ": lambda table, path: path.write_bytes(gzip.compress(table.to_csv().encode("utf-8-sig"))),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda table, path: table.to_json(path, orient="records", lines=True),
    "parquet": lambda table, path: table.set_index(table.columns[0]).to_parquet(path),
    "xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1),
    "log": lambda table, path: table.to_csv(path, sep=";", decimal=",", na_rep="N/A"),
}
CLEAN_TABLE = mabcs.Instance([0.742, 0.5], [0.46, 1200.5], ["Qwen, große", "b"])
