import re

import matplotlib.pyplot as plt
import pytest
import seaborn as sns

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS, colliding_labels, new_policy
from tests.plots.helpers import NEAR_BEST, drawn_text


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("names", [["x" * 40 + middle + "y" * 40 for middle in "12"], ["通义", "千问"]])
def test_names_that_would_look_alike_are_numbered(names):
    labels = plots.arms(mabcs.Instance([0.5, 0.8], [1, 2], names), NEAR_BEST).axes[0].get_yticklabels()
    assert [label.get_text()[:3] for label in labels] == ["1. ", "2. "]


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


def test_tex_is_refused_by_the_name_of_its_setting():
    with plt.rc_context({"text.usetex": True}), pytest.raises(ValueError, match=r"text\.usetex"):
        plots.arms(THREE_ARMS, NEAR_BEST, "Within 5% at α = 0.05")
