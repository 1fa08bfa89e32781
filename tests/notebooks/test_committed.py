"""What nbval cannot see in the committed notebooks, and the documents that quote them."""

import ast
import re
import subprocess
import sys
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
import yaml
from PIL import Image

import mabcs_lib as mabcs
from tests.helpers import ROOT, reference_cases

PATHS = sorted((ROOT / "notebooks").glob("*.ipynb"))
NOTEBOOKS = {path.name: nbformat.read(path, as_version=4) for path in PATHS}
README = (ROOT / "README.md").read_text(encoding="utf-8")
PLACES = {*NOTEBOOKS} | {
    f"{name}#{heading.replace(' ', '-')}"
    for name, notebook in NOTEBOOKS.items()
    for cell in notebook.cells
    for heading in re.findall(r"^##+ (.*)", cell.source if cell.cell_type == "markdown" else "", re.MULTILINE)
}
FOLDED = "jp-MarkdownHeadingCollapsed"  # JupyterLab folds a heading's section by this key of the cell's metadata.
LESSONS = ["01", "02", "03", "04", "07", "08", "09", "14"]  # The notebooks that have exercises.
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
    assert {key for cell in NOTEBOOKS[path.name].cells for key in cell.metadata} <= {"tags", "mystnb", FOLDED}
    assert NOTEBOOKS[path.name].metadata.kernelspec.name == "python3"
    text = re.sub(r'"image/png": ".*', "", path.read_text(encoding="utf-8"))
    assert not re.findall(r"/(?:home|root|tmp|work|Users)/|NBVAL_|nbval-", text)
    assert path.stat().st_size < 600_000


@every_notebook
def test_papermill_sees_every_parameter(path):
    first, *others = cells(path.name)
    assert first.metadata.tags == ["parameters"]
    assert [tag for cell in others for tag in cell.metadata.get("tags", [])] == []
    assert list(papermill.inspect_notebook(path)) == re.findall(r"^(\w+) =", first.source, re.MULTILINE)
    assert "figure_dir = None" in first.source
    assert ("\ncolumns =" in first.source) == ("\nout_of =" in first.source)


@every_notebook
def test_links_between_notebooks_lead_somewhere(path):
    assert set(re.findall(r"\]\((?!https:)(\S+?)\)", prose(path.name))) <= PLACES
    assert path.name in README


@every_notebook
def test_every_figure_is_in_the_figures_folder(path):
    shown = sum("image/png" in output.get("data", {}) for output in outputs(path.name))
    assert len(list((ROOT / "figures").glob(f"{path.name[:2]}_*.png"))) == shown
    drawing = [cell for cell in cells(path.name) if any("image/png" in out.get("data", {}) for out in cell.outputs)]
    assert all(len(cell.metadata.mystnb.image.alt) > 30 for cell in drawing)


@every_notebook
def test_no_table_is_too_wide_to_read(path):
    rows = re.findall(
        r"<tr>.*?</tr>", "".join(out.get("data", {}).get("text/html", "") for out in outputs(path.name)), re.S
    )
    assert max(len(re.findall(r"<td>(?:[-\d]|NaN)", row)) for row in rows) < 9


def exercises(name):
    """The cells of each exercise, from its question up to the next question or section."""
    found = []
    inside = False
    for cell in NOTEBOOKS[name].cells:
        if cell.cell_type == "markdown" and cell.source.startswith("### Exercise"):
            found.append([])
            inside = True
        elif cell.cell_type == "markdown" and cell.source.startswith("## "):
            inside = False
        if inside:
            found[-1].append(cell)
    return found


@pytest.mark.parametrize("number", LESSONS)
def test_each_exercise_has_a_cell_to_try_in_and_a_folded_solution_in_prose(number):
    (name,) = (name for name in NOTEBOOKS if name.startswith(number))
    assert 2 <= len(exercises(name)) == prose(name).count("### Exercise")
    for count, (question, attempt, heading, *solution) in enumerate(exercises(name), 1):
        assert question.source.startswith(f"### Exercise {count}\n\n")
        assert attempt.cell_type == "code"
        assert attempt.source.startswith("# Try it here.")
        assert (heading.cell_type, heading.source) == ("markdown", "#### Solution")
        assert heading.metadata == {FOLDED: True}
        explanation = "\n".join(cell.source for cell in solution if cell.cell_type == "markdown")
        assert len(explanation.split()) >= 20
        assert not re.search("^#{1,4} ", explanation, re.MULTILINE)  # Such a heading would end the fold.
    # Run All ends on the last cell, and unfolds the section that holds it.
    assert NOTEBOOKS[name].cells[-1].source.startswith("## Next\n")


@pytest.mark.parametrize(("path", "following"), list(pairwise(PATHS)), ids=[path.stem for path in PATHS[:-1]])
def test_a_notebook_ends_with_a_link_to_the_next_number(path, following):
    last = NOTEBOOKS[path.name].cells[-1]
    assert last.cell_type == "markdown"
    _, heading, ending = last.source.rpartition("## Next\n")
    assert heading
    assert re.findall(r"\]\((\w+\.ipynb)", ending)[:1] == [following.name]


