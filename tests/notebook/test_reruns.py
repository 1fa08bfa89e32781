import re

import nbformat
import pytest

from tests.helpers import ROOT, results_of
from tests.notebooks.helpers import on_one_kernel, sources_of, text_of


def batched(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_first_forgets_its_own_results_and_no_others(path):
    notebook = nbformat.read(path, 4)
    parameters, set_up, *_ = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    calls = re.findall(r'^forget_results\(globals\(\)(?:, "(.*)")?\)', set_up.partition("plots.start")[0], re.MULTILINE)
    assert calls and " ".join(calls).split() == results_of(notebook)
    assert re.search("figure_dir =.*# Figures", parameters)
    assert ("\ncolumns =" in parameters) == ("\nout_of =" in parameters)


def shown_by(cells):
    return "".join(text_of(output) for cell in cells for output in cell.outputs)


@pytest.mark.slow
@pytest.mark.parametrize("number", ["13", "16"])
def test_after_a_bad_file_or_bad_parameters_run_all_shows_nothing_of_the_last_file(number, tmp_path):
    (tmp_path / "good.csv").write_text("arm,mean,trials,cost\nformer,0.9,500,1\nlatter,0.9,500,5\n")
    first, *others = sources_of(number)
    sources = []
    for file in (repr(str(tmp_path / "good.csv")), "'bad.csv'") * 2:
        sources += [first.replace("instance = None", f"horizon = runs = 9\ninstance = {file}"), *others]
    sources[-len(others) - 1] = first.replace("instance = None", "instance = my file.csv")
    sources[-len(others)] = "pass"  # The kernel cancels the cells that are queued already.
    cells = on_one_kernel(source.replace("100_000", "9") for source in sources)
    good, bad_file, good_again, bad_parameters = map(shown_by, batched(cells, len(others) + 1))
    assert "former" in good and good_again == good
    assert not re.search("former|Figure|cs-imed", bad_file + bad_parameters)


@pytest.mark.slow
@pytest.mark.parametrize("number", ["10", "13", "17"])
def test_after_a_bad_file_the_last_error_names_the_cause(number):
    first, *others = sources_of(number)
    cells = on_one_kernel([f"{first}\ninstance = 'bad.csv'\nhorizon = runs = 9", *others])
    *_, (last,) = (output.traceback for cell in cells for output in cell.outputs if output.output_type == "error")
    assert "Scroll up" in last and "'bad.csv' is not a file" in last


@pytest.mark.slow
def test_a_refused_alpha_shows_no_old_result_and_a_readers_variables_stay():
    first, *others = sources_of("02")
    short = f"{first}\nhorizon = 1000\nruns = 2"
    mine = "kept = result\nC = 0.5\nfigure_dir = None\n1 / 0"
    cells = on_one_kernel([short, *others, mine, f"{short}\nalpha = 10", *others, "print(kept.horizon, C)"])
    good, bad = shown_by(cells[: len(others) + 1]), shown_by(cells[len(others) + 2 :])
    stale = "The threshold is|Figure|The comparisons above|pe-asym"
    assert len(set(re.findall(stale, good))) == 4 and not re.search(stale, bad)
    assert bad.endswith("1000 0.5\n")
