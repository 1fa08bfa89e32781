import numpy as np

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
