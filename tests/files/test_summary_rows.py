import re
import warnings

import pytest

import mabcs_lib as mabcs
from tests.files.helpers import CLEAN_LOG, COSTS, SHEET


@pytest.mark.parametrize(
    "label", ["Total", "AVERAGE", "Grand total:", "All", "**Macro Average**", "Weighted mean", "Avg. (all models)"]
)
def test_a_summary_row_is_neither_an_arm_nor_a_task(load, label):
    with pytest.warns(UserWarning, match=re.escape(label)):
        assert len(load(f"arm,mean,cost\na,2%,2\nb,5%,4\nc,6%,8\n{label},13%,14\n")) == 3
    with pytest.warns(UserWarning, match=re.escape(label)):
        assert load(f"{SHEET.to_csv(index=False)}{label},1.5,1.1\n", costs=COSTS) == CLEAN_LOG


@pytest.mark.parametrize("foot", ["Price,$0.01,$0.05", "Pass rate,80%,90%", "Pass rate,0.8,0.9"])
def test_a_sheets_row_of_prices_or_rates_is_no_task(load, foot):
    with pytest.warns(UserWarning, match=foot.split(",")[0]):
        assert load(f"{SHEET.to_csv(index=False)}{foot}\n", costs=COSTS) == CLEAN_LOG
    with warnings.catch_warnings(action="error"):
        assert load("task,007,large\nx,50%,100%\ny,100%,10%\n", costs=COSTS) == CLEAN_LOG


@pytest.mark.parametrize("foot", ["Total,,1,3", ",Total,1,3", "Total,All,1,3"])
def test_a_logs_total_and_a_failed_call_are_no_arm(load, foot):
    with pytest.warns(UserWarning, match="Total|All"):
        log = load(f"task,arm,reward,cost\n1,a,1,1\n2,,,0\n3,a,0,1\n{foot}\n")
    assert log == mabcs.Instance([0.5], [1], "a", trials=[2])


def test_a_name_with_a_summarys_word_inside_it_is_an_arm(load):
    assert len(load("arm,mean,cost\navg-ensemble,0.5,1\nmean,0.5,1\nall-MiniLM,0.5,1\n")) == 3


def test_an_arm_called_moving_average_is_never_dropped(load):
    naive, moving, arima = "naive,0.5,1\n", "moving average,0.6,2\n", "arima,0.7,3\n"
    with warnings.catch_warnings(action="error"):
        assert len(load(f"arm,mean,cost\n{naive}{moving}{arima}")) == 3
        with pytest.raises(ValueError, match=r"row 4, 'moving average', may sum up.*make it the first row"):
            load(f"arm,mean,cost\n{naive}{arima}{moving}")
        assert len(load(f"arm,mean,cost\n{moving}{naive}{arima}")) == 3
        assert len(load(f"arm,mean,cost\n{moving}{naive}seasonal average,0.7,3\n")) == 3


@pytest.mark.parametrize("foot", ["per call,$0.01,$0.05", "Team average,0.8,0.9", "Interest rate,1,0", "all,80%,90%"])
def test_a_last_row_of_a_sheet_that_may_be_a_summary_is_neither_dropped_nor_kept(load, foot):
    with pytest.raises(ValueError, match=r"row 5, .* If it does, delete it"):
        load(f"{SHEET.to_csv(index=False)}{foot}\n", costs=COSTS)


def test_a_row_of_prices_under_percentages_is_no_task(load):
    with pytest.raises(ValueError, match="'per call', may sum up"):
        load("task,007,large\nx,50%,100%\nper call,$0.01,$0.05\n", costs=COSTS)
