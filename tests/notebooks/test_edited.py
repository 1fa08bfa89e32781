"""Notebooks after a reader's edit: other parameters, a file of their own, and cells that are run again."""

import re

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
    assert "by default we take big as the present model. Within 2.5% of big" in text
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
class MostExpensive(mabcs.Policy):
    def next_block(self):
        return len(self.arms) - 1, self.horizon

@mabcs.compiled_policy
def in_turn(seen, rng):
    return seen.t % len(seen.means)

yours = [MostExpensive, in_turn]
"""


@pytest.mark.slow
@pytest.mark.parametrize(("number", "tables"), [("04", 2), ("05", 6), ("06", 7)])
def test_one_line_adds_a_class_and_a_compiled_rule_to_the_papers_experiments(number, tables):
    text = printed(number, edits=[("yours = []", YOURS)], horizon=2000, runs=2, alphas=[0.1])
    assert text.count("MostExpensive") >= tables and text.count("in_turn") >= tables


@pytest.mark.slow
def test_a_short_run_of_the_headline_counts_its_wrong_endings():
    text = printed("04", horizon=100_000, runs=2, alphas=[0.1])
    assert "end on a wrong arm is: PE-CS 100%" in text


@pytest.mark.slow
def test_the_recipes_run_when_pasted_into_their_notebook_and_redraw_the_readers_own_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prose = "".join(cell.source for cell in nbformat.read(ROOT / "notebooks" / "04_movielens.ipynb", 4).cells)
    redraw, gather = re.findall("```python\n(.*?)```", prose, re.DOTALL)
    first, *others = sources_of("04")
    mine = f"{first}\nhorizon = 2000\nruns = 2\nalphas = [0.2]\nfigure_dir = 'my_figs'"
    look = "print(len(ax.lines), ax.lines[0].get_xdata().max()); grid.to_csv('grid.csv')"
    cells = on_one_kernel([mine, *others, redraw, gather, look])
    assert [output.evalue for cell in cells for output in cell.outputs if output.output_type == "error"] == []
    assert cells[-1].outputs[0].text == "4 2000\n"
    assert (tmp_path / "cost_regret.pdf").exists()

    grid = pd.read_csv(tmp_path / "grid.csv").pivot_table("mean", "alpha", "policy", aggfunc="sum")
    arms = mabcs.Instance([0.35, 0.62, 0.82, 0.90, 0.70], [0.1, 0.2, 0.4, 0.7, 1.0])
    direct = mabcs.simulate(arms, mabcs.KnownReference(4, 0.1), "pe", 100_000, runs=5)
    assert grid.shape == (2, 3)
    assert grid["pe"][0.1] == pytest.approx(direct.summary()["total_regret"].item(), rel=1e-5)


@pytest.mark.slow
def test_routing_gives_the_caveat_and_the_chances_of_notebook_13(tmp_path):
    task = pd.Series(range(400))
    log = pd.concat(
        pd.DataFrame({"arm": arm, "task_id": task, "reward": solved, "cost": cost})
        for arm, solved, cost in [("cheap", task < 285, 1), ("expensive", task < 300, 5)]
    )
    settings = {"instance": str(tmp_path / "my.csv"), "horizon": 1000, "runs": 2}
    log[(log["arm"] == "expensive") | (log["task_id"] < 200)].to_csv(tmp_path / "my.csv")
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reference", "expected"),
    [(None, "Within 5% of paid, the optimal model is free."), ("free", "no policy can pay")],
)
def test_routing_between_two_models_of_which_one_is_free_shows_no_nan(tmp_path, reference, expected):
    (tmp_path / "my.csv").write_text("arm,mean,cost\nfree,0.88,0\npaid,0.9,1\n")
    text = printed("10", instance=str(tmp_path / "my.csv"), reference=reference, horizon=1000, runs=2)
    assert expected in text
    assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)


@pytest.mark.slow
def test_choosing_once_draws_a_judges_own_scores(tmp_path):
    """The cheap model is 2 points over the threshold, which 40 steady scores show and 40 coin flips would not."""
    log = pd.DataFrame({"arm": ["cheap", "big"] * 40, "reward": [77, 79, 79, 81] * 20, "cost": [1, 5] * 40})
    log.to_csv(tmp_path / "my.csv", index=False)
    text = printed("10", instance=str(tmp_path / "my.csv"), out_of=100, horizon=1000, runs=2)
    assert "picks a wrong model 0% of the time" in text


@pytest.mark.slow
def test_a_horizon_too_short_for_the_lower_bounds_is_not_told_as_0_times():
    text = printed("08", horizon=1000, runs=2)
    assert not re.search(r" 0(\.0)? times", text)
    assert "the horizon is too short for the bound" in text
