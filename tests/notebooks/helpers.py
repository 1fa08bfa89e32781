"""Set-up that the tests of this folder share."""

import re

import nbformat
from nbclient import NotebookClient

from mabcs_lib.notebook.runner import Kernel
from tests.helpers import ROOT

OWN_FILE = "Model;Score;USD\nfree;55%;0\ngrößer;71%;0,02\nbig;93%;0,5\n"


def text_of(output):
    return output.get("text", output.get("data", {}).get("text/plain", ""))


def printed(number, again=False, edits=(), **parameters):
    """What a notebook prints and shows, after some `edits`, each of an old text and a new one.

    With `again`, its cells then run once more, last first, and must print the same.
    """
    (path,) = ROOT.glob(f"notebooks/{number}_*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code[0].source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    for old, new in edits:
        (cell,) = (cell for cell in code if old in cell.source)
        cell.source = cell.source.replace(old, new)
    repeats = [nbformat.v4.new_code_cell(cell.source) for cell in code[:0:-1] if again]
    notebook.cells = code + repeats
    NotebookClient(notebook, kernel_manager_class=Kernel).execute()
    texts = ["".join(map(text_of, cell.outputs)) for cell in notebook.cells]
    assert texts[len(code) :] == texts[1 : len(code)][::-1][: len(repeats)]
    return " ".join(" ".join(texts[: len(code)]).split())


def own_file(folder):
    (folder / "my.csv").write_text(OWN_FILE, encoding="cp1252")
    columns = "{'arm': 'Model', 'mean': 'Score', 'cost': 'USD'}"
    return {"instance": str(folder / "my.csv"), "columns": columns, "encoding": "cp1252", "horizon": "1e3", "runs": 2}


def on_one_kernel(sources):
    """The executed cells. Each is sent even if an earlier one failed, as Run All may do."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, kernel_name="python3", kernel_manager_class=Kernel, allow_errors=True).execute()
    return notebook.cells


def sources_of(number):
    (path,) = ROOT.glob(f"notebooks/{number}_*.ipynb")
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def words_of(path):
    text = re.sub(r"<style.*?</style>|<title>.*?</title>|<[^>]*>", " ", path.read_text(encoding="utf-8"), flags=re.S)
    return " ".join(text.split())
