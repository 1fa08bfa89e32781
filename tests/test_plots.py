import io
import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from helpers import THREE_ARMS, colliding_labels, new_policy
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from scipy import stats
from scipy.spatial.distance import pdist

import mabcs_lib as mabcs
from mabcs_lib import plots
from mabcs_lib.plots.style import palette

NAMES = ["_cheap", r"$5 or $\nonsense{", "a_b^c"]
LABEL = r"_mine, $1 to $\x"
ARMS, NEAR_BEST = mabcs.Instance([0.5, 0.8, 0.85], [1, 2, 3], NAMES), mabcs.SubsidizedBest(0.2)
POLICIES = ["pe-cs", mabcs.with_options("cs-imed", LABEL)]


@pytest.fixture(autouse=True)
def headless():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn_text(figure):
    """Drawing fails if a name is taken for mathematics."""
    figure.savefig(io.BytesIO(), dpi=30)
    return "\n".join(text.get_text() for text in figure.findobj(Text)).replace(r"\$", "$")


def test_arms_names_are_drawn_as_plain_text():
    pulls = mabcs.simulate(ARMS, NEAR_BEST, POLICIES, 1000, runs=2, n_jobs=1).pulls
    for figure in (plots.arms(ARMS, NEAR_BEST), plots.frontier(ARMS, NEAR_BEST), plots.pulls_by_arm(pulls)):
        text = drawn_text(figure)
        assert [name for name in NAMES if name in text] == NAMES


def test_a_readers_policy_is_in_every_plot_of_runs():
    table = mabcs.sweep(ARMS, NEAR_BEST, POLICIES, [100, 1000], runs=2, n_jobs=1, yardsticks=True)
    result = mabcs.simulate(ARMS, NEAR_BEST, POLICIES, 1000, runs=2, n_jobs=1)
    for figure in (
        plots.regret_over_time(result.regret),
        plots.pulls_by_arm(result.pulls),
        plots.curves(table, "horizon", "total_regret"),
        plots.spend_and_reward(table),
        plots.final_regret(table, "horizon"),
        plots.cost_against_quality(table),
        plots.head_to_head({"duel": result.outcomes.assign(instance=0)}, LABEL),
    ):
        assert LABEL in drawn_text(figure)


def test_a_very_long_name_is_shortened():
    arms = mabcs.Instance([0.5, 0.8], [1, 2], ["x" * 199 + "1", "x" * 199 + "2"], trials=[9, 9])
    pulls = mabcs.simulate(arms, NEAR_BEST, "pe-cs", 100, runs=1).pulls
    decided = mabcs.decide(arms, NEAR_BEST)
    for figure in (
        plots.arms(arms, NEAR_BEST),
        plots.frontier(arms, NEAR_BEST),
        plots.verdict(decided),
        plots.pulls_by_arm(pulls),
    ):
        assert "x…x" in drawn_text(figure) and "x2" in drawn_text(figure)
        assert figure.axes[0].get_position().width > 0.3


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("names", [["x" * 40 + middle + "y" * 40 for middle in "12"], ["通义", "千问"]])
def test_names_that_would_look_alike_are_numbered(names):
    labels = plots.arms(mabcs.Instance([0.5, 0.8], [1, 2], names), NEAR_BEST).axes[0].get_yticklabels()
    assert [label.get_text()[:3] for label in labels] == ["1. ", "2. "]


def test_a_legend_has_only_the_marks_that_are_drawn():
    undecided = mabcs.decide(mabcs.Instance([0.8, 0.85], [1, 2], trials=[9, 9]), NEAR_BEST)
    assert not {"optimal", "ruled out"} & {text.get_text() for text in plots.verdict(undecided).legends[0].texts}


def test_spare_colours_stand_out_from_the_grid_and_from_each_other():
    spare = palette("abcde").values()
    colours = [to_rgb(colour) for colour in (sns.axes_style("whitegrid")["grid.color"], *spare)]
    assert pdist(colours).min() > 0.25


@pytest.fixture(scope="module")
def grid():
    subsidies = [mabcs.SubsidizedBest(alpha) for alpha in (0.2, 0.5)]
    return mabcs.sweep(THREE_ARMS, subsidies, ["pe-cs", "cs-ts"], 1000, runs=5, yardsticks=True)


def points(collection):
    return np.asarray(collection.get_offsets()).tolist()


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


def test_the_explorer_starts_at_alpha_fits_its_ranges_and_remembers_references():
    explorer = plots.explorer({"three": THREE_ARMS, "films": mabcs.load_instance("movielens")}, alpha=0.025)
    (instance, _, reference), (alpha, threshold) = (row.children for row in explorer.children[:2])
    assert (alpha.value, alpha.max, threshold.min, threshold.max) == (0.025, 0.51, 0.45, 0.9)
    reference.value, instance.value = "b", "films"
    assert (reference.value, alpha.max, threshold.min, threshold.max) == ("Drama", 0.21, 0.6, 0.85)
    instance.value = "three"
    assert reference.value == "b"


