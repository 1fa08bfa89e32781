"""A verdict in plain words: which arm to use now, and how sure that is."""

import math
from itertools import compress

import numpy as np

from ...constraints import KnownReference, best_looking
from ...files.headers import Spelling, as_keywords
from ...files.names import listed
from ...files.origins import Live, Log
from .findings import Findings
from .plan import arms_to_test, make_plan

IN_DOUBT = "We cannot tell until you say what the rows are."


def is_in_doubt(findings: Findings) -> bool:
    """Whether the log can be read in more than one way. That is no sign of bias."""
    return isinstance(findings.origin, Log) and findings.origin.doubt is not None


def paragraphs(findings: Findings, spell: Spelling = as_keywords) -> list[str]:
    """See `Verdict.paragraphs`. `spell` writes the columns that the reader should name."""
    caveats = [caveat.worded(spell) for caveat in findings.caveats]
    if findings.withheld:
        opening = f"The verdict is withheld. {IN_DOUBT}" if is_in_doubt(findings) else "The verdict is withheld."
        return [f"{opening} {caveats[0]}", *caveats[1:], advice(findings)]
    parts = [advice(findings)]
    if findings.chosen is not None:
        parts += [_safety(findings, findings.chosen), _cheaper(findings, findings.chosen)]
    parts.append(_next_step(findings))
    parts += [f"Caveat: {caveat}" for caveat in caveats]
    if isinstance(findings.origin, Live) and findings.origin.has_evidence:
        parts.append("Loaded evidence is not compared task by task, so an evaluation's own verdict may be surer.")
    return parts


def advice(findings: Findings) -> str:
    """What to use, and what that saves."""
    chosen = findings.chosen
    if findings.withheld:
        return "No switch is advised. See to that first, and then decide again."
    if chosen is None:
        can_judge = findings.threshold >= 0 and findings.is_tried.any()
        return "No arm looks good enough." if can_judge else "There is no reward yet to judge by."
    if not findings.is_tried[chosen]:
        return f"Use {findings.arm}: no cheaper arm is on offer."
    if findings.threshold < 0:
        return f"Use {findings.arm}: it is good enough, however good the reference is."
    arms, means, costs = findings.arms, findings.means, findings.costs
    cost = costs[chosen]
    best = best_looking(means, findings.is_tried)
    twin = best_looking(means, findings.is_tried & (costs == cost))  # The best arm at that cost.
    style = _telling_apart([1, findings.threshold, *means[[chosen, best, twin]]])
    words = f"Use {findings.arm}: its mean is {means[chosen]:{style}}"
    words += f", against a threshold of {findings.threshold:{style}}."

    usual = -1 if isinstance(findings.constraint, KnownReference) else best  # A reference is the last arm.
    if costs[usual] > cost:
        saving = min(1 - cost / costs[usual], 0.999) if cost else 1  # Only a free arm saves 100%.
        words += f" It costs {saving:.1%} less than {arms[usual]}, {_yardstick(findings)}."
    if means[twin] > means[chosen]:
        words += f" {arms[twin]} costs the same and looks better, at {means[twin]:{style}}."
    return words


def _yardstick(findings: Findings) -> str:
    return "the reference" if isinstance(findings.constraint, KnownReference) else "the best arm"


def _safety(findings: Findings, chosen: int) -> str:
    """Whether the chosen arm is safe, and the most that it may lose."""
    at_risk = f"at a risk of {100 * findings.delta:g}%"
    loss = findings.worst_loss(chosen)
    if math.isnan(loss):
        low = findings.intervals.low[chosen]
        worst = f"its mean is at least {low:{_telling_apart([low, findings.threshold])}}"
    else:
        loss = math.ceil(1000 * loss) / 1000  # Rounded up, so that it stays true.
        loss = min(loss, findings.constraint.alpha) if findings.is_safe[chosen] else loss
        worst = f"it loses at most {100 * loss:g}% against {_yardstick(findings)}" if loss else "it loses nothing"
        worst += f", and the margin is {100 * findings.constraint.alpha:.3g}%"
    if findings.is_safe[chosen]:
        return f"That is safe, {at_risk}: {worst}."
    words = f"That is not proven safe: {at_risk}, we can say only that {worst}."
    words += f" Its chance of being good enough is {_roughly(findings.chances['feasible'][chosen])}."
    return words if findings.safe is None else f"{words} The cheapest safe arm is {findings.safe}."


def _cheaper(findings: Findings, chosen: int) -> str:
    """Whether an arm before the chosen one might do."""
    is_open = findings.is_cheaper_and_open
    if not is_open.any():
        return "Every cheaper arm is ruled out." if chosen else "No arm is cheaper."
    chance = _roughly(findings.chances["optimal"][:chosen].sum())
    likeliest = findings.chances["feasible"][is_open].sort_values(ascending=False, kind="stable").index
    kind = "cheaper" if findings.costs[is_open].max() < findings.costs[chosen] else "no more expensive"
    return f"Something {kind} might do too, with a chance of {chance}: {listed([findings.arms[i] for i in likeliest])}."


def _next_step(findings: Findings) -> str:
    """Whether to stop, or else what to run."""
    if findings.certain:
        return _certainty(findings)
    to_test = arms_to_test(findings)
    untried = [arm for arm in compress(findings.arms, ~findings.is_tried) if arm in to_test]
    if untried:
        return f"That is not certain. First try {listed(untried)}."
    run, is_for_safety, needed = make_plan(findings)
    goal = f"make {findings.arm} safe" if is_for_safety else "settle it"
    unit = "shared tasks" if findings.paired else "trials"
    parts = listed([f"{row.tasks:,} of {row.arm}" for row in run.itertuples()], most=12)
    cost = amount(run["cost"].sum())
    words = f"That is not certain. As a step to {goal}, add these {unit}, at a cost of {cost}: {parts}."
    if needed == math.inf:
        return f"{words} But a mean ties with the threshold, or nearly, so no run may settle it."
    return (
        f"{words} If each had about {two_digits(needed)} {unit} in all, the odds of reaching that goal would be even."
    )


def _certainty(findings: Findings) -> str:
    """That the verdict is certain, with any condition that only the reader can check."""
    words = f"That is certain, at a risk of {100 * findings.delta:g}%"
    if not findings.allows_stopping:
        return f"{words}, but only if each caveat below is harmless."
    if findings.tasks is None and len(findings.arms) > 1 and not isinstance(findings.origin, Live):
        return f"{words}, if the arms were given their tasks at random: then you can stop testing."
    return f"{words}: you can stop testing."


def amount(money: float) -> str:
    """A cost: whole from 10 up, and with its cents or two digits below."""
    if money >= 10 or money == 0:
        return f"{money:,.0f}"
    return f"{money:#.3g}" if money >= 1 else f"{money:#.2g}"


def two_digits(count: float) -> str:
    """A count that is only rough."""
    rounded = float(f"{count:.2g}")
    return f"{rounded:,.0f}"


def _telling_apart(numbers: list[float]) -> str:
    """A format with three digits, or as many more as it takes to show that these numbers differ."""
    distinct = set(np.round(numbers, 10))
    digits = 3
    while len({f"{number:.{digits}g}" for number in distinct}) < len(distinct):
        digits += 1
    return f".{digits}g"


def _roughly(chance: float) -> str:
    if chance < 0.01:
        return "under 1%"
    return "over 99%" if chance > 0.99 else f"about {chance:.0%}"
