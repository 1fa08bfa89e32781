"""How each policy is drawn in every figure: its colour, its marker and its spelling."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.lines import Line2D
from matplotlib.typing import LineStyleType

from ..simulator.summaries import YARDSTICKS

Look = dict[str, Any]  # Keywords for Matplotlib's `plot` or `scatter`.


class Pen(NamedTuple):
    colour: str
    marker: str


# The colours are from the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol.
BUILT_IN_PENS = {
    "pe": Pen("#0072B2", "v"),
    "pe-asym": Pen("#56B4E9", ">"),
    "pe-cs": Pen("#332288", "o"),
    "pe-cs-asym": Pen("#88CCEE", "p"),
    "cs-ucb": Pen("#D55E00", "s"),
    "cs-ts": Pen("#009E73", "D"),
    "cs-etc": Pen("#E69F00", "^"),
    "ft-ucb": Pen("#882255", "P"),
    "cs-imed": Pen("#CC79A7", "*"),
    "cs-lucb": Pen("#999933", "h"),
}
SPARE_PENS = [  # For a reader's own policies, in turn.
    Pen("#000000", "<"),
    Pen("#6699CC", "d"),
    Pen("#994455", "X"),
    Pen("#997700", "H"),
    Pen("#117733", "8"),
    Pen("#AA4499", "<"),
    Pen("#44AA99", "d"),
    Pen("#EE99AA", "X"),
]
PENS = BUILT_IN_PENS | dict.fromkeys(YARDSTICKS, Pen("#777777", "_"))
COLOURS = {name: pen.colour for name, pen in PENS.items()}
DASHES: dict[str, LineStyleType] = {"always cheapest": ":", "always best": "--", "always reference": "-."}


def palette(names: Iterable[str]) -> dict[str, str]:
    """The colours that the plots give to policies, for a figure of your own.

    Args:
        names: The policies' labels, such as a table's column "policy". They may repeat.

    Returns:
        A colour for each label: a built-in policy's own, or else the next of eight spare ones.
    """
    return {name: look["color"] for name, look in looks(names).items()}


def looks(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """How the plots draw policies, for a figure of your own, as in `ax.plot(x, y, **looks(names)[name])`.

    Args:
        names: The policies' labels. They may repeat.

    Returns:
        For each, its `color`, its `marker`, and its `label`, which spells a built-in policy as the prose does.
    """
    spare_pens = cycle(SPARE_PENS)
    found = {}
    for name in dict.fromkeys(names):
        pen = PENS[name] if name in PENS else next(spare_pens)
        found[name] = {"color": pen.colour, "marker": pen.marker, "label": _spelling(name)}
    return found


def _spelling(name: str) -> str:
    """A policy's name as the prose has it: "pe-cs-asym" is "asymmetric PE-CS". A reader's own stays as it is."""
    if name not in BUILT_IN_PENS:
        return name
    if name.endswith("-asym"):
        return "asymmetric " + name.removesuffix("-asym").upper()
    return name.upper()


def line_looks(names: Iterable[str], dashes: Mapping[str, LineStyleType] = DASHES) -> dict[str, Look]:
    """`looks`, with hollow marks. A yardstick or a bound has its dashes, and no mark."""
    found = looks(names)
    for name, look in found.items():
        if name in dashes:
            look.update(linestyle=dashes[name], marker="")
        else:
            look.update(markerfacecolor="none")
    return found


def line_keys(looks: Mapping[str, Look]) -> dict[str, Line2D]:
    """Legend entries for lines of these looks."""
    return {look["label"]: Line2D([], [], **look) for look in looks.values()}
