"""Results as Parquet files, with a format version."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..checks import jsonable, plain
from ..constraints import constraint_from_dict
from ..instance import Instance
from .results import REGRETS, Result
from .summaries import SHARED

FORMAT = "mabcs-results"
VERSION = 2
LARGEST_METADATA = 2**31 - 1  # Bytes. An instance made from a log keeps every distinct score there.


def save_results(results: Result | pd.DataFrame, path: str | Path) -> None:
    """Save what `simulate` or `sweep` returned, with its instances, constraints, seed and versions.

    The file appears whole or not at all, so an earlier one survives a failed save. An instance is saved without what
    a verdict on it rests on, its tasks and caveats, so a verdict on the loaded one is withheld.

    Args:
        results: A result, a sweep, or some rows of a sweep.
        path: The Parquet file to write. Its folder is made if need be.
    """
    if isinstance(results, Result):
        table, about = _flattened(results)
    elif "mabcs" in getattr(results, "attrs", {}):
        for constraint in json.loads(results.attrs["mabcs"])["constraints"]:
            constraint_from_dict(constraint)  # Refuses one that could not be loaded again.
        table = results.copy()
        about = {"kind": "sweep", "mixed_keys": "instance" in table and table["instance"].dtype == object}
        if about["mixed_keys"]:  # Parquet takes one type a column.
            table["instance"] = table["instance"].map(plain).map(json.dumps)
    else:
        raise ValueError(
            "results must be what simulate or sweep returned, or some rows of a sweep. Sweeps that were joined have "
            "lost the record of their instances and seed: save each one, and join them after loading"
        )
    table.attrs["mabcs-file"] = json.dumps({"format": FORMAT, "version": VERSION, **about}, default=jsonable)
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        table.to_parquet(Path(folder, "part"), write_page_checksum=True)
        Path(folder, "part").replace(path)


def load_results(path: str | Path) -> Result | pd.DataFrame:
    """Open what `save_results` wrote, in this release or an earlier one.

    Args:
        path: The file.

    Returns:
        The result or the sweep.
    """
    path = Path(path).expanduser()
    if path.is_dir():  # pandas would join its files, and keep the record of only one.
        raise ValueError(f"{path} is a folder; load its files one at a time")
    path.resolve().stat()  # A missing file is told as that, with its folder.
    try:
        table = pd.read_parquet(path, page_checksum_verification=True, thrift_string_size_limit=LARGEST_METADATA)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} is not a whole Parquet file: {error}") from error
    about = json.loads(table.attrs.pop("mabcs-file", "{}"))
    if about.get("format") != FORMAT:
        raise ValueError(f"{path} was not written by save_results")
    if about["version"] not in (1, VERSION) or "kind" not in about:
        raise ValueError(f"{path} has format version {about['version']}; this release reads up to version {VERSION}")
    return _as_sweep(table, about) if about["kind"] == "sweep" else _as_result(table, about, path)


def _as_sweep(table: pd.DataFrame, about: dict[str, Any]) -> pd.DataFrame:
    settings = json.loads(table.attrs["mabcs"])
    if "luck" not in table and not settings.get("independent"):  # From before 0.5.
        table["luck"] = f"{settings['seed']}/{SHARED}"
    if about.get("mixed_keys"):
        table["instance"] = table["instance"].map(json.loads)
    return table


def _as_result(table: pd.DataFrame, about: dict[str, Any], path: Path) -> Result:
    """The result that `_flattened` laid out. The file's rows may have been sorted since."""
    labels = [policy["label"] for policy in about["policies"]]
    runs = about.get("runs", len(table) // len(labels))
    expected = pd.MultiIndex.from_product([labels, range(runs)], names=["policy", "run"]).to_frame(index=False)
    rows = expected.merge(table, on=["policy", "run"]).drop_duplicates(["policy", "run"])
    if rows.empty or not len(table) == len(rows) == len(expected):
        raise ValueError(f"{path} has lost or gained runs since it was saved; filter a result's tables, not its file")
    size = (len(labels), runs)
    return Result(
        instance=Instance.from_dict(about["instance"]),
        constraint=constraint_from_dict(about["constraint"]),
        horizon=about["horizon"],
        seed=about["seed"],
        policies=about["policies"],
        checkpoints=np.array(about["checkpoints"]),
        curves=np.array(rows[REGRETS].to_numpy().tolist()).reshape(*size, 2, -1),
        counts=np.stack(rows["pulls"]).reshape(*size, -1),
        final_arms=rows["final_arm"].to_numpy().reshape(size),
        versions=about.get("versions", {}),
    )


def sweep_settings(table: pd.DataFrame) -> dict[str, object]:
    """What made a sweep.

    Args:
        table: A sweep, fresh or loaded.

    Returns:
        Its `instances` by key, `constraints`, `paired`, `independent`, `policies` and `seed`; and the `versions` of
        this library, NumPy and Numba that ran it, which are empty if its file does not say.
    """
    settings = {"versions": {}} | json.loads(table.attrs["mabcs"])
    settings["instances"] = {saved["key"]: Instance.from_dict(saved) for saved in settings["instances"]}
    settings["constraints"] = [constraint_from_dict(saved) for saved in settings["constraints"]]
    return settings


def _flattened(result: Result) -> tuple[pd.DataFrame, dict[str, object]]:
    """A table with a row a run, which holds lists of its regrets and its pulls; and a record of all the rest."""
    curves = result.curves.reshape(-1, 2, len(result.checkpoints))
    table = result.final.assign(
        cost_regret=list(curves[:, 0]),
        quality_regret=list(curves[:, 1]),
        pulls=list(result.counts.reshape(len(curves), -1)),
        final_arm=result.final_arms.ravel(),
    )
    return table, {
        "kind": "simulation",
        "instance": result.instance.to_dict(),
        "constraint": result.constraint.to_dict(),
        "horizon": result.horizon,
        "runs": result.counts.shape[1],
        "seed": result.seed,
        "versions": result.versions,
        "policies": result.policies,
        "checkpoints": result.checkpoints.tolist(),
    }
