import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.plots.helpers import ARMS, NAMES, NEAR_BEST, drawn_text

LABEL = r"_mine, $1 to $\x"


POLICIES = ["pe-cs", mabcs.with_options("cs-imed", LABEL)]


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
