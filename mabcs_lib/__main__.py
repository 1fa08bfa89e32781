"""Rerun the notebooks through papermill."""

import argparse
import ast
import sys
import time
from pathlib import Path
from typing import Any

import papermill
from traitlets.config import Config

from .paths import NOTEBOOKS

KERNEL = Config({"KernelManager": {"transport_encryption": "auto"}})  # Or every kernel prints a warning.


def main(arguments: list[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser("python -m mabcs_lib", description=__doc__)
    parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, such as 04 (default: all)")
    parser.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), dest="parameters",
        help="set a parameter in each chosen notebook that declares it",
    )  # fmt: skip
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="where to write (default: out)")
    given = parser.parse_intermixed_args(arguments)

    try:
        chosen = [find_notebook(name) for name in given.notebooks] or sorted(NOTEBOOKS.glob("*.ipynb"))
        values = {"figure_dir": str(given.out / "figures")} | {name: _value(text) for name, text in given.parameters}
        plan = share_out(values, chosen)
        if given.out.resolve() == NOTEBOOKS:
            raise ValueError(f"--out {given.out} would overwrite the notebooks themselves")
        given.out.mkdir(parents=True, exist_ok=True)
    except (ValueError, OSError) as error:
        parser.error(str(error))

    for notebook, parameters in plan.items():
        print(f"{notebook.stem} ...", end=" ", flush=True)
        started, target = time.monotonic(), given.out / notebook.name
        try:
            papermill.execute_notebook(
                notebook, target, parameters, progress_bar=False, request_save_on_cell_execute=False, config=KERNEL
            )
        except papermill.PapermillExecutionError as error:
            print(f"failed\n{error.ename}: {error.evalue}\nThe traceback is in {target}", file=sys.stderr)
            return 1
        print(f"{time.monotonic() - started:.0f} s")
    print(f"The executed notebooks are in {given.out}, and the figures in {values['figure_dir']}")
    return 0


def find_notebook(name: str) -> Path:
    """The bundled notebook with this number or file name."""
    notebooks = sorted(NOTEBOOKS.glob("*.ipynb"))
    for notebook in notebooks:
        if Path(name).stem.zfill(2) in (notebook.stem, notebook.stem[:2]):
            return notebook
    raise ValueError(f"there is no notebook {name!r}; choose from {', '.join(path.stem for path in notebooks)}")


def share_out(values: dict[str, Any], notebooks: list[Path]) -> dict[Path, dict[str, Any]]:
    """Each notebook's share of the parameters. papermill would only warn of one that no notebook declares."""
    declared = {notebook: set(papermill.inspect_notebook(notebook)) for notebook in notebooks}
    known = set().union(*declared.values())
    if unknown := values.keys() - known:
        raise ValueError(f"no chosen notebook has the parameter {min(unknown)!r}; they have {', '.join(sorted(known))}")
    return {notebook: {k: v for k, v in values.items() if k in names} for notebook, names in declared.items()}


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


if __name__ == "__main__":
    sys.exit(main())
