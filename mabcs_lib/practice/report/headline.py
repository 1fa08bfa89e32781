"""The page's answer, and what must be read with it. A condition that only the reader can check is in the answer."""

from ...files.names import listed
from ..verdicts.sentences import IN_DOUBT, is_in_doubt
from .by_category import alarming
from .switch import Switch, count_of_tasks, out_of_100

# The answers that would be acted on, and so carry any condition. For the others it is a warning.
WITH_CONDITION = {
    "yes": "Yes{condition}: switch from {present} to {candidate}.",
    "probably": "Probably{condition}: {candidate} looks good enough to replace {present}, but that is not proven.",
    "no": "No{condition}: nothing cheaper than {present} is good enough.",
}


def headline(switch: Switch) -> str:
    """The answer."""
    present = switch.present
    if switch.answer in WITH_CONDITION:
        condition = _condition(switch)
        after_first_word = f", if {condition}" if condition else ""
        return WITH_CONDITION[switch.answer].format(
            condition=after_first_word, present=present, candidate=switch.candidate
        )
    if switch.answer == "cannot tell":
        looks_unfair = "We cannot tell: this evaluation looks unfair. The caveats say why."
        return IN_DOUBT if is_in_doubt(switch.verdict.findings) else looks_unfair
    if switch.answer == "not yet":
        return f"Not yet: {switch.candidate} may be good enough to replace {present}, but it needs more testing."
    if switch.answer == "fails":
        return f"The model in use, {present}, fails this evaluation, {_what_else_is_there(switch)}."
    if switch.answer == "cheapest":
        return f"{present} is already the cheapest: no cheaper model was tested."
    seen = f"nothing cheaper than {present} looks good enough"
    if switch.present_looks_short:
        seen = f"{present} looks short of the required score"
    return f"Too few tasks to tell: after {switch.tasks_a_model()}, {seen}, but that may be chance."


def _condition(switch: Switch) -> str:
    """What the answer assumes, or nothing."""
    parts = []
    if switch.assumes_random_tasks:
        parts.append("the models were given their tasks at random")
    if switch.has_grave_caveat:
        parts.append("the caveats below are harmless")
    return " and ".join(parts)


def _what_else_is_there(switch: Switch) -> str:
    if switch.verdict.arm is not None:
        condition = _condition(switch)
        return f"but {switch.advised} looks good enough" + (f", if {condition}" if condition else "")
    if (switch.table["status"] == "ruled out").all():
        return "and so does every other"
    return "and no other looks good enough yet"


def warnings(switch: Switch) -> list[str]:
    """What must be read with the answer."""
    if switch.verdict.withheld:
        return []
    found = []
    condition = _condition(switch)
    is_in_headline = switch.answer in WITH_CONDITION or (switch.answer == "fails" and switch.advised is not None)
    if condition and not is_in_headline:
        found.append(f"This holds only if {condition}.")
    if switch.assumes_random_tasks:
        found.append(_which_tasks(switch))
    found += _against_the_required_score(switch)
    found += _better_at_the_same_price(switch)
    alarms = [
        f"{switch.loss(row.loss)} in {row.Index} ({count_of_tasks(row.tasks)})" for row in alarming(switch).itertuples()
    ]
    if alarms:
        fault = "is clearly short of the required score" if switch.is_fixed else "loses clearly more than is allowed"
        found.append(f"Warning: {switch.candidate} {fault}: {listed(alarms)}.")
    return found


def _which_tasks(switch: Switch) -> str:
    """Why the file cannot show that the models met the same kind of task."""
    trials = switch.table["trials"]
    present, candidate = switch.present, switch.advised
    if 0 < switch.lacking < trials[present]:
        return f"{candidate} has no grade for {switch.lacking:,} of the {trials[present]:,} tasks of {present}."
    if switch.shared is None:
        words = "We do not know which tasks each model met"
    else:
        words = f"The models shared {'few tasks' if switch.shared else 'no task'}"
    if candidate is None:
        return f"{words}."
    return f"{words}: {candidate} ran {trials[candidate]:,}, and {present} ran {trials[present]:,}."


def _against_the_required_score(switch: Switch) -> list[str]:
    """A fixed threshold says nothing of the present score or bill, so say what becomes of them."""
    if not switch.is_fixed:
        return []
    table = switch.table
    now = table["score"][switch.present]
    required = f"{100 * switch.baseline:g} is required"
    found = []
    if switch.present_looks_short:
        found.append(f"The model in use scored {out_of_100(now)} out of 100, and {required}.")
    elif switch.candidate is not None and (after := table["score"][switch.candidate]) < now:
        found.append(f"The score falls from {out_of_100(now)} to {out_of_100(after)} out of 100, and {required}.")
    pick = switch.verdict.arm
    if switch.answer == "fails" and pick is not None:
        rise = table["bill"][pick] - table["bill"][switch.present]
        if rise > 0:
            found.append(f"Switching to {pick} would raise the bill by {switch.money(rise)} a month.")
    return found


def _better_at_the_same_price(switch: Switch) -> list[str]:
    """A better model at the same price saves nothing, but a reader who does not switch would want to know of it."""
    models = switch.own.arms.to_frame().set_index("arm")
    now = models.loc[switch.present]
    scores = models["mean"][models["cost"] == now["cost"]]
    if scores.max() <= now["mean"]:
        return []
    return [
        f"{scores.idxmax()} costs the same as {switch.present}, and scored better: {out_of_100(scores.max())} against "
        f"{out_of_100(now['mean'])}."
    ]
