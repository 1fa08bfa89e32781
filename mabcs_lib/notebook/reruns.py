"""A notebook that is run again on the same kernel. Run All may go on after a cell fails."""

import re
from typing import Any

from IPython import get_ipython


def forget_results(variables: dict[str, Any], names: str = "") -> None:
    """Drop a notebook's own results, so that no cell after a failed one shows them as new.

    Call it in the cell after the parameters. If that cell failed, the parameters go too.

    Args:
        variables: The notebook's `globals()`.
        names: The names of its results, parted by spaces. No other variable is touched.
    """
    stale = names.split()
    previous = getattr(get_ipython(), "last_execution_result", None)
    if previous and not previous.success:
        assigned = re.findall(r"^(\w+) *=", previous.info.raw_cell, re.MULTILINE)
        if assigned[-1:] == ["figure_dir"]:  # Every notebook's last parameter.
            stale += assigned
    for name in stale:
        variables.pop(name, None)
