"""A verdict in plain words: which arm to use now, and how sure that is."""

import math
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from ...constraints import KnownReference, best_looking
from ...files.headers import Spelling, as_keywords
from ...files.names import listed
from ...files.origins import Live

if TYPE_CHECKING:
    from .verdict import Verdict


def paragraphs(verdict: "Verdict", spell: Spelling = as_keywords) -> list[str]:
    """See `Verdict.paragraphs`. `spell` writes the columns that the reader should name."""
    caveats = [caveat.worded(spell) for caveat in verdict.concerns]
    if verdict.withheld:
        return [f"The verdict is withheld. {caveats[0]}", *caveats[1:], advice(verdict)]
    parts = [advice(verdict)]
    if verdict.position is not None:
        parts += [_safety(verdict, verdict.position), _cheaper(verdict, verdict.position)]
    parts += [_next_step(verdict), *map("Caveat: {}".format, caveats)]
    if isinstance(verdict.origin, Live) and verdict.origin.has_evidence:
        parts.append("Loaded evidence is not compared task by task, so an evaluation's own verdict may be surer.")
    return parts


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
    arms, means, costs = verdict.arms, verdict.means, verdict.costs
    cost = costs[chosen]
    best = best_looking(means, verdict.is_tried)
    twin = best_looking(means, verdict.is_tried & (costs == cost))
    style = _telling_apart([1, verdict.threshold, *means[[chosen, best, twin]]])
    words = f"Use {verdict.arm}: its mean is {means[chosen]:{style}}"
    words += f", against a threshold of {verdict.threshold:{style}}."

    usual = -1 if isinstance(verdict.constraint, KnownReference) else best
    if costs[usual] > cost:
        saving = min(1 - cost / costs[usual], 0.999) if cost else 1  # Only a free arm saves 100%.
        words += f" It costs {saving:.1%} less than {arms[usual]}, {_yardstick(verdict)}."
    if means[twin] > means[chosen]:
        words += f" {arms[twin]} costs the same and looks better, at {means[twin]:{style}}."
    return words


def _yardstick(verdict: "Verdict") -> str:
    return "the reference" if isinstance(verdict.constraint, KnownReference) else "the best arm"


def _safety(verdict: "Verdict", chosen: int) -> str:
    at_risk = f"at a risk of {100 * verdict.delta:g}%"
    loss = verdict.worst_loss(verdict.arms[chosen])
    if math.isnan(loss):
        low = verdict.low[chosen]
        worst = f"its mean is at least {low:{_telling_apart([low, verdict.threshold])}}"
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


def _cheaper(verdict: "Verdict", chosen: int) -> str:
    is_open = verdict.is_cheaper_and_open
    if not is_open.any():
        return "Every cheaper arm is ruled out." if chosen else "No arm is cheaper."
    chance = _roughly(verdict.chances["optimal"][:chosen].sum())
    likeliest = verdict.chances["feasible"][is_open].sort_values(ascending=False, kind="stable").index
    kind = "cheaper" if verdict.costs[is_open].max() < verdict.costs[chosen] else "no dearer"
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
    parts = listed([f"{row.tasks:,} of {row.arm}" for row in run.itertuples()], most=12)
    cost = amount(run["cost"].sum())
    words = f"That is not certain. As a step to {goal}, add these {unit}, at a cost of {cost}: {parts}."
    if needed == math.inf:
        return f"{words} But a mean ties with the threshold, or nearly, so no run may settle it."
    return (
        f"{words} If each had about {two_digits(needed)} {unit} in all, the odds of reaching that goal would be even."
    )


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
