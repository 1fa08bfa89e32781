"""What the page says to do next."""

import math

from ...files.names import listed
from ..verdicts.plan import make_plan
from ..verdicts.sentences import is_in_doubt, two_digits
from .by_category import alarming
from .switch import MOST_ROWS, Switch, count_of_tasks

AGAIN = "and make this page again."


def needs_a_run(switch: Switch) -> bool:
    """Whether more tasks could change what to do. A candidate first fills its gaps in the tasks that are known."""
    fills_gaps_first = switch.lacking > 0 and switch.verdict.findings.tasks is not None
    return not (switch.verdict.next_run.empty or switch.answer in ("no", "cheapest") or fills_gaps_first)


def next_step(switch: Switch) -> str:
    """What to do next, and for a run its cost and its goal."""
    if is_in_doubt(switch.verdict.findings):
        return f"Say what the rows are, in one of the ways that the caveats offer, {AGAIN}"
    if switch.verdict.withheld:
        return f"Fix the evaluation as the caveats say, {AGAIN}"
    steps = []
    kept = alarming(switch).index
    if not kept.empty:
        steps.append(f"If you switch, keep these on {switch.present}: {listed(kept, MOST_ROWS)}.")
    if switch.assumes_random_tasks:
        steps.append(_make_the_tasks_alike(switch))
    if needs_a_run(switch):
        steps.append(_about_the_run(switch))
    if steps:
        return " ".join(steps)
    return "Nothing, if the caveats are harmless." if switch.has_grave_caveat else "Nothing."


def _make_the_tasks_alike(switch: Switch) -> str:
    if switch.lacking:
        cost = switch.money(switch.lacking * switch.table["cost"][switch.advised])
        tasks = count_of_tasks(switch.lacking)
        return f"Run {switch.advised} on the {tasks} of {switch.present} that it lacks, at a cost of {cost}, {AGAIN}"
    if switch.shared is None:
        return f"Check that the models were given their tasks at random. If not, run them on the same tasks, {AGAIN}"
    return f"Run the models on the same tasks, {AGAIN}"


def _about_the_run(switch: Switch) -> str:
    verdict = switch.verdict
    run, is_for_safety, needed = make_plan(verdict.findings)
    goal = "To learn whether anything cheaper would do"
    if is_for_safety and verdict.arm != switch.present:
        goal = f"To prove {verdict.arm} good enough"
    elif switch.present_looks_short:
        goal = "To learn which models are good enough"
    rows = switch.table.loc[run["arm"]]
    outlook = "A score is so near the limit that no run may settle it."
    if needed < math.inf:
        tasks_to_go = (needed - rows["trials"]).clip(lower=0)
        whole_cost = max(rows["cost"] @ tasks_to_go, run["cost"].sum())
        outlook = f"""More steps may follow. A rough guess is {two_digits(needed)} tasks a model in all, which would add
        up to {switch.money(whole_cost)}."""
    which = "Give each any tasks in the file that it lacks, and then all the same new ones."
    if len(run) > MOST_ROWS:
        which += f" The table has {MOST_ROWS} of the {len(run)} models, and notebook 13 lists them all."
    opening = "The switch needs no more tasks, so what follows is optional." if switch.answer == "yes" else ""
    return f"""{opening} {goal}, the next step is in the table, and costs {switch.money(run["cost"].sum())}. {which}
    Add the results to the file, {AGAIN} {outlook}"""
