"""Notebooks after a reader's edit: other parameters, a file of their own, and cells that are run again."""

import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from helpers import ROOT, results_of
from nbclient import NotebookClient
from test_caveats import routed_log

import mabcs_lib as mabcs
from mabcs_lib.notebook.runner import Kernel

OWN_FILE = "Model;Score;USD\nfree;55%;0\ngrößer;71%;0,02\nbig;93%;0,5\n"


def batched(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def text_of(output):
    return output.get("text", output.get("data", {}).get("text/plain", ""))


def printed(number, again=False, edits=(), **parameters):
    """What a notebook prints and shows, after some `edits`, each of an old text and a new one.

    With `again`, its cells then run once more, last first, and must print the same.
    """
    (path,) = ROOT.glob(f"notebooks/{number}_*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code[0].source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    for old, new in edits:
        (cell,) = (cell for cell in code if old in cell.source)
        cell.source = cell.source.replace(old, new)
    repeats = [nbformat.v4.new_code_cell(cell.source) for cell in code[:0:-1] if again]
    notebook.cells = code + repeats
    NotebookClient(notebook, kernel_manager_class=Kernel).execute()
    texts = ["".join(map(text_of, cell.outputs)) for cell in notebook.cells]
    assert texts[len(code) :] == texts[1 : len(code)][::-1][: len(repeats)]
    return " ".join(" ".join(texts[: len(code)]).split())


def own_file(folder):
    (folder / "my.csv").write_text(OWN_FILE, encoding="cp1252")
    columns = "{'arm': 'Model', 'mean': 'Score', 'cost': 'USD'}"
    return {"instance": str(folder / "my.csv"), "columns": columns, "encoding": "cp1252", "horizon": "1e3", "runs": 2}


def test_reuse_saves_samples_at_another_subsidy():
    found = re.search(r"needed ([\d,]+) samples.*?needed ([\d,]+)\.", printed("02", again=True, alpha=0.1, runs=2))
    with_reuse, without = (int(count.replace(",", "")) for count in found.groups())
    assert with_reuse < without


def test_the_arms_are_described_by_their_edited_means():
    text = printed("02", means="[0.9, 0.7, 0.5, 0.65, 0.7]", horizon=1000, runs=2)
    assert (
        "The threshold is 0.7, and the optimal arm is A. A is 0.2 above the threshold. B ties the threshold. "
        "C is 0.2 below the threshold. D is 0.05 below the threshold."
    ) in text


def test_routing_speaks_of_the_readers_own_models(tmp_path):
    text = printed("10", alpha=0.025, **own_file(tmp_path))
    assert "by default we take free as the present model. Within 2.5% of free" in text
    assert "Within 2.5% of the best model, big, the optimal one is big." in text
    assert not re.search(r"-\d+%|inf%|nan%", text)


def test_a_table_without_trials_ends_in_an_answer(tmp_path):
    text = printed("13", again=True, alpha=0.3, **own_file(tmp_path))
    assert text.startswith("Use größer: its mean is 0.71, against a threshold of 0.651. It costs 96.0% less than big")
    assert "A verdict needs trials." in text


def test_routing_takes_the_files_size_and_exclusions_and_claims_no_gain_over_an_optimal_model(tmp_path):
    arms = {"arm": ["poor", "mine", "old", "older"], "mean": [0.7, 0.9, 0.1, 0.1], "cost": [1, 5, None, None]}
    pd.DataFrame(arms).assign(trials=80).to_csv(tmp_path / "my.csv")
    settings = {"exclude": "('old', 'older')", "reference": "mine", "horizon": 1000, "runs": 2}
    text = printed("10", instance=str(tmp_path / "my.csv"), **settings)
    assert "An evaluation has 80 tasks a model." in text
    assert text.count("already the optimal model, so no policy can pay") == 2


def test_a_readers_rule_gets_a_pdf_that_journals_take_and_a_table_with_intervals(tmp_path):
    """With one rule changed and one renamed, a Greek label, a long one, and `figure_dir` set only at the end."""
    folder = tmp_path / "new"
    labelled = f'mabcs.with_options(my_greedy, "ε-greedy"), mabcs.with_options("cs-ts", "{"long_name " * 4}")'
    checked = "\nbox = column.legends[0].get_window_extent()\nassert 0 <= box.x0 and box.x1 <= column.bbox.x1"
    edits = [
        ("np.minimum(seen.means + np.sqrt(2 *", "np.minimum(seen.means + np.sqrt(0.1 *"),
        ("def epsilon_greedy(", "def my_greedy("),
        ("policies = [epsilon_greedy,", f"policies = [my_greedy, {labelled},"),
        ("looks = plots.looks", f"figure_dir = {str(folder)!r}\nlooks = plots.looks"),
        ('"17_column_width", bands)', f'"17_column_width", bands){checked}'),
    ]
    text = printed("17", edits=edits, instance="goodreads", horizon="2e3", runs=3)
    assert re.search(r"alike on the first \d{1,3} of", text)
    pdf = (folder / "17_column_width.pdf").read_bytes()
    assert b"/Type3" not in pdf and b"/MediaBox [ 0 0 237.6 " in pdf
    latex = (folder / "17_regret.tex").read_text(encoding="ascii")
    assert re.search(r"my\\_greedy & [\d,]+ \[[\d,]+, [\d,]+\]", latex) and r"$\epsilon$-greedy &" in latex


YOURS = """
class Dearest(mabcs.Policy):
    def next_block(self):
        return len(self.arms) - 1, self.horizon

@mabcs.compiled_policy
def in_turn(seen, rng):
    return seen.t % len(seen.means)

yours = [Dearest, in_turn]
"""


@pytest.mark.parametrize(("number", "tables"), [("04", 2), ("05", 6), ("06", 7)])
def test_one_line_adds_a_class_and_a_compiled_rule_to_the_papers_experiments(number, tables):
    text = printed(number, edits=[("yours = []", YOURS)], horizon=2000, runs=2, alphas=[0.1])
    assert text.count("Dearest") >= tables and text.count("in_turn") >= tables


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_first_forgets_its_own_results_and_no_others(path):
    notebook = nbformat.read(path, 4)
    parameters, set_up, *_ = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    calls = re.findall(r'^forget_results\(globals\(\)(?:, "(.*)")?\)', set_up.partition("plots.start")[0], re.MULTILINE)
    assert calls and " ".join(calls).split() == results_of(notebook)
    assert re.search("figure_dir =.*# Figures", parameters)
    assert ("\ncolumns =" in parameters) == ("\nout_of =" in parameters)


def on_one_kernel(sources):
    """The executed cells. Each is sent even if an earlier one failed, as Run All may do."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, kernel_name="python3", kernel_manager_class=Kernel, allow_errors=True).execute()
    return notebook.cells


def sources_of(number):
    (path,) = ROOT.glob(f"notebooks/{number}_*.ipynb")
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def shown_by(cells):
    return "".join(text_of(output) for cell in cells for output in cell.outputs)


@pytest.mark.parametrize("number", ["13", "16"])
def test_after_a_bad_file_or_bad_parameters_run_all_shows_nothing_of_the_last_file(number, tmp_path):
    (tmp_path / "good.csv").write_text("arm,mean,trials,cost\nformer,0.9,500,1\nlatter,0.9,500,5\n")
    first, *others = sources_of(number)
    sources = []
    for file in (repr(str(tmp_path / "good.csv")), "'bad.csv'") * 2:
        sources += [first.replace("instance = None", f"horizon = runs = 9\ninstance = {file}"), *others]
    sources[-len(others) - 1] = first.replace("instance = None", "instance = my file.csv")
    sources[-len(others)] = "pass"  # The kernel cancels the cells that are queued already.
    cells = on_one_kernel(source.replace("100_000", "9") for source in sources)
    good, bad_file, good_again, bad_parameters = map(shown_by, batched(cells, len(others) + 1))
    assert "former" in good and good_again == good
    assert not re.search("former|Figure|cs-imed", bad_file + bad_parameters)


@pytest.mark.parametrize("number", ["10", "13", "17"])
def test_after_a_bad_file_the_last_error_names_the_cause(number):
    first, *others = sources_of(number)
    cells = on_one_kernel([f"{first}\ninstance = 'bad.csv'\nhorizon = runs = 9", *others])
    *_, (last,) = (output.traceback for cell in cells for output in cell.outputs if output.output_type == "error")
    assert "Scroll up" in last and "'bad.csv' is not a file" in last


ENDLESS = """
@mabcs.compiled_policy
def endless(seen, rng):
    while seen.t > 0:
        pass
    return 0

threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
mabcs.simulate(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.1), endless, 100)
"""


def test_stop_ends_an_endless_or_a_compiling_rule_and_each_slip_is_one_line():
    slips = [
        ENDLESS,
        ENDLESS.replace("while seen.t > 0", "if np.sort(seen.means)[0] > 0").replace("0.5,", "0.2,"),
        "mabcs.simulate(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.1), ['pe-cs', 'cs-ts'], 1e6, runs=200_000)",
    ]
    _, _, *cells = on_one_kernel([sources_of("17")[0], f"import os, signal, threading\n{sources_of('17')[1]}", *slips])
    stopped, stopped_compiling, (refused,) = (cell.outputs[-1].traceback for cell in cells)
    assert stopped == stopped_compiling == ["Interrupted."] and "fewer runs" in refused


def test_a_short_run_of_the_headline_says_so_and_counts_its_wrong_endings():
    text = printed("04", horizon=100_000, runs=2, alphas=[0.1])
    assert text.startswith("This is not the default run: horizon = 100000, runs = 2, alphas = [0.1].")
    assert "end on a wrong arm is: PE-CS 100%" in text


def test_the_recipes_that_redraw_a_figure_and_gather_a_grid(tmp_path):
    for folder in ("figures", "notebooks"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    prose = "".join(cell.source for cell in nbformat.read(ROOT / "notebooks" / "04_movielens.ipynb", 4).cells)
    redraw, gather = re.findall("```python\n(.*?)```", prose, re.DOTALL)
    script = f"{redraw}\nassert len(ax.lines) == 4\n{gather}\ngrid.to_csv('grid.csv')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "cost_regret.pdf").exists()
    grid = pd.read_csv(tmp_path / "grid.csv").pivot_table("mean", ["t", "alpha"], "policy", aggfunc="sum")
    direct = mabcs.simulate(mabcs.load_instance("movielens"), mabcs.SubsidizedBest(0.2), "pe-cs", 100_000, runs=5)
    assert grid.shape == (4, 4)
    assert grid["pe-cs"][100_000, 0.2] == pytest.approx(direct.summary()["total_regret"].item(), rel=1e-5)


def test_a_refused_alpha_shows_no_old_result_and_a_readers_variables_stay():
    first, *others = sources_of("02")
    short = f"{first}\nhorizon = 1000\nruns = 2"
    mine = "kept = result\nC = 0.5\nfigure_dir = None\n1 / 0"
    cells = on_one_kernel([short, *others, mine, f"{short}\nalpha = 10", *others, "print(kept.horizon, C)"])
    good, bad = shown_by(cells[: len(others) + 1]), shown_by(cells[len(others) + 2 :])
    stale = "The threshold is|Figure|The comparisons above|pe-asym"
    assert len(set(re.findall(stale, good))) == 4 and not re.search(stale, bad)
    assert bad.endswith("1000 0.5\n")


def test_the_library_the_notebook_and_the_page_all_withhold_on_a_routed_log(tmp_path):
    routed_log().to_csv(tmp_path / "my.csv", index=False)
    (cause,) = mabcs.decide(mabcs.load_instance(tmp_path / "my.csv"), mabcs.SubsidizedBest(0.1)).caveats
    lesson = printed("13", instance=str(tmp_path / "my.csv"), horizon=100, runs=2)
    page = printed("16", instance=str(tmp_path / "my.csv"))
    assert lesson.startswith(f"The verdict is withheld. {cause}")
    assert page.startswith("We cannot tell") and cause in page


def test_routing_gives_the_caveat_and_the_chances_of_notebook_13(tmp_path):
    task = pd.Series(range(400))
    log = pd.concat(
        pd.DataFrame({"arm": arm, "task_id": task, "reward": solved, "cost": cost})
        for arm, solved, cost in [("cheap", task < 285, 1), ("dear", task < 300, 5)]
    )
    settings = {"instance": str(tmp_path / "my.csv"), "horizon": 1000, "runs": 2}
    log[(log["arm"] == "dear") | (log["task_id"] < 200)].to_csv(tmp_path / "my.csv")
    text = printed("10", **settings)
    assert text.index("withheld. Not all ran the same tasks") < text.index("Figure")
    assert "no chances are given" in text
    log.to_csv(tmp_path / "my.csv")
    verdict = mabcs.decide(mabcs.load_instance(tmp_path / "my.csv", task="task_id"), mabcs.SubsidizedBest(0.05))
    assert re.search(rf"cheap {verdict.table['chance'][0]:.3g}\b", printed("10", **settings))


def test_the_explorer_reads_a_file_that_needs_columns(tmp_path):
    (tmp_path / "my.csv").write_text("model,score,usd\na,0.5,1\nb,0.9,2\n")
    columns = {"arm": "model", "mean": "score", "cost": "usd"}
    assert "The explorer appears" in printed("01", instance=str(tmp_path / "my.csv"), columns=columns)
