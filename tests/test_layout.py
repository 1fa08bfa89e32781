"""The three parts of the library, and the names that programs import."""

import ast
import graphlib
import importlib.util
import os
import shutil
import subprocess
import sys
from operator import attrgetter

import pytest
from helpers import ROOT

PATHS = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "mabcs_lib").rglob("*.py")}


def imports(module):
    """The library's modules that this one imports, at the top or inside a function."""
    found = set()
    for node in ast.walk(ast.parse(PATHS[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            found |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
    return found & PATHS.keys()


def test_no_import_is_circular():
    assert len(list(graphlib.TopologicalSorter({module: imports(module) for module in PATHS}).static_order())) > 40


def test_only_policy_and_instance_import_from_a_later_part():
    parts = ["paper", "use", "presentation"]
    rank = {module: parts.index(part) for module in PATHS if (part := module.split(".")[1]) in parts}
    upward = {
        (module, rank.get(other, 3))
        for module in rank
        for other in imports(module)
        if rank.get(other, 3) > rank[module]
    }
    assert upward == {("mabcs_lib.paper.policies.base", 1), ("mabcs_lib.paper.instance", 1)}


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("policies", "Policy PE PECS AsymmetricPE AsymmetricPECS CSUCB CSETC CSTS FTUCB CSIMED CSLUCB"),
        ("policies.base", "Policy Block FOREVER"),
        ("policies.pairwise", "PE PECS schedule"),
        ("policies.registry", "BUILT_IN Recipe make_policy"),
        ("bounds", "LowerBound UpperBound divergence paper_lower_bound tight_lower_bound upper_bound"),
        ("notebook", "arm_named ladder numbers paper_scale reference_arm say someone_is_watching whole_number"),
        ("book", "refresh export_html"),
        ("instance", "Instance"),
        ("bootstrap", "bootstrap_optimal_arm intervals"),
        ("bounds.lower", "LowerBound divergence paper_lower_bound tight_lower_bound"),
        ("bounds.upper", "UpperBound upper_bound"),
        ("checks", "MAX_ARMS MAX_HORIZON real_number whole_number"),
        ("datasets.bundled", "BUNDLED load_instance paper_costs"),
        ("datasets.movielens", "RELEASES count_stars download_movielens load_movielens"),
        ("datasets.synthetic", "hard_problems toy_instance two_arm_instance"),
        ("paths", "DATA NOTEBOOKS"),
        ("plots.problem", "arms confusable episodes frontier"),
        ("plots.runs", "curves final_regret head_to_head regret_over_time"),
        ("plots.style", "COLOURS legend panels start"),
        ("plots.widgets", "explorer"),
        ("simulation", "simulate sweep"),
        ("storage", "load_results save_results sweep_settings"),
        ("summaries", "YARDSTICKS at_horizon break_even head_to_head savings side_by_side summarize"),
    ],
)
def test_released_names_can_be_imported(module, names):
    imported = importlib.import_module(f"mabcs_lib.{module}")
    assert set(names.split()) <= set(dir(imported))
    assert attrgetter(module)(sys.modules["mabcs_lib"]) is imported


def test_the_library_routes_where_nothing_can_be_written(tmp_path):
    """A file in the place of each cache folder stops root too, whom modes do not."""
    shutil.copytree(ROOT / "mabcs_lib", tmp_path / "mabcs_lib", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {path.parent for path in tmp_path.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    script = """
import mabcs_lib as mabcs
policy = mabcs.make_policy("cs-lucb", {"a": 1, "b": 2}, mabcs.SubsidizedBest(0.1))
print(policy.select(), mabcs.__file__)
"""
    locked = {"HOME": str(tmp_path / "home"), "PATH": os.defpath}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=locked, text=True)
    assert printed == f"a {tmp_path / 'mabcs_lib' / '__init__.py'}\n"
