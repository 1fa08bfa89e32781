"""A notebook's set-up: the look of its figures and tables, and how a figure is shown and saved."""

import warnings
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython import get_ipython
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import print_figure
from IPython.display import SVG, display
from matplotlib.figure import Figure
from matplotlib.text import Text
from pandas.api.types import is_integer_dtype

from ..checks import InputError
from .fitting import JOURNAL_FONTS
from .labels import FONT, font_can_draw
from .stopping import stop_cleanly


def start(figure_dir: str | Path | None = None) -> Callable[..., None]:
    """Set up a notebook: the look of its figures and tables, and that Run All stops at the first error.

    Args:
        figure_dir: The folder to save figures in, or None to save none.

    Returns:
        A function `show(figure, name)`, which shows a figure, and saves it under that name as PNG and PDF. Beside those
        goes a CSV of the figure's `table`. For a figure of your own, give its table as a third argument.
    """
    shell = get_ipython()
    if shell is not None and hasattr(shell, "kernel"):  # A notebook, and not a script or a terminal.
        _set_up_kernel(shell)
    _set_up_figures()
    _set_up_tables()
    folder = _folder(figure_dir)

    def show(figure: Figure, name: str, table: pd.DataFrame | None = None) -> None:
        if table is None:
            table = getattr(figure, "table", None)
        if folder is not None:
            _save(figure, table, folder, name)
        _display(figure)

    return show


def _folder(figure_dir: object) -> Path | None:
    """The folder to save in. papermill passes a name such as 0 or 2027 as a number."""
    if figure_dir is None or figure_dir is False or figure_dir == "":
        return None
    if isinstance(figure_dir, float):  # It may have been written 0.10.
        raise InputError(f"figure_dir must be text, not the number {figure_dir}; with papermill, use -r in place of -p")
    return Path(str(figure_dir)).expanduser()


def _set_up_kernel(shell: InteractiveShell) -> None:
    stop_cleanly(shell)
    if plt.get_backend().lower() == "agg":
        shell.run_line_magic("matplotlib", "inline")  # MPLBACKEND=Agg in the shell would lose the figures.
    # As in the committed notebooks, whatever the reader's Jupyter is set to, so that nbval can compare the two.
    shell.run_line_magic("config", "InlineBackend.figure_formats = ['png']")


def _set_up_figures() -> None:
    settings = {
        "figure.dpi": 96,
        "svg.fonttype": "none",  # Text stays text.
        **JOURNAL_FONTS,  # For a reader's own figures too.
    }
    sns.set_theme("notebook", "whitegrid", font=FONT, font_scale=0.85, rc=settings)
    warnings.filterwarnings("ignore", "Glyph .* missing from font")  # `_display` sees to those.


def _set_up_tables() -> None:
    display_options = {
        "display.html.use_mathjax": False,  # A $ in a name is not mathematics.
        "display.float_format": _rounded,
        "display.width": 200,
        "display.max_rows": 200,  # nbval compares a table only as far as it is printed.
        "display.max_columns": 30,
    }
    pd.set_option(display_options)


def _rounded(number: float) -> str:
    """A number for a table: whole from 100 up, and to three digits below, or more if that would show it as 1."""
    if 0.999 < number < 1 - 1e-9:
        return f"{number:.6g}"
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def _save(figure: Figure, table: pd.DataFrame | None, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / f"{name}.png", dpi=120)
    figure.set_layout_engine("none")  # It is laid out now, and that is most of the time that a drawing takes.
    figure.savefig(folder / f"{name}.pdf")
    if table is not None:
        is_only_numbered = table.index.names == [None] and is_integer_dtype(table.index)
        table.to_csv(folder / f"{name}.csv", index=not is_only_numbered, float_format="%.6g")


def _display(figure: Figure) -> None:
    if font_can_draw(text.get_text() for text in figure.findobj(Text)):
        plt.show()
    else:  # As text in a drawing, a name in Chinese or with an emoji is left to the reader's own fonts.
        display(SVG(print_figure(figure, "svg")))
        plt.close(figure)
