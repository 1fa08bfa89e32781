"""Notebook 16, a reader's file in a notebook, and the page with no code."""

import base64
import re
import shlex
from datetime import date

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, colliding_labels
from IPython.core.interactiveshell import InteractiveShell

import mabcs_lib as mabcs
from mabcs_lib import plots
from mabcs_lib.notebook import load_own, page, read_own, runner
from mabcs_lib.practice.report import exhibits, wording
from mabcs_lib.practice.report.switch import Switch, by_category

(REPORT,) = ROOT.glob("notebooks/16_*.ipynb")
TASK = np.arange(2000)
# On 2,000 shared tasks, `cheap` fails 20 that `current` solves, and `poor` fails 500 more.
USUAL = {"poor": TASK >= 720, "cheap": TASK >= 220, "current": TASK >= 200}


def log_of(rewards, **columns):
    """A row for each task and model, from their rewards, cheapest first. They cost 0.001, 0.002 and so on."""
    parts = []
    for place, (arm, scores) in enumerate(rewards.items(), 1):
        tasks = {"task_id": range(len(scores))} | {name: cells[: len(scores)] for name, cells in columns.items()}
        parts.append(pd.DataFrame({"arm": arm, "reward": 1.0 * np.array(scores), "cost": place / 1000, **tasks}))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def evaluation(tmp_path):
    log_of(USUAL, kind=np.where(TASK < 400, "<hard>", "usual")).to_csv(tmp_path / "my.csv", index=False)
    return tmp_path / "my.csv"


@pytest.fixture
def switch_on(tmp_path):
    def switch_on(table, columns=None, **parameters):
        table.to_csv(tmp_path / "my.csv", index=False)
        own = read_own(tmp_path / "my.csv", columns, None, None, "utf-8", None)
        return Switch(own, **{"reference": "current"} | parameters)

    return switch_on


def said(switch):
    """The page's sentences, which must be in a manager's words."""
    parts = [exhibits.answer(switch)["text/plain"], *wording.details(switch), wording.next_step(switch)]
    text = " ".join(" ".join([*parts, *wording.caveats(switch)]).split())
    assert not re.findall(r"(?<!')\b(?:arms?|trials?|nan|inf)\b|no sign of", text)
    return text


@pytest.mark.parametrize(
    ("parameters", "start", "later"),
    [
        ({}, "Yes: switch from current to cheap.", "is now 3,000. Switching would save 1,000 a month, or 33.3%"),
        ({"currency": "EUR", "volume": "2,000,000"}, "Yes", "save EUR 2,000 a month"),
        ({"alpha": 0.02}, "Probably: cheap looks good enough", "That is not proof"),
        (
            {"alpha": 0.014},
            "Not yet: cheap may be",
            "To prove cheap good enough, the next step is in the table",
        ),
        ({"alpha": 1 / 90}, "Not yet", "no run may settle it"),
        ({"alpha": 0.001}, "No: nothing cheaper than current is good enough", "Nothing."),
        (
            {"reference": "poor"},
            "poor is already the cheapest: no cheaper model was tested",
            "cost more than the one in use are left out",
        ),
        ({"reference": None}, "Yes: switch from current to cheap", "No model in use was named"),
        (
            {"threshold": 0.99},
            "The model in use, current, fails this evaluation, and so does every other",
            "scored 90.0",
        ),
        ({"threshold": 0.8}, "Yes: switch from current to cheap", "against 80.0 required"),
    ],
)
def test_each_kind_of_answer(parameters, start, later, switch_on):
    text = said(switch_on(log_of(USUAL), **parameters))
    assert text.startswith(start) and later in text
    assert "from my.csv, with at least 2,000 tasks a model" in text and "lenient judge" in text


def test_losses_have_one_unit(switch_on):
    in_points, in_per_cent = (switch_on(log_of(USUAL), points=points) for points in (3, None))
    assert "losing 3 points at most" in said(in_points) and "points" not in said(in_per_cent)
    assert exhibits.scores(in_points).loc["2. cheap", "loss seen"] == "1 points"
    assert exhibits.scores(in_per_cent).loc["2. cheap", "loss seen"] == "1.11%"
    (ax,) = exhibits.figure(in_points).axes
    assert ax.lines[0].get_ydata()[0] == pytest.approx(0.03) and ax.get_ylabel().endswith("points")


