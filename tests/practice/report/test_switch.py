import numpy as np
import pytest

from mabcs_lib.practice.report import exhibits
from mabcs_lib.practice.report.by_category import by_category
from tests.practice.report.helpers import TABLE_OF_MEANS, log_of


@pytest.mark.parametrize("is_paired", [True, False])
def test_a_categorys_interval_covers_its_true_loss(is_paired, switch_on):
    rng = np.random.default_rng(0)
    task = np.arange(20_000)
    log = log_of({"cheap": rng.random(20_000) < 0.75, "current": rng.random(20_000) < 0.8}, category=task % 200)
    switch = switch_on(log if is_paired else log.drop(columns="task_id"), points=20)
    table = by_category(switch)
    assert 0.9 < (abs(table["loss"] - 0.05 / switch.baseline) < 1.96 * table["error"]).mean() < 0.99
    assert len(exhibits.categories(switch)) == 10 and not table["is_alarming"].any()


@pytest.mark.parametrize(
    ("table", "parameters", "message"),
    [
        (TABLE_OF_MEANS, {"columns": {"category": "kind"}}, "'kind', given as category"),
        (TABLE_OF_MEANS.assign(mean=0), {}, "the reference, 'current'"),
        (TABLE_OF_MEANS.rename(columns={"trials": "n"}), {}, "columns = {'trials': 'n'}"),
        (TABLE_OF_MEANS, {"columns": {"reward": "mean"}}, "columns = {'mean': 'mean'}"),
        (TABLE_OF_MEANS, {"threshold": 0}, "the threshold"),
        (TABLE_OF_MEANS, {"points": 70}, "points must be from 0 to 6"),
        (TABLE_OF_MEANS, {"points": "2%"}, "points must be a finite number"),
        (TABLE_OF_MEANS, {"volume": (1, 0, 0)}, "volume must be"),
    ],
)
def test_a_bad_parameter_is_named(table, parameters, message, switch_on):
    with pytest.raises(ValueError, match=message):
        switch_on(table, **parameters)
