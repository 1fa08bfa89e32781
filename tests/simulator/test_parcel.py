"""A worker runs a reader's code as the caller has it now."""

import importlib
import sys

import pytest

from mabcs_lib.policies import PECS
from tests.helpers import THREE_ARMS
from tests.simulator.helpers import BEST, simulate

POLICY = """
import functools
import threading
import mabcs_lib as mabcs
import my_settings

LOCK = threading.Lock()

@functools.cache
def cached():
    return {cached}

class Config:
    def __init__(self):
        self.values = dict(arm=2)

    def __getattr__(self, name):
        return self.values[name] if name == "arm" else getattr(self.values, name)

CONFIG = Config()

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

    def write(arm, cached=0):
        (tmp_path / "my_policy.py").write_text(POLICY.format(arm=arm, cached=cached))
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
    del module.Mine.arm
    assert arms_played(module.Mine) == [[1] * 3]
    module.my_settings.ARM = -1
    assert arms_played(module.Mine) == [[0] * 3]
    module.my_settings.BAR = 0.6
    regrets = simulate(THREE_ARMS, module.Lenient(0), module.Mine, 100, n_jobs=2).final["quality_regret"]
    assert regrets.tolist() == pytest.approx([10] * 3)


def test_code_that_cannot_travel_runs_in_the_caller(write_module):
    assert arms_played(write_module("1 + LOCK.locked()").Mine) == [[1] * 3]


@pytest.mark.slow
def test_a_cached_function_follows_a_reload(write_module):
    assert [arms_played(write_module("cached()", cached=arm).Mine) for arm in (1, 2)] == [[[1] * 3], [[2] * 3]]


@pytest.mark.slow
def test_code_that_a_worker_cannot_unpack_runs_in_the_caller(write_module):
    assert arms_played(write_module("CONFIG.arm").Mine) == [[2] * 3]


def test_a_method_that_was_put_into_the_librarys_class_counts(monkeypatch):
    monkeypatch.setattr(PECS, "next_block", lambda self: (2, 10))
    assert arms_played("pe-cs") == [[2] * 3]
