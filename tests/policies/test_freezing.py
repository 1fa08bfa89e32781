import subprocess
import sys
import types

import numba
import numpy as np
import pytest

import mabcs_lib as mabcs
from tests.policies.helpers import pulls_of, without_a_file


def test_rules_made_in_a_loop_keep_their_own_values_and_arrays():
    rules, offset = [], np.array([0])
    for c in (0.01, 50):
        rules.append(mabcs.compiled_policy(lambda seen, rng: offset[0] + (c > 1)))  # noqa: B023
    offset[0] = 1
    assert [pulls_of(rule) for rule in rules] == [[100, 0, 0], [0, 100, 0]]


@pytest.mark.slow
@pytest.mark.parametrize("decorator", ["", "@numba.njit"])
def test_a_helper_takes_the_value_of_the_rules_definition_with_one_worker_or_two(decorator):
    source = f"{decorator}\ndef helper(depth):\n    if depth == 0:\n        return C\n    return helper(depth - 1)\n"
    before, variables = without_a_file(f"{source}def rule(seen, rng): return helper(2)", "rule", C=0, numba=numba)
    assert variables["helper"](2) == 0
    variables["C"] = 2
    after = mabcs.compiled_policy(variables["rule"])
    variables["C"] = 1
    assert [pulls_of(before), pulls_of(after), pulls_of(after, n_jobs=2)] == [[100, 0, 0], [0, 0, 100], [0, 0, 100]]


def test_a_helpers_signature_and_the_librarys_functions_are_kept():
    @numba.njit("int64(float64)")
    def whole(number):
        return number

    highest_mean = mabcs.bounds.highest_mean
    rule = mabcs.compiled_policy(lambda seen, rng: whole(1 + highest_mean(0.5, 0.01)))
    assert pulls_of(rule) == [0, 100, 0]


def test_a_modules_value_cannot_be_frozen_and_is_refused():
    settings = types.ModuleType("settings")
    settings.C = 1
    with pytest.raises(ValueError, match=r"reads settings\.C"):
        without_a_file("def rule(seen, rng): return settings.C", "rule", settings=settings)


@pytest.mark.slow
def test_a_rule_may_be_the_first_in_its_process_to_call_an_arrays_method():
    """NumPy imports the code of `min` on first use, by way of the calling function's globals."""
    script = """
import mabcs_lib as mabcs
rule = mabcs.compiled_policy(lambda seen, rng: int(seen.counts.min() + seen.means.std() > 0))
print(mabcs.simulate(mabcs.Instance([0.5, 0.9], [1, 2]), mabcs.SubsidizedBest(0.1), rule, 10, 1).counts.tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[[[1, 9]]]\n"
