"""A notebook that is run again, with other parameters or on a kernel that holds the last run's results."""

import re
import sys
from typing import Any

from IPython import get_ipython

from ..checks import InputError
from .helpers import say

POINTER = "This cell needs a result that an earlier one did not make. Scroll up to the first error. It was: "
_forgotten: set[str] = set()


def note_changes(variables: dict[str, Any], **defaults: Any) -> None:
    """Say which parameters are not the defaults, for which a notebook's text was written.

    Args:
        variables: The notebook's `globals()`.
        **defaults: The default of each parameter that its results depend on.
    """
    if changed := [f"{name} = {variables[name]}" for name in defaults if variables[name] != defaults[name]]:
        say(f"""This is not the default run: {", ".join(changed)}. The tables, figures and printed sentences are this
        run's, but the text between them describes the default one.""")


def forget_results(variables: dict[str, Any], names: str = "") -> None:
    """Drop a notebook's own results, since Run All may go on after a cell fails, and would show them as new.

    Call it in the cell after the parameters. From then on, they and these results are dropped if the parameters' cell
    fails; a cell that lacks one of them points to the error above it; and an interrupt is told in one line.

    Args:
        variables: The notebook's `globals()`.
        names: The names of its results, parted by spaces. No other variable is touched.
    """
    for name in names.split():
        variables.pop(name, None)
        _forgotten.add(name)
    if shell := get_ipython():
        shell.events.register("post_run_cell", _forget_if_parameters_failed)
        shell.set_custom_exc((NameError, KeyboardInterrupt), _tell_briefly)


def _forget_if_parameters_failed(outcome: Any) -> None:
    """At once, since the kernel may cancel the next few cells and then go on."""
    cell = outcome.info.raw_cell
    if not outcome.success and re.search("figure_dir =.*# Figures", cell):  # Only the parameters have that line.
        _forgotten.update(re.findall(r"(?m)^(\w+) *=", cell))
        forget_results(get_ipython().user_ns, " ".join(_forgotten))


def _tell_briefly(shell: Any, kind: type, error: Any, trace: Any, tb_offset: Any = None) -> None:
    if kind is KeyboardInterrupt:
        error._render_traceback_ = lambda: ["Interrupted."]
    elif error.name in _forgotten and hasattr(sys, "last_value"):
        error = InputError(POINTER + (str(sys.last_value).removeprefix(POINTER) or "an interrupt"))
    shell.showtraceback((type(error), error, trace))
