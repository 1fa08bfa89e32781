import seaborn as sns
from matplotlib.colors import to_rgb
from scipy.spatial.distance import pdist

import mabcs_lib as mabcs
from mabcs_lib import plots
from mabcs_lib.plots import palette
from tests.helpers import THREE_ARMS
from tests.plots.helpers import NEAR_BEST


def test_spare_colours_stand_out_from_the_grid_and_from_each_other():
    spare = palette("abcde").values()
    colours = [to_rgb(colour) for colour in (sns.axes_style("whitegrid")["grid.color"], *spare)]
    assert pdist(colours).min() > 0.25


def test_a_policy_has_one_marker_whatever_it_is_drawn_beside():
    everyone = plots.looks([*mabcs.policies.BUILT_IN, "mine"])
    assert len({look["marker"] for look in everyone.values()}) == len(everyone)
    assert plots.looks(["mine", "cs-ts"])["cs-ts"] == everyone["cs-ts"]
    assert [everyone[name]["label"] for name in ("pe-cs", "mine")] == ["PE-CS", "mine"]
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, "cs-ts", 100, runs=2)
    for figure in (plots.regret_over_time(result.regret), plots.pulls_by_arm(result.pulls)):
        assert figure.axes[0].lines[0].get_marker() == everyone["cs-ts"]["marker"]


def test_seven_policies_of_a_readers_own_all_look_different():
    assert len(set(palette(f"mine {number}" for number in range(7)).values())) == 7
