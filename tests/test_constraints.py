import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS


def test_a_tie_with_the_threshold_is_feasible():
    assert 0.8 * 0.9 > 0.72
    assert mabcs.SubsidizedBest(0.2).optimal_arm(mabcs.Instance([0.72, 0.9], [1, 2])) == 0


def test_optimal_by_alpha_agrees_with_the_constraint_on_both_sides_of_each_step():
    for instance in (THREE_ARMS, mabcs.load_instance("aider"), mabcs.Instance([0.5, 0.5, 0.9], [1, 1, 2])):
        steps = mabcs.optimal_by_alpha(instance)["arm"]
        assert [mabcs.SubsidizedBest(alpha).optimal_arm(instance) for alpha in steps.index] == list(steps)
        assert [mabcs.SubsidizedBest(a - 1e-9).optimal_arm(instance) for a in steps.index[1:]] == list(steps)[:-1]
