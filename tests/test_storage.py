import pandas as pd
import pytest
from helpers import CONSTRAINTS, TESTS, THREE_ARMS
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs

STARS = mabcs.load_instance("movielens-stars")


@pytest.mark.parametrize(
    ("instance", "constraint"),
    [
        (STARS, mabcs.SubsidizedBest(0.1)),
        (mabcs.Instance([0.9, 0.5, 0.7], [3, 1, 1], sigma=0.3), mabcs.KnownReference(0, 0.3)),
    ],
)
def test_a_result_comes_back_whole(instance, constraint, tmp_path):
    first, second = mabcs.policies_for(constraint)[:2]
    policies = [first, mabcs.with_options(second, "κ = 2", kappa=2)]
    result = mabcs.simulate(instance, constraint, policies, 1e12, runs=3, seed=2**70, n_jobs=1)
    mabcs.save_results(result, tmp_path / "new" / "result.parquet")
    loaded = mabcs.load_results(tmp_path / "new" / "result.parquet")
    assert (loaded.instance, loaded.constraint, loaded.horizon, loaded.seed) == (instance, constraint, 10**12, 2**70)
    assert loaded.policies[1] == {"label": "κ = 2", "policy": second, "options": {"kappa": 2}}
    for table in ("regret", "final", "pulls", "outcomes"):
        assert_frame_equal(getattr(loaded, table), getattr(result, table), check_exact=True)


def test_a_sweep_comes_back_whole(tmp_path):
    table = mabcs.sweep({"three": THREE_ARMS}, CONSTRAINTS, "cs-imed", 100, runs=2, seed=3, n_jobs=1, yardsticks=True)
    mabcs.save_results(table, tmp_path / "sweep.parquet")
    loaded = mabcs.load_results(tmp_path / "sweep.parquet")
    assert_frame_equal(loaded, table, check_exact=True)
    settings = mabcs.sweep_settings(loaded)
    assert (settings["instances"], settings["constraints"], settings["seed"]) == ({"three": THREE_ARMS}, CONSTRAINTS, 3)


def test_files_of_format_1_open():
    result = mabcs.load_results(TESTS / "samples" / "simulation-1.parquet")
    assert (result.instance, result.constraint, result.horizon, result.seed) == (THREE_ARMS, CONSTRAINTS[0], 100, 3)
    assert result.pulls["pulls"].tolist() == [48, 26, 26] * 2
    assert result.final["quality_regret"].tolist() == pytest.approx([48 * 0.18] * 2)
    table = mabcs.load_results(TESTS / "samples" / "sweep-1.parquet")
    assert table["cost_regret"].tolist() == [26, 26]
    assert mabcs.sweep_settings(table)["instances"] == {0: THREE_ARMS}


def test_a_failed_save_leaves_the_old_file_alone(tmp_path, monkeypatch):
    result, path = mabcs.simulate(THREE_ARMS, CONSTRAINTS[0], "pe-cs", 100, n_jobs=1), tmp_path / "result.parquet"
    path.write_bytes(b"old")

    def fill_the_disk(_, target):
        target.write_bytes(b"half")
        raise OSError("disk full")

    monkeypatch.setattr(pd.DataFrame, "to_parquet", fill_the_disk)
    with pytest.raises(OSError, match="disk full"):
        mabcs.save_results(result, path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("result.parquet", b"old")]


def test_foreign_cut_and_newer_files_are_refused(tmp_path):
    path, table = tmp_path / "file.parquet", pd.DataFrame({"x": [1]})
    table.to_parquet(path)
    with pytest.raises(ValueError, match="not written by save_results"):
        mabcs.load_results(path)
    table.attrs["mabcs-file"] = '{"format": "mabcs-results", "version": 2}'
    table.to_parquet(path)
    with pytest.raises(ValueError, match="version 2"):
        mabcs.load_results(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="not a whole Parquet file"):
        mabcs.load_results(path)
