"""A verdict in plain words: which arm to use now, and how sure that is."""

import math
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from ...constraints import KnownReference, best_looking
from ...files.headers import Spelling, as_keywords
from ...files.names import listed

if TYPE_CHECKING:
    from .verdict import Verdict


def paragraphs(verdict: "Verdict", spell: Spelling = as_keywords) -> list[str]:
    """See `Verdict.paragraphs`. `spell` writes the columns that the reader should name."""
    if verdict.withheld:
        causes = sorted(verdict.concerns, key=lambda caveat: not caveat.withholds)
        first, *others = (caveat.worded(spell) for caveat in causes)
        return [f"The verdict is withheld. {first}", *map("Caveat: {}".format, others), advice(verdict)]
    parts = [advice(verdict), _safety(verdict), _cheaper(verdict), _next_step(verdict)]
    parts += [f"Caveat: {caveat.worded(spell)}" for caveat in verdict.concerns]
    if verdict.origin and verdict.origin.has_evidence:
        parts.append("Loaded evidence is not compared task by task, so an evaluation's own verdict may be surer.")
    return [part for part in parts if part]


def advice(verdict: "Verdict") -> str:
    """What to use, and what that saves."""
    chosen = verdict.position
    if verdict.withheld:
        return "No switch is advised. See to that first, and then decide again."
    if chosen is None:
        can_judge = verdict.threshold >= 0 and verdict.is_tried.any()
        return "No arm looks good enough." if can_judge else "There is no reward yet to judge by."
    if not verdict.is_tried[chosen]:
        return f"Use {verdict.arm}: no cheaper arm is on offer."
    if verdict.threshold < 0:
        return f"Use {verdict.arm}: it is good enough, however good the reference is."
    best = best_looking(verdict.means, verdict.is_tried)
    twin = best_looking(verdict.means, verdict.is_tried & (verdict.costs == verdict.costs[chosen]))
    style = _telling_apart([1, verdict.threshold, *verdict.means[[chosen, best, twin]]])
    words = f"Use {verdict.arm}: its mean is {verdict.means[chosen]:{style}}"
    words += f", against a threshold of {verdict.threshold:{style}}."

    usual = len(verdict.arms) - 1 if isinstance(verdict.constraint, KnownReference) else best
    if verdict.costs[usual] > verdict.costs[chosen]:
        saving = 1 - verdict.costs[chosen] / verdict.costs[usual]
        saving = min(saving, 0.999) if verdict.costs[chosen] else saving  # Only a free arm saves 100%.
        words += f" It costs {saving:.1%} less than {verdict.arms[usual]}, {_yardstick(verdict)}."
    if verdict.means[twin] > verdict.means[chosen]:
        words += f" {verdict.arms[twin]} costs the same and looks better, at {verdict.means[twin]:{style}}."
    return words


def _yardstick(verdict: "Verdict") -> str:
    return "the reference" if isinstance(verdict.constraint, KnownReference) else "the best arm"


def _safety(verdict: "Verdict") -> str:
    chosen = verdict.position
    if chosen is None:
        return ""
    at_risk = f"at a risk of {100 * verdict.delta:g}%"
    loss = verdict.worst_loss(verdict.arms[chosen])
    if math.isnan(loss):
        worst = f"its mean is at least {verdict.low[chosen]:{_telling_apart([verdict.low[chosen], verdict.threshold])}}"
    else:
        loss = math.ceil(1000 * loss) / 1000  # Rounded up, so that it stays true.
        loss = min(loss, verdict.constraint.alpha) if verdict.is_safe[chosen] else loss
        worst = f"it loses at most {100 * loss:g}% against {_yardstick(verdict)}" if loss else "it loses nothing"
        worst += f", and the margin is {100 * verdict.constraint.alpha:.3g}%"
    if verdict.is_safe[chosen]:
        return f"That is safe, {at_risk}: {worst}."
    words = f"That is not proven safe: {at_risk}, we can say only that {worst}."
    words += f" Its chance of being good enough is {_roughly(verdict.chances['feasible'][chosen])}."
    return words if verdict.safe is None else f"{words} The cheapest safe arm is {verdict.safe}."


def _cheaper(verdict: "Verdict") -> str:
    if verdict.position is None:
        return ""
    is_open = verdict.is_cheaper_and_open
    if not is_open.any():
        return "Every cheaper arm is ruled out." if verdict.position else "No arm is cheaper."
    chance = _roughly(verdict.chances["optimal"][: verdict.position].sum())
    likeliest = verdict.chances["feasible"][is_open].sort_values(ascending=False, kind="stable").index
    kind = "cheaper" if verdict.costs[is_open].max() < verdict.costs[verdict.position] else "no dearer"
    return f"Something {kind} might do too, with a chance of {chance}: {listed([verdict.arms[i] for i in likeliest])}."


def _next_step(verdict: "Verdict") -> str:
    if verdict.certain:
        ending = ": you can stop testing" if verdict.allows_stopping else ", but only if each caveat below is harmless"
        return f"That is certain, at a risk of {100 * verdict.delta:g}%{ending}."
    untried = [arm for arm in compress(verdict.arms, ~verdict.is_tried) if arm in verdict.to_test]
    if untried:
        return f"That is not certain. First try {listed(untried)}."
    run, is_for_safety, needed = verdict.plan
    goal = f"make {verdict.arm} safe" if is_for_safety else "settle it"
    unit = "shared tasks" if verdict.paired else "trials"
    parts = listed([f"{tasks:,} of {arm}" for arm, tasks in zip(run["arm"], run["tasks"], strict=True)], most=12)
    cost = amount(run["cost"].sum())
    words = f"That is not certain. As a step to {goal}, add these {unit}, at a cost of {cost}: {parts}."
    if needed == math.inf:
        return f"{words} But a mean ties with the threshold, or nearly, so no run may settle it."
    return f"{words} Roughly {two_digits(needed)} {unit} in all, for each, would give an even chance."


def amount(money: float) -> str:
    """A cost: whole from 10 up, and with its cents or two digits below."""
    return format(money, ",.0f" if money >= 10 else "#.3g" if money >= 1 else "#.2g")


def two_digits(count: float) -> str:
    """A count that is only rough."""
    return f"{float(f'{count:.2g}'):,.0f}"


def _telling_apart(numbers: list[float]) -> str:
    """A format with three digits, or as many more as it takes to show that these numbers differ."""
    distinct = set(np.round(numbers, 10))
    formats = (f".{digits}g" for digits in range(3, 12))
    return next(style for style in formats if len({format(number, style) for number in distinct}) == len(distinct))


def _roughly(chance: float) -> str:
    if chance < 0.01:
        return "under 1%"
    return "over 99%" if chance > 0.99 else f"about {chance:.0%}"
