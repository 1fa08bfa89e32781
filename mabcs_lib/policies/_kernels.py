"""Compiled code for rewards, counts and the confidence-bound baselines.

Numba's cache misses a change to a function in another file, so no compiled function calls one outside its own file.

A `*_block` function is a policy's rule: it returns an arm and a number of pulls, and live use calls it too.
A `run_*` function plays a policy against simulated rewards. It writes its blocks into `out`, a row of (arm, pulls)
each, and returns their number when `left` pulls are made or `out` is full, so that Python can take an interrupt.
"""

import math

import numpy as np
from numba import njit
from numpy import ndarray
from numpy.random import Generator

compiled = njit(cache=True, error_model="numpy")
inlined = njit(cache=True, error_model="numpy", forceinline=True)  # Saves reference counting in the inner loops.
NEVER = 2**60
Law = tuple[ndarray, ndarray]  # Each arm's reward values, and their cumulative probabilities.


# Rewards and counts


@inlined
def draw_sum(rng: Generator, law: Law, arm: int, pulls: int) -> float:
    """The sum of `pulls` rewards: one by one if they are few, else by a binomial for each value."""
    values, cumulative = law
    total, below = 0.0, 0.0
    if pulls < 2 * values.shape[1]:
        for _ in range(pulls):
            total += values[arm, np.searchsorted(cumulative[arm], rng.random(), side="right")]
        return total
    for k in range(values.shape[1]):
        if cumulative[arm, k] == 1:
            return total + pulls * values[arm, k]
        count = rng.binomial(pulls, (cumulative[arm, k] - below) / (1 - below))
        total, pulls, below = total + count * values[arm, k], pulls - count, cumulative[arm, k]
    return total


@compiled
def tally(blocks: ndarray, counts: ndarray, checkpoints: ndarray, table: ndarray) -> None:
    """Add blocks to `counts`, and fill the row of `table` for each checkpoint that they pass."""
    t = counts.sum()
    row = np.searchsorted(checkpoints, t, side="right")
    for index in range(len(blocks)):
        arm, pulls = blocks[index, 0], blocks[index, 1]
        while row < len(checkpoints) and checkpoints[row] <= t + pulls:
            for k in range(len(counts)):
                table[row, k] = counts[k]
            table[row, arm] += checkpoints[row] - t
            row += 1
        counts[arm] += pulls
        t += pulls


# CS-UCB, CS-ETC and FT-UCB


@compiled
def _pulls_above(level: float, count: int, total: float, width: float) -> int:
    """How many pulls can be promised while total/n + width/√n stays above `level`, even if every reward is 0."""
    if level <= 0:
        return NEVER
    root_n = (width + math.sqrt(width**2 + 4 * total * level)) / (2 * level)
    return max(1, int(min(root_n**2 * (1 - 1e-12), NEVER)) - count + 1)


@inlined
def _set_bounds(bounds: ndarray, arm: int, count: int, total: float, width: float, side: int) -> None:
    mean, radius = total / count, width / math.sqrt(count)
    bounds[0, arm] = min(mean + radius, 1.0)
    bounds[1, arm] = min(max(mean + side * radius, 0.0), 1.0)


@compiled
def _all_bounds(counts: ndarray, sums: ndarray, width: float, side: int) -> ndarray:
    """Two rows: each arm's upper bound, and the bound by which it sets the threshold."""
    bounds = np.empty((2, len(counts)))
    for arm in range(len(counts)):
        _set_bounds(bounds, arm, counts[arm], sums[arm], width, side)
    return bounds


@inlined
def _block_from_bounds(
    bounds: ndarray, counts: ndarray, sums: ndarray, g: float, width: float, first_gate: int, side: int
) -> tuple[int, int]:
    top, highest, second = -1, 0.0, 0.0
    for gate in range(first_gate, len(counts)):
        if bounds[1, gate] > highest:
            top, highest, second = gate, bounds[1, gate], highest
        else:
            second = max(second, bounds[1, gate])
    arm, best_cheaper = 0, -1.0
    while bounds[0, arm] < g * highest:
        arm, best_cheaper = arm + 1, max(best_cheaper, bounds[0, arm])

    # Only this arm's bounds move, and a rise cannot unseat it.
    bar_of_others = g * (second if arm == top else highest)
    if best_cheaper >= bar_of_others:  # Its own bound is what keeps a cheaper arm out.
        return arm, _pulls_above(best_cheaper / g, counts[arm], sums[arm], side * width) if best_cheaper else 1
    return arm, _pulls_above(bar_of_others, counts[arm], sums[arm], width)


@compiled
def confidence_block(
    counts: ndarray, sums: ndarray, g: float, width: float, first_gate: int, side: int
) -> tuple[int, int]:
    """The choice of CS-UCB (`side` +1) or CS-ETC (−1), and for how many pulls no rewards could change it."""
    return _block_from_bounds(_all_bounds(counts, sums, width, side), counts, sums, g, width, first_gate, side)


@compiled
def run_confidence(
    out: ndarray, left: int, rng: Generator, law: Law, counts: ndarray, sums: ndarray,
    g: float, width: float, first_gate: int, side: int,
) -> int:  # fmt: skip
    """Play CS-UCB or CS-ETC."""
    bounds = _all_bounds(counts, sums, width, side)
    used = 0
    while left and used < len(out):
        arm, pulls = _block_from_bounds(bounds, counts, sums, g, width, first_gate, side)
        pulls = min(pulls, left)
        sums[arm] += draw_sum(rng, law, arm, pulls)
        counts[arm] += pulls
        _set_bounds(bounds, arm, counts[arm], sums[arm], width, side)
        out[used, 0], out[used, 1] = arm, pulls
        used, left = used + 1, left - pulls
    return used


@compiled
def threshold_block(counts: ndarray, sums: ndarray, threshold: float) -> tuple[int, int]:
    """The choice of FT-UCB (−1 if no arm qualifies), and for how many pulls no rewards could change it."""
    t = counts.sum() + 1
    width = math.sqrt(2 * math.log(t))
    log_return = math.log(NEVER)  # The log of the time at which a cheaper arm's bound grows back to the threshold.
    for arm in range(len(counts)):
        mean = sums[arm] / counts[arm]
        if mean + width / math.sqrt(counts[arm]) >= threshold:
            until_return = max(1, int(math.exp(log_return) * (1 - 1e-9)) - t)
            return arm, min(until_return, _pulls_above(threshold, counts[arm], sums[arm], width))
        log_return = min(log_return, counts[arm] * (threshold - mean) ** 2 / 2)
    return -1, 1


@compiled
def run_threshold(
    out: ndarray, left: int, rng: Generator, law: Law, counts: ndarray, sums: ndarray, threshold: float
) -> int:
    """Play FT-UCB."""
    used = 0
    while left and used < len(out):
        arm, pulls = threshold_block(counts, sums, threshold)
        arm, pulls = (arm if arm >= 0 else int(rng.integers(0, len(counts)))), min(pulls, left)
        sums[arm] += draw_sum(rng, law, arm, pulls)
        counts[arm] += pulls
        out[used, 0], out[used, 1] = arm, pulls
        used, left = used + 1, left - pulls
    return used
