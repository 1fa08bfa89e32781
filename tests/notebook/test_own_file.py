import shlex

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from mabcs_lib.notebook import load_own, parameters, runner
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


@pytest.mark.parametrize(
    ("text", "given", "name", "arms"),
    [
        ("arm,mean,cost\na,70,1\nb,80,2", {}, "out_of", ("a", "b")),
        ("arm,mean,cost\nold,.5,\na's [$1],.7,\nb,.8,2", {"exclude": "old"}, "exclude", ("b",)),
        ("arm,mean,cost\né,.7,1", {}, "encoding", ("é",)),
    ],
)
def test_on_the_command_line_every_remedy_is_a_parameter_that_can_be_pasted(
    text, given, name, arms, tmp_path, monkeypatch
):
    monkeypatch.setenv(parameters.ON_COMMAND_LINE, "1")
    (tmp_path / "my.csv").write_text(text, encoding="cp1252")
    with pytest.raises(ValueError, match=f"-p {name} ") as caught:
        load_own(tmp_path / "my.csv", None, **given)
    words = shlex.shlex(str(caught.value).partition(f"-p {name} ")[2], posix=True)
    words.whitespace_split = True
    pasted = {name: parameters.from_command_line(name, words.get_token())}
    assert load_own(tmp_path / "my.csv", None, **given | pasted).names == arms


@pytest.mark.parametrize("header", ["id,model,accuracy,num_tasks,total_cost", "id,model,accuracy,note,total_cost"])
def test_an_id_does_not_make_a_leaderboards_total_the_cost_of_a_task(header, tmp_path):
    (tmp_path / "my.csv").write_text(f"{header}\n1,small,.9,2000,10\n2,large,.9,200,5")
    with pytest.raises(ValueError, match="'mean': 'accuracy', 'cost': 'your column'"):
        load_own(tmp_path / "my.csv", None)
