"""Rerun the notebooks through papermill, side by side."""

import argparse
import logging
import os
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
SLOWEST = ("04", "05", "06", "09", "10", "15")  # These notebooks start first, so that no core idles at the end.
INTERRUPTED = 130  # The exit status that a shell expects after Ctrl-C.

Parameters = dict[str, object]
Plan = dict[Path, Parameters]  # The notebooks to run, in order, each with its own parameters.


class Kernel(AsyncKernelManager):
    """A kernel on this very interpreter, whatever kernels the user has installed."""

    def __init__(self, **settings: Any) -> None:
        no_installed_kernels = KernelSpecManager(kernel_dirs=[])
        # A kernel warns if ZeroMQ could encrypt its messages and does not.
        encryption = "auto" if zmq.has("curve") else "disabled"
        super().__init__(**settings, kernel_spec_manager=no_installed_kernels, transport_encryption=encryption)

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        # Without the interrupt that Jupyter sends first, which an idle kernel may report as a KeyboardInterrupt.
        await self.request_shutdown()
        await self.finish_shutdown()


def main(arguments: list[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = _parser()
    given = parser.parse_intermixed_args(arguments)
    out = given.out

    try:
        chosen = _choose(given.notebooks)
        _refuse_overwriting(chosen, out)
        if given.html:
            _remove_old_pages(chosen, out)
        parameters = _parameters(given.p, out)
        slowest_first = sorted(chosen, key=lambda notebook: not notebook.name.startswith(SLOWEST))
        plan = share_out(parameters, slowest_first)
        out.mkdir(parents=True, exist_ok=True)
    except (ValueError, OSError) as error:
        parser.error(str(error))

    if not _run_all(plan, out, given.html):
        return 1
    print(f"The executed notebooks are in {out}, and the figures in {parameters['figure_dir']}")
    return 0


# What to run


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m mabcs_lib", description=__doc__)
    parser.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a number, such as 04, or the path of your own copy (default: all)",
    )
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
    return parser


def _choose(names: list[str]) -> list[Path]:
    """The notebooks with these names, or all of them if none is named."""
    notebooks = sorted(NOTEBOOKS.glob("*.ipynb"))
    if not names:
        return notebooks
    found = [find_notebook(name, notebooks) for name in names]
    chosen = list(dict.fromkeys(found))  # One that is named twice runs once.
    refuse_repeats("the notebooks' file names", [notebook.name for notebook in chosen])
    return chosen


def find_notebook(name: str, notebooks: list[Path]) -> Path:
    """The file at this path, or else that one of `notebooks` which has this number or name."""
    path = Path(name).expanduser()
    if path.suffix == ".ipynb" and path.is_file():
        return path.resolve()
    has_folder = name != path.name
    if has_folder:
        raise ValueError(f"there is no notebook at {path.resolve()}")

    wanted = path.stem.zfill(2)  # 4 stands for 04.
    for notebook in notebooks:
        number = notebook.stem[:2]
        if wanted in (number, notebook.stem):
            return notebook
    choices = ", ".join(notebook.stem for notebook in notebooks)
    raise ValueError(f"there is no notebook {name!r}; choose from {choices}")


def _refuse_overwriting(notebooks: list[Path], out: Path) -> None:
    """A run may replace the output of an earlier run, and no other notebook."""
    for notebook in notebooks:
        target = out / notebook.name
        if not target.is_file():
            continue
        if target.samefile(notebook):
            raise ValueError(f"--out {out} would overwrite {target} itself; choose another folder")
        if not _is_output(target):
            raise ValueError(
                f"--out {out} would overwrite {target}, which is not the output of a run; choose another folder. "
                "To run that copy, give its path"
            )


def _is_output(path: Path) -> bool:
    """Whether papermill wrote this file, or began to."""
    content = path.read_bytes()
    return not content or b'"papermill": {' in content


def _remove_old_pages(notebooks: list[Path], out: Path) -> None:
    """If this run fails, nobody must forward an older run's page in its place."""
    for notebook in notebooks:
        page = out / f"{notebook.stem}.html"
        page.unlink(missing_ok=True)


def _parameters(pairs: list[tuple[str, str]], out: Path) -> Parameters:
    """The value of each `-p name text`. Figures go under `out`, unless the user names another folder."""
    refuse_repeats("the parameters (for several values, give one list or dict)", [name for name, _ in pairs])
    parameters: Parameters = {"figure_dir": str(out / "figures")}
    for name, text in pairs:
        parameters[name] = from_command_line(name, text)
    return parameters


def share_out(parameters: Parameters, notebooks: list[Path]) -> Plan:
    """Give each notebook the parameters that it declares. papermill would only warn of one that none declares."""
    plan = {}
    known: set[str] = set()
    for notebook in notebooks:
        declared = papermill.inspect_notebook(_for_papermill(notebook))
        plan[notebook] = {name: value for name, value in parameters.items() if name in declared}
        known.update(declared)

    unknown = parameters.keys() - known
    if unknown:
        raise ValueError(f"no chosen notebook has the parameter {min(unknown)!r}; they have {', '.join(sorted(known))}")
    return plan


# Running it


def _run_all(plan: Plan, out: Path, html: bool) -> bool:
    """Run the notebooks, a few at a time, and say whether all of them reached their end."""
    cores = joblib.cpu_count()
    at_once = min(len(plan), cores, MOST_AT_ONCE)
    kernel_settings = {
        "LOKY_MAX_CPU_COUNT": str(cores // at_once),  # Each notebook's share of the cores.
        "MPLBACKEND": INLINE,
        ON_COMMAND_LINE: "1",
    }
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # `_run` tells of a failure, once.
    print("Running. The first time, that includes some 20 seconds of compiling.", flush=True)

    # The kernels inherit this process's environment, which is put back afterwards.
    with patch.dict(os.environ, kernel_settings), ticking(), ThreadPool(at_once) as pool:
        try:
            succeeded = pool.starmap(partial(_run, out, html), plan.items(), chunksize=1)
        except KeyboardInterrupt:
            _stop_everything()
    return all(succeeded)


def _run(out: Path, html: bool, notebook: Path, parameters: Parameters) -> bool:
    """Run one notebook into the folder `out`, and say whether it reached its end. A failure is told in one line."""
    started = time.monotonic()
    target = out / notebook.name
    progress_bar = {"desc": notebook.stem, **BAR} if someone_is_watching() else False
    try:
        executed = papermill.execute_notebook(
            _for_papermill(notebook),
            _for_papermill(target),
            parameters,
            kernel_name="python3",  # A reader's copy may name a kernel of their own.
            kernel_manager_class=Kernel,
            progress_bar=progress_bar,
            extra_arguments=[AS_PNG],
        )
        if html:
            page = write_page(executed, target.with_suffix(".html"))
            print(f"The page is {page}")
    except papermill.PapermillExecutionError as error:
        # The cause comes last, since it may end in a remedy to paste.
        print(f"{notebook.stem} failed, as {target} shows. {error.ename}: {error.evalue}", file=sys.stderr)
        return False
    except (RuntimeError, OSError) as error:  # The kernel died, or the disk is full.
        message = f"{notebook.stem} failed. {error}."
        if target.is_file() and target.stat().st_size > 0:
            message += f" The cells run so far are in {target}"
        print(message, file=sys.stderr)
        return False
    finally:
        ensure_event_loop().close()  # Jupyter leaves this thread's event loop open.
    print(f"{notebook.stem}: {time.monotonic() - started:.0f} s", flush=True)
    return True


def _for_papermill(path: Path) -> str:
    """papermill reads a path as a template, in which a brace stands for itself only if it is doubled."""
    return str(path).replace("{", "{{").replace("}", "}}")


def _stop_everything() -> NoReturn:
    """A terminal's Ctrl-C does not reach the kernels, or their workers."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(INTERRUPTED)  # At once, or each thread would report its dead kernel.
