"""The three parts of the library, and the names that programs import."""

import ast
import graphlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from operator import attrgetter

import pandas as pd
import pytest
from helpers import ROOT

import mabcs_lib as mabcs

PATHS = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "mabcs_lib").rglob("*.py")}


def imports(module):
    """The library's modules that this one imports as it runs, at the top or inside a function."""
    found = set()
    tree = ast.parse(PATHS[module].read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING:")]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            found |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
    return found & PATHS.keys()


def test_no_import_is_circular():
    assert len(list(graphlib.TopologicalSorter({module: imports(module) for module in PATHS}).static_order())) > 40


def test_at_most_two_files_are_doors_from_the_paper_into_use():
    parts = ["paper", "use", "presentation"]
    rank = {module: parts.index(part) for module in PATHS if (part := module.split(".")[1]) in parts}
    upward = {
        (module, rank.get(other, 3))
        for module in rank
        for other in imports(module)
        if rank.get(other, 3) > rank[module]
    }
    assert len(upward) <= 2
    assert all(rank[module] == 0 and part == 1 for module, part in upward)


def test_only_the_door_of_the_policies_imports_live_traffic():
    paper = [module for module in PATHS if module.startswith("mabcs_lib.paper")]
    serving = [module for module in paper if any(".use.router" in other for other in imports(module))]
    assert serving == ["mabcs_lib.paper.policies.base"]


def test_every_module_of_the_last_release_imports_with_its_members():
    released = json.loads((ROOT / "tests" / "samples" / "members-0.3.0.json").read_text())
    missing = {module: set(names) - set(dir(importlib.import_module(module))) for module, names in released.items()}
    assert {module: names for module, names in missing.items() if names} == {}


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
        ("datasets.cells", "parse_number"),
        ("datasets.tables", "instance_from_frame read_instance"),
        ("policies.saving", "FORMAT VERSION policy_from_json policy_to_json"),
        ("use.reports", "decide evidence statuses to_frame"),
        ("use.saving", "parsed policy_to_json restore"),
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


def test_the_functions_of_earlier_releases_still_work(tmp_path):
    tables, parse_number = mabcs.datasets.tables, mabcs.datasets.cells.parse_number
    frame, expected = pd.DataFrame({"model": ["a"], "mean": [0.5], "cost": [2]}), mabcs.Instance([0.5], [2], "a")
    frame.to_csv(tmp_path / "my.csv")
    assert tables.instance_from_frame(frame, {"arm": "model"}) == expected
    assert tables.read_instance(tmp_path / "my.csv", "utf-8", {"arm": "model"}) == expected
    cases = [("74.2%", False), ("0,46 €", True), ("1.250", False), ("1,250", True, True), ("TRUE", False)]
    assert [parse_number(*case) for case in cases] == [0.742, 0.46, 1.25, 1250, 1]
    assert mabcs.datasets.cells.parse_column(pd.Series(["0,5", "4,226"]), "cost", True, True).tolist() == [0.5, 4.226]


def test_all_lists_every_public_function_and_class():
    gathered = {name for name, value in vars(mabcs).items() if callable(value) and not name.startswith("_")}
    assert set(mabcs.__all__) == gathered - {"ModuleType", "import_module"} | {"BUNDLED", "bounds", "plots", "policies"}


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(ROOT / "mabcs_lib", tmp_path / "mabcs_lib", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def printed_by(script, folder, **settings):
    settings |= {"HOME": str(folder / "home"), "PATH": os.defpath}
    script = f"import mabcs_lib as mabcs; assert mabcs.__file__.startswith({str(folder)!r})\n{script}"
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=settings, text=True)


ROUTE = 'print(mabcs.make_policy("cs-lucb", {"a": 1, "b": 2}, mabcs.SubsidizedBest(0.1)).select())'


def test_the_library_routes_where_nothing_can_be_written(copy):
    """A file in the place of each cache folder stops root too, whom modes do not."""
    for folder in {path.parent for path in copy.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (copy / "home").touch()
    assert printed_by(ROUTE, copy) == "a\n"


def test_a_cache_that_goes_bad_after_the_import_does_not_stop_a_run(copy):
    spoil = "import shutil; shutil.rmtree('cache'); open('cache', 'w').close()"
    assert printed_by(f"{spoil}; {ROUTE}", copy, NUMBA_CACHE_DIR=str(copy / "cache")) == "a\n"


def test_an_empty_index_in_the_cache_is_rebuilt(copy):
    printed_by(ROUTE, copy)
    indexes = list(copy.rglob("*.nbi"))
    for index in indexes:
        index.write_bytes(b"")
    assert printed_by(ROUTE, copy) == "a\n"
    assert indexes and all(index.stat().st_size for index in indexes)


def test_code_renames_the_kernels_but_prose_and_an_editors_lock_do_not(copy):
    path, stamps = copy / "mabcs_lib/paper/policies/index.py", []
    (path.parent / ".#imed.py").symlink_to("nowhere")
    source = path.read_text()
    for addition in ("", '"""Some\nprose."""\n', "# A comment.\n", "MORE = 1\n"):
        path.write_text(source + addition)
        stamps.append(printed_by("print(mabcs.paper.compiler.STAMP)", copy))
    assert stamps[0] == stamps[1] == stamps[2] != stamps[3]


def test_everything_runs_without_numba(copy):
    script = """
import pandas as pd
arms = mabcs.Instance([0, 0.8, 1], [1, 2, 3])
first = mabcs.compiled_policy(lambda seen, rng: 0)
for rule in (mabcs.SubsidizedBest(0.3), mabcs.KnownReference(2, 0.3), mabcs.FixedThreshold(0.7)):
    assert (mabcs.simulate(arms, rule, [first, *mabcs.policies_for(rule)], 2000, 2).counts.sum(axis=2) == 2000).all()
sheet = mabcs.Instance.from_frame(pd.DataFrame({"a": [1] * 99, "b": 1}), costs={"a": 1, "b": 2})
print(mabcs.decide(sheet, mabcs.SubsidizedBest(0.3)).table["status"][0])
"""
    assert printed_by(script, copy, NUMBA_DISABLE_JIT="1") == "optimal\n"
