"""Confidence intervals for the mean of some runs.

Regret is skewed and runs are few, so the usual percentile bootstrap is too narrow. We use the bootstrap-t, with the
weights that Owen proposes (arXiv:2508.10083). It is still approximate: it cannot allow for a disaster that no run met.
"""

import math

import numpy as np

Interval = tuple[float, float]
NO_INTERVAL = (math.nan, math.nan)
WEIGHTS_AT_ONCE = 2_000_000  # This bounds the memory that the resamples take. Fewer would be slower.


def interval_of_mean(values: np.ndarray, confidence: float, resamples: int, seed: int) -> Interval:
    """The interval that suits the values. It does not go below 0 unless one of them does."""
    if len(values) < 2:
        return NO_INTERVAL
    if values.dtype == bool:
        return clopper_pearson(int(values.sum()), len(values), confidence)
    low, high = bootstrap_t(values.astype(float), confidence, resamples, seed)
    if low < 0 <= values.min():
        low = 0.0
    return low, high


def clopper_pearson(successes: int, trials: int, confidence: float) -> Interval:
    """The exact interval for a share."""
    from scipy.stats import binomtest  # Slow to import, and a simulation does not need it.

    low, high = binomtest(successes, trials).proportion_ci(confidence, method="exact")
    return low, high


def bootstrap_t(values: np.ndarray, confidence: float = 0.95, resamples: int = 1000, seed: int = 0) -> Interval:
    """An approximate interval for the mean.

    Each resample gives the values random weights. Its *t* is how far that moves the mean, in the resample's own
    standard errors. The true mean is taken to be as many standard errors from the observed one, the other way.
    """
    if len(values) < 2 or not np.isfinite(values).all():
        return NO_INTERVAL
    if values.min() == values.max():
        return values[0], values[0]
    mean = values.mean()
    standard_error = values.std(ddof=1) / math.sqrt(len(values))

    rng = np.random.default_rng(seed)  # The same for every group, so a band is smooth and no group affects another.
    deviations = values - mean
    batch = math.ceil(WEIGHTS_AT_ONCE / len(values))
    sizes = [min(batch, left) for left in range(resamples, 0, -batch)]
    t = np.concatenate([_resampled_t(deviations, size, rng) for size in sizes])

    tail = (1 - confidence) / 2
    low_t, high_t = np.quantile(t, [tail, 1 - tail])
    return mean - standard_error * high_t, mean - standard_error * low_t


def _resampled_t(deviations: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """The t of each resample, from the values' deviations from their mean."""
    runs = len(deviations)
    weights = _beta_weights((resamples, runs), rng)
    totals = weights.sum(axis=1)
    shift = np.einsum("ri,i->r", weights, deviations) / totals  # As `@`, but not left to the machine's BLAS.
    mean_square = np.einsum("ri,i,i->r", weights, deviations, deviations) / totals
    variance = np.maximum(mean_square - shift**2, np.finfo(float).tiny)  # Rounding must not leave it 0 or less.
    return shift / np.sqrt(variance / (runs - 1))


def _beta_weights(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Draws from Beta(½, 3/2). For uniform U and V, U·cos²(πV) has that law, and is far quicker than `rng.beta`."""
    u, v = rng.random((2, *shape), dtype=np.float32)
    v *= np.pi  # In place, since making large arrays would take most of the time.
    cosine = np.cos(v, out=v)
    u *= cosine
    u *= cosine
    return u.astype(float)
