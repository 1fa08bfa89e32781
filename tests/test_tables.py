import csv

import pandas as pd
import pytest

import mabcs_lib as mabcs

CLEAN = mabcs.Instance([0.742, 0.5], [0.46, 1200.5], ["Qwen, große", "b"])


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "my.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return mabcs.load_instance(path, **options)

    return load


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
    assert load(text) == CLEAN


@pytest.mark.parametrize(
    ("first", "second", "cost"),
    [("0,533", "4,226", 4.226), ("0,5", "4.226", 4226), ("0.5", "4,226", 4226), ("$1,000,000", "4,226", 4226)],
)
def test_a_column_shows_which_mark_is_decimal(load, first, second, cost):
    assert cost in load(f"arm;mean;cost\na;0,714;{first}\nb;0,904;{second}\n").costs


def test_names_stay_text(load):
    names = ["NA", "007", "None", "1e3", "$5_a$", "TRUE"]
    assert list(load("arm,mean,cost\n" + "".join(f"{name},0.5,1\n" for name in names)).names) == names


def test_other_column_names_and_encodings(load):
    text = 'Model,mean,Score,USD\n"Qwen, große",9,0.742,0.46\nb,9,0.5,1200.5\n'
    assert load(text.encode("cp1252"), encoding="cp1252", arm="model", mean="Score", cost="USD") == CLEAN


def test_counts_may_stand_in_for_means(load):
    instance = load('arm,trials,successes,cost\na,"2,000",500,1.250\n')
    assert (instance.means[0], instance.trials[0], instance.costs[0]) == (0.25, 2000, 1.25)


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
def test_a_fault_is_named_with_its_file_place_and_mend(load, content, message):
    with pytest.raises(ValueError, match=f"my.csv: .*{message}"):
        load(content)


def test_an_unknown_instance_lists_the_bundled_ones_and_says_where_it_looked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=f"'movielense'.*{tmp_path}.*'movielens'"):
        mabcs.load_instance("movielense")


@pytest.mark.parametrize(
    ("name", "arms", "best", "mean"),
    [
        ("movielens", 20, "Film-Noir", 0.785),
        ("goodreads", 8, "Genre 6", 0.712),
        ("swe-bench", 24, "Claude 4.5 Opus medium (20251101)", 372 / 500),
        ("aider", 51, "gpt-5 (high)", 198 / 225),
        ("sigfox", 10, "-3 to 0 dB", 436 / 470),
        ("movielens-stars", 20, "Film-Noir", 3.920115 / 5),
    ],
)
def test_bundled_instances_load_from_any_folder(name, arms, best, mean, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    instance = mabcs.load_instance(name)
    assert (len(instance), instance.names[instance.means.argmax()]) == (arms, best)
    assert instance.means.max() == pytest.approx(mean)


@pytest.mark.parametrize(
    ("text", "trials"),
    [
        ("arm,mean,trials,cost\na,0.850,400.000,1\n", 400),
        ("arm;mean;trials;cost\na;0,850;400,000;1\n", 400),
        ("arm;mean;trials;cost\na;0,850;400.000;1\n", 400_000),
        ("arm;mean;trials;cost\na;85%;1.250;1\n", 1250),
        ('arm,mean,trials,cost\na,85%,"400,000",1\n', 400_000),
    ],
)
def test_the_table_shows_what_the_mark_in_a_count_means(load, text, trials):
    assert load(text).trials.tolist() == [trials]


@pytest.mark.parametrize(
    "text",
    [
        "arm;mean;cost\na;80%;950 €\nb;90%;1.250 €\n",
        "arm;mean;cost\na;80%;950\nb;90%;1.250\n",
        "arm\tmean\tcost\na\t0.8\t950 €\nb\t0.9\t1.250 €\n",
        "arm,mean,trials,cost\na,85%,400.000,1\n",
    ],
)
def test_a_mark_that_nothing_settles_is_refused(load, text):
    with pytest.raises(ValueError, match="is ambiguous"):
        load(text)


def test_two_files_joined_with_their_byte_order_marks(load):
    assert load('\ufeff"arm",mean,cost\n"Qwen, große",0.742,0.46\n\ufeff"arm",mean,cost\nb,0.5,1200.5\n') == CLEAN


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
    assert load(text) == CLEAN


def test_a_wrapped_label_is_named_on_one_line_and_stars_in_a_csv_are_text(load):
    assert load('arm,mean,"Cost\n(USD)"\n*a*,0.5,2\n', cost="Cost (USD)") == mabcs.Instance([0.5], [2], ["*a*"])
