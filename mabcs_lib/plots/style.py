"""One look for every figure: colours, labels, legends, and saving."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from IPython import get_ipython
from IPython.core.pylabtools import print_figure
from IPython.display import SVG, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text

from ..simulator.summaries import YARDSTICKS

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol.
COLOURS = {
    "pe": "#0072B2",
    "pe-asym": "#56B4E9",
    "pe-cs": "#332288",
    "pe-cs-asym": "#88CCEE",
    "cs-ucb": "#D55E00",
    "cs-ts": "#009E73",
    "cs-etc": "#E69F00",
    "ft-ucb": "#882255",
    "cs-imed": "#CC79A7",
    "cs-lucb": "#999933",
} | dict.fromkeys(YARDSTICKS, "#777777")
OTHER_COLOURS = ("#000000", "#6699CC", "#994455", "#997700", "#117733", "#AA4499", "#44AA99", "#EE99AA")
DASHES: dict[str, Any] = dict(zip(YARDSTICKS, (":", "--", "-."), strict=True))
LABELS = {
    "cost_regret": "cost regret (cost units)",
    "quality_regret": "quality regret (reward units)",
    "total_regret": "total regret (cost + quality)",
    "t": "time t (pulls)",
    "horizon": "horizon T (pulls)",
    "alpha": "subsidy α",
    "threshold": "threshold (mean reward)",
}
MARKERS = dict(zip([*COLOURS.values(), *OTHER_COLOURS], "v>opsD^P*h___<dXH8<dX", strict=True))  # By colour.
WIDTH = 9.5  # Inches,
FONT_SIZE = 10.2  # at this size of text.
FONT = "DejaVu Sans"


def start(figure_dir: str | Path | None = None) -> Callable[..., None]:
    """Set the notebooks' look, for figures and for tables.

    Args:
        figure_dir: The folder to save figures in, or None to save none.

    Returns:
        A function `show(figure, name)`, which shows a figure, and saves it under that name as PNG and PDF. Beside those
        goes a CSV of the figure's `table`. For a figure of your own, give its table as a third argument.
    """
    shell = get_ipython()
    if hasattr(shell, "kernel") and plt.get_backend().lower() == "agg":
        shell.run_line_magic("matplotlib", "inline")  # MPLBACKEND=Agg in the shell would lose the figures.
    settings = {"figure.dpi": 96, "svg.fonttype": "none", "pdf.fonttype": 42}  # Journals refuse Type 3 fonts.
    sns.set_theme("notebook", "whitegrid", font=FONT, font_scale=0.85, rc=settings)
    display_options = {
        "display.html.use_mathjax": False,  # A $ in a name is not mathematics.
        "display.float_format": _rounded,
        "display.width": 200,
        "display.max_rows": 200,  # nbval compares a table only as far as it is printed.
        "display.max_columns": 30,
    }
    pd.set_option(display_options)

    warnings.filterwarnings("ignore", "Glyph .* missing from font")

    def show(figure: Figure, name: str, table: Any = None) -> None:
        if figure_dir:
            folder = Path(str(figure_dir)).expanduser()
            folder.mkdir(parents=True, exist_ok=True)
            figure.savefig(folder / f"{name}.png", dpi=120)
            figure.set_layout_engine("none")  # It is laid out now, and that is most of the time that a drawing takes.
            figure.savefig(folder / f"{name}.pdf")
            table = getattr(figure, "table", table)
            if table is not None:
                table.to_csv(folder / f"{name}.csv", index=False, float_format="%.6g")
        if _can_draw(text.get_text() for text in figure.findobj(Text)):
            plt.show()
        else:  # As text in a drawing, a name in Chinese or with an emoji is left to the reader's own fonts.
            display(SVG(print_figure(figure, "svg")))
            plt.close(figure)

    return show


def _rounded(number: float) -> str:
    """A number for a table: whole from 100 up, and to three digits below, or more if that would show it as 1."""
    if 0.999 < number < 1 - 1e-9:
        return f"{number:.6g}"
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def literal(name: object) -> str:
    """A name as Matplotlib must be given it to draw it unchanged."""
    return str(name).replace("$", r"\$")


def tick(name: object, most: int = 48) -> str:
    """A name for a tick or a legend. A long one loses its middle, since names tend to differ at either end."""
    text = str(name)
    return literal(text if len(text) <= most else f"{text[:30]}…{text[-17:]}")


def ticks(names: Iterable[Any]) -> list[str]:
    """`tick` of each name. They are numbered if two would look alike, by being cut short or drawn as boxes."""
    texts = list(map(tick, names))
    if len(set(texts)) == len(texts) and _can_draw(texts):
        return texts
    return [f"{number}. {text}" for number, text in enumerate(texts, 1)]


def _can_draw(texts: Iterable[str]) -> bool:
    return all(map(get_font(findfont(FONT)).get_char_index, map(ord, "".join(texts).replace("\n", ""))))


def label(column: str) -> str:
    """An axis label for a column."""
    return LABELS.get(column, literal(column))


def _zoom() -> float:
    """A figure grows with its text, as under `sns.set_theme("talk")`, so that its labels keep their room."""
    return max(plt.rcParams["font.size"] / FONT_SIZE, 1)


def panels(
    rows: int, columns: int, height: float, title: str, width: float = WIDTH, figure: Any = None, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its axes, in reading order."""
    figure = figure or plt.figure(layout="constrained")
    figure.set_size_inches(width * _zoom(), height * _zoom())
    figure.suptitle(literal(title), wrap=True)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).flat)


