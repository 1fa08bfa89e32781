import re
import time

import pytest

import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS
from tests.simulator.helpers import BEST, simulate


@pytest.mark.slow
def test_the_bars_clock_moves_during_one_long_step_and_gives_no_estimate(capsys):
    class Slow(mabcs.Policy):
        def next_block(self):
            time.sleep(2.5)
            return 0, 1

    simulate(THREE_ARMS, BEST, Slow, 1, runs=1, progress=True)
    shown = "".join(capsys.readouterr())
    assert len(set(re.findall(r"0%\|.*?\[(\d\d:\d\d)\]", shown))) > 1 and "<" not in shown
