"""Logs and sheets, in every format that is read."""

import gzip
import io
import json
import re
import warnings

import pandas as pd
import pyarrow as pa
import pytest
from helpers import OUTCOMES, needs_outcomes
from openpyxl.chart import BarChart
from pyarrow import parquet

import mabcs_lib as mabcs

COSTS = {"007": 1, "large": 5}
ROWS = [("007", 1, 0.5, 1), ("007", 2, None, 1), ("007", 3, 1, 1), ("large", 1, 1, 4), ("large", 2, 0.1, 6)]
LOG = pd.DataFrame(ROWS, columns=["model", "id", "score", "usd"])
SHEET = pd.DataFrame({"name": ["x", "y", "z"], "007": [0.5, None, 1], "large": [1, 0.1, None]})
CLEAN = mabcs.Instance.from_distributions([[1, 0.5], [1, 0.1]], [[0.5, 0.5]] * 2, [1, 5], COSTS, trials=[2, 2])
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "CSV.GZ": lambda table, path: path.write_bytes(gzip.compress(table.to_csv().encode("utf-8-sig"))),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda table, path: table.to_json(path, orient="records", lines=True),
    "parquet": lambda table, path: table.set_index(table.columns[0]).to_parquet(path),
    "xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1),
    "log": lambda table, path: table.to_csv(path, sep=";", decimal=",", na_rep="N/A"),
}