def test_the_explorer_follows_its_controls():
    explorer = plots.explorer({"three": THREE_ARMS, "other": ARMS})
    (instance, variant, reference), (alpha, threshold) = (row.children for row in explorer.children[:2])
    verdict, image = explorer.children[2:]
    first = bytes(image.value)
    assert verdict.value == "Optimal arm: b"
    alpha.value = 0.5
    assert verdict.value == "Optimal arm: a"
    assert bytes(image.value) != first
    variant.value, threshold.value = "fixed threshold", 0.9
    assert "no arm meets" in verdict.value
    variant.value, instance.value, alpha.value = "known reference", "other", 0
    assert (reference.value, verdict.value) == ("a_b^c", "Optimal arm: a_b^c")


def every_figure():
    """One of each kind, on real names, with what its table must add up to."""
    genres, rule = mabcs.load_instance("movielens-stars"), mabcs.SubsidizedBest(0.1)
    policies = ["pe-cs", "cs-ucb", "cs-ts", "cs-etc"]
    result = mabcs.simulate(genres, rule, policies, 5000, runs=3)
    by_alpha = mabcs.sweep(
        genres, [mabcs.SubsidizedBest(k / 20) for k in range(1, 10)], policies, 500, 3, yardsticks=True
    )
    by_horizon = mabcs.sweep(genres, rule, policies, [100, 1000], runs=3)
    runs = by_alpha[by_alpha["policy"].isin(policies)]
    duel = runs[runs["policy"].isin(policies[:2])]
    pe = new_policy("pe", THREE_ARMS, mabcs.KnownReference("c", 0.2), 10_000)
    mabcs.play(pe, THREE_ARMS)
    decided = mabcs.decide(genres, rule)
    means = result.regret.query("t >= 5")[["cost_regret", "quality_regret"]].sum(axis=None) / 3
    yield plots.regret_over_time(result.regret), "mean", means
    yield plots.pulls_by_arm(result.pulls), "pulls", 4 * 5000
    yield plots.final_regret(by_alpha, "alpha"), "cost_regret", by_alpha["cost_regret"].sum()
    yield plots.cost_against_quality(by_alpha), "quality_regret", runs["quality_regret"].sum()
    yield plots.head_to_head({"a duel": duel}, "pe-cs"), "total_regret", duel["total_regret"].sum() / 3
    yield plots.curves(by_horizon, "horizon", "spend"), "mean", by_horizon["spend"].sum() / 3
    yield plots.arms(genres, rule), "mean", genres.means.sum()
    yield plots.frontier(genres, rule), "cost", genres.costs.sum()
    yield plots.verdict(decided), "low", decided.low.sum()
    yield plots.losses(decided.table.assign(loss=0.01), 0.1, "War"), "worst_loss", decided.table["worst_loss"].sum()
    yield plots.episodes(pe.verdicts()), "high", pe.verdicts()["high"].sum()
    yield plots.confusable(0.6, 0.7, 0.5, [10, 100]), "pulls", 600 * 110


def test_each_figure_has_the_table_of_what_it_draws_and_no_labels_collide_in_a_talk():
    with plt.rc_context():
        sns.set_theme("talk")
        for figure, column, total in every_figure():
            assert figure.table[column].sum() == pytest.approx(total)
            assert colliding_labels(figure) == []
            assert not re.search("pe-cs|cs-ts", drawn_text(figure))


def test_show_saves_the_table_to_six_digits_beside_the_figure(tmp_path):
    with plt.rc_context(), pd.option_context("display.float_format", None), warnings.catch_warnings(action="ignore"):
        show = plots.start(tmp_path)
        show(plots.arms(mabcs.Instance([1 / 3], [2], "a"), NEAR_BEST), "arms")
        show(plt.figure(), "mine", pd.DataFrame({"x": [1e6 / 7]}))
    assert (tmp_path / "arms.csv").read_text() == "arm,mean,cost,standing,threshold\na,0.333333,2,optimal,0.266667\n"
    assert (tmp_path / "mine.csv").read_text() == "x\n142857\n"


def test_a_policy_has_one_marker_whatever_it_is_drawn_beside():
    everyone = plots.looks([*mabcs.policies.BUILT_IN, "mine"])
    assert len({look["marker"] for look in everyone.values()}) == len(everyone)
    assert plots.looks(["mine", "cs-ts"])["cs-ts"] == everyone["cs-ts"]
    assert [everyone[name]["label"] for name in ("pe-cs", "mine")] == ["PE-CS", "mine"]
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, "cs-ts", 100, runs=2)
    for figure in (plots.regret_over_time(result.regret), plots.pulls_by_arm(result.pulls)):
        assert figure.axes[0].lines[0].get_marker() == everyone["cs-ts"]["marker"]


def test_seven_policies_of_a_readers_own_all_look_different():
    assert len(set(palette(f"mine {number}" for number in range(7)).values())) == 7
