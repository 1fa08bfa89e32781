import io

import matplotlib.pyplot as plt
import pytest
from helpers import THREE_ARMS
from matplotlib.text import Text

import mabcs_lib as mabcs
from mabcs_lib import plots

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


def test_the_lines_are_the_means_and_the_worst_runs():
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, "cs-ts", 1000, runs=5, n_jobs=1)
    ends = [ax.lines[0].get_ydata()[-1] for ax in plots.regret_over_time(result.regret).axes]
    regrets = result.final[["cost_regret", "quality_regret"]]
    assert ends == pytest.approx([*regrets.mean(), *regrets.max()])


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