@pytest.fixture
def load(tmp_path):
    def load(text, name="my.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return mabcs.load_instance(tmp_path / name, **options)

    return load


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_log_and_a_sheet_are_one_instance_in_every_format(suffix, tmp_path):
    path = tmp_path / f"my.{suffix}"
    WRITERS[suffix](LOG, path)
    assert mabcs.load_instance(path, arm="model", reward="score", cost="usd") == CLEAN
    assert mabcs.load_instance(path, arm="model", reward="score", task="id", costs=pd.Series(COSTS)) == CLEAN
    WRITERS[suffix](SHEET, path)
    assert mabcs.load_instance(path, costs=COSTS) == CLEAN


@pytest.mark.parametrize("suffix", ["csv.gz", "jsonl", "parquet", "xlsx"])
def test_a_file_that_is_not_what_its_suffix_says_is_named(suffix, load):
    with pytest.raises(ValueError, match=f"my.{suffix}.*(JSON Lines|Parquet|its suffix)"):
        load("arm,mean,cost\na,0.5,1\n", f"my.{suffix}")


def test_nested_fields_have_dotted_names_and_numbers_as_names_are_text(load):
    rows = [{"arm": 7, "grade": {"by": {"judge": "PASS"}}, "usage": {"cost": 2}}, {"arm": 7, "usage": {"cost": 4}}]
    log = load("\n\n".join(map(json.dumps, rows)), "my.jsonl", reward="grade.by.judge", cost="usage.cost")
    assert (log.names, log.means[0], log.costs[0], log.trials[0]) == (("7",), 1, 3, 1)


def test_the_rows_of_one_task_and_arm_are_one_reward(load):
    text = "arm,reward,cost,task\na,1,1,x\na,1,1,x\na,0,1,x\na,0,1,x\na,1,1,y\n"
    assert [(log.means[0], log.trials[0]) for log in (load(text), load(text, task="task"))] == [(0.6, 5), (0.75, 2)]


def test_frames_that_were_joined_may_repeat_their_row_labels():
    log, sheet = (pd.concat([table[:2], table[2:].reset_index(drop=True)]) for table in (LOG, SHEET))
    assert mabcs.Instance.from_frame(log, arm="model", reward="score", cost="usd", task="id") == CLEAN
    assert mabcs.Instance.from_frame(sheet, costs=COSTS) == CLEAN


def test_grades_in_words_and_rounding_errors(load):
    grades = ["PASS", "fail", "Correct", "INCORRECT", "1.0000000000000002"]
    assert load("arm,reward,cost\n" + "".join(f"a,{grade},1\n" for grade in grades)).means.tolist() == [0.6]


def test_costs_override_a_column_and_arms_can_be_left_out(load):
    text = "arm,mean,cost\na,0.5,N/A\nb,0.6,2\nc,0.7,n/a\nd,0.8,3\n"
    with pytest.raises(ValueError, match=r"\['a', 'c'\].*exclude=\['a', 'c'\]"):
        load(text)
    assert load(text, costs={"a": 9, "b": 1}, exclude=["c"]) == mabcs.Instance([0.5, 0.6, 0.8], [9, 1, 3], "abd")
    assert mabcs.Instance.from_frame(SHEET, costs=COSTS, exclude="large").names == ("007",)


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


@pytest.mark.parametrize(
    "label", ["Total", "AVERAGE", "Grand total:", "All", "**Macro Average**", "Weighted mean", "Avg. (all models)"]
)
def test_a_summary_row_is_neither_an_arm_nor_a_task(load, label):
    with pytest.warns(UserWarning, match=re.escape(label)):
        assert len(load(f"arm,mean,cost\na,2%,2\nb,5%,4\nc,6%,8\n{label},13%,14\n")) == 3
    with pytest.warns(UserWarning, match=re.escape(label)):
        assert load(f"{SHEET.to_csv(index=False)}{label},1.5,1.1\n", costs=COSTS) == CLEAN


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


def test_a_json_list_of_records_is_a_log_and_other_json_is_refused_as_json(load):
    assert load(LOG.to_json(orient="records", indent=2), "my.json", arm="model", reward="score", cost="usd") == CLEAN
    for text in (LOG.to_json(), "[1, 2]", "7", LOG.to_json(orient="records", lines=True)):
        with pytest.raises(ValueError, match=r"JSON is not a list of records.*from_frame"):
            load(text, "my.json")


def test_inspects_letters_are_grades_but_no_word_is_a_cost(load):
    assert load("arm,reward,cost\na,C,1\nb,I,1\nc,P,1\nd,N,1\n").means.tolist() == [1, 0, 0.5, 0]
    with pytest.raises(ValueError, match="'no' is not a number"):
        load("arm,reward,cost\na,1,no\n")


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


def test_a_name_that_matches_no_arm_is_refused(load):
    text = "arm,mean,cost\ngpt-4o-mini,0.5,1\nnew,0.6,2\n"
    with pytest.raises(ValueError, match=r"exclude has \['gpt4o-mini'\].*\['gpt-4o-mini', 'new'\]"):
        load(text, exclude=["gpt4o-mini"])
    with pytest.raises(ValueError, match=r"costs has \['gpt4o-mini'\]"):
        load(text, costs={"gpt4o-mini": 9, "new": 3})
    with pytest.raises(ValueError, match=r"exclude has \['Large'\]"):
        mabcs.Instance.from_frame(SHEET, costs=COSTS, exclude="Large")
    assert load(text, costs={"gpt-4o-mini": 9, "new": 3, "retired": 1}).costs.tolist() == [3, 9]


@pytest.mark.parametrize("name", mabcs.BUNDLED)
def test_every_bundled_instance_takes_a_tuple_to_exclude(name):
    arms = mabcs.load_instance(name).names
    with warnings.catch_warnings(action="error"):
        assert mabcs.load_instance(name, exclude=arms[:2]).names == arms[2:]
    for stray in ({"exclude": ("nobody",)}, {"costs": {"nobody": 1}}):
        with pytest.raises(ValueError, match="'nobody'"):
            mabcs.load_instance(name, **stray)
    assert mabcs.load_instance(name, costs={arms[0]: 99}).names[-1] == arms[0]


@pytest.mark.parametrize(("name", "twin"), [("big model", "big\xa0model"), ("caf\xe9", "cafe\u0301")])
def test_a_spelling_that_looks_the_same_makes_no_second_arm(load, name, twin):
    log = load(f"arm,reward\n{twin},1\n{name},0\n", costs={name: 2})
    assert (log.names, log.means.tolist()) == ((name,), [0.5])


def test_json_lines_keep_names_ids_and_numbers_as_written(load):
    ids = [2**63 + 1, 2**63 + 2]
    records = [{"arm": arm, "id": task, "reward": 1, "cost": arm, "seed": 10**25} for arm in (1, 2) for task in ids]
    records[0]["cost"] = {}
    log = load("\n".join(map(json.dumps, [*records, {"summary": "done"}])), "my.jsonl", task="id")
    assert (log.names, log.costs.tolist(), log.trials.tolist()) == (("1", "2"), [1, 2], [2, 2])


def test_parquet_and_frames_as_pandas_and_arrow_leave_them(tmp_path):
    path, options = tmp_path / "my.parquet", {"arm": "model", "reward": "score"}
    LOG.assign(tokens=[[1, 2]] * 5).set_index(["model", "id"]).to_parquet(path)
    assert mabcs.load_instance(path, cost="usd", task="id", **options) == CLEAN
    usage = pa.array([[("cost", cost)] for cost in LOG["usd"]], pa.map_(pa.string(), pa.float64()))
    parquet.write_table(pa.Table.from_pandas(LOG.assign(id=[[1]] * 5)).append_column("usage", usage), path)
    assert mabcs.load_instance(path, cost="usage.cost", **options).costs.tolist() == [1, 5]
    by_model = LOG.groupby("model").agg(mean=("score", "mean"), cost=("usd", "mean"))
    assert mabcs.Instance.from_frame(by_model, arm="model") == mabcs.Instance(CLEAN.means, [1, 5], COSTS)
    assert mabcs.Instance.from_frame(by_model["mean"], arm="model", costs=COSTS).means == pytest.approx(CLEAN.means)


def test_a_hidden_first_sheet_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "my.xlsx") as book:
        SHEET.fillna(0).to_excel(book, sheet_name="old")
        SHEET.to_excel(book, sheet_name="new")
        book.sheets["old"].sheet_state = "hidden"
    assert mabcs.load_instance(tmp_path / "my.xlsx", costs=COSTS) == CLEAN


