"""CS-IMED, this project's own policy. It has no regret proof. Notebook 09 derives its index and measures it."""

import math

import numpy as np
from numpy import ndarray

from ._kernels import compiled, inlined
from .base import Block, Policy

GROWTH = 20  # A block adds a twentieth to the arm's pulls.
CAUTION = 5  # Extra weight on missing a better arm. It costs a little on typical instances, and helps the worst.
LEAST_PRICE = 0.01  # No pull counts as free, since its regret is only an estimate.


class CSIMED(Policy):
    """Pull the arm that looks optimal, unless a doubt about it is worth more than it costs to settle.

    It fits all three variants and needs no horizon. Costs count as shares of the dearest arm's, so their unit does
    not matter.
    """

    name = "cs-imed"

    def start(self) -> None:
        self.relative_costs = self.costs / (self.costs.max() or 1.0)

    def next_block(self) -> Block:
        fixed = getattr(self.constraint, "threshold", 0.0)
        arm = _choice(
            self.received, self.reward_sums, self.relative_costs, self.constraint.factor, self.first_gate, fixed
        )
        if arm < 0:
            return self.least_sent_below(1)  # type: ignore[return-value]
        return arm, 1 + int(self.received[arm]) // GROWTH


@compiled
def _divergence(p: float, q: float) -> float:
    q = min(max(q, 1e-300), 1 - 1e-16)
    return max(p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q)), 0.0)


@compiled
def _meeting_point(count: float, mean: float, gate_count: float, gate_mean: float, g: float) -> float:
    """The x that minimises count·d(mean, g·x) + gate_count·d(gate_mean, x): the smaller root of a quadratic."""
    a = g * (count + gate_count)
    b = count * (g + mean) + gate_count * (1 + g * gate_mean)
    c = count * mean + gate_count * gate_mean
    return 2 * c / (b + math.sqrt(max(b * b - 4 * a * c, 0.0)))


@inlined
def _refutation(counts: ndarray, means: ndarray, arm: int, gates: ndarray, g: float) -> tuple[float, float]:
    """The evidence that a cheaper arm is infeasible, and the level x to which the gates (best first) would fall."""
    pooled_count, pooled_sum, x = 0.0, 0.0, 0.0
    for gate in gates:
        if means[gate] <= x:
            break
        pooled_count, pooled_sum = pooled_count + counts[gate], pooled_sum + counts[gate] * means[gate]
        x = _meeting_point(counts[arm], means[arm], pooled_count, pooled_sum / pooled_count, g)
    evidence = counts[arm] * _divergence(means[arm], g * x)
    for gate in gates:
        if means[gate] <= x:
            break
        evidence += counts[gate] * _divergence(means[gate], x)
    return evidence, x


@compiled
def _index(evidence: float, count: int, price: float, stake: float) -> float:
    """The log of what settling a doubt would cost, over its chance of being true times its stake."""
    return evidence + math.log(math.sqrt(2 * math.pi * (1 + 2 * evidence)) * count * price / stake)


@compiled
def _choice(counts: ndarray, sums: ndarray, costs: ndarray, g: float, first_gate: int, fixed: float) -> int:
    """The arm to pull, or −1 while an arm has no reward. Without gates, the threshold is `fixed`."""
    if not counts.all():
        return -1
    means = (sums + 0.5) / (counts + 1)
    gates = first_gate + np.argsort(-means[first_gate:], kind="mergesort")
    threshold = g * means[gates[0]] if len(gates) else fixed
    leader = 0
    while leader < len(means) and means[leader] < threshold:
        leader += 1
    has_leader = leader < len(means)
    leader_cost = costs[leader] if has_leader else 2.0  # Without a leader, every arm counts as cheaper.
    prices = np.maximum(costs - leader_cost, 0) + np.maximum(threshold - means, 0) + LEAST_PRICE + 0.5 / np.sqrt(counts)
    chosen, lowest = leader, math.log(counts[leader]) if has_leader else math.inf

    for arm in range(leader):  # Might this cheaper arm be feasible?
        if costs[arm] == leader_cost:
            continue
        evidence, witness = counts[arm] * _divergence(means[arm], threshold), arm
        if len(gates):
            evidence, x = _refutation(counts, means, arm, gates, g)
            top = gates[0]
            if (
                top != leader
                and _divergence(means[top], x) / prices[top] > _divergence(means[arm], g * x) / prices[arm]
            ):
                witness = top
        index = _index(evidence, counts[witness], prices[witness], leader_cost - costs[arm])
        if index < lowest:
            chosen, lowest = witness, index

    for gate in gates:  # Might this gate lift the threshold above the leader?
        stake = CAUTION * min(1 / math.sqrt(counts[gate]), g - means[leader])
        if gate == leader or stake <= 0 or costs[gate] < leader_cost:  # A cheaper one is doubted above.
            continue
        x = _meeting_point(counts[leader], means[leader], counts[gate], means[gate], g)
        evidence = counts[leader] * _divergence(means[leader], g * x) + counts[gate] * _divergence(means[gate], x)
        index = _index(evidence, counts[gate], prices[gate], stake)
        if index < lowest:
            chosen, lowest = gate, index
    return chosen
