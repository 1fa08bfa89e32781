"""Compiled loops that play a policy against simulated rewards. The tests hold each to its rule, pull for pull.

A `run_*` function writes its blocks into `out`, a row of (arm, pulls) each, and returns their number when `left`
pulls are made or `out` is full, so that Python can take an interrupt.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy import ndarray
from numpy.random import Generator

from ..compiler import compiled, inlined
from ..confidence import GROWTH, all_intervals, cheapest_reaching, interval, largest, next_to_pull
from ..constraints import Terms
from ..instance import Law
from ..policies import imed
from ..policies.custom import Seen

NEVER = 2**60


class Run(NamedTuple):
    """What every loop works on."""

    law: Law
    counts: ndarray
    sums: ndarray
    out: ndarray


@inlined
def draw_sum(rng: Generator, law: Law, arm: int, pulls: int) -> float:
    """The sum of `pulls` rewards: one by one if they are few, else by a binomial for each value."""
    values, cumulative, starts, widest = law
    total = 0.0
    start = starts[arm]
    if pulls < 2 * widest:
        own = cumulative[start : starts[arm + 1]]
        for _ in range(pulls):
            total += values[start + np.searchsorted(own, rng.random(), "right")]
        return total
    below = 0.0
    while cumulative[start] < 1:
        count = rng.binomial(pulls, (cumulative[start] - below) / (1 - below))
        total += count * values[start]
        pulls -= count
        below = cumulative[start]
        start += 1
    return total + pulls * values[start]


@inlined
def _pull(rng: Generator, run: Run, arm: int, pulls: int, used: int, left: int) -> tuple[int, int]:
    """Play a block, and return the new `used` and `left`."""
    pulls = min(pulls, left)
    run.sums[arm] += draw_sum(rng, run.law, arm, pulls)
    run.counts[arm] += pulls
    run.out[used, 0] = arm
    run.out[used, 1] = pulls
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
    _, counts, sums, out = run
    g, first_gate, _ = terms
    upper = np.empty(len(counts))
    gating = np.empty(len(counts))  # The bound by which each arm sets the threshold.
    stale = range(len(counts))  # The arms whose bounds have moved.
    used = 0
    while left and used < len(out):
        for k in stale:
            mean = sums[k] / counts[k]
            radius = width / math.sqrt(counts[k])
            upper[k] = min(mean + radius, 1.0)
            gating[k] = min(max(mean + side * radius, 0.0), 1.0)
        top = -1  # The gate with the highest bound.
        highest = second = 0.0
        for gate in range(first_gate, len(counts)):
            if gating[gate] > highest:
                top = gate
                second = highest
                highest = gating[gate]
            else:
                second = max(second, gating[gate])
        arm = cheapest_reaching(upper, g * highest)
        best_cheaper = largest(upper[:arm]) if arm else -1.0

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
    _, counts, sums, out = run
    threshold = terms.fixed
    used = 0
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
            arm = int(rng.integers(0, len(counts)))
            pulls = 1
        used, left = _pull(rng, run, arm, pulls, used, left)
    return used


@compiled
def run_lucb(rng: Generator, run: Run, left: int, terms: Terms, delta: float) -> int:
    """Play CS-LUCB. Only the pulled arm's interval moves."""
    _, counts, sums, out = run
    used = 0
    low, high = all_intervals(counts * 1.0, sums / np.maximum(counts, 1), delta)
    while left and used < len(out):
        arm = next_to_pull(counts, low, high, terms)
        used, left = _pull(rng, run, arm, 1 + counts[arm] // GROWTH, used, left)
        low[arm], high[arm] = interval(float(counts[arm]), sums[arm] / counts[arm], len(counts), delta)
    return used


@compiled
def run_imed(rng: Generator, run: Run, left: int, terms: Terms, arms: imed.Arms, doubt: float) -> int:
    """Play CS-IMED. `arms` has what its rule is shown."""
    _, counts, sums, out = run
    shown_counts, means, _ = arms
    used = 0
    end = counts.sum() + left
    while left and used < len(out):
        arm = imed.choice(arms, terms, doubt, end - left)
        used, left = _pull(rng, run, arm, 1 + counts[arm] // GROWTH, used, left)
        shown_counts[arm] = counts[arm]
        means[arm] = (sums[arm] + 0.5) / (counts[arm] + 1)
    return used


@njit(error_model="numpy")  # Compiled anew for each function, so there is nothing to keep on disk.
def run_function(
    rng: Generator, run: Run, left: int, function: Any, seen: Seen, arms: tuple[ndarray, ndarray, ndarray], arm: int
) -> tuple[int, int]:
    """Play a reader's function pull by pull, from its first choice `arm`. It stops early at a choice that is no arm.

    `arms` has the counts and the means, which `seen` shows, and the true means. Returns its last choice too.
    """
    counts, means, true_means = arms
    used = 0
    while 0 <= arm < len(counts):
        if seen.sigma:
            run.sums[arm] += rng.normal(true_means[arm], seen.sigma)
        else:
            run.sums[arm] += draw_sum(rng, run.law, arm, 1)
        run.counts[arm] += 1
        counts[arm] += 1
        means[arm] = run.sums[arm] / counts[arm]
        run.out[used, 0] = arm
        run.out[used, 1] = 1
        used += 1
        if used == min(left, len(run.out)):
            break
        now = Seen(seen.counts, seen.means, seen.costs, seen.t + used, *seen[4:])  # Numba has no `_replace`.
        arm = int(function(now, rng))  # With a path that has no return, its type would be an int or None.
    return used, arm


@compiled
def tally(blocks: ndarray, counts: ndarray, checkpoints: ndarray, table: ndarray) -> None:
    """Add blocks to `counts`, and fill the row of `table` for each checkpoint that they pass."""
    t = counts.sum()
    row = (checkpoints <= t).sum()
    for index in range(len(blocks)):
        arm, pulls = blocks[index, 0], blocks[index, 1]
        while row < len(checkpoints) and checkpoints[row] <= t + pulls:
            for k, count in enumerate(counts):
                table[row, k] = count
            table[row, arm] += checkpoints[row] - t
            row += 1
        counts[arm] += pulls
        t += pulls
