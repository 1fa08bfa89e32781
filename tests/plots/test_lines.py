import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS
from tests.plots.helpers import NEAR_BEST, is_in_view, note_of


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


@pytest.mark.parametrize("x", [[0, 0.05, 0.4], [0, 1e-4, 1], [-0.4, -0.001, 0.4], [0, 0, 0], ["a", "b", "c"]], ids=str)
@pytest.mark.parametrize("y", [[1, 20, 300], [0, 1e-4, 5e-3], [-50, 0, 3]], ids=str)
def test_curves_keep_every_point_in_view_and_apart_on_their_default_axes(x, y):
    figure = plots.curves(pd.DataFrame({"policy": "p", "x": x, "y": y}), "x", "y")
    (ax,) = figure.axes
    ax.autoscale_view()
    drawn = ax.lines[0].get_xydata()
    assert len(drawn) == len(set(x)) and is_in_view(ax, drawn)
    assert (np.diff(ax.transData.transform(drawn), axis=0) > 1).all()  # In pixels.


def test_curves_refuse_rows_that_have_no_x():
    table = mabcs.sweep(THREE_ARMS, [NEAR_BEST, mabcs.FixedThreshold(0.7)], "cs-imed", 100, runs=2)
    with pytest.raises(ValueError, match="no 'alpha'"):
        plots.curves(table, "alpha", "total_regret")


def test_a_free_arm_is_in_view_on_a_log_scale_of_spend():
    table = mabcs.sweep(mabcs.Instance([0.5, 0.8], [0, 1]), NEAR_BEST, "cs-ts", [100, 1000], runs=2, yardsticks=True)
    ax = plots.spend_and_reward(table, scale="log").axes[0]
    ax.autoscale_view()
    assert all(is_in_view(ax, line.get_xydata()) for line in ax.lines)


@pytest.mark.parametrize(
    ("second", "count"),
    [({"policies": "cs-ts"}, "3 to 9 runs"), ({}, "9 runs"), ({"seed": 1}, "12 runs")],
    ids=["another policy", "the same runs and more", "another seed"],
)
def test_a_legend_counts_the_runs_that_were_drawn(second, count):
    first = {"policies": "cs-imed", "horizon": 100, "runs": 3}
    settings = [first, first | second | {"runs": 9}]
    table = pd.concat(mabcs.sweep(THREE_ARMS, NEAR_BEST, **one, yardsticks=True) for one in settings)
    bound = pd.DataFrame({"policy": ["bound"], "horizon": 100, "spend": 7})
    results = [mabcs.simulate(THREE_ARMS, NEAR_BEST, **one) for one in settings]
    for figure in (
        plots.curves(table, "horizon", "spend", limits=bound),
        plots.final_regret(table, "horizon"),
        plots.regret_over_time(pd.concat(result.regret for result in results)),
        plots.pulls_by_arm(pd.concat(result.pulls for result in results)),
    ):
        assert f" of {count}" in note_of(figure)


def test_one_run_is_said_to_have_no_interval():
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, "cs-ts", 100, runs=1)
    assert note_of(plots.regret_over_time(result.regret)) == "1 run, so no interval"
