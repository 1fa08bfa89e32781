import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS


def test_series_are_matched_by_their_labels():
    means, costs = pd.Series({"a": 0.5, "b": 0.8, "c": 0.85}), pd.Series({"c": 3, "a": 1, "b": 2})
    for names in (means.index, costs.index, ["b", "c", "a"]):
        assert mabcs.Instance(means, costs, names) == THREE_ARMS
    shuffled = THREE_ARMS.to_frame().iloc[[2, 0, 1]]
    assert mabcs.Instance(shuffled["mean"], shuffled["cost"], shuffled["arm"]) == THREE_ARMS


@pytest.mark.parametrize("labelled", [dict, pd.Series])
@pytest.mark.parametrize("names", [[7, 70], ["x", "y"]])
def test_labels_that_are_the_names_are_matched_by_name(labelled, names):
    first, second = names
    costs = labelled({second: 1, first: 5})
    expected = mabcs.Instance([0.9, 0.7], [1, 5], [second, first])
    assert mabcs.Instance([0.7, 0.9], costs, names) == expected
    chances = labelled({second: [0.9, 0.1], first: [0.7, 0.3]})
    for values in ([1, 0], labelled({first: [1, 0], second: [1, 0]})):
        assert mabcs.Instance.from_distributions(values, chances, costs, names) == expected


def test_row_numbers_are_not_taken_for_names_that_are_integers():
    table = pd.DataFrame({"arm": [1, 0], "mean": [0.7, 0.9], "cost": [1, 5]})
    expected = mabcs.Instance([0.7, 0.9], [1, 5], [1, 0])
    assert mabcs.Instance(table["mean"], table["cost"], [1, 0]) == expected
    for rows in (table, table[::-1]):
        assert mabcs.Instance(rows["mean"], rows["cost"], rows["arm"]) == expected


@pytest.mark.parametrize(
    ("means", "costs", "names"),
    [
        (pd.Series({"a": 0.5, "B": 0.9}), pd.Series({"b": 2, "a": 1}), None),
        (pd.Series({"a": 0.5, "B": 0.9}), pd.Series({"b": 2, "a": 1}), ["a", "b"]),
        ([0.5, 0.9], pd.Series({"B": 2, "A": 1}), ["a", "b"]),
        ([0.5, 0.9], pd.Series({70: 1, 7: 5}), ["7", "70"]),
        ([0.5, 0.9], pd.Series({71: 1, 7: 5}), [7, 70]),
        ([0.5, 0.9], {"x": 2, "y": 1}, ["a", "b"]),
        (pd.Series([0.5, 0.9], ["a", "b"]), pd.Series([1, 2], ["a", "a"]), None),
    ],
)
def test_labels_that_do_not_match_are_refused(means, costs, names):
    with pytest.raises(ValueError, match=r"the labels of (means|costs).*do not match"):
        mabcs.Instance(means, costs, names)
