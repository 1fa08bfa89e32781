import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.files.helpers import CLEAN_LOG, COSTS, LOG, SHEET
from tests.helpers import OUTCOMES, needs_outcomes


def test_frames_that_were_joined_may_repeat_their_row_labels():
    log, sheet = (pd.concat([table[:2], table[2:].reset_index(drop=True)]) for table in (LOG, SHEET))
    assert mabcs.Instance.from_frame(log, arm="model", reward="score", cost="usd", task="id") == CLEAN_LOG
    assert mabcs.Instance.from_frame(sheet, costs=COSTS) == CLEAN_LOG


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("arm,reward,cost\na,1,1\nb,,1\nb,null,1\n", {}, r"no reward for \['b'\]"),
        ("task,007,large\nx,1,\n", {"costs": COSTS}, r"no reward for \['large'\]"),
        ("task,007,lrage\nx,1,1\n", {"costs": COSTS}, "lacks a column for 'large'"),
        ("task,007,large\nx,1,1\ny,0,7\n", {"costs": COSTS}, "row 3, column 'large': 7 is above 1"),
        ("arm,reward\na,1\nlarge,1\n", {"costs": COSTS}, r"no cost column.*\['a'\]"),
        ("arm,reward,cost\na,1,1\n", {"task": "id"}, "lacks the column 'id'"),
        ("arm,mean\na,0.5\n", {}, r"the header lacks a column cost \([^)]*\)\. It is 'arm,mean'"),
        ("arm,mean\na,0.5\n", {"costs": [1]}, "costs must map"),
    ],
)
def test_a_fault_is_named(load, text, options, message):
    with pytest.raises(ValueError, match=message):
        load(text, **options)


@needs_outcomes
def test_swe_bench_as_a_log_and_as_a_sheet(tmp_path):
    log = mabcs.load_instance(OUTCOMES, arm="model", cost="cost_usd", task="task")
    bundled = mabcs.load_instance("swe-bench")
    assert (log.names, log.means.tolist()) == (bundled.names, pytest.approx(bundled.means.tolist()))
    assert log.costs == pytest.approx(bundled.costs, abs=1e-6)
    pd.read_csv(OUTCOMES).pivot(index="task", columns="model", values="reward").to_excel(tmp_path / "sheet.xlsx")
    sheet = mabcs.load_instance(tmp_path / "sheet.xlsx", costs=pd.Series(log.costs, log.names))
    assert sheet == log
    assert mabcs.decide(sheet, mabcs.SubsidizedBest(0.05)).table["chance"].max() > 0.97


@pytest.mark.parametrize(("arms", "message"), [(100_000, "number of arms"), (30_000, "number of arms"), (9000, "more")])
def test_very_many_arms_get_a_short_refusal(arms, message):
    log = pd.DataFrame({"arm": [f"model {i}" for i in range(arms)], "id": range(arms), "reward": 1})
    with pytest.raises(ValueError, match=message) as caught:
        mabcs.Instance.from_frame(log, task="id", costs={"model 0": 1})
    assert len(str(caught.value)) < 700


def test_counts_may_stand_in_for_means(load):
    instance = load('arm,trials,successes,cost\na,"2,000",500,1.250\n')
    assert (instance.means[0], instance.trials[0], instance.costs[0]) == (0.25, 2000, 1.25)


def test_an_instance_file_of_the_papers_code(load):
    text = "min_reward: 0.2\r\n#arm_cost_array: 9\r\narm_reward_array: 0.7, 0.4 # two\r\narm_cost_array: 2,1"
    assert load(text) == mabcs.Instance([0.7, 0.4], [2, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title\n\narm,mean,cost\na,0.5,1\nb,74.2,1\n", "row 5, column 'mean': 74.2 is above 1.*74.2%"),
        ("arm,mean,Cost\na,0.5,\n", "row 2, column 'Cost' is empty or 0; fill"),
        ("arm,mean,cost\n,0.5,1\n", "row 2, column 'arm' is empty"),
        ("arm,mean,cost\na,0.5\n", "row 2, column 'cost' is empty"),
        ("arm,mean,cost\na,n/a,1\n", "row 2, column 'mean': 'n/a' is not a number"),
        ("arm,mean,cost\na,NaN,1\n", "row 2, column 'mean'.*nan"),
        ("arm,mean,cost\na,0.5,-1\n", "row 2, column 'cost'.*-1"),
        ("arm,mean,cost\na,0,5,1\n", "row 2 has more cells"),
        ('arm,mean,cost\na,0.5,"1,234"\n', "'1,234' is ambiguous; write 1234 or 1.2340"),
        ("arm;mean;cost\na;0,5;1.234\n", "'1.234' is ambiguous"),
        ("arm,mean,cost\na,0.5,1\na,0.6,1\n", "row 3 repeats the arm 'a'"),
        ("arm,mean,cost,cost\na,0.5,1,2\n", "two columns are called 'cost'"),
        ('arm,mean,cost,note\na,0.5,1,"open\nb,0.6,2,x\n', "row 2.*quote"),
        ("model,score,usd\na,0.5,1\n", "model,score,usd.*arm='model'"),
        ("arm,mean,cost\n", "no rows"),
        ("", "empty"),
        ("arm,mean,cost\né,0.5,1\n".encode("cp1252"), "not utf-8 text.*encoding='cp1252'"),
        ("arm_reward_array: 0.5, 0.6\n", "no line 'arm_cost_array"),
    ],
)
def test_a_fault_is_named_with_its_file_place_and_remedy(load, content, message):
    with pytest.raises(ValueError, match=f"my.csv: .*{message}"):
        load(content)
