import pytest

import mabcs_lib as mabcs
from tests.files.helpers import CLEAN_LOG, LOG, WRITERS


def test_grades_in_words_and_rounding_errors(load):
    grades = ["PASS", "fail", "Correct", "INCORRECT", "1.0000000000000002"]
    assert load("arm,reward,cost\n" + "".join(f"a,{grade},1\n" for grade in grades)).means.tolist() == [0.6]


def test_inspects_letters_are_grades_but_no_word_is_a_cost(load):
    assert load("arm,reward,cost\na,C,1\nb,I,1\nc,P,1\nd,N,1\n").means.tolist() == [1, 0, 0.5, 0]
    with pytest.raises(ValueError, match="'no' is not a number"):
        load("arm,reward,cost\na,1,no\n")


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("top", [5, 100])
def test_scores_out_of_five_or_a_hundred(top, suffix, tmp_path):
    path, columns = tmp_path / f"my.{suffix}", {"arm": "model", "reward": "score", "cost": "usd"}
    WRITERS[suffix](LOG.assign(score=top * LOG["score"]), path)
    with pytest.raises(ValueError, match=f"out_of={top}"):
        mabcs.load_instance(path, **columns)
    assert mabcs.load_instance(path, out_of=top, **columns) == CLEAN_LOG


def test_out_of_leaves_percentages_grades_and_costs_as_they_are(load):
    table = load("arm,mean,cost\na,70.5,1\nb,86%,200\nc,PASS,300\n", out_of=100)
    assert table == mabcs.Instance([0.705, 0.86, 1], [1, 200, 300], "abc")
    for top, message in [(5, "70.5 is above 5"), (0, "out_of must be"), ("ten", "out_of must be")]:
        with pytest.raises(ValueError, match=message):
            load("arm,mean,cost\na,70.5,1\n", out_of=top)


@pytest.mark.parametrize(
    ("first", "second", "cost"),
    [("0,533", "4,226", 4.226), ("0,5", "4.226", 4226), ("0.5", "4,226", 4226), ("$1,000,000", "4,226", 4226)],
)
def test_a_column_shows_which_mark_is_decimal(load, first, second, cost):
    assert cost in load(f"arm;mean;cost\na;0,714;{first}\nb;0,904;{second}\n").costs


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


@pytest.mark.parametrize("grades", ["PPP", "PNp"])
def test_p_without_inspects_other_letters_may_be_a_pass(load, grades):
    text = "arm,reward,cost\n" + "".join(f"a,{grade},1\n" for grade in grades)
    with pytest.raises(ValueError, match=r"P may be a pass.*write PASS for a pass, or 50%"):
        load(text)
    assert load(text.replace("P", "PASS").replace("p", "PASS")).means[0] > 0.6
    assert load(text.replace("P", "50%").replace("p", "50%")).values[0, 0] == 0.5
    assert load("a,b\nP,C\n", costs={"a": 1, "b": 2}).means.tolist() == [0.5, 1]


@pytest.mark.parametrize("score", ["inf", "-inf", "Infinity", "1e999"])
def test_an_infinite_score_is_called_so(load, score):
    with pytest.raises(ValueError, match=r"row 2, column 'reward'.*finite number, not -?inf$"):
        load(f"arm,reward,cost\na,{score},1\n")
