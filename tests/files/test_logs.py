import pandas as pd
import pytest

import mabcs_lib as mabcs


def test_the_rows_of_one_task_and_arm_are_one_reward(load):
    text = "arm,reward,cost,task\na,1,1,x\na,1,1,x\na,0,1,x\na,0,1,x\na,1,1,y\n"
    assert [(log.means[0], log.trials[0]) for log in (load(text), load(text, task="task"))] == [(0.6, 5), (0.75, 2)]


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
