import io
import re
import warnings

import matplotlib.pyplot as plt
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from scipy.spatial.distance import pdist

import mabcs_lib as mabcs
from mabcs_lib import plots
from mabcs_lib.plots.style import palette
from tests.helpers import THREE_ARMS, colliding_labels, new_policy
from tests.plots.helpers import ARMS, NAMES, NEAR_BEST

LABEL = r"_mine, $1 to $\x"
POLICIES = ["pe-cs", mabcs.with_options("cs-imed", LABEL)]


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


def test_spare_colours_stand_out_from_the_grid_and_from_each_other():
    spare = palette("abcde").values()
    colours = [to_rgb(colour) for colour in (sns.axes_style("whitegrid")["grid.color"], *spare)]
    assert pdist(colours).min() > 0.25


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


def test_a_table_shows_enough_digits_to_tell_a_mean_from_one():
    with pd.option_context("display.float_format", plots.style._rounded):
        assert pd.Series([0.9995, 0.9999, 1, 0.12345]).to_string(index=False).split() == [
            "0.9995",
            "0.9999",
            "1",
            "0.123",
        ]
