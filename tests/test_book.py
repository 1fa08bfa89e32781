"""`book.refresh`, which rewrites what is committed, and the HTML book."""

import base64
import io
import re
import runpy
import shutil
import subprocess

import nbformat
import pytest
from helpers import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from traitlets.config import Config

from mabcs_lib.presentation import book

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
ALT = {"image": {"alt": "A red square."}}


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
        new_code_cell("draw()", id="b", metadata={"tags": ["hide-cell"], "mystnb": ALT, **timing}, outputs=outputs),
    ]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python", "version": python}, **timing}
    (folder / "figures").mkdir(parents=True)
    (folder / "figures" / "01_square.png").write_bytes(png.getvalue())
    nbformat.write(new_notebook(cells=cells, metadata=metadata), folder / "01_a.ipynb")
    return folder


@pytest.fixture
def checkout(tmp_path):
    for name in ("notebooks/02_other.ipynb", "figures/01_gone.png", "figures/02_other.png"):
        (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "checkout" / name).write_text("as it was")
    book.refresh(executed(tmp_path / "first"), tmp_path / "checkout")
    return tmp_path / "checkout"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*/*")}


def test_a_refresh_keeps_results_tags_and_alt_text_and_nothing_of_the_run(checkout):
    title, code = nbformat.read(checkout / "notebooks" / "01_a.ipynb", 4).cells
    assert (title.metadata, code.metadata, code.execution_count) == ({}, {"tags": ["hide-cell"], "mystnb": ALT}, 1)
    assert (code.outputs[0].text, list(code.outputs[1].data)) == ("a\nb\n", ["image/png"])
    assert Image.open(checkout / "figures" / "01_square.png").convert("RGB").getpixel((0, 0)) == (255, 0, 0)
    assert set(files(checkout)) == {"01_a.ipynb", "01_square.png", "02_other.ipynb", "02_other.png"}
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


def test_the_book_builds_and_loads_nothing_from_the_network(tmp_path):
    book.export_html(tmp_path)
    for name in ["index", "api", "data", "search", *(path.stem for path in ROOT.glob("notebooks/*.ipynb"))]:
        page = (tmp_path / f"{name}.html").read_text(encoding="utf-8")
        targets = re.findall(r'<(?:link|script|img)\b[^>]*?(?:href|src)="(?!#|data:)([^"?]+)', page)
        assert [target for target in targets if not (tmp_path / target).exists()] == []
    assert "thompson" in (tmp_path / "searchindex.js").read_text()
    assert "mabcs_lib.decide" in (tmp_path / "api.html").read_text(encoding="utf-8")
    assert "GroupLens" in (tmp_path / "data.html").read_text(encoding="utf-8")
    lesson = (tmp_path / "02_pairwise_elimination.html").read_text(encoding="utf-8")
    assert all(part in lesson for part in ("Show the solution", 'alt="A panel for each episode', "mathjax"))
    assert re.search(r"The comparisons above needed [^\n]* they would have needed [\d,]+\.", lesson)


@pytest.mark.parametrize("link", ["nowhere.ipynb", "data.md#No-such-heading"])
def test_a_dead_link_or_anchor_fails_the_build(link, tmp_path, monkeypatch, capfd):
    shutil.copytree(ROOT / "notebooks", tmp_path / "pages", ignore=shutil.ignore_patterns("*.ipynb", "api.rst"))
    (tmp_path / "pages" / "index.md").write_text(f"# Book\n\n[here]({link})\n\n```{{toctree}}\ndata\n```\n")
    monkeypatch.setattr(book, "NOTEBOOKS", tmp_path / "pages")
    with pytest.raises(subprocess.CalledProcessError):
        book.export_html(tmp_path / "book")
    assert link.rpartition("#")[2].removesuffix(".ipynb") in capfd.readouterr().err
