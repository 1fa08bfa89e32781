"""Waiting: a progress bar, a clock that moves, and work that Stop can leave."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from tqdm import tqdm

# It has no estimate of the time left, since one cell or run may take a thousand times as long as another.
BAR = {"bar_format": "{l_bar}{bar}| {n_fmt}/{total_fmt} {unit}s [{elapsed}]", "leave": False}

Report = Callable[[float], None]  # Is told the share of a run that is done, and 1 when the run ends.


def someone_is_watching() -> bool:
    """Whether this is a terminal or a live notebook. papermill and nbval tell the kernel that nobody can type."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()


@contextmanager
def ticking() -> Iterator[None]:
    """Meanwhile, redraw any progress bar each second. By itself, a bar's clock moves only when a step ends."""
    done = Event()

    def tick() -> None:
        while not done.wait(1):
            tqdm.write("", end="")

    Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def run_bar(runs: int, is_shown: bool | None) -> Iterator[Report]:
    """A bar that counts runs, as the function that moves it. By default it shows if someone is watching."""
    if is_shown is None:
        is_shown = someone_is_watching()
    screen = sys.stdout if "ipykernel" in sys.modules else sys.stderr  # As text: a widget would not survive a reload.
    bar = tqdm(total=runs, unit="run", unit_scale=True, miniters=0, disable=not is_shown, file=screen, **BAR)

    def report(share_done: float) -> None:
        share_shown = bar.n % 1
        bar.update(share_done - share_shown)

    with bar, ticking():
        yield report


def stoppably(work: Callable[..., Any], *arguments: Any) -> Any:
    """Do work that may compile in another thread. Numba may swallow an interrupt, but only this thread gets one."""
    future = ThreadPoolExecutor().submit(work, *arguments)
    if wait([future], timeout=2).not_done and someone_is_watching():
        print("Compiling a policy. That takes a few seconds, the first time that each is used.", file=sys.stderr)
    return future.result()
