import matplotlib.pyplot as plt
import numpy as np
import pytest

import mabcs_lib as mabcs
from mabcs_lib import plots
from mabcs_lib.practice.report import exhibits, steps
from mabcs_lib.practice.report.switch import Switch
from tests.helpers import colliding_labels
from tests.practice.report.helpers import TASK, USUAL, log_of, said


def test_losses_have_one_unit(switch_on):
    in_points, in_per_cent = (switch_on(log_of(USUAL), points=points) for points in (3, None))
    assert "losing 3 points at most" in said(in_points) and "points" not in said(in_per_cent)
    assert exhibits.scores(in_points).loc["2. cheap", "loss seen"] == "1 points"
    assert exhibits.scores(in_per_cent).loc["2. cheap", "loss seen"] == "1.11%"
    (ax,) = exhibits.figure(in_points).axes
    assert ax.lines[0].get_ydata()[0] == pytest.approx(0.03) and ax.get_ylabel().endswith("points")


def test_the_model_in_use_loses_nothing_against_itself(switch_on):
    close = log_of(USUAL | {"cheap": (TASK >= 230) | (TASK < 10)})
    assert exhibits.scores(switch_on(close, reference=None)).loc["3. current", "loss at worst"] == "0%"


@pytest.mark.parametrize("costs", [(0.002, 0.06), (0.0021, 0.0023), (1e-5, 9e-5), (1e-5, 900), (0, 12_000)])
def test_the_labels_of_the_cost_axis_never_overlap(costs, switch_on):
    log = log_of({"cheap": USUAL["cheap"], "current": USUAL["current"]}).drop(columns="cost")
    arms = mabcs.Instance.from_frame(log, costs=dict(zip(["cheap", "current"], costs, strict=True)))
    switch = Switch(switch_on(log_of(USUAL)).own._replace(arms=arms), "current")
    for figure in (exhibits.figure(switch), plots.frontier(arms, mabcs.SubsidizedBest(0.1))):
        assert colliding_labels(figure) == []
        low, high = figure.axes[0].get_xlim()
        assert sum(low <= place <= high for place in figure.axes[0].get_xticks()) >= 2
        plt.close(figure)


def test_a_category_that_is_clearly_over_the_margin_is_beside_the_answer(switch_on):
    kinds = np.select([TASK < 73, TASK < 75], ["Legal", "tiny"], "")
    kinds[40:73] = "legal"
    current = (TASK >= 73) | (TASK < 64)
    switch = switch_on(log_of({"cheap": (TASK >= 75) | (TASK < 17), "current": current}, category=kinds))
    headline, warning = exhibits.answer(switch)["text/plain"].splitlines()
    assert headline.startswith("Yes") and warning.endswith("more than is allowed: 73.4% in Legal (73 tasks).")
    table = exhibits.categories(switch)
    assert list(table["tasks"].items()) == [("Legal", "73"), ("(blank)", "1,925"), ("tiny", "2")]
    assert table["range"]["tiny"] == "too few tasks"
    assert steps.next_step(switch) == "If you switch, keep these on current: Legal."


def test_the_figure_names_every_model_of_a_few_and_those_of_the_text_among_many(switch_on):
    def legends(switch):
        figure = exhibits.figure(switch)
        plt.close(figure)
        return [
            [text.get_text().strip() for text in legend.texts] for legend in (*figure.legends, figure.axes[0].legend_)
        ]

    names, marks = legends(switch_on(log_of({"tiny": TASK >= 420} | USUAL)))
    assert names == ["1  tiny", "2  poor", "3  cheap", "4  current (in use)"]
    assert marks == ["the candidate", "proven good enough", "not proven", "ruled out", "allowed"]
    names, _ = legends(switch_on(log_of(dict.fromkeys("abcde", USUAL["poor"]) | USUAL)))
    assert names == ["1  cheap", "2  current (in use)"]
