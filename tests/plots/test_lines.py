import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS
from tests.plots.helpers import NEAR_BEST


def band(collection, x):
    """The bottom and top of a band at x."""
    heights = [y for at, y in collection.get_paths()[0].vertices if at == x]
    return [min(heights), max(heights)]


def test_regret_over_time_draws_the_means_their_bands_and_the_worst_runs():
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, "cs-ts", 1000, runs=5, n_jobs=1)
    axes = plots.regret_over_time(result.regret).axes
    by_time = result.regret.groupby("t")[["cost_regret", "quality_regret"]]
    for ax, expected in zip(axes, [*by_time.mean().to_numpy().T, *by_time.max().to_numpy().T], strict=True):
        assert ax.lines[0].get_xydata() == pytest.approx(np.column_stack([result.checkpoints, expected]))
        assert ax.get_xscale() == "log"  # On a linear one, regret that keeps growing looks as if it levels off.
    ends = mabcs.intervals(result.final, "cost_regret").loc[0, ["low", "high"]]
    assert band(axes[0].collections[0], 1000) == pytest.approx(ends.tolist())


@pytest.mark.parametrize("over_time", [False, True])
def test_curves_draw_final_means_bands_and_limits(over_time):
    table = mabcs.sweep(THREE_ARMS, NEAR_BEST, "cs-ts", [100, 1000], runs=5, over_time=over_time)
    limits = pd.DataFrame({"policy": "bound", "horizon": [100, 1000], "total_regret": [7, 8]})
    (ax,) = plots.curves(table, "horizon", "total_regret", limits=limits).axes
    summary = mabcs.intervals(
        mabcs.sweep(THREE_ARMS, NEAR_BEST, "cs-ts", [100, 1000], runs=5), "total_regret", "horizon"
    )
    assert ax.lines[0].get_xydata() == pytest.approx(summary[["horizon", "mean"]].to_numpy())
    assert band(ax.collections[0], 1000) == pytest.approx(summary.loc[1, ["low", "high"]].tolist())
    assert ax.lines[1].get_xydata().tolist() == [[100, 7], [1000, 8]]


def test_spend_and_reward_draws_rates_and_the_threshold():
    table = mabcs.sweep(THREE_ARMS, NEAR_BEST, "cs-ts", [100, 1000], runs=5)
    spend, reward = plots.spend_and_reward(pd.concat([table, table])).axes  # Joined sweeps repeat row labels.
    rates = table.groupby("horizon")[["spend", "reward"]].mean().div([100, 1000], axis=0)
    assert spend.lines[0].get_ydata() == pytest.approx(rates["spend"].to_numpy())
    assert [list(line.get_ydata()) for line in reward.lines] == [
        pytest.approx(list(rates["reward"])),
        pytest.approx([0.68] * 2),
    ]