EASY_ONLY = log_of({"cheap": TASK[:189] % 20 > 0, "current": (TASK[:400] < 189) | (TASK[:400] % 3 == 0)})


@pytest.mark.parametrize("column", ["task_id", "question_id", "instance_id", "prompt", "request", "id"])
def test_a_model_that_ran_only_the_easy_tasks_gets_no_answer_and_no_mark(column, switch_on):
    switch = switch_on(EASY_ONLY.rename(columns={"task_id": column}))
    assert said(switch).startswith("We cannot tell") and "save" not in said(switch)
    assert exhibits.next_run(switch) is None
    assert "the candidate" not in [text.get_text() for text in exhibits.figure(switch).axes[0].get_legend().texts]
    assert set(switch.table["status"]) == {"open"}
    assert switch.table[["loss", "worst_loss", "chance", "chance_feasible"]].isna().all(axis=None)


@pytest.mark.parametrize("columns", [None, {"task": "task_id"}])
def test_models_that_shared_no_task_are_told_to_run_the_same_ones(columns, switch_on):
    log = log_of({"cheap": TASK[:345] % 30 > 0, "current": TASK[:600] % 5 > 0}).assign(task_id=range(945))
    switch = switch_on(log, columns)
    assert "The models shared no task" in exhibits.answer(switch)["text/plain"]
    assert wording.next_step(switch).startswith("Run the models on the same tasks")
    assert not re.search("are fair|the shared tasks", said(switch))


def test_a_fully_paired_file_has_no_warning_under_a_threshold(switch_on):
    assert wording.warnings(switch_on(log_of(USUAL), threshold=0.8)) == []


def test_the_model_in_use_loses_nothing_against_itself(switch_on):
    close = log_of(USUAL | {"cheap": (TASK >= 230) | (TASK < 10)})
    assert exhibits.scores(switch_on(close, reference=None)).loc["3. current", "loss at worst"] == "0%"


@pytest.mark.parametrize("costs", [(0.002, 0.06), (0.0021, 0.0023), (1e-5, 9e-5), (1e-5, 900), (0, 12_000)])
def test_the_labels_of_the_cost_axis_never_overlap(costs, switch_on):
    log = log_of({"cheap": USUAL["cheap"], "current": USUAL["current"]}).drop(columns="cost")
    arms = mabcs.Instance.from_frame(log, costs=dict(zip(["cheap", "current"], costs, strict=True)))
    switch = Switch(switch_on(log_of(USUAL)).own._replace(arms=arms), "current")
    for figure in (exhibits.figure(switch), plots.frontier(arms, mabcs.SubsidizedBest(0.1))):
        assert colliding_labels(figure) == []
        low, high = figure.axes[0].get_xlim()
        assert sum(low <= place <= high for place in figure.axes[0].get_xticks()) >= 2
        plt.close(figure)


MEANS = pd.DataFrame({"arm": ["cheap", "current"], "mean": [0.95, 0.65], "trials": [189, 400], "cost": [1, 2]})


@pytest.mark.parametrize("table", [EASY_ONLY.rename(columns={"task_id": "row"}), MEANS])
def test_without_tasks_the_answer_says_what_it_assumes_and_how_to_name_them(table, switch_on):
    switch = switch_on(table.rename(columns={"cost": "usd"}), {"cost": "usd"})
    assert "only if the models met the same kind of task: cheap ran 189; current ran 400" in wording.warnings(switch)[0]
    assert "not compared task by task" in said(switch) and "columns = {'cost': 'usd', 'task': " in said(switch)


def test_a_model_that_got_only_the_easy_categories_gets_no_answer(switch_on):
    log = EASY_ONLY.assign(category=np.where(EASY_ONLY["task_id"] < 189, "easy", "hard")).drop(columns="task_id")
    assert said(switch_on(log)).startswith("We cannot tell")


def test_repeated_tasks_get_a_remedy_in_the_notebooks_terms(switch_on):
    text = said(switch_on(pd.concat([log_of(USUAL)] * 2)))
    assert text.startswith("We cannot tell") and "columns = {'task': 'task_id'}" in text


