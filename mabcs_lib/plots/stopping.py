"""How a notebook stops: at its first error, and with one line if it was interrupted."""

import time
from contextlib import suppress
from types import TracebackType

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

WAIT = 1  # Seconds.


def stop_cleanly(shell: InteractiveShell) -> None:
    """Make Run All stop at the first error, and tell an interrupt in one line. A second call changes nothing."""
    if _wait_after_error not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _wait_after_error)
    shell.set_custom_exc((KeyboardInterrupt,), _tell_interrupt)


def _wait_after_error(outcome: ExecutionResult | None) -> None:
    """Give Run All the time to send its remaining cells.

    When a cell fails, the kernel cancels only the cells that it has already received. Any that came later would run,
    and show an earlier run's results as if they were new.
    """
    if outcome is not None and not outcome.success:
        with suppress(KeyboardInterrupt):  # The reader may press Stop twice.
            time.sleep(WAIT)


def _tell_interrupt(
    shell: InteractiveShell,
    kind: type[KeyboardInterrupt],
    interrupt: KeyboardInterrupt,
    trace: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """IPython calls this. In place of a traceback, it shows the lines that `_render_traceback_` returns."""
    interrupt._render_traceback_ = lambda: ["Interrupted."]  # type: ignore[attr-defined]
    shell.showtraceback((kind, interrupt, trace))
