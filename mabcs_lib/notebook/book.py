"""`make refresh`: executed notebooks as the committed outputs and figures, of which `make html` makes the book."""

import base64
import io
import shutil
import sys
from pathlib import Path

import nbformat
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from PIL import Image

from ..datasets import ROOT

WIDGET = "application/vnd.jupyter.widget-view+json"
# The metadata that a refresh keeps. A cell's is papermill's tag, the book's alt text and JupyterLab's folded solutions.
KEPT_OF_NOTEBOOK = ("kernelspec", "language_info")
KEPT_OF_CELL = ("tags", "mystnb", "jp-MarkdownHeadingCollapsed")


def refresh(executed: Path, root: Path = ROOT) -> None:
    """Copy a rerun's notebooks, PNGs and CSVs into the checkout, without paths, timings and injected parameters.

    Whatever has not changed stays byte for byte as it was. A figure that its notebook no longer draws is removed.

    Args:
        executed: The folder that `python -m mabcs_lib --out` wrote.
        root: The checkout, which holds notebooks/ and figures/.
    """
    for path in sorted(executed.glob("*.ipynb")):
        _copy_notebook(path, root / "notebooks" / path.name)
        number = path.name[:2]
        _copy_figures(number, executed / "figures", root / "figures")


def _copy_notebook(source: Path, target: Path) -> None:
    """Write an executed notebook with its results, and with nothing that belongs to one run."""
    notebook = nbformat.read(source, as_version=4)
    if not all(_has_run(cell) for cell in notebook.cells):
        raise ValueError(f"{source} did not run to its end")

    # The committed metadata stays, or each version of Python would change every file.
    committed = nbformat.read(target, as_version=4) if target.exists() else notebook
    notebook.metadata = {key: committed.metadata[key] for key in KEPT_OF_NOTEBOOK if key in committed.metadata}

    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:
        cell.metadata = {key: cell.metadata[key] for key in KEPT_OF_CELL if cell.metadata.get(key)}
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, start=1):
        _tidy_outputs(cell, count)
    CoalesceStreamsPreprocessor().preprocess(notebook, resources={})  # Joins text that was printed in pieces.
    nbformat.write(notebook, target)


def _has_run(cell: nbformat.NotebookNode) -> bool:
    """False if papermill recorded that the cell failed, or was never reached."""
    record = cell.metadata.get("papermill", {})
    return record.get("status", "completed") == "completed"


def _copy_figures(number: str, source: Path, target: Path) -> None:
    """Replace the figures of the notebook with this number, each with its table."""
    for old_file in target.glob(f"{number}_*"):
        old_file.unlink()
    for figure in source.glob(f"{number}_*.png"):
        (target / figure.name).write_bytes(_smaller(figure.read_bytes()))
        shutil.copy(figure.with_suffix(".csv"), target)


def _tidy_outputs(cell: nbformat.NotebookNode, count: int) -> None:
    """Give a code cell its number, drop its widgets and shrink its images."""
    cell.execution_count = count
    for output in cell.outputs:
        if "execution_count" in output:
            output.execution_count = count
        data = output.get("data", {})
        data.pop(WIDGET, None)  # Its state is gone, so a front end would show an error.
        if "image/png" in data:
            png = base64.b64decode(data["image/png"])
            data["image/png"] = base64.b64encode(_smaller(png)).decode()


def _smaller(png: bytes) -> bytes:
    """The image in 256 colours, which is a third of the size in every commit."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    out = io.BytesIO()
    # Without k-means, the palette tints flat areas such as grid lines and bands.
    image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(out, "png", optimize=True)
    return out.getvalue()


if __name__ == "__main__":
    refresh(Path(sys.argv[1]))
