"""A reader's subclass: its luck, and its errors."""

import random
import traceback

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS
from tests.simulator.helpers import BEST, simulate

WORKERS = [1, pytest.param(2, marks=pytest.mark.slow)]


class DrawsGlobally(mabcs.Policy):
    def next_block(self):
        return np.random.randint(3), random.randint(1, 3) + pd.Series([0, 1]).sample().item()  # noqa: NPY002


@pytest.mark.parametrize("n_jobs", WORKERS)
def test_global_streams_follow_the_seed_and_the_callers_are_left_alone(n_jobs):
    before = random.getstate()
    first = simulate(THREE_ARMS, BEST, DrawsGlobally, 100).counts[0].tolist()
    assert random.getstate() == before
    assert simulate(THREE_ARMS, BEST, DrawsGlobally, 100, n_jobs=n_jobs).counts[0].tolist() == first
    assert first[0] != first[1] and simulate(THREE_ARMS, BEST, DrawsGlobally, 100, seed=1).counts[0].tolist() != first


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_generator_that_no_seed_reaches_is_refused(is_shared):
    shared = np.random.default_rng(0)

    class Unseeded(mabcs.Policy):
        def next_block(self):
            return (shared if is_shared else np.random.default_rng()).integers(3), 1

    with pytest.raises(ValueError, match=r"self\.rng"):
        simulate(THREE_ARMS, BEST, Unseeded, 100)


class LateTypo(mabcs.Policy):
    def next_block(self):
        if self.sent.sum() > 500:
            return pd.Series(self.means).idxmx(), 1
        return 0, 1


@pytest.mark.parametrize("n_jobs", WORKERS)
def test_a_typo_gets_a_short_error_with_its_own_line(n_jobs):
    with pytest.raises(ValueError, match=r"^LateTypo fails at line \d+: return pd.Series.*\nAttributeError") as caught:
        simulate(THREE_ARMS, BEST, LateTypo, 1000, n_jobs=n_jobs)
    assert len(str(caught.value).splitlines()) == 2
    assert "".join(traceback.format_exception(caught.value)).count("Traceback") == 1  # Not the worker's too.


@pytest.mark.parametrize("option", [np.random.default_rng(0), {"inner": [random.Random(0)]}])
def test_a_stream_among_the_options_is_refused_since_each_run_would_get_the_same(option):
    takes_one = type("Mine", (DrawsGlobally,), {"start": lambda self, stream: None})
    with pytest.raises(ValueError, match=r"self\.rng"):
        simulate(THREE_ARMS, BEST, mabcs.with_options(takes_one, "x", stream=option), 100)