def test_a_proven_model_goes_ahead_of_a_cheaper_one_that_only_looks_good(switch_on):
    text = said(switch_on(log_of(USUAL | {"poor": TASK >= 370})))
    assert text.startswith("Yes: switch from current to cheap") and "poor would save 2,000 a month, but is not" in text
    assert "what follows is optional. To prove poor good enough" in text


def test_a_dozen_tasks_are_too_few_for_a_no(switch_on):
    text = said(switch_on(log_of({"cheap": TASK[:12] > 3, "current": TASK[:12] > 0})))
    assert text.startswith("Too few tasks to tell: after 12,")


def test_a_model_in_use_that_fails_a_threshold_is_told_so_with_the_other_at_its_price(switch_on):
    log = log_of({"current": TASK % 5 < 3, "other": TASK % 20 < 17}).assign(cost=0.001)
    text = " ".join(exhibits.answer(switch_on(log, threshold=0.75))["text/plain"].split())
    assert text.startswith("The model in use, current, fails this evaluation, but other looks good enough.")
    assert "scored 60.0 out of 100, and 75 is required" in text


def test_a_category_that_is_clearly_over_the_margin_is_beside_the_answer(switch_on):
    kinds = np.select([TASK < 73, TASK < 75], ["Legal", "tiny"], "")
    kinds[40:73] = "legal"
    current = (TASK >= 73) | (TASK < 64)
    switch = switch_on(log_of({"cheap": (TASK >= 75) | (TASK < 17), "current": current}, category=kinds))
    headline, warning = exhibits.answer(switch)["text/plain"].splitlines()
    assert headline.startswith("Yes") and warning.endswith("more than is allowed: 73.4% in Legal (73 tasks).")
    table = exhibits.categories(switch)
    assert list(table["tasks"].items()) == [("Legal", "73"), ("(blank)", "1,925"), ("tiny", "2")]
    assert table["range"]["tiny"] == "too few tasks"
    assert wording.next_step(switch) == "If you switch, keep these on current: Legal."


@pytest.mark.parametrize("is_paired", [True, False])
def test_a_categorys_interval_covers_its_true_loss(is_paired, switch_on):
    rng = np.random.default_rng(0)
    task = np.arange(20_000)
    log = log_of({"cheap": rng.random(20_000) < 0.75, "current": rng.random(20_000) < 0.8}, category=task % 200)
    switch = switch_on(log if is_paired else log.drop(columns="task_id"), points=20)
    table = by_category(switch)
    assert 0.9 < (abs(table["loss"] - 0.05 / switch.baseline) < 1.96 * table["error"]).mean() < 0.99
    assert len(exhibits.categories(switch)) == 10 and not table["is_alarming"].any()


def test_ungraded_rows_make_the_page_as_unsure_as_the_verdict_but_a_dropped_model_does_not(switch_on):
    log = log_of({arm: np.random.default_rng(0).permutation(scores) for arm, scores in USUAL.items()})
    ungraded = said(switch_on(log.assign(reward=log["reward"].mask(log.index % 20 == 0))))
    assert "holds only if the caveats below are harmless" in ungraded and "Nothing, if the caveats" in ungraded
    dropped = switch_on(log[(log["arm"] != "poor") | (log["task_id"] < 500)])
    assert wording.warnings(dropped) == [] and "as advised" in said(dropped)


@pytest.mark.parametrize(
    ("table", "parameters", "message"),
    [
        (MEANS, {"columns": {"category": "kind"}}, "'kind', given as category"),
        (MEANS.assign(mean=0), {}, "the reference, 'current'"),
        (MEANS.rename(columns={"trials": "n"}), {}, "columns = {'trials': 'n'}"),
        (MEANS, {"columns": {"reward": "mean"}}, "columns = {'mean': 'mean'}"),
        (MEANS, {"threshold": 0}, "the threshold"),
        (MEANS, {"points": 70}, "points must be from 0 to 6"),
        (MEANS, {"points": "2%"}, "points must be a finite number"),
        (MEANS, {"volume": (1, 0, 0)}, "volume must be"),
    ],
)
def test_a_bad_parameter_is_named(table, parameters, message, switch_on):
    with pytest.raises(ValueError, match=message):
        switch_on(table, **parameters)


