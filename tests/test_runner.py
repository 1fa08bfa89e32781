"""`python -m mabcs_lib`, and parameters as papermill passes them."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from mabcs_lib import __main__ as runner
from mabcs_lib.notebook import arm_named, ladder, numbers, paper_scale, reference_arm, whole_number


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


def test_a_parameter_goes_to_the_notebooks_that_declare_it(shelf, capsys):
    assert runner.main(["-p", "runs", "4", "1", "02", "-p", "alphas", "[0.1, 0.2]", "--out", "o"]) == 0
    first, second = (nbformat.read(path, 4) for path in sorted((shelf / "o").glob("*.ipynb")))
    assert [notebook.cells[-1].outputs[0].text for notebook in (first, second)] == ["0.25\n", "[0.1, 0.2]\n"]
    assert "alphas" not in first.metadata.papermill.parameters
    assert capsys.readouterr().out.endswith("the figures in o/figures\n")


def test_a_failed_cell_is_a_failed_command(shelf, capsys):
    assert runner.main(["01", "-p", "runs", "0"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "horizn", "5"], "'horizn'; they have alphas, figure_dir, runs"),
        (["02", "-p", "runs", "5"], "'runs'"),
        (["99"], "no notebook '99'; choose from 01_a, 02_b"),
        (["--out", "notebooks"], "would overwrite"),
    ],
)
def test_a_bad_command_stops_before_running(shelf, capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        runner.main(arguments)
    assert message in capsys.readouterr().err
    assert not (shelf / "out").exists()


def test_parameters_mean_the_same_however_they_arrive():
    assert [whole_number("horizon", value) for value in (1e6, "1e6", 1_000_000)] == [1_000_000] * 3
    assert [numbers("alphas", value) for value in ("[0.1, 0.2]", "0.1,0.2", [0.1, "0.2"])] == [[0.1, 0.2]] * 3
    assert numbers("alphas", 0.1) == [0.1]
    assert [arm_named(7, ["7", "b"]), arm_named("1", [0, 1]), arm_named("z", ["a"])] == ["7", 1, "z"]
    assert ladder(1e3, "2e4") == [1000, 3000, 10_000, 20_000]
    assert ladder(1e3, 50) == [50]
    assert paper_scale(None, 0, 3)(5e6, 25) == {"horizon": 5e6, "runs": 0, "seed": 3}


def test_a_reference_is_a_name_or_else_a_position():
    assert [reference_arm(given, ("a", "0", "007")) for given in ("a", 0, 2, "2", "007")] == ["a", "0", *["007"] * 3]
    for wrong in (2, -1, 0.5, "z"):
        with pytest.raises(ValueError, match=r"position from 0 to 1 or one of \['a', 'b'\]"):
            reference_arm(wrong, ("a", "b"))
