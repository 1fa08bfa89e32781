"""Compiled loops that play a policy against simulated rewards. The tests hold each to its rule, pull for pull.

A `run_*` function writes its blocks into `out`, a row of (arm, pulls) each, and returns their number when `left`
pulls are made or `out` is full, so that Python can take an interrupt.
"""

import math

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from ..compiler import compiled, inlined
from ..instance import Law
from ..intervals import Terms, all_intervals, cheapest_reaching, interval
from ..policies import imed, lucb
from ..policies.index import GROWTH

NEVER = 2**60
Run = tuple[Law, ndarray, ndarray, ndarray]  # The law of the rewards, the counts, the reward sums and `out`.


@inlined
def draw_sum(rng: Generator, law: Law, arm: int, pulls: int) -> float:
    """The sum of `pulls` rewards: one by one if they are few, else by a binomial for each value."""
    values, cumulative, starts, widest = law
    total, below, start = 0.0, 0.0, starts[arm]
    if pulls < 2 * widest:
        for _ in range(pulls):
            luck, low, high = rng.random(), start, starts[arm + 1] - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if cumulative[middle] <= luck else (low, middle)
            total += values[low]
        return total
    while cumulative[start] < 1:
        count = rng.binomial(pulls, (cumulative[start] - below) / (1 - below))
        total += count * values[start]
        pulls -= count
        below, start = cumulative[start], start + 1
    return total + pulls * values[start]


@inlined
def _pull(rng: Generator, run: Run, arm: int, pulls: int, used: int, left: int) -> tuple[int, int]:
    """Play a block, and return the new `used` and `left`."""
    (law, counts, sums, out), pulls = run, min(pulls, left)
    sums[arm] += draw_sum(rng, law, arm, pulls)
    counts[arm] += pulls
    out[used, 0], out[used, 1] = arm, pulls
    return used + 1, left - pulls


@compiled
def _pulls_above(level: float, count: int, total: float, width: float) -> int:
    """How many pulls can be promised while total/n + width/√n stays above `level`, even if every reward is 0."""
    if level <= 0:
        return NEVER
    root_n = (width + math.sqrt(width**2 + 4 * total * level)) / (2 * level)
    return max(1, int(min(root_n**2 * (1 - 1e-12), NEVER)) - count + 1)


@compiled
def run_confidence(rng: Generator, run: Run, left: int, terms: Terms, width: float, side: int) -> int:
    """Play CS-UCB (`side` +1) or CS-ETC (−1), in blocks within which no rewards could change the choice."""
    (_, counts, sums, out), (g, first_gate, _) = run, terms
    upper, gating = np.empty(len(counts)), np.empty(len(counts))  # `gating` is the bound that sets the threshold.
    used, stale = 0, range(len(counts))
    while left and used < len(out):
        for k in stale:
            mean, radius = sums[k] / counts[k], width / math.sqrt(counts[k])
            upper[k], gating[k] = min(mean + radius, 1.0), min(max(mean + side * radius, 0.0), 1.0)
        top, highest, second = -1, 0.0, 0.0
        for gate in range(first_gate, len(counts)):
            if gating[gate] > highest:
                top, highest, second = gate, gating[gate], highest
            else:
                second = max(second, gating[gate])
        arm, best_cheaper = cheapest_reaching(upper, g * highest), -1.0
        for k in range(arm):
            best_cheaper = max(best_cheaper, upper[k])

        # Only this arm's bounds move, and a rise cannot unseat it.
        bar_of_others = g * (second if arm == top else highest)
        if best_cheaper >= bar_of_others:  # Its own bound is what keeps a cheaper arm out.
            pulls = _pulls_above(best_cheaper / g, counts[arm], sums[arm], side * width) if best_cheaper else 1
        else:
            pulls = _pulls_above(bar_of_others, counts[arm], sums[arm], width)
        used, left = _pull(rng, run, arm, pulls, used, left)
        stale = range(arm, arm + 1)
    return used


@compiled
def run_threshold(rng: Generator, run: Run, left: int, terms: Terms) -> int:
    """Play FT-UCB, in such blocks too."""
    (_, counts, sums, out), threshold, used = run, terms[2], 0
    while left and used < len(out):
        t = counts.sum() + 1
        width = math.sqrt(2 * math.log(t))
        log_return = math.log(NEVER)  # The log of the time at which a cheaper arm's bound grows back to the threshold.
        for arm in range(len(counts)):
            mean = sums[arm] / counts[arm]
            if mean + width / math.sqrt(counts[arm]) >= threshold:
                until_return = max(1, int(math.exp(log_return) * (1 - 1e-9)) - t)
                pulls = min(until_return, _pulls_above(threshold, counts[arm], sums[arm], width))
                break
            log_return = min(log_return, counts[arm] * (threshold - mean) ** 2 / 2)
        else:
            arm, pulls = int(rng.integers(0, len(counts))), 1
        used, left = _pull(rng, run, arm, pulls, used, left)
    return used


@compiled
def run_lucb(rng: Generator, run: Run, left: int, terms: Terms, delta: float) -> int:
    """Play CS-LUCB. Only the pulled arm's interval moves."""
    (_, counts, sums, out), used = run, 0
    low, high = all_intervals(counts * 1.0, sums / np.maximum(counts, 1), delta)
    while left and used < len(out):
        arm = lucb.choice(counts, low, high, terms)
        used, left = _pull(rng, run, arm, 1 + counts[arm] // GROWTH, used, left)
        low[arm], high[arm] = interval(float(counts[arm]), sums[arm] / counts[arm], len(counts), delta)
    return used


@compiled
def run_imed(rng: Generator, run: Run, left: int, terms: Terms, arms: imed.Arms, doubt: float) -> int:
    """Play CS-IMED, weighing again only the doubts that a block has touched."""
    (_, counts, sums, out), (weights, means, _), used = run, arms, 0
    lead, end = imed.find_lead(means, terms), counts.sum() + left
    doubts = np.full((len(counts), 3), np.nan)
    while left and used < len(out):
        arm = imed.choice(arms, lead, terms, doubt, end - left, doubts)
        used, left = _pull(rng, run, arm, 1 + counts[arm] // GROWTH, used, left)
        old_lead, old_mean = lead, means[arm]
        weights[arm], means[arm] = counts[arm], (sums[arm] + 0.5) / (counts[arm] + 1)
        lead = imed.find_lead(means, terms)
        everything = lead != old_lead or arm == lead[0] or arm == lead[1]
        for k in range(len(counts)):
            if everything or k == arm or doubts[k, 2] < max(old_mean, means[arm]):
                doubts[k, 0] = math.nan
    return used


@compiled
def tally(blocks: ndarray, counts: ndarray, checkpoints: ndarray, table: ndarray) -> None:
    """Add blocks to `counts`, and fill the row of `table` for each checkpoint that they pass."""
    t, row = counts.sum(), 0
    while row < len(checkpoints) and checkpoints[row] <= t:
        row += 1
    for index in range(len(blocks)):
        arm, pulls = blocks[index, 0], blocks[index, 1]
        while row < len(checkpoints) and checkpoints[row] <= t + pulls:
            for k in range(len(counts)):
                table[row, k] = counts[k]
            table[row, arm] += checkpoints[row] - t
            row += 1
        counts[arm] += pulls
        t += pulls
