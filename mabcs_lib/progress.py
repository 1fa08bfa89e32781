"""Whether to show progress."""

import sys


def someone_is_watching() -> bool:
    """Whether this is a terminal or a live notebook. papermill and nbval tell the kernel that nobody can type."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()
