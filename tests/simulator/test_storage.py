import numba
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, TESTS, THREE_ARMS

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


def test_files_of_format_2_open():
    result = mabcs.load_results(TESTS / "samples" / "simulation-2.parquet")
    assert result.instance == mabcs.Instance.from_distributions([[1], [0, 0.5, 1]], [[1], [0.25, 0.25, 0.5]], [2, 1])
    assert result.pulls.groupby("run")["pulls"].sum().tolist() == [100, 100]
    table = mabcs.load_results(TESTS / "samples" / "sweep-2.parquet")
    assert table["instance"].tolist() == ["a", 2]
    assert mabcs.sweep_settings(table)["independent"] is True


def test_a_sweep_with_keys_of_two_types_comes_back_and_joined_sweeps_are_refused(tmp_path):
    table = mabcs.sweep({"a": THREE_ARMS, 2: THREE_ARMS, "2": THREE_ARMS}, CONSTRAINTS[0], "pe-cs", 100, runs=2)
    mabcs.save_results(table, tmp_path / "sweep.parquet")
    assert_frame_equal(mabcs.load_results(tmp_path / "sweep.parquet"), table)
    with pytest.raises(ValueError, match=r"joined.*save each one"):
        mabcs.save_results(pd.concat([table, mabcs.sweep(THREE_ARMS, CONSTRAINTS[0], "pe-cs", 10)]), tmp_path / "no")


def test_a_file_that_pandas_sorted_keeps_its_labels_and_one_that_it_filtered_is_refused(tmp_path):
    result, path = mabcs.simulate(THREE_ARMS, CONSTRAINTS[0], ["pe-cs", "cs-ts"], 900, runs=4), tmp_path / "r.parquet"
    mabcs.save_results(result, path)
    rows = pd.read_parquet(path)
    rows.sort_values(["run", "policy"], ascending=False).to_parquet(path)
    assert_frame_equal(mabcs.load_results(path).outcomes, result.outcomes)
    for kept in (rows["policy"] == "cs-ts", rows["run"] < 2, rows["run"] > 9):
        rows[kept].to_parquet(path)
        with pytest.raises(ValueError, match="lost or gained runs"):
            mabcs.load_results(path)


def test_a_flipped_bit_never_gives_other_numbers(tmp_path):
    result, path = mabcs.simulate(THREE_ARMS, CONSTRAINTS[0], "cs-ts", 900, runs=9), tmp_path / "r.parquet"
    mabcs.save_results(result, path)
    whole, refused = path.read_bytes(), 0
    for bit in np.random.default_rng(0).integers(
        32, 8 * (len(whole) - pq.read_metadata(path).serialized_size - 8), 200
    ):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << int(bit % 8)
        path.write_bytes(damaged)
        try:
            assert mabcs.load_results(path).regret.equals(result.regret)
        except ValueError:
            refused += 1
    assert refused > 150


def test_one_arm_with_many_scores_does_not_pad_the_others(tmp_path):
    arms = np.concatenate([np.zeros(20_000, int), np.repeat(np.arange(1, 201), 20)])
    log = pd.DataFrame({"arm": arms, "reward": np.random.default_rng(0).random(len(arms)), "cost": arms + 1})
    instance = mabcs.Instance.from_frame(log)
    mabcs.save_results(mabcs.simulate(instance, CONSTRAINTS[0], "cs-imed", 1000, runs=1), tmp_path / "r.parquet")
    assert (tmp_path / "r.parquet").stat().st_size < 150 * len(log)


def test_a_failed_save_leaves_the_old_file_alone(tmp_path, monkeypatch):
    result, path = mabcs.simulate(THREE_ARMS, CONSTRAINTS[0], "pe-cs", 100, n_jobs=1), tmp_path / "result.parquet"
    path.write_bytes(b"old")

    def fill_the_disk(_, target, **options):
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
    table.attrs["mabcs-file"] = '{"format": "mabcs-results", "version": 3}'
    table.to_parquet(path)
    with pytest.raises(ValueError, match="version 3"):
        mabcs.load_results(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="not a whole Parquet file"):
        mabcs.load_results(path)


@pytest.mark.slow
def test_a_result_on_a_million_distinct_scores_opens(tmp_path):
    scores = np.random.default_rng(0).random(1_500_000)
    log = mabcs.Instance.from_distributions(scores, [np.full(len(scores), 1 / len(scores))] * 2, [1, 2])
    mabcs.save_results(mabcs.simulate(log, mabcs.SubsidizedBest(0.1), "cs-lucb", 100, 1), tmp_path / "big.parquet")
    assert (mabcs.load_results(tmp_path / "big.parquet").instance.law.values == log.law.values).all()


def test_a_folder_of_sweeps_is_refused(tmp_path):
    for seed in (0, 1):
        table = mabcs.sweep(mabcs.toy_instance(0.6), mabcs.SubsidizedBest(0.2), "pe-cs", 100, 2, seed)
        mabcs.save_results(table, tmp_path / f"{seed}.parquet")
    with pytest.raises(ValueError, match="is a folder"):
        mabcs.load_results(tmp_path)


def test_results_record_the_versions_that_ran_them_and_old_files_claim_none(tmp_path):
    now = {"mabcs_lib": mabcs.__version__, "numpy": np.__version__, "numba": numba.__version__}

    def versions(results):
        mabcs.save_results(results, tmp_path / "r.parquet")
        loaded = mabcs.load_results(tmp_path / "r.parquet")
        return loaded.versions if isinstance(loaded, mabcs.Result) else mabcs.sweep_settings(loaded)["versions"]

    for run in (mabcs.simulate, mabcs.sweep):
        assert versions(run(THREE_ARMS, CONSTRAINTS[0], "pe-cs", 100, 2)) == now
    for name in ("simulation-1", "simulation-2", "sweep-1", "sweep-2"):
        assert versions(mabcs.load_results(TESTS / "samples" / f"{name}.parquet")) == {}
