"""Parameters as papermill passes them."""

import pytest

from mabcs_lib.notebook import (
    arm_named,
    ladder,
    mapping,
    numbers,
    paper_scale,
    reference_arm,
    whole_number,
)


def test_parameters_mean_the_same_however_they_arrive():
    assert [whole_number("horizon", value) for value in (1e6, "1e6", 1_000_000)] == [1_000_000] * 3
    assert [numbers("alphas", value) for value in ("[0.1, 0.2]", "0.1,0.2", [0.1, "0.2"])] == [[0.1, 0.2]] * 3
    assert [mapping("costs", value) for value in ("{'a': 1}", {"a": 1}, None)] == [{"a": 1}, {"a": 1}, {}]
    assert numbers("alphas", 0.1) == [0.1]
    assert [arm_named(7, ["7", "b"]), arm_named("1", [0, 1]), arm_named("z", ["a"])] == ["7", 1, "z"]
    assert ladder(1e3, "2e4") == [1000, 3000, 10_000, 20_000]
    assert ladder(1e3, 50) == [50]
    assert paper_scale(None, 0, 3)(5e6, 25) == {"horizon": 5e6, "runs": 0, "seed": 3}


def test_a_reference_is_a_name_or_else_a_position():
    assert [reference_arm(given, ("a", "0", "007")) for given in ("a", 0, 2, "2", "007")] == ["a", "0", *["007"] * 3]
    for wrong in (2, -1, 0.5, "z"):
        with pytest.raises(ValueError, match=r"position from 0 to 1 or one of \['a', 'b'\]"):
            reference_arm(wrong, ("a", "b"))


def test_a_name_that_papermill_took_for_a_number_is_found_or_refused():
    assert [arm_named("3.10", ["3.1", "3.10"]), arm_named(3.1, ["3.10", "b"])] == ["3.10", "3.10"]
    with pytest.raises(ValueError, match=r"any of the arms \['3.1', '3.10'\]"):
        arm_named(3.1, ["3.1", "3.10"])