def with_table(figure: Any, table: pd.DataFrame) -> Figure:
    """The figure, with the tidy table of what it draws."""
    figure.table = table
    return figure


def arm_rows(ax: Axes, arms: Sequence[Any], xlabel: str) -> None:
    """Name a row for each arm, from the top down."""
    ax.set_yticks(range(len(arms)), ticks(arms))
    ax.set(ylim=(len(arms) - 0.4, -0.6), xlabel=xlabel, ylabel="arm, cheapest first")


def palette(names: Iterable[str]) -> dict[str, str]:
    """The colours that the plots give to policies, for a figure of your own.

    Args:
        names: The policies' labels, such as a table's column "policy". They may repeat.

    Returns:
        A colour for each label: a built-in policy's own, or else the next of eight spare ones.
    """
    spare = cycle(OTHER_COLOURS)
    return {name: COLOURS.get(name) or next(spare) for name in dict.fromkeys(names)}


def looks(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """How the plots draw policies, for a figure of your own, as in `ax.plot(x, y, **looks(names)[name])`.

    Args:
        names: The policies' labels. They may repeat.

    Returns:
        For each, its `color`, its `marker`, and its `label`, which spells a built-in policy as the prose does.
    """
    found = {}
    for name, colour in palette(names).items():
        is_built_in = name in COLOURS and name not in YARDSTICKS
        spelling = re.sub("(.*)-ASYM", r"asymmetric \1", name.upper()) if is_built_in else name
        found[name] = {"color": colour, "marker": MARKERS[colour], "label": spelling}
    return found


def line_looks(names: Iterable[str], dashes: dict[Any, Any] = DASHES) -> dict[str, dict[str, Any]]:
    """`looks`, with hollow marks. A yardstick or a bound has its dashes, and no mark."""
    found = looks(names)
    for name, look in found.items():
        look.update({"ls": dashes[name], "marker": ""} if name in dashes else {"mfc": "none"})
    return found


def line_keys(looks: dict[str, dict[str, Any]]) -> dict[Any, Any]:
    """Legend entries for lines of these looks."""
    return {look["label"]: Line2D([], [], **look) for look in looks.values()}


def legend(figure: Figure, keys: dict[Any, Any], note: str | None = None) -> None:
    """One legend under the whole figure, where it hides nothing. `note` says what the marks are."""
    names = ticks(keys)
    room = int(figure.get_figwidth() / _zoom() * 14)  # In letters, at 14 to the inch.
    widest = max(map(len, names)) + 7  # A key's mark and padding are as wide as 7 letters.
    columns = max(1, min(len(keys), room // widest))
    figure.legend(keys.values(), names, loc="outside lower center", ncols=columns, frameon=False, title=note)


def cost_axis(ax: Axes, costs: Any) -> None:
    """An x axis with few labels, since a cost may have many digits. It is logarithmic if the costs differ tenfold."""
    ax.locator_params("x", nbins=4)
    low, high = costs.min(), costs.max()
    if 0 < 10 * low < high:
        ax.set_xscale("log")
        ax.minorticks_off()
        ax.locator_params("x", subs=(1, 3) if high < 1000 * low else (1,))
        ax.xaxis.set_major_formatter("{x:g}")


def log_axis(ax: Axes, axis: str, values: pd.Series) -> None:
    """A log axis that spans the finite values. It has room for 0 if need be: many runs have no regret of one kind."""
    values = values[values < math.inf]
    low, high = values.min(), values.max()
    if low > 0:
        ax.set(**{f"{axis}scale": "log", f"{axis}lim": (low / 2, high * 2)})
        if high > 10 * low:  # Then minor ticks are unlabelled, and only slow.
            ax.minorticks_off()
    else:
        getattr(ax, f"set_{axis}scale")("symlog", linthresh=1, linscale=0.7)
        getattr(ax, f"set_{axis}lim")(-0.4, 3 * max(3, high))
