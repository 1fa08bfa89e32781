"""The policies as plain loops, one pull an iteration, written from their definitions and not from the library.

They are what the shortcuts are tested against, and what the benchmark's ratios refer to. Arms are in cost order.
"""

import math

import numba
import numpy as np
from scipy.optimize import minimize_scalar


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


def coin_divergence(p, q):
    return sum(a * math.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def imed_arm(counts, sums, costs, gates, g, fixed, doubt):
    """The next arm of CS-IMED, as notebook 09 defines it. Every minimum over x is a numerical search."""
    if not counts.all():
        return int(np.argmin(counts))
    d, m, costs = coin_divergence, (sums + 0.5) / (counts + 1), costs / costs.max()
    top = max(gates, key=lambda j: m[j], default=None)
    threshold = g * m[top] if gates else fixed
    leader = next((k for k in range(len(m)) if m[k] >= threshold - 1e-12), len(m))
    leader_cost = [*costs, 2][leader]
    prices = np.maximum(costs - leader_cost, 0) + np.maximum(threshold - m, 0) + 0.01

    def apart(i, j):
        def evidence(x):
            return counts[i] * d(m[i], g * x) + counts[j] * d(m[j], x)

        return minimize_scalar(evidence, bounds=(1e-12, 1 - 1e-12), options={"xatol": 1e-13}).fun

    def weigh(sides, evidence, stake):
        witness = min(sides, key=lambda k: counts[k] * math.sqrt(prices[k]))
        return evidence + math.log(10 * counts[witness] * prices[witness] / stake), sides[0], witness

    doubts = [(math.log(counts.sum()), len(m), leader)] if leader < len(m) else []
    for k in range(leader):
        evidence = apart(k, top) if gates else counts[k] * d(m[k], fixed)
        doubts.append(weigh([k, top] if gates else [k], evidence / doubt, leader_cost - costs[k] + 0.01))
    for k in gates:
        if k > leader and m[leader] < g:
            doubts.append(weigh([k, leader], apart(leader, k), 5 * min(1 / math.sqrt(counts[k]), g - m[leader])))
    _, doubted, witness = min(doubts)
    if doubted < leader and gates:
        score, gate = min((counts[j] * math.exp(min(counts[j] * d(m[j], m[top]), 700)), j) for j in gates)
        if score < counts[witness] / 50:
            return gate
    return witness


def interval(count, mean, arms, delta):
    """By bisection."""

    def end(outside):
        inside = mean
        for _ in range(45):
            p = (inside + outside) / 2
            is_in = p == mean or count * coin_divergence(mean, p) <= math.log(2 * arms * math.sqrt(count) / delta)
            inside, outside = (p, outside) if is_in else (inside, p)
        return inside

    return (end(0), end(1)) if count else (0, 1)


def lucb_arm(counts, sums, gates, g, fixed, delta):
    """The next arm of CS-LUCB."""
    low, high = np.transpose(
        [interval(n, s / max(n, 1), len(counts), delta) for n, s in zip(counts, sums, strict=True)]
    )
    bar = g * low[gates].max() if gates else fixed
    candidate = next((k for k in range(len(counts)) if high[k] >= bar), None)
    if candidate is None:
        return int(high.argmax())
    rival = max((j for j in gates if j != candidate), key=lambda j: high[j], default=None)
    if rival is None or low[candidate] >= g * high[rival]:
        return candidate
    return rival if counts[rival] < counts[candidate] else candidate
