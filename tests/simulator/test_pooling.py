import io

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, THREE_ARMS

ALIKE = [mabcs.Instance([0.5 + step / 1000, 0.8], [0, 1]) for step in range(30)]


def sweep(policies=("pe-cs", "cs-imed"), horizon=2000, instance=THREE_ARMS, constraint=CONSTRAINTS[0], **options):
    return mabcs.sweep(instance, constraint, policies, horizon, runs=4, **options)


SUMMARIES = {
    "summarize": mabcs.summarize,
    "side_by_side": lambda table: mabcs.side_by_side(table, "alpha"),
    "head_to_head": lambda table: mabcs.head_to_head(table, "cs-imed"),
    "intervals": lambda table: mabcs.intervals(table, "total_regret"),
}


@pytest.mark.parametrize("summary", SUMMARIES.values(), ids=SUMMARIES)
def test_horizons_are_never_averaged(summary):
    with pytest.raises(ValueError, match="column 'horizon'"):
        summary(sweep(horizon=[1e3, 1e6]))


@pytest.mark.parametrize(
    "summary", [*SUMMARIES.values(), lambda table: mabcs.savings(table, "pe-cs")], ids=[*SUMMARIES, "savings"]
)
def test_a_sweep_over_time_gives_final_figures_alone_or_joined_to_a_plain_one(summary):
    for table in (sweep(over_time=True), pd.concat([sweep("pe-cs", over_time=True), sweep("cs-imed")])):
        assert_frame_equal(summary(table), summary(sweep()))


def test_intervals_keep_the_times_that_they_are_grouped_by():
    by_time = mabcs.intervals(sweep("pe-cs", over_time=True), "total_regret", ["policy", "t"])
    assert (len(by_time) > 50, set(by_time["runs"])) == (True, {4})


@pytest.mark.parametrize("horizon", [2000, 3000])
def test_two_instances_of_one_name_are_not_pooled(horizon):
    dearer = mabcs.Instance(THREE_ARMS.means, 2 * THREE_ARMS.costs, THREE_ARMS.names)
    first = sweep("pe-cs", yardsticks=True)
    with pytest.raises(ValueError, match="instance"):
        mabcs.savings(pd.concat([first, sweep("cs-imed", horizon, dearer, yardsticks=True)]))
    joined = mabcs.savings(pd.concat([first, sweep("cs-imed", horizon, yardsticks=True)]))
    assert set(joined["policy"]) == {"pe-cs", "cs-imed", "always cheapest", "always best"}


@pytest.mark.parametrize("summary", SUMMARIES.values(), ids=SUMMARIES)
def test_cells_that_shared_their_luck_are_never_pooled(summary, tmp_path):
    shared = sweep(instance=ALIKE[:2], independent=False)
    mabcs.save_results(shared.drop(columns="luck"), tmp_path / "old.parquet")
    for table in (shared, mabcs.load_results(tmp_path / "old.parquet")):
        with pytest.raises(ValueError, match="shared their random streams"):
            summary(table)
        assert len(summary(table[table["instance"] == 1]))


@pytest.mark.parametrize("name", ["head_to_head", "intervals"])
def test_joined_sweeps_have_an_interval_only_if_their_seeds_differ(name):
    def joined(seeds):
        return pd.concat(sweep(instance={key: ALIKE[key]}, seed=seed) for key, seed in enumerate(seeds))

    assert len(SUMMARIES[name](joined([0, 1])))
    with pytest.raises(ValueError, match="a seed of its own"):
        SUMMARIES[name](joined([0, 0]))


SAVINGS = {"savings": lambda table: mabcs.savings(table, "pe-cs")}
every_summary = pytest.mark.parametrize("summary", (SUMMARIES | SAVINGS).values(), ids=SUMMARIES | SAVINGS)


