"""Compiled loops that play a policy against simulated rewards. The tests hold each to its rule, pull for pull.

A `run_*` function writes its blocks into `out`, a row of (arm, pulls) each, and returns their number when `left`
pulls are made or `out` is full, so that Python can take an interrupt.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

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

NEVER = 2**60  # More pulls than any run has.


class Run(NamedTuple):
    """What every loop works on."""

    law: Law
    counts: ndarray  # Each arm's pulls,
    sums: ndarray  # and the sum of their rewards.
    out: ndarray


@inlined
def draw_sum(rng: Generator, law: Law, arm: int, pulls: int) -> float:
    """The sum of `pulls` rewards: one by one if they are few, else by a binomial for each value."""
    values, cumulative, starts, widest = law
    total = 0.0
    place = starts[arm]  # That of the arm's first value.
    if pulls < 2 * widest:
        own = cumulative[place : starts[arm + 1]]
        for _ in range(pulls):
            total += values[place + np.searchsorted(own, rng.random(), "right")]
        return total
    # Value by value, draw how many of the remaining pulls return it. The last value gets all that are left.
    chance_of_earlier = 0.0
    while cumulative[place] < 1:
        chance_given_no_earlier = (cumulative[place] - chance_of_earlier) / (1 - chance_of_earlier)
        count = rng.binomial(pulls, chance_given_no_earlier)
        total += count * values[place]
        pulls -= count
        chance_of_earlier = cumulative[place]
        place += 1
    return total + pulls * values[place]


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
    # Setting that bound equal to the level gives a quadratic equation in √n.
    root_n = (width + math.sqrt(width**2 + 4 * total * level)) / (2 * level)
    last_count = int(min(root_n**2 * (1 - 1e-12), NEVER))  # A little low, so that rounding never adds a pull.
    return max(1, last_count - count + 1)


@inlined
def _top_two(bounds: ndarray, first_gate: int) -> tuple[int, float, float]:
    """The gate with the highest bound (−1 if all are 0), that bound, and the second highest."""
    top = -1
    highest = 0.0
    second = 0.0
    for gate in range(first_gate, len(bounds)):
        if bounds[gate] > highest:
            top = gate
            second = highest
            highest = bounds[gate]
        else:
            second = max(second, bounds[gate])
    return top, highest, second


@compiled
def run_confidence(rng: Generator, run: Run, left: int, terms: Terms, width: float, against_lower_bounds: bool) -> int:
    """Play CS-UCB, or CS-ETC, in blocks within which no rewards could change the choice.

    Both pull the first arm whose upper bound reaches g times the highest bound of a gate. For CS-UCB that is the gate's
    upper bound, and CS-ETC plays `against_lower_bounds`. An arm's radius is `width` / √n.
    """
    _, counts, sums, out = run
    g, first_gate, _ = terms
    upper = np.empty(len(counts))
    gating = np.empty(len(counts))  # The bound by which each arm sets the threshold.
    gating_width = -width if against_lower_bounds else width
    stale = range(len(counts))  # The arms whose bounds have moved.
    used = 0
    while left and used < len(out):
        for k in stale:
            mean = sums[k] / counts[k]
            radius = width / math.sqrt(counts[k])
            upper[k] = min(mean + radius, 1.0)
            gating[k] = max(mean - radius, 0.0) if against_lower_bounds else upper[k]
        top, highest, second = _top_two(gating, first_gate)
        arm = cheapest_reaching(upper, g * highest)
        best_cheaper = largest(upper[:arm]) if arm else -1.0

        # Only this arm's bounds move, and a rise cannot unseat it.
        bar_of_others = g * (second if arm == top else highest)
        if best_cheaper < bar_of_others:  # The other gates keep the cheaper arms out, so it need only stay feasible.
            pulls = _pulls_above(bar_of_others, counts[arm], sums[arm], width)
        elif best_cheaper > 0:  # Its own bound, as a gate, is what keeps a cheaper arm out.
            pulls = _pulls_above(best_cheaper / g, counts[arm], sums[arm], gating_width)
        else:
            pulls = 1
        used, left = _pull(rng, run, arm, pulls, used, left)
        stale = range(arm, arm + 1)
    return used


@compiled
def run_threshold(rng: Generator, run: Run, left: int, terms: Terms) -> int:
    """Play FT-UCB, in blocks within which no rewards could change the choice.

    Its radii grow with the time t, so a block also ends before a cheaper arm's bound is back at the threshold.
    """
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
        else:  # No arm's bound reaches the threshold.
            arm = int(rng.integers(0, len(counts)))
            pulls = 1
        used, left = _pull(rng, run, arm, pulls, used, left)
    return used


@compiled
def run_lucb(rng: Generator, run: Run, left: int, terms: Terms, delta: float) -> int:
    """Play CS-LUCB. Only the pulled arm's interval moves."""
    _, counts, sums, out = run
    used = 0
    low, high = all_intervals(counts.astype(np.float64), sums / np.maximum(counts, 1), delta)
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
    horizon = counts.sum() + left
    while left and used < len(out):
        t = horizon - left
        arm = imed.choice(arms, terms, doubt, t)
        used, left = _pull(rng, run, arm, 1 + counts[arm] // GROWTH, used, left)
        shown_counts[arm] = counts[arm]
        means[arm] = (sums[arm] + 0.5) / (counts[arm] + 1)
    return used


@njit(error_model="numpy")  # Compiled anew for each function, so there is nothing to keep on disk.
def run_function(
    rng: Generator,
    run: Run,
    left: int,
    function: Callable[[Seen, Generator], int],
    seen: Seen,
    writable: tuple[ndarray, ndarray],
    true_means: ndarray,
    arm: int,
) -> tuple[int, int]:
    """Play a reader's function pull by pull, from its first choice `arm`. It stops early at a choice that is no arm.

    `writable` has the counts and the means, of which `seen` holds read-only views. Returns its last choice too.
    """
    counts, means = writable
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
    row = (checkpoints <= t).sum()  # The first checkpoint that is still to come.
    for index in range(len(blocks)):
        arm = blocks[index, 0]
        pulls = blocks[index, 1]
        while row < len(checkpoints) and checkpoints[row] <= t + pulls:
            for k, count in enumerate(counts):
                table[row, k] = count
            table[row, arm] += checkpoints[row] - t
            row += 1
        counts[arm] += pulls
        t += pulls
