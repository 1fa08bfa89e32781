import io

import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.files.helpers import CLEAN_TABLE, COSTS


def test_trials_beside_rewards_are_never_dropped(load):
    with pytest.raises(ValueError, match=r"column of trials.*mean='reward'"):
        load("arm,reward,trials,cost\na,0.9,1000,1\na,0.1,10,1\n")
    assert load("arm,reward,trials,cost\na,0.9,1000,1\n", mean="reward").trials.tolist() == [1000]
    assert load("arm,reward,trials,cost\na,1,1,1\na,0,1,1\n").trials.tolist() == [2]


def test_a_sheet_of_answers_is_not_taken_for_grades(load):
    text = "Question,007,Status,Score,large,Status,Score\nq,yes,FAIL,0,no,PASS,1\n"
    with pytest.raises(ValueError, match="answers, not grades"):
        load(text, costs=COSTS)
    with pytest.raises(ValueError, match="answers, not grades"):
        mabcs.Instance.from_frame(pd.read_csv(io.StringIO(text)), costs=COSTS)
    assert load("007,large,score\nyes,no,0.5\n", costs=COSTS).means.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "given", "remedy"),
    [
        (
            "task_id,category,model,score,cost_usd\n1,x,a,1,2\n2,x,a,0,2\n",
            {},
            "arm='model', reward='score', cost='cost_usd'",
        ),
        (
            "task_id,category,model,score,cost_usd\n1,x,a,1,2\n2,x,a,0,2\n",
            {"arm": "model"},
            "reward='score', cost='cost_usd'",
        ),
        (
            "model,correct,total,total_cost,cost_per_task\na,1,2,4,2\n",
            {},
            "arm='model', successes='correct', cost='cost_per_task', trials='total'",
        ),
        ("engine,quality,dollars,trials\na,0.5,2,2\n", {}, "arm='engine', mean='quality', cost='dollars'"),
        (
            "name,model,value,total_cost\naccuracy,a,1,2\naccuracy,a,0,2\n",
            {"reward": "value", "cost": "total_cost"},
            "arm='model'",
        ),
        ("model,passed,total,cost\na,1,2,2\n", {}, "arm='model', successes='passed', trials='total'"),
        ("Model,Accuracy,n,Price\na,0.5,2,2\n", {}, "arm='Model', mean='Accuracy', cost='Price', trials='n'"),
    ],
)
def test_an_unknown_header_gets_one_remedy_that_works(load, text, given, remedy):
    with pytest.raises(ValueError, match=f"as in {remedy}$") as caught:
        load(text, **given)
    assert load(text, **given, **caught.value.columns) == mabcs.Instance([0.5], [2], "a", trials=[2])


def test_other_faults_get_the_remedy_that_works(load):
    with pytest.raises(ValueError, match=r"If a row is an arm or a request, give its columns those names"):
        load("x,y,z\na,0.5,1\n")
    with pytest.raises(ValueError, match=r"repeats the arm 'a'; keep one row an arm, with all of its trials$"):
        load("arm,mean,trials,cost\na,0.5,9,1\na,0.6,9,1\n")
    with pytest.raises(ValueError, match=r"trials='n'"):
        mabcs.decide(load("arm,mean,n,cost\na,0.5,9,1\n"), mabcs.SubsidizedBest(0.1))


def test_a_total_is_never_offered_as_the_cost(load):
    with pytest.raises(ValueError, match="that of one task, never a total") as caught:
        load("model,correct,total,total_cost\na,1,2,4\n")
    assert caught.value.columns["cost"] == "your column" and "total_cost']" not in str(caught.value)


def test_other_column_names_and_encodings(load):
    text = 'Model,mean,Score,USD\n"Qwen, große",9,0.742,0.46\nb,9,0.5,1200.5\n'
    assert load(text.encode("cp1252"), encoding="cp1252", arm="model", mean="Score", cost="USD") == CLEAN_TABLE
