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
# Cell metadata that a refresh keeps: papermill's parameters, the book's alt text, and JupyterLab's folded solutions.
KEPT = ("tags", "mystnb", "jp-MarkdownHeadingCollapsed")


def refresh(executed: Path, root: Path = ROOT) -> None:
    """Copy a rerun's notebooks, PNGs and CSVs into the checkout, without paths, timings and injected parameters.

    Whatever has not changed stays byte for byte as it was. A figure that its notebook no longer draws is removed.

    Args:
        executed: The folder that `python -m mabcs_lib --out` wrote.
        root: The checkout, which holds notebooks/ and figures/.
    """
    for path in sorted(executed.glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        target = root / "notebooks" / path.name
        if any(cell.metadata.get("papermill", {}).get("status", "completed") != "completed" for cell in notebook.cells):
            raise ValueError(f"{path} did not run to its end")
        # The committed metadata stays, or each version of Python would change every file.
        metadata = nbformat.read(target if target.exists() else path, as_version=4).metadata
        notebook.metadata = {key: metadata[key] for key in ("kernelspec", "language_info") if key in metadata}
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
        count = 0
        for cell in notebook.cells:
            cell.metadata = {key: cell.metadata[key] for key in KEPT if cell.metadata.get(key)}
            if cell.cell_type == "code":
                count += 1
                _tidy_outputs(cell, count)
        CoalesceStreamsPreprocessor().preprocess(notebook, resources={})  # Joins text that was printed in pieces.
        nbformat.write(notebook, target)

        its_figures = f"figures/{path.name[:2]}_*"
        for figure in root.glob(its_figures):
            figure.unlink()
        for figure in executed.glob(f"{its_figures}.png"):
            (root / "figures" / figure.name).write_bytes(_smaller(figure.read_bytes()))
            shutil.copy(figure.with_suffix(".csv"), root / "figures")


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