@every_summary
@pytest.mark.parametrize("shared_runs", [2, 4])
def test_a_baseline_that_joined_sweeps_share_counts_once(summary, shared_runs):
    first = sweep(["pe-cs", "cs-ts"]).query("policy == 'pe-cs' or run < @shared_runs")
    joined = pd.concat([first, sweep(["cs-ts", "cs-imed"], over_time=True)], ignore_index=True)
    assert_frame_equal(summary(joined), summary(sweep(["pe-cs", "cs-ts", "cs-imed"])))


@pytest.mark.parametrize(("table", "by"), [("final", "policy"), ("regret", ["policy", "t"])])
def test_joined_results_count_a_run_once_and_every_run_of_another_seed(table, by):
    def runs(*seeds):
        results = [mabcs.simulate(THREE_ARMS, CONSTRAINTS[0], "cs-ts", 5, runs=20, seed=seed) for seed in seeds]
        joined = pd.concat(getattr(result, table) for result in results)
        assert joined.duplicated().any()  # Runs this short agree by chance too.
        return set(mabcs.intervals(joined, "cost_regret", by)["runs"])

    assert runs(0, 0) == {20}
    assert runs(0, 1) == {40}


def test_two_instances_of_one_name_and_one_seed_get_no_interval():
    costlier = mabcs.Instance(THREE_ARMS.means, 2 * THREE_ARMS.costs, THREE_ARMS.names)
    with pytest.raises(ValueError, match="one random stream"):
        mabcs.intervals(pd.concat([sweep(), sweep(instance=costlier)]), "total_regret")


def through_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv()))


@every_summary
@pytest.mark.parametrize("constraint", CONSTRAINTS, ids=str)
def test_a_sweep_that_went_through_csv_has_the_same_summaries(summary, constraint):
    policies = [mabcs.with_options("cs-lucb", "pe-cs"), "cs-imed"]
    table = sweep(policies, constraint=constraint, yardsticks=True)
    assert len(summary(table))
    assert_frame_equal(summary(through_csv(table)), summary(table))


@pytest.mark.parametrize("constraint", [mabcs.SubsidizedBest(0.1), mabcs.KnownReference(1, 0.1)], ids=str)
def test_a_baseline_from_csv_meets_a_fresh_sweep_on_every_problem(constraint):
    old, new = (sweep(policy, instance=ALIKE, constraint=constraint) for policy in ("cs-lucb", "cs-imed"))
    expected = mabcs.head_to_head(pd.concat([old, new]), "cs-imed")
    assert_frame_equal(mabcs.head_to_head(pd.concat([through_csv(old), new]), "cs-imed"), expected)


def test_side_by_side_keeps_the_row_of_a_fixed_threshold_which_has_no_alpha():
    table = sweep(["cs-lucb", "cs-imed"], constraint=[mabcs.FixedThreshold(0.7), mabcs.SubsidizedBest(0.2)])
    found = mabcs.side_by_side(table, "alpha")["total_regret"]
    assert found.index.get_level_values("alpha").fillna(-1).tolist() == [-1, 0.2]
    assert found.to_numpy().ravel() == pytest.approx(table["total_regret"].to_numpy().reshape(4, 4).mean(axis=1))


def test_total_regret_is_worked_out_and_another_missing_column_points_to_outcomes():
    result = mabcs.simulate(THREE_ARMS, CONSTRAINTS[0], ["pe-cs", "cs-ts"], 1000, runs=4)
    for table in (result.final, result.regret):
        assert_frame_equal(mabcs.intervals(table, "total_regret"), mabcs.intervals(result.outcomes, "total_regret"))
        ratio = result.summary()["total_regret"]["cs-ts"] / result.summary()["total_regret"]["pe-cs"]
        assert mabcs.head_to_head(table, "pe-cs").loc["cs-ts", "geometric_mean"] == pytest.approx(ratio)
        for summary in (mabcs.summarize, lambda runs: mabcs.intervals(runs, "wrong_arm")):
            with pytest.raises(ValueError, match=r"no column 'wrong_arm'.*`outcomes`"):
                summary(table)
