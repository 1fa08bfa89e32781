"""Fitting a figure to a page: its text and legend to its width, and its fonts to what journals take."""

import textwrap
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

NARROW = 5  # Inches. A figure that is narrower gets small text and marks.
SMALL_TEXT = 8  # Points.
SMALL_MARK = 4
THIN_LINE = 1
LETTER_WIDTH = 0.55  # On average, as a share of the text's size.
KEY_WIDTH = 14  # In letters: a legend's mark and its padding, and room for a name whose letters are wide.
MOST_COLUMNS = 8
WIDEST_LEGEND = 0.94  # As a share of the figure. Text is a little wider at some resolutions than at others.
UNDER_FIGURE: dict[str, Any] = {"loc": "outside lower center", "frameon": False}
POINTS_PER_INCH = 72
JOURNAL_FONTS: dict[Any, int] = {"pdf.fonttype": 42, "ps.fonttype": 42}  # TrueType: journals refuse Type 3.


class LegendContents(NamedTuple):
    marks: list[Artist]
    names: list[str]
    note: str


class FittedFigure(Figure):
    """A figure that calls `add_legend` again whenever its width is changed, and is saved with a journal's fonts."""

    _fitted: tuple[Legend, LegendContents] | None = None

    def set_size_inches(self, *size: Any, **options: Any) -> None:
        old_width = self.get_figwidth()
        super().set_size_inches(*size, **options)
        if self.get_figwidth() == old_width or self._fitted is None:
            return
        old_legend, contents = self._fitted
        if old_legend in self.legends:  # The reader may have removed it.
            old_legend.remove()
            add_legend(self, contents)

    def savefig(self, *file: Any, **options: Any) -> None:
        with mpl.rc_context(JOURNAL_FONTS):
            super().savefig(*file, **options)

    def __repr__(self) -> str:
        return super().__repr__().replace("FittedFigure", "Figure")  # A notebook stores this beside each picture.


def add_legend(figure: Figure, contents: LegendContents) -> None:
    """Finish a figure with a legend under it, in as many columns as fit. If it is narrow, shrink all its text."""
    text_size = FontProperties(size=mpl.rcParams["legend.fontsize"]).get_size_in_points()
    if figure.get_figwidth() < NARROW:
        text_size = min(text_size, SMALL_TEXT)
    letters_in_row = int(figure.get_figwidth() * POINTS_PER_INCH / (LETTER_WIDTH * text_size))
    letters_in_name = max(letters_in_row - KEY_WIDTH, 10)
    names = [textwrap.fill(name, letters_in_name) for name in contents.names]
    note = textwrap.fill(contents.note, letters_in_name + KEY_WIDTH)

    for columns in range(min(len(names), MOST_COLUMNS), 0, -1):
        legend = figure.legend(contents.marks, names, ncols=columns, fontsize=text_size, **UNDER_FIGURE)
        if columns == 1 or legend.get_window_extent().width <= WIDEST_LEGEND * figure.bbox.width:
            break
        legend.remove()
    legend.set_title(note)  # Only now, since fewer columns would not make it narrower.
    if figure.get_figwidth() < NARROW:
        _shrink_text_and_marks(figure)
    if isinstance(figure, FittedFigure):
        figure._fitted = legend, contents


def _shrink_text_and_marks(figure: Figure) -> None:
    for ax in figure.axes:
        ax.tick_params(which="both", labelsize=SMALL_TEXT, pad=0)  # This holds for ticks that are made later, too.
    for text in figure.findobj(Text):
        text.set_fontsize(min(text.get_fontproperties().get_size_in_points(), SMALL_TEXT))
    for line in figure.findobj(Line2D):
        line.set_markersize(min(line.get_markersize(), SMALL_MARK))
        line.set_linewidth(min(line.get_linewidth(), THIN_LINE))
