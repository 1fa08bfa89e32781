import pytest

from mabcs_lib.notebook import read_own
from mabcs_lib.practice.report.switch import Switch


@pytest.fixture
def switch_on(tmp_path):
    def switch_on(table, columns=None, costs=None, **parameters):
        table.to_csv(tmp_path / "my.csv", index=False)
        own = read_own(tmp_path / "my.csv", columns, costs, None, "utf-8", None)
        return Switch(own, **{"reference": "current"} | parameters)

    return switch_on
