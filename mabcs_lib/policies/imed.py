"""CS-IMED, this project's policy of least regret. Notebook 09 builds it, proves its bound and measures it."""

import math

from numpy import ndarray

from ..checks import Block, real_number
from ..compiler import inlined
from ..confidence import GROWTH, LEAST_PRICE, cheapest_reaching, divergence, largest, threshold_given
from ..constraints import HOOKS, SLACK, VARIANTS, Terms
from .base import IndexPolicy

CAUTION = 5  # Extra weight on missing a better arm. It costs a little on most instances, and helps the worst.
THRIFT = 10  # A doubt must put at stake this many times what it costs to settle.
NEGLECT = 50  # A gate is neglected if the witness has this many times its score, R in notebook 09.

Arms = tuple[ndarray, ndarray, ndarray]  # Counts, means and costs.


class CSIMED(IndexPolicy):
    """CS-IMED, "cs-imed": pull the arm that looks optimal, unless a doubt about it is worth what it costs to settle.

    It fits all three variants and needs no horizon. Costs count as shares of the highest one, so their unit does
    not matter. The evidence against a cheaper arm is divided by the option `doubt`, 1.15 by default: more makes a bad
    run rarer, and 1 is off. `bounds.imed_bound` has its theorem.
    """

    name = "cs-imed"
    variants = VARIANTS
    _ignored_hooks = HOOKS  # It knows only g = 1 − α.

    def start(self, doubt: float = 1.15) -> None:
        self.doubt = real_number("doubt", doubt, low=1)
        self.relative_costs = self.costs / (self.costs.max() or 1.0)

    def estimates(self) -> ndarray:
        return (self.reward_sums + 0.5) / (self.received + 1)

    def choose(self, counts: ndarray, means: ndarray) -> Block:
        arms = (counts, means, self.relative_costs)
        arm = choice(arms, self._terms, self.doubt, self.received.sum())
        return arm, 1 + int(self.received[arm]) // GROWTH


@inlined
def choice(arms: Arms, terms: Terms, doubt: float, t: int) -> int:
    """The arm to pull: the witness of the doubt of lowest index, or the leader if no index is below ln t.

    The *leader* is the arm that looks optimal. A *doubt* is a way in which it may not be: it sets one arm against
    another, and its *witness* is the one of the two that gathers evidence more cheaply. Its *index* is low while there
    is little evidence against it, and much at stake. An arm's *price* is its estimated regret a pull.
    """
    counts, means, costs = arms
    g, first_gate, _ = terms
    best = largest(means[first_gate:])
    threshold = threshold_given(terms, best)
    top = first_gate + cheapest_reaching(means[first_gate:], best)  # The best gate, or K if there is none.
    leader = cheapest_reaching(means, threshold - SLACK)  # The arm that looks optimal, or K if none looks feasible.
    has_leader = leader < len(means)
    has_gates = top < len(means)
    leader_cost = costs[leader] if has_leader else 2.0  # Without a leader, every arm counts as cheaper.

    def price(arm: int) -> float:
        return max(costs[arm] - leader_cost, 0) + max(threshold - means[arm], 0) + LEAST_PRICE

    chosen = leader
    doubted = leader
    lowest = math.log(t) if has_leader else math.inf
    for arm in range(len(means)):
        if arm < leader:  # Might this cheaper arm be feasible?
            other = top if has_gates else arm
            evidence = _evidence(arms, arm, top, g) if has_gates else counts[arm] * divergence(means[arm], threshold)
            evidence /= doubt
            stake = leader_cost - costs[arm] + LEAST_PRICE
        elif arm > leader and arm >= first_gate and means[leader] < g:  # Might this gate lift the threshold too high?
            other = leader
            evidence = _evidence(arms, leader, arm, g)
            stake = CAUTION * min(1 / math.sqrt(counts[arm]), g - means[leader])
        else:
            continue
        is_own_witness = counts[arm] * math.sqrt(price(arm)) <= counts[other] * math.sqrt(price(other))
        witness = arm if is_own_witness else other
        index = evidence + math.log(THRIFT * counts[witness] * price(witness) / stake)
        if index < lowest:
            lowest = index
            chosen = witness
            doubted = arm
    if doubted < leader:  # That doubt was measured against the top gate, which may not be the best one.
        return _stand_in(arms, chosen, top, first_gate)
    return chosen


@inlined
def _evidence(arms: Arms, arm: int, gate: int, g: float) -> float:
    """V, the evidence that an arm is not exactly at the threshold that a gate sets.

    If it were, the gate would have some mean x, and the arm g·x. V is the evidence against the likeliest such x.
    """
    counts, means, _ = arms
    # That x is the smaller root of a·x² − b·x + c.
    a = g * (counts[arm] + counts[gate])
    b = counts[arm] * (g + means[arm]) + counts[gate] * (1 + g * means[gate])
    c = counts[arm] * means[arm] + counts[gate] * means[gate]
    x = 2 * c / (b + math.sqrt(max(b * b - 4 * a * c, 0.0)))
    return counts[arm] * divergence(means[arm], g * x) + counts[gate] * divergence(means[gate], x)


@inlined
def _stand_in(arms: Arms, witness: int, top: int, first_gate: int) -> int:
    """The witness, unless a neglected gate might be better than the top one. Scores are in logarithms here."""
    counts, means, _ = arms
    chosen = witness
    least = math.log(counts[witness] / NEGLECT)
    for gate in range(first_gate, len(means)):
        score = math.log(counts[gate]) + counts[gate] * divergence(means[gate], means[top])
        if score < least:
            least = score
            chosen = gate
    return chosen
