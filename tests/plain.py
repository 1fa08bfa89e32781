"""The policies as plain loops, one pull an iteration, written from their definitions and not from the library.

They are what the shortcuts are tested against, and what the benchmark's ratios refer to. Arms are in cost order.
"""

import math

import numba
import numpy as np


def cs_ucb(rng, means, g, horizon, pulls):
    counts, sums = np.zeros(len(means)), np.zeros(len(means))
    for t in range(pulls):
        arm = t
        if t >= len(means):
            upper = np.minimum(sums / counts + np.sqrt(2 * math.log(horizon) / counts), 1)
            arm = np.argmax(upper >= g * upper.max())
        counts[arm] += 1
        sums[arm] += rng.random() < means[arm]
    return counts


def cs_etc(rng, means, g, horizon, pulls, m=5):
    counts, sums = np.zeros(len(means)), np.zeros(len(means))
    exploration = len(means) * m * math.ceil((horizon / len(means)) ** (2 / 3))
    for t in range(pulls):
        arm = t % len(means)
        if t >= exploration:
            estimates, radius = sums / counts, np.sqrt(2 * math.log(horizon) / counts)
            arm = np.argmax(np.minimum(estimates + radius, 1) >= g * np.maximum(estimates - radius, 0).max())
        counts[arm] += 1
        sums[arm] += rng.random() < means[arm]
    return counts


def ft_ucb(rng, means, threshold, horizon, pulls):
    counts, sums = np.zeros(len(means)), np.zeros(len(means))
    for t in range(pulls):
        arm = t
        if t >= len(means):
            passes = sums / counts + np.sqrt(2 * math.log(t + 1) / counts) >= threshold
            arm = np.argmax(passes) if passes.any() else rng.integers(0, len(means))
        counts[arm] += 1
        sums[arm] += rng.random() < means[arm]
    return counts


def cs_ts(rng, means, g, horizon, pulls):
    a, b = np.ones(len(means)), np.ones(len(means))
    for t in range(pulls):
        arm = t
        if t >= len(means):
            draws = rng.beta(a, b)
            arm = np.argmax(draws >= g * draws.max())
        (a if rng.random() < means[arm] else b)[arm] += 1
    return a + b - 2


@numba.njit(cache=True)
def cs_ts_compiled(rng, means, g, horizon, runs):
    """`cs_ts` for many runs. Numba cannot draw from an array of Beta laws, hence the inner loop."""
    counts, draws = np.zeros((runs, len(means))), np.zeros(len(means))
    for run in range(runs):
        wins = np.zeros(len(means))
        for t in range(horizon):
            arm = t
            if t >= len(means):
                for k in range(len(means)):
                    draws[k] = rng.beta(1 + wins[k], 1 + counts[run, k] - wins[k])
                arm = np.argmax(draws >= g * draws.max())
            counts[run, arm] += 1
            wins[arm] += rng.random() < means[arm]
    return counts


def elimination_arms(counts, sums, g, horizon, reference=None, kappa=0):
    """Yield the arms of PE, or of PE-CS if there is no reference. The caller updates `counts` and `sums`."""

    def log_term(w):
        return math.log(horizon * 4.0**-w)

    def tau(w):
        return math.ceil(2 * log_term(w) * 4**w)

    def beta(w):
        return math.sqrt(log_term(w) / (2 * tau(w)))

    def fill(arm, w):
        while counts[arm] < tau(w):
            yield arm

    rounds = np.zeros(len(counts), dtype=int)
    if reference is None:
        active, w = np.arange(len(counts)), 0
        while len(active) > 1 and log_term(w) > 0:
            rounds[active] = w
            for arm in active:
                yield from fill(arm, w)
            estimates = sums[active] / counts[active]
            active, w = active[estimates + beta(w) > estimates.max() - beta(w)], w + 1
        if len(active) > 1:
            rounds[active] = w
        reference = active[np.argmax(sums[active] / np.maximum(counts[active], 1))]
    arm = 0
    while arm != reference and log_term(w := int(rounds[arm])) > 0:
        ahead = max(v for v in range(min(rounds[reference], w + kappa) + 1) if log_term(v) > 0)
        yield from fill(arm, w)
        yield from fill(reference, ahead)
        own, theirs = sums[arm] / counts[arm], sums[reference] / counts[reference]
        if g * (theirs + beta(ahead)) < own - beta(w):
            reference = arm
        elif own + beta(w) < g * (theirs - beta(ahead)):
            arm += 1
        else:
            rounds[arm] += 1
            rounds[reference] = max(rounds[reference], rounds[arm])
        yield arm
    while True:
        yield reference


def pe_cs(rng, means, g, horizon, pulls):
    counts, sums = np.zeros(len(means)), np.zeros(len(means))
    for _, arm in zip(range(pulls), elimination_arms(counts, sums, g, horizon), strict=False):
        counts[arm] += 1
        sums[arm] += rng.random() < means[arm]
    return counts
