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


@pytest.mark.parametrize("name", ["swe-bench", "movielens-stars"])
def test_an_instances_arrays_are_read_only(name):
    loaded = mabcs.load_instance(name)
    for instance in (loaded, mabcs.Instance.from_dict(loaded.to_dict())):
        for array in (instance.means, instance.costs, instance.trials, instance.distributions[0]):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0.89
