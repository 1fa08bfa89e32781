"""The page's sentences. They speak of models and tasks, and take every figure from a `Switch`."""

import math

import pandas as pd

from ...files.names import listed
from ..verdicts.plan import make_plan
from ..verdicts.sentences import two_digits
from .switch import Switch, by_category

MOST_ROWS = 10  # In a table, so that the page fits one sheet.
HEADLINES = {
    "cannot tell": "We cannot tell: this evaluation looks unfair. The caveats say why.",
    "yes": "Yes: switch from {present} to {candidate}.",
    "probably": "Probably: {candidate} looks good enough to replace {present}, but that is not proven.",
    "not yet": "Not yet: {candidate} may be good enough to replace {present}, but it needs more testing.",
    "fails": "The model in use, {present}, fails this evaluation, {rest}.",
    "cheapest": "{present} is already the cheapest: no cheaper model was tested.",
    "no": "No: nothing cheaper than {present} is good enough.",
    "too few": "Too few tasks to tell: after {tasks:,}, nothing cheaper than {present} looks good enough, but that may "
    "be chance.",
}


def headline(switch: Switch) -> str:
    """The answer."""
    tasks = switch.table["trials"].min()
    pick = switch.verdict.arm
    rest = "and so does every other" if pick is None else f"but {pick} looks good enough"
    return HEADLINES[switch.answer].format(**vars(switch), tasks=tasks, rest=rest)


def warnings(switch: Switch) -> list[str]:
    """What must be read with the answer."""
    if switch.verdict.withheld:
        return []
    found = []
    if not switch.verdict.findings.allows_stopping:
        found.append("This holds only if the caveats below are harmless: read them first.")
    if not switch.is_like_for_like:
        counts = [f"{model} ran {count:,}" for model, count in switch.table["trials"].items()]
        overlap = {None: "", 0: "The models shared no task."}.get(switch.shared, "The models shared few tasks.")
        found.append(f"{overlap} This holds only if the models met the same kind of task: {listed(counts, most=6)}.")
    if switch.present_fails:
        score = 100 * switch.table["mean"][switch.present]
        found.append(f"The model in use scored {score:.1f} out of 100, and {100 * switch.baseline:g} is required.")
    alarms = [f"{switch.loss(row.loss)} in {row.Index} ({row.tasks:,} tasks)" for row in _alarming(switch).itertuples()]
    if alarms:
        found.append(f"Warning: {switch.candidate} loses clearly more than is allowed: {listed(alarms)}.")
    return found


def _alarming(switch: Switch) -> pd.DataFrame:
    return by_category(switch).query("is_alarming")


def details(switch: Switch) -> list[str]:
    """What the switch saves, what it may lose, and what the answer is from."""
    bills = switch.table["bill"]
    bill = bills[switch.present]
    found = [f"The bill for {switch.volume:,} requests a month is now {switch.money(bill)}."]
    if (candidate := switch.candidate) is not None:
        row = switch.table.loc[candidate]
        found[0] += f""" Switching would save {switch.money(bill - row["bill"])} a month, or
        {min(1 - row["bill"] / bill, 0.999):.1%} of it."""
        found.append(
            f"""{candidate} scored {100 * row["mean"]:.1f} out of 100, against {100 * switch.baseline:.1f}
            {"required" if switch.is_fixed else "now"}. At worst it loses {switch.loss(row["worst_loss"])} of that
            score."""
        )
        if switch.answer == "probably":
            found.append(
                f"""A test for one look puts the loss at {switch.loss(row["one_look_loss"])} at most, which is good
                enough. That is not proof, since it misleads if you add tasks and look again. If the number of tasks was
                fixed beforehand and this is your only look, you can rely on it."""
            )
        if (pick := switch.verdict.arm) != candidate:
            found.append(f"{pick} would save {switch.money(bill - bills[pick])} a month, but is not proven yet.")
    bar = f"a score of {100 * switch.baseline:g}" if switch.is_fixed else f"losing {switch.loss(switch.margin)} at most"
    return [*found, f"Good enough means {bar}. {_source(switch)}"]


def _source(switch: Switch) -> str:
    own = switch.own
    words = f"""This is from {own.name}, with at least {switch.table["trials"].min():,} tasks a model. They were
    {"" if switch.verdict.paired else "not"} compared task by task."""
    if own.arms.origin.tasks is None:
        words += f" For that, the file needs a row for each task and model, and {own.spell({'task': 'your column'})}."
    if switch.reference is None:
        words += " No model in use was named, so we take the one that scored best."
    if len(switch.table) < len(own.arms):
        words += " Models that cost more than the one in use are left out."
    return words


def needs_a_run(switch: Switch) -> bool:
    """Whether more tasks could change what to do."""
    return not switch.verdict.next_run.empty and switch.answer not in ("no", "cheapest")


def next_step(switch: Switch) -> str:
    """What to do next, and for a run its cost and its goal."""
    if switch.verdict.withheld:
        return "Mend the evaluation as the caveats say, and make this page again."
    steps = []
    if len(alarming := _alarming(switch)):
        steps.append(f"If you switch, keep these on {switch.present}: {listed(alarming.index, MOST_ROWS)}.")
    if switch.shared is not None and not switch.is_like_for_like:
        steps.append("Run the models on the same tasks, and make this page again.")
    if needs_a_run(switch):
        steps.append(_about_the_run(switch))
    if steps:
        return " ".join(steps)
    return "Nothing." if switch.verdict.findings.allows_stopping else "Nothing, if the caveats are harmless."


def _about_the_run(switch: Switch) -> str:
    verdict = switch.verdict
    run, is_for_safety, needed = make_plan(verdict.findings)
    goal = "To learn whether anything cheaper would do"
    if is_for_safety and verdict.arm != switch.present:
        goal = f"To prove {verdict.arm} good enough"
    rows = switch.table.loc[run["arm"]]
    outlook = "A score is so near the limit that no run may settle it."
    if needed < math.inf:
        whole_cost = max(rows["cost"] @ (needed - rows["trials"]).clip(lower=0), run["cost"].sum())
        outlook = f"""More steps may follow. A rough guess is {two_digits(needed)} tasks a model in all, which would add
        up to {switch.money(whole_cost)}."""
    which = "Give each any tasks in the file that it lacks, and then all the same new ones."
    if len(run) > MOST_ROWS:
        which += f" The table has {MOST_ROWS} of the {len(run)} models, and notebook 13 lists them all."
    opening = "The switch is proven already, so what follows is optional." if switch.answer == "yes" else ""
    return f"""{opening} {goal}, the next step is in the table, and costs {switch.money(run["cost"].sum())}. {which}
    Add the results to the file, and make this page again. {outlook}"""


def caveats(switch: Switch) -> list[str]:
    """What the answer rests on."""
    found = [caveat.worded(switch.own.spell) for caveat in switch.verdict.findings.caveats]
    assumptions = f"""“Proven” and “at worst” have a chance of at most {100 * switch.verdict.delta:g}% of being wrong.
    That assumes that the tasks are like the real traffic, that every model met the same kind of task, and that the
    models do not change. The grades are taken as true: a lenient judge hides a loss."""
    if switch.reference is None and not switch.is_fixed:
        assumptions += " Worst losses are against whichever model is truly best."
    if not switch.currency:
        assumptions += " Money is in the file's unit of cost."
    return [*found, *switch.own.remarks, assumptions]
