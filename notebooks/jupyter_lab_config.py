"""Settings for `make lab`, so that a notebook is saved without what belongs to one kernel."""

import json
from pathlib import Path
from typing import Any

from mabcs_lib.notebook.book import WIDGET


def forget_the_kernel(model: dict, path: str, contents_manager: Any, **_: object) -> None:
    """Keep the file's own record of its Python, and drop widgets, which would show an error after a restart."""
    file = Path(contents_manager.root_dir, path.lstrip("/"))
    if model["type"] != "notebook" or not file.is_file():
        return
    notebook, on_disk = model["content"], json.loads(file.read_text(encoding="utf-8"))["metadata"]
    if "language_info" in on_disk:
        notebook["metadata"]["language_info"] = on_disk["language_info"]
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)


config = get_config()  # noqa: F821  Jupyter provides it.
config.ServerApp.root_dir = str(Path(__file__).resolve().parent.parent)
config.ContentsManager.pre_save_hook = forget_the_kernel
