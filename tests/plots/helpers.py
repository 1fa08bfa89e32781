"""Set-up that the tests of this folder share."""

import io

import numpy as np
from matplotlib.text import Text

import mabcs_lib as mabcs

NAMES = ["_cheap", r"$5 or $\nonsense{", "a_b^c"]
ARMS, NEAR_BEST = mabcs.Instance([0.5, 0.8, 0.85], [1, 2, 3], NAMES), mabcs.SubsidizedBest(0.2)


def points(collection):
    return np.asarray(collection.get_offsets()).tolist()


def drawn_text(figure):
    """Drawing fails if a name is taken for mathematics."""
    figure.savefig(io.BytesIO(), dpi=30)
    return "\n".join(text.get_text() for text in figure.findobj(Text)).replace(r"\$", "$")


def is_in_view(ax, points):
    """Whether every point, in the data's units, falls within the panel."""
    places = (ax.transData + ax.transAxes.inverted()).transform(points)
    return bool(((places > 0) & (places < 1)).all())


def note_of(figure):
    return figure.legends[0].get_title().get_text()