@pytest.mark.parametrize(("arms", "message"), [(100_000, "number of arms"), (30_000, "number of arms"), (9000, "more")])
def test_very_many_arms_get_a_short_refusal(arms, message):
    log = pd.DataFrame({"arm": [f"model {i}" for i in range(arms)], "id": range(arms), "reward": 1})
    with pytest.raises(ValueError, match=message) as caught:
        mabcs.Instance.from_frame(log, task="id", costs={"model 0": 1})
    assert len(str(caught.value)) < 700


def test_a_line_that_is_cut_short_is_named(load):
    with pytest.raises(ValueError, match=r"not JSON Lines.*row 3"):
        load('{"arm": "a", "reward": 1, "cost": 1}\n\n{"arm": "a", "rew\n', "my.jsonl")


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
    with pytest.raises(ValueError, match=r"if each arm has a column, pass costs="):
        load(SHEET.rename(columns={"name": "question"}).to_csv(index=False))
    with pytest.raises(ValueError, match=r"as in arm='your column', mean='your column', cost='your column'$"):
        load("x,y,z\na,0.5,1\n")
    with pytest.raises(ValueError, match=r"repeats the arm 'a'; keep one row an arm, with all of its trials$"):
        load("arm,mean,trials,cost\na,0.5,9,1\na,0.6,9,1\n")
    with pytest.raises(ValueError, match=r"trials='n'"):
        mabcs.decide(load("arm,mean,n,cost\na,0.5,9,1\n"), mabcs.SubsidizedBest(0.1))


def test_parquet_with_arrows_types(tmp_path):
    table = pa.Table.from_pandas(LOG.assign(tokens=[[1, 2]] * 5)).to_pandas(types_mapper=pd.ArrowDtype)
    table.set_index("model").to_parquet(tmp_path / "my.parquet")
    assert mabcs.load_instance(tmp_path / "my.parquet", arm="model", reward="score", cost="usd", task="id") == CLEAN


def test_a_workbooks_errors_count_as_empty_cells(tmp_path):
    LOG.assign(score=LOG["score"].astype(object).fillna("#DIV/0!"), usd=[1, "#REF!", 1, 4, 6]).to_excel(
        tmp_path / "my.xlsx"
    )
    assert mabcs.load_instance(tmp_path / "my.xlsx", arm="model", reward="score", cost="usd") == CLEAN


@pytest.mark.parametrize(
    "foot", ["Price,$0.01,$0.05", "Pass rate,80%,90%", "Pass rate,0.8,0.9", "per call,$0.01,$0.05"]
)
def test_a_sheets_row_of_prices_or_rates_is_no_task(load, foot):
    with pytest.warns(UserWarning, match=foot.split(",")[0]):
        assert load(f"{SHEET.to_csv(index=False)}{foot}\n", costs=COSTS) == CLEAN
    with warnings.catch_warnings(action="error"):
        assert load("task,007,large\nx,50%,100%\ny,100%,10%\n", costs=COSTS) == CLEAN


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


