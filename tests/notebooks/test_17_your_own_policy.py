"""Notebook 17 after a reader's edit."""

import re

import pytest

from tests.notebooks.helpers import on_one_kernel, printed, sources_of


@pytest.mark.slow
def test_a_readers_rule_gets_a_pdf_that_journals_take_and_a_table_with_intervals(tmp_path):
    """With one rule changed and one renamed, a Greek label, a long one, and `figure_dir` set only at the end."""
    folder = tmp_path / "new"
    labelled = f'mabcs.with_options(my_greedy, "ε-greedy"), mabcs.with_options("cs-ts", "{"long_name " * 4}")'
    checked = "\nbox = column.legends[0].get_window_extent()\nassert 0 <= box.x0 and box.x1 <= column.bbox.x1"
    edits = [
        ("np.minimum(seen.means + np.sqrt(2 *", "np.minimum(seen.means + np.sqrt(0.1 *"),
        ("def epsilon_greedy(", "def my_greedy("),
        ("policies = [epsilon_greedy,", f"policies = [my_greedy, {labelled},"),
        ("show = plots.start(figure_dir)  # Again", f"figure_dir = {str(folder)!r}\nshow = plots.start(figure_dir)  #"),
        ('"17_column_width")', f'"17_column_width"){checked}'),
    ]
    text = printed("17", edits=edits, instance="goodreads", horizon="2e3", runs=3)
    assert re.search(r"alike on the first \d{1,3} of", text)
    pdf = (folder / "17_column_width.pdf").read_bytes()
    assert b"/Type3" not in pdf and b"/MediaBox [ 0 0 237.6 " in pdf
    latex = (folder / "17_regret.tex").read_text(encoding="ascii")
    assert re.search(r"my\\_greedy & [\d,]+ \[[\d,]+, [\d,]+\]", latex) and r"$\epsilon$-greedy &" in latex


CLASS_RULE = """class Mine(mabcs.Policy):
    def next_block(self):
        return (0, 8) if self.sent.sum() == 0 else (1, self.horizon)


arms = mabcs.Instance([0.808, 0.9], [0, 0.001])
policies = ["pe-cs", Mine, "cs-ts"][ORDER]
"""


@pytest.mark.slow
@pytest.mark.parametrize("order", ["1:", ":2"], ids=["first", "last"])
def test_a_subclass_anywhere_in_the_list_reaches_the_table_with_two_digits_of_a_small_regret(order, tmp_path):
    usual = 'policies = [epsilon_greedy, "pe-cs", "cs-ucb", "cs-ts", "cs-etc"]\n'
    printed("17", edits=[(usual, CLASS_RULE.replace("ORDER", order))], horizon=2000, runs=3, figure_dir=str(tmp_path))
    latex = (tmp_path / "17_regret.tex").read_text(encoding="ascii")
    assert "Mine & 0 & 0.016 " in latex and "0 [0, 0]" not in latex
    assert (tmp_path / "17_column_width.pdf").exists()


ENDLESS = """
@mabcs.compiled_policy
def endless(seen, rng):
    while seen.t > 0:
        pass
    return 0

threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
mabcs.simulate(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.1), endless, 100)
"""


@pytest.mark.slow
def test_stop_ends_an_endless_or_a_compiling_rule_and_each_slip_is_one_line():
    slips = [
        ENDLESS,
        ENDLESS.replace("while seen.t > 0", "if np.sort(seen.means)[0] > 0").replace("0.5,", "0.2,"),
        "mabcs.simulate(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.1), ['pe-cs', 'cs-ts'], 1e6, runs=200_000)",
    ]
    _, _, *cells = on_one_kernel([sources_of("17")[0], f"import os, signal, threading\n{sources_of('17')[1]}", *slips])
    stopped, stopped_compiling, (refused,) = (cell.outputs[-1].traceback for cell in cells)
    assert stopped == stopped_compiling == ["Interrupted."] and "fewer runs" in refused
