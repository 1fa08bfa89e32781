"""The frame that every figure shares: its panels, axes and legend."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..checks import Arm, InputError
from .fitting import FittedFigure, LegendContents, add_legend
from .labels import font_can_draw, literal, tick

WIDTH = 9.5  # Inches,
FONT_SIZE = 10.2  # at this size of text.


def _zoom() -> float:
    """A figure grows with its text, as under `sns.set_theme("talk")`, so that its labels keep their room."""
    return max(plt.rcParams["font.size"] / FONT_SIZE, 1)


def panels(
    rows: int,
    columns: int,
    height: float,
    title: str,
    width: float = WIDTH,
    figure: Figure | None = None,
    **subplot_options: Any,
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its axes, in reading order. The options are those of Matplotlib's `subplots`."""
    if plt.rcParams["text.usetex"]:  # TeX would drop whatever follows a %, and fail on an α.
        raise InputError(
            'these plots cannot be drawn with Matplotlib\'s "text.usetex", since their labels are not TeX. Draw and '
            'save them inside `with plt.rc_context({"text.usetex": False})`, or draw their `table` yourself'
        )
    if figure is None:
        figure = plt.figure(FigureClass=FittedFigure, layout="constrained")
    figure.set_size_inches(width * _zoom(), height * _zoom())
    figure.suptitle(literal(title), wrap=True)
    axes = figure.subplots(rows, columns, squeeze=False, **subplot_options)
    return figure, list(axes.flat)


def with_table(figure: Figure, table: pd.DataFrame) -> Figure:
    """The figure, with the tidy table of what it draws."""
    figure.table = table  # type: ignore[attr-defined]  # The attribute is ours, and not Matplotlib's.
    return figure


def _distinct_ticks(names: Iterable[Arm]) -> list[str]:
    """`tick` of each name. They are numbered if two would look alike, by being cut short or drawn as boxes."""
    texts = [tick(name) for name in names]
    if len(set(texts)) == len(texts) and font_can_draw(texts):
        return texts
    return [f"{number}. {text}" for number, text in enumerate(texts, 1)]


def arm_rows(ax: Axes, arms: Sequence[Arm], xlabel: str) -> None:
    """Name a row for each arm, from the top down."""
    ax.set_yticks(range(len(arms)), _distinct_ticks(arms))
    ax.set(ylim=(len(arms) - 0.4, -0.6), xlabel=xlabel, ylabel="arm, cheapest first")


def legend(figure: Figure, keys: Mapping[str, Artist], note: str = "") -> None:
    """One legend under the whole figure, where it hides nothing. `note` says what the marks are."""
    add_legend(figure, LegendContents(list(keys.values()), _distinct_ticks(keys), note))


def cost_axis(ax: Axes, costs: np.ndarray) -> None:
    """An x axis with few labels, since a cost may have many digits. It is logarithmic if the costs differ tenfold."""
    ax.locator_params("x", nbins=4)
    low, high = costs.min(), costs.max()
    if 0 < 10 * low < high:
        ax.set_xscale("log")
        ax.minorticks_off()
        ticks_in_decade = (1, 3) if high < 1000 * low else (1,)
        ax.locator_params("x", subs=ticks_in_decade)
        ax.xaxis.set_major_formatter("{x:g}")


def log_axis(ax: Axes, axis: Literal["x", "y"], values: pd.Series) -> None:
    """A log axis that spans the finite values, even those of 0 or less: many runs have no regret of one kind."""
    set_scale = ax.set_xscale if axis == "x" else ax.set_yscale
    set_limits = ax.set_xlim if axis == "x" else ax.set_ylim
    finite = values[values.abs() < math.inf]
    low, high = finite.min(), finite.max()
    if low > 0:
        set_scale("log")
        set_limits(low / 2, high * 2)
        if high > 10 * low:  # Then minor ticks are unlabelled, and only slow.
            ax.minorticks_off()
    else:
        largest = finite.abs().max()
        unit = 10 ** math.floor(math.log10(largest) - 1) if 0 < largest < 1 else 1  # Tiny values get room too.
        set_scale("symlog", linthresh=unit, linscale=0.7)  # Linear up to the unit, and logarithmic from there.
        set_limits(min(-0.4 * unit, 3 * low), 3 * max(3 * unit, high))
