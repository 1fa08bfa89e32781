"""`python -m mabcs_lib`."""

import json
import os
import pty
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from mabcs_lib.notebook import runner


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    """Two tiny notebooks in place of the real ones."""
    folder = tmp_path / "notebooks"
    folder.mkdir()
    for name, parameters, body in (("01_a", "runs = 1", "print(1 / runs)"), ("02_b", "alphas = 0", "print(alphas)")):
        cells = [new_code_cell(f"{parameters}\nfigure_dir = None", metadata={"tags": ["parameters"]})]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = new_notebook(cells=[*cells, new_code_cell(body)], metadata={"kernelspec": kernel})
        nbformat.write(notebook, folder / f"{name}.ipynb")
    monkeypatch.setattr(runner, "NOTEBOOKS", folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_a_parameter_goes_to_the_notebooks_that_declare_it(shelf, capsys):
    assert runner.main(["-p", "runs", "4", "1", "02", "-p", "alphas", "[0.1, 0.2]", "--out", "o"]) == 0
    first, second = (nbformat.read(path, 4) for path in sorted((shelf / "o").glob("*.ipynb")))
    assert [notebook.cells[-1].outputs[0].text for notebook in (first, second)] == ["0.25\n", "[0.1, 0.2]\n"]
    assert "alphas" not in first.metadata.papermill.parameters
    assert capsys.readouterr().out.endswith("the figures in o/figures\n")


@pytest.mark.slow
def test_a_failed_cell_is_a_failed_command(shelf, capsys):
    assert runner.main(["01", "-p", "runs", "0"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "horizn", "5"], "'horizn'; they have alphas, figure_dir, runs"),
        (["02", "-p", "runs", "5"], "'runs'"),
        (["-p", "runs", "1", "-p", "runs", "2"], "'runs' is repeated"),
        (["99"], "no notebook '99'; choose from 01_a, 02_b"),
        (["--out", "notebooks"], "would overwrite"),
        (["mine/01_a.ipynb"], "no notebook at"),
    ],
)
def test_a_bad_command_stops_before_running(shelf, capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        runner.main(arguments)
    assert message in capsys.readouterr().err
    assert not (shelf / "out").exists()


def run_cells(shelf, *sources, arguments=(), out="out"):
    """The exit status and the executed cells of a notebook with these cells."""
    path = shelf / "notebooks" / "01_a.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[0].source += "\nreference = None"
    notebook.cells[1:] = map(new_code_cell, sources)
    nbformat.write(notebook, path)
    return runner.main(["01", "--out", out, *arguments]), nbformat.read(shelf / out / path.name, 4).cells[2:]


@pytest.mark.slow
def test_the_users_shell_and_kernels_do_not_change_a_run(shelf, monkeypatch):
    spec = shelf / "jupyter" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["false"], "display_name": "mine", "language": "python"}))
    for name, value in {"JUPYTER_PATH": shelf / "jupyter", "JUPYTER_PREFER_ENV_PATH": 0, "MPLBACKEND": "Agg"}.items():
        monkeypatch.setenv(name, str(value))
    sources = ["import sys; print(sys.executable, repr(reference))", "from pylab import *; plot([1]); show()"]
    status, (told, drawn) = run_cells(shelf, *sources, arguments=["-p", "reference", "3.10"], out="o{x}")
    assert (status, told.outputs[0].text) == (0, f"{sys.executable} '3.10'\n")
    assert "image/png" in drawn.outputs[-1].data
    assert os.environ["MPLBACKEND"] == "Agg"


@pytest.mark.slow
def test_a_notebook_runs_where_zeromq_has_no_curve(shelf, monkeypatch):
    monkeypatch.setattr(runner.zmq, "has", lambda capability: False)
    assert run_cells(shelf, "1")[0] == 0


@pytest.mark.slow
def test_a_kernel_that_is_done_is_not_interrupted(shelf, monkeypatch):
    signals = []
    monkeypatch.setattr(os, "killpg", lambda group, number: signals.append(number))
    assert run_cells(shelf, "1")[0] == 0
    assert signal.SIGINT not in signals


