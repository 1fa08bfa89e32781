"""Notebooks after a reader's edit: other parameters, a file of their own, and cells that are run again."""

import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import ROOT
from tests.notebooks.helpers import on_one_kernel, own_file, printed, sources_of


@pytest.mark.slow
def test_reuse_saves_samples_at_another_subsidy():
    found = re.search(r"needed ([\d,]+) samples.*?needed ([\d,]+)\.", printed("02", again=True, alpha=0.1, runs=2))
    with_reuse, without = (int(count.replace(",", "")) for count in found.groups())
    assert with_reuse < without


@pytest.mark.slow
def test_the_arms_are_described_by_their_edited_means():
    text = printed("02", means="[0.9, 0.7, 0.5, 0.65, 0.7]", horizon=1000, runs=2)
    assert (
        "The threshold is 0.7, and the optimal arm is A. A is 0.2 above the threshold. B ties the threshold. "
        "C is 0.2 below the threshold. D is 0.05 below the threshold."
    ) in text


@pytest.mark.slow
def test_routing_speaks_of_the_readers_own_models(tmp_path):
    text = printed("10", alpha=0.025, **own_file(tmp_path))
    assert "by default we take free as the present model. Within 2.5% of free" in text
    assert "Within 2.5% of the best model, big, the optimal one is big." in text
    assert not re.search(r"-\d+%|inf%|nan%", text)


@pytest.mark.slow
def test_routing_takes_the_files_size_and_exclusions_and_claims_no_gain_over_an_optimal_model(tmp_path):
    arms = {"arm": ["poor", "mine", "old", "older"], "mean": [0.7, 0.9, 0.1, 0.1], "cost": [1, 5, None, None]}
    pd.DataFrame(arms).assign(trials=80).to_csv(tmp_path / "my.csv")
    settings = {"exclude": "('old', 'older')", "reference": "mine", "horizon": 1000, "runs": 2}
    text = printed("10", instance=str(tmp_path / "my.csv"), **settings)
    assert "An evaluation has 80 tasks a model." in text
    assert text.count("already the optimal model, so no policy can pay") == 2


YOURS = """
class Dearest(mabcs.Policy):
    def next_block(self):
        return len(self.arms) - 1, self.horizon

@mabcs.compiled_policy
def in_turn(seen, rng):
    return seen.t % len(seen.means)

yours = [Dearest, in_turn]
"""


@pytest.mark.slow
@pytest.mark.parametrize(("number", "tables"), [("04", 2), ("05", 6), ("06", 7)])
def test_one_line_adds_a_class_and_a_compiled_rule_to_the_papers_experiments(number, tables):
    text = printed(number, edits=[("yours = []", YOURS)], horizon=2000, runs=2, alphas=[0.1])
    assert text.count("Dearest") >= tables and text.count("in_turn") >= tables


@pytest.mark.slow
def test_a_short_run_of_the_headline_counts_its_wrong_endings():
    text = printed("04", horizon=100_000, runs=2, alphas=[0.1])
    assert "end on a wrong arm is: PE-CS 100%" in text


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_explorer_reads_a_file_that_needs_columns(tmp_path):
    (tmp_path / "my.csv").write_text("model,score,usd\na,0.5,1\nb,0.9,2\n")
    columns = {"arm": "model", "mean": "score", "cost": "usd"}
    assert "The explorer appears" in printed("01", instance=str(tmp_path / "my.csv"), columns=columns)


@pytest.mark.slow
def test_a_readers_variables_outlive_a_second_run_and_a_slip_in_the_parameters():
    first, *others = sources_of("02")
    short = f"{first}\nhorizon = 1000\nruns = 2"
    slip = f"{short}\nmine = 0.5\nalpha = no_such_name"
    *_, last = on_one_kernel([short, *others, "kept = result", short, *others, slip, "print(kept.horizon, mine, T)"])
    assert last.outputs[0].text == "1000 0.5 1000\n"


@pytest.mark.slow
def test_means_and_subsidies_may_be_numpy_arrays():
    as_array = [("means = [0.35, 0.62, 0.82, 0.90, 0.70]", "import numpy\nmeans = numpy.linspace(0.9, 0.5, 5)")]
    assert "The threshold is 0.5, and the optimal arm is A." in printed("02", edits=as_array, horizon=1000, runs=2)
    as_array = [("alphas = [0.05, 0.10]", "import numpy\nalphas = numpy.array([0.2, 0.3])")]
    assert "At α = 0.3," in printed("04", edits=as_array, horizon=1000, runs=2)