def test_the_figure_names_every_model_of_a_few_and_those_of_the_text_among_many(switch_on):
    def legends(switch):
        figure = exhibits.figure(switch)
        plt.close(figure)
        return [
            [text.get_text().strip() for text in legend.texts] for legend in (*figure.legends, figure.axes[0].legend_)
        ]

    names, marks = legends(switch_on(log_of({"tiny": TASK >= 420} | USUAL)))
    assert names == ["1  tiny", "2  poor", "3  cheap", "4  current (in use)"]
    assert marks == ["the candidate", "proven good enough", "not proven", "ruled out", "allowed"]
    names, _ = legends(switch_on(log_of(dict.fromkeys("abcde", USUAL["poor"]) | USUAL)))
    assert names == ["1  cheap", "2  current (in use)"]


def words_of(path):
    text = re.sub(r"<style.*?</style>|<title>.*?</title>|<[^>]*>", " ", path.read_text(encoding="utf-8"), flags=re.S)
    return " ".join(text.split())


def write_report(folder, **settings):
    arguments = [str(part) for setting in settings.items() for part in ("-p", *setting)]
    return runner.main(["16", "--html", "--out", str(folder), *arguments]), folder / f"{REPORT.stem}.html"


def test_the_command_writes_a_page_that_opens_with_its_answer_and_a_failure_leaves_none(tmp_path):
    names = ["通义千问 🚀", "mini ($0.15)", "current"]
    log = log_of(dict(zip(names, USUAL.values(), strict=True)), kind=np.where(TASK < 400, "<hard>", "usual"))
    log.to_csv(tmp_path / "my.csv", index=False)
    settings = {"reference": "current", "volume": "1,000,000", "points": 3, "category": "kind", "currency": "$"}
    status, written = write_report(tmp_path, instance=tmp_path / "my.csv", **settings)
    text, html = words_of(written), written.read_text(encoding="utf-8")
    assert status == 0 and text.startswith("Yes: switch from current to mini ($0.15).")
    parts = ["save $1,000 a month", names[0], "&lt;hard&gt; 400 5 points", str(date.today())]
    places = [text.index(part) for part in parts]
    assert places == sorted(places) and len(text.split()) < 600
    assert not re.search(rf'(src|href)="(?!data:)|<script|<link|Warning:.*Glyph|import |{tmp_path}', html)
    drawing = base64.b64decode(re.search(r'svg\+xml;base64,([^"]+)', html)[1]).decode()
    assert all(name in drawing for name in names)
    assert write_report(tmp_path, instance="missing.csv")[0] == 1 and not written.exists()


def test_six_long_names_fit_a_phone_and_one_sheet_of_paper(browser, tmp_path):
    names = [f"provider/a-long-model-name-with-a-date-2026-01-{place:03}" for place in range(6)]
    rng, task = np.random.default_rng(0), TASK[:600]
    rewards = {name: rng.random(600) < mean for name, mean in zip(names, [0.7] * 4 + [0.8] * 2, strict=True)}
    log = log_of(rewards, category=[f"category number {number % 12}" for number in task])
    log.assign(cost=100 * log["cost"]).drop(7).to_csv(tmp_path / "my.csv", index=False)
    _, written = write_report(tmp_path, instance=tmp_path / "my.csv", reference=names[-1], points=9, currency="$")
    tab = browser.new_page(viewport={"width": 390, "height": 800})
    tab.goto(written.as_uri())
    assert len(names[0]) == 50 and tab.locator("table").count() == 3
    assert tab.evaluate(
        "[...document.querySelectorAll('html, table, p, pre')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert tab.locator("img").evaluate("image => image.width / image.naturalWidth") > 0.7
    sizes = tab.locator("body :is(p, h1, h2, pre)").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize))"
    )
    assert sizes[0] > max(sizes[1:])
    assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) == 1
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 703, "height": 1030})  # A4 within its margins.
    assert max(tab.locator("table").evaluate_all("all => all.map(table => table.offsetWidth)")) <= 703 / 2


