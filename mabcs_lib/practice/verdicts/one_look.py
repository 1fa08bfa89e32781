"""The one-look loss: an exact bound for an evaluation whose size was fixed beforehand (Gaffke, 2005).

R is a random ratio of an arm's score to a gate's, and the loss is 1 minus a low quantile of R. Draws are too noisy so
far out, so a *tail*, the function g ↦ P(R ≤ g), is worked out by integration.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from numpy import ndarray
from scipy.optimize import brentq
from scipy.special import betainc, betaincinv, expit, ndtr, softmax

from .proofs import Tasks

Tail = Callable[[float], float]

NEARLY_ZERO = 1e-9
BINS = 128  # Tasks whose terms differ by under 2% count as equal, which moves a loss by less than 0.0001.
ACROSS = -expit(np.linspace(-12, 8, 81))  # Where the path of integration may cross the real axis, from 0 to −1.
ALONG = np.linspace(0, 8, 161)  # Its heights are the sinh of these, so that they crowd where the integrand is large.
DEVIATIONS = np.linspace(-7, 7, 561)  # A gate's Beta law is taken at the quantiles of these normal scores.


def one_look_loss(tails: Iterable[Tail], risk: float, worst: float) -> float:
    """The largest loss that any gate's tail allows at this risk, from 0 to the `worst` loss."""
    floor = max(1 - worst, NEARLY_ZERO)
    g = 1.0  # The ratio that every gate so far allows.
    for tail in tails:
        if tail(g) > risk:
            if tail(floor) >= risk:
                return worst
            g = brentq(lambda ratio, tail: tail(ratio) - risk, floor, g, (tail,), xtol=1e-7)
    return 1 - g


def paired_tails(tasks: Tasks, arm: int, gates: ndarray, risk: float) -> Iterator[Tail]:
    """R = Σ a·E / (Σ b·E + E₀), with rewards a and b on the shared tasks, and Exp(1) weights E."""
    own = tasks.of_arm(arm)
    for gate in gates:
        other = tasks.of_arm(gate)
        is_shared = np.isfinite(own + other)
        # One more task, which the arm failed and the gate passed.
        yield partial(_paired_tail, np.append(own[is_shared], 0), np.append(other[is_shared], 1), risk)


def _paired_tail(own: ndarray, other: ndarray, risk: float, g: float) -> float:
    """P(Σ c·E ≤ 0) for c = a/g − b, from the sum's moment function M(s) = 1 / Π(1 − s·c). Exact near `risk`."""
    terms = own / g - other
    if terms.sum() <= 0:  # The sum's mean is on the wrong side, so the chance is no tail's.
        return 1.0
    bins = (BINS * np.log(2 + terms)).astype(int)
    counts = np.bincount(bins)
    sums = np.bincount(bins, terms)[counts > 0]
    counts = counts[counts > 0]
    c = sums / counts  # The mean term of each bin that has any.

    def integrand(s: ndarray) -> ndarray:
        """The logarithm of M(s) / −s."""
        return -np.log(1 - np.outer(s, c)) @ counts - np.log(-s)

    on_axis = integrand(ACROSS)
    x = ACROSS[on_axis.argmin()]
    chernoff = -x * math.exp(on_axis.min())  # A quick upper bound, which settles most gates.
    if chernoff < risk:
        return chernoff
    width = -x * (1 + x)
    heights = np.exp(integrand(x + 1j * width * np.sinh(ALONG))).real
    return np.trapezoid(heights * width * np.cosh(ALONG), ALONG) / math.pi


def unpaired_tails(trials: ndarray, means: ndarray, arm: int, gates: ndarray) -> Iterator[Tail]:
    """R = Beta(x, n − x + 1) / Beta(y + 1, m − y), from reward sums x and y in n and m trials."""
    passed = np.maximum(trials * means, NEARLY_ZERO)
    failed = np.maximum(trials - passed, NEARLY_ZERO)
    # Gates come best first, and one with a lower mean than another matters only if it has fewer trials.
    fewest_so_far = np.minimum.accumulate(trials[gates])
    _, places = np.unique(fewest_so_far, return_index=True)  # Where that falls.
    for gate in gates[places]:
        scores = betaincinv(passed[gate] + 1, failed[gate], ndtr(DEVIATIONS))
        yield partial(_unpaired_tail, passed[arm], failed[arm] + 1, scores)


def _unpaired_tail(a: float, b: float, scores: ndarray, g: float) -> float:
    """P(Beta(a, b) ≤ g·score), averaged over the gate's `scores`, which are those at `DEVIATIONS`."""
    normal_weights = softmax(-(DEVIATIONS**2) / 2)
    return betainc(a, b, g * scores) @ normal_weights