def section(document, heading):
    return document.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def test_the_readme_lists_the_notebooks_in_order():
    assert re.findall(r"(\w+\.ipynb)\)", section(README, "Notebooks")) == [path.name for path in PATHS]


def test_each_figure_has_its_table_and_is_listed():
    folder = ROOT / "figures"
    names = sorted(path.stem for path in folder.glob("*.png"))
    listed = re.findall(r"\]\((\S+)\.png\) \| \[CSV\]\(\1\.csv\)", (folder / "README.md").read_text(encoding="utf-8"))
    assert names == sorted(path.stem for path in folder.glob("*.csv")) == sorted(listed)
    assert all(len(pd.read_csv(folder / f"{name}.csv")) for name in names)
    assert sum(path.stat().st_size for path in folder.glob("*.csv")) < 3e6


def test_nothing_runs_off_the_side_of_a_figure():
    sides = {path.name: np.array(Image.open(path).convert("L"))[:, [0, -1]] for path in ROOT.glob("figures/*.png")}
    assert sides and [name for name, pixels in sides.items() if pixels.min() < 200] == []


@every_notebook
def test_the_set_up_is_the_imports_and_one_call(path):
    _, set_up, *_ = cells(path.name)
    *imports, call = ast.parse(set_up.source).body
    assert all(isinstance(line, ast.Import | ast.ImportFrom) for line in imports)
    assert ast.unparse(call) == "show = plots.start(figure_dir)"


@every_notebook
def test_a_tables_rows_go_by_name_and_none_holds_nan(path):
    for output in outputs(path.name):
        table = output.get("data", {}).get("text/html", "")
        head, _, body = table.partition("<tbody>")
        is_numbered = re.match(r"\s*<tr>\s*<th>\d+</th>", body)
        has_index_name = re.match(r".*?>\s*<th>[^<]", head.rpartition("<tr")[2])
        assert "NaN" not in table and (has_index_name or not is_numbered)


def outputs_under(name, anchor):
    """The outputs of the first code cell under a heading, which are on the screen when a link lands there."""
    assert re.fullmatch("[A-Za-z0-9-]+", anchor)  # JupyterLab does not follow other anchors.
    all_cells = NOTEBOOKS[name].cells
    heading = re.compile(f"^#+ {anchor.replace('-', '[ -]')}$", re.MULTILINE)
    (start,) = (place for place, cell in enumerate(all_cells) if heading.search(cell.source))
    code = [cell for cell in all_cells[start:] if cell.cell_type == "code"]
    return code[0].outputs if code else []


def numbers_in(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*%?", text))


FINDINGS = {
    "00": section(prose(PATHS[0].name), "Findings"),
    "README": section(README, "Findings") + section(README, "Beyond the paper").split("\n\nCan you")[0],
}


@pytest.mark.parametrize("findings", FINDINGS.values(), ids=FINDINGS)
def test_the_numbers_of_a_finding_are_printed_where_it_links_to(findings):
    checked = 0
    for finding in findings.split("\n- ")[1:]:
        places = re.findall(r"(\w+\.ipynb)#([^)]+)", finding)
        printed = "".join(output.get("text", "") for place in places for output in outputs_under(*place))
        claimed = numbers_in(re.sub(r"\[[^\]]*\]\([^)]*\)", "", finding))
        assert claimed <= numbers_in(printed), finding
        checked += len(claimed)
    assert checked >= 8


def test_the_numbers_of_a_piece_of_advice_are_printed_where_it_links_to():
    advice = section(prose(PATHS[0].name), "Which policy to use")
    rows = re.findall(r"^\| .*`.*", advice, re.MULTILINE)
    assert len(rows) >= 6
    for row in rows:
        places = re.findall(r"(\w+\.ipynb)#([^)]+)", row)
        printed = "".join(output.get("text", "") for place in places for output in outputs_under(*place))
        assert places, row
        assert numbers_in(re.sub(r"\[[^\]]*\]\([^)]*\)", "", row)) <= numbers_in(printed), row


def test_the_readme_counts_the_runs_that_match_the_authors_code():
    assert f"all {len(reference_cases('traces.json'))} recorded runs" in README


def python_block(document):
    return re.search("```python\n(.*?)```", document, re.DOTALL)[1]


@pytest.mark.slow
def test_the_readme_example_runs_and_its_links_exist(tmp_path):
    run = subprocess.run([sys.executable, "-c", python_block(README)], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout == re.search("```text\n(.*?)```", README, re.DOTALL)[1]
    assert set(re.findall(r"notebooks/(\w+\.ipynb#[^)]+)", README)) <= PLACES
    assert [
        link for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"#]+)', README) if not (ROOT / link).exists()
    ] == []


def test_the_citation_has_the_packages_version_and_the_licences_author():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == mabcs.__version__
    assert citation["authors"][0]["name"] in (ROOT / "LICENSE").read_text()


@every_notebook
def test_a_tables_counts_have_their_commas(path):
    tables = "".join(output.get("data", {}).get("text/html", "") for output in outputs(path.name))
    assert re.findall(r"<t[dh][^>]*>(\d{4,})<", tables) == []
