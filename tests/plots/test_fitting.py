import matplotlib.pyplot as plt
import pytest
import seaborn as sns
from matplotlib.text import Text

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS, colliding_labels
from tests.plots.helpers import NEAR_BEST

TITLE = "Your rule in the paper's experiment, at a subsidy of α = 0.2 and on three arms"
PAPERS = ["pe-cs", "cs-ucb", "cs-ts", "cs-etc"]
MANY = [mabcs.with_options("cs-imed", label) for label in [*"abcdef", "long_name " * 4, "m" * 20 + "i" * 28]]


def regret_of(policies):
    return mabcs.simulate(THREE_ARMS, NEAR_BEST, policies, 2000, runs=3).regret


def assert_readable(figure, least_panel_height):
    assert colliding_labels(figure) == []
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 8
    assert len(figure.legends) == 1
    for ax in figure.axes:
        width, height = ax.get_position().size * figure.get_size_inches()
        assert width > 1 and height > least_panel_height


@pytest.mark.parametrize("theme", ["notebook", "talk"])
@pytest.mark.parametrize("policies", [PAPERS, MANY], ids=["the paper's", "many long names"])
def test_regret_over_time_can_be_read_at_a_columns_width(policies, theme):
    with plt.rc_context():
        sns.set_theme(theme)
        figure = plots.regret_over_time(regret_of(policies), TITLE, width=3.3)
        assert figure.get_figwidth() == 3.3
        assert_readable(figure, 0.9)


def test_a_figure_that_is_made_narrow_afterwards_can_be_read():
    figure = plots.regret_over_time(regret_of(PAPERS), TITLE)
    figure.set_size_inches(3.3, 3.3)
    assert_readable(figure, 0.6)


def test_a_legend_that_was_removed_does_not_come_back():
    figure = plots.regret_over_time(regret_of(PAPERS))
    figure.legends[0].remove()
    figure.set_figwidth(3.3)
    assert figure.legends == []


@pytest.mark.parametrize("width", [0, 240, "wide"])
def test_a_bad_width_is_named(width):
    with pytest.raises(ValueError, match="width must be"):
        plots.regret_over_time(regret_of(PAPERS), width=width)


@pytest.mark.parametrize(("suffix", "true_type"), [("eps", b"/FontType 42"), ("pdf", b"/CIDFontType2")])
def test_a_figure_is_saved_with_no_type_3_font_even_without_start(suffix, true_type, tmp_path):
    with plt.style.context("default"):
        plots.regret_over_time(regret_of("pe-cs"), TITLE).savefig(tmp_path / f"mine.{suffix}")
    saved = (tmp_path / f"mine.{suffix}").read_bytes()
    assert true_type in saved and b"/FontType 3" not in saved and b"/Type3" not in saved
