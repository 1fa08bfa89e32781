"""Names and columns as the text of a figure."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.font_manager import findfont, get_font

FONT = "DejaVu Sans"
LABELS = {
    "cost_regret": "cost regret (cost units)",
    "quality_regret": "quality regret (reward units)",
    "total_regret": "total regret (cost + quality)",
    "t": "time t (pulls)",
    "horizon": "horizon T (pulls)",
    "alpha": "subsidy α",
    "threshold": "threshold (mean reward)",
}


def literal(name: object) -> str:
    """A name as Matplotlib must be given it to draw it unchanged."""
    return str(name).replace("$", r"\$")


def tick(name: object, most: int = 48) -> str:
    """A name for a tick or a legend. One of over `most` letters loses its middle: names tend to differ at the ends."""
    text = str(name)
    if len(text) > most:
        text = f"{text[:30]}…{text[-17:]}"
    return literal(text)


def label(column: str) -> str:
    """An axis label for a column."""
    return LABELS.get(column, literal(column))


def run_count(counts: pd.Series) -> str:
    """How many runs are behind the points of a figure, as in "25 runs". Joined sweeps may give "3 to 9 runs"."""
    least, most = counts.min(), counts.max()
    if least < most:
        return f"{least:,} to {most:,} runs"
    return "1 run" if most == 1 else f"{most:,} runs"


def font_can_draw(texts: Iterable[str]) -> bool:
    """Whether our font has every letter of the texts. One that it lacks, such as an emoji, is drawn as a box."""
    letters_of_font = get_font(findfont(FONT)).get_charmap()
    letters = set("".join(texts)) - {"\n"}
    return all(ord(letter) in letters_of_font for letter in letters)
