import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS
from tests.plots.helpers import NEAR_BEST, is_in_view, points


@pytest.fixture(scope="module")
def grid():
    subsidies = [mabcs.SubsidizedBest(alpha) for alpha in (0.2, 0.5)]
    return mabcs.sweep(THREE_ARMS, subsidies, ["pe-cs", "cs-ts"], 1000, runs=5, yardsticks=True)


def test_final_regret_draws_every_run_in_its_cell_and_shades_the_easy_one(grid):
    for ax, kind in zip(plots.final_regret(grid, "alpha").axes, ["cost_regret", "quality_regret"], strict=True):
        for dots, name in zip(ax.collections, ["pe-cs", "cs-ts"], strict=False):
            x, y = np.transpose(points(dots))
            expected = grid.loc[grid["policy"] == name, kind].tolist()
            assert (x.round().tolist(), y.tolist()) == ([0] * 5 + [1] * 5, pytest.approx(expected))
        best = [segment[0, 1] for segment in ax.collections[-1].get_segments()]
        assert best == grid.loc[grid["policy"] == "always best", kind].tolist()
        assert [patch.get_x() for patch in ax.patches] == [0.5]


def test_cost_against_quality_draws_every_run(grid):
    for ax, name in zip(plots.cost_against_quality(grid).axes, ["pe-cs", "cs-ts"], strict=True):
        expected = grid.loc[grid["policy"] == name, ["cost_regret", "quality_regret"]].to_numpy()
        assert np.array(points(ax.collections[0])) == pytest.approx(expected)


@pytest.mark.parametrize("over_time", [False, True])
def test_head_to_head_draws_each_problems_final_means(grid, over_time):
    subsidies = [mabcs.SubsidizedBest(alpha) for alpha in (0.2, 0.5)]
    table = mabcs.sweep(THREE_ARMS, subsidies, ["pe-cs", "cs-ts"], 1000, runs=5, over_time=over_time)
    expected = grid.pivot_table("total_regret", "alpha", "policy")[["pe-cs", "cs-ts"]].to_numpy()
    assert np.array(points(plots.head_to_head({"": table}, "cs-ts").axes[0].collections[0])) == pytest.approx(expected)


def test_pulls_by_arm_draws_mean_pulls_cheapest_first():
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, ["pe-cs", "cs-ts"], 1000, runs=5)
    for line, pulls in zip(plots.pulls_by_arm(result.pulls).axes[0].lines, result.counts.mean(axis=1), strict=True):
        assert line.get_xydata() == pytest.approx(np.column_stack([pulls, range(3)]))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table[table["run"] >= 3],
        lambda table: table.assign(run=table["run"] + 100),
        lambda table: table.assign(run="seed " + table["run"].astype(str)),
        lambda table: pd.concat([table, table.assign(instance=1)]),
    ],
    ids=["filtered", "renumbered", "named", "two instances"],
)
def test_final_regret_keeps_each_run_in_its_own_lane(grid, change):
    table = change(grid)
    ax = plots.final_regret(table, "alpha").axes[0]
    for dots, name, side in zip(ax.collections, ["pe-cs", "cs-ts"], [-1, 1], strict=False):
        x, y = np.transpose(points(dots))
        rows = table[table["policy"] == name]
        from_middle = side * (x - (rows["alpha"] == 0.5))
        assert from_middle.between(0, 0.5).all() and len(set(x)) == len(rows)
        assert y == pytest.approx(rows["cost_regret"].to_numpy())


def test_final_regret_has_a_place_for_a_fixed_threshold_among_subsidies():
    table = mabcs.sweep(THREE_ARMS, [mabcs.FixedThreshold(0.7), NEAR_BEST], "cs-imed", 100, runs=2)
    ax = plots.final_regret(table, "alpha").axes[1]
    assert [text.get_text() for text in ax.get_xticklabels()] == ["none", "0.2"]
    assert [round(x) for x, _ in points(ax.collections[0])] == [0, 0, 1, 1]


@pytest.mark.parametrize("least", [0, 1e-5])
def test_head_to_head_draws_tiny_regrets_as_they_are(least):
    regrets = [[least, 0.002], [0.008, 0.001]]
    table = pd.DataFrame({"instance": [0, 0, 1, 1], "policy": ["theirs", "ours"] * 2, "alpha": np.nan})
    figure = plots.head_to_head({"": table.assign(total_regret=np.ravel(regrets))}, "ours")
    (ax,) = figure.axes
    assert np.array(points(ax.collections[0])) == pytest.approx(np.array(regrets))
    assert is_in_view(ax, regrets)
    assert figure.table["total_regret"].tolist() == np.ravel(regrets).tolist()
    assert figure.table["alpha"].isna().all()


def test_head_to_head_needs_one_rival(grid):
    with pytest.raises(ValueError, match=r"one rival.*always best"):
        plots.head_to_head({"": grid}, "cs-ts")
