"""The paths and functions of earlier releases, so that programs written against those keep working.

Pickles of them do not: a pickle is not a saved format.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

import pandas as pd

from .paper.instance import Instance
from .use.files.bundled import load_instance
from .use.files.cells import Marks, decimal_marks, parse_text, read_column

# For each module, its old members and where they are now. Every path is within this library.
OLD_PATHS = {
    "": {
        "bootstrap": ".",
        "checks": ".paper.checks",
        "constraints": ".paper.constraints",
        "datasets": ".use.files",
        "engine": ".paper.simulator.engine",
        "instance": ".paper.instance",
        "paths": ".use.files.paths",
        "results": ".paper.simulator.results",
        "simulation": ".paper.simulator.simulation",
        "storage": ".use.saved_results",
        "summaries": ".presentation.summaries",
    },
    ".datasets": {
        "bundled": ".use.files.bundled",
        "cells": ".use.files.cells",
        "movielens": ".use.files.movielens",
        "synthetic": ".paper.synthetic",
        "tables": ".use.files.tables",
    },
    ".datasets.cells": {"parse_column": ".aliases:parse_column", "parse_number": ".aliases:parse_number"},
    ".datasets.tables": {
        "instance_from_frame": ".aliases:instance_from_frame",
        "read_instance": ".aliases:read_instance",
    },
    ".policies": dict.fromkeys(["base", "baselines", "imed", "pairwise", "registry", "saving"], ".policies"),
    ".use": {
        "caveats": ".use.verdicts.caveats",
        "chances": ".use.verdicts.chances",
        "deciding": ".use.verdicts.decide",
        "delay": ".use.router.late_rewards",
        "judgement": ".use.verdicts.verdict",
        "live": ".use.router.make_policy",
        "names": ".use.files.names",
        "origin": ".use.files.origin",
        "paired": ".use.verdicts.by_task",
        "paths": ".use.files.paths",
        "reports": ".use.router.evidence",
        "saving": ".use.router.saved_policies",
        "serving": ".use.router.server",
        "storage": ".use.saved_results",
        "traffic": ".use.router.pulls_in_flight",
        "unpaired": ".use.verdicts.by_intervals",
        "verdict": ".use.verdicts.verdict",
    },
    ".use.judgement": {"Judgement": ":Verdict"},
    ".use.reports": {
        **{name: f".policies:Policy.{name}" for name in ("decide", "evidence", "statuses", "to_frame")},
        "Z": ".use.router.arm_table:Z",
        "arm_table": ".use.router.arm_table:arm_table",
        "live_verdict": ".use.verdicts.decide:live_verdict",
    },
    ".use.saving": {"policy_to_json": ".policies:policy_to_json", "restore": ".policies:Policy.resume_from"},
    ".bounds": {"lower": ".paper.bounds.lower", "upper": ".paper.bounds.upper"},
    ".plots": {
        "problem": ".presentation.plots.problem",
        "runs": ".plots",
        "style": ".presentation.plots.style",
        "widgets": ".presentation.plots.widgets",
    },
}


def restore_old_paths() -> None:
    """Give each module that has been imported its old members."""
    for parent, paths in OLD_PATHS.items():
        if f"mabcs_lib{parent}" in sys.modules:
            alias(f"mabcs_lib{parent}", **paths)


def alias(parent: str, **paths: str) -> None:
    """Make each keyword a member of the module `parent` that leads to a path within the library."""
    for name, path in paths.items():
        member = resolve_name(f"mabcs_lib{path}".rstrip("."))
        setattr(sys.modules[parent], name, member)
        if isinstance(member, ModuleType):
            sys.modules[f"{parent}.{name}"] = member


def read_instance(path: Path, encoding: str, columns: Mapping[str, str]) -> Instance:
    """Now `load_instance`."""
    return load_instance(Path(path), encoding=encoding, costs=None, exclude=(), out_of=None, **columns)


def instance_from_frame(frame: pd.DataFrame, columns: Mapping[str, str]) -> Instance:
    """Now `Instance.from_frame`."""
    return Instance.from_frame(frame, **columns)


def parse_column(cells: pd.Series, role: str, table_has_commas: bool, may_be_unknown: bool) -> pd.Series:
    """Now `read_column`."""
    return read_column(cells, role, Marks(decimal_marks(cells), {"," if table_has_commas else "."}), may_be_unknown)


def parse_number(cell: str, table_has_commas: bool, is_count: bool = False) -> float:
    """The value of one cell. Now a whole column is read at once, so that its cells settle one another."""
    table_marks = {","} if table_has_commas and not is_count else set()
    return parse_text(cell, "trials" if is_count else "", Marks(set(), table_marks))
