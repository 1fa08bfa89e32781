"""The sentences of notebook 16's page."""

import re

import numpy as np
import pandas as pd
import pytest

from mabcs_lib.practice.report import exhibits, headline, steps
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
        ({"threshold": 0.8}, "Yes: switch from current to cheap", "against 90.0 now and 80 required"),
    ],
)
def test_each_kind_of_answer(parameters, start, later, switch_on):
    text = said(switch_on(log_of(USUAL), **parameters))
    assert text.startswith(start) and later in text
    assert "from my.csv, with 2,000 tasks a model" in text and "lenient judge" in text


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
    assert steps.next_step(switch).startswith("Run cheap on the 600 tasks of current that it lacks")
    assert not re.search("are fair|the shared tasks", said(switch))


def test_a_fully_paired_file_has_no_condition_under_a_threshold(switch_on):
    assert said(switch_on(log_of(USUAL), threshold=0.8)).startswith("Yes: switch")


def test_a_model_that_got_only_the_easy_categories_gets_no_answer(switch_on):
    log = EASY_ONLY.assign(category=np.where(EASY_ONLY["task_id"] < 189, "easy", "hard")).drop(columns="task_id")
    assert said(switch_on(log)).startswith("We cannot tell")


def test_repeated_tasks_get_a_remedy_in_the_notebooks_terms(switch_on):
    text = said(switch_on(pd.concat([log_of(USUAL)] * 2)))
    assert text.startswith("We cannot tell until you say what the rows are.") and "unfair" not in text
    assert "columns = {'task': 'task_id'}" in text


def test_a_proven_model_goes_ahead_of_a_cheaper_one_that_only_looks_good(switch_on):
    text = said(switch_on(log_of(USUAL | {"poor": TASK >= 370})))
    assert text.startswith("Yes: switch from current to cheap") and "poor would save 2,000 a month, but is not" in text
    assert "what follows is optional. To prove poor good enough" in text


def test_a_dozen_tasks_are_too_few_for_a_no(switch_on):
    text = said(switch_on(log_of({"cheap": TASK[:12] > 3, "current": TASK[:12] > 0})))
    assert text.startswith("Too few tasks to tell: after 12 tasks a model,")


def test_a_model_in_use_that_fails_a_threshold_is_told_so_with_the_other_at_its_price(switch_on):
    log = log_of({"current": TASK % 5 < 3, "other": TASK % 20 < 17}).assign(cost=0.001)
    text = " ".join(exhibits.answer(switch_on(log, threshold=0.75))["text/plain"].split())
    assert text.startswith("The model in use, current, fails this evaluation, but other looks good enough.")
    assert "scored 60.0 out of 100, and 75 is required" in text


def test_ungraded_rows_make_the_page_as_unsure_as_the_verdict_but_a_dropped_model_does_not(switch_on):
    log = log_of({arm: np.random.default_rng(0).permutation(scores) for arm, scores in USUAL.items()})
    ungraded = said(switch_on(log.assign(reward=log["reward"].mask(log.index % 20 == 0))))
    assert (
        ungraded.startswith("Yes, if the caveats below are harmless: switch") and "Nothing, if the caveats" in ungraded
    )
    dropped = switch_on(log[(log["arm"] != "poor") | (log["task_id"] < 500)])
    assert headline.warnings(dropped) == [] and "as advised" in said(dropped)


def test_without_tasks_the_page_says_how_to_name_them_unless_the_file_has_ids(switch_on):
    log = log_of(USUAL).rename(columns={"cost": "usd"})
    text = said(switch_on(log.rename(columns={"task_id": "row"}), {"cost": "usd"}))
    assert "not compared task by task. Use columns = {'cost': 'usd', 'task': 'your column'}" in text
    named = log.rename(columns={"task_id": "task"})
    for switch in (
        switch_on(named, '{"cost": "usd", "task": false}'),
        switch_on(named.assign(task=range(6000)), {"cost": "usd"}),
    ):
        assert "not compared task by task" in said(switch) and "your column" not in said(switch)


def test_the_page_says_which_columns_it_took(switch_on):
    columns = {"arm": "model", "reward": "score", "cost": "usd"}
    text = said(switch_on(log_of(USUAL).rename(columns=columns), columns))
    assert "the column 'model' for the model, 'score' for the score and 'usd' for the cost." in text
    assert "'mean' for the score" in said(switch_on(TABLE_OF_MEANS))
    sheet = pd.DataFrame(USUAL)
    assert "in the column of its name" in said(switch_on(sheet, costs={"cheap": 1, "current": 2}))
    assert "but the price that was given for cheap." in said(switch_on(log_of(USUAL), costs={"cheap": 0}))


def test_a_free_model_saves_the_whole_bill(switch_on):
    assert "save 3,000 a month, or 100% of it" in said(switch_on(log_of(USUAL), costs={"cheap": 0}))


@pytest.mark.parametrize(("costs", "saving"), [(None, "1,900"), ({"cheap": 0.001, "current": 0.004}, "2,850")])
def test_the_saving_leaves_out_a_category_that_is_kept(costs, saving, switch_on):
    """Legal is a twentieth of the tasks, and its requests cost ten times as much as the others."""
    log = log_of({"cheap": TASK >= 80, "current": TASK >= 10}, category=np.where(TASK < 100, "legal", "faq"))
    log["cost"] *= np.where(log["category"] == "legal", 20, 2)
    assert f"Switching all but legal would save {saving} a month" in said(switch_on(log, costs=costs))


def test_a_no_among_ten_models_names_the_nearest(switch_on):
    log = log_of({f"m{place}": 600 + 50 * abs(place - 4.1) <= TASK for place in range(9)} | {"current": TASK >= 200})
    switch = switch_on(log)
    assert said(switch).startswith("No:") and "the nearest are m4, which scored 69.8; m5, " in said(switch)
    assert list(exhibits.scores(switch).index) == ["1. m3", "2. m4", "3. m5", "4. current"]


def test_scores_and_losses_are_those_of_the_tasks_that_both_ran(switch_on):
    rng = np.random.default_rng(0)
    current = rng.random(2000) < 0.8
    current[:12] = False  # So these tasks are a little harder than the rest, as chance may have it.
    cheap = current[:300] & (TASK[:300] % 100 != 50)
    switch = switch_on(log_of({"poor": current & (TASK % 2 == 0), "cheap": cheap, "current": current}))
    own, theirs = cheap.mean(), current[:300].mean()
    assert f"{100 * own:.1f} out of 100, against {100 * theirs:.1f} now, on the 300 tasks that both ran" in said(switch)
    assert switch.table["loss"]["cheap"] == pytest.approx(1 - own / theirs)
    assert 1 - own / theirs < switch.table["worst_loss"]["cheap"] and theirs < current.mean() - 0.01
    poor, *others = exhibits.scores(switch)["score"]
    assert poor.endswith(f"(in use: {100 * current.mean():.1f})") and others == [
        f"{100 * own:.1f}",
        f"{100 * theirs:.1f}",
    ]
