"""A compiled loop that follows the rule of CS-TS exactly while skipping most posterior draws.

For an epoch, each arm gets a window, such that one leader wins whenever every draw is inside its window. A Beta
density is log-concave, so the tangent to its log at a window's edge is an envelope of the tail beyond. An arm's alarm
rings at the rate of its envelopes' mass. A ring proposes a point under an envelope and keeps it if it is under the
density too, which gives a draw outside the window with exactly the right probability and law. Between rings the
leader is pulled with no draw at all, and at a ring only the arms that could change the choice are drawn.
"""

import math
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from ..compiler import compiled, inlined
from ..confidence import cheapest_reaching, largest
from .loops import NEVER

RINGS_PER_EPOCH = 500
ALWAYS_DRAWN = 0.6  # An arm whose alarm would ring more often than this is simply drawn at every pull.
WIDEST = 5.0  # Deviations from the mean to a window's edge, at most. Narrow windows save draws at a ring.

ArmState = Any  # One NumPy record with these fields, which a type checker cannot see:
FIELDS = [
    ("a", float),  # The posterior is Beta(a, b),
    ("b", float),
    ("log_scale", float),  # and this is the log of its constant, or NaN until that is needed.
    ("floor", float),  # The window.
    ("ceiling", float),
    ("low_mass", float),  # The envelope of the tail below the window,
    ("low_slope", float),
    ("high_mass", float),  # and of the tail above it.
    ("high_slope", float),
    ("wait", float),  # The scale of the time between rings; 0 if the arm is drawn at every pull.
    ("budget", np.int64),  # Pulls until the envelopes need renewing.
    ("alarm", np.int64),  # The time of the next ring.
    ("drawn_at", np.int64),  # The time of the arm's latest draw.
]
ARM_STATE = np.dtype((np.record, FIELDS))  # As a record, its fields are attributes even without Numba.


@compiled
def _log_scale(a: float, b: float) -> float:
    """The log of the constant in the density of Beta(a, b)."""
    return math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)


@compiled
def _density(x: float, a: float, b: float, log_scale: float) -> float:
    """The density of Beta(a, b) at x."""
    return math.exp(log_scale + (a - 1) * math.log(x) + (b - 1) * math.log(1 - x))


@compiled
def _envelope(edge: float, a: float, b: float) -> tuple[float, float]:
    """The mass and log-slope of the tangent envelope of Beta(a, b) from `edge` to 1; mass 1 if `edge` is in the bulk.

    Past the mean it also covers every smaller a and larger b, so one envelope serves for many pulls.
    """
    if edge >= 1:
        return 0.0, 1.0
    if edge <= a / (a + b):
        return 1.0, 1.0
    slope = (a - 1) / edge - (b - 1) / (1 - edge) + 1e-9  # Raised a hair, which keeps it an envelope and avoids 0.
    return _density(edge, a, b, _log_scale(a, b)) * math.expm1(slope * (1 - edge)) / slope, slope


@compiled
def _plan_windows(arms: ndarray, g: float) -> int:
    """Choose a leader, and windows inside which it wins.

    It wins if its draw is above `level`, no other is above level/g, a witness is above `bar`, and every cheaper arm is
    below g·bar. Any two such numbers are correct; these aim to make rings rare.
    """
    mean = np.empty(len(arms))
    spread = np.empty(len(arms))
    for k, arm in enumerate(arms):
        size = arm.a + arm.b
        mean[k] = arm.a / size
        spread[k] = math.sqrt(mean[k] * (1 - mean[k]) / (size + 1))
    leader = cheapest_reaching(mean, g * largest(mean))
    witness = leader  # The arm that is surest to be high, and so to keep the cheaper arms out.
    for k in range(leader, len(arms)):
        if mean[k] - 2 * spread[k] > mean[witness] - 2 * spread[witness]:
            witness = k
    room = WIDEST  # The deviations that the witness and each cheaper arm can both move before they meet.
    for k in range(leader):
        room = min(room, (g * mean[witness] - mean[k]) / (g * spread[witness] + spread[k]))
    level = min(g, mean[leader] - 4 * spread[leader])
    bar = mean[witness] - max(room, 1.0) * spread[witness]
    for k, arm in enumerate(arms):
        needed_floor = max(level if k == leader else 0.0, bar if k == witness else 0.0)
        needed_ceiling = 1.0 if k == leader else level / g
        if k < leader:
            needed_ceiling = min(needed_ceiling, g * bar)
        arm.floor = max(needed_floor, mean[k] - WIDEST * spread[k])
        arm.ceiling = min(needed_ceiling, mean[k] + WIDEST * spread[k], 1.0)
    return leader


@inlined
def _set_alarm(rng: Generator, arm: ArmState, t: int) -> None:
    """Draw the time of the arm's next ring, from t on."""
    arm.alarm = t
    if arm.wait:
        arm.alarm += int(min(rng.standard_exponential() * arm.wait, NEVER))


