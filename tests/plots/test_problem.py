import numpy as np
import pytest
from scipy import stats

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS, new_policy
from tests.plots.helpers import NEAR_BEST, points


def test_a_legend_has_only_the_marks_that_are_drawn():
    undecided = mabcs.decide(mabcs.Instance([0.8, 0.85], [1, 2], trials=[9, 9]), NEAR_BEST)
    assert not {"optimal", "ruled out"} & {text.get_text() for text in plots.verdict(undecided).legends[0].texts}


def test_arms_and_the_frontier_draw_each_arm_by_its_standing():
    means, costs = plots.arms(THREE_ARMS, NEAR_BEST).axes
    assert [points(marks) for marks in means.collections] == [[[0.8, 1]], [[0.85, 2]], [[0.5, 0]]]
    assert (means.lines[0].get_xdata()[0], [bar.get_width() for bar in costs.patches]) == (
        pytest.approx(0.68),
        [1, 2, 3],
    )
    (ax,) = plots.frontier(mabcs.Instance([0.5, 0.4, 0.8], [1, 2, 3]), NEAR_BEST).axes
    assert [points(marks) for marks in ax.collections] == [[[3, 0.8]], [[1, 0.5], [2, 0.4]]]
    assert (ax.lines[0].get_ydata()[0], ax.lines[1].get_xydata().tolist()) == (
        pytest.approx(0.64),
        [[1, 0.5], [3, 0.8]],
    )


def test_a_verdict_draws_the_intervals_and_the_thresholds_range():
    decided = mabcs.decide(mabcs.Instance(THREE_ARMS.means, THREE_ARMS.costs, trials=[2000] * 3), NEAR_BEST)
    (ax,), table = plots.verdict(decided).axes, decided.table
    for row, marks in zip((1, 2, 0), ax.collections[1:], strict=True):
        assert ax.collections[0].get_segments()[row].tolist() == [[table["low"][row], row], [table["high"][row], row]]
        assert points(marks) == [[table["mean"][row], row]]
    assert ax.lines[0].get_xdata()[0] == pytest.approx(0.68)
    assert ax.patches[0].get_bbox().intervalx == pytest.approx(0.8 * table.loc[2, ["low", "high"]].to_numpy(float))


def test_episodes_draw_both_intervals_of_every_round():
    policy = new_policy("pe", THREE_ARMS, mabcs.KnownReference("c", 0.2), 10_000)
    mabcs.play(policy, THREE_ARMS)
    for ax, (_, rounds) in zip(plots.episodes(policy.verdicts()).axes, policy.verdicts().groupby("arm"), strict=True):
        drawn = np.hstack([np.array(bars.get_segments())[..., 1] for bars in ax.collections])
        assert drawn.tolist() == rounds[["low", "high", "threshold_low", "threshold_high"]].to_numpy().tolist()


def test_confusable_draws_the_two_normal_laws():
    for ax, count in zip(plots.confusable(0.6, 0.7, 0.5, [10, 100]).axes, [10, 100], strict=True):
        for line, centre in zip(ax.lines, (0.6, 0.7), strict=True):
            assert line.get_ydata() == pytest.approx(stats.norm.pdf(line.get_xdata(), centre, 0.5 / count**0.5))
