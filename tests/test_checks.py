import pytest
from IPython.core.interactiveshell import InteractiveShell

import mabcs_lib as mabcs


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("mabcs.SubsidizedBest(10)", "alpha must be from 0 to 1"),
        ("mabcs.Instance([0.5] * 6, [1] * 4, 'abcd')", "means has 6"),
    ],
)
def test_a_bad_parameter_shows_its_cause_alone(cell, cause, capsys):
    InteractiveShell(user_ns={"mabcs": mabcs}).run_cell(cell)
    (line,) = capsys.readouterr().out.strip().splitlines()
    assert line.startswith(cause)
