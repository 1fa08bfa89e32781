"""The names that the package offers, and when it loads them. pyproject.toml says what may import what."""

import re
import subprocess
import sys

import pytest

import mabcs_lib as mabcs
from tests.helpers import ROOT


def test_only_an_init_file_passes_names_on():
    for path in (ROOT / "mabcs_lib").rglob("[!_.]*.py"):
        assert re.search("^(def|class) ", path.read_text(encoding="utf-8"), re.MULTILINE), path


def test_all_lists_every_public_function_and_class():
    offered = {name for name in dir(mabcs) if not name.startswith("_") and callable(getattr(mabcs, name))}
    ours = {name for name in offered if getattr(mabcs, name).__module__.startswith("mabcs_lib")}
    assert set(mabcs.__all__) == ours | {"BUNDLED", "bounds", "plots", "policies"}


@pytest.mark.slow
def test_practice_is_loaded_only_when_one_of_its_names_is_used():
    script = """
import sys
import mabcs_lib as mabcs
from mabcs_lib.notebook import say

problem = mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.2)
mabcs.plots.regret_over_time(mabcs.simulate(*problem, "pe-cs", 1000, runs=2).regret)
mabcs.bounds.upper_bound(*problem, 1000)
say("Done.")
print("mabcs_lib.practice" in sys.modules)
mabcs.decide
print("mabcs_lib.practice" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["Done.", "False", "True"]
