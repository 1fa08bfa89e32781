import shlex

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from mabcs_lib.notebook import load_own, runner
from tests.practice.report.helpers import TASK, USUAL, log_of


@pytest.fixture
def evaluation(tmp_path):
    log_of(USUAL, kind=np.where(TASK < 400, "<hard>", "usual")).to_csv(tmp_path / "my.csv", index=False)
    return tmp_path / "my.csv"


@pytest.mark.slow
def test_a_bad_file_shows_its_cause_alone_with_one_remedy_that_keeps_what_was_set(tmp_path, capsys):
    (tmp_path / "my.csv").write_text("task_id,category,model,score,cost_usd\n1,x,a,1,2\n")
    shell = InteractiveShell(user_ns={"load_own": load_own, "path": tmp_path / "my.csv"})
    assert isinstance(shell.run_cell("load_own(path, {'arm': 'model'})").error_in_exec, ValueError)
    (line,) = capsys.readouterr().out.strip().splitlines()
    assert "my.csv: the header lacks" in line and line.count("columns = ") == 1
    assert line.endswith("columns = {'arm': 'model', 'reward': 'score', 'cost': 'cost_usd'}")
    command = ["16", "--out", str(tmp_path), "-p", "instance", str(tmp_path / "my.csv")]
    assert runner.main(command) == 1
    assert runner.main([*command, *shlex.split(capsys.readouterr().err.rpartition("as in ")[2])]) == 0


@pytest.mark.parametrize("exclude", ["('poor', 'cheap')", "['poor', 'cheap']", ("poor", "cheap")])
def test_arms_to_exclude_may_arrive_as_one_string(exclude, evaluation):
    assert load_own(evaluation, None, exclude=exclude).names == ("current",)


def test_a_warning_is_one_sentence(tmp_path, capsys):
    (tmp_path / "my.csv").write_text("arm,mean,cost\n[x] a,50,1\nb,60,1\nTotal,110,2\n")
    assert load_own(tmp_path / "my.csv", None, exclude="[x] a", out_of="100").means.tolist() == [0.6]
    assert capsys.readouterr().out.startswith("Warning: the row 'Total' was left out")