@inlined
def _renew_envelopes(rng: Generator, arm: ArmState, t: int) -> None:
    """Cover the arm's next few pulls, whether all succeed or all fail. The lower tail is an upper tail, mirrored."""
    size = arm.a + arm.b
    mean = arm.a / size
    to_nearer_edge = min(mean - arm.floor, arm.ceiling - mean)
    arm.budget = max(0, int(size * to_nearer_edge / 6))  # So many pulls move the mean at most a sixth of the way.
    arm.low_mass, arm.low_slope = _envelope(1 - arm.floor, arm.b + arm.budget, arm.a)
    arm.high_mass, arm.high_slope = _envelope(arm.ceiling, arm.a + arm.budget, arm.b)
    rate = arm.low_mass + arm.high_mass
    arm.wait = 0.0 if rate > ALWAYS_DRAWN else -1 / math.log1p(-max(rate, 1e-300))
    _set_alarm(rng, arm, t)


@inlined
def _draw_at_ring(rng: Generator, arm: ArmState) -> float:
    """The arm's draw, or −1 if it is somewhere inside the window after all."""
    if arm.wait == 0:
        return rng.beta(arm.a, arm.b)
    # Choose a tail by its envelope's mass.
    low = rng.random() * (arm.low_mass + arm.high_mass) < arm.low_mass
    edge = 1 - arm.floor if low else arm.ceiling
    mass = arm.low_mass if low else arm.high_mass
    slope = arm.low_slope if low else arm.high_slope
    # Propose a point under that envelope, by inverting its distribution function.
    growth = math.expm1(slope * (1 - edge))
    rise = rng.random() * growth
    x = edge + math.log1p(rise) / slope
    height = mass * slope * (1 + rise) / growth  # Of the envelope at x.
    x = 1 - x if low else x
    # Keep the point if it is under the density too.
    if math.isnan(arm.log_scale):
        arm.log_scale = _log_scale(arm.a, arm.b)
    return x if rng.random() * height < _density(x, arm.a, arm.b, arm.log_scale) else -1.0


@inlined
def _draw_inside(rng: Generator, arm: ArmState, t: int) -> float:
    """A draw from the posterior, given that it is inside the window."""
    arm.drawn_at = t
    while True:
        x = rng.beta(arm.a, arm.b)
        if arm.floor <= x <= arm.ceiling:
            return x


@inlined
def _choice_at_ring(rng: Generator, arms: ndarray, draws: ndarray, t: int, g: float, leader: int) -> int:
    """Decide one pull. An arm's floor stands in for its draw wherever the exact value could not matter."""
    is_any_outside = False
    for k, arm in enumerate(arms):  # Draw the arms whose alarms ring.
        draws[k] = arm.floor
        if arm.alarm == t:
            x = _draw_at_ring(rng, arm)
            _set_alarm(rng, arm, t + 1)
            if x >= 0:
                draws[k] = x
                arm.drawn_at = t
                is_any_outside = True
    if not is_any_outside:
        return leader
    top = largest(draws)
    for k, arm in enumerate(arms):  # Draw the arms that may be higher still.
        if arm.ceiling > top and arm.drawn_at < t:
            draws[k] = _draw_inside(rng, arm, t)
            top = max(top, draws[k])
    for k, arm in enumerate(arms):  # Find the first feasible arm, drawing those whose windows leave it open.
        if draws[k] < g * top <= arm.ceiling and arm.drawn_at < t:
            draws[k] = _draw_inside(rng, arm, t)
        if draws[k] >= g * top:
            break  # At the arm that drew `top`, if not before.
    return k


@inlined
def _successes(rng: Generator, pulls: int, mean: float) -> int:
    """How many of so many pulls succeed."""
    if pulls > 16:
        return rng.binomial(pulls, mean)
    won = 0
    for _ in range(pulls):  # Quicker than a binomial, for a few.
        won += rng.random() < mean
    return won


@compiled
def run(out: ndarray, left: int, rng: Generator, means: ndarray, counts: ndarray, wins: ndarray, g: float) -> int:
    """Play CS-TS, like the others in `loops`. Under any law, a pull is a success with probability `means[k]`."""
    arms: ndarray = np.empty(len(means), ARM_STATE)
    draws = np.empty(len(means))
    for k, arm in enumerate(arms):
        arm.a = 1 + wins[k]
        arm.b = 1 + counts[k] - wins[k]
        arm.log_scale = math.nan  # Worked out only when it is needed.
        arm.drawn_at = -1
    start = counts.sum()
    t = start
    used = 0
    rings = 0  # In this epoch.
    epoch_end = 0
    leader = 0
    while t < start + left and used < len(out):
        if t >= epoch_end or rings == RINGS_PER_EPOCH:
            leader = _plan_windows(arms, g)
            rings = 0
            epoch_end = t + t // 8 + 16  # Windows are planned again when the run has grown by an eighth.
            for arm in arms:
                _renew_envelopes(rng, arm, t)
        # Pull the leader until its budget is spent or an alarm rings.
        chosen = leader
        pulls = min(max(arms[leader].budget, 0) + 1, start + left - t)
        for arm in arms:
            pulls = min(pulls, arm.alarm - t)
        if pulls == 0:
            chosen = _choice_at_ring(rng, arms, draws, t, g, leader)
            pulls = 1
            rings += 1

        won = _successes(rng, pulls, means[chosen])
        counts[chosen] += pulls
        wins[chosen] += won
        out[used, 0] = chosen
        out[used, 1] = pulls
        used += 1
        t += pulls
        arm = arms[chosen]
        arm.a += won
        arm.b += pulls - won
        arm.log_scale = math.nan
        arm.budget -= pulls
        if arm.budget < 0 and arm.wait:
            _renew_envelopes(rng, arm, t)
    return used
