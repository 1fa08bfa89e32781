import numpy as np
import pytest
from scipy import stats

from mabcs_lib.practice.verdicts.differences import mixes_differ


def test_mixes_differ_as_scipys_test_says_where_no_category_is_rare():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(100):
        counts = np.array([rng.multinomial(size, rng.dirichlet([40] * 5)) for size in (1000, 3000)])
        gap = abs(counts[0] / 1000 - counts[1] / 3000).sum() / 2
        differs = gap > 0.1 and stats.chi2_contingency(counts).pvalue < 1e-6
        assert mixes_differ(*counts) == differs
        seen.add(differs)
    assert seen == {True, False}


def test_one_task_in_a_category_of_its_own_shows_nothing():
    assert not mixes_differ(np.array([25, 14, 1]), np.array([2000, 2000, 0]))


@pytest.mark.parametrize(("tasks", "differs"), [(29, False), (30, True)])
def test_a_mix_of_under_thirty_tasks_shows_nothing(tasks, differs):
    assert mixes_differ(np.array([tasks, 0]), np.array([1000, 1000])) == differs
