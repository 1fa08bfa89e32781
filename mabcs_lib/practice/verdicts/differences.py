"""Whether two means, shares or mixes differ: chance cannot explain their gap, and it is large enough to matter."""

import numpy as np
from numpy import ndarray

STANDARD_ERRORS = 5
LEAST_GAP = 0.01
LEAST_PART = 30  # The mean of fewer tasks shows nothing: one failure among them may be many standard errors.
LEAST_MIX_GAP = 0.1  # The share of an arm's tasks that would have to change category for two mixes to match.
MIX_P_VALUE = 1e-6


def _differ(gap: ndarray, variance: ndarray, least: float = LEAST_GAP) -> ndarray:
    return (abs(gap) > least) & (gap**2 > STANDARD_ERRORS**2 * variance)


def means_differ(gaps: ndarray, sizes: ndarray | int, variances: ndarray) -> ndarray:
    """Whether each arm's mean on a part of its tasks, of this size, differs from its mean on all of them."""
    return (sizes >= LEAST_PART) & _differ(gaps, variances / np.maximum(sizes, 1))


def part_differs_from_rest(gaps: ndarray, sizes: ndarray, wholes: ndarray, variances: ndarray) -> ndarray:
    """As `means_differ`, but sharper where the part is most of the whole. Then the rest must be large enough too."""
    both_are_large = (sizes >= LEAST_PART) & (wholes - sizes >= LEAST_PART)
    return both_are_large & _differ(gaps, variances * (1 / np.maximum(sizes, 1) - 1 / wholes))


def shares_differ(parts: ndarray, wholes: ndarray, least: float = LEAST_GAP) -> bool:
    """Whether some two arms' shares differ."""
    shares = parts / wholes
    for arm in range(len(shares)):
        pooled = (parts + parts[arm]) / (wholes + wholes[arm])
        variance = pooled * (1 - pooled) * (1 / wholes + 1 / wholes[arm])
        if _differ(shares - shares[arm], variance, least).any():
            return True
    return False


def mixes_differ(smaller: ndarray, larger: ndarray) -> bool:
    """Whether two arms' counts of tasks by category differ, by Pearson's two-sample test."""
    if smaller.sum() < LEAST_PART:
        return False
    counts = _rare_ones_pooled(np.array([smaller, larger]))
    shares = counts / counts.sum(axis=1, keepdims=True)
    if abs(shares[0] - shares[1]).sum() / 2 <= LEAST_MIX_GAP:
        return False
    from scipy.special import chdtrc  # SciPy is slow to import, and few verdicts get this far.

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = ((counts - expected) ** 2 / expected).sum()
    degrees_of_freedom = counts.shape[1] - 1
    return chdtrc(degrees_of_freedom, statistic) < MIX_P_VALUE


def _rare_ones_pooled(counts: ndarray) -> ndarray:
    """Two rows of counts, with the categories in which the first row expects under one task made into one.

    If it expects under one even of that pool, the next rarest joins it. Otherwise a single task could fail the test.
    """
    counts = counts[:, np.argsort(counts.sum(axis=0), kind="stable")]  # Rarest first.
    expected = counts.sum(axis=0) * counts[0].sum() / counts.sum()
    rare = (expected < 1).sum()
    if expected[:rare].sum() < 1:
        rare += 1
    return np.column_stack([counts[:, :rare].sum(axis=1), counts[:, rare:]])
