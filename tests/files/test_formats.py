import csv
import json

import pandas as pd
import pyarrow as pa
import pytest
from openpyxl.chart import BarChart
from pyarrow import parquet

import mabcs_lib as mabcs
from tests.files.helpers import CLEAN_LOG, CLEAN_TABLE, COSTS, LOG, SHEET, WRITERS


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_log_and_a_sheet_are_one_instance_in_every_format(suffix, tmp_path):
    path = tmp_path / f"my.{suffix}"
    WRITERS[suffix](LOG, path)
    assert mabcs.load_instance(path, arm="model", reward="score", cost="usd") == CLEAN_LOG
    assert mabcs.load_instance(path, arm="model", reward="score", task="id", costs=pd.Series(COSTS)) == CLEAN_LOG
    WRITERS[suffix](SHEET, path)
    assert mabcs.load_instance(path, costs=COSTS) == CLEAN_LOG


@pytest.mark.parametrize("suffix", ["csv.gz", "jsonl", "parquet", "xlsx"])
def test_a_file_that_is_not_what_its_suffix_says_is_named(suffix, load):
    with pytest.raises(ValueError, match=f"my.{suffix}.*(JSON Lines|Parquet|its suffix)"):
        load("arm,mean,cost\na,0.5,1\n", f"my.{suffix}")


def test_nested_fields_have_dotted_names_and_numbers_as_names_are_text(load):
    rows = [{"arm": 7, "grade": {"by": {"judge": "PASS"}}, "usage": {"cost": 2}}, {"arm": 7, "usage": {"cost": 4}}]
    log = load("\n\n".join(map(json.dumps, rows)), "my.jsonl", reward="grade.by.judge", cost="usage.cost")
    assert (log.names, log.means[0], log.costs[0], log.trials[0]) == (("7",), 1, 3, 1)


def test_a_json_list_of_records_is_a_log_and_other_json_is_refused_as_json(load):
    records = LOG.to_json(orient="records", indent=2)
    assert load(records, "my.json", arm="model", reward="score", cost="usd") == CLEAN_LOG
    for text in (LOG.to_json(), "[1, 2]", "7", LOG.to_json(orient="records", lines=True)):
        with pytest.raises(ValueError, match=r"JSON is not a list of records.*from_frame"):
            load(text, "my.json")


def test_json_lines_keep_names_ids_and_numbers_as_written(load):
    ids = [2**63 + 1, 2**63 + 2]
    records = [{"arm": arm, "id": task, "reward": 1, "cost": arm, "seed": 10**25} for arm in (1, 2) for task in ids]
    records[0]["cost"] = {}
    log = load("\n".join(map(json.dumps, [*records, {"summary": "done"}])), "my.jsonl", task="id")
    assert (log.names, log.costs.tolist(), log.trials.tolist()) == (("1", "2"), [1, 2], [2, 2])


def test_parquet_and_frames_as_pandas_and_arrow_leave_them(tmp_path):
    path, options = tmp_path / "my.parquet", {"arm": "model", "reward": "score"}
    LOG.assign(tokens=[[1, 2]] * 5).set_index(["model", "id"]).to_parquet(path)
    assert mabcs.load_instance(path, cost="usd", task="id", **options) == CLEAN_LOG
    usage = pa.array([[("cost", cost)] for cost in LOG["usd"]], pa.map_(pa.string(), pa.float64()))
    parquet.write_table(pa.Table.from_pandas(LOG.assign(id=[[1]] * 5)).append_column("usage", usage), path)
    assert mabcs.load_instance(path, cost="usage.cost", **options).costs.tolist() == [1, 5]
    by_model = LOG.groupby("model").agg(mean=("score", "mean"), cost=("usd", "mean"))
    assert mabcs.Instance.from_frame(by_model, arm="model") == mabcs.Instance(CLEAN_LOG.means, [1, 5], COSTS)
    assert mabcs.Instance.from_frame(by_model["mean"], arm="model", costs=COSTS).means == pytest.approx(CLEAN_LOG.means)


