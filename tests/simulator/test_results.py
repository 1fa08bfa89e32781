import copy

import pytest
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS
from tests.simulator.helpers import BEST, simulate


def test_tables_have_their_documented_columns():
    result = simulate(THREE_ARMS, BEST, ["pe-cs", "cs-ts"], 1000)
    assert list(result.regret) == ["policy", "run", "t", "cost_regret", "quality_regret"]
    assert list(result.final) == ["policy", "run", "cost_regret", "quality_regret"]
    assert list(result.pulls) == ["policy", "run", "arm", "pulls"]
    assert len(result.pulls) == 2 * 3 * 3
    assert_frame_equal(result.regret.query("t == 1000").drop(columns="t").reset_index(drop=True), result.final)


def test_an_arm_without_regret_is_not_a_wrong_arm():
    outcomes = simulate(mabcs.toy_instance(0.6), BEST, "pe-cs", 100).yardsticks.outcomes
    assert outcomes["final_arm"].tolist() == [0, 2]
    assert outcomes["wrong_arm"].tolist() == [True, False]
    assert outcomes["quality_regret"].tolist() == pytest.approx([16, 0])
    assert outcomes["spend"].tolist() == pytest.approx([5, 90])


def test_a_table_is_the_readers_own_and_a_result_cannot_be_changed(tmp_path):
    result, untouched = (simulate(THREE_ARMS, BEST, ["pe-cs", "cs-ucb"], 1000) for _ in range(2))
    for name in ("final", "outcomes", "regret", "pulls"):
        table = getattr(result, name)
        table.sort_values("policy", inplace=True)
        table.iloc[0, 1] = 99
    result.policies.reverse()
    result.policies[0]["label"] = "other"
    mabcs.save_results(result, tmp_path / "saved.parquet")
    for twin in (result, copy.deepcopy(result), mabcs.load_results(tmp_path / "saved.parquet")):
        for name in ("final", "outcomes", "regret", "pulls"):
            assert_frame_equal(getattr(twin, name), getattr(untouched, name))
        with pytest.raises(AttributeError, match="cannot be changed"):
            twin.horizon = 5
        with pytest.raises(ValueError, match="read-only"):
            twin.curves[0] = 0
