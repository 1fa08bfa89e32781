"""A worker runs a reader's code as the caller has it now."""

import importlib
import sys

import pytest

from tests.helpers import THREE_ARMS
from tests.simulator.helpers import BEST, simulate

POLICY = """
import threading
import mabcs_lib as mabcs
import my_settings

LOCK = threading.Lock()

class Mine(mabcs.Policy):
    def next_block(self):
        return {arm}, 10

class Lenient(mabcs.SubsidizedBest):
    def threshold_given(self, best):
        return my_settings.BAR
"""


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "my_settings.py").write_text("ARM = 0\nBAR = 0.4\n")

    def write(arm):
        (tmp_path / "my_policy.py").write_text(POLICY.format(arm=arm))
        importlib.invalidate_caches()
        return importlib.reload(importlib.import_module("my_policy"))

    yield write
    del sys.modules["my_policy"], sys.modules["my_settings"]


def arms_played(policy):
    return simulate(THREE_ARMS, BEST, policy, 100, n_jobs=2).final_arms.tolist()


@pytest.mark.slow
def test_workers_follow_a_reload_a_class_attribute_and_a_modules_variable(write_module):
    assert arms_played(write_module("0").Mine) == [[0] * 3]
    module = write_module("getattr(self, 'arm', 1) + my_settings.ARM")
    assert arms_played(module.Mine) == [[1] * 3]
    module.Mine.arm = 2
    assert arms_played(module.Mine) == [[2] * 3]
    module.my_settings.ARM = -2
    assert arms_played(module.Mine) == [[0] * 3]
    module.my_settings.BAR = 0.6
    regrets = simulate(THREE_ARMS, module.Lenient(0), module.Mine, 100, n_jobs=2).final["quality_regret"]
    assert regrets.tolist() == pytest.approx([10] * 3)


def test_code_that_cannot_travel_runs_in_the_caller(write_module):
    assert arms_played(write_module("1 + LOCK.locked()").Mine) == [[1] * 3]