def test_a_hidden_first_sheet_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "my.xlsx") as book:
        SHEET.fillna(0).to_excel(book, sheet_name="old")
        SHEET.to_excel(book, sheet_name="new")
        book.sheets["old"].sheet_state = "hidden"
    assert mabcs.load_instance(tmp_path / "my.xlsx", costs=COSTS) == CLEAN_LOG


def test_a_line_that_is_cut_short_is_named(load):
    with pytest.raises(ValueError, match=r"not JSON Lines.*row 3"):
        load('{"arm": "a", "reward": 1, "cost": 1}\n\n{"arm": "a", "rew\n', "my.jsonl")


def test_parquet_with_arrows_types(tmp_path):
    table = pa.Table.from_pandas(LOG.assign(tokens=[[1, 2]] * 5)).to_pandas(types_mapper=pd.ArrowDtype)
    table.set_index("model").to_parquet(tmp_path / "my.parquet")
    assert mabcs.load_instance(tmp_path / "my.parquet", arm="model", reward="score", cost="usd", task="id") == CLEAN_LOG


def test_a_workbooks_errors_count_as_empty_cells(tmp_path):
    LOG.assign(score=LOG["score"].astype(object).fillna("#DIV/0!"), usd=[1, "#REF!", 1, 4, 6]).to_excel(
        tmp_path / "my.xlsx"
    )
    assert mabcs.load_instance(tmp_path / "my.xlsx", arm="model", reward="score", cost="usd") == CLEAN_LOG


@pytest.mark.parametrize("apart", [1, 140])
def test_stray_quotes_never_swallow_the_rows_between_them(load, apart):
    notes = ['"Open', *["plain"] * (apart - 1), 'shut"', "plain"]
    with pytest.raises(ValueError, match="row 2 has a quote"):
        load("arm\tnote\treward\tcost\n" + "".join(f"a\t{note}\t1\t1\n" for note in notes), "my.tsv")
    assert load('arm\tnote\treward\tcost\na\t"two\n\tlines"\t1\t1\n', "my.tsv").trials.tolist() == [1]


def test_a_markdown_table_of_ticks_with_an_escaped_bar(load):
    text = "| task | note | 007 | large |\n|---|---|---|---|\n| x | a \\| b | ✅ | ✔️ |\n| y | | ❌ | ✅ |\n"
    assert load(text, "my.md", costs=COSTS).means.tolist() == [0.5, 1]


@pytest.mark.parametrize("suffix", ["zip", "bz2", "xz", "tar", "tar.gz", "parquet.gz", "xlsx.gz"])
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

    assert mabcs.load_instance(write("March"), costs=COSTS) == CLEAN_LOG
    with pytest.raises(ValueError, match=r"sheets \['March', 'April'\]"):
        mabcs.load_instance(write("March", "April"), costs=COSTS)


