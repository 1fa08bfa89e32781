"""Publish executed notebooks: `refresh DIR` as the committed outputs and figures, or `html DIR` as static pages."""

import argparse
import base64
import io
import re
import shutil
from pathlib import Path

import nbformat
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from nbconvert import HTMLExporter
from nbconvert.preprocessors import ClearMetadataPreprocessor
from PIL import Image

from .paths import NOTEBOOKS, ROOT

WIDGET = "application/vnd.jupyter.widget-view+json"
# The only font that the bundled MathJax has.
FONT = """<script type="text/x-mathjax-config">
MathJax.Hub.Config({"HTML-CSS": {availableFonts: [], imageFont: null, preferredFont: null, webFont: "STIX-Web"}});
</script>"""


def refresh(executed: Path, root: Path = ROOT) -> None:
    """Copy a rerun's notebooks and PNG figures into the checkout, without paths, timings and injected parameters."""
    cleaner = ClearMetadataPreprocessor(preserve_cell_metadata_mask={"tags"})
    cleaner.preserve_nb_metadata_mask = {"kernelspec", ("language_info", "name")}
    for path in sorted(executed.glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
        for cell in notebook.cells:
            cell.metadata.pop("papermill", None)  # The cleaner leaves Markdown cells alone.
        for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
            for counted in (cell, *(output for output in cell.outputs if "execution_count" in output)):
                counted.execution_count = count
            for data in (output.data for output in cell.outputs if "data" in output):
                data.pop(WIDGET, None)  # Its state is gone, so a front end would show an error.
                if "image/png" in data:
                    data["image/png"] = base64.b64encode(_smaller(base64.b64decode(data["image/png"]))).decode()
        nbformat.write(cleaner.preprocess(notebook, {})[0], root / "notebooks" / path.name)
    for figure in executed.glob("figures/*.png"):
        (root / "figures" / figure.name).write_bytes(_smaller(figure.read_bytes()))


def _smaller(png: bytes) -> bytes:
    """The image in 256 colours, which is a third of the size in every commit."""
    image, out = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    # Without k-means, the palette tints flat areas such as grid lines and bands.
    image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(out, "png", optimize=True)
    return out.getvalue()


def export_html(folder: Path) -> None:
    """Write the committed notebooks as linked pages that need no network."""
    shutil.copytree(STATIC_ASSETS_PATH, folder / "mathjax", dirs_exist_ok=True, copy_function=shutil.copyfile)
    exporter = HTMLExporter(
        mathjax_url="mathjax/MathJax.js?config=TeX-AMS-MML_HTMLorMML-full,Safe", require_js_url="data:,",
        exclude_input_prompt=True, exclude_output_prompt=True,
    )  # fmt: skip
    paths = sorted(NOTEBOOKS.glob("*.ipynb"))
    for index, path in enumerate(paths):
        notebook = nbformat.read(path, as_version=4)
        neighbours = {"Contents": paths[:1], "Previous": paths[:index][-1:], "Next": paths[index + 1 : index + 2]}
        links = " · ".join(f"[{word}]({other.name})" for word, others in neighbours.items() for other in others)
        notebook.cells = [nbformat.v4.new_markdown_cell(links), *notebook.cells, nbformat.v4.new_markdown_cell(links)]
        page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
        page = re.sub(r'(href="\w+)\.ipynb', r"\1.html", page).replace("<head>", f"<head>{FONT}", 1)
        (folder / f"{path.stem}.html").write_text(page, encoding="utf-8")
    shutil.copyfile(folder / f"{paths[0].stem}.html", folder / "index.html")
    print(f"The book starts at {folder / 'index.html'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m mabcs_lib.book", description=__doc__)
    parser.add_argument("action", choices=["refresh", "html"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    given = parser.parse_args()
    (refresh if given.action == "refresh" else export_html)(given.folder)