def test_two_hundred_models_fit_one_sheet_whatever_figures_jupyter_is_set_to(browser, tmp_path, monkeypatch):
    profile = tmp_path / "ipython" / "profile_default"
    profile.mkdir(parents=True)
    (profile / "ipython_kernel_config.py").write_text("c.InlineBackend.figure_formats = {'pdf'}")
    monkeypatch.setenv("IPYTHONDIR", str(profile.parent))
    rng = np.random.default_rng(0)
    log = log_of({f"model {number}": rng.random(60) < 0.8 for number in range(200)}, category=TASK % 4)
    log.to_csv(tmp_path / "my.csv", index=False)
    _, written = write_report(tmp_path, instance=tmp_path / "my.csv", alpha=0.01)
    tab = browser.new_page()
    tab.goto(written.as_uri())
    assert tab.locator("img").count() == 1 and "The table has 10 of the" in words_of(written)
    assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) == 1


def test_the_committed_report_is_short_and_undated_and_every_notebook_makes_a_page(tmp_path):
    for path in ROOT.glob("notebooks/*.ipynb"):
        written = page.write_page(nbformat.read(path, 4), tmp_path / f"{path.stem}.html")
        assert not re.findall(r"\\[a-z]{3,}|\.ipynb[)#]", re.sub(r"\\begin\{tabular.*", "", words_of(written))), (
            path.name
        )
    text = words_of(tmp_path / f"{REPORT.stem}.html")
    assert text.startswith("This is an example") and len(text.split()) < 600
    assert "Made on" in text and "Made on" not in REPORT.read_text(encoding="utf-8")
    assert "<mtable" in (tmp_path / "07_upper_bounds.html").read_text(encoding="utf-8")


def test_a_bad_file_shows_its_cause_alone_with_one_remedy_that_keeps_what_was_set(tmp_path, capsys):
    (tmp_path / "my.csv").write_text("task_id,category,model,score,cost_usd\n1,x,a,1,2\n")
    shell = InteractiveShell(user_ns={"load_own": load_own, "path": tmp_path / "my.csv"})
    assert isinstance(shell.run_cell("load_own(path, {'arm': 'model'})").error_in_exec, ValueError)
    (line,) = capsys.readouterr().out.strip().splitlines()
    assert "my.csv: the header lacks" in line and line.count("columns = ") == 1
    assert line.endswith("columns = {'arm': 'model', 'reward': 'score', 'cost': 'cost_usd'}")
    command = ["16", "--out", str(tmp_path), "-p", "instance", str(tmp_path / "my.csv")]
    assert runner.main(command) == 1
    assert runner.main([*command, *shlex.split(capsys.readouterr().err.rpartition("as in ")[2])]) == 0


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("mabcs.SubsidizedBest(10)", "alpha must be from 0 to 1"),
        ("mabcs.Instance([0.5] * 6, [1] * 4, 'abcd')", "means has 6"),
    ],
)
def test_a_bad_parameter_shows_its_cause_alone(cell, cause, capsys):
    InteractiveShell(user_ns={"mabcs": mabcs}).run_cell(cell)
    (line,) = capsys.readouterr().out.strip().splitlines()
    assert line.startswith(cause)


@pytest.mark.parametrize("exclude", ["('poor', 'cheap')", "['poor', 'cheap']", ("poor", "cheap")])
def test_arms_to_exclude_may_arrive_as_one_string(exclude, evaluation):
    assert load_own(evaluation, None, exclude=exclude).names == ("current",)


def test_a_warning_is_one_sentence(tmp_path, capsys):
    (tmp_path / "my.csv").write_text("arm,mean,cost\n[x] a,50,1\nb,60,1\nTotal,110,2\n")
    assert load_own(tmp_path / "my.csv", None, exclude="[x] a", out_of="100").means.tolist() == [0.6]
    assert capsys.readouterr().out.startswith("Warning: the row 'Total' was left out")


def test_the_figure_draws_each_loss_the_limit_and_the_pick():
    table = mabcs.decide(mabcs.load_instance("swe-bench"), mabcs.SubsidizedBest(0.4)).table
    table["loss"] = 1 - table["mean"] / table["mean"].max()
    (ax,) = plots.losses(table, 0.4, table["arm"][0]).axes
    lines = ax.collections[0].get_segments()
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
