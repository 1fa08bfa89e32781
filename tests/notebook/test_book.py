"""`book.refresh`, which rewrites what is committed."""

import base64
import io
import runpy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from traitlets.config import Config

from mabcs_lib.notebook import book
from tests.helpers import KERNEL, ROOT

ALT = {"image": {"alt": "A red square."}}
FOLDED = {"jp-MarkdownHeadingCollapsed": True}


def executed(folder, seconds=1, python="3.11", printed=("a\n", "b\n")):
    """A folder as the runner leaves it."""
    png = io.BytesIO()
    Image.new("RGB", (9, 9), "red").save(png, "png")
    shown = {"image/png": base64.b64encode(png.getvalue()).decode(), book.WIDGET: {"model_id": str(seconds)}}
    outputs = [*(new_output("stream", text=text) for text in printed), new_output("display_data", shown)]
    timing = {"papermill": {"duration": seconds}}
    cells = [
        new_markdown_cell("# A", id="a", metadata={"tags": [], **timing}),
        new_code_cell("figure_dir = '/somewhere'", metadata={"tags": ["injected-parameters"]}, execution_count=1),
        new_markdown_cell("#### Solution", id="s", metadata=FOLDED | timing),
        new_code_cell("draw()", id="b", metadata={"tags": ["parameters"], "mystnb": ALT, **timing}, outputs=outputs),
    ]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python", "version": python}, **timing}
    (folder / "figures").mkdir(parents=True)
    (folder / "figures" / "01_square.png").write_bytes(png.getvalue())
    (folder / "figures" / "01_square.csv").write_text("side\n9\n")
    nbformat.write(new_notebook(cells=cells, metadata=metadata), folder / "01_a.ipynb")
    return folder


@pytest.fixture
def checkout(tmp_path):
    for name in ("notebooks/02_other.ipynb", "figures/01_gone.png", "figures/01_gone.csv", "figures/02_other.png"):
        (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "checkout" / name).write_text("as it was")
    book.refresh(executed(tmp_path / "first"), tmp_path / "checkout")
    return tmp_path / "checkout"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*/*")}


def test_a_refresh_keeps_results_tags_folds_and_alt_text_and_nothing_of_the_run(checkout):
    title, solution, code = nbformat.read(checkout / "notebooks" / "01_a.ipynb", 4).cells
    assert (title.metadata, code.metadata, code.execution_count) == ({}, {"tags": ["parameters"], "mystnb": ALT}, 1)
    assert solution.metadata == FOLDED
    assert (code.outputs[0].text, list(code.outputs[1].data)) == ("a\nb\n", ["image/png"])
    assert Image.open(checkout / "figures" / "01_square.png").convert("RGB").getpixel((0, 0)) == (255, 0, 0)
    assert set(files(checkout)) == {"01_a.ipynb", "01_square.png", "01_square.csv", "02_other.ipynb", "02_other.png"}
    assert files(checkout)["02_other.png"] == b"as it was"


def test_a_refresh_changes_a_file_only_if_its_results_changed(checkout, tmp_path):
    before = files(checkout)
    book.refresh(executed(tmp_path / "again", seconds=2, python="3.14", printed=["a\nb\n"]), checkout)
    assert files(checkout) == before
    book.refresh(executed(tmp_path / "other", printed=["c\n"]), checkout)
    assert [name for name in before if files(checkout)[name] != before[name]] == ["01_a.ipynb"]


def test_a_notebook_that_stopped_early_is_not_committed(checkout, tmp_path):
    before, path = files(checkout), executed(tmp_path / "failed") / "01_a.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[-1].metadata.papermill.status = "pending"
    nbformat.write(notebook, path)
    with pytest.raises(ValueError, match="did not run to its end"):
        book.refresh(path.parent, checkout)
    assert files(checkout) == before


def test_jupyterlab_saves_neither_widgets_nor_its_version_of_python(checkout, tmp_path):
    settings = runpy.run_path(ROOT / "notebooks" / "jupyter_lab_config.py", {"get_config": Config})["config"]
    model = {"type": "notebook", "content": nbformat.read(executed(tmp_path / "lab", python="3.14") / "01_a.ipynb", 4)}
    settings.ContentsManager.pre_save_hook(model, "notebooks/01_a.ipynb", contents_manager=Config(root_dir=checkout))
    assert model["content"].metadata.language_info.version == "3.11"
    assert list(model["content"].cells[-1].outputs[-1].data) == ["image/png"]
    assert model["content"].cells[-2].metadata.items() >= FOLDED.items()
