"""Intervals that hold at all times, and what they settle. They are ours; notebook 14 derives them."""

import math

import numpy as np
from numpy import ndarray

from .checks import InputError, real_number
from .compiler import compiled, inlined
from .constraints import Terms, first_feasible

# Our two policies share these with their theorems.
GROWTH = 20  # A block adds a twentieth to the arm's pulls.
LEAST_PRICE = 0.01  # To CS-IMED no pull is free, and no saving is nothing.

# Two functions of `constraints`, for compiled code.
cheapest_reaching = inlined(first_feasible)
threshold_given = inlined(Terms.threshold)


def risk(delta: float) -> float:
    """A checked δ."""
    if not 0 < real_number("delta", delta) < 1:
        raise InputError(f"delta must be above 0 and below 1, not {delta}")
    return float(delta)


@inlined
def largest(numbers: ndarray) -> float:
    """The largest of some means, or 0. A loop, because Numba's own max() is several times slower on short arrays."""
    most = 0.0
    for number in numbers:
        most = max(most, number)
    return most


@compiled
def divergence(p: float, q: float) -> float:
    """d(p, q), the Kullback–Leibler divergence between two coins."""
    p = min(max(p, 1e-300), 1 - 1e-16)  # Just inside 0 and 1, where a logarithm would be infinite.
    q = min(max(q, 1e-300), 1 - 1e-16)
    return max(p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q)), 0.0)


@compiled
def highest_mean(mean: float, level: float) -> float:
    """The highest mean that some coin flips leave plausible.

    Args:
        mean: The observed mean.
        level: The most divergence that is allowed.

    Returns:
        The largest p with d(mean, p) ≤ level, where d is the Kullback–Leibler divergence between two coins.
    """
    if mean >= 1:
        return 1.0
    # d is convex, so Newton's method falls to the answer from any bound above it. We start from the lower of two.
    by_pinsker = mean + math.sqrt(level / 2)
    # From d ≥ mean·ln(mean) + (1 − mean)·ln((1 − mean) / (1 − p)), which is tight where p is near 1.
    mean_log_mean = mean * math.log(mean) if mean > 0 else 0.0
    near_one = 1 - (1 - mean) * math.exp((mean_log_mean - level) / (1 - mean))
    p = min(by_pinsker, near_one)
    step = 1.0
    while mean < p < 1 and step > 1e-11:
        excess = divergence(mean, p) - level
        step = excess * p * (1 - p) / (p - mean)  # The excess, over the slope of d at p.
        p -= max(step, 0)
    return p


@compiled
def interval(count: float, mean: float, arms: int, delta: float) -> tuple[float, float]:
    """The two ends of an arm's interval: every p with n·d(mean, p) ≤ ln(2K√n / δ), for n rewards and K arms."""
    if count == 0:
        return 0.0, 1.0
    level = (math.log(2 * arms * math.sqrt(count)) - math.log(delta)) / count
    low = 1 - highest_mean(1 - mean, level)  # The lowest rate of success is 1 less the highest rate of failure.
    high = highest_mean(mean, level)
    return low, high


@compiled
def all_intervals(counts: ndarray, means: ndarray, delta: float) -> tuple[ndarray, ndarray]:
    """The low ends and the high ends. With chance 1 − δ, every mean is in its interval whenever one looks."""
    low, high = np.empty(len(counts)), np.empty(len(counts))
    for arm in range(len(counts)):
        low[arm], high[arm] = interval(counts[arm], means[arm], len(counts), delta)
    return low, high


@inlined
def standing(low: ndarray, high: ndarray, terms: Terms) -> tuple[int, int, bool]:
    """What the intervals settle.

    The *candidate* is the first arm that is not ruled out, or K if all are. Its *rival* is the other gate that may have
    the highest mean, or −1 if there is none. Returns both, and whether the candidate is certain to be optimal.
    """
    lowest_threshold = threshold_given(terms, largest(low[terms.first_gate :]))
    candidate = cheapest_reaching(high, lowest_threshold)
    rival = -1
    for gate in range(terms.first_gate, len(high)):
        if gate != candidate and (rival < 0 or high[gate] > high[rival]):
            rival = gate
    if candidate == len(high):
        return candidate, rival, True
    highest_threshold = threshold_given(terms, high[rival] if rival >= 0 else 0.0)
    return candidate, rival, low[candidate] >= highest_threshold


@inlined
def next_to_pull(counts: ndarray, low: ndarray, high: ndarray, terms: Terms) -> int:
    """The rule of CS-LUCB: the candidate or its rival, whichever has fewer rewards, until the verdict is certain."""
    candidate, rival, certain = standing(low, high, terms)
    if candidate == len(counts):
        return cheapest_reaching(high, largest(high))  # Every arm is ruled out, so take the most hopeful.
    if certain or rival < 0:
        return candidate
    return candidate if counts[candidate] <= counts[rival] else rival
