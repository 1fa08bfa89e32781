"""The page's answer, and the conditions in it."""

import re

import numpy as np
import pytest

from mabcs_lib.practice.report import exhibits, headline, steps, wording
from tests.practice.report.helpers import TABLE_OF_MEANS, TASK, log_of, said

IF_RANDOM = "Yes, if the models were given their tasks at random: switch from current to cheap."
FULL = log_of({"cheap": TASK % 10 > 0, "current": TASK % 10 > 0})


def without(count):
    """The evaluation, without so many tasks of the cheap model."""
    return FULL[(FULL["arm"] == "current") | (FULL["task_id"] >= count)]


@pytest.mark.parametrize(
    ("table", "step"),
    [
        (FULL.rename(columns={"task_id": "row"}), "Check that the models were given their tasks at random."),
        (TABLE_OF_MEANS, "Check that the models were given their tasks at random."),
        (FULL.assign(task_id=range(4000)), "Run cheap on the 2,000 tasks of current that it lacks, at a cost of 2.00"),
        (without(1000), "Run cheap on the 1,000 tasks of current that it lacks"),
        (without(21), "Run cheap on the 21 tasks"),
    ],
)
def test_a_yes_that_only_the_reader_can_vouch_for_has_its_condition_in_the_headline(table, step, switch_on):
    switch = switch_on(table)
    assert headline.headline(switch) == IF_RANDOM and steps.next_step(switch).startswith(step)
    assert not re.search("Nothing|as advised", said(switch))


@pytest.mark.parametrize("table", [FULL, without(20), FULL[(FULL["arm"] == "cheap") | (FULL["task_id"] < 1000)]])
def test_a_plain_yes_needs_a_grade_for_99_in_100_of_the_present_models_tasks(table, switch_on):
    switch = switch_on(table)
    assert exhibits.answer(switch)["text/plain"] == "Yes: switch from current to cheap."
    assert steps.next_step(switch) == "Nothing."


def test_the_gaps_that_count_are_the_candidates_and_not_those_of_a_cheaper_pick(switch_on):
    shuffled = np.random.default_rng(0).permutation(2000)
    rewards = {"poor": shuffled >= 370, "cheap": shuffled[:1000] >= 200, "current": shuffled >= 200}
    switch = switch_on(log_of(rewards))
    assert switch.verdict.arm == "poor" and headline.headline(switch) == IF_RANDOM
    assert exhibits.next_run(switch) is None and "as advised" not in said(switch)


def test_a_fall_to_a_score_that_is_still_enough_is_called_no_gain(switch_on):
    switch = switch_on(log_of({"cheap": TASK >= 424, "current": TASK >= 106}), threshold=0.7)
    assert "The score falls from 94.7 to 78.8 out of 100, and 70 is required." in headline.warnings(switch)
    assert not re.search(r"\bgain|loses", said(switch) + wording.about_figure(switch))
    assert "shortfall seen" in exhibits.scores(switch)


@pytest.mark.parametrize("passes", [(9, 8), (8, 9)])
@pytest.mark.parametrize("reference", [None, "current"])
def test_a_model_fails_only_if_it_is_ruled_out(passes, reference, switch_on):
    log = log_of({"cheap": TASK[:12] < passes[0], "current": TASK[:12] < passes[1]})
    text = said(switch_on(log, threshold=0.8, reference=reference))
    assert text.startswith("Too few tasks to tell: after 12 tasks a model,") and "fails" not in text


def test_the_others_are_said_to_fail_only_if_they_are_ruled_out(switch_on):
    switch = switch_on(log_of({"current": TASK % 2 == 0, "big": TASK % 100 < 79}), threshold=0.8)
    assert headline.headline(switch).endswith("fails this evaluation, and no other looks good enough yet.")


@pytest.mark.parametrize("order", [1, -1])
def test_a_better_model_at_the_same_price_is_named(order, switch_on):
    rewards = dict([("current", TASK % 5 < 3), ("other", TASK % 20 < 17)][::order])
    switch = switch_on(log_of(rewards).assign(cost=0.001))
    assert "other costs the same as current, and scored better: 85.0 against 60.0." in headline.warnings(switch)
    assert "Models that cost more" not in said(switch)


def test_a_failing_model_with_only_a_costlier_way_out_is_told_the_rise_in_its_bill(switch_on):
    switch = switch_on(log_of({"current": TASK % 5 < 3, "big": TASK % 20 < 17}), threshold=0.75)
    assert "Switching to big would raise the bill by 1,000 a month." in headline.warnings(switch)


@pytest.mark.parametrize(("few", "many", "counted"), [(5, 2000, "5 to 2,000 tasks"), (1, 1, "1 task")])
def test_the_number_of_tasks_is_true_of_every_model(few, many, counted, switch_on):
    text = said(switch_on(log_of({"cheap": TASK[:few] > 1, "current": TASK[:many] % 10 < 9})))
    assert text.startswith(f"Too few tasks to tell: after {counted} a model,") and "1 tasks" not in text
