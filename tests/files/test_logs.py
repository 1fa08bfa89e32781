import json

import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.files.helpers import COSTS


def test_the_rows_of_one_task_and_arm_are_one_reward(load):
    text = "arm,reward,cost,task\na,1,1,x\na,1,1,x\na,0,1,x\na,0,1,x\na,1,1,y\n"
    assert [(log.means[0], log.trials[0]) for log in (load(text), load(text, task="task"))] == [(0.6, 5), (0.75, 2)]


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


def test_a_log_keeps_each_arms_own_rewards_and_mean_cost(load):
    log = pd.DataFrame({"arm": list("babab"), "reward": [1, 0.25, 0, 0.25, 1], "cost": [3, 1, 4, 2, 5]})
    instance = mabcs.Instance.from_frame(log)
    assert (instance.names, instance.costs.tolist(), instance.trials.tolist()) == (("a", "b"), [1.5, 4], [2, 3])
    assert instance.values.tolist() == [[0.25, 0], [1, 0]]
    assert instance.probabilities.tolist() == [[1, 0], pytest.approx([2 / 3, 1 / 3])]
    assert load(log.to_csv(index=False)) == instance
    assert load(log.rename(columns={"reward": "mean"}).to_csv(), reward="mean") == instance


def test_a_log_may_say_true_and_false(load):
    assert load("arm,reward,cost\na,TRUE,1\na,false,1\n").means.tolist() == [0.5]
    assert mabcs.Instance.from_frame(pd.DataFrame({"arm": 3, "reward": [True, False], "cost": 1})).means == [0.5]
