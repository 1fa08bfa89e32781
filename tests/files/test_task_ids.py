"""Which rows are one task, and when the reader must say."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.files.helpers import COSTS
from tests.helpers import words

WITHIN_5 = mabcs.SubsidizedBest(0.05)


@pytest.mark.parametrize("tasks", [(7, "7"), ([{"role": "user", "content": "Hi"}],) * 2])
@pytest.mark.parametrize("options", [{"task": "prompt"}, {}])
def test_tasks_are_matched_by_their_text(load, tasks, options):
    records = [{"arm": arm, "prompt": task, "reward": 1} for arm, task in zip(COSTS, tasks, strict=True)]
    origin = load("\n".join(map(json.dumps, records)), "my.jsonl", costs=COSTS, **options).origin
    assert origin.tasks["task"].tolist() == [0, 0]


def test_an_accents_two_forms_make_no_second_task_or_category(load):
    text = "task,arm,reward\ncaf\xe9,007,1\ncafe\u0301,large,1\n"
    assert load(text, costs=COSTS, task="task").origin.tasks["task"].nunique() == 1
    assert load(text, costs=COSTS, category="task").origin.categories["category"].nunique() == 1


def test_a_whole_number_is_one_task_with_or_without_its_point(load):
    records = [{"arm": arm, "task": task, "reward": 1} for arm, task in zip(COSTS, (7, 7.0), strict=True)]
    log = load("\n".join(map(json.dumps, records)), "my.jsonl", costs=COSTS, task="task")
    assert log.origin.tasks["task"].tolist() == [0, 0]


def test_a_version_keeps_its_point(load):
    assert load("task,arm,reward\nv1,007,1\nv1.0,007,0\n", costs=COSTS, task="task").trials.tolist() == [2]


def decided(log, **columns):
    return mabcs.decide(mabcs.Instance.from_frame(log, costs={"small": 1, "large": 5}, **columns), WITHIN_5)


def offered(verdict):
    """The keywords that a verdict offers, as they would be pasted."""
    return [eval(f"dict({choice})") for choice in re.findall(r"Use (\S+=.*?) if", verdict.caveats[0])]


def traffic(popular):
    """A random split, in which `small` fails one popular prompt."""
    rng = np.random.default_rng(0)
    is_small, is_popular = rng.random(20_000) < 0.5, rng.random(20_000) < popular
    return pd.DataFrame(
        {
            "request_id": range(20_000),
            "prompt": np.where(is_popular, "hello", np.arange(20_000).astype(str)),
            "arm": np.where(is_small, "small", "large"),
            "reward": rng.random(20_000) < np.where(is_small & is_popular, 0.1, 0.9),
        }
    )


@pytest.mark.parametrize("columns", [{}, {"task": "request_id"}, {"task": False}])
def test_each_request_for_a_popular_prompt_counts(columns):
    verdict = decided(traffic(0.09), **columns)
    assert verdict.means[0] == pytest.approx(0.83, abs=0.01) and verdict.trials.sum() == 20_000
    assert (verdict.arm, verdict.paired, verdict.caveats) == ("large", False, [])


def test_without_ids_a_repeated_prompt_is_in_doubt_until_the_reader_says_what_it_is():
    log = traffic(0.05).drop(columns="request_id")
    verdict = decided(log)
    assert words(verdict).startswith("The verdict is withheld. We cannot tell until you say what the rows are.")
    assert verdict.trials.sum() == 20_000 and len(verdict.caveats) == 1
    as_tries, as_requests, as_categories = offered(verdict)
    assert (as_tries, as_requests, as_categories) == ({"task": "prompt"}, {"task": False}, {"category": "your column"})
    assert decided(log, **as_tries).trials.sum() == (log["prompt"] != "hello").sum() + 2
    assert decided(log, **as_requests).trials.sum() == 20_000
    assert not decided(log, **as_tries).withheld and not decided(log, **as_requests).withheld


def evaluation(alike):
    """Both arms on 1,000 tasks, of which this share have one question."""
    ids = np.arange(1000)
    tasks = pd.DataFrame({"question": np.where(ids < 1000 * alike, -1, ids), "id": ids, "reward": ids % 10 > 0})
    return pd.concat([tasks.assign(arm="small"), tasks.assign(arm="large")])


def test_a_key_holds_the_tasks_unless_another_column_repeats_too_often():
    verdict = decided(evaluation(0.3))
    assert verdict.paired and verdict.trials.tolist() == [1000, 1000] and not verdict.caveats
    by_question, by_id, *_ = offered(decided(evaluation(0.6)))
    assert decided(evaluation(0.6)).withheld and (by_question, by_id) == ({"task": "question"}, {"task": "id"})
    assert [decided(evaluation(0.6), **choice).trials[0] for choice in (by_question, by_id)] == [401, 1000]


def test_one_row_that_stands_twice_does_not_turn_an_evaluation_into_traffic():
    log = evaluation(0).drop(columns="question").rename(columns={"id": "task_id"})
    log = log.assign(reward=(log["task_id"] < 500) | (log["task_id"] % 2 == 0))
    log = log[(log["arm"] == "large") | (log["task_id"] < 500)]
    log = pd.concat([log, log[:1]]).assign(request_id=range(1501))
    assert decided(log).withheld
    assert "small ran 500 of 1,000" in decided(log, **offered(decided(log))[0]).caveats[0]


def test_ids_that_restart_are_in_doubt_until_their_category_is_named():
    log = evaluation(0).drop(columns="question")
    log = log.assign(benchmark=log["id"] // 500, id=log["id"] % 500)
    assert {"category": "your column"} in offered(decided(log))
    verdict = decided(log, category="benchmark")
    assert verdict.paired and verdict.trials.tolist() == [1000, 1000] and not verdict.caveats


@pytest.mark.parametrize("columns", [{}, {"task": False}])
def test_a_sheet_is_paired_by_row_even_where_its_ids_are_blank(columns):
    sheet = pd.DataFrame({"id": [1, 2, None, None], "small": [1, 0, 1, 1], "large": 1})
    verdict = decided(sheet, **columns)
    assert verdict.paired and not verdict.caveats


def test_an_empty_column_of_ids_settles_no_doubt():
    assert decided(traffic(0.05).assign(request_id=None)).withheld
