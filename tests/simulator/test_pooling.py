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
