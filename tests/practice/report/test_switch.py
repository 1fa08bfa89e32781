import re

import numpy as np
import pytest

from mabcs_lib.practice.report import exhibits
from mabcs_lib.practice.report.by_category import by_category
from tests.practice.report.helpers import TABLE_OF_MEANS, TASK, USUAL, log_of, said


@pytest.mark.parametrize("is_paired", [True, False])
def test_a_categorys_interval_covers_its_true_loss(is_paired, switch_on):
    rng = np.random.default_rng(0)
    task = np.arange(20_000)
    log = log_of({"cheap": rng.random(20_000) < 0.75, "current": rng.random(20_000) < 0.8}, category=task % 200)
    switch = switch_on(log if is_paired else log.drop(columns="task_id"), points=20)
    table = by_category(switch)
    assert 0.9 < (abs(table["loss"] - 0.05 / switch.baseline) < 1.96 * table["error"]).mean() < 0.99
    assert len(exhibits.categories(switch)) == 10 and not table["is_alarming"].any()


@pytest.mark.parametrize(
    ("table", "parameters", "message"),
    [
        (TABLE_OF_MEANS, {"columns": {"category": "kind"}}, "'kind', given as category"),
        (TABLE_OF_MEANS.assign(mean=0), {}, "the reference, 'current'"),
        (TABLE_OF_MEANS.rename(columns={"trials": "n"}), {}, "columns = {'trials': 'n'}"),
        (TABLE_OF_MEANS, {"columns": {"reward": "mean"}}, "columns = {'mean': 'mean'}"),
        (TABLE_OF_MEANS, {"threshold": 0}, "the threshold"),
        (TABLE_OF_MEANS, {"points": 70}, "points must be from 0 to 6"),
        (TABLE_OF_MEANS, {"points": "2%"}, "points must be a finite number"),
        (TABLE_OF_MEANS, {"volume": (1, 0, 0)}, "volume must be"),
    ],
)
def test_a_bad_parameter_is_named(table, parameters, message, switch_on):
    with pytest.raises(ValueError, match=message):
        switch_on(table, **parameters)


def test_two_keys_that_pair_the_rows_differently_are_not_chosen_between(switch_on):
    """`id` only numbers each model's rows. `cheap` ran the tasks in reverse."""
    log = log_of({"cheap": USUAL["cheap"][::-1], "current": USUAL["current"]}, id=TASK)
    assert "task by task, by the column 'task_id'" in said(switch_on(log))
    log.loc[log["arm"] == "cheap", "task_id"] = TASK[::-1]
    for columns in (log.columns, log.columns[::-1]):
        text = said(switch_on(log[columns]))
        assert text.startswith("We cannot tell until") and "{'task': 'id'}" in text and "{'task': 'task_id'}" in text
    assert switch_on(log, {"task": "task_id"}).answer == "yes"


def rate_limited(tasks, cheap_cost):
    """`current` passes every call that runs, but 30% of its calls are logged as 0 at no cost."""
    task = np.arange(tasks)
    log = log_of({"cheap": task % 7 > 0, "current": task % 10 >= 3})
    return log.assign(cost=np.where(log["arm"] == "cheap", cheap_cost, 0.01 * log["reward"]))


@pytest.mark.parametrize("written", ["{}", "${:.3f}"])
def test_failed_calls_are_caught_even_if_their_zeros_make_the_model_look_cheapest(switch_on, written):
    log = rate_limited(1000, cheap_cost=0.008)
    log["cost"] = log["cost"].map(written.format)
    switch = switch_on(log)
    assert switch.answer == "cannot tell"
    fixed = eval(re.search(r"in pandas: (log\[.*\])\. If they", said(switch))[1])
    assert len(fixed) == 1700 and switch_on(fixed).answer != "cannot tell"


def test_failed_calls_that_are_too_few_to_withhold_still_put_a_condition_in_the_answer(switch_on):
    text = said(switch_on(rate_limited(90, cheap_cost=0.001)))
    assert re.match(r"(Yes|Probably), if the caveats below are harmless", text) and "27 rows that have no cost" in text


def test_a_model_that_is_named_in_place_of_a_failing_one_has_its_condition_too(switch_on):
    log = log_of({"current": TASK % 5 < 3, "huge": TASK[:1000] % 20 > 0})
    text = said(switch_on(log, threshold=0.8))
    assert "but huge looks good enough, if the models were given their tasks at random." in text
    assert "Run huge on the 1,000 tasks of current that it lacks" in text and "as advised" not in text