def test_a_total_is_never_offered_as_the_cost(load):
    with pytest.raises(ValueError, match="that of one task, never a total") as caught:
        load("model,correct,total,total_cost\na,1,2,4\n")
    assert "cost" not in caught.value.columns


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("top", [5, 100])
def test_scores_out_of_five_or_a_hundred(top, suffix, tmp_path):
    path, columns = tmp_path / f"my.{suffix}", {"arm": "model", "reward": "score", "cost": "usd"}
    WRITERS[suffix](LOG.assign(score=top * LOG["score"]), path)
    with pytest.raises(ValueError, match=f"out_of={top}"):
        mabcs.load_instance(path, **columns)
    assert mabcs.load_instance(path, out_of=top, **columns) == CLEAN


def test_out_of_leaves_percentages_grades_and_costs_as_they_are(load):
    table = load("arm,mean,cost\na,70.5,1\nb,86%,200\nc,PASS,300\n", out_of=100)
    assert table == mabcs.Instance([0.705, 0.86, 1], [1, 200, 300], "abc")
    for top, message in [(5, "70.5 is above 5"), (0, "out_of must be"), ("ten", "out_of must be")]:
        with pytest.raises(ValueError, match=message):
            load("arm,mean,cost\na,70.5,1\n", out_of=top)


def test_one_model_under_two_cases_is_refused(load):
    with pytest.raises(ValueError, match="'mini' is repeated"):
        load("arm,reward,cost\nMini,1,1\nmini,0,1\n")


@pytest.mark.parametrize("foot", ["Total,,1,3", ",Total,1,3", "Total,All,1,3"])
def test_a_logs_total_and_a_failed_call_are_no_arm(load, foot):
    with pytest.warns(UserWarning, match="Total|All"):
        log = load(f"task,arm,reward,cost\n1,a,1,1\n2,,,0\n3,a,0,1\n{foot}\n")
    assert log == mabcs.Instance([0.5], [1], "a", trials=[2])


def test_a_name_with_a_summarys_word_inside_it_is_an_arm(load):
    assert len(load("arm,mean,cost\navg-ensemble,0.5,1\nmean,0.5,1\nall-MiniLM,0.5,1\n")) == 3


@pytest.mark.parametrize("apart", [1, 140])
def test_stray_quotes_never_swallow_the_rows_between_them(load, apart):
    notes = ['"Open', *["plain"] * (apart - 1), 'shut"', "plain"]
    with pytest.raises(ValueError, match="row 2 has a quote"):
        load("arm\tnote\treward\tcost\n" + "".join(f"a\t{note}\t1\t1\n" for note in notes), "my.tsv")
    assert load('arm\tnote\treward\tcost\na\t"two\n\tlines"\t1\t1\n', "my.tsv").trials.tolist() == [1]


def test_a_markdown_table_of_ticks_with_an_escaped_bar(load):
    text = "| task | note | 007 | large |\n|---|---|---|---|\n| x | a \\| b | ✅ | ✔️ |\n| y | | ❌ | ✅ |\n"
    assert load(text, "my.md", costs=COSTS).means.tolist() == [0.5, 1]


@pytest.mark.parametrize("suffix", ["zip", "bz2", "xz", "tar", "tar.gz"])
def test_other_compressions_are_named(suffix, tmp_path):
    LOG.to_csv(tmp_path / f"my.csv.{suffix}")
    with pytest.raises(ValueError, match=r"unpack this one first$"):
        mabcs.load_instance(tmp_path / f"my.csv.{suffix}")


def test_a_workbook_is_read_from_its_one_sheet_of_results(tmp_path):
    def write(*sheets):
        with pd.ExcelWriter(tmp_path / "my.xlsx", engine="openpyxl") as book:
            book.book.create_chartsheet("chart").add_chart(BarChart())
            pd.DataFrame({"Read me": ["March"]}).to_excel(book, sheet_name="note")
            for name in sheets:
                SHEET.to_excel(book, sheet_name=name)
        return tmp_path / "my.xlsx"

    assert mabcs.load_instance(write("March"), costs=COSTS) == CLEAN
    with pytest.raises(ValueError, match=r"sheets \['March', 'April'\]"):
        mabcs.load_instance(write("March", "April"), costs=COSTS)


def test_a_whole_number_is_one_task_with_or_without_its_point(load):
    records = [{"arm": arm, "task": task, "reward": 1} for arm, task in zip(COSTS, (7, 7.0), strict=True)]
    log = load("\n".join(map(json.dumps, records)), "my.jsonl", costs=COSTS, task="task")
    assert log.origin.tasks["task"].tolist() == [0, 0]