@pytest.mark.parametrize(
    "text",
    [
        'arm,mean,cost\n"Qwen, große",0.742,0.46\nb,0.5,1200.5\n',
        '\ufeffarm,mean,cost\r\nb,0.5,1200.5\r\n"Qwen, große",0.742,0.46',
        'arm,mean,cost\r"Qwen, große",0.742,0.46\rb,0.5,1200.5\r',
        'Name, Mean, Cost\n "Qwen, große", 0.742, 0.46\n b , .5, 1200.5\n',
        "arm;mean;cost\nQwen, große;0,742;0,46 €\nb;0,5;1.200,50\n",
        "sep=;\narm;mean;cost\nQwen, große;74,2 %;0,46\nb;0,5;1 200,5\n",
        "arm\tmean\tcost\nQwen, große\t0.742\t0.46\nb\t0.5\t1.2005E+03\n",
        '\narm,mean,cost\n\n"Qwen, große",0.742,0.46\n,,\nb,0.5,1200.5\n\n,,\n',
        'Models, by "cost,,\n\narm,mean,cost\n"Qwen, große",0.742,0.46\nb,0.5,1200.5\n',
        ',cost,notes,arm,mean,\n0,0.46,"two\nlines","Qwen, große",0.742,\n1,1200.5,,b,0.5,\n',
        'arm,mean,cost\n"Qwen, große",74.2%,$0.46\nb,50%,"$1,200.50"\n',
        "# Models\n\n| arm | mean | cost |\n|:--|--:|---|\n| Qwen, große | 74.2% | $0.46 |\n| b | 0.5 | 1200.5 |\n",
        '```csv\narm,mean,cost\n"Qwen, große",0.742,0.46\nb,0.5,1200.5\n```\n',
        "```\n| arm | mean | cost |\n|---|---|---|\n| Qwen, große | 0.742 | 0.46 |\n| b | 0.5 | 1200.5 |\n```",
        pytest.param(f'arm,mean,cost,note\n"Qwen, große",0.742,0.46,{"x" * 150_000}\nb,0.5,1200.5,\n', id="long cell"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, text):
    assert load(text) == CLEAN_TABLE


def test_two_files_joined_with_their_byte_order_marks(load):
    assert load('\ufeff"arm",mean,cost\n"Qwen, große",0.742,0.46\n\ufeff"arm",mean,cost\nb,0.5,1200.5\n') == CLEAN_TABLE


def test_reading_leaves_the_processs_csv_limit_as_it_was(load):
    before = csv.field_size_limit()
    load("arm,mean,cost\na,0.5,1\n")
    with pytest.raises(ValueError):
        load("")
    assert csv.field_size_limit() == before < 10**6


@pytest.mark.parametrize(
    "text",
    [
        'arm,"notes,\nif any",mean,"cost\n"\n"Qwen, große",,0.742,0.46\nb,,0.5,1200.5\n',
        "| **arm** | mean | cost |\n|---|---|---|\n|`Qwen, große`|**74.2%**|*$0.46*|\n| **`b`** | 0.5 | 1200.5 |\n",
    ],
)
def test_a_wrapped_header_and_markdowns_styles(load, text):
    assert load(text) == CLEAN_TABLE


def test_a_wrapped_label_is_named_on_one_line_and_stars_in_a_csv_are_text(load):
    assert load('arm,mean,"Cost\n(USD)"\n*a*,0.5,2\n', cost="Cost (USD)") == mabcs.Instance([0.5], [2], ["*a*"])


@pytest.mark.parametrize("name", ["eval-2027-01-02T10:00.parquet", "arm=a/my.parquet"])
def test_a_parquet_files_path_is_only_a_path(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arm=a").mkdir()
    with (tmp_path / name).open("wb") as file:
        LOG.rename(columns={"model": "arm"}).to_parquet(file)
    assert mabcs.load_instance(name, reward="score", cost="usd") == CLEAN_LOG


@pytest.mark.parametrize("place", [0, 4])
@pytest.mark.parametrize("kind", [pa.time64("ns"), pa.timestamp("ns"), pa.timestamp("ns", "UTC"), pa.duration("ns")])
def test_parquet_with_unused_times_in_nanoseconds(kind, place, tmp_path):
    times = pa.array([1, 2, 3, 4, 5], kind)
    usage = pa.StructArray.from_arrays([times, pa.array(LOG["usd"])], ["at", "cost"])
    table = pa.Table.from_pandas(LOG).add_column(place, "at", times).append_column("usage", usage)
    parquet.write_table(table, tmp_path / "my.parquet")
    assert mabcs.load_instance(tmp_path / "my.parquet", arm="model", reward="score", cost="usage.cost") == CLEAN_LOG


def test_a_parquet_files_named_range_is_a_column(tmp_path):
    SHEET.rename_axis("key").to_parquet(tmp_path / "my.parquet")
    assert mabcs.load_instance(tmp_path / "my.parquet", costs=COSTS, task="key") == CLEAN_LOG
