"""Numba's cache, and copies of the library in awkward places."""

import ast
import importlib
import inspect
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mabcs_lib
from mabcs_lib import compiler
from tests.helpers import ROOT


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(ROOT / "mabcs_lib", tmp_path / "mabcs_lib", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def printed_by(script, folder, **settings):
    settings |= {"HOME": str(folder / "home"), "PATH": os.defpath}
    script = f"import mabcs_lib as mabcs; assert mabcs.__file__.startswith({str(folder)!r})\n{script}"
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=settings, text=True)


ROUTE = 'print(mabcs.make_policy("cs-lucb", {"a": 1, "b": 2}, mabcs.SubsidizedBest(0.1)).select())'


@pytest.mark.slow
def test_the_library_routes_where_nothing_can_be_written(copy):
    """A file in the place of each cache folder stops root too, whom modes do not."""
    for folder in {path.parent for path in copy.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (copy / "home").touch()
    assert printed_by(ROUTE, copy) == "a\n"


@pytest.mark.slow
def test_a_cache_that_goes_bad_after_the_import_does_not_stop_a_run(copy):
    spoil = "import shutil; shutil.rmtree('cache'); open('cache', 'w').close()"
    assert printed_by(f"{spoil}; {ROUTE}", copy, NUMBA_CACHE_DIR=str(copy / "cache")) == "a\n"


@pytest.mark.slow
def test_an_empty_index_in_the_cache_is_rebuilt(copy):
    printed_by(ROUTE, copy)
    indexes = list(copy.rglob("*.nbi"))
    for index in indexes:
        index.write_bytes(b"")
    assert printed_by(ROUTE, copy) == "a\n"
    assert indexes and all(index.stat().st_size for index in indexes)


@pytest.mark.slow
def test_shared_code_renames_the_kernels_but_prose_other_code_and_an_editors_lock_do_not(copy):
    (copy / "mabcs_lib/policies/.#imed.py").symlink_to("nowhere")
    edits = [
        ("confidence.py", ""),
        ("confidence.py", '"""Some\nprose."""\n# A comment.\n'),
        ("practice/report/wording.py", "MORE = 1\n"),
        ("confidence.py", "MORE = 1\n"),
    ]
    stamps = []
    for name, addition in edits:
        with (copy / "mabcs_lib" / name).open("a") as file:
            file.write(addition)
        stamps.append(printed_by("print(mabcs.compiler.STAMP)", copy))
    assert stamps[0] == stamps[1] == stamps[2] != stamps[3]


def names_read_by(code):
    inner = [constant for constant in code.co_consts if inspect.iscode(constant)]
    return set(code.co_names).union(*map(names_read_by, inner))


def sources_of_imported_names(module):
    """The library's file from which a module takes each name that it imports."""
    sources = {}
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.ImportFrom) and node.level:
            parent = importlib.import_module("." * node.level + (node.module or ""), module.__package__)
            for alias in node.names:
                value = getattr(parent, alias.name)
                sources[alias.asname or alias.name] = (value if inspect.ismodule(value) else parent).__file__
    return sources


def test_whatever_a_cached_kernel_takes_from_another_file_is_in_the_stamp():
    shared = {str(ROOT / "mabcs_lib" / name) for name in compiler.SHARED_FILES}
    reached = set()
    for found in pkgutil.walk_packages(mabcs_lib.__path__, "mabcs_lib."):
        path = Path(found.module_finder.find_spec(found.name).origin)
        if "compiler import" in path.read_text(encoding="utf-8"):
            module = importlib.import_module(found.name)
            sources = sources_of_imported_names(module)
            for kernel in vars(module).values():
                if isinstance(getattr(kernel, "_cache", None), compiler._OptionalCache):
                    reached |= {sources[name] for name in names_read_by(kernel.py_func.__code__) & sources.keys()}
    assert len(reached) >= 4 and reached <= shared


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_disk_that_fills_between_the_index_and_the_code_never_serves_other_code(copy):
    """An edit makes Numba number its files from 1 again, so the new index points to the old code."""
    kernel = copy / "kernel.py"
    source = "from mabcs_lib.compiler import compiled\n\n@compiled\ndef add(x):\n    return x + {}\n"
    fill_disk = """
from numba.core.caching import IndexDataCacheFile
def full(*_): raise OSError(28, "No space left on device")
IndexDataCacheFile._save_data = full
"""
    use = "import kernel; print(kernel.add(1))"
    kernel.write_text(source.format(1))
    assert printed_by(use, copy) == "2\n"
    kernel.write_text(source.format(100))
    assert printed_by(fill_disk + use, copy) == printed_by(use, copy) == "101\n"