@pytest.mark.slow
def test_a_killed_kernel_is_one_line_and_leaves_the_cells_run_so_far(shelf, capsys):
    status, (first, _) = run_cells(shelf, "print('kept')", "import os; os.kill(os.getpid(), 9)")
    assert (status, first.outputs[0].text) == (1, "kept\n")
    assert capsys.readouterr().err == "01_a failed. Kernel died. The cells run so far are in out/01_a.ipynb\n"


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
def test_a_full_disk_is_one_line(shelf, capsys):
    (shelf / "out").mkdir()
    (shelf / "out" / "01_a.ipynb").symlink_to("/dev/full")
    assert runner.main(["01"]) == 1
    assert capsys.readouterr().err == "01_a failed. [Errno 28] No space left on device.\n"


@pytest.mark.slow
def test_a_terminal_shows_progress_and_ctrl_c_is_one_line_that_leaves_no_worker(tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [sys.executable, "-m", "mabcs_lib", "06", "-p", "horizon", "1e9", "--out", tmp_path]
    run = subprocess.Popen(command, stdout=terminal, stderr=terminal, env=os.environ | {"LOKY_MAX_CPU_COUNT": "2"})
    os.close(terminal)
    started = []
    while len(started) < 3 and run.poll() is None:  # The kernel, and at least two of its helpers.
        time.sleep(0.2)
        started = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130
    _, left = psutil.wait_procs(started, timeout=5)
    assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []
    shown = os.read(screen, 100_000).decode()
    assert "06_subsidized_best_experiments:" in shown and "cell" in shown
    assert shown.strip().endswith("Interrupted.") and "Traceback" not in shown


@pytest.fixture
def edited_copy(shelf):
    """A reader's copy of a notebook, with another last cell and a kernel of their own."""
    notebook = nbformat.read(shelf / "notebooks" / "01_a.ipynb", 4)
    notebook.cells[-1].source = "print('edited', runs)"
    notebook.metadata.kernelspec.name = "my-conda"
    (shelf / "mine").mkdir()
    nbformat.write(notebook, shelf / "mine" / "01_a.ipynb")
    return shelf / "mine" / "01_a.ipynb"


@pytest.mark.slow
def test_a_readers_copy_is_the_one_that_runs_and_its_output_may_be_replaced(shelf, edited_copy):
    for runs in ("3", "4"):
        assert runner.main(["mine/01_a.ipynb", "-p", "runs", runs]) == 0
        assert nbformat.read(shelf / "out" / "01_a.ipynb", 4).cells[-1].outputs[0].text == f"edited {runs}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine/01_a.ipynb", "--out", "mine"], "would overwrite mine/01_a.ipynb itself"),
        (["01", "--out", "mine"], "which is not the output of a run"),
        (["--out", "mine"], "which is not the output of a run"),
        (["01", "mine/01_a.ipynb"], "'01_a.ipynb' is repeated"),
    ],
)
def test_a_readers_copy_is_never_written_over(edited_copy, capsys, arguments, message):
    before = edited_copy.read_bytes()
    with pytest.raises(SystemExit, match="2"):
        runner.main(arguments)
    assert message in capsys.readouterr().err
    assert edited_copy.read_bytes() == before


@pytest.mark.slow
def test_the_project_may_be_in_a_folder_with_braces(shelf, monkeypatch):
    monkeypatch.setattr(runner, "NOTEBOOKS", (shelf / "notebooks").rename(shelf / "{v1}"))
    assert runner.main(["01"]) == 0


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["0.10", "0"])
def test_a_folder_for_figures_keeps_a_name_that_looks_like_a_number(shelf, folder):
    draw = "from mabcs_lib import plots; from pylab import figure; plots.start(figure_dir)(figure(), 'empty')"
    assert run_cells(shelf, draw, arguments=["-p", "figure_dir", folder])[0] == 0
    assert (shelf / folder / "empty.png").is_file()
