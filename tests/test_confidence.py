import math

import numpy as np
import pytest
from scipy import stats

import mabcs_lib as mabcs
from mabcs_lib import confidence
from mabcs_lib.practice.verdicts import proofs
from tests.helpers import CONSTRAINTS
from tests.practice.verdicts.helpers import evaluated

BEST = CONSTRAINTS[0]


@pytest.mark.parametrize(
    ("successes", "trials", "ends"),
    [(3, 3, (0.04936, 1)), (371, 500, (0.64138, 0.82788)), (74_200, 100_000, (0.73457, 0.74934))],
)
def test_intervals_match_the_reference(successes, trials, ends):
    arms = mabcs.Instance([successes / trials] * 24, range(24), trials=[trials] * 24)
    assert mabcs.decide(arms, BEST).table.loc[0, ["low", "high"]].tolist() == pytest.approx(ends, abs=1e-5)


def test_an_interval_ends_where_the_evidence_reaches_its_level():
    for count in (1, 7, 1e4, 1e9):
        for mean in (0, 1e-9, 0.01, 0.5, 0.999, 1):
            low, high = confidence.interval(float(count), float(mean), 5, 0.01)
            assert 0 <= low <= mean <= high <= 1
            for end in (end for end in (low, high) if 1e-8 < end < 1 - 1e-8):
                level = math.log(10 * math.sqrt(count) / 0.01)
                assert count * mabcs.bounds.divergence(mean, end) == pytest.approx(level, rel=1e-3)


def wrong_verdicts(runs, delta):
    """The share of runs that are ever certain and wrong, with a look after every batch. The cheap arm barely fails."""
    rng, wrong, constraint = np.random.default_rng(0), 0, mabcs.FixedThreshold(0.501)
    trials = np.unique(np.geomspace(5, 20_000, 120).astype(int))
    for _ in range(runs):
        sums = rng.binomial(np.diff(trials, prepend=0)[:, None], [0.5, 0.9]).cumsum(axis=0)
        looks = (
            mabcs.decide(evaluated(n, s / n, [1, 2]), constraint, delta) for n, s in zip(trials, sums, strict=True)
        )
        wrong += any(look.certain and look.arm != "b" for look in looks)
    return wrong / runs


@pytest.mark.slow
def test_looking_again_and_again_is_safe_but_not_with_ordinary_intervals(monkeypatch):
    assert wrong_verdicts(200, 0.05) <= 0.05

    def ordinary(counts, means, delta):
        radius = stats.norm.isf(delta / 2) * np.sqrt(0.25 / counts)
        return means - radius, means + radius

    monkeypatch.setattr(proofs, "all_intervals", ordinary)
    assert wrong_verdicts(200, 0.05) > 0.05
