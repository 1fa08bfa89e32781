"""The sentences of notebook 16's page."""

import re

import numpy as np
import pandas as pd
import pytest

from mabcs_lib.practice.report import exhibits, wording
from tests.practice.report.helpers import TABLE_OF_MEANS, TASK, USUAL, log_of, said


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


@pytest.mark.parametrize("table", [EASY_ONLY.rename(columns={"task_id": "row"}), TABLE_OF_MEANS])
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


def test_ungraded_rows_make_the_page_as_unsure_as_the_verdict_but_a_dropped_model_does_not(switch_on):
    log = log_of({arm: np.random.default_rng(0).permutation(scores) for arm, scores in USUAL.items()})
    ungraded = said(switch_on(log.assign(reward=log["reward"].mask(log.index % 20 == 0))))
    assert "holds only if the caveats below are harmless" in ungraded and "Nothing, if the caveats" in ungraded
    dropped = switch_on(log[(log["arm"] != "poor") | (log["task_id"] < 500)])
    assert wording.warnings(dropped) == [] and "as advised" in said(dropped)
