"""Rerun the notebooks through papermill, side by side."""

import argparse
import logging
import os
import re
import sys
import time
from contextlib import suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

import joblib
import papermill
import psutil
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop

from ..checks import refuse_repeats
from ..datasets import NOTEBOOKS
from ..progress import BAR, someone_is_watching, ticking
from .page import write_page
from .parameters import ON_COMMAND_LINE, from_command_line

MOST_AT_ONCE = 4
INLINE = "module://matplotlib_inline.backend_inline"
AS_PNG = "--InlineBackend.figure_formats=png"  # Whatever the user's Jupyter is set to: a page cannot show a PDF.
LONGEST = re.compile("0[4569]|1[05]")  # These start first, so that no core idles at the end.


class Kernel(AsyncKernelManager):
    """A kernel on this very interpreter, whatever kernels the user has installed."""

    def __init__(self, **settings: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        encryption = "auto" if zmq.has("curve") else "disabled"  # Where it could have some, it warns without.
        super().__init__(**settings, kernel_spec_manager=specs, transport_encryption=encryption)

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        # Without the interrupt that Jupyter sends first, which an idle kernel may report as a KeyboardInterrupt.
        await self.request_shutdown()
        await self.finish_shutdown()


def main(arguments: list[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser("python -m mabcs_lib", description=__doc__)
    parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, such as 04 (default: all)")
    parser.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter where it is declared",
    )
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="where to write (default: out)")
    parser.add_argument("--html", action="store_true", help="also write each notebook as a page with no code")
    given = parser.parse_intermixed_args(arguments)
    out = given.out

    try:
        notebooks = sorted(NOTEBOOKS.glob("*.ipynb"))
        chosen = [find_notebook(name, notebooks) for name in given.notebooks] or notebooks
        for notebook in chosen if given.html else []:  # If this run fails, an old page must not be forwarded for it.
            (out / notebook.name).with_suffix(".html").unlink(missing_ok=True)
        refuse_repeats("the parameters (for several values, give one list or dict)", [name for name, _ in given.p])
        values = {"figure_dir": str(out / "figures")} | {name: from_command_line(name, text) for name, text in given.p}
        plan = share_out(values, sorted(chosen, key=lambda path: not LONGEST.match(path.name)))
        if out.resolve() == NOTEBOOKS:
            raise ValueError(f"--out {out} would overwrite the notebooks themselves")
        out.mkdir(parents=True, exist_ok=True)
    except (ValueError, OSError) as error:
        parser.error(str(error))

    at_once = min(len(plan), joblib.cpu_count(), MOST_AT_ONCE)
    settings = {"LOKY_MAX_CPU_COUNT": str(joblib.cpu_count() // at_once), "MPLBACKEND": INLINE, ON_COMMAND_LINE: "1"}
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # A failure is told once, below.
    print("Running. The first time, that includes some 20 seconds of compiling.", flush=True)
    with patch.dict(os.environ, settings), ticking(), ThreadPool(at_once) as pool:  # Kernels inherit the settings.
        try:
            succeeded = pool.starmap(partial(_run, out, given.html), plan.items(), chunksize=1)
        except KeyboardInterrupt:
            _stop_everything()
    if not all(succeeded):
        return 1
    print(f"The executed notebooks are in {out}, and the figures in {values['figure_dir']}")
    return 0


def _stop_everything() -> NoReturn:
    """A terminal's Ctrl-C does not reach the kernels, or their workers."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(130)  # At once, or each thread would report its dead kernel.


def _run(out: Path, html: bool, notebook: Path, parameters: dict[str, Any]) -> bool:
    started = time.monotonic()
    target = out / notebook.name
    paths = [str(path).replace("{", "{{").replace("}", "}}") for path in (notebook, target)]  # Not templates.
    bar = someone_is_watching() and {"desc": notebook.stem, **BAR}
    try:
        executed = papermill.execute_notebook(
            *paths, parameters, kernel_manager_class=Kernel, progress_bar=bar, extra_arguments=[AS_PNG]
        )
        if html:
            print(f"The page is {write_page(executed, target.with_suffix('.html'))}")
    except papermill.PapermillExecutionError as error:  # Its cause comes last, since it may end in a remedy to paste.
        print(f"{notebook.stem} failed, as {target} shows. {error.ename}: {error.evalue}", file=sys.stderr)
        return False
    except (RuntimeError, OSError) as error:  # The kernel or the disk.
        kept = f" The cells run so far are in {target}" if target.is_file() and target.stat().st_size else ""
        print(f"{notebook.stem} failed. {error}.{kept}", file=sys.stderr)
        return False
    finally:
        ensure_event_loop().close()  # Jupyter leaves this thread's open.
    print(f"{notebook.stem}: {time.monotonic() - started:.0f} s", flush=True)
    return True


def find_notebook(name: str, notebooks: list[Path]) -> Path:
    """The notebook with this number or file name."""
    for notebook in notebooks:
        if Path(name).stem.zfill(2) in (notebook.stem, notebook.stem[:2]):
            return notebook
    raise ValueError(f"there is no notebook {name!r}; choose from {', '.join(path.stem for path in notebooks)}")


def share_out(values: dict[str, Any], notebooks: list[Path]) -> dict[Path, dict[str, Any]]:
    """Each notebook's share of the parameters. papermill would only warn of one that no notebook declares."""
    declared = {notebook: papermill.inspect_notebook(notebook) for notebook in notebooks}
    known = set().union(*declared.values())
    if unknown := values.keys() - known:
        raise ValueError(f"no chosen notebook has the parameter {min(unknown)!r}; they have {', '.join(sorted(known))}")
    return {notebook: {name: values[name] for name in values if name in own} for notebook, own in declared.items()}
