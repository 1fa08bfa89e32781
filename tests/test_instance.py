import copy
import pickle

import pytest

import mabcs_lib as mabcs


@pytest.mark.parametrize("name", ["swe-bench", "movielens-stars"])
def test_an_instances_arrays_are_read_only(name):
    loaded = mabcs.load_instance(name)
    for instance in (loaded, mabcs.Instance.from_dict(loaded.to_dict())):
        for array in (instance.means, instance.costs, instance.trials, instance.distributions[0]):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0.89


@pytest.mark.parametrize(
    "copier", [lambda arms: arms, copy.copy, copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))]
)
def test_neither_an_instance_nor_its_copy_can_be_changed(copier):
    original = mabcs.Instance([0.5, 0.9], [1, 2], trials=[3, 3])
    assert original.law.widest == 2
    arms = copier(original)
    for name in ("means", "costs", "sigma", "names"):
        with pytest.raises(AttributeError, match="make a new one"):
            setattr(arms, name, [0.1, 0.2])
    for array in (arms.means, arms.costs, arms.trials, arms.distributions[0], arms.law.cumulative):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(TypeError):
        arms.distributions[0] = arms.distributions[1]
    assert arms == original
