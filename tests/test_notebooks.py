"""What nbval cannot see in the committed notebooks, and the documents that quote them."""

import re
import subprocess
import sys

import nbformat
import papermill
import pytest
from helpers import ROOT

from mabcs_lib import book

PATHS = sorted((ROOT / "notebooks").glob("*.ipynb"))
NOTEBOOKS = {path.name: nbformat.read(path, as_version=4) for path in PATHS}
README = (ROOT / "README.md").read_text(encoding="utf-8")
every_notebook = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def cells(name, kind="code"):
    return [cell for cell in NOTEBOOKS[name].cells if cell.cell_type == kind]


def outputs(name):
    return [output for cell in cells(name) for output in cell.outputs]


def prose(name):
    return "\n".join(cell.source for cell in cells(name, "markdown"))


@every_notebook
def test_a_notebook_was_run_from_top_to_bottom_and_is_clean(path):
    code = cells(path.name)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [out for out in outputs(path.name) if out.output_type == "error" or out.get("name") == "stderr"]
    assert set(NOTEBOOKS[path.name].metadata) == {"kernelspec", "language_info"}
    assert {key for cell in NOTEBOOKS[path.name].cells for key in cell.metadata} == {"tags"}
    assert NOTEBOOKS[path.name].metadata.kernelspec.name == "python3"
    text = re.sub(r'"image/png": ".*', "", path.read_text(encoding="utf-8"))
    assert not re.findall(r"/(?:home|root|tmp|work|Users)/|NBVAL_|nbval-", text)
    assert path.stat().st_size < 600_000


@every_notebook
def test_papermill_sees_every_parameter(path):
    first, *others = cells(path.name)
    assert first.metadata.tags == ["parameters"]
    assert not any(cell.metadata.get("tags") for cell in others)
    assert list(papermill.inspect_notebook(path)) == re.findall(r"^(\w+) =", first.source, re.MULTILINE)
    assert "figure_dir = None" in first.source


@every_notebook
def test_links_between_notebooks_lead_somewhere(path):
    assert set(re.findall(r"\]\((\S+?)\)", prose(path.name))) <= set(NOTEBOOKS)
    assert path.name in README
    assert path == PATHS[0] or path.name in prose(PATHS[0].name)


@every_notebook
def test_every_figure_is_in_the_figures_folder(path):
    shown = sum("image/png" in output.get("data", {}) for output in outputs(path.name))
    assert len(list((ROOT / "figures").glob(f"{path.name[:2]}_*.png"))) == shown


@pytest.mark.parametrize(("document", "count"), [(prose(PATHS[0].name), 13), (README, 5)], ids=["00", "README"])
def test_findings_are_quoted_from_committed_outputs(document, count):
    rows = [line for line in document.splitlines() if "“" in line]
    assert len(rows) == count
    for row in rows:
        (source,) = re.findall(r"\w+\.ipynb", row)
        printed = " ".join("".join(output.get("text", "") for output in outputs(source)).split())
        assert [quote for quote in re.findall("“(.*?)”", row) if quote not in printed] == []


def python_block(document):
    return re.search("```python\n(.*?)```", document, re.DOTALL)[1]


def test_the_readme_example_runs_and_its_links_exist(tmp_path):
    run = subprocess.run([sys.executable, "-c", python_block(README)], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert "cs-imed" in run.stdout
    assert [link for link in re.findall(r'(?:\]\(|src=")([^)"]+)', README) if not (ROOT / link).exists()] == []


def test_the_book_is_linked_and_loads_nothing_from_the_network(tmp_path):
    book.export_html(tmp_path)
    for path in PATHS:
        page = (tmp_path / f"{path.stem}.html").read_text(encoding="utf-8")
        targets = re.findall(r'<(?:a|script|img)\b[^>]*?(?:href|src)="(?!#|data:)([^"?]+)', page)
        assert "mathjax/MathJax.js" in targets
        assert [target for target in targets if not (tmp_path / target).exists()] == []
