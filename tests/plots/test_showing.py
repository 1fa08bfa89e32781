import warnings

import matplotlib.pyplot as plt
import pandas as pd

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.plots.helpers import NEAR_BEST


def test_show_saves_the_table_to_six_digits_beside_the_figure(tmp_path):
    with plt.rc_context(), pd.option_context("display.float_format", None), warnings.catch_warnings(action="ignore"):
        show = plots.start(tmp_path)
        show(plots.arms(mabcs.Instance([1 / 3], [2], "a"), NEAR_BEST), "arms")
        show(plt.figure(), "mine", pd.DataFrame({"x": [1e6 / 7]}))
    assert (tmp_path / "arms.csv").read_text() == "arm,mean,cost,standing,threshold\na,0.333333,2,optimal,0.266667\n"
    assert (tmp_path / "mine.csv").read_text() == "x\n142857\n"


def test_a_table_shows_enough_digits_to_tell_a_mean_from_one():
    with pd.option_context("display.float_format", plots.showing._rounded):
        assert pd.Series([0.9995, 0.9999, 1, 0.12345]).to_string(index=False).split() == [
            "0.9995",
            "0.9999",
            "1",
            "0.123",
        ]
