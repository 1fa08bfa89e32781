from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.transforms import Bbox

import mabcs_lib as mabcs
from mabcs_lib import plots


def test_the_figure_draws_each_loss_the_limit_and_the_pick():
    table = mabcs.decide(mabcs.load_instance("swe-bench"), mabcs.SubsidizedBest(0.4)).table
    table["loss"] = 1 - table["mean"] / table["mean"].max()
    (ax,) = plots.losses(table, 0.4, table["arm"][0]).axes
    lines = ax.collections[0].get_segments()
    drawn = sorted((low[0], low[1], high[1]) for low, high in lines)
    assert np.allclose(drawn, table[["cost", "loss", "worst_loss"]])
    assert ax.collections[2].get_offsets().tolist() == [table.loc[0, ["cost", "loss"]].tolist()]
    assert list(ax.lines[0].get_ydata()) == [0.4, 0.4]


def figure_of(names, costs):
    table = pd.DataFrame(
        {"arm": names, "cost": costs, "loss": 0.01, "worst_loss": 0.2, "safe": False, "status": "open"}
    )
    table.loc[len(names) - 1, "loss"] = -0.05
    figure = plots.losses(table, 0.1, None, named=dict.fromkeys(names, ""))
    figure.draw_without_rendering()
    return figure


@pytest.mark.parametrize("costs", [(1, 1.01, 5), (1, 1, 1, 1, 1, 100), (0, 0, 1), (1, 1, 1), (1, 9, 9, 9)])
def test_marks_and_numbers_of_like_models_do_not_cover_one_another(costs):
    (ax,) = figure_of(list("abcdef")[: len(costs)], costs).axes
    numbers = [text.get_window_extent() for text in ax.texts]
    marks = [Bbox([centre - 4, centre + 4]) for centre in ax.transData.transform([text.xy for text in ax.texts])]
    assert not any(first.overlaps(second) for first, second in combinations(numbers + marks, 2))
    assert "moved right" in ax.get_xlabel()


def test_marks_that_are_apart_stay_at_their_costs():
    (ax,) = figure_of(["a", "b", "c"], [1, 2, 2]).axes
    assert [text.xy[0] for text in ax.texts] == [1, 2, 2] and ax.get_xlabel() == "cost of a request"


def test_long_names_that_differ_only_in_the_middle_are_told_apart():
    names = [f"provider/a-long-family-of-models-instruct-{size}b-quantised-for-serving-2026-01" for size in range(6)]
    (legend,) = figure_of(names, range(1, 7)).legends
    assert all(f"instruct-{size}b-" in text.get_text() for size, text in enumerate(legend.texts))
