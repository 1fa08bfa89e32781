"""Notebook 16, a reader's file in a notebook, and the page with no code."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from IPython.core.interactiveshell import InteractiveShell

import mabcs_lib as mabcs
from mabcs_lib import plots
from mabcs_lib.notebook import load_own
from mabcs_lib.presentation import page, runner
from mabcs_lib.presentation.own_file import read_own
from mabcs_lib.presentation.report import Report

(REPORT,) = ROOT.glob("notebooks/16_*.ipynb")


@pytest.fixture
def evaluation(tmp_path):
    """On 2,000 shared tasks, `cheap` fails 20 that `current` solves, all of one kind, and `poor` fails 500 more."""
    task = np.arange(2000)
    rewards = {"poor": task >= 720, "cheap": task >= 220, "current": task >= 200}
    parts = [
        pd.DataFrame({"arm": arm, "task_id": task, "reward": rewards[arm], "cost": cost, "kind": task // 400})
        for arm, cost in {"poor": 0.001, "cheap": 0.002, "current": 0.01}.items()
    ]
    pd.concat(parts).replace({"kind": {0: "<hard>"}}).to_csv(tmp_path / "my.csv", index=False)
    return tmp_path / "my.csv"


def words_of(path):
    text = re.sub(r"<style.*?</style>|<title>.*?</title>|<[^>]*>", " ", path.read_text(encoding="utf-8"), flags=re.S)
    return " ".join(text.split())


def test_the_command_writes_a_short_page_that_gives_the_answer_first(evaluation, tmp_path):
    settings = {"instance": evaluation, "reference": "current", "volume": "1e6", "points": 3, "category": "kind"}
    arguments = [str(part) for setting in settings.items() for part in ("-p", *setting)]
    assert runner.main(["16", "--html", "--out", str(tmp_path), *arguments]) == 0
    written = tmp_path / f"{REPORT.stem}.html"
    text = words_of(written)
    parts = ["Yes: switch from current to cheap", "saves 8,000 a month", "1.11% (1 points) below", "3.33% (3 points)"]
    parts += ["was taken to name the tasks", "&lt;hard&gt; 400 0.5 0.45 -5"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places) and places[0] < 50
    assert "import" not in text and len(text.split()) < 600
    assert not re.search(r'(src|href)="(?!data:)|<script|<link', written.read_text(encoding="utf-8"))


def said(instance, columns=None, reference=None, alpha=0.1, threshold=None):
    own = read_own(instance, columns, None, None, "utf-8", name_tasks=True)
    report = Report(own, reference, alpha, None, threshold, 0.01, 1e6)
    return " ".join(" ".join([report.answer(), *report.details(), report.next_step()[0], *report.caveats()]).split())


@pytest.mark.parametrize(
    ("parameters", "start", "later"),
    [
        ({"alpha": 0.015}, "Not yet: cheap looks good enough", "about an even chance"),
        ({"alpha": 0.001}, "No: nothing cheaper than current is good enough", "the answer is certain"),
        ({"alpha": 1 / 90}, "Not yet", "no run may settle it"),
        ({"threshold": 0.99}, "No: no model looks good enough", "the answer is certain"),
        ({"threshold": 0.8}, "Yes: switch from current to cheap", "above the threshold"),
        ({"threshold": 0.8, "reference": "poor"}, "No: poor looks too poor", "adds 1,000 a month"),
        ({"columns": {"task": "kind"}}, "Not yet", "On 5 trials"),
    ],
)
def test_each_kind_of_answer(parameters, start, later, evaluation):
    text = said(**{"instance": evaluation, "reference": "current"} | parameters)
    assert text.startswith(start) and later in text
    assert not re.search(r"\bnan\b|\binf\b", text)


def test_a_biased_file_gets_no_answer_and_a_remedy_in_the_notebooks_terms(evaluation):
    pd.concat([pd.read_csv(evaluation)] * 2).to_csv(evaluation)
    text = said(instance=evaluation)
    assert text.startswith("We cannot tell") and "columns = {'task': 'task_id'}" in text and "saves" not in text


def test_the_committed_report_is_under_600_words_and_every_notebook_makes_a_page(tmp_path):
    for path in ROOT.glob("notebooks/*.ipynb"):
        written = page.write_page(nbformat.read(path, 4), tmp_path / f"{path.stem}.html")
        assert not re.findall(r"\\[a-z]{3,}|\.ipynb[)#]", re.sub(r"\\begin\{tabular.*", "", words_of(written))), (
            path.name
        )
    assert len(words_of(tmp_path / f"{REPORT.stem}.html").split()) < 600
    assert "<mtable" in (tmp_path / "07_upper_bounds.html").read_text(encoding="utf-8")


def test_a_bad_file_shows_its_cause_alone_with_a_remedy_for_the_parameters_cell(tmp_path, capsys):
    (tmp_path / "my.csv").write_text("model,mean,cost\na,0.5,1\n")
    shell = InteractiveShell(user_ns={"load_own": load_own, "path": tmp_path / "my.csv"})
    assert isinstance(shell.run_cell("load_own(path, {})").error_in_exec, ValueError)
    (line,) = capsys.readouterr().out.strip().splitlines()
    assert "my.csv: the header lacks a column arm" in line and "columns = {'arm': 'model'}" in line
    assert runner.main(["16", "--out", str(tmp_path), "-p", "instance", str(tmp_path / "my.csv")]) == 1
    assert "columns = {'arm': 'model'}" in capsys.readouterr().err


@pytest.mark.parametrize("exclude", ["('poor', 'cheap')", "['poor', 'cheap']", ("poor", "cheap")])
def test_arms_to_exclude_may_arrive_as_one_string(exclude, evaluation):
    assert load_own(evaluation, None, exclude=exclude).names == ("current",)


def test_a_warning_is_one_sentence(evaluation, capsys):
    assert len(load_own(evaluation, None, exclude="[x] Poor")) == 3
    assert capsys.readouterr().out.startswith("Warning: exclude has ['[x] Poor'], which no arm is called")


def test_the_figure_draws_each_loss_the_limit_and_the_pick():
    table = mabcs.decide(mabcs.load_instance("swe-bench"), mabcs.SubsidizedBest(0.4)).table
    table["loss"] = 1 - table["mean"] / table["mean"].max()
    (ax,) = plots.losses(table, 0.4, table["arm"][0]).axes
    lines = [line for drawn in ax.collections[::3] for line in drawn.get_segments()]
    drawn = sorted((low[0], low[1], high[1]) for low, high in lines)
    assert np.allclose(drawn, table[["cost", "loss", "worst_loss"]])
    assert ax.collections[2].get_offsets().tolist() == [table.loc[0, ["cost", "loss"]].tolist()]
    assert list(ax.lines[0].get_ydata()) == [0.4, 0.4]


def test_a_table_shows_enough_digits_to_tell_a_mean_from_one():
    with pd.option_context("display.float_format", plots.style._rounded):
        assert pd.Series([0.9995, 0.9999, 1, 0.12345]).to_string(index=False).split() == [
            "0.9995",
            "0.9999",
            "1",
            "0.123",
        ]
